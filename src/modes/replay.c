#include "modes/replay.h"

#include <math.h>
#include <stdlib.h>

#include "base/log.h"
#include "core/launch.h"
#include "modes/precision.h"
#include "modes/quiet.h"
#include "modes/repeat.h"

#define WANTED_UNCERTAINTY 0.005

enum {
	/* Queued at a time, and the fewest that can be called precise. */
	BATCH = 32,
	MOST_SAMPLES = 1 << 20,
};

/* The restore comes before the clear, or it would bring the kernel's data back into L2. */
static bool queue_sample(struct replay *replay, float *time_out, bool warm_up)
{
	struct sequence *sequence = &replay->sequence;
	struct call call = { .thread = sequence->thread,
			     .api = replay->api,
			     .stream = sequence->stream };

	sequence->sample = sampler_take(sequence->sampler, sequence->stream,
					sequence_tasks(sequence->sampler));
	if (!sequence->sample)
		return false;
	sequence_measure_floor_if_due(sequence);
	if (snapshot_queue_undo(&replay->snapshot, sequence->stream->handle)) {
		samples_give_spare(sequence->stream->context, sequence->sample);
		return false;
	}
	*time_out = NAN;
	sequence->time_out = time_out;
	sequence_open(sequence);
	call.start = clock_ticks();
	call.result = repeat_launch(replay->sequence.thread, replay->launch);
	call.end = clock_ticks();
	if (!warm_up)
		record_replay(&call, &replay->row);
	sequence_close(sequence, &call);
	return true;
}

/* Returns how many it took, or 0 if any of them went wrong. */
static size_t take_batch(struct replay *replay, float *times, size_t wanted, bool warm_up)
{
	size_t taken = 0;

	while (taken < wanted && queue_sample(replay, &times[taken], warm_up))
		taken++;
	if (!samples_drain(replay->sequence.stream, DRAIN_ALL))
		return 0;
	for (size_t at = 0; at < taken; at++)
		if (isnan(times[at]))
			return 0;
	return taken;
}

/* A slow kernel is queued a few at a time, so that the budget is not overshot by much. */
static size_t batch_size(const struct replay *replay, uint64_t left)
{
	uint64_t affordable = session.options.max_time_ns / 4 / (replay->first_pass_ns + 1);

	return MIN_OF(left, MAX_OF(MIN_OF(affordable, (uint64_t)BATCH), UINT64_C(1)));
}

static bool warm_up(struct replay *replay, uint64_t deadline)
{
	float dropped[BATCH];

	for (uint32_t *done = &replay->row.warm_ups;
	     *done < session.options.warm_up && clock_ns(CLOCK_MONOTONIC) < deadline;) {
		size_t taken = take_batch(
			replay, dropped, batch_size(replay, session.options.warm_up - *done), true);

		if (!taken)
			return false;
		*done += (uint32_t)taken;
	}
	return true;
}

static enum trace_stop take_samples(struct replay *replay, float *times, size_t most)
{
	uint64_t started = clock_ns(CLOCK_MONOTONIC), budget_ns = session.options.max_time_ns;

	log_progress("npuinject: %.40s: warming up", replay->sequence.kernel_name);
	if (!warm_up(replay, started + budget_ns / 2))
		return STOP_FAILED;
	for (size_t count = 0;;) {
		size_t left = MIN_OF(most - count, BATCH - count % BATCH);
		size_t taken = take_batch(replay, times + count, batch_size(replay, left), false);
		double uncertainty;

		if (!taken)
			return STOP_FAILED;
		count += taken;
		uncertainty = median_uncertainty(times, count);
		log_progress("npuinject: %.40s: %zu samples, +/- %.1f%%",
			     replay->sequence.kernel_name, count, 100 * uncertainty);
		if (count >= BATCH && uncertainty <= WANTED_UNCERTAINTY)
			return STOP_PRECISE;
		if (count == most)
			return STOP_SAMPLE_BUDGET;
		if (clock_ns(CLOCK_MONOTONIC) - started >= budget_ns || session.exiting_thread)
			return STOP_TIME_BUDGET;
	}
}

static void record_row(struct replay *replay, enum trace_stop stop)
{
	replay->row.stop = (uint8_t)stop;
	replay->row.clear_wanted = replay->sequence.cold;
	record_bench(replay->sequence.thread, &replay->row);
	replay->row.warm_ups = 0;
}

static enum trace_stop sample_each_cache(struct replay *replay, float *times, size_t most)
{
	enum trace_stop stop = STOP_PRECISE;

	for (int cold = session.options.cache == CACHE_CLEAR;
	     cold <= (session.options.cache != CACHE_KEEP) && stop != STOP_FAILED; cold++) {
		replay->sequence.cold = cold;
		stop = take_samples(replay, times, most);
		record_row(replay, stop);
	}
	log_progress("%s", "");
	return stop;
}

/* A replay may have written where the first pass did not, so the program gets a pass of its own. */
static void leave_programs_result(struct replay *replay, bool idle)
{
	bool restored =
		idle ? snapshot_restore(&replay->snapshot)
		     : !snapshot_queue_undo(&replay->snapshot, replay->sequence.stream->handle);

	if (!restored || !repeat_for_program(replay->sequence.thread, replay->launch))
		repeat_warn_unrestored(replay->sequence.kernel_name);
}

void replay_run(struct replay *replay)
{
	size_t most = MIN_OF(session.options.max_samples, (uint64_t)MOST_SAMPLES);
	struct stream *stream = replay->sequence.stream;
	uint64_t started = clock_ns(CLOCK_MONOTONIC);
	int error = quiet_drain_stream(stream);
	bool idle = error != ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
	float *times = calloc(most, sizeof(*times));

	replay->first_pass_ns = clock_ns(CLOCK_MONOTONIC) - started;
	replay->row.snapshot_bytes = replay->snapshot.saved.bytes;
	if (!idle)
		repeat_warn_unfinished(replay->sequence.kernel_name);
	if (error || !times || !snapshot_find_changes(&replay->snapshot)) {
		record_row(replay, STOP_FAILED);
		snapshot_release(&replay->snapshot, true);
		free(times);
		return;
	}

	replay->row.restored_bytes = replay->snapshot.changed.bytes;
	if (sample_each_cache(replay, times, most) == STOP_FAILED)
		idle = !quiet_may_be_running(quiet_drain_replays(stream));
	leave_programs_result(replay, idle);
	snapshot_release(&replay->snapshot, idle);
	free(times);
}
