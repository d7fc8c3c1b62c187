/* `uninit`: a launch's outputs must not depend on never-written memory, or on any outside it. */
#include "modes/check/paused.h"
#include "modes/check/unwritten.h"

enum {
	VECTOR_BYTES = 32,
	/* The last bytes that were written may happen to continue the pattern. */
	DOUBTFUL_BYTES = 2,
};

/* `padding` completes a vector whose start was written: kernels work on whole ones by design. */
static void find_unwritten(const struct trial *trial, struct intervals *solid,
			   struct intervals *padding)
{
	const struct view *view = trial->view;

	for (const struct buffer *at = view->buffers; at < view->buffers + view->count; at++) {
		struct intervals found = { 0 };

		if (buffer_is_usable(view, at))
			unwritten_find(&found, buffer_bounds(at),
				       trial->before + layout_offset(&trial->layout, at->start));
		for (size_t index = 0; index < found.count; index++) {
			struct interval run = found.each[index];
			uintptr_t edge = run.start;

			if (run.start > at->start) {
				edge = MIN_OF(ROUND_UP(run.start, VECTOR_BYTES), run.end);
				run.start += DOUBTFUL_BYTES;
			}
			intervals_add(padding, (struct interval){ run.start, edge });
			intervals_add(solid, (struct interval){ MAX_OF(run.start, edge), run.end });
		}
		intervals_release(&found);
	}
}

static void find_outside(const struct trial *trial, struct intervals *outside)
{
	const struct view *view = trial->view;

	for (size_t at = 0; at < trial->layout.count; at++)
		intervals_add(outside, trial->layout.windows[at].memory);
	for (size_t at = 0; at < view->count; at++)
		intervals_remove(outside, buffer_bounds(&view->buffers[at]));
}

static void probe(struct trial *trial, struct intervals *suspects, enum trace_finding_kind kind,
		  bool is_error, const char *what)
{
	struct dependence dependence;
	struct finding finding;
	char details[160];

	if (trial_depends(trial, kind, suspects, &dependence)) {
		if (kind == FINDING_UNINIT)
			dependence.cause.start &= ~(uintptr_t)DOUBTFUL_BYTES;
		finding = finding_at(kind, trial->view, dependence.cause);
		trial_describe(trial, &dependence, details, sizeof(details));
		finding.severity = is_error ? SEVERITY_ERROR : SEVERITY_WARNING;
		finding.details = details;
		finding_report(&finding, "the results of %s depend on %s",
			       trial->view->deed.kernel->name, what);
	}
	intervals_release(suspects);
}

static void judge(struct trial *trial)
{
	struct intervals solid = { 0 }, padding = { 0 }, outside = { 0 };

	if (!trial->replayed || trial->state != TRIAL_SOUND)
		return;
	find_unwritten(trial, &solid, &padding);
	find_outside(trial, &outside);
	probe(trial, &solid, FINDING_UNINIT, true, "memory that was never written");
	probe(trial, &padding, FINDING_UNINIT, session.options.strict,
	      "the never-written end of a 32-byte vector");
	probe(trial, &outside, FINDING_OOB_READ, true, "bytes outside its buffer");
	if (trial->state == TRIAL_SOUND || trial->state == TRIAL_FAULTED)
		tally(TALLY_POISONED);
}

const struct paused_check uninit_check = { CHECK_UNINIT, prepare_to_replay, judge, NULL };
