#include "sim/device/core.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/macros.h"
#include "sim/device/memory.h"

enum {
	MAX_VIEWS = 1024,
	VIEW_BYTES = 16 << 20,
	/* As many interleaved streams of accesses as this are each kept as one range. */
	OPEN_ACCESSES = 8,
};

#define TIMES_4(f, at) f(at), f((at) + 1), f((at) + 2), f((at) + 3)
#define TIMES_16(f, at) \
	TIMES_4(f, at), TIMES_4(f, (at) + 4), TIMES_4(f, (at) + 8), TIMES_4(f, (at) + 12)
#define TIMES_64(f) TIMES_16(f, 0), TIMES_16(f, 16), TIMES_16(f, 32), TIMES_16(f, 48)
#define WORD(at) uint64_t
#define PARAMETER(at) job->parameters[at]

/* Both calling conventions let a function ignore the arguments beyond its own. */
typedef void kernel_function(TIMES_64(WORD));
_Static_assert(NPU_MAX_PARAMETERS == 64, "kernels are called with 64 words");

static struct mailbox *box;
static sigjmp_buf failed;
static uint64_t *core_ns; /* the work so far of the core that runs this block */

/* The parts of device memory that this process has mapped. */
static struct range views[MAX_VIEWS];
static size_t view_count;

static void drop_views(void)
{
	while (view_count) {
		const struct range *view = &views[--view_count];

		syscall(SYS_munmap, view->start, view->end - view->start);
	}
}

static bool add_view(uint64_t address)
{
	uint64_t start = address / DEVICE_PAGE * DEVICE_PAGE, offset, bytes;

	if (!memory_is_mapped(address, 1, box->job.device))
		return false;
	if (view_count == MAX_VIEWS)
		drop_views();
	bytes = memory_run(start, MIN_OF(VIEW_BYTES, device_memory.window.end - start), &offset);
	views[view_count++] = (struct range){ start, start + bytes };
	return syscall(SYS_mmap, start, bytes, (long)(PROT_READ | PROT_WRITE | PROT_EXEC),
		       (long)(MAP_SHARED | MAP_FIXED), (long)device_memory.file,
		       offset) == (long)start;
}

noreturn void core_fail(enum fault fault, uint64_t address)
{
	box->outcome.fault = fault;
	box->outcome.address = address;
	siglongjmp(failed, 1);
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
	uint64_t address = (uintptr_t)info->si_addr;

	(void)context;
	if (signal == SIGSEGV && add_view(address))
		return;
	core_fail(signal == SIGSEGV || signal == SIGBUS ? FAULT_ADDRESS : FAULT_INSTRUCTION,
		  address);
}

static void catch_faults(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };
	static char stack[1 << 17];
	struct sigaction action = {
		.sa_sigaction = on_fault,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER,
	};
	sigset_t others;

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigfillset(&others);
	for (size_t at = 0; at < ARRAY_SIZE(signals); at++) {
		sigaction(signals[at], &action, NULL);
		sigdelset(&others, signals[at]);
	}
	sigprocmask(SIG_SETMASK, &others, NULL);
}

static void await_turn(void)
{
	for (enum turn turn; (turn = box->turn) != TURN_CORE;)
		mailbox_doze(box, turn, NULL);
}

void core_access(const void *address, uint32_t bytes, bool write)
{
	struct range range = { (uintptr_t)address, (uintptr_t)address + bytes };

	if (!memory_is_mapped(range.start, bytes, box->job.device))
		core_fail(FAULT_ADDRESS, range.start);
	for (uint32_t back = 1; back <= MIN_OF(box->access_count, OPEN_ACCESSES); back++) {
		struct access *open = &box->accesses[box->access_count - back];

		if (open->write == write && open->range.end == range.start) {
			open->range.end = range.end;
			return;
		}
	}
	if (box->access_count == MAX_ACCESSES) {
		mailbox_pass(box, TURN_DRAIN);
		await_turn();
	}
	box->accesses[box->access_count++] = (struct access){ range, write };
}

uint64_t npusim_block_idx(void)
{
	return box->outcome.block;
}

uint64_t npusim_block_num(void)
{
	return box->job.blocks;
}

void npusim_work_ns(uint64_t ns)
{
	*core_ns += ns;
	box->outcome.work_ns = MAX_OF(box->outcome.work_ns, *core_ns);
}

/* Reading takes a tick, so that a kernel which spins on the clock ends. */
uint64_t npusim_clock(void)
{
	npusim_work_ns(box->job.tick_ns);
	return (box->job.start_ns + *core_ns) / box->job.tick_ns;
}

/* Blocks are dealt to the cores in turn, and run here one after another. */
static void run_blocks(const struct job *job, kernel_function *kernel, uint32_t cores)
{
	static uint64_t work[MAX_CORES];

	services_begin_kernel();
	for (uint32_t block = 0; block < job->blocks; block++) {
		box->outcome.block = block;
		core_ns = &work[block % cores];
		if (block < cores)
			*core_ns = 0;
		services_begin_block(block / cores);
		kernel(TIMES_64(PARAMETER));
	}
}

static void run_job(const struct job *job)
{
	static uint64_t seen_unmaps;
	static int seen_device;
	uint64_t unmaps = device_memory.table->unmaps;

	if (unmaps != seen_unmaps || job->device != seen_device)
		drop_views();
	seen_unmaps = unmaps;
	seen_device = job->device;

	for (size_t at = 0; at < ARRAY_SIZE(job->halves); at++)
		if (job->halves[at].entry)
			run_blocks(job, (kernel_function *)job->halves[at].entry,
				   job->halves[at].cores);
}

noreturn void core_main(struct mailbox *mailbox)
{
	box = mailbox;
	catch_faults();
	for (;;) {
		await_turn();
		if (!sigsetjmp(failed, 0))
			run_job(&box->job);
		mailbox_pass(box, TURN_HOST);
	}
}
