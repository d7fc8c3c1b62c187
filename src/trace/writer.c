#include "trace/writer.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "trace/output.h"
#include "trace/ring.h"

enum {
	DOUBLINGS = __builtin_ctz(TRACE_LARGEST_CHUNK / TRACE_GRANULE),
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct trace_output file, nowhere = { .full = true };
static void (*wants_spare)(void);
/* Unmapping is slow too, so a full chunk is left to the thread that prepares the spare. */
static struct trace_mapping *_Atomic spent;

/* One can fill while the last is being finished. */
static struct annex {
	struct trace_output output;
	bool mirrors; /* it has caught up with the definitions, and is given each new one */
} annexes[2];

/* The annex, or nowhere, that had no room for this thread's last record. */
static __thread struct trace_output *refused_by;

static void mirror(enum trace_type type, const void *fixed, size_t fixed_bytes, const void *extra,
		   size_t extra_bytes)
{
	for (size_t at = 0; at < ARRAY_SIZE(annexes); at++)
		if (annexes[at].mirrors)
			output_define(&annexes[at].output, type, fixed, fixed_bytes, extra,
				      extra_bytes);
}

bool trace_define(enum trace_type type, const void *fixed, size_t fixed_bytes, const void *extra,
		  size_t extra_bytes)
{
	bool written;

	pthread_mutex_lock(&lock);
	written = file.header && output_define(&file, type, fixed, fixed_bytes, extra, extra_bytes);
	if (written)
		mirror(type, fixed, fixed_bytes, extra, extra_bytes);
	pthread_mutex_unlock(&lock);
	return written;
}

/* A ring never overwrites definitions, so there it goes among the calls. */
bool trace_add_message(const struct trace_message *fixed, const char *text, size_t text_bytes)
{
	static struct trace_cursor cursor;
	size_t bytes = ROUND_UP(sizeof(*fixed) + text_bytes, TRACE_WORD);
	struct trace_message *record;

	if (!ring_is_open())
		return trace_define(TRACE_MESSAGE, fixed, sizeof(*fixed), text, text_bytes);
	record = trace_reserve(&cursor, bytes);
	if (!record)
		return false;
	*record = *fixed;
	memcpy(record->text, text, text_bytes);
	trace_publish(&record->head, TRACE_HEAD(TRACE_MESSAGE, bytes, 0));
	pthread_mutex_lock(&lock);
	mirror(TRACE_MESSAGE, fixed, sizeof(*fixed), text, text_bytes);
	pthread_mutex_unlock(&lock);
	return true;
}

bool trace_define_fact_in(struct trace_output *annex, const char *key, const char *value)
{
	const struct trace_fact fact = { 0 };
	char text[2 * PATH_MAX];
	size_t bytes =
		(size_t)snprintf(text, sizeof(text), "%.64s%c%.*s", key, '\0', PATH_MAX, value) + 1;
	bool written;

	if (!annex)
		return trace_define(TRACE_FACT, &fact, sizeof(fact), text, bytes);
	pthread_mutex_lock(&lock);
	written = output_define(annex, TRACE_FACT, &fact, sizeof(fact), text, bytes);
	pthread_mutex_unlock(&lock);
	return written;
}

bool trace_define_fact(const char *key, const char *value)
{
	return trace_define_fact_in(NULL, key, value);
}

int trace_open(const struct trace_identity *identity)
{
	struct trace_output parents;
	int status;

	pthread_mutex_lock(&lock);
	parents.first_definitions = file.first_definitions;
	status = output_open(&file, identity);
	if (!status) {
		for (struct trace_mapping *from = parents.first_definitions; from;
		     from = from->newer)
			output_copy_definitions(&file, from, true);
		output_close(&parents);
		ring_open(identity);
		wants_spare = ring_is_open() ? NULL : identity->wants_spare;
	}
	pthread_mutex_unlock(&lock);
	return status;
}

/* A chunk at a time, so that no thread waits for more. */
static void catch_up(struct annex *annex)
{
	for (const struct trace_mapping *from = file.first_definitions; from;) {
		pthread_mutex_lock(&lock);
		output_copy_definitions(&annex->output, from, false);
		from = from->newer;
		annex->mirrors = !from;
		pthread_mutex_unlock(&lock);
	}
}

int trace_annex_open(struct trace_output **annex, const char *folder, const char *run_id,
		     const char *name)
{
	struct annex *spare = &annexes[annexes[0].mirrors];
	struct trace_identity identity = { .folder = folder,
					   .name = name,
					   .run_id = run_id,
					   .rank = file.header->rank,
					   .max_bytes = file.max_bytes };
	struct trace_output fresh = { 0 };
	int status = spare->mirrors ? -EBUSY : output_open(&fresh, &identity);

	if (status)
		return status;
	pthread_mutex_lock(&lock);
	spare->output = fresh;
	pthread_mutex_unlock(&lock);
	catch_up(spare);
	*annex = &spare->output;
	return 0;
}

const char *trace_annex_close(struct trace_output *annex)
{
	pthread_mutex_lock(&lock);
	annexes[annex != &annexes[0].output].mirrors = false;
	output_mark_end(annex, TRACE_EXITED);
	output_close(annex);
	pthread_mutex_unlock(&lock);
	return annex->path;
}

void trace_prepare_spare(void)
{
	mapping_let_go(atomic_exchange(&spent, NULL));
	pthread_mutex_lock(&lock);
	output_prepare_spare(&file);
	pthread_mutex_unlock(&lock);
}

void trace_mark_exit(enum trace_ending ending)
{
	output_mark_end(&file, ending);
}

const char *trace_path(void)
{
	return file.path;
}

void trace_set_rank(int32_t rank)
{
	pthread_mutex_lock(&lock);
	if (file.header)
		file.header->rank = rank;
	pthread_mutex_unlock(&lock);
}

int32_t trace_rank(void)
{
	return file.header->rank;
}

bool trace_is_full(void)
{
	return file.full;
}

struct trace_tallies *trace_tallies(void)
{
	return (struct trace_tallies *)(file.header + 1);
}

static void count_loss(struct trace_header *header, bool launch)
{
	if (!header)
		return;
	__atomic_fetch_add(&header->lost, 1, __ATOMIC_RELAXED);
	if (launch)
		__atomic_fetch_add(&header->lost_launches, 1, __ATOMIC_RELAXED);
}

void trace_count_loss(bool launch)
{
	if (!refused_by) {
		count_loss(file.header, launch);
	} else if (refused_by != &nowhere) {
		pthread_mutex_lock(&lock);
		count_loss(refused_by->header, launch);
		pthread_mutex_unlock(&lock);
	}
	refused_by = NULL;
}

uint64_t trace_lost_calls(void)
{
	return file.header ? __atomic_load_n(&file.header->lost, __ATOMIC_RELAXED) : 0;
}

void trace_before_fork(void)
{
	pthread_mutex_lock(&lock);
}

void trace_after_fork_in_parent(void)
{
	pthread_mutex_unlock(&lock);
}

void trace_after_fork_in_child(void)
{
	file.header = NULL;
	file.full = true;
	mapping_let_go(file.spare);
	file.spare = NULL;
	spent = NULL;
	for (size_t at = 0; at < ARRAY_SIZE(annexes); at++) {
		annexes[at].mirrors = false;
		output_close(&annexes[at].output);
	}
	pthread_mutex_unlock(&lock);
}

static void append(struct trace_cursor *cursor, enum trace_type type, const void *whole,
		   size_t bytes)
{
	uint32_t *head = (uint32_t *)cursor->next;

	cursor->next += bytes;
	cursor->room -= bytes;
	memcpy(head + 1, (const uint32_t *)whole + 1, bytes - sizeof(*head));
	trace_publish(head, TRACE_HEAD(type, bytes, 0));
}

/* With no room for that, the chunk is given up: the next one begins with it. */
static void name_thread(struct trace_cursor *cursor)
{
	struct trace_in_window in_window = { .window = cursor->window };
	struct trace_thread thread = { .tid = cursor->tid,
				       .case_name = cursor->case_name,
				       .range = cursor->range };

	if (cursor->room < sizeof(thread) + sizeof(in_window)) {
		cursor->room = 0;
		return;
	}
	append(cursor, TRACE_THREAD, &thread, sizeof(thread));
	if (cursor->window)
		append(cursor, TRACE_IN_WINDOW, &in_window, sizeof(in_window));
}

void trace_cursor_mute(struct trace_cursor *cursor)
{
	if (!cursor->muted)
		cursor->room_when_muted = cursor->room;
	cursor->room = 0;
	cursor->muted = true;
}

void trace_cursor_direct(struct trace_cursor *cursor, struct trace_output *annex, uint32_t window)
{
	if (cursor->muted)
		cursor->room = cursor->room_when_muted;
	if (annex || cursor->annex)
		cursor->room = cursor->chunks = 0;
	cursor->muted = false;
	cursor->annex = annex;
	cursor->window = window;
	name_thread(cursor);
}

void trace_cursor_release(struct trace_cursor *cursor)
{
	mapping_let_go(cursor->mapping);
	*cursor = (struct trace_cursor){ 0 };
}

void trace_cursor_assign(struct trace_cursor *cursor, uint32_t tid)
{
	cursor->tid = tid;
	cursor->case_name = cursor->range = 0;
	name_thread(cursor);
}

void trace_cursor_set_scope(struct trace_cursor *cursor, uint32_t case_name, uint32_t range)
{
	if (cursor->case_name == case_name && cursor->range == range)
		return;
	cursor->case_name = case_name;
	cursor->range = range;
	name_thread(cursor);
}

bool trace_cursor_advance(struct trace_cursor *cursor)
{
	size_t bytes = (size_t)TRACE_GRANULE << MIN_OF(cursor->chunks, (uint32_t)DOUBLINGS);
	struct trace_output *output = cursor->muted ? &nowhere : cursor->annex ?: &file;
	struct trace_mapping *mapping = NULL;

	/* Once a record is lost, no shorter one may slip in after the gap. */
	cursor->room = 0;
	if (!output->full) {
		pthread_mutex_lock(&lock);
		mapping = output == &file && ring_is_open()
				  ? ring_turn(output, cursor->mapping)
				  : output_add_chunk(output, bytes, TRACE_CHUNK_CALLS);
		pthread_mutex_unlock(&lock);
	}
	if (!mapping) {
		refused_by = output == &file ? NULL : output;
		return false;
	}

	madvise(mapping->base, mapping->bytes, MADV_DONTFORK);
	if (2 * bytes >= TRACE_LARGEST_CHUNK && output == &file && wants_spare) {
		cursor->mapping = atomic_exchange(&spent, cursor->mapping);
		wants_spare();
	}
	mapping_let_go(cursor->mapping);
	cursor->mapping = mapping;
	cursor->chunks++;
	cursor->next = mapping->records;
	cursor->room = (size_t)(mapping->base + mapping->bytes - mapping->records);
	name_thread(cursor);
	return true;
}

struct trace_slot trace_slot_open(struct trace_cursor *cursor, struct trace_sample *sample)
{
	atomic_fetch_add(&cursor->mapping->users, 1);
	return (struct trace_slot){ sample, cursor->mapping };
}

void trace_slot_complete(struct trace_slot *slot, const struct trace_sample *value)
{
	struct trace_sample *sample = slot->sample;

	if (!sample)
		return;
	sample->flags = value->flags;
	sample->device_us = value->device_us;
	sample->opened_us = value->opened_us;
	sample->closed_us = value->closed_us;
	__atomic_store_n(&sample->outcome, value->outcome, __ATOMIC_RELEASE);
	mapping_let_go(slot->mapping);
	*slot = (struct trace_slot){ 0 };
}
