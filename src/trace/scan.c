#include "trace/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/macros.h"

#define CUT_SHORT "the file is cut short"

enum {
	/* A thread that was still running at exit can leave this much of a record with no head. */
	LONGEST_UNFINISHED = 256,
	/* Counters run at between 100 kHz and 100 GHz. */
	MOST_NS_PER_TICK = 10000,
	MOST_TICKS_PER_NS = 100,
};

static bool all_zero(const void *memory, size_t size)
{
	const uint8_t *bytes = memory;

	return !size || (!*bytes && !memcmp(bytes, bytes + 1, size - 1));
}

static int check_header(struct trace_header *header, size_t length)
{
	if (all_zero(header->magic, sizeof(header->magic)))
		return -ENODATA;
	if (memcmp(header->magic, TRACE_MAGIC, MIN_OF(length, sizeof(header->magic))) != 0)
		return -EBADMSG;
	if (header->version > TRACE_VERSION)
		return -EPROTONOSUPPORT;
	if (length < sizeof(*header) || !header->version ||
	    header->header_bytes < sizeof(*header) || header->header_bytes % TRACE_WORD ||
	    header->header_bytes > TRACE_GRANULE / 2)
		return -ENOMSG;
	header->host[sizeof(header->host) - 1] = '\0';
	header->run_id[sizeof(header->run_id) - 1] = '\0';
	return 0;
}

/* Returns a descriptor or a negative errno. */
static int open_with_header(const char *path, struct trace_header *header)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), status;
	ssize_t length;

	memset(header, 0, sizeof(*header));
	if (descriptor < 0)
		return -errno;
	length = pread(descriptor, header, sizeof(*header), 0);
	if (length < 0)
		status = errno == ESPIPE ? -EBADMSG : -errno;
	else
		status = check_header(header, (size_t)length);
	if (status)
		close(descriptor);
	return status ? status : descriptor;
}

int trace_header_read(const char *path, struct trace_header *header)
{
	int descriptor = open_with_header(path, header);

	if (descriptor < 0)
		return descriptor;
	close(descriptor);
	return 0;
}

void trace_file_damaged(struct trace_file *file, uint64_t offset, const char *cause)
{
	if (!file->damage) {
		file->damage = cause;
		file->damage_offset = offset;
	}
}

/* The pair furthest from the start gives the best rate. */
static void consider_clock(struct trace_file *file, struct clock_pair pair)
{
	struct clock_pair started = file->header.started;
	double rate;

	if (pair.ticks <= file->latest.ticks || pair.ns <= file->latest.ns)
		return;
	rate = (double)(pair.ns - started.ns) / (double)(pair.ticks - started.ticks);
	if (rate <= MOST_NS_PER_TICK && rate * MOST_TICKS_PER_NS >= 1) {
		file->latest = pair;
		file->ns_per_tick = rate;
	}
}

uint64_t trace_file_ns(const struct trace_file *file, uint64_t ticks)
{
	double ns = (double)(int64_t)(ticks - file->header.started.ticks) * file->ns_per_tick;

	return file->header.started.ns + (uint64_t)(fabs(ns) < 0x1p62 ? (int64_t)ns : 0);
}

static uint64_t measure(struct trace_file *file)
{
	struct stat status;

	if (!fstat(file->descriptor, &status))
		file->bytes = (uint64_t)status.st_size;
	return file->bytes;
}

static bool is_chunk(const struct trace_chunk *chunk)
{
	return (chunk->kind == TRACE_CHUNK_DEFINITIONS || chunk->kind == TRACE_CHUNK_CALLS) &&
	       chunk->bytes && chunk->bytes % TRACE_GRANULE == 0 &&
	       chunk->bytes <= TRACE_LARGEST_CHUNK;
}

static bool add_chunk(struct trace_file *file, struct trace_extent chunk)
{
	size_t count = file->chunk_count;

	if (!(count & (count - 1))) {
		void *chunks = realloc(file->chunks, MAX_OF(2 * count, 1) * sizeof(chunk));

		if (!chunks) {
			trace_file_damaged(file, chunk.start, strerror(ENOMEM));
			return false;
		}
		file->chunks = chunks;
	}
	file->chunks[file->chunk_count++] = chunk;
	file->listed_to = chunk.end;
	return true;
}

