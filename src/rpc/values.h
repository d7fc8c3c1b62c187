/* The typed values of a kernel's message, and printf over them. Nothing in it is trusted. */
#ifndef NPUINJECT_RPC_VALUES_H
#define NPUINJECT_RPC_VALUES_H

#include <stddef.h>

#include "rpc/protocol.h"

enum {
	MOST_VALUES = 16
};

struct values {
	size_t count;
	struct value {
		enum npu_rpc_kind kind;
		uint64_t bits;
		const char *text; /* within the message; NULL for any other kind */
	} items[MOST_VALUES];
};

/*
 * False unless the message is a list of values that fits the pattern: `t` for a text, `i` for an
 * integer, and a last `*` for any more.
 */
bool values_read(struct values *values, const uint64_t *words, uint64_t bytes, const char *pattern);

/* The first value is the format. Returns what was wrong, if anything; the text then ends there. */
const char *values_print(const struct values *values, char *text, size_t size);

#endif
