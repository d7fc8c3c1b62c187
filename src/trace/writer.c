#include "trace/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/log.h"

enum {
	/* Long enough to know the counter's rate to a part in a thousand if the process dies now.
	 */
	CALIBRATION_NS = 100000,
	LARGEST_DEFINITION = TRACE_GRANULE / 2,
	DOUBLINGS = __builtin_ctz(TRACE_LARGEST_CHUNK / TRACE_GRANULE),
};

struct trace_mapping {
	uint8_t *base;
	size_t bytes;
	atomic_uint users;
	/* Chunks of definitions stay mapped, so that a forked child can copy them. */
	uint8_t *records;
	size_t used;
	struct trace_mapping *newer;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
	char path[PATH_MAX];
	struct trace_header *header;
	uint64_t bytes;
	uint64_t max_bytes;
	atomic_bool full;
	struct trace_mapping *first_definitions;
	struct trace_mapping *last_definitions;
} file;

/*
 * One large write lets the kernel cache the range in large pages, which halves what it then costs
 * to store to them. Nothing depends on it.
 */
static void warm_up(int descriptor, size_t bytes)
{
	static uint8_t zeros[TRACE_GRANULE];
	struct iovec pieces[TRACE_LARGEST_CHUNK / TRACE_GRANULE];
	size_t count = bytes / TRACE_GRANULE;

	for (size_t at = 0; at < count; at++)
		pieces[at] = (struct iovec){ zeros, sizeof(zeros) };
	if (count > 1)
		(void)!pwritev(descriptor, pieces, (int)count, (off_t)file.bytes);
}

/*
 * Space is reserved first, since a store to a mapped hole on a full disk is a SIGBUS. No descriptor
 * is kept: the program could close it and reuse its number.
 */
static struct trace_mapping *map_more(size_t bytes)
{
	struct trace_mapping *mapping = calloc(1, sizeof(*mapping));
	int descriptor = mapping ? open(file.path, O_RDWR | O_CLOEXEC) : -1;
	int error = descriptor < 0 ? errno : EINTR;

	while (error == EINTR && descriptor >= 0)
		error = posix_fallocate(descriptor, (off_t)file.bytes, (off_t)bytes);
	if (mapping && !error) {
		warm_up(descriptor, bytes);
		mapping->base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
				     (off_t)file.bytes);
		error = mapping->base == MAP_FAILED ? errno : 0;
	}
	if (descriptor >= 0)
		close(descriptor);
	if (error || !mapping) {
		free(mapping);
		errno = error;
		return NULL;
	}
	mapping->bytes = bytes;
	mapping->users = 1;
	file.bytes += bytes;
	return mapping;
}

static void let_go(struct trace_mapping *mapping)
{
	if (mapping && atomic_fetch_sub(&mapping->users, 1) == 1) {
		munmap(mapping->base, mapping->bytes);
		free(mapping);
	}
}

static void stop_recording(const char *cause)
{
	file.full = true;
	log_message("stopped recording to %s: %s; further calls are only counted", file.path,
		    cause);
}

static void begin_chunk(struct trace_mapping *mapping, size_t offset, enum trace_chunk_kind kind)
{
	struct trace_chunk *chunk = (struct trace_chunk *)(mapping->base + offset);

	chunk->bytes = (uint32_t)mapping->bytes;
	chunk->opened = clock_pair_now();
	trace_publish(&chunk->kind, kind);
	mapping->records = (uint8_t *)(chunk + 1);
}

/* Under the lock, so that a kill leaves at most the file's last chunk without its header. */
static struct trace_mapping *add_chunk(size_t bytes, enum trace_chunk_kind kind)
{
	uint64_t left = (file.max_bytes - file.bytes) / TRACE_GRANULE * TRACE_GRANULE;
	struct trace_mapping *mapping;