/* After damage, chunks are found again by trying each granule. Zeros may end the file. */
void trace_file_list_chunks(struct trace_file *file)
{
	uint64_t size = measure(file), offset = file->listed_to;

	while (offset < size) {
		uint64_t at = offset ? offset : file->header.header_bytes;
		struct trace_chunk chunk = { 0 };

		if (pread(file->descriptor, &chunk, sizeof(chunk), (off_t)at) != sizeof(chunk)) {
			trace_file_damaged(file, size, CUT_SHORT);
			return;
		}
		if (!is_chunk(&chunk)) {
			if (!chunk.kind && offset && file->header.ending != TRACE_EXITED &&
			    size - offset <= TRACE_LARGEST_CHUNK)
				return; /* reserved, and not yet begun */
			if (!all_zero(&chunk, sizeof(chunk)) || !offset)
				trace_file_damaged(file, at, "a chunk has a bad header");
			offset += TRACE_GRANULE;
			continue;
		}
		if (offset != file->listed_to)
			trace_file_damaged(file, file->listed_to, "a chunk has no header");
		offset += chunk.bytes;
		if (!add_chunk(file, (struct trace_extent){ chunk.kind, at + sizeof(chunk), offset,
							    chunk.opened.ns }))
			return;
		/* Times that have been given out must not shift, so only the first look counts. */
		if (!file->clock_settled)
			consider_clock(file, chunk.opened);
	}
	offset = MAX_OF(offset, (uint64_t)file->header.granules * TRACE_GRANULE);
	if (offset > size && offset > measure(file))
		trace_file_damaged(file, file->bytes, CUT_SHORT);
}

int trace_file_open(struct trace_file *file, const char *path)
{
	*file = (struct trace_file){ .ns_per_tick = NAN };
	file->descriptor = open_with_header(path, &file->header);
	if (file->descriptor < 0)
		return file->descriptor;
	file->latest = file->header.started;
	consider_clock(file, file->header.calibrated);
	consider_clock(file, file->header.exited);
	trace_file_list_chunks(file);
	file->clock_settled = true;
	if (isnan(file->ns_per_tick))
		trace_file_damaged(file, offsetof(struct trace_header, started),
				   "its clock readings make no sense");
	return 0;
}

