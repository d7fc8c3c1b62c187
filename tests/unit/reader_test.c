/* What the real writer writes, read back whole, cut, damaged and while it is being written. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "trace/reader.h"
#include "trace_fixture.h"
#include "unit.h"

enum {
	MOST_CALLS = 400000,
};

#define LATER_TYPE 60 /* no record has it yet */

static uint64_t calls_written, unknown_written;
static uint32_t kernels_written;
static uint64_t
	ends[MOST_CALLS]; /* where each call ends, while each thread is in its first chunk */

/* All that a call holds follows from its number, which is its start. */
struct call {
	uint32_t head;
	uint32_t thread;
	uint32_t scope; /* its case, and one less than its range */
	uint64_t words[12];
};

static struct call make_call(uint64_t number)
{
	uint64_t seed = hash_term(number, 0);
	uint32_t type = TRACE_CALL + next_random(&seed) % (TRACE_BENCH - TRACE_CALL + 1);
	uint32_t tail = next_random(&seed) % 4 ? 0 : TRACE_HEAD_HAS_TAIL;
	size_t later_fields = next_random(&seed) % 8 ? 0 : 2 * TRACE_WORD;
	size_t bytes = trace_call_bytes(type | tail) + later_fields;
	struct call call = { .head = TRACE_HEAD(type, bytes, next_random(&seed) % 4096) | tail };

	call.scope = (uint32_t)(number / 16);
	call.thread = next_random(&seed) % THREADS;
	for (size_t at = 0; at < ARRAY_SIZE(call.words); at++)
		call.words[at] = next_random(&seed);
	call.words[0] = (call.words[0] << 32) | call.head;
	call.words[1] = number;
	call.words[2] = (call.words[2] << 32) | (number / 4 + 1); /* a launch's kernel */
	return call;
}

/* Tensor n has the type n, and the rank n - 1: so the first is unknown, and the second a scalar. */
static void write_scope_and_shapes(uint32_t scope)
{
	struct trace_shapes shapes = { .kernel = 1, .signature = scope, .tensor_count = scope % 5 };
	int64_t values[16], *next = values;
	char text[16];

	trace_define(TRACE_LABEL, &(struct trace_label){ .id = scope + 1 },
		     sizeof(struct trace_label), text, (size_t)sprintf(text, "%u", scope + 1) + 1);
	trace_define(
		TRACE_RANGE,
		&(struct trace_range){ .id = scope + 1, .parent = scope / 2, .name = scope + 1 },
		sizeof(struct trace_range), NULL, 0);
	for (int64_t tensor = 0; tensor < shapes.tensor_count; tensor++) {
		*next++ = tensor;
		*next++ = tensor - 1;
		for (int64_t axis = 1; axis < tensor; axis++)
			*next++ = scope;
	}
	trace_define(TRACE_SHAPES, &shapes, sizeof(shapes), values,
		     (size_t)(next - values) * sizeof(*next));
}

static void count_shapes_as_written(const struct trace_shapes *shapes, void *count)
{
	const int64_t *next = shapes->values;
	bool as_written = shapes->tensor_count == shapes->signature % 5;

	for (int64_t at = 0; at < shapes->tensor_count; at++) {
		struct trace_tensor tensor = trace_next_tensor(&next);

		as_written &= tensor.type == at && tensor.rank == at - 1;
		for (int64_t axis = 0; axis < tensor.rank; axis++)
			as_written &= tensor.dimensions[axis] == shapes->signature;
	}
	ck_assert((const char *)next <= (const char *)shapes + TRACE_HEAD_BYTES(shapes->head));
	*(uint64_t *)count += as_written;
}

static void write_calls(uint64_t count)
{
	for (uint64_t end = calls_written + count; calls_written < end; calls_written++) {
		struct call call = make_call(calls_written);
		struct trace_cursor *cursor = &cursors[call.thread];
		size_t bytes = TRACE_HEAD_BYTES(call.head);
		uint32_t *record;
		char name[32];

		if (calls_written % 4 == 0)
			trace_define(TRACE_KERNEL,
				     &(struct trace_kernel){ .id = ++kernels_written },
				     sizeof(struct trace_kernel), name,
				     (size_t)sprintf(name, "kernel%u",
						     (unsigned)(calls_written / 4 + 1)) +
					     1);
		if (calls_written % 16 == 0)
			write_scope_and_shapes(call.scope);
		trace_cursor_set_scope(cursor, call.scope, call.scope + 1);
		if (calls_written % 50 == 7) {
			trace_publish(trace_reserve(cursor, 24), TRACE_HEAD(LATER_TYPE, 24, 0));
			unknown_written++;
		}
		record = trace_reserve(cursor, bytes);
		memcpy(record + 1, (char *)call.words + sizeof(*record), bytes - sizeof(*record));
		trace_publish(record, call.head);
		ends[calls_written] = TRACE_GRANULE - cursor->room;
	}
}