	if (file.full)
		return NULL;
	if (!left) {
		stop_recording("it has reached its size limit");
		return NULL;
	}
	mapping = map_more(MIN_OF(bytes, left));
	if (!mapping && errno == ENOSPC)
		mapping = map_more(TRACE_GRANULE);
	if (!mapping) {
		stop_recording(strerror(errno));
		return NULL;
	}
	begin_chunk(mapping, 0, kind);
	trace_publish(&file.header->granules, (uint32_t)(file.bytes / TRACE_GRANULE));
	return mapping;
}

static uint32_t *reserve_definition(size_t bytes)
{
	struct trace_mapping *last = file.last_definitions;

	if (!last || bytes > LARGEST_DEFINITION)
		return NULL;
	if (last->records + last->used + bytes > last->base + last->bytes) {
		last->newer = add_chunk(TRACE_GRANULE, TRACE_CHUNK_DEFINITIONS);
		if (!last->newer)
			return NULL;
		last = file.last_definitions = last->newer;
	}
	last->used += bytes;
	return (uint32_t *)(last->records + last->used - bytes);
}

static bool define(enum trace_type type, const void *fixed, size_t fixed_bytes, const void *extra,
		   size_t extra_bytes)
{
	size_t bytes = ROUND_UP(fixed_bytes + extra_bytes, TRACE_WORD);
	uint32_t *head = reserve_definition(bytes);

	if (!head)
		return false;
	memcpy(head + 1, (const uint32_t *)fixed + 1, fixed_bytes - sizeof(*head));
	if (extra_bytes)
		memcpy((uint8_t *)head + fixed_bytes, extra, extra_bytes);
	trace_publish(head, TRACE_HEAD(type, bytes, 0));
	return true;
}

bool trace_define(enum trace_type type, const void *fixed, size_t fixed_bytes, const void *extra,
		  size_t extra_bytes)
{
	bool written;

	pthread_mutex_lock(&lock);
	written = file.header && define(type, fixed, fixed_bytes, extra, extra_bytes);
	pthread_mutex_unlock(&lock);
	return written;
}

bool trace_define_fact(const char *key, const char *value)
{
	char text[2 * PATH_MAX];
	int length = snprintf(text, sizeof(text), "%.64s%c%.*s", key, '\0', PATH_MAX, value);

	return trace_define(TRACE_FACT, &(struct trace_fact){ 0 }, sizeof(struct trace_fact), text,
			    (size_t)length + 1);
}

/* The parent may have appended since the fork, but `used` is as it was then. */
static void inherit_definitions(struct trace_mapping *from)
{
	for (struct trace_mapping *newer; from; from = newer) {
		for (size_t at = 0, bytes; at < from->used; at += bytes) {
			const uint32_t *head = (const uint32_t *)(from->records + at);

			bytes = TRACE_HEAD_BYTES(*head);
			define(TRACE_HEAD_TYPE(*head), head, bytes, NULL, 0);
		}
		newer = from->newer;
		let_go(from);
	}
}

static struct trace_header describe_process(const struct trace_identity *identity)
{
	struct trace_header header = {
		.version = TRACE_VERSION,
		.granules = 1,
		.header_bytes = sizeof(header),
		.pid = (uint32_t)getpid(),
		.parent_pid = (uint32_t)getppid(),
		.rank = identity->rank,
		.repetition = identity->repetition,
		.started = clock_pair_now(),
		.started_unix_ns = clock_ns(CLOCK_REALTIME),
	};

	gethostname(header.host, sizeof(header.host) - 1);
	for (char *slash; (slash = strchr(header.host, '/'));)
		*slash = '_';
	snprintf(header.run_id, sizeof(header.run_id), "%s", identity->run_id);
	return header;
}

