/* The client's side of mstx: tables of functions that a tool, found by name, fills in. */
#ifndef NPUINJECT_TESTS_MSTX_CLIENT_H
#define NPUINJECT_TESTS_MSTX_CLIENT_H

#include <stddef.h>
#include <stdint.h>

typedef void any_function(void);
typedef int table_getter(int module, any_function ****table, unsigned *size);

int InitInjectionMstx(table_getter *getter);

struct mstx_span {
	uint32_t device;
	const void *start;
	uint64_t bytes;
};

struct mstx_regions {
	void *heap;
	int type;
	size_t count;
	const struct mstx_span *spans;
	void **handles;
};

struct mstx_references {
	size_t count;
	const struct mstx_reference {
		int is_handle;
		const void *it;
	} * each;
};

#endif
