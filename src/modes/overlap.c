#include "modes/overlap.h"

#include "base/log.h"

enum {
	RECORDED_ON,
	RECORDED_AT,
	SAMPLED_BEFORE, /* the position of the stream's last sample at that time */
	EVENT_FACTS
};

/* By handle: the stream and position of its last record. */
static struct map events = { .readers_lock = true };
static struct map ordered; /* by stream and other stream: the position that it has waited for */

/* What the synchronize that this thread is in will have waited for. */
static __thread struct {
	struct stream *stream;
	uint64_t position;
} awaited;

static bool are_neighbours(const struct stream *stream, const struct stream *other)
{
	return other != stream && other->alive && other->context->device == stream->context->device;
}

/* The other stream's work up to this position ends before this stream's next work begins. */
static uint64_t known_over(const struct stream *stream, const struct stream *other)
{
	uint64_t waited_for = map_get(&ordered, (uintptr_t)stream, (uintptr_t)other);

	return MAX_OF(other->samples.finished_through, waited_for);
}

void overlap_queue_sample(struct stream *stream, struct sample *sample)
{
	samples_lock();
	for (const struct stream *other = streams_first(); other; other = other->next)
		if (other->samples.last_untimed && are_neighbours(stream, other) &&
		    other->samples.last_untimed > known_over(stream, other))
			sample->result.flags |= SAMPLE_BESIDE_UNTIMED;
	samples_queue(stream, sample);
	samples_unlock();
}

void overlap_note_untimed(struct stream *stream)
{
	samples_lock();
	stream->samples.last_untimed = samples_next_position();
	for (const struct stream *other = streams_first(); other; other = other->next) {
		uint64_t over;

		if (!other->samples.oldest || !are_neighbours(stream, other))
			continue;
		over = known_over(stream, other);
		for (struct sample *sample = other->samples.oldest; sample; sample = sample->next)
			if (sample->position > over)
				sample->result.flags |= SAMPLE_BESIDE_UNTIMED;
	}
	samples_unlock();
}

void overlap_note_event(struct stream *stream, const struct operation *operation)
{
	uintptr_t event = (uintptr_t)operation->event, recorder, position;

	samples_lock();
	if (operation->kind == OP_RECORD_EVENT) {
		map_put(&events, event, RECORDED_ON, (uintptr_t)stream);
		map_put(&events, event, SAMPLED_BEFORE, stream->samples.last_sampled);
		map_put(&events, event, RECORDED_AT, samples_next_position());
	} else if ((recorder = map_get(&events, event, RECORDED_ON))) {
		position = map_get(&events, event, RECORDED_AT);
		if (position > map_get(&ordered, (uintptr_t)stream, recorder))
			map_put(&ordered, (uintptr_t)stream, recorder, position);
	}
	samples_unlock();
}

void overlap_forget_event(struct call *call, const struct operation *operation)
{
	(void)call;
	samples_lock();
	for (int fact = 0; fact < EVENT_FACTS; fact++)
		map_put(&events, (uintptr_t)operation->event, (uint64_t)fact, 0);
	samples_unlock();
}

void overlap_before_sync(struct call *call, const struct operation *operation)
{
	samples_lock();
	if (operation->kind == OP_SYNC_EVENT) {
		awaited.stream =
			(struct stream *)map_get(&events, (uintptr_t)operation->event, RECORDED_ON);
		awaited.position = map_get(&events, (uintptr_t)operation->event, RECORDED_AT);
	} else {
		awaited.stream = call->stream;
		awaited.position = samples_next_position();
	}
	samples_unlock();
}

void overlap_after_sync(struct call *call, const struct operation *operation)
{
	bool whole_context = operation->kind == OP_SYNC && !operation->on_stream;
	const struct context *context = whole_context ? context_of(call->thread) : NULL;

	if (call->result)
		return;
	samples_lock();
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream == awaited.stream || stream->context == context)
			stream->samples.finished_through =
				MAX_OF(stream->samples.finished_through, awaited.position);
	samples_unlock();
}

void overlap_check_elapsed_time(struct call *call, const struct operation *operation)
{
	uint64_t started_at, sampled_at;

	samples_lock();
	started_at = map_get(&events, (uintptr_t)operation->interval.start, RECORDED_AT);
	sampled_at = map_get(&events, (uintptr_t)operation->interval.end, SAMPLED_BEFORE);
	samples_unlock();
	if (!call->result && started_at && sampled_at > started_at)
		log_once("the program times its own events across work that we injected, so its "
			 "timings include ours; an autotuner may choose differently");
}
