#include <inttypes.h>

#include "output/activity.h"

static void describe_rank(struct row *row, const void *item, const void *context)
{
	const struct summary *summary = context;
	const struct rank *rank = item;

	row_add(row, "rank", "Rank", VALUE_IF(rank->number >= 0, INTEGER_VALUE(rank->number)));
	row_add_spare(row, "host", "Host", 1, TEXT_VALUE(rank->host));
	row_add_spare(row, "device", "Device", 1,
		      VALUE_IF(rank->device >= 0, INTEGER_VALUE(rank->device)));
	row_add(row, "processes", NULL, COUNT_VALUE(rank->processes));
	row_add_spare(row, "launches", "Launches", 3, COUNT_VALUE(rank->launches));
	row_add(row, "total_us", "Device total", TIME_VALUE(rank->device_us));
	row_add_spare(row, "synchronize_us", "Synchronize", 4, TIME_VALUE(rank->synchronize_us));
	row_add_spare(row, "collectives", summary->ranks.has_collectives ? "Collectives" : NULL, 2,
		      COUNT_VALUE(rank->collectives));
	row_add(row, "last", "Last in", VALUE_IF(rank->shared, COUNT_VALUE(rank->last)));
	row_add(row, "wait_us", "Waited", VALUE_IF(rank->shared, TIME_VALUE(rank->wait_us)));
	row_add(row, "late_us", "Late by", VALUE_IF(rank->shared, TIME_VALUE(rank->late_us)));
	row_add(row, "straggler", NULL, FLAG_VALUE(rank == summary->ranks.straggler));
}

struct table ranks_table(const struct summary *summary)
{
	const struct ranks *ranks = &summary->ranks;

	return TABLE_OF(ranks->list.items, ranks->list.count, describe_rank, summary);
}

static void write_straggler(const struct ranks *ranks, const struct page *page)
{
	const struct rank *rank = ranks->straggler;
	char name[NUMBER_SIZE] = "a process with no rank";

	if (rank->number >= 0)
		snprintf(name, sizeof(name), "rank %" PRId32, rank->number);
	if (ranks->has_collectives)
		page_say(page,
			 "Straggler: %s on %s. It entered %s of %s last, and was %s late in all.",
			 name, rank->host, SPELLED(COUNT_VALUE(rank->last)),
			 COUNTED(rank->shared, "collective", "collectives"),
			 SPELLED(TIME_VALUE(rank->late_us)));
	else
		page_say(page,
			 "Slowest: %s on %s, by device time alone, as no collective was recorded.",
			 name, rank->host);
	if (ranks->culprit)
		page_say(page, "Cause: %s takes %s there, and %s on the median other rank.",
			 ranks->culprit, SPELLED(TIME_VALUE(ranks->culprit_us)),
			 SPELLED(TIME_VALUE(ranks->usual_us)));
	else if (rank->device_us > 0)
		page_say(page,
			 "Cause: none of its timed kernels. Look at its host, and its copies.");
	else
		page_say(page,
			 "Cause: not known, as its kernels were not timed; use `npuinject time`.");
}

void ranks_write(const struct summary *summary, const struct page *page)
{
	const struct ranks *ranks = &summary->ranks;

	if (ranks->list.count < 2)
		return;
	if (ranks->straggler)
		write_straggler(ranks, page);
	else
		page_say(page, "Straggler: no rank stands out%s.",
			 ranks->has_collectives ? "" : ", but no collective was recorded");
	if (ranks->by_place)
		page_say(page, "No process had a rank, so they are numbered by host and device.");
	if (ranks->skew_us > 0)
		page_say(page, "The hosts' clocks disagree, and were corrected by up to %s.",
			 SPELLED(TIME_VALUE(ranks->skew_us)));
}

void straggler_put(const struct summary *summary, struct json *json)
{
	const struct ranks *ranks = &summary->ranks;
	struct row row = { 0 };

	if (!ranks->straggler) {
		json_put(json, "straggler", NO_VALUE);
		return;
	}
	describe_rank(&row, ranks->straggler, summary);
	row_add(&row, "kernel", NULL, TEXT_VALUE(ranks->culprit));
	row_add(&row, "kernel_us", NULL, VALUE_IF(ranks->culprit, TIME_VALUE(ranks->culprit_us)));
	row_add(&row, "usual_us", NULL, VALUE_IF(ranks->culprit, TIME_VALUE(ranks->usual_us)));
	json_put_row(json, "straggler", &row);
}