static int create_file(const struct trace_identity *identity, const struct trace_header *header)
{
	struct rlimit limit;
	int descriptor;

	/* Growing past the process's own limit would raise SIGXFSZ. */
	getrlimit(RLIMIT_FSIZE, &limit);
	file.max_bytes = MIN_OF(identity->max_bytes, limit.rlim_cur);
	file.bytes = 0;
	file.full = false;
	if (file.max_bytes < TRACE_GRANULE)
		return -EFBIG;
	if (snprintf(file.path, sizeof(file.path), "%s/%s-%" PRIu32 "-%" PRIu64 TRACE_SUFFIX,
		     identity->folder, header->host, header->pid,
		     header->started_unix_ns) >= (int)sizeof(file.path))
		return -ENAMETOOLONG;
	descriptor = open(file.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (descriptor < 0)
		return -errno;
	close(descriptor);
	return 0;
}

static int open_file(const struct trace_identity *identity)
{
	struct trace_header header = describe_process(identity);
	struct trace_mapping *inherited = file.first_definitions, *first;
	int status = create_file(identity, &header);
	uint64_t magic;

	if (status)
		return status;
	first = map_more(TRACE_GRANULE);
	if (!first) {
		status = -errno;
		unlink(file.path);
		return status;
	}
	do
		header.calibrated = clock_pair_now();
	while (header.calibrated.ns - header.started.ns < CALIBRATION_NS);

	file.header = memcpy(first->base, &header, sizeof(header));
	begin_chunk(first, sizeof(header), TRACE_CHUNK_DEFINITIONS);
	memcpy(&magic, TRACE_MAGIC, sizeof(magic));
	__atomic_store_n((uint64_t *)first->base, magic, __ATOMIC_RELEASE);

	file.first_definitions = file.last_definitions = first;
	inherit_definitions(inherited);
	return 0;
}

int trace_open(const struct trace_identity *identity)
{
	int status;

	pthread_mutex_lock(&lock);
	status = open_file(identity);
	pthread_mutex_unlock(&lock);
	return status;
}

void trace_mark_exit(enum trace_ending ending)
{
	if (!file.header)
		return;
	if (!file.header->ending)
		file.header->exited = clock_pair_now();
	if (file.header->ending < ending)
		trace_publish(&file.header->ending, ending);
}

void trace_set_rank(int32_t rank)
{
	pthread_mutex_lock(&lock);
	if (file.header)
		file.header->rank = rank;
	pthread_mutex_unlock(&lock);
}

bool trace_is_full(void)
{
	return file.full;
}

void trace_count_loss(bool launch)
{
	if (!file.header)
		return;
	__atomic_fetch_add(&file.header->lost, 1, __ATOMIC_RELAXED);
	if (launch)
		__atomic_fetch_add(&file.header->lost_launches, 1, __ATOMIC_RELAXED);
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
	pthread_mutex_unlock(&lock);
}

/* Does nothing when the chunk has no room for it, and so none for a call either. */
static void name_thread(struct trace_cursor *cursor)
{
	struct trace_thread *record = (struct trace_thread *)cursor->next;

	if (cursor->room < sizeof(*record))
		return;
	cursor->next += sizeof(*record);
	cursor->room -= sizeof(*record);
	record->tid = cursor->tid;
	record->case_name = cursor->case_name;
	record->range = cursor->range;
	trace_publish(&record->head, TRACE_HEAD(TRACE_THREAD, sizeof(*record), 0));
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
	struct trace_mapping *mapping;

	/* Once a record is lost, no shorter one may slip in after the gap. */
	cursor->room = 0;
	if (file.full)
		return false;
	pthread_mutex_lock(&lock);
	mapping = add_chunk(bytes, TRACE_CHUNK_CALLS);
	pthread_mutex_unlock(&lock);
	if (!mapping)
		return false;

	madvise(mapping->base, mapping->bytes, MADV_DONTFORK);
	let_go(cursor->mapping);
	cursor->mapping = mapping;
	cursor->chunks++;
	cursor->next = mapping->records;
	cursor->room = mapping->bytes - sizeof(struct trace_chunk);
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
	let_go(slot->mapping);
	*slot = (struct trace_slot){ 0 };
}