static bool is_as_written(const struct trace_event *event)
{
	struct call call = make_call(event->call->start);
	size_t bytes = TRACE_HEAD_BYTES(call.head);
	struct trace_tail tail = { .ticks = call.words[0] >> 32 };

	if (call.head & TRACE_HEAD_HAS_TAIL)
		memcpy(&tail, (char *)call.words + bytes - sizeof(tail), sizeof(tail));
	return event->call->head == call.head && !memcmp(event->call, call.words, bytes) &&
	       event->type == TRACE_HEAD_TYPE(call.head) &&
	       event->api == TRACE_HEAD_API(call.head) && event->tid == 100 + call.thread &&
	       event->result == tail.result && event->stack == tail.stack &&
	       event->ticks == tail.ticks;
}

static bool has_its_name(struct trace_reader *reader, const struct trace_launch *launch)
{
	const struct trace_kernel *kernel = trace_kernel(reader, launch->kernel);

	return kernel && strtoul(kernel->name + strlen("kernel"), NULL, 10) == launch->kernel;
}

static bool has_its_scope(struct trace_reader *reader, const struct trace_event *event)
{
	uint32_t scope = make_call(event->call->start).scope;
	const struct trace_range *range = trace_range(reader, reader->range);
	const char *name = range ? trace_label(reader, range->name) : NULL;

	return reader->case_name == scope && name && strtoul(name, NULL, 10) == scope + 1 &&
	       range->parent == scope / 2;
}

/* Every call must be as written, and in its thread's order. */
static uint64_t read_calls(struct trace_reader *reader)
{
	uint64_t count = 0, next[THREADS] = { 0 };
	struct trace_event event;

	for (; trace_next_call(reader, &event); count++) {
		if (!is_as_written(&event) || !has_its_scope(reader, &event) ||
		    event.call->start < next[event.tid - 100] ||
		    (trace_is_launch(&event) && !has_its_name(reader, event.launch)))
			ck_abort_msg("call %lu is not as written",
				     (unsigned long)event.call->start);
		next[event.tid - 100] = event.call->start + 1;
	}
	return count;
}

START_TEST(round_trip)
{
	struct trace_reader reader;
	struct clock_pair middle;
	uint64_t shapes = 0;

	trace_define_fact("key", "first");
	trace_define(LATER_TYPE, &(struct trace_thread){ 0 }, sizeof(struct trace_thread), NULL, 0);
	write_calls(50000);
	middle = clock_pair_now();
	write_calls(50000);
	trace_define_fact("key", "second");
	trace_mark_exit(TRACE_EXITED);

	ck_assert(!trace_reader_open(&reader, path));
	ck_assert_uint_eq(read_calls(&reader), calls_written);
	ck_assert_uint_eq(reader.unknown_calls, unknown_written);
	ck_assert_uint_eq(reader.unknown_definitions, 1);
	trace_each_shapes(&reader, count_shapes_as_written, &shapes);
	ck_assert_uint_eq(shapes, calls_written / 16);
	ck_assert_str_eq(trace_fact(&reader, "key"), "second");
	ck_assert_ptr_null(trace_fact(&reader, "other"));
	ck_assert_ptr_null(reader.file.damage);
	ck_assert_int_le(
		llabs((int64_t)(trace_file_ns(&reader.file, reader.file.header.exited.ticks) -
				reader.file.header.exited.ns)),
		1);
	ck_assert(trace_file_ns(&reader.file, middle.ticks) > reader.file.header.started.ns);
	ck_assert(trace_file_ns(&reader.file, middle.ticks) < reader.file.header.exited.ns);
	trace_reader_rewind(&reader);
	ck_assert_uint_eq(read_calls(&reader), calls_written);
	trace_reader_close(&reader);
}

/* Threads take their chunks in the order of their first calls. */
static void place_ends(void)
{
	uint64_t chunk_of[THREADS] = { 0 }, chunks = 0;

	for (uint64_t number = 0; number < calls_written; number++) {
		uint64_t *chunk = &chunk_of[make_call(number).thread];

		*chunk = *chunk ? *chunk : ++chunks;
		ends[number] += *chunk * TRACE_GRANULE;
	}
}

