/* The registries of contexts, streams and graphs, on a runtime that never gives a handle twice. */
#include "modes/overlap.h"
#include "runtime_fixture.h"
#include "unit.h"

enum {
	ROUNDS = 10 * RESTING_ENTRIES
};

static char handles[ROUNDS + 1], default_handles[ROUNDS + 1];

static struct stream *tell(mode_hook *observe, struct stream *stream, struct operation operation)
{
	struct call call = { .thread = &thread, .start = UINT64_MAX, .stream = stream };

	observe(&call, &operation);
	return call.stream;
}

static struct stream *create_stream(void *handle)
{
	return tell(stream_observe, NULL, (struct operation){ OP_CREATE_STREAM, .stream = handle });
}

/* Each entry is the one that ended longest ago, or else is new. */
static void expect_turns(const void *const *entries)
{
	for (size_t at = 0; at < ROUNDS; at++)
		for (size_t earlier = 0; earlier < at; earlier++)
			if ((entries[at] == entries[earlier]) !=
			    ((at - earlier) % (RESTING_ENTRIES + 1) == 0))
				ck_abort_msg("the entries of rounds %zu and %zu", earlier, at);
}

START_TEST(streams_take_turns_at_the_entries_that_have_rested)
{
	const struct stream *lasting = create_stream(&handles[ROUNDS]);
	const void *entries[ROUNDS];

	for (size_t at = 0; at < ROUNDS; at++) {
		struct stream *stream = create_stream(&handles[at]);

		ck_assert_ptr_eq(entries[at] = stream_find(&thread, &handles[at]), stream);
		ck_assert(!at || !stream_find(&thread, &handles[0]));
		tell(stream_observe, stream, (struct operation){ .kind = OP_DESTROY_STREAM });
	}
	expect_turns(entries);
	ck_assert_ptr_eq(stream_find(&thread, &handles[ROUNDS]), lasting);
}

START_TEST(graphs_take_turns_at_the_entries_that_have_rested)
{
	struct stream *stream = create_stream(&handles[ROUNDS]);
	const void *entries[ROUNDS];

	for (size_t at = 0; at < ROUNDS; at++) {
		tell(graphs_observe, stream,
		     (struct operation){ OP_BIND_STREAM, .model = &handles[at], .begins = true });
		ck_assert_ptr_nonnull(entries[at] = graph_find(&handles[at]));
		ck_assert(!at || !graph_find(&handles[0]));
		tell(graphs_observe, NULL,
		     (struct operation){ OP_DESTROY_GRAPH, .model = &handles[at] });
	}
	expect_turns(entries);
}

START_TEST(an_entry_whose_handle_came_back_is_not_given_away)
{
	struct stream *lasting = create_stream(&handles[ROUNDS]);

	tell(stream_observe, lasting, (struct operation){ .kind = OP_DESTROY_STREAM });
	ck_assert_ptr_eq(create_stream(&handles[ROUNDS]), lasting);
	for (size_t at = 0; at < ROUNDS; at++) {
		struct stream *stream = create_stream(&handles[at]);

		ck_assert_ptr_ne(stream, lasting);
		tell(stream_observe, stream, (struct operation){ .kind = OP_DESTROY_STREAM });
	}
}

static aclError get_another_default_stream(aclrtStream *handle)
{
	static size_t given;

	*handle = &default_handles[given++];
	return 0;
}

START_TEST(default_streams_that_were_replaced_serve_again)
{
	size_t entries = 0;

	real_functions[API_aclrtCtxGetCurrentDefaultStream] = get_another_default_stream;
	for (size_t at = 0; at < ROUNDS; at++) {
		ck_assert_ptr_ne(create_stream(&handles[at]), thread.context->default_stream);
		tell(context_observe, NULL,
		     (struct operation){ OP_DESTROY_CONTEXT, .context = &thread });
	}
	for (const struct stream *stream = streams_first(); stream; stream = stream->next)
		entries++;
	ck_assert_uint_le(entries, RESTING_ENTRIES + 4);
}

START_TEST(contexts_take_turns_at_the_entries_that_have_rested)
{
	const void *entries[ROUNDS];

	for (size_t at = 0; at < ROUNDS; at++) {
		current = &handles[at];
		tell(context_observe, NULL,
		     (struct operation){ OP_SWITCH_CONTEXT, .switched = BY_CREATING });
		entries[at] = thread.context;
		ck_assert_ptr_eq(thread.context->handle, &handles[at]);
		current = NULL;
		tell(context_observe, NULL,
		     (struct operation){ OP_DESTROY_CONTEXT, .context = &handles[at] });
	}
	expect_turns(entries);
}

START_TEST(an_event_proves_nothing_by_the_record_of_the_last_one_with_its_handle)
{
	struct stream *stream = create_stream(&handles[0]);
	const struct operation sync = { OP_SYNC_EVENT, .event = &handles[1] };
	bool destroyed = _i;

	overlap_note_event(stream, &(struct operation){ OP_RECORD_EVENT, .event = sync.event });
	if (destroyed)
		tell(overlap_forget_event, NULL,
		     (struct operation){ OP_DESTROY_EVENT, .event = sync.event });
	tell(overlap_before_sync, NULL, sync);
	tell(overlap_after_sync, NULL, sync);
	ck_assert_int_eq(stream->samples.finished_through == 0, destroyed);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, stand_in_for_runtime, NULL);
	tcase_add_test(tests, streams_take_turns_at_the_entries_that_have_rested);
	tcase_add_test(tests, graphs_take_turns_at_the_entries_that_have_rested);
	tcase_add_test(tests, contexts_take_turns_at_the_entries_that_have_rested);
	tcase_add_test(tests, an_entry_whose_handle_came_back_is_not_given_away);
	tcase_add_loop_test(
		tests, an_event_proves_nothing_by_the_record_of_the_last_one_with_its_handle, 0, 2);
	tcase_add_test(tests, default_streams_that_were_replaced_serve_again);
}
