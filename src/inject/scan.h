/* Asks the device which buffers hold a NaN or an infinity. */
#ifndef NPUINJECT_INJECT_SCAN_H
#define NPUINJECT_INJECT_SCAN_H

#include "base/dtype.h"
#include "base/intervals.h"
#include "inject/device_kernel.h"

struct scan {
	const struct device_kernel *kernel;
	uint32_t blocks;
	aclrtStream stream;
	size_t slots;
	uint8_t *answers; /* on the device */
};

/* Fill in all but `answers`. False when there is no room for those. */
bool scan_open(struct scan *scan);

/* The buffer begins at a multiple of its elements' size. */
int scan_queue(const struct scan *scan, size_t slot, struct interval buffer,
	       const struct float_format *format);

/* Once the stream has finished, and for a slot that was queued. True also when it cannot tell. */
bool scan_found(const struct scan *scan, size_t slot);

void scan_close(struct scan *scan);

#endif
