/* Which samples overlapped another stream's, and so are not cold. */
#include "import/sample.h"
#include "trace_fixture.h"

/* Streams 1 to 3 are on one device, and 4 to 6 on another. */
static bool overlap(const struct trace_timed_launch *a, const struct trace_timed_launch *b)
{
	return a->launch.stream != b->launch.stream &&
	       (a->launch.stream > 3) == (b->launch.stream > 3) &&
	       a->sample.opened_us < b->sample.closed_us &&
	       b->sample.opened_us < a->sample.closed_us;
}

static void write_sample(const struct trace_timed_launch *launch)
{
	struct trace_timed_launch *record = trace_reserve(cursors, sizeof(*record));

	*record = *launch;
	trace_publish(&record->launch.call.head,
		      TRACE_HEAD(TRACE_TIMED_LAUNCH, sizeof(*record), 0));
}

START_TEST(overlaps_agree_with_trying_every_pair)
{
	static struct trace_timed_launch launches[2000];
	size_t cold = 0;
	struct trace_reader reader;
	struct overlaps overlaps;
	uint64_t seed = 1;

	for (uint32_t id = 1; id <= 6; id++)
		trace_define(TRACE_STREAM, &(struct trace_stream){ .id = id, .device = id > 3 },
			     sizeof(struct trace_stream), NULL, 0);
	for (size_t at = 0; at < ARRAY_SIZE(launches); at++) {
		uint64_t opened = next_random(&seed) % 8000;

		launches[at].launch.stream = 1 + next_random(&seed) % 6;
		launches[at].sample = (struct trace_sample){
			.outcome = OUTCOME_MEASURED,
			.flags = SAMPLE_CLEARED,
			.opened_us = opened,
			.closed_us = opened + 1 + next_random(&seed) % (at % 50 ? 6 : 100)
		};
		write_sample(&launches[at]);
	}
	ck_assert(!trace_reader_open(&reader, path));
	overlaps_find(&overlaps, &reader);
	for (size_t at = 0; at < ARRAY_SIZE(launches); at++) {
		struct sample sample = sample_judge(&overlaps, &reader, &launches[at]);
		bool wanted = false;

		for (size_t other = 0; other < ARRAY_SIZE(launches); other++)
			wanted |= overlap(&launches[at], &launches[other]);
		ck_assert(sample.overlapped == wanted && sample.cold == !wanted);
		cold += sample.cold;
	}
	ck_assert(cold > 400 && cold < 1600);

	/* One that a live process finishes now was not there to be compared. */
	launches->sample.closed_us = 9000;
	ck_assert_uint_eq(sample_judge(&overlaps, &reader, launches).outcome, OUTCOME_UNFINISHED);
	overlaps_release(&overlaps);
	trace_reader_close(&reader);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, begin_trace, remove_trace);
	tcase_add_test(tests, overlaps_agree_with_trying_every_pair);
}
