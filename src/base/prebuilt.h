/*
 * OP_<32 hex digits>[_MODE][_KEY] comes with the toolkit, and te_OP_<64 hex
 * digits>[_KEY][__kernel0] is compiled for one shape. Some operators spell out their formats
 * instead of hashing them: OP_ND_ND_FP16_FP16_false_false_all_KEY.
 */
#ifndef NPUINJECT_BASE_PREBUILT_H
#define NPUINJECT_BASE_PREBUILT_H

#include <stddef.h>

struct prebuilt_name {
	const char *op;
	const char *op_end; /* an underscore; NULL when the name has none of the vendor's forms */
	size_t hash_length; /* of what follows that */
};

struct prebuilt_name prebuilt_name_split(const char *symbol);

#endif
