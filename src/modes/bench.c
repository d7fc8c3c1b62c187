/* `bench`: the first launch of each row is replayed. In all else it is `time`. */
#include <inttypes.h>

#include "base/log.h"
#include "core/launch.h"
#include "core/signature.h"
#include "modes/footprint.h"
#include "modes/modes.h"
#include "modes/quiet.h"
#include "modes/reach.h"
#include "modes/repeat.h"
#include "modes/replay.h"
#include "modes/surround.h"

enum {
	/* Of a kernel in a case. One whose arguments never repeat would be benched for ever. */
	MOST_ROWS = 64,
};

static struct map benched;    /* by kernel and row */
static struct map row_counts; /* by kernel and case */

/* What `before` leaves for `after`. */
static __thread struct attempt {
	struct surround surround;
	struct replay replay;
	enum trace_stop obstacle;
	uint64_t row; /* 0 unless this launch has claimed it */
} attempt;

static uint32_t case_now(void)
{
	return attempt.surround.sequence.thread->cursor.case_name;
}

static enum trace_outcome claim_row(uint64_t row)
{
	uintptr_t kernel = (uintptr_t)attempt.surround.kernel, rows;
	enum trace_outcome refusal = OUTCOME_TOO_MANY_ROWS;

	registries_lock();
	rows = map_get(&row_counts, kernel, case_now());
	if (map_get(&benched, kernel, row)) {
		refusal = OUTCOME_ALREADY_BENCHED;
	} else if (rows < MOST_ROWS && map_put(&benched, kernel, row, true)) {
		map_put(&row_counts, kernel, case_now(), rows + 1);
		attempt.row = row;
		refusal = NO_REFUSAL;
	}
	registries_unlock();
	return refusal;
}

/* So that the next launch like it gets its turn. */
static void give_up_row(void)
{
	uintptr_t kernel = (uintptr_t)attempt.surround.kernel;

	registries_lock();
	map_put(&benched, kernel, attempt.row, false);
	map_put(&row_counts, kernel, case_now(), map_get(&row_counts, kernel, case_now()) - 1);
	registries_unlock();
}

/* Copies that are still queued are not waited for; at worst a launch is counted in another row. */
static const struct launch *fetch_arguments(const struct launch *launch)
{
	static __thread uint8_t bytes[SEEN_ARGUMENT_BYTES];
	static __thread struct launch fetched;
	size_t size = fetch_device_arguments(&launch->arguments, bytes);

	if (!size)
		return NULL;
	fetched.arguments =
		(struct arguments){ .form = ARGUMENTS_BLOCK, .at = bytes, .bytes = size };
	return &fetched;
}

static enum trace_outcome choose(struct call *call, const struct launch *launch)
{
	struct kernel *kernel = attempt.surround.kernel;
	struct trace_bench *row = &attempt.replay.row;
	bool readable;

	footprint_begin();
	readable = arguments_are_readable(kernel, launch);
	call->fetched = fetch_arguments(launch);
	footprint_end();
	if (!readable)
		return OUTCOME_UNTRACKED;
	row->kernel = kernel_id(kernel);
	row->blocks = launch->blocks;
	row->signature = signature_in_full(kernel, call->fetched ? call->fetched : launch);
	if (session.options.first != UINT64_MAX)
		return NO_REFUSAL;
	return claim_row(hash_word(((uint64_t)row->signature << 32 | row->blocks) +
				   case_now() * HASH_GOLDEN) |
			 1);
}

static enum trace_stop save_memory(const struct launch *launch)
{
	const struct sequence *sequence = &attempt.surround.sequence;
	struct reach reach;

	if (!quiet_drain_device(sequence->thread, NULL))
		return STOP_NOT_DRAINED;
	reach_read(&reach, attempt.surround.kernel, launch);
	if (reach_has_host_memory(&reach))
		return STOP_HOST_MEMORY;
	attempt.replay.row.snapshot = (uint8_t)reach_save(&reach, sequence->stream->context->device,
							  &attempt.replay.snapshot);
	return attempt.replay.row.snapshot ? CAN_REPLAY : STOP_NO_ROOM;
}

