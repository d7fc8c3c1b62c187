#include "import/stored_notes.h"

#include <math.h>

#include "base/options.h"

static const char *const tally_keys[TALLY_COUNT] = {
#define X(constant, key, one, many, remark) key,
	TRACE_TALLIES(X)
#undef X
};

static struct stream_name read_stream_name(struct object object)
{
	return (struct stream_name){
		.host = kept_text(object, "host") ?: "",
		.rank = id_at(object, "rank"),
		.pid = (uint32_t)count_at(object, "pid"),
		.device = id_at(object, "device"),
		.stream = id_at(object, "stream"),
	};
}

static void read_streams(struct object report)
{
	struct profile *profile = report.intake->profile;

	foreach_at(each, report, "busy") {
		struct stream_use use = { .name = read_stream_name(each) };

		for (enum use at = 0; at < USES; at++)
			use.us[at] = number_at(each, use_time_keys[at]);
		activity_add_stream(&profile->stored_activity, &profile->run.pool, &use,
				    profile->stored_runs);
	}
	foreach_at(each, report, "gaps") {
		struct idle_gap gap = {
			.name = read_stream_name(each),
			.cause = index_of(text_at(each, "cause"), use_keys, USE_UNTIMED),
			.us = number_at(each, "gap_us"),
			.at_us = number_at(each, "at_us"),
			.after = text_at(each, "after"),
			.before = text_at(each, "before"),
		};

		activity_add_gap(&profile->stored_activity, &profile->run.pool, gap);
	}
}

static void read_waits(struct object waiting, struct activity *activity)
{
	if (!waiting.json)
		return;
	activity->lifetime_us += number_at(waiting, "lifetime_us");
	waiting_merge(
		&activity->waits[WAIT_SYNCHRONIZE],
		(struct waiting){ .calls = count_at(waiting, "synchronizes"),
				  .total_us = number_at(waiting, "synchronize_us"),
				  .longest_us = number_at(waiting, "longest_synchronize_us") });
	waiting_merge(&activity->waits[WAIT_COPY],
		      (struct waiting){ .calls = count_at(waiting, "copies"),
					.bytes = count_at(waiting, "copied_bytes"),
					.total_us = number_at(waiting, "copy_us") });
}

static void read_messages(struct object report, struct messages *messages)
{
	struct object counts = object_at(report, "messages");

	messages->mailbox = messages->mailbox ?: kept_text(counts, "mailbox");
	for (size_t kind = 0; kind < MESSAGE_KINDS; kind++)
		messages->counts[kind] += count_at(counts, message_keys[kind]);
	foreach_at(each, report, "last_prints")
		messages_add_print(messages, text_at(each, "text") ?: "",
				   (struct last_print){
					   .kernel = kept_text(each, "kernel"),
					   .launch = count_at(each, "launch"),
					   .block = (uint32_t)count_at(each, "block"),
					   .pid = (uint32_t)count_at(each, "pid"),
				   });
	foreach_at(each, report, "spans") {
		double mean_us = number_at(each, "mean_us");
		uint64_t count = count_at(each, "count");

		messages_add_spans(messages, &report.intake->profile->run.pool,
				   (struct span_total){
					   .name = text_at(each, "name"),
					   .kernel = text_at(each, "kernel"),
					   .count = count,
					   .timed = isnan(mean_us) ? 0 : count,
					   .total_us = fmax(0, mean_us) * (double)count,
					   .longest_us = fmax(0, number_at(each, "max_us")),
				   });
	}
}

/* `unchecked` mixes two kinds of key. One that is of both, as `backlog` is, is a tally. */
static void read_coverage(struct object report, struct trace_tallies *coverage)
{
	struct object checked = object_at(report, "checked");
	struct object unchecked = object_at(report, "unchecked");

	foreach_at(each, report, "checks")
		for (size_t at = 0; check_names[at]; at++)
			if (condition_is(cJSON_GetStringValue(each.json), check_names[at]))
				coverage->checks |= 1U << at;
	for (size_t at = 0; at < TALLY_COUNT; at++)
		coverage->counts[at] +=
			count_at(checked, tally_keys[at]) + count_at(unchecked, tally_keys[at]);
	for (size_t at = 0; at < OUTCOME_COUNT; at++)
		if (index_of(outcome_keys[at], tally_keys, TALLY_COUNT) == TALLY_COUNT)
			coverage->passed_over[at] += count_at(unchecked, outcome_keys[at]);
}

void read_stored_notes(struct object report)
{
	struct profile *profile = report.intake->profile;

	read_streams(report);
	read_waits(object_at(report, "waiting"), &profile->stored_activity);
	read_messages(report, &profile->messages);
	read_coverage(report, &profile->coverage);
}
