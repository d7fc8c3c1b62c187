/* Floating-point formats, and the rules of --dtype that say which one a kernel's buffers hold. */
#ifndef NPUINJECT_BASE_DTYPE_H
#define NPUINJECT_BASE_DTYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct float_format {
	const char *names[5]; /* first the one in reports, and last NULL */
	uint64_t nonfinite; /* the bits that are all set in a NaN or an infinity, and in no other */
	unsigned bytes;	    /* 0 in not_floats */
	bool has_infinity;
};

extern const struct float_format not_floats;

/* NULL for any other name. */
const struct float_format *float_format_named(const char *name, size_t length);

/*
 * Rules are [GLOB=]TYPE[:TYPE...], parted by commas. One type is for all buffers; several are for
 * the arguments in turn. Returns false, with what is wrong, unless they all have that form.
 */
bool dtype_rules_are_valid(const char *rules, char *fault, size_t size);

/* From the last rule that matches the kernel; NULL when none does. Arguments count from 1. */
const struct float_format *dtype_of(const char *rules, const char *kernel, uint32_t argument);

#endif
