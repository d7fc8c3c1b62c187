#include "output/activity.h"

#include <inttypes.h>

enum {
	MOST_STREAMS_SAID = 3
};

const char *const use_titles[USES] = { "Busy", "Dispatch", "For host", "For event", "Not timed" };

static double share(const struct stream_use *stream, enum use use)
{
	return 100 * stream->us[use] / stream->span_us;
}

static void describe_name(struct row *row, const struct stream_name *name,
			  const struct summary *summary)
{
	bool has_several = summary->profile->run.processes.count > summary->runs;

	row_add(row, "host", NULL, TEXT_VALUE(name->host));
	row_add(row, "rank", has_several ? "Rank" : NULL,
		VALUE_IF(name->rank >= 0, INTEGER_VALUE(name->rank)));
	row_add(row, "pid", has_several ? "Process" : NULL, INTEGER_VALUE(name->pid));
	row_add(row, "device", "Device", INTEGER_VALUE(name->device));
	row_add(row, "stream", "Stream", INTEGER_VALUE(name->stream));
}

static void describe_use(struct row *row, const void *item, const void *summary)
{
	const struct stream_use *stream = item;

	describe_name(row, &stream->name, summary);
	row_add(row, "span_us", "Span", TIME_VALUE(stream->span_us));
	row_add(row, "busy_percent", NULL, SHARE_VALUE(share(stream, USE_BUSY)));
	for (enum use use = 0; use < USES; use++) {
		row_add(row, use_time_keys[use], NULL, TIME_VALUE(stream->us[use]));
		row_add(row, NULL, use_titles[use], SHARE_VALUE(share(stream, use)));
	}
}

struct table busy_table(const struct summary *summary)
{
	return TABLE_OF(summary->activity.streams.items, summary->activity.streams.count,
			describe_use, summary);
}

static void describe_gap(struct row *row, const void *item, const void *summary)
{
	const struct idle_gap *gap = item;

	row_add(row, "gap_us", "Gap", TIME_VALUE(gap->us));
	row_add(row, "at_us", "At", TIME_VALUE(gap->at_us));
	describe_name(row, &gap->name, summary);
	row_add(row, "cause", "Waited for", PROSE_VALUE(use_keys[gap->cause]));
	row_add(row, "after", "After", TEXT_VALUE(gap->after));
	row_add(row, "before", "Before", TEXT_VALUE(gap->before));
}

struct table gaps_table(const struct summary *summary)
{
	return TABLE_OF(summary->activity.gaps, summary->activity.gap_count, describe_gap, summary);
}

static void write_stream(const struct summary *summary, const struct stream_use *stream,
			 const struct page *page)
{
	static const char *const phrases[USES] = { NULL, "between queued tasks",
						   "waiting for the host", "waiting for events",
						   "in or around untimed work" };
	const struct stream_name *name = &stream->name;
	char whose[NUMBER_SIZE] = "", rest[USES * 2 * NUMBER_SIZE] = "", *end = rest;

	if (summary->profile->run.processes.count > summary->runs)
		sprintf(whose, "%s %" PRIu32 ", ", name->rank >= 0 ? "rank" : "process",
			name->rank >= 0 ? (uint32_t)name->rank : name->pid);
	for (enum use use = USE_BUSY + 1; use < USES; use++)
		if (share(stream, use) >= 1)
			end += sprintf(end, "%s %.0f%% %s", end == rest ? ";" : ",",
				       share(stream, use), phrases[use]);
	page_say(page, "Busy: %.0f%% of %s on %sdevice %" PRId32 ", stream %" PRId32 "%s.",
		 share(stream, USE_BUSY), SPELLED(TIME_VALUE(stream->span_us)), whose, name->device,
		 name->stream, rest);
}

static void write_streams(const struct summary *summary, const struct page *page)
{
	const struct activity *activity = &summary->activity;
	const struct idle_gap *gap = activity->gaps;

	for (size_t at = 0; at < MIN_OF(activity->streams.count, (size_t)MOST_STREAMS_SAID); at++)
		write_stream(summary, &activity->streams.items[at], page);
	if (activity->streams.count > MOST_STREAMS_SAID)
		page_say(page, "Busy: --by stream has %s.",
			 COUNTED(activity->streams.count - MOST_STREAMS_SAID, "more stream",
				 "more streams"));
	if (activity->gap_count && gap->cause != USE_DISPATCH)
		page_say(page, "Longest gap: %s at %s, waiting for %s.",
			 SPELLED(TIME_VALUE(gap->us)), SPELLED(TIME_VALUE(gap->at_us)),
			 gap->cause == USE_HOST ? "the host" : "an event");
}

void activity_write(const struct summary *summary, const struct page *page)
{
	const struct activity *activity = &summary->activity;
	const struct waiting *syncs = &activity->waits[WAIT_SYNCHRONIZE];
	const struct waiting *copies = &activity->waits[WAIT_COPY];
	bool knows_lifetime = activity->lifetime_us > 0;

	if (summary->profile->grouping != BY_STREAM)
		write_streams(summary, page);
	if (syncs->calls || copies->calls)
		page_say(page, "Host: %s in %s and %s in %s%s%s.",
			 SPELLED(TIME_VALUE(syncs->total_us)),
			 COUNTED(syncs->calls, "synchronize", "synchronizes"),
			 SPELLED(TIME_VALUE(copies->total_us)),
			 COUNTED(copies->calls, "copy", "copies"), knows_lifetime ? ", of " : "",
			 knows_lifetime ? SPELLED(TIME_VALUE(activity->lifetime_us)) : "");
}

void activity_put(const struct summary *summary, struct json *json)
{
	const struct activity *activity = &summary->activity;
	const struct waiting *syncs = &activity->waits[WAIT_SYNCHRONIZE];
	const struct waiting *copies = &activity->waits[WAIT_COPY];
	struct table busy = busy_table(summary), gaps = gaps_table(summary);
	struct row host = { 0 };

	json_put_table(json, "busy", &busy);
	json_put_table(json, "gaps", &gaps);
	row_add(&host, "lifetime_us", NULL, TIME_VALUE(activity->lifetime_us));
	row_add(&host, "synchronizes", NULL, COUNT_VALUE(syncs->calls));
	row_add(&host, "synchronize_us", NULL, TIME_VALUE(syncs->total_us));
	row_add(&host, "longest_synchronize_us", NULL, TIME_VALUE(syncs->longest_us));
	row_add(&host, "copies", NULL, COUNT_VALUE(copies->calls));
	row_add(&host, "copy_us", NULL, TIME_VALUE(copies->total_us));
	row_add(&host, "copied_bytes", NULL, BYTES_VALUE(copies->bytes));
	if (activity->lifetime_us != 0)
		json_put_row(json, "waiting", &host);
	else
		json_put(json, "waiting", NO_VALUE);
}
