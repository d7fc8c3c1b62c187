#include "output/perfetto_ranges.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_OPEN = 1024 /* as in the shim, where the oldest then ends too */
};

struct open_range {
	struct trace_annotation call;
	uint32_t tid;
	uint64_t start;
};

static void draw_named(const struct open_ranges *ranges, const struct trace_annotation *call,
		       struct bar bar, void (*draw)(struct canvas *, const struct bar *))
{
	struct trace_reader *reader = ranges->walk->reader;
	struct row details;

	details.count = 0;
	row_add(&details, "domain", NULL, TEXT_VALUE(trace_label(reader, call->domain)));
	bar.name = trace_label(reader, call->name);
	bar.details = &details;
	draw(ranges->canvas, &bar);
}

static struct track free_lane(struct open_ranges *ranges, struct interval time)
{
	uint32_t lane = 0;

	while (lane < ranges->lane_ends.count && ranges->lane_ends.items[lane] > time.start)
		lane++;
	if (lane == ranges->lane_ends.count)
		VECTOR_ADD(&ranges->lane_ends);
	ranges->lane_ends.items[lane] = time.end;
	return (struct track){ TRACK_RANGES, .number = lane + 1 };
}

/* It lies above its thread's calls, unless it crosses another range or ends on another thread. */
static void end_range(struct open_ranges *ranges, struct open_range *range, uint32_t tid,
		      uint64_t time)
{
	const struct open_range *end = ranges->list.items + ranges->list.count;
	struct bar bar = { { TRACK_THREAD, .number = tid },
			   "range",
			   .time = { range->start, time } };
	bool nests = tid == range->tid;

	for (const struct open_range *later = range + 1; later < end; later++)
		nests &= later->tid != tid;
	if (!nests)
		bar.track = free_lane(ranges, bar.time);
	draw_named(ranges, &range->call, bar, canvas_bar);
	memmove(range, range + 1, (size_t)(end - range - 1) * sizeof(*range));
	ranges->list.count--;
}

static struct open_range *find_start(const struct open_ranges *ranges,
				     const struct trace_annotation *end)
{
	for (size_t at = ranges->list.count; at--;) {
		struct open_range *range = &ranges->list.items[at];

		if (range->call.range_id == end->range_id && range->call.domain == end->domain)
			return range;
	}
	return NULL;
}

void ranges_draw(struct open_ranges *ranges, const struct moment *annotation)
{
	const struct trace_annotation *call = annotation->event.annotation;
	uint32_t tid = annotation->event.tid;
	struct open_range *range;

	if (call->action == TRACE_MARK) {
		draw_named(ranges, call,
			   (struct bar){ { TRACK_THREAD, .number = tid },
					 "mark",
					 .time = annotation->host },
			   canvas_instant);
	} else if (call->action == TRACE_RANGE_START) {
		if (ranges->list.count == MOST_OPEN)
			end_range(ranges, ranges->list.items, 0, annotation->host.start);
		*VECTOR_ADD(&ranges->list) =
			(struct open_range){ *call, tid, annotation->host.start };
	} else if (call->action == TRACE_RANGE_END && (range = find_start(ranges, call))) {
		end_range(ranges, range, tid, annotation->host.end);
	} else if (call->action == TRACE_RANGE_END && call->name) {
		/* It began before the recording did. */
		range = VECTOR_ADD(&ranges->list);
		*range = (struct open_range){ *call, 0,
					      ranges->walk->reader->file.header.started_unix_ns };
		end_range(ranges, range, tid, annotation->host.end);
	}
}

void ranges_close(struct open_ranges *ranges)
{
	while (ranges->list.count) {
		struct open_range *newest = &ranges->list.items[ranges->list.count - 1];

		end_range(ranges, newest, newest->tid, ranges->walk->now);
	}
	free(ranges->list.items);
	free(ranges->lane_ends.items);
}
