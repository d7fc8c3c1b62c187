#include "analysis/untimed.h"

static enum gap gap_of(size_t outcome)
{
	switch (outcome) {
	case OUTCOME_MEASURED:
	case OUTCOME_NOT_SELECTED:
	case OUTCOME_TASK_UPDATE:
	case OUTCOME_LAUNCH_FAILED:
	case OUTCOME_ALREADY_BENCHED:
		return GAP_NONE;
	case OUTCOME_CAPTURE:
	case OUTCOME_MODEL_STREAM:
	case OUTCOME_RAW_TASK:
		return GAP_UNAVOIDABLE;
	default:
		return GAP_LOST;
	}
}

struct untimed why_untimed(const struct summary_row *row)
{
	struct untimed worst = { GAP_NONE, OUTCOME_MEASURED };
	const uint64_t *counts;

	if (!row || row->times || !row->row->timing)
		return worst;
	counts = row->row->timing->counts.outcomes;
	for (size_t outcome = 0; outcome < OUTCOME_KINDS; outcome++) {
		enum gap gap = gap_of(outcome);

		if (counts[outcome] &&
		    (gap > worst.gap ||
		     (gap == worst.gap && counts[outcome] > counts[worst.outcome])))
			worst = (struct untimed){ gap, outcome };
	}
	return worst;
}

const char *untimed_advice(size_t outcome)
{
	static const char *const advice[OUTCOME_KINDS] = {
		[OUTCOME_BACKLOG] = "the host was too far ahead; use time --wait, or bench",
		[OUTCOME_UNFINISHED] = "the device had not reached it; raise --wait-limit",
		[OUTCOME_INTERLEAVED] = "another thread used its stream; use bench",
		[OUTCOME_REPLAYED] = "its replays gave no sample; use time",
		[OUTCOME_TOO_MANY_ROWS] = "its kernel has too many rows to bench; use time",
	};

	return advice[outcome] ?: outcome_meanings[outcome];
}
