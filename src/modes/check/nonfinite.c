/*
 * `nonfinite`: the first launch that puts a NaN or an infinity into a buffer. Only elements that it
 * changed count. The scan kernel spares us reading the buffers that hold none.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "core/launch.h"
#include "inject/scan.h"
#include "modes/check/paused.h"
#include "modes/quiet.h"
#include "modes/sampler.h"

struct numbers {
	const struct buffer *buffer;
	const struct float_format *format;
	struct interval memory;
	bool suspect;	 /* no scan has just cleared it */
	uint8_t *before; /* NULL: all were finite */
};

struct census {
	struct interval hull;
	uint64_t nans;
	uint64_t infinities;
};

/* Of the launch in progress. */
static struct numbers *list;
static size_t count;

/* Where launches have put them. One that is given these is not the first. */
static struct intervals tainted;

static const struct float_format *format_of_tensor(aclDataType type)
{
	static const char *const names[] = {
#define DATA_TYPE(constant, name, bits) [constant] = name,
#include "cann/data_types.def"
	};
	const char *name;

	/* A complex number is a pair of these. */
	type = type == ACL_COMPLEX32	? ACL_FLOAT16
	       : type == ACL_COMPLEX64	? ACL_FLOAT
	       : type == ACL_COMPLEX128 ? ACL_DOUBLE
					: type;
	name = (size_t)type < ARRAY_SIZE(names) ? names[type] : NULL;
	return name ? float_format_named(name, strlen(name)) ?: &not_floats : NULL;
}

/* Without a tensor, the elements run from the pointer to the next one in the same bounds. */
static struct interval extent_of(const struct view *view, const struct buffer *buffer,
				 size_t element)
{
	struct interval extent = { ROUND_UP(MAX_OF(buffer->pointer, buffer->start), element),
				   buffer->end };

	for (const struct buffer *at = view->buffers; at < view->buffers + view->count; at++)
		if (at->pointer == buffer->pointer && at < buffer)
			return (struct interval){ 0 };
		else if (at->pointer > buffer->pointer && buffer->bounds != BOUNDS_OF_TENSOR)
			extent.end = MIN_OF(extent.end, at->pointer);
	extent.end -= extent.end % element;
	return extent;
}

static void list_numbers(const struct view *view)
{
	list = calloc(view->count + 1, sizeof(*list));
	for (size_t at = 0; list && at < view->count; at++) {
		const struct buffer *buffer = &view->buffers[at];
		const struct float_format *format =
			format_of_tensor(buffer->type)
				?: dtype_of(session.options.dtype, view->deed.kernel->name,
					    buffer->argument);

		if (!buffer_is_usable(view, buffer))
			continue;
		if (!format)
			tally(TALLY_UNTYPED);
		if (!format || !format->bytes)
			continue;
		list[count] = (struct numbers){ buffer, format,
						.memory = extent_of(view, buffer, format->bytes) };
		count += !interval_is_empty(list[count].memory);
	}
}

static bool open_scan(struct scan *scan, const struct stream *stream)
{
	static bool missing;
	struct target target = describe_target(stream->context);

	*scan = (struct scan){ .blocks = target.chip.cube_cores,
			       .stream = stream->handle,
			       .slots = count };
	scan->kernel = missing ? NULL : device_kernel_load(&target, JOB_SCAN, CLEAR_OWN);
	missing = !scan->kernel;
	if (missing)
		log_once(
			"buffers are scanned through copies, which is slower, as our kernel cannot "
			"be used here; see `npuinject build-kernels`");
	return !missing && scan_open(scan);
}

static bool queue_scan(const struct trial *trial, const struct scan *scan, size_t slot)
{
	struct kernel *in_trace = kernel_named(NULL, scan->kernel->object.symbol, TRACE_ROLE_CHECK);
	struct call call = { .thread = trial->thread,
			     .api = scan->kernel->launch_api,
			     .stream = trial->view->stream,
			     .start = clock_ticks() };

	call.result = scan_queue(scan, slot, list[slot].memory, list[slot].format);
	call.end = clock_ticks();
	if (in_trace)
		record_own_launch(&call, in_trace, scan->blocks, false);
	return !call.result;
}

/* Without the kernel, or when it fails, all are suspect and get read through the runtime. */
static void scan_all(const struct trial *trial)
{
	struct scan scan;
	bool open = open_scan(&scan, trial->view->stream);
	size_t queued = 0;
	int error = 0;

	while (open && queued < count && queue_scan(trial, &scan, queued))
		queued++;
	if (queued)
		error = quiet_drain_replays(trial->view->stream);
	for (size_t at = 0; at < count; at++)
		list[at].suspect = error || at >= queued || scan_found(&scan, at);
	if (open && !quiet_may_be_running(error))
		scan_close(&scan);
}

