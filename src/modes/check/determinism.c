/* `determinism`: a launch must leave the same outputs each time it runs from the same memory. */
#include <stdio.h>

#include "modes/check/paused.h"

enum {
	SHOWN_BYTES = 8
};

static char *spell(char *end, const char *title, const uint8_t *bytes, size_t count)
{
	end += sprintf(end, "%s", title);
	for (size_t at = 0; at < count; at++)
		end += sprintf(end, " %02x", bytes[at]);
	return end;
}

static void report(const struct trial *trial, struct interval effect)
{
	struct finding finding = finding_at(FINDING_NONDETERMINISTIC, trial->view, effect);
	size_t at = layout_offset(&trial->layout, effect.start);
	size_t count = MIN_OF(finding.bytes, (uint64_t)SHOWN_BYTES);
	char details[128];

	spell(spell(details, "The program's launch left", trial->after + at, count),
	      "\nA replay left            ", trial->replayed + at, count);
	finding.details = details;
	finding_report(&finding, "%s gives different results from the same memory",
		       trial->view->deed.kernel->name);
}

static void report_fault(const struct view *view)
{
	struct finding finding = finding_at(FINDING_NONDETERMINISTIC, view, (struct interval){ 0 });

	finding.argument = 0;
	finding.buffer = finding.buffer_bytes = finding.stacks[STACK_MADE] = 0;
	finding_report(&finding, "%s finished once, and failed when run from the same memory again",
		       view->deed.kernel->name);
}

static void judge(struct trial *trial)
{
	struct interval effect;

	if (!trial->replayed)
		return;
	for (uint64_t done = 0; done < session.options.replays && trial->state == TRIAL_SOUND;
	     done++) {
		if (!trial_differs(trial, &effect))
			continue;
		if (trial->state == TRIAL_FAULTED)
			report_fault(trial->view);
		else
			report(trial, effect);
	}
	if (trial->state != TRIAL_STALLED && trial->state != TRIAL_SPOILED)
		tally(TALLY_COMPARED);
}

const struct paused_check determinism_check = { CHECK_DETERMINISM, prepare_to_replay, judge, NULL };