static int by_opening(const void *left, const void *right)
{
	const struct trace_extent *a = left, *b = right;

	if (a->opened_ns != b->opened_ns)
		return a->opened_ns < b->opened_ns ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

void trace_file_order_ring(struct trace_file *file)
{
	file->is_ring = true;
	qsort(file->chunks, file->chunk_count, sizeof(*file->chunks), by_opening);
}

static bool has_room(const struct trace_file *file, const struct trace_extent *chunk)
{
	uint8_t last[LONGEST_UNFINISHED];

	return pread(file->descriptor, last, sizeof(last), (off_t)(chunk->end - sizeof(last))) ==
		       sizeof(last) &&
	       all_zero(last, sizeof(last));
}

/* A chunk with room in it has its thread's last calls, however long ago those were. */
bool trace_file_keep_newest(struct trace_file *file, uint64_t bytes)
{
	bool left_out = false;

	for (size_t at = file->chunk_count; at--;) {
		struct trace_extent *chunk = &file->chunks[at];

		if (chunk->kind != TRACE_CHUNK_CALLS)
			continue;
		if (!bytes && !has_room(file, chunk)) {
			chunk->kind = 0;
			left_out = true;
		}
		bytes -= MIN_OF(bytes, chunk->end - chunk->start);
	}
	return left_out;
}

void trace_file_close(struct trace_file *file)
{
	close(file->descriptor);
	free(file->chunks);
}

static void set_block(struct trace_scan *scan, uint64_t offset, size_t bytes)
{
	scan->block_offset = offset;
	scan->next = scan->block;
	scan->end = scan->block + bytes;
	memset(scan->block + bytes, 0, TRACE_WORD);
}

bool trace_scan_open(struct trace_scan *scan, enum trace_chunk_kind kind)
{
	*scan = (struct trace_scan){ .kind = kind, .block = malloc(2 * TRACE_BLOCK + TRACE_WORD) };
	if (scan->block)
		trace_scan_rewind(scan);
	return scan->block;
}

void trace_scan_rewind(struct trace_scan *scan)
{
	scan->next_chunk = 0;
	scan->chunk_end = 0;
	set_block(scan, 0, 0);
}

void trace_scan_close(struct trace_scan *scan)
{
	free(scan->block);
}

static void leave_chunk(struct trace_scan *scan)
{
	set_block(scan, scan->chunk_end, 0);
}

void trace_scan_abandon(struct trace_scan *scan, struct trace_file *file, const char *cause)
{
	trace_file_damaged(file, trace_scan_offset(scan), cause);
	leave_chunk(scan);
}

static bool record_is_whole(const struct trace_scan *scan)
{
	size_t bytes = TRACE_HEAD_BYTES(trace_scan_head(scan));

	return TRACE_HEAD_TYPE(trace_scan_head(scan)) && bytes &&
	       bytes <= (size_t)(scan->end - scan->next);
}

/*
 * A copy that races with the writer can get a record's head and miss its body. What two copies in
 * a row agree on is whole. Returns how many bytes of the block that is.
 */
static size_t settled_bytes(const struct trace_scan *scan, const struct trace_file *file,
			    uint64_t offset, size_t bytes)
{
	uint8_t *again = scan->block + TRACE_BLOCK + TRACE_WORD;
	size_t same = 0;

	if (file->header.ending == TRACE_EXITED ||
	    pread(file->descriptor, again, bytes, (off_t)offset) != (ssize_t)bytes ||
	    !memcmp(scan->block, again, bytes))
		return bytes;
	while (scan->block[same] == again[same])
		same++;
	return same / TRACE_WORD * TRACE_WORD;
}

/* A ring that is still turning may have put other records where those being read were. */
static bool was_overwritten(const struct trace_scan *scan, const struct trace_file *file)
{
	const struct trace_extent *extent;
	struct trace_chunk now;

	if (!file->is_ring || scan->kind != TRACE_CHUNK_CALLS || !scan->next_chunk)
		return false;
	extent = &file->chunks[scan->next_chunk - 1];
	return pread(file->descriptor, &now, sizeof(now), (off_t)(extent->start - sizeof(now))) ==
		       sizeof(now) &&
	       now.opened.ns != extent->opened_ns;
}

/* Reads a block that starts with the next record. False when the chunk has no more for now. */
static bool refill(struct trace_scan *scan, struct trace_file *file)
{
	uint64_t offset = trace_scan_offset(scan);
	size_t wanted = MIN_OF(scan->chunk_end - offset, (uint64_t)TRACE_BLOCK), bytes, settled;
	ssize_t length;

	scan->refills++;
	do {
		length = wanted ? pread(file->descriptor, scan->block, wanted, (off_t)offset) : 0;
		bytes = (size_t)MAX_OF(length, 0) / TRACE_WORD * TRACE_WORD;
		settled = bytes ? settled_bytes(scan, file, offset, bytes) : 0;
		if (bytes && was_overwritten(scan, file)) {
			leave_chunk(scan);
			return false;
		}
		set_block(scan, offset, settled);
		if (record_is_whole(scan))
			return true;
	} while (settled < bytes);

	if (length < 0)
		trace_scan_abandon(scan, file, strerror(errno));
	else if (bytes < wanted)
		trace_scan_abandon(scan, file, CUT_SHORT);
	else if (trace_scan_head(scan))
		trace_scan_abandon(scan, file, "a record has a bad head");
	else if (file->header.ending == TRACE_EXITED && bytes > LONGEST_UNFINISHED &&
		 !all_zero(scan->block + LONGEST_UNFINISHED, bytes - LONGEST_UNFINISHED))
		trace_scan_abandon(scan, file, "records follow a gap");
	return false;
}

bool trace_scan_record(struct trace_scan *scan, struct trace_file *file, size_t chunks)
{
	while (!record_is_whole(scan) && !refill(scan, file)) {
		while (scan->next_chunk < chunks &&
		       file->chunks[scan->next_chunk].kind != scan->kind)
			scan->next_chunk++;
		if (scan->next_chunk == chunks)
			return false;
		scan->chunk_end = file->chunks[scan->next_chunk].end;
		set_block(scan, file->chunks[scan->next_chunk++].start, 0);
	}
	return true;
}