START_TEST(a_cut_at_any_byte_keeps_what_came_before)
{
	write_calls(60);
	trace_mark_exit(TRACE_EXITED);
	place_ends();

	for (off_t cut = (THREADS + 1) * TRACE_GRANULE - 1; cut >= 0; cut--) {
		struct trace_reader reader;
		uint64_t whole = 0;
		int status;

		if (cut % TRACE_GRANULE > 1700 && cut % 1009)
			continue; /* only zeros lie here */
		ck_assert(!ftruncate(descriptor, cut));
		status = trace_reader_open(&reader, path);
		if (cut < (off_t)sizeof(struct trace_header)) {
			ck_assert_int_eq(status, cut ? -ENOMSG : -ENODATA);
			continue;
		}
		for (uint64_t number = 0; number < calls_written; number++)
			whole += ends[number] <= (uint64_t)cut;
		ck_assert_int_eq(status, 0);
		ck_assert_uint_eq(read_calls(&reader), whole);
		ck_assert_ptr_nonnull(reader.file.damage);
		trace_reader_close(&reader);
	}
}

static void use_signature(const struct trace_signature *signature, void *sum)
{
	*(uint64_t *)sum +=
		hash_bytes(signature->words, (size_t)signature->word_count * TRACE_WORD);
}

START_TEST(damage_stays_within_its_chunk)
{
	uint64_t seed = 1, noticed = 0, sum = 0;

	write_calls(300);
	trace_mark_exit(TRACE_EXITED);
	place_ends();
	for (int round = 0; round < 3000; round++) {
		uint64_t chunk = next_random(&seed) % (THREADS + 1), spared = 0, sound = 0;
		off_t at = (off_t)(chunk * TRACE_GRANULE +
				   next_random(&seed) % (round % 4 ? 3000 : 300));
		uint64_t before, junk = round % 3 ? next_random(&seed) : 0;
		size_t length = 1 + next_random(&seed) % sizeof(junk);
		struct trace_reader reader;
		struct trace_event event;

		ck_assert(pread(descriptor, &before, length, at) > 0);
		ck_assert(pwrite(descriptor, &junk, length, at) > 0);
		for (uint64_t number = 0; number < calls_written; number++)
			spared += ends[number] / TRACE_GRANULE != chunk;
		if (trace_reader_open(&reader, path)) {
			ck_assert_int_lt(at, offsetof(struct trace_header, pid));
		} else {
			while (trace_next_call(&reader, &event)) {
				sound += is_as_written(&event);
				sum += trace_is_launch(&event) &&
				       has_its_name(&reader, event.launch);
			}
			trace_each_signature(&reader, use_signature, &sum);
			trace_each_shapes(&reader, count_shapes_as_written, &sum);
			ck_assert_uint_ge(sound, spared);
			/* Junk can pass for a longer record, but zeros never pass for the end. */
			if (!junk && sound + 10 < calls_written && at % TRACE_GRANULE > 32)
				ck_assert_msg(reader.file.damage ||
						      reader.unknown_calls != unknown_written,
					      "%zu zeros at %ld hid %lu calls", length, (long)at,
					      (unsigned long)(calls_written - sound));
			noticed += !!reader.file.damage;
			trace_reader_close(&reader);
		}
		ck_assert(pwrite(descriptor, &before, length, at) > 0);
	}
	ck_assert_uint_gt(noticed, 300);
}

START_TEST(a_newer_version_is_refused)
{
	uint32_t version = TRACE_VERSION + 1;
	struct trace_reader reader;

	ck_assert(pwrite(descriptor, &version, sizeof(version),
			 offsetof(struct trace_header, version)) > 0);
	ck_assert_int_eq(trace_reader_open(&reader, path), -EPROTONOSUPPORT);
}

START_TEST(a_wild_id_takes_no_memory)
{
	struct trace_stream stream = { .id = TRACE_LARGEST_ID };
	struct trace_reader reader;

	trace_define(TRACE_STREAM, &stream, sizeof(stream), NULL, 0);
	ck_assert(!trace_reader_open(&reader, path));
	ck_assert_uint_eq(trace_largest_id(&reader, TRACE_STREAM), 0);
	ck_assert_ptr_nonnull(reader.file.damage);
	trace_reader_close(&reader);
}

START_TEST(shapes_that_make_no_sense_are_damage)
{
	static const int64_t ranks[] = { -2, 2, TRACE_HIGHEST_RANK + 1, INT64_MAX };
	int64_t values[2 + TRACE_HIGHEST_RANK + 1] = { 0, ranks[_i] };
	struct trace_reader reader;

	trace_define(TRACE_SHAPES, &(struct trace_shapes){ .signature = 1, .tensor_count = 1 },
		     sizeof(struct trace_shapes), values,
		     ranks[_i] == 2 ? 3 * sizeof(*values) : sizeof(values));
	ck_assert(!trace_reader_open(&reader, path));
	ck_assert_pstr_eq(reader.file.damage, "a definition makes no sense");
	trace_reader_close(&reader);
}

