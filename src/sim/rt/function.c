#include <stdlib.h>
#include <string.h>

#include "sim/rt/binary.h"

enum alias_kind {
	BY_STUB,
	BY_STUB_NAME, /* under the name's hash */
	BY_SYMBOL,
};

/* A key of the whole process that stands for one of a binary's kernels. */
struct alias {
	SLIST_ENTRY(alias) link;
	enum alias_kind kind;
	uint64_t key;
	struct function *function;
	const void *stub;
};

static struct map aliases;

static aclrtKernelType type_of(const struct binary *binary, const struct object_kernel *kernel)
{
	bool split = chip_has(HAS_SPLIT_CORES);

	switch (kernel->core_type) {
	case CORE_AICORE:
		return ACL_KERNEL_TYPE_AICORE;
	case CORE_CUBE:
		return ACL_KERNEL_TYPE_CUBE;
	case CORE_VECTOR:
		return ACL_KERNEL_TYPE_VECTOR;
	case CORE_MIX:
		return split ? ACL_KERNEL_TYPE_MIX : ACL_KERNEL_TYPE_AICORE;
	default:
		if (binary->magic == RT_DEV_BINARY_MAGIC_ELF_AIVEC)
			return ACL_KERNEL_TYPE_VECTOR;
		return split || binary->magic == RT_DEV_BINARY_MAGIC_ELF_AICUBE
			       ? ACL_KERNEL_TYPE_CUBE
			       : ACL_KERNEL_TYPE_AICORE;
	}
}

int functions_create(struct binary *binary)
{
	const struct object *object = &binary->object;

	binary->functions = calloc(object->kernel_count + 1, sizeof(*binary->functions));
	REQUIRE_MEMORY(binary->functions);
	for (size_t at = 0; at < object->kernel_count; at++) {
		const struct object_kernel *kernel = &object->kernels[at];

		binary->functions[at] = (struct function){
			.binary = binary,
			.kernel = kernel,
			.name = kernel->name,
			.type = type_of(binary, kernel),
		};
		REQUIRE_MEMORY(handle_add(HANDLE_FUNCTION, &binary->functions[at]));
	}
	return 0;
}

void functions_destroy(struct binary *binary)
{
	for (struct alias *alias; (alias = SLIST_FIRST(&binary->aliases));) {
		SLIST_REMOVE_HEAD(&binary->aliases, link);
		if (map_get(&aliases, alias->key, alias->kind) == (uintptr_t)alias)
			map_put(&aliases, alias->key, alias->kind, 0);
		free(alias);
	}
	for (struct function *function; (function = SLIST_FIRST(&binary->cpu_functions));) {
		SLIST_REMOVE_HEAD(&binary->cpu_functions, link);
		handle_free(HANDLE_FUNCTION, function);
	}
	for (size_t at = 0; binary->functions && at < binary->object.kernel_count; at++)
		handle_remove(HANDLE_FUNCTION, &binary->functions[at]);
	free(binary->functions);
}

static struct function *function_of(const struct binary *binary, const struct object_kernel *kernel)
{
	return kernel ? &binary->functions[kernel - binary->object.kernels] : NULL;
}

static struct function *function_named(const struct binary *binary, const char *name)
{
	struct function *function = SLIST_FIRST(&binary->cpu_functions);

	if (binary->functions)
		return function_of(binary, object_find(&binary->object, name));
	while (function && strcmp(function->name, name) != 0)
		function = SLIST_NEXT(function, link);
	return function;
}

struct function *function_with_symbol(const struct binary *binary, const char *symbol)
{
	for (size_t at = 0; binary->functions && at < binary->object.kernel_count; at++)
		if (!strcmp(binary->object.kernels[at].symbols[0].name, symbol))
			return &binary->functions[at];
	return NULL;
}

static const struct alias *find_alias(enum alias_kind kind, uint64_t key)
{
	return (const struct alias *)map_get(&aliases, key, kind);
}

