#include "core/selection.h"

#include "base/pattern.h"
#include "core/scope.h"
#include "core/session.h"
#include "core/streams.h"

enum {
	UNDECIDED,
	WANTED,
	UNWANTED,
};

enum {
	MOST_DEVICES = 64
};

/* Of kernels, and of graphs: a replay must not use up what was meant for a kernel. */
static struct {
	_Atomic uint64_t seen;
	_Atomic uint64_t turns_by_device[MOST_DEVICES];
} counts[2];

static __thread bool has_last_turn;

static bool is_excluded(const struct kernel *kernel)
{
	return session.options.exclude && pattern_matches(session.options.exclude, kernel->name);
}

static bool name_is_wanted(struct kernel *kernel)
{
	const char *globs = session.options.kernel, *symbols = session.options.symbol;

	if (kernel->selection == UNDECIDED)
		kernel->selection =
			(!globs || pattern_matches(globs, kernel->name)) &&
					(!symbols || any_glob_matches(symbols, kernel->name)) &&
					!is_excluded(kernel)
				? WANTED
				: UNWANTED;
	return kernel->selection == WANTED;
}

static bool is_in_range(struct thread *thread)
{
	scope_update(thread);
	return !session.options.range || (thread->range && thread->range->selected);
}

bool selection_wants(struct thread *thread, struct kernel *kernel)
{
	return is_in_range(thread) && name_is_wanted(kernel);
}

bool selection_admits(struct thread *thread, struct kernel *kernel)
{
	uint64_t skipped = session.options.skip_first;
	_Atomic uint64_t *seen = &counts[kernel->is_graph].seen;

	return is_in_range(thread) && (*seen >= skipped || (*seen)++ >= skipped) &&
	       name_is_wanted(kernel) && kernel->launches++ >= session.options.skip;
}

void selection_adopt(struct kernel *whole, struct kernel *part)
{
	if (whole->selection == UNDECIDED && name_is_wanted(part) && !is_excluded(whole))
		whole->selection = WANTED;
}

static _Atomic uint64_t *device_turns(const struct kernel *kernel)
{
	const struct context *context = context_of(this_thread);
	uint32_t device = context ? (uint32_t)context->device : 0;

	return &counts[kernel->is_graph].turns_by_device[device % MOST_DEVICES];
}

bool selection_take_turn(struct kernel *kernel)
{
	uint64_t turn = ++*device_turns(kernel);

	has_last_turn = !kernel->is_graph && turn == session.options.first;
	if (kernel->chosen++ < session.options.count && turn <= session.options.first)
		return true;
	selection_return_turn(kernel);
	return false;
}

void selection_return_turn(struct kernel *kernel)
{
	kernel->chosen--;
	--*device_turns(kernel);
	has_last_turn = false;
}

bool selection_had_last_turn(void)
{
	return has_last_turn;
}
