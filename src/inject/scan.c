#include "inject/scan.h"

#include "base/macros.h"
#include "cann/calls.h"

enum {
	LINE_BYTES = 64,
	DMA_ALIGNMENT = 32,
	MOST_BLOCKS = 64,
};

static size_t slot_bytes(const struct scan *scan)
{
	return (size_t)scan->blocks * LINE_BYTES;
}

bool scan_open(struct scan *scan)
{
	scan->blocks = MAX_OF(MIN_OF(scan->blocks, (uint32_t)MOST_BLOCKS), 1U);
	return !cann_allocate((void **)&scan->answers, scan->slots * slot_bytes(scan));
}

int scan_queue(const struct scan *scan, size_t slot, struct interval buffer,
	       const struct float_format *format)
{
	uintptr_t base = buffer.start / DMA_ALIGNMENT * DMA_ALIGNMENT;
	uint64_t arguments[] = { base, buffer.start - base, buffer.end - base, format->nonfinite,
				 (uintptr_t)(scan->answers + slot * slot_bytes(scan)) };

	for (unsigned bits = 8 * format->bytes; bits < 64; bits *= 2)
		arguments[3] |= arguments[3] << bits;
	return device_kernel_launch(scan->kernel, scan->blocks, scan->stream, arguments,
				    sizeof(arguments));
}

bool scan_found(const struct scan *scan, size_t slot)
{
	uint64_t lines[MOST_BLOCKS][LINE_BYTES / sizeof(uint64_t)], found = 0;

	if (cann_copy(lines, scan->answers + slot * slot_bytes(scan), slot_bytes(scan),
		      ACL_MEMCPY_DEVICE_TO_HOST))
		return true;
	for (uint32_t block = 0; block < scan->blocks; block++)
		found |= lines[block][0];
	return found;
}

void scan_close(struct scan *scan)
{
	cann_free(scan->answers);
	scan->answers = NULL;
}
