/*
 * Feeds any bytes to the trace reader, and on through every report and export. A trace is mostly
 * the zeros that end its chunks, so an input leaves them out: each chunk's kind starts a granule.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "output/jsonl.h"
#include "output/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool starts_chunk(const uint8_t *bytes, size_t at, size_t size)
{
	uint32_t kind = 0;

	memcpy(&kind, bytes + at, MIN_OF(size - at, sizeof(kind)));
	return at > sizeof(struct trace_header) &&
	       (kind == TRACE_CHUNK_DEFINITIONS || kind == TRACE_CHUNK_CALLS);
}

/* An odd size leaves the last chunk cut short. */
static void spread_out(int file, const uint8_t *bytes, size_t size)
{
	off_t offset = 0;

	if (ftruncate(file, 0))
		abort();
	for (size_t from = 0, to = 1; to <= size; to++) {
		if (to < size && !starts_chunk(bytes, to, size))
			continue;
		if (pwrite(file, bytes + from, to - from, offset) < 0)
			abort();
		offset += (off_t)ROUND_UP(to - from, TRACE_GRANULE);
		from = to;
	}
	if (size % 2 == 0 && ftruncate(file, offset))
		abort();
}

static void report(const struct profile *profile, FILE *out)
{
	struct summary summary;
	uint64_t launches = 0;

	summary_make(&summary, profile);
	foreach(row, &summary.rows)
		launches += row->is_warm_half ? 0 : row->row->launches;
	if (launches != profile->launches)
		abort();
	report_write_json(&summary, out);
	report_write_csv(&summary, out);
	report_write_junit(&summary, out);
	summary_rank(&summary, SIZE_MAX);
	report_write_text(&summary, out);
	report_write_markdown(&summary, out);
	summary_release(&summary);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static char path[32];
	static FILE *out;
	static int file;
	struct profile profile;

	if (!out) {
		out = fopen("/dev/null", "w");
		file = memfd_create("trace", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
		setenv("COLUMNS", "60", 1);
	}
	spread_out(file, bytes, size);
	if (profile_load(&profile, path, size / 2 % (BY_SITE + 1), NULL)) {
		report(&profile, out);
		export_jsonl(&profile.run, out);
	}
	profile_release(&profile);
	return 0;
}