static int add_alias(enum alias_kind kind, uint64_t key, struct function *function,
		     const void *stub)
{
	struct alias *alias = malloc(sizeof(*alias));

	REQUIRE_MEMORY(alias);
	*alias = (struct alias){ .kind = kind, .key = key, .function = function, .stub = stub };
	SLIST_INSERT_HEAD(&function->binary->aliases, alias, link);
	REQUIRE_MEMORY(map_put(&aliases, key, kind, (uintptr_t)alias));
	return 0;
}

static uint64_t name_key(const char *name)
{
	return hash_bytes(name, strlen(name)) | 1;
}

rtError_t sim_rtFunctionRegister(void *handle, const void *stub, const char *stub_name,
				 const void *kernel_name, uint32_t mode)
{
	struct binary *binary = handle;
	const char *name = kernel_name;
	struct function *function;

	(void)mode;
	TRY(handle_check(HANDLE_BINARY, binary));
	REQUIRE(stub && stub_name);
	REQUIRE_OR(!find_alias(BY_STUB, (uintptr_t)stub), quietly(ACL_ERROR_RT_KERNEL_DUPLICATE));
	function = name && *name ? function_named(binary, name) : binary->functions;
	REQUIRE_OR(function && function->kernel, ACL_ERROR_RT_INTERNAL_ERROR);
	TRY(add_alias(BY_STUB, (uintptr_t)stub, function, stub));
	return add_alias(BY_STUB_NAME, name_key(stub_name), function, stub);
}

rtError_t sim_rtGetFunctionByName(const char *stub_name, void **stub)
{
	const struct alias *alias;

	REQUIRE(stub_name && stub);
	alias = find_alias(BY_STUB_NAME, name_key(stub_name));
	REQUIRE_OR(alias, ACL_ERROR_RT_KERNEL_LOOKUP);
	*stub = (void *)alias->stub;
	return 0;
}

rtError_t sim_rtRegisterFuncSymbol(void *handle, const void *symbol, const char *name,
				   void *reserved)
{
	struct function *function;

	(void)reserved;
	TRY(handle_check(HANDLE_BINARY, handle));
	REQUIRE(symbol && name);
	function = function_named(handle, name);
	REQUIRE(function);
	return add_alias(BY_SYMBOL, (uintptr_t)symbol, function, NULL);
}

static int fetch(struct function *found, int otherwise, struct function **function)
{
	REQUIRE(function);
	REQUIRE_OR(found, otherwise);
	TRY(binary_upload(found->binary));
	*function = found;
	return 0;
}

static int fetch_alias(enum alias_kind kind, const void *key, int otherwise,
		       struct function **function)
{
	const struct alias *alias = find_alias(kind, (uintptr_t)key);

	REQUIRE(key);
	return fetch(alias ? alias->function : NULL, otherwise, function);
}

int function_by_stub(const void *stub, struct function **function)
{
	return fetch_alias(BY_STUB, stub, ACL_ERROR_RT_INTERNAL_ERROR, function);
}

static int fetch_key(struct binary *binary, uint64_t key, int otherwise, struct function **function)
{
	REQUIRE_OR(binary, otherwise);
	TRY(handle_check(HANDLE_BINARY, binary));
	REQUIRE_OR(binary->keyed && binary->functions, otherwise);
	return fetch(function_of(binary, object_find_key(&binary->object, key)), otherwise,
		     function);
}

int function_by_key(struct binary *binary, uint64_t key, struct function **function)
{
	return fetch_key(binary, key, ACL_ERROR_RT_INTERNAL_ERROR, function);
}

int function_by_symbol(const void *symbol, struct function **function)
{
	const struct alias *alias = find_alias(BY_SYMBOL, (uintptr_t)symbol);

	if (alias)
		return fetch(alias->function, ACL_ERROR_RT_INVALID_HANDLE, function);
	*function = (struct function *)symbol;
	return handle_check(HANDLE_FUNCTION, symbol);
}

