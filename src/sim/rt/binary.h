/* Loaded objects, their kernels, and the names by which a launch may ask for one. */
#ifndef NPUINJECT_SIM_RT_BINARY_H
#define NPUINJECT_SIM_RT_BINARY_H

#include "object/object.h"
#include "sim/rt/runtime.h"

/* An AI CPU kernel's. Without a binary that can run, it is in one of the device's libraries. */
struct cpu_code {
	struct binary *binary;
	const char *library, *symbol;
};

struct function {
	struct binary *binary;
	const struct object_kernel *kernel; /* null for the AI CPU */
	const char *name;
	aclrtKernelType type;
	uint32_t runs;
	struct cpu_code cpu;
	SLIST_ENTRY(function) link; /* of the AI CPU's */
};

struct binary {
	uint8_t *bytes;
	size_t size;
	uint32_t magic;
	bool keyed;	     /* its kernels can be found by tiling key */
	bool intercore_sync; /* says its sidecar */
	struct object object;
	bool runs; /* a simulator object for this host */
	size_t image_size;

	rtOpExceptionCallback on_exception;
	void *exception_argument;

	struct function *functions; /* one for each of the object's kernels */
	SLIST_HEAD(, function) cpu_functions;
	SLIST_HEAD(, alias) aliases;

	struct residence {
		uint64_t session, address;
	} residences[MAX_DEVICES];
};

/* Where the code is on that device; 0 when it is not loaded there. */
uint64_t binary_address(const struct binary *binary, const struct device *device);

/* Loads it onto the current device, unless it is there. */
int binary_upload(struct binary *binary);

/* Null when it cannot be read. */
struct binary *load_cpu_library(const char *path);

/* cpu.c: the entry is 0 when there is no code to run, and this when its library lacks it. */
#define MISSING_ENTRY 1
int cpu_entry(const struct cpu_code *code, uint64_t *entry);

struct cJSON;
int add_described_functions(struct binary *binary, const struct cJSON *operators);

/* variable.c */
void variables_destroy(const struct binary *binary);

/* function.c */
int functions_create(struct binary *binary);
void functions_destroy(struct binary *binary);
struct function *function_with_symbol(const struct binary *binary, const char *symbol);

/* Each of these loads the binary onto the current device, as the real runtime does. */
int function_by_stub(const void *stub, struct function **function);
int function_by_key(struct binary *binary, uint64_t key, struct function **function);

/* From a registered host symbol, or else from a handle. */
int function_by_symbol(const void *symbol, struct function **function);

#endif
