/*
 * Runs a kernel's blocks. They are dealt to the cores in turn, and each runs to its end unless it
 * polls memory. It then keeps its core and its stack, and another block starts or goes on.
 */
#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/clock.h"
#include "base/macros.h"
#include "sim/device/core.h"
#include "sim/settings.h"

enum {
	STACK_BYTES = 256 << 10,
	/*
	 * Rounds in which every block only polls, before the process yields and before it sleeps.
	 */
	SPINNING_ROUNDS = 20,
	YIELDING_ROUNDS = 300,
	LONGEST_SLEEP_NS = 1000000,
	/*
	 * A wait that is over by then costs no virtual time. A longer one must see its limit pass.
	 */
	FREE_WAIT_NS = 200000000,
};

#define TIMES_4(f, at) f(at), f((at) + 1), f((at) + 2), f((at) + 3)
#define TIMES_16(f, at) \
	TIMES_4(f, at), TIMES_4(f, (at) + 4), TIMES_4(f, (at) + 8), TIMES_4(f, (at) + 12)
#define TIMES_64(f) TIMES_16(f, 0), TIMES_16(f, 16), TIMES_16(f, 32), TIMES_16(f, 48)
#define WORD(at) uint64_t
#define PARAMETER(at) box->job.parameters[at]

/* Both calling conventions let a function ignore the arguments beyond its own. */
typedef uint32_t kernel_function(TIMES_64(WORD));
_Static_assert(NPU_MAX_PARAMETERS == 64, "kernels are called with 64 words");

/* The blocks that share a core's time: every so many of one half of the kernel. */
struct lane {
	const struct half *half;
	uint32_t next_block;
	bool busy;
	uint64_t work_ns;
};

/* A stack on which blocks run, one after another. The first uses the process's own. */
struct runner {
	uint8_t stack[STACK_BYTES];
	ucontext_t context;
	struct block_run block;
};

struct block_run *running;

static struct lane lanes[MAX_CORES];
static size_t lane_count;
static struct runner *runners[MAX_CORES + 1];
static size_t runner_count, current; /* of those that are in use */
static uint64_t blocks_left, first_wave;
static uint64_t idle_turns, idle_since;
static bool host_knows_of_wait;

void blocks_progress(void)
{
	idle_turns = 0;
}

/* Hardware promises no order, so a kernel's launches take turns with three. */
static uint32_t nth_lane(uint32_t nth, uint32_t count, uint32_t launch)
{
	const uint32_t orders[] = { nth, count - 1 - nth, (nth + count / 2) % count };

	return orders[launch % ARRAY_SIZE(orders)];
}

static void deal(const struct job *job)
{
	lane_count = blocks_left = 0;
	for (const struct half *half = job->halves; half < job->halves + 2; half++) {
		uint32_t count = half->entry ? MIN_OF(half->cores, job->blocks) : 0;

		for (uint32_t nth = 0; nth < count; nth++)
			lanes[lane_count++] =
				(struct lane){ half,
					       .next_block = nth_lane(nth, count, job->launch) };
		blocks_left += count ? job->blocks : 0;
	}
}

static uint32_t wave_of(const struct lane *lane)
{
	return (uint32_t)(lane->half - box->job.halves) << 16 |
	       lane->next_block / lane->half->cores;
}

/* Kernels of other streams, in other processes, may hold some. */
static bool take_core(const struct lane *lane, uint32_t *core)
{
	for (uint32_t at = 0; at < lane->half->cores; at++) {
		pid_t nobody = 0;

		*core = lane->half->first_core + (lane->next_block + at) % lane->half->cores;
		if (atomic_compare_exchange_strong(&board->cores[box->job.device][*core], &nobody,
						   box->process))
			return true;
	}
	return false;
}

static struct lane *next_lane(const struct half *half)
{
	struct lane *best = NULL;

	for (struct lane *lane = lanes; lane < lanes + lane_count; lane++)
		if (lane->half == half && !lane->busy && lane->next_block < box->job.blocks &&
		    (!best || lane->next_block / half->cores < best->next_block / half->cores))
			best = lane;
	return best;
}

/* A block that may start, and has been given its core. */
static struct start {
	struct lane *lane;
	uint32_t core;
} reserved;

static bool reserve_block(void)
{
	for (size_t at = 0; !reserved.lane && at < ARRAY_SIZE(box->job.halves); at++) {
		struct lane *lane = next_lane(&box->job.halves[at]);

		if (lane && take_core(lane, &reserved.core))
			reserved.lane = lane;
	}
	return reserved.lane;
}