START_TEST(a_range_cannot_lie_within_itself)
{
	struct trace_reader reader;

	trace_define(TRACE_RANGE, &(struct trace_range){ .id = 1, .parent = 1 },
		     sizeof(struct trace_range), NULL, 0);
	ck_assert(!trace_reader_open(&reader, path));
	ck_assert_ptr_null(trace_range(&reader, 1));
	trace_reader_close(&reader);
}

START_TEST(definitions_newer_than_the_reader_are_found)
{
	struct trace_reader reader;

	write_calls(20);
	ck_assert(!trace_reader_open(&reader, path));
	for (uint32_t filler = 0; filler < 40; filler++)
		trace_define_fact("filler", memset((char[4000]){ 0 }, 'x', 3999));
	write_calls(500);
	ck_assert_uint_eq(read_calls(&reader), calls_written);
	ck_assert_ptr_null(reader.file.damage);
	trace_reader_close(&reader);
}

static void *write_on(void *done)
{
	write_calls(MOST_CALLS);
	*(atomic_bool *)done = true;
	return NULL;
}

START_TEST(a_file_being_written_is_not_damaged)
{
	atomic_bool done = false;
	uint64_t before = 0, now;
	pthread_t writer;

	pthread_create(&writer, NULL, write_on, &done);
	for (bool last = false; !last; before = now) {
		struct trace_reader reader;

		last = done;
		ck_assert(!trace_reader_open(&reader, path));
		now = read_calls(&reader);
		ck_assert_uint_ge(now, before);
		ck_assert_pstr_eq(reader.file.damage, NULL);
		trace_reader_close(&reader);
	}
	pthread_join(writer, NULL);
	ck_assert_uint_eq(now, MOST_CALLS);
}

START_TEST(a_file_that_shrinks_is_cut_short)
{
	struct trace_reader reader;
	struct trace_event event;

	write_calls(5000);
	ck_assert(!trace_reader_open(&reader, path));
	ck_assert(trace_next_call(&reader, &event));
	ck_assert(!ftruncate(descriptor, 0));
	ck_assert_uint_lt(read_calls(&reader), calls_written / 2);
	ck_assert_pstr_eq(reader.file.damage, "the file is cut short");
	trace_reader_close(&reader);
}

/* Chunks of definitions keep taking the spare's place, and the last spare is never used. */
START_TEST(a_spare_chunk_changes_nothing_that_is_read)
{
	struct trace_reader reader;

	for (unsigned prepared = 0; calls_written < MOST_CALLS;) {
		write_calls(100);
		for (; prepared < spares_wanted; prepared++)
			trace_prepare_spare();
	}
	trace_prepare_spare();
	if (_i)
		trace_mark_exit(TRACE_EXITED);

	ck_assert_uint_ge(spares_wanted, THREADS);
	ck_assert(!trace_reader_open(&reader, path));
	ck_assert_uint_eq(reader.file.bytes, (uint64_t)reader.file.header.granules * TRACE_GRANULE +
						     TRACE_LARGEST_CHUNK);
	ck_assert_uint_eq(read_calls(&reader), calls_written);
	ck_assert_ptr_null(reader.file.damage);
	trace_reader_close(&reader);
}

START_TEST(a_spare_chunk_is_used)
{
	struct trace_header header;
	off_t size;

	while (!spares_wanted)
		trace_publish(trace_reserve(cursors, 16), TRACE_HEAD(TRACE_CALL, 16, 0));
	trace_prepare_spare();
	size = lseek(descriptor, 0, SEEK_END);
	/* Preparing the chunk again would wipe this out. */
	ck_assert(pwrite(descriptor, "!", 1, size - 1) == 1);
	ck_assert(trace_cursor_advance(cursors));
	ck_assert_int_eq(cursors->next[cursors->room - 1], '!');
	ck_assert(!trace_header_read(path, &header));
	ck_assert_int_eq((off_t)header.granules * TRACE_GRANULE, size);
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, begin_trace, remove_trace);
	tcase_add_test(tests, round_trip);
	tcase_add_test(tests, a_cut_at_any_byte_keeps_what_came_before);
	tcase_add_test(tests, damage_stays_within_its_chunk);
	tcase_add_test(tests, a_newer_version_is_refused);
	tcase_add_test(tests, a_wild_id_takes_no_memory);
	tcase_add_loop_test(tests, shapes_that_make_no_sense_are_damage, 0, 4);
	tcase_add_test(tests, a_range_cannot_lie_within_itself);
	tcase_add_test(tests, definitions_newer_than_the_reader_are_found);
	tcase_add_test(tests, a_file_being_written_is_not_damaged);
	tcase_add_test(tests, a_file_that_shrinks_is_cut_short);
	tcase_add_loop_test(tests, a_spare_chunk_changes_nothing_that_is_read, 0, 2);
	tcase_add_test(tests, a_spare_chunk_is_used);
}
