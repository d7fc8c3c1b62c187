#include "trace/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/log.h"

enum {
	/*
	 * Long enough to know the counter's rate to a part in a thousand if the process dies now.
	 */
	CALIBRATION_NS = 100000,
	LARGEST_DEFINITION = TRACE_GRANULE / 2,
};

/*
 * One large write lets the kernel cache the range in large pages, which halves what it then costs
 * to store to them. Nothing depends on it.
 */
static void warm_up(int descriptor, uint64_t offset, size_t bytes)
{
	static uint8_t zeros[TRACE_GRANULE];
	struct iovec pieces[TRACE_LARGEST_CHUNK / TRACE_GRANULE];
	size_t count = bytes / TRACE_GRANULE;

	for (size_t at = 0; at < count; at++)
		pieces[at] = (struct iovec){ zeros, sizeof(zeros) };
	if (count > 1)
		(void)!pwritev(descriptor, pieces, (int)count, (off_t)offset);
}

/*
 * Space is reserved first, since a store to a mapped hole on a full disk is a SIGBUS. No descriptor
 * is kept: the program could close it and reuse its number.
 */
static struct trace_mapping *map_next(const struct trace_output *file, size_t bytes)
{
	struct trace_mapping *mapping = calloc(1, sizeof(*mapping));
	int descriptor = mapping ? open(file->path, O_RDWR | O_CLOEXEC) : -1;
	int error = descriptor < 0 ? errno : EINTR;

	while (error == EINTR && descriptor >= 0)
		error = posix_fallocate(descriptor, (off_t)file->bytes, (off_t)bytes);
	if (mapping && !error) {
		warm_up(descriptor, file->bytes, bytes);
		mapping->base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
				     (off_t)file->bytes);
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
	return mapping;
}

/* The spare lies at the file's end, so a chunk of another size takes its place. */
static struct trace_mapping *map_more(struct trace_output *file, size_t bytes)
{
	struct trace_mapping *mapping = file->spare;

	file->spare = NULL;
	if (!mapping || mapping->bytes != bytes) {
		mapping_let_go(mapping);
		mapping = map_next(file, bytes);
	}
	if (mapping)
		file->bytes += bytes;
	return mapping;
}

void output_prepare_spare(struct trace_output *file)
{
	if (file->spare || file->full || file->max_bytes - file->bytes < TRACE_LARGEST_CHUNK)
		return;
	file->spare = map_next(file, TRACE_LARGEST_CHUNK);
	for (size_t at = 0; file->spare && at < TRACE_LARGEST_CHUNK; at += SMALLEST_PAGE)
		((volatile uint8_t *)file->spare->base)[at] = 0;
}

void mapping_let_go(struct trace_mapping *mapping)
{
	if (mapping && atomic_fetch_sub(&mapping->users, 1) == 1) {
		munmap(mapping->base, mapping->bytes);
		free(mapping);
	}
}

