/*
 * Every distinct kernel object of the process and its kernels, whatever handles they go by. None is
 * ever freed: loading the same bytes again finds the same entries.
 */
#ifndef NPUINJECT_CORE_BINARIES_H
#define NPUINJECT_CORE_BINARIES_H

#include <stdatomic.h>

#include "base/macros.h"
#include "core/operation.h"

struct binary {
	uint32_t id; /* in the trace */
	struct kernel *first_kernel;
	uint64_t link_offset; /* 0 unless its kernels can call the host */
};

struct kernel {
	_Atomic uint32_t id; /* in the trace; 0 until it is first launched */
	_Atomic uint32_t first_signature;
	_Atomic uint32_t counted_in; /* which case the count is of */
	_Atomic uint16_t signature_count;
	uint8_t role;
	bool has_tiling_key;
	bool is_graph; /* it stands for a whole one */
	_Atomic uint8_t selection;
	uint64_t tiling_key;
	const struct binary *binary; /* NULL when it has none that we saw */
	struct parameters *_Atomic parameters;
	/* For --skip and --count. */
	_Atomic uint64_t launches;
	_Atomic uint64_t chosen;
	_Atomic uint64_t ordinal; /* of its latest launch, selected or not; only `check` counts */
	char name[];
};

/* All of these return NULL when there is no such thing, or no memory. */
struct binary *binary_from_data(const void *data, uint64_t bytes, const char *path);
struct binary *binary_from_file(const char *path);

/* Adds the kernel when it is new. `binary` may be NULL. */
struct kernel *kernel_named(const struct binary *binary, const char *name,
			    enum trace_kernel_role role);
struct kernel *kernel_keyed(const struct binary *binary, uint64_t tiling_key);

/* Such a kernel must not be replayed: it would print, and allocate, again. */
static inline bool kernel_calls_host(const struct kernel *kernel)
{
	return kernel && kernel->binary && kernel->binary->link_offset;
}

struct kernel *kernel_with_id(uint32_t id);

uint32_t kernel_define(struct kernel *kernel);

static inline uint32_t kernel_id(struct kernel *kernel)
{
	uint32_t id = kernel->id;

	return likely(id) ? id : kernel_define(kernel);
}

#endif