rtError_t sim_rtsFuncGetByName(rtBinHandle handle, const char *name, rtFuncHandle *function)
{
	TRY(handle_check(HANDLE_BINARY, handle));
	REQUIRE(name && !current_context(&(struct context *){ NULL }));
	return fetch(function_named(handle, name), ACL_ERROR_RT_PARAM_INVALID,
		     (struct function **)function);
}

rtError_t sim_rtsFuncGetName(rtFuncHandle handle, uint32_t room, char *name)
{
	const struct function *function = handle;

	TRY(handle_check(HANDLE_FUNCTION, function));
	REQUIRE(name && strlen(function->name) < room);
	memcpy(name, function->name, strlen(function->name) + 1);
	return 0;
}

rtError_t sim_rtFunctionGetBinary(rtFuncHandle handle, rtBinHandle *binary)
{
	TRY(handle_check(HANDLE_FUNCTION, handle));
	REQUIRE(binary);
	*binary = ((struct function *)handle)->binary;
	return 0;
}

rtError_t sim_rtFunctionGetAttribute(rtFuncHandle handle, rtFuncAttribute attribute, int64_t *value)
{
	const struct function *function = handle;
	const struct object_kernel *kernel;

	TRY(handle_check(HANDLE_FUNCTION, function));
	REQUIRE(value);
	kernel = function->kernel;
	if (attribute == ACL_FUNC_ATTR_KERNEL_TYPE) {
		*value = function->type;
	} else if (attribute == ACL_FUNC_ATTR_KERNEL_RATIO) {
		/* The real call leaves the upper half as it was. */
		uint16_t ratio[2] = { kernel ? kernel->vector_ratio : 0,
				      kernel ? kernel->cube_ratio : 0 };

		memcpy(value, ratio, sizeof(ratio));
	} else {
		REQUIRE(attribute == ACL_FUNC_ATTR_KERNEL_SCHED_MODE);
		*value = kernel ? kernel->schedule_mode : 0;
	}
	return 0;
}

/* Unlike a launch, these take no host symbol. CANN 9.1 would follow one as if it were a handle. */
static int described_kernel(const struct function *function, const struct object_kernel **kernel)
{
	TRY(handle_check(HANDLE_FUNCTION, function));
	*kernel = function->kernel;
	REQUIRE_OR(*kernel, quietly_unsupported());
	REQUIRE((*kernel)->has_parameters);
	return 0;
}

rtError_t sim_rtFunctionGetParamCount(const void *handle, size_t *count)
{
	const struct object_kernel *kernel;

	REQUIRE(count);
	TRY(described_kernel(handle, &kernel));
	*count = kernel->parameter_count;
	return 0;
}

rtError_t sim_rtFunctionGetParamInfo(const void *handle, size_t index, size_t *offset, size_t *size)
{
	const struct object_kernel *kernel;

	TRY(described_kernel(handle, &kernel));
	REQUIRE(index < kernel->parameter_count && (offset || size));
	if (offset)
		*offset = kernel->parameters[index].offset;
	if (size)
		*size = kernel->parameters[index].size;
	return 0;
}

SAME_MODEL(rtBinaryGetFunctionByName, rtsFuncGetByName)
MODEL(rtBinaryGetFunction, fetch_key(a0, a1, ACL_ERROR_RT_PARAM_INVALID, (struct function **)a2))
SAME_MODEL(rtsFuncGetByEntry, rtBinaryGetFunction)
MODEL(rtGetFuncBySymbol,
      fetch_alias(BY_SYMBOL, a0, ACL_ERROR_RT_INVALID_DEVICE_FUNCTION, (struct function **)a1))
MODEL(rtQueryFunctionRegistered, quietly(sim_rtGetFunctionByName(a0, &(void *){ NULL })))
