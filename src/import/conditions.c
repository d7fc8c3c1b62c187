#include "import/conditions.h"

#include <string.h>

#define CONDITION(fact, field, must_agree)                           \
	{                                                            \
		fact, offsetof(struct conditions, field), must_agree \
	}

static const struct {
	const char *fact;
	size_t offset;
	bool must_agree;
} condition_facts[] = {
	CONDITION(TRACE_FACT_MODE, mode, true),
	CONDITION(TRACE_FACT_SOC, soc, true),
	CONDITION(TRACE_FACT_CANN_VERSION, cann_version, true),
	CONDITION(TRACE_FACT_SIMULATED, simulated, true),
	CONDITION(TRACE_FACT_CACHE, cache, true),
	CONDITION(TRACE_FACT_CLEAR_METHOD, clear_method, true),
	CONDITION(TRACE_FACT_CLEAR_BYTES, clear_bytes, false),
	CONDITION(TRACE_FACT_CLEAR_OBJECT, clear_object, false),
	CONDITION(TRACE_FACT_FLOOR_METHOD, floor_method, false),
	CONDITION(TRACE_FACT_FLOOR_OBJECT, floor_object, false),
};

bool condition_is(const char *condition, const char *value)
{
	return condition && !strcmp(condition, value);
}

static void add_card(struct profile *profile, const char *card)
{
	size_t at = 0;

	while (at < profile->cards.count && strcmp(profile->cards.items[at], card) < 0)
		at++;
	if (at == profile->cards.count || strcmp(profile->cards.items[at], card) != 0)
		*(const char **)VECTOR_INSERT(&profile->cards, at) =
			pool_text(&profile->run.pool, card);
}

static void add_note(struct run *run, const char *note)
{
	for (size_t at = 0; at < run->warnings.count; at++)
		if (!strcmp(run->warnings.items[at], note))
			return;
	run_warn(run, "%s", note);
}

void merge_conditions(struct profile *profile, struct trace_reader *reader, uint32_t *disagreed)
{
	const char *card, *note;

	for (size_t at = 0; (note = trace_nth_fact(reader, TRACE_FACT_NOTE, at)); at++)
		add_note(&profile->run, note);
	for (size_t at = 0; (card = trace_nth_fact(reader, TRACE_FACT_CARD, at)); at++)
		add_card(profile, card);
	for (size_t at = 0; at < ARRAY_SIZE(condition_facts); at++) {
		const char *fact = condition_facts[at].fact;
		const char *value = trace_fact(reader, fact);
		const char **known =
			(const char **)((char *)&profile->conditions + condition_facts[at].offset);

		if (!*known) {
			*known = pool_text(&profile->run.pool, value);
		} else if (value && strcmp(*known, value) != 0 && condition_facts[at].must_agree &&
			   !(*disagreed >> at & 1)) {
			run_warn(&profile->run, "The processes differ in %s: %s and %s.", fact,
				 *known, value);
			*disagreed |= UINT32_C(1) << at;
			profile->mixed = true;
		}
	}
	/* One simulated process is enough for the run not to pass as hardware. */
	if (condition_is(trace_fact(reader, TRACE_FACT_SIMULATED), "1"))
		profile->conditions.simulated = "1";
}
