#include "core/selection.h"

#include "base/pattern.h"
#include "core/scope.h"
#include "core/session.h"

enum {
	UNDECIDED,
	WANTED,
	UNWANTED,
};

static bool is_excluded(const struct kernel *kernel)
{
	return session.options.exclude && pattern_matches(session.options.exclude, kernel->name);
}

static bool name_is_wanted(struct kernel *kernel)
{
	const char *globs = session.options.kernel;

	if (kernel->selection == UNDECIDED)
		kernel->selection =
			(!globs || pattern_matches(globs, kernel->name)) && !is_excluded(kernel)
				? WANTED
				: UNWANTED;
	return kernel->selection == WANTED;
}

bool selection_wants(struct thread *thread, struct kernel *kernel)
{
	scope_update(thread);
	return (!session.options.range || (thread->range && thread->range->selected)) &&
	       name_is_wanted(kernel);
}

bool selection_admits(struct thread *thread, struct kernel *kernel)
{
	return selection_wants(thread, kernel) && kernel->launches++ >= session.options.skip;
}

void selection_adopt(struct kernel *whole, struct kernel *part)
{
	if (whole->selection == UNDECIDED && name_is_wanted(part) && !is_excluded(whole))
		whole->selection = WANTED;
}

bool selection_take_turn(struct kernel *kernel)
{
	if (kernel->chosen++ < session.options.count)
		return true;
	selection_return_turn(kernel);
	return false;
}

void selection_return_turn(struct kernel *kernel)
{
	kernel->chosen--;
}
