/* Loaded objects, their kernels, and the names by which a launch may ask for one. */
#ifndef NPUINJECT_SIM_RT_BINARY_H
#define NPUINJECT_SIM_RT_BINARY_H

#include "object/object.h"
#include "sim/rt/runtime.h"

struct function {
	struct binary *binary;
	const struct object_kernel *kernel; /* null for the AI CPU */
	const char *name;
	aclrtKernelType type;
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
