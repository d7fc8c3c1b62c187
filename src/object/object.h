/*
 * Reads a kernel object as the runtime's loader does: device code, or the host shared objects that
 * the simulator runs. Link libobject.la and libbase.la.
 */
#ifndef NPUINJECT_OBJECT_OBJECT_H
#define NPUINJECT_OBJECT_OBJECT_H

#include "base/map.h"
#include "object/naming.h"

#define OBJECT_MAX_MIB 1024
#define OBJECT_MAX_KERNELS 1000000
/* Names and records may overlap in the file, so its size does not bound theirs. */
#define OBJECT_MAX_METADATA_MIB 256
#define OBJECT_KEPT_PROBLEMS 16

enum core_type {
	CORE_UNSTATED, /* the load's magic decides, else the chip */
	CORE_AICORE,
	CORE_CUBE,
	CORE_VECTOR,
	CORE_MIX, /* has both halves; a chip with unified cores calls this CORE_AICORE */
};

/* What the object asks the runtime to set up. */
enum object_flag {
	OBJECT_PRINTF = 1 << 0,
	OBJECT_FFTS_ADDRESS = 1 << 1,
	OBJECT_L2_HINT = 1 << 2,
	OBJECT_SIMT_PRINTF = 1 << 3,
	OBJECT_ASSERT = 1 << 4,
};

struct kernel_symbol {
	const char *name;
	uint64_t offset;
	uint64_t code_bytes;
	struct meta_span records; /* bytes is null when it has no section */
};

struct kernel_parameter {
	uint32_t offset;
	uint32_t size;
};

/* What the compiler says of an argument. An input may still be written to. */
struct kernel_argument {
	uint16_t role;
	uint16_t pointer_depth;
};

/* All but the symbols, the code size and the stack come from the half that is first in the file. */
struct object_kernel {
	char *name;
	struct kernel_symbol symbols[2]; /* of two halves, the cube's is first */
	size_t symbol_count;
	uint64_t code_bytes;

	uint64_t tiling_key;
	bool keyed; /* false when its entry record forbids a lookup by key */

	enum core_type core_type;
	enum mix_half half; /* other than HALF_NONE, the runtime schedules it as a mix kernel */
	bool cross_core_sync;
	uint16_t cube_ratio, vector_ratio; /* 0:0 when unstated */
	uint32_t schedule_mode;
	uint32_t stack_bytes;

	bool has_parameters; /* whether the array launch forms can be used */
	struct kernel_parameter *parameters;
	size_t parameter_count;
	uint64_t parameter_bytes;

	unsigned parameter_limit; /* of an args handle in the caller's memory; can be 0 */
	struct kernel_argument *arguments;
	size_t argument_count;
};

struct object {
	uint16_t machine;
	uint32_t machine_flags;
	bool host_code;	 /* a shared object for x86_64 or aarch64 */
	bool needs_host; /* it is a program, or needs libraries, which no core has */
	uint32_t flags;	 /* enum object_flag */

	struct object_kernel *kernels; /* in the order of their first symbols */
	size_t kernel_count;
	struct map kernels_by_name;

	bool loadable;	      /* false when the runtime would refuse it */
	size_t problem_count; /* the first OBJECT_KEPT_PROBLEMS are kept */
	char problems[OBJECT_KEPT_PROBLEMS][200];
};

/*
 * Reads what can be read, and lists the rest as problems. False when that is nothing: the only
 * problem then says why. The object points into the bytes. Release it after either result.
 */
bool object_read(struct object *object, const void *bytes, size_t size);
void object_release(struct object *object);

/* Both return null when there is none. Of kernels that share a key, the first by name has it. */
const struct object_kernel *object_find(const struct object *object, const char *name);
const struct object_kernel *object_find_key(const struct object *object, uint64_t tiling_key);

#endif
