/*
 * What launches belong to: the process's case, and the ranges that their thread has opened. Both
 * can be set before the first runtime call, so nothing here is written to the trace until it is
 * used.
 */
#ifndef NPUINJECT_CORE_SCOPE_H
#define NPUINJECT_CORE_SCOPE_H

#include "core/thread.h"

struct label {
	uint32_t id;
	char text[];
};

/* A range inside its parents. */
struct range {
	const struct range *parent;
	struct range_name {
		const struct label *domain;
		const struct label *name;
	} open_as;
	uint32_t id;
	bool selected; /* it or a parent matches --range */
};

/* The one copy of that text; NULL for none, and when there are too many. */
struct label *label_of(const char *text);
uint32_t label_id(struct label *label);

void scope_set_case(const char *name);
void scope_open_range(struct label *domain, uint64_t id, struct label *name);

/* On any thread. Returns the range's name. */
struct label *scope_close_range(const struct label *domain, uint64_t id);

/* So that a range can be reported from the annex that it ends in. */
void scope_repeat_open_ranges(struct trace_output *annex);

extern _Atomic uint32_t scope_changes __attribute__((visibility("hidden")));

extern _Atomic uint32_t cases_begun __attribute__((visibility("hidden")));

void scope_recompute(struct thread *thread);

/* Brings thread->range and the thread's cursor up to date. */
static inline void scope_update(struct thread *thread)
{
	if (unlikely(thread->scope_changes_seen != scope_changes))
		scope_recompute(thread);
}

#endif
