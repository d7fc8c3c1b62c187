/* The registry of aclnn's tensor descriptors, which says what lies at an address inside a pool. */
#ifndef NPUINJECT_CORE_TENSORS_H
#define NPUINJECT_CORE_TENSORS_H

#include <stdatomic.h>

#include "core/operation.h"

/* Laid out as in struct trace_shapes. */
struct shapes {
	uint32_t tensor_count;
	uint32_t value_count;
	int64_t values[512];
};

/* While it is 0, launches do not look for tensors. */
extern atomic_size_t tensors_placed __attribute__((visibility("hidden")));

/* Notes a call that began at `started`. Returns the bounds of its tensor, where it has just one. */
struct memory_operation tensors_observe(const struct tensor_operation *operation, uint64_t started);

/* With the registries locked: the memory has gone, though descriptors of it may be left. */
void tensors_displace(uintptr_t start, uintptr_t end);

/* The tensors whose first elements these words point at. */
void tensors_at(const uint64_t *words, size_t count, struct shapes *shapes);

/* The longest tensor that begins at the address. Its type is undefined if others there differ. */
bool tensor_at(uintptr_t address, uint64_t *bytes, aclDataType *type);

#endif