static void stop_recording(struct trace_output *file, const char *cause)
{
	file->full = true;
	log_message("stopped recording to %s: %s; further calls are only counted", file->path,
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
struct trace_mapping *output_add_chunk(struct trace_output *file, size_t bytes,
				       enum trace_chunk_kind kind)
{
	uint64_t left = (file->max_bytes - file->bytes) / TRACE_GRANULE * TRACE_GRANULE;
	struct trace_mapping *mapping;

	if (file->full)
		return NULL;
	if (!left) {
		stop_recording(file, "it has reached its size limit");
		return NULL;
	}
	mapping = map_more(file, MIN_OF(bytes, left));
	if (!mapping && errno == ENOSPC)
		mapping = map_more(file, TRACE_GRANULE);
	if (!mapping) {
		stop_recording(file, strerror(errno));
		return NULL;
	}
	begin_chunk(mapping, 0, kind);
	trace_publish(&file->header->granules, (uint32_t)(file->bytes / TRACE_GRANULE));
	return mapping;
}

static uint32_t *reserve_definition(struct trace_output *file, size_t bytes)
{
	struct trace_mapping *last = file->last_definitions;

	if (!last || bytes > LARGEST_DEFINITION)
		return NULL;
	if (last->records + last->used + bytes > last->base + last->bytes) {
		last->newer = output_add_chunk(file, TRACE_GRANULE, TRACE_CHUNK_DEFINITIONS);
		if (!last->newer)
			return NULL;
		last = file->last_definitions = last->newer;
	}
	last->used += bytes;
	return (uint32_t *)(last->records + last->used - bytes);
}

bool output_define(struct trace_output *file, enum trace_type type, const void *fixed,
		   size_t fixed_bytes, const void *extra, size_t extra_bytes)
{
	size_t bytes = ROUND_UP(fixed_bytes + extra_bytes, TRACE_WORD);
	uint32_t *head = reserve_definition(file, bytes);

	if (!head)
		return false;
	memcpy(head + 1, (const uint32_t *)fixed + 1, fixed_bytes - sizeof(*head));
	if (extra_bytes)
		memcpy((uint8_t *)head + fixed_bytes, extra, extra_bytes);
	trace_publish(head, TRACE_HEAD(type, bytes, 0));
	return true;
}

/* What happened before a file was opened is no part of it, and can be any amount. */
static bool stays_in_its_file(uint32_t type)
{
	return type == TRACE_WINDOW || type == TRACE_MESSAGE || type == TRACE_OCCURRENCE;
}

/* So can graphs, and no child can replay them. */
static bool stays_in_its_process(uint32_t type)
{
	return type == TRACE_GRAPH || type == TRACE_PART;
}

/* A parent may have appended since a fork, but `used` is as it was then. */
void output_copy_definitions(struct trace_output *file, const struct trace_mapping *from,
			     bool from_parent)
{
	for (size_t at = 0, bytes; at < from->used; at += bytes) {
		const uint32_t *head = (const uint32_t *)(from->records + at);
		uint32_t type = TRACE_HEAD_TYPE(*head);

		bytes = TRACE_HEAD_BYTES(*head);
		if (!stays_in_its_file(type) && !(from_parent && stays_in_its_process(type)))
			output_define(file, type, head, bytes, NULL, 0);
	}
}

static struct trace_header describe_process(const struct trace_identity *identity)
{
	struct trace_header header = {
		.version = TRACE_VERSION,
		.granules = 1,
		.header_bytes =
			sizeof(header) + (identity->tallied ? sizeof(struct trace_tallies) : 0),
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

static int create_file(struct trace_output *file, const struct trace_identity *identity,
		       const struct trace_header *header)
{
	struct rlimit limit;
	char name[NAME_MAX];
	int descriptor;

	/* Growing past the process's own limit would raise SIGXFSZ. */
	getrlimit(RLIMIT_FSIZE, &limit);
	file->max_bytes = MIN_OF(identity->max_bytes, limit.rlim_cur);
	file->bytes = 0;
	file->full = false;
	if (file->max_bytes < TRACE_GRANULE)
		return -EFBIG;
	snprintf(name, sizeof(name), "%s-%" PRIu32 "-%" PRIu64, header->host, header->pid,
		 header->started_unix_ns);
	if (snprintf(file->path, sizeof(file->path), "%s/%s" TRACE_SUFFIX, identity->folder,
		     identity->name ?: name) >= (int)sizeof(file->path))
		return -ENAMETOOLONG;
	descriptor = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (descriptor < 0)
		return -errno;
	close(descriptor);
	return 0;
}

int output_open(struct trace_output *file, const struct trace_identity *identity)
{
	struct trace_header header = describe_process(identity);
	struct trace_mapping *first;
	int status = create_file(file, identity, &header);
	uint64_t magic;

	if (status)
		return status;
	first = map_more(file, TRACE_GRANULE);
	if (!first) {
		status = -errno;
		unlink(file->path);
		return status;
	}
	do
		header.calibrated = clock_pair_now();
	while (header.calibrated.ns - header.started.ns < CALIBRATION_NS);

	file->header = memcpy(first->base, &header, sizeof(header));
	begin_chunk(first, header.header_bytes, TRACE_CHUNK_DEFINITIONS);
	memcpy(&magic, TRACE_MAGIC, sizeof(magic));
	__atomic_store_n((uint64_t *)first->base, magic, __ATOMIC_RELEASE);

	file->first_definitions = file->last_definitions = first;
	return 0;
}

void output_close(struct trace_output *file)
{
	for (struct trace_mapping *newer; file->first_definitions;
	     file->first_definitions = newer) {
		newer = file->first_definitions->newer;
		mapping_let_go(file->first_definitions);
	}
	file->last_definitions = NULL;
	file->header = NULL;
	file->full = true;
}

void output_mark_end(struct trace_output *file, enum trace_ending ending)
{
	if (!file->header)
		return;
	if (!file->header->ending)
		file->header->exited = clock_pair_now();
	if (file->header->ending < ending)
		trace_publish(&file->header->ending, ending);
}