/* The stream's lock is taken after the other, so it has to be let go for a moment. */
static bool swap_lock(bool alone)
{
	pthread_mutex_t *stream_lock = &attempt.surround.sequence.stream->samples.sequence_lock;

	pthread_mutex_unlock(stream_lock);
	alone = quiet_swap(alone);
	pthread_mutex_lock(stream_lock);
	if (any_capture_is_open())
		attempt.surround.refusal = OUTCOME_CAPTURE;
	return alone;
}

/*
 * Leaves the refusal REPLAYED when all is ready, and none when the launch is to be timed in place.
 */
static enum trace_stop prepare_replay(const struct launch *launch)
{
	struct surround *surround = &attempt.surround;
	enum trace_stop obstacle = repeat_obstacle(surround->kernel, launch);
	enum trace_outcome refusal;

	if (obstacle != CAN_REPLAY)
		return obstacle;
	if (!swap_lock(true))
		return STOP_NOT_DRAINED;

	obstacle = STOP_FAILED;
	footprint_begin();
	if (surround->refusal == NO_REFUSAL &&
	    (surround->sequence.sampler =
		     sampler_enter(surround->sequence.stream->context, &refusal))) {
		obstacle = save_memory(launch);
		if (obstacle != CAN_REPLAY)
			sampler_leave(surround->sequence.sampler);
	}
	footprint_end();
	if (obstacle == CAN_REPLAY)
		surround->refusal = OUTCOME_REPLAYED;
	else
		swap_lock(false);
	return obstacle;
}

static void before_launch(struct call *call, const struct operation *operation)
{
	struct surround *surround = &attempt.surround;

	attempt = (struct attempt){ 0 };
	surround_begin(surround, call, operation);
	if (surround->refusal == NO_REFUSAL)
		surround->refusal = choose(call, &operation->launch);
	surround_take_turn(surround);
	if (surround->refusal == NO_REFUSAL)
		attempt.obstacle = prepare_replay(&operation->launch);
	if (attempt.obstacle == STOP_NOT_DRAINED)
		log_once("the program's other work has failed, or is unfinished after %" PRIu64
			 " s, so %s is timed "
			 "once in place; --wait-limit changes that wait",
			 session.options.wait_limit, surround->kernel->name);
	surround_open(surround);
}

static void replay(const struct call *call, const struct launch *launch)
{
	attempt.replay.sequence = attempt.surround.sequence;
	attempt.replay.launch = launch;
	attempt.replay.api = call->api;
	footprint_launched();
	footprint_begin();
	if (call->result)
		snapshot_release(&attempt.replay.snapshot, true);
	else
		replay_run(&attempt.replay);
	footprint_end();
	sampler_leave(attempt.surround.sequence.sampler);
}

static void after_launch(struct call *call, const struct operation *operation)
{
	enum trace_outcome refusal = attempt.surround.refusal;

	if (refusal == OUTCOME_REPLAYED) {
		replay(call, &operation->launch);
	} else if (refusal == NO_REFUSAL && attempt.row && !call->result) {
		attempt.replay.row.stop = (uint8_t)attempt.obstacle;
		attempt.replay.row.clear_wanted = attempt.surround.sequence.cold;
		record_bench(call->thread, &attempt.replay.row);
	}
	if (attempt.row && surround_came_to_nothing(&attempt.surround, call))
		give_up_row();
	surround_end(&attempt.surround, call);
}

static void before(struct call *call, const struct operation *operation)
{
	mode_hook *hook =
		operation->kind == OP_LAUNCH ? before_launch : time_mode.on[operation->kind].before;

	quiet_before(call, operation);
	if (hook)
		hook(call, operation);
}

static void after(struct call *call, const struct operation *operation)
{
	mode_hook *hook =
		operation->kind == OP_LAUNCH ? after_launch : time_mode.on[operation->kind].after;

	if (hook)
		hook(call, operation);
	quiet_after(call, operation);
}

static void exiting(void)
{
	time_mode.exiting();
}

const struct mode bench_mode = {
	.takes_samples = true,
	.reads_arguments = true,
	.exiting = exiting,
	.on = { [0 ... OP_COUNT - 1] = { before, after } },
};