static void run_reserved_block(void)
{
	struct lane *lane = reserved.lane;
	uint32_t result;

	reserved.lane = NULL;
	lane->busy = true;
	running->index = lane->next_block;
	running->core = reserved.core;
	running->wave = first_wave + wave_of(lane);
	running->work_ns = &lane->work_ns;
	running->has_waited = running->polling = false;
	services_begin_block();
	result = ((kernel_function *)lane->half->entry)(TIMES_64(PARAMETER));
	if (result && box->job.has_result)
		core_fail(FAULT_RESULT, result);
	board->cores[box->job.device][running->core] = 0;
	lane->next_block += lane->half->cores;
	lane->busy = false;
	blocks_left--;
	blocks_progress();
}

static void select_runner(size_t at)
{
	current = at;
	running = &runners[at]->block;
}

static void switch_to(size_t at)
{
	struct runner *from = runners[current];

	select_runner(at);
	if (runners[at] != from)
		swapcontext(&from->context, &runners[at]->context);
}

static void runner_main(void)
{
	struct runner *spent;

	while (reserve_block())
		run_reserved_block();
	spent = runners[current];
	runners[current] = runners[--runner_count];
	runners[runner_count] = spent;
	select_runner(current % runner_count);
	setcontext(&runners[current]->context);
}

static struct runner *add_runner(void)
{
	if (!runners[runner_count]) {
		long memory =
			syscall(SYS_mmap, 0L, sizeof(struct runner), (long)(PROT_READ | PROT_WRITE),
				(long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);

		if (memory == -1)
			core_fail(FAULT_LOST, 0);
		runners[runner_count] = (struct runner *)memory;
	}
	return runners[runner_count++];
}

static void start_runner(void)
{
	struct runner *runner = add_runner();

	getcontext(&runner->context);
	runner->context.uc_stack = (stack_t){ .ss_sp = runner->stack, .ss_size = STACK_BYTES };
	runner->context.uc_link = NULL;
	makecontext(&runner->context, runner_main, 0);
	switch_to(runner_count - 1);
}

/* Nothing in this kernel can go on: it waits for another, or for the host. */
static void idle(uint64_t rounds)
{
	if (!host_knows_of_wait)
		core_tell_host(TURN_WAIT);
	host_knows_of_wait = true;
	if (rounds > YIELDING_ROUNDS)
		syscall(SYS_nanosleep,
			&(struct timespec){ .tv_nsec =
						    (long)MIN_OF(rounds * 100, LONGEST_SLEEP_NS) },
			NULL);
	else if (rounds > SPINNING_ROUNDS)
		sched_yield();
}

static void give_way(void)
{
	if (reserve_block()) {
		start_runner();
		return;
	}
	if (++idle_turns % runner_count == 0 && idle_turns > runner_count)
		idle(idle_turns / runner_count);
	switch_to((current + 1) % runner_count);
}

uint64_t npusim_pause(void)
{
	uint64_t began = clock_ns(CLOCK_MONOTONIC);

	if (!idle_turns)
		idle_since = began;
	running->has_waited = running->polling = true;
	running->polls = 0;
	give_way();
	return clock_ns(CLOCK_MONOTONIC) - began;
}

void blocks_poll(void)
{
	uint64_t ns = npusim_pause();

	if (idle_turns && clock_ns(CLOCK_MONOTONIC) - idle_since > FREE_WAIT_NS)
		npusim_work_ns(ns);
}

void blocks_run(const struct job *job)
{
	deal(job);
	first_wave += UINT64_C(1) << 32;
	reserved.lane = NULL;
	runner_count = idle_turns = 0;
	host_knows_of_wait = false;
	add_runner();
	select_runner(0);
	while (blocks_left) {
		if (reserve_block())
			run_reserved_block();
		else
			give_way();
	}
}

uint64_t npusim_block_idx(void)
{
	return running->index;
}

uint64_t npusim_block_num(void)
{
	return box->job.blocks;
}

uint64_t npusim_core_idx(void)
{
	return running->core;
}

void npusim_work_ns(uint64_t ns)
{
	*running->work_ns += ns;
	box->outcome.work_ns = MAX_OF(box->outcome.work_ns, *running->work_ns);
}

/* Reading takes a tick, so that a kernel which spins on the clock ends. */
uint64_t npusim_clock(void)
{
	npusim_work_ns(box->job.tick_ns);
	return (box->job.start_ns + *running->work_ns) / box->job.tick_ns
	       << is_broken(BROKEN_CLOCK);
}
