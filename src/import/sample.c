#include "import/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const outcome_keys[] = {
#define X(constant, key, meaning) key,
	TRACE_OUTCOMES(X)
#undef X
		"other",
};

const char *const outcome_meanings[] = {
#define X(constant, key, meaning) meaning,
	TRACE_OUTCOMES(X)
#undef X
		"a reason that this version does not know, or a damaged sample",
};

const char *const stop_keys[] = {
#define X(constant, key, meaning) key,
	TRACE_STOPS(X)
#undef X
		"other",
};

const char *const stop_meanings[] = {
#define X(constant, key, meaning) meaning,
	TRACE_STOPS(X)
#undef X
		"a reason that this version does not know",
};

bool sample_is_measured(const struct trace_sample *sample)
{
	return sample->outcome == OUTCOME_MEASURED && isfinite(sample->device_us) &&
	       sample->device_us >= 0;
}

/*
 * In half microseconds. The ends of a sample were truncated, so they are moved half a microsecond
 * inwards: samples that only touch then have nothing in common.
 */
static bool span_of(struct trace_reader *reader, const struct trace_timed_launch *timed,
		    struct span *span)
{
	const struct trace_stream *stream = trace_stream(reader, timed->launch.stream);
	uint64_t opened = timed->sample.opened_us, closed = timed->sample.closed_us;
	bool lasts = closed > opened;

	*span = (struct span){
		.first = 2 * opened + lasts,
		.last = lasts ? 2 * closed - 1 : 2 * opened,
		.device = stream ? stream->device : -1,
		.stream = timed->launch.stream,
	};
	return stream;
}

/*
 * Of the earlier samples only two matter: the one that ends last, and the one that ends last on any
 * other stream.
 */
struct sweep {
	struct overlaps *overlaps;
	struct span latest;
	struct span rival;
	uint64_t lone_until; /* the first end of a sample that began after the time kept so far */
};

/* Gets the samples' spans in order, and keeps those in which two streams worked. */
static void keep_shared_time(struct span span, void *context)
{
	struct sweep *sweep = context;
	struct overlaps *overlaps = sweep->overlaps;
	size_t count = overlaps->spans.count;
	struct span *kept = count ? &overlaps->spans.items[count - 1] : NULL, other;

	if (span.device != sweep->latest.device)
		sweep->latest = sweep->rival = (struct span){ .device = span.device };
	other = span.stream == sweep->latest.stream ? sweep->rival : sweep->latest;
	if (span.last >= sweep->latest.last) {
		sweep->rival = other;
		sweep->latest = span;
	} else if (span.stream != sweep->latest.stream && span.last >= sweep->rival.last) {
		sweep->rival = span;
	}
	if (!other.stream || other.last < span.first) {
		if (count && span.first > kept->last)
			sweep->lone_until = MIN_OF(sweep->lone_until, span.last);
		return;
	}
	/* A gap is worth keeping only if a whole sample lies in it. */
	span.last = MIN_OF(span.last, other.last);
	if (count && kept->device == span.device && sweep->lone_until >= span.first)
		kept->last = MAX_OF(kept->last, span.last);
	else
		*VECTOR_ADD(&overlaps->spans) = span;
	sweep->lone_until = UINT64_MAX;
}

/*
 * Unless it has a sorter to keep the spans in, it gives up on finding that a second stream has
 * samples.
 */
static bool read_spans(struct overlaps *overlaps, struct trace_reader *reader,
		       struct span_sorter *keep)
{
	struct trace_event event;
	uint32_t first_stream = 0;
	bool going_on = true;
	struct span span;

	while (going_on && trace_next_call(reader, &event)) {
		if ((event.type != TRACE_TIMED_LAUNCH && event.type != TRACE_TIMED_GRAPH_REPLAY) ||
		    !sample_is_measured(&event.timed_launch->sample) ||
		    !span_of(reader, event.timed_launch, &span))
			continue;
		if (span.stream <= overlaps->largest_stream)
			overlaps->seen_until[span.stream] =
				MAX_OF(overlaps->seen_until[span.stream], span.last);
		if (keep)
			span_sorter_add(keep, span);
		first_stream = first_stream ? first_stream : span.stream;
		going_on = keep || span.stream == first_stream;
	}
	trace_reader_rewind(reader);
	return going_on;
}

void overlaps_find(struct overlaps *overlaps, struct trace_reader *reader)
{
	const char *mode = trace_fact(reader, TRACE_FACT_MODE);
	struct span_sorter sorter = { 0 };

	memset(overlaps, 0, sizeof(*overlaps));
	if (mode && !strcmp(mode, "record"))
		return;
	overlaps->largest_stream = trace_largest_id(reader, TRACE_STREAM);
	overlaps->seen_until = allocate(overlaps->largest_stream + 1, sizeof(uint64_t));
	if (read_spans(overlaps, reader, NULL))
		return;
	read_spans(overlaps, reader, &sorter);
	span_sorter_drain(&sorter, keep_shared_time, &(struct sweep){ .overlaps = overlaps });
}

void overlaps_release(struct overlaps *overlaps)
{
	free(overlaps->spans.items);
	free(overlaps->seen_until);
}

static bool meets_shared_time(const struct overlaps *overlaps, const struct span *span)
{
	const struct span *spans = overlaps->spans.items;
	size_t low = 0, high = overlaps->spans.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (spans[middle].device != span->device ? spans[middle].device < span->device
							 : spans[middle].last < span->first)
			low = middle + 1;
		else
			high = middle;
	}
	return low < overlaps->spans.count && spans[low].device == span->device &&
	       spans[low].first <= span->last;
}

/* In a live run a sample can finish after the overlaps were found. Nothing is known of its own. */
static bool came_too_late(const struct overlaps *overlaps, const struct span *span)
{
	return overlaps->seen_until && (span->stream > overlaps->largest_stream ||
					span->last > overlaps->seen_until[span->stream]);
}

struct sample sample_judge(const struct overlaps *overlaps, struct trace_reader *reader,
			   const struct trace_timed_launch *launch)
{
	const struct trace_sample *raw = &launch->sample;
	struct sample sample = { .outcome = OUTCOME_OTHER };
	struct span span;
	/* Replays run after a drain, with all other work locked out. */
	bool alone = TRACE_HEAD_TYPE(launch->launch.call.head) == TRACE_REPLAY, placed;

	if (!sample_is_measured(raw)) {
		if (raw->outcome != OUTCOME_MEASURED && raw->outcome < OUTCOME_COUNT)
			sample.outcome = raw->outcome;
		return sample;
	}
	placed = !alone && span_of(reader, launch, &span);
	if (placed && came_too_late(overlaps, &span))
		return (struct sample){ .outcome = OUTCOME_UNFINISHED };
	sample.outcome = OUTCOME_MEASURED;
	sample.device_us = raw->device_us;
	sample.cleared = raw->flags & SAMPLE_CLEARED;
	sample.clear_wanted = raw->flags & (SAMPLE_CLEAR_WANTED | SAMPLE_CLEARED);
	sample.cooperating = raw->flags & SAMPLE_COOPERATING;
	sample.unheld = raw->flags & SAMPLE_UNHELD;
	sample.overlapped = (raw->flags & SAMPLE_BESIDE_UNTIMED) ||
			    (placed && meets_shared_time(overlaps, &span));
	sample.cold = sample.cleared && (alone || placed) && !sample.overlapped;
	return sample;
}
