#include "core/selection.h"

#include "base/pattern.h"
#include "core/scope.h"
#include "core/session.h"

enum {
	UNDECIDED,
	WANTED,
	UNWANTED,
};

static bool name_is_wanted(const char *name)
{
	const struct options *options = &session.options;

	return (!options->kernel || pattern_matches(options->kernel, name)) &&
	       !(options->exclude && pattern_matches(options->exclude, name));
}

bool selection_admits(struct thread *thread, struct kernel *kernel)
{
	scope_update(thread);
	if (session.options.range && !(thread->range && thread->range->selected))
		return false;
	if (kernel->selection == UNDECIDED)
		kernel->selection = name_is_wanted(kernel->name) ? WANTED : UNWANTED;
	return kernel->selection == WANTED && kernel->launches++ >= session.options.skip;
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
