#include "import/activity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const use_keys[USES] = { "busy", "dispatch", "host", "event", "untimed" };
const char *const use_time_keys[USES] = { "busy_us", "dispatch_us", "host_us", "event_us",
					  "untimed_us" };

/*
 * Among the same streams of a repetition's processes, the order of starting tells which is which.
 */
void activity_add_stream(struct activity *activity, struct obstack *pool,
			 const struct stream_use *use, uint32_t repetition)
{
	const struct stream_name *name = &use->name;
	struct stream_use *sum;
	uint64_t *place;

	if (!(use->us[USE_BUSY] > 0))
		return;
	place = index_nth(&activity->places, pool,
			  pool_format(pool, "%s/%d/%d/%d", name->host, name->rank, name->device,
				      name->stream),
			  repetition);
	if (!*place) {
		*VECTOR_ADD(&activity->streams) = (struct stream_use){ .name = *name };
		*place = activity->streams.count;
	}
	sum = &activity->streams.items[*place - 1];
	for (enum use at = 0; at < USES; at++) {
		sum->us[at] += fmax(use->us[at], 0);
		sum->span_us += fmax(use->us[at], 0);
	}
}

void activity_add_gap(struct activity *activity, struct obstack *pool, struct idle_gap gap)
{
	size_t at = activity->gap_count;

	while (at && activity->gaps[at - 1].us < gap.us)
		at--;
	if (at == LONGEST_GAPS || gap.cause == USE_UNTIMED || !(gap.us > 0))
		return;
	activity->gap_count += activity->gap_count < LONGEST_GAPS;
	memmove(&activity->gaps[at + 1], &activity->gaps[at],
		(activity->gap_count - 1 - at) * sizeof(gap));
	gap.after = pool_text(pool, gap.after);
	gap.before = pool_text(pool, gap.before);
	activity->gaps[at] = gap;
}

void activity_release(struct activity *activity)
{
	free(activity->streams.items);
	index_release(&activity->places);
}