static uint8_t *read_numbers(const struct numbers *numbers)
{
	uint64_t bytes = interval_bytes(numbers->memory);
	uint8_t *copy = bytes && bytes <= LARGEST_IMAGE ? malloc(bytes) : NULL;

	if (copy && device_read(copy, numbers->memory))
		return copy;
	free(copy);
	return NULL;
}

/* Of the elements that are not finite, and differ from `old` if that is given. */
static struct census take_census(const struct numbers *numbers, const uint8_t *copy,
				 const uint8_t *old)
{
	const struct float_format *format = numbers->format;
	uint64_t fraction = (format->nonfinite & -format->nonfinite) - 1;
	struct census census = { 0 };

	for (size_t at = 0; at < interval_bytes(numbers->memory); at += format->bytes) {
		uint64_t bits = 0;

		memcpy(&bits, copy + at, format->bytes);
		if ((bits & format->nonfinite) != format->nonfinite ||
		    (old && !memcmp(copy + at, old + at, format->bytes)))
			continue;
		census.hull.start = census.hull.start ?: numbers->memory.start + at;
		census.hull.end = numbers->memory.start + at + format->bytes;
		if (format->has_infinity && !(bits & fraction))
			census.infinities++;
		else
			census.nans++;
	}
	return census;
}

static bool prepare(struct trial *trial)
{
	list_numbers(trial->view);
	if (count)
		scan_all(trial);
	for (size_t at = 0; at < count; at++)
		if (list[at].suspect && !(list[at].before = read_numbers(&list[at]))) {
			tally(TALLY_TOO_LARGE);
			return false;
		}
	return count;
}

/* The first buffer that held some before the launch, other than `but`; and whether any is ours. */
static const struct numbers *find_source(const struct numbers *but, bool *reported)
{
	const struct numbers *source = NULL;

	for (const struct numbers *at = list; at < list + count; at++) {
		struct interval held = at->before ? take_census(at, at->before, NULL).hull
						  : (struct interval){ 0 };

		*reported |= !interval_is_empty(intervals_hull(&tainted, held));
		if (!source && at != but && !interval_is_empty(held))
			source = at;
	}
	return source;
}

static void report(const struct view *view, const struct numbers *numbers, struct census census)
{
	struct finding finding = finding_in(FINDING_NONFINITE, numbers->buffer, &view->deed);
	bool reported = false;
	const struct numbers *source = find_source(numbers, &reported);
	char details[256], *end = details;

	if (reported)
		return;
	end += sprintf(end,
		       "%" PRIu64 " NaN and %" PRIu64 " Inf, the first at %s element %" PRIu64 ".",
		       census.nans, census.infinities, numbers->format->names[0],
		       (census.hull.start - numbers->memory.start) / numbers->format->bytes);
	if (source)
		sprintf(end,
			"\nArgument %" PRIu32 " held some before, which no checked kernel wrote.",
			source->buffer->argument);
	finding.offset = (int64_t)(census.hull.start - numbers->buffer->start);
	finding.bytes = interval_bytes(census.hull);
	finding.details = details;
	finding_report(&finding, "%s is the first to write %s", view->deed.kernel->name,
		       !census.infinities ? "NaN"
		       : census.nans	  ? "NaN and Inf"
					  : "Inf");
}

static void judge(struct trial *trial)
{
	struct intervals written = { 0 };
	bool whole = true;

	scan_all(trial);
	for (const struct numbers *at = list; at < list + count; at++) {
		uint8_t *after = at->suspect ? read_numbers(at) : NULL;
		struct census census =
			after ? take_census(at, after, at->before) : (struct census){ 0 };

		whole &= after || !at->suspect;
		if (!interval_is_empty(census.hull))
			report(trial->view, at, census);
		intervals_add(&written, census.hull);
		free(after);
	}
	intervals_add_within(&tainted, &written, (struct interval){ 0, UINTPTR_MAX });
	intervals_release(&written);
	tally(whole ? TALLY_SCANNED : TALLY_TOO_LARGE);
}

static void release(void)
{
	while (count)
		free(list[--count].before);
	free(list);
	list = NULL;
}

const struct paused_check nonfinite_check = { CHECK_NONFINITE, prepare, judge, release };
