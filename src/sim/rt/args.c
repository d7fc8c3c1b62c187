/* The two builders of argument blocks: args handles, and the older launch args. */
#include <stdlib.h>
#include <string.h>

#include "sim/rt/launch.h"

enum {
	THREAD_BUFFER_BYTES = 64 << 10,
	/* The room that the real runtime asks for, which programs allocate. */
	HANDLE_BYTES = 96,
	PARAMETER_BYTES = 48,
	SYSTEM_BYTES = 64,
	WORD = sizeof(uint64_t),
};

#define ARGS_MAGIC UINT64_C(0x736772616d697373)

struct parameter {
	uint32_t offset, size;
	uint32_t data_offset;
	bool placeholder;
};

/* May live in the program's memory, so it is known by its magic and not by a handle. */
struct args {
	uint64_t magic;
	uint8_t *buffer;
	size_t capacity, size;
	uint32_t count, limit;
	uint32_t alignment;
	bool wants_sync_address, wants_overflow_address;
	bool has_buffers, finalized, updating;
	struct parameter parameters[];
};

_Static_assert(sizeof(struct args) <= HANDLE_BYTES && sizeof(struct parameter) <= PARAMETER_BYTES,
	       "a handle must fit in the memory that the program gives it");

struct launch_args {
	rtArgsEx_t view;
	size_t words_size, words_capacity, data_end;
	size_t limit;
	rtHostInputInfo_t placeholders[];
};

static int check(const struct args *args)
{
	REQUIRE(args);
	return args->magic == ARGS_MAGIC ? 0 : ACL_ERROR_RT_INVALID_HANDLE;
}

static uint32_t parameter_limit(const struct function *function)
{
	return function->kernel ? MIN_OF(function->kernel->parameter_limit, MAX_HANDLE_PARAMETERS)
				: MAX_HANDLE_PARAMETERS;
}

static bool wants_sync_address(const struct function *function)
{
	const struct object_kernel *kernel = function->kernel;

	return kernel && chip_has(HAS_FFTS_PLUS) &&
	       !(function->binary->object.flags & OBJECT_FFTS_ADDRESS) &&
	       (kernel->half != HALF_NONE || kernel->cross_core_sync ||
		function->binary->intercore_sync);
}

static void begin(struct args *args, const struct function *function, void *buffer, size_t capacity,
		  uint32_t limit)
{
	*args = (struct args){
		.magic = ARGS_MAGIC,
		.buffer = buffer,
		.capacity = capacity,
		.size = wants_sync_address(function) ? WORD : 0,
		.limit = limit,
		.alignment = function->kernel ? WORD : 1,
		.wants_sync_address = wants_sync_address(function),
		.wants_overflow_address = function->kernel,
	};
}

rtError_t sim_rtsKernelArgsInit(rtFuncHandle function, rtArgsHandle *handle)
{
	static pthread_key_t key;
	static bool has_key;
	size_t head = sizeof(struct args) + MAX_HANDLE_PARAMETERS * sizeof(struct parameter);
	struct args *args;

	TRY(handle_check(HANDLE_FUNCTION, function));
	REQUIRE(handle);
	has_key = has_key || !pthread_key_create(&key, free);
	REQUIRE_MEMORY(has_key);
	args = pthread_getspecific(key);
	if (!args)
		args = calloc(1, head + THREAD_BUFFER_BYTES);
	REQUIRE_MEMORY(args);
	pthread_setspecific(key, args);
	begin(args, function, (char *)args + head, THREAD_BUFFER_BYTES, MAX_HANDLE_PARAMETERS);
	*handle = args;
	return 0;
}

rtError_t sim_rtsKernelArgsInitByUserMem(rtFuncHandle function, rtArgsHandle handle, void *buffer,
					 size_t size)
{
	TRY(handle_check(HANDLE_FUNCTION, function));
	REQUIRE(handle && buffer && size);
	begin(handle, function, buffer, size, parameter_limit(function));
	return 0;
}

rtError_t sim_rtsKernelArgsGetHandleMemSize(rtFuncHandle function, size_t *size)
{
	TRY(handle_check(HANDLE_FUNCTION, function));
	REQUIRE(size);
	*size = HANDLE_BYTES + (size_t)PARAMETER_BYTES * parameter_limit(function);
	return 0;
}

rtError_t sim_rtsKernelArgsGetMemSize(rtFuncHandle handle, size_t user_size, size_t *size)
{
	const struct function *function = handle;

	TRY(handle_check(HANDLE_FUNCTION, function));
	REQUIRE(size);
	*size = user_size +
		(function->kernel ? SYSTEM_BYTES + (size_t)WORD * parameter_limit(function) : 0);
	return 0;
}

static int reserve(struct args *args, size_t size, uint32_t *offset)
{
	size_t start = ROUND_UP(args->size, args->alignment);

	REQUIRE(start <= args->capacity && size <= args->capacity - start);
	args->size = start + size;
	*offset = (uint32_t)start;
	return 0;
}

static int append(struct args *args, const void *value, size_t size, rtParaHandle *handle)
{
	struct parameter parameter = { .size = (uint32_t)size, .placeholder = !value };

	TRY(check(args));
	REQUIRE(size && handle);
	REQUIRE_OR(!args->finalized && !args->has_buffers, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	REQUIRE(args->count < args->limit);
	TRY(reserve(args, size, &parameter.offset));
	if (value)
		memcpy(args->buffer + parameter.offset, value, size);
	args->parameters[args->count] = parameter;
	*handle = &args->parameters[args->count++];
	return 0;
}

/* A word that the program never sees follows its last parameter. */
static int add_overflow_address(struct args *args)
{
	uint32_t offset;
	void *address;

	if (!args->wants_overflow_address)
		return 0;
	TRY(sim_rtsCtxGetFloatOverflowAddr(&address));
	TRY(reserve(args, WORD, &offset));
	memcpy(args->buffer + offset, &address, WORD);
	args->wants_overflow_address = false;
	return 0;
}

static int check_parameter(const struct args *args, const struct parameter *parameter)
{
	TRY(check(args));
	REQUIRE(parameter >= args->parameters && parameter < args->parameters + args->count);
	return 0;
}

rtError_t sim_rtsKernelArgsGetPlaceHolderBuffer(rtArgsHandle handle, rtParaHandle parameter_handle,
						size_t size, void **buffer)
{
	struct parameter *parameter = parameter_handle;
	struct args *args = handle;

	TRY(check_parameter(args, parameter));
	REQUIRE(size && buffer && parameter->placeholder);
	REQUIRE_OR(!args->finalized, ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	TRY(add_overflow_address(args));
	TRY(reserve(args, size, &parameter->data_offset));
	args->has_buffers = true;
	*buffer = args->buffer + parameter->data_offset;
	return 0;
}

rtError_t sim_rtsKernelArgsFinalize(rtArgsHandle handle)
{
	struct args *args = handle;
	struct context *context;
	void *address;

	TRY(check(args));
	TRY(current_context(&context));
	TRY(add_overflow_address(args));
	if (args->wants_sync_address) {
		TRY(sim_rtsGetHardwareSyncAddr(&address));
		memcpy(args->buffer, &address, WORD);
	}
	args->finalized = true;
	args->updating = false;
	return 0;
}

rtError_t sim_rtsKernelArgsParaUpdate(rtArgsHandle handle, rtParaHandle parameter_handle,
				      void *value, size_t size)
{
	const struct parameter *parameter = parameter_handle;
	struct args *args = handle;

	TRY(check_parameter(args, parameter));
	REQUIRE(value && !parameter->placeholder && size == parameter->size);
	memcpy(args->buffer + parameter->offset, value, size);
	args->updating = true;
	return 0;
}

int args_handle_view(rtArgsHandle handle, rtArgsEx_t *view,
		     rtHostInputInfo_t placeholders[MAX_HANDLE_PARAMETERS])
{
	const struct args *args = handle;

	TRY(check(args));
	REQUIRE(args->finalized && !args->updating);
	*view = (rtArgsEx_t){ args->buffer, placeholders, .argsSize = (uint32_t)args->size };
	for (const struct parameter *at = args->parameters; at < args->parameters + args->count;
	     at++)
		if (at->placeholder)
			placeholders[view->hostInputInfoNum++] =
				(rtHostInputInfo_t){ at->offset, at->data_offset };
	return 0;
}

rtError_t sim_rtCalcLaunchArgsSize(size_t words_size, size_t data_size, size_t limit, size_t *size)
{
	REQUIRE(size && words_size && data_size && limit && limit <= UINT16_MAX);
	*size = words_size + data_size;
	return 0;
}

/* Until it has host data, the real runtime takes the block for one on the device. */
static void rewind_launch_args(struct launch_args *args)
{
	args->view.hostInputInfoNum = 0;
	args->view.isNoNeedH2DCopy = 1;
	args->words_size = 0;
	args->data_end = args->words_capacity;
}

rtError_t sim_rtCreateLaunchArgs(size_t words_size, size_t data_size, size_t limit, void *buffer,
				 rtLaunchArgsHandle *handle)
{
	struct launch_args *args;
	size_t size;

	TRY(sim_rtCalcLaunchArgsSize(words_size, data_size, limit, &size));
	REQUIRE(buffer && handle);
	args = handle_new(HANDLE_LAUNCH_ARGS,
			  sizeof(*args) + limit * sizeof(args->placeholders[0]));
	REQUIRE_MEMORY(args);
	args->view = (rtArgsEx_t){ buffer, args->placeholders, .argsSize = (uint32_t)size };
	args->words_capacity = words_size;
	args->limit = limit;
	rewind_launch_args(args);
	*handle = args;
	return 0;
}

rtError_t sim_rtResetLaunchArgs(rtLaunchArgsHandle handle)
{
	struct launch_args *args = handle;

	TRY(handle_check(HANDLE_LAUNCH_ARGS, args));
	rewind_launch_args(args);
	memset(args->view.args, 0, args->view.argsSize);
	return 0;
}

rtError_t sim_rtDestroyLaunchArgs(rtLaunchArgsHandle handle)
{
	TRY(handle_check(HANDLE_LAUNCH_ARGS, handle));
	handle_free(HANDLE_LAUNCH_ARGS, handle);
	return 0;
}

rtError_t sim_rtAppendLaunchAddrInfo(rtLaunchArgsHandle handle, void *address)
{
	struct launch_args *args = handle;

	TRY(handle_check(HANDLE_LAUNCH_ARGS, args));
	REQUIRE(args->words_size + WORD <= args->words_capacity);
	memcpy((char *)args->view.args + args->words_size, &address, WORD);
	args->words_size += WORD;
	return 0;
}

rtError_t sim_rtAppendLaunchHostInfo(rtLaunchArgsHandle handle, size_t size, void **data)
{
	struct launch_args *args = handle;

	TRY(handle_check(HANDLE_LAUNCH_ARGS, args));
	REQUIRE(data && size && size <= args->view.argsSize - args->data_end);
	REQUIRE(args->view.hostInputInfoNum < args->limit);
	*data = (char *)args->view.args + args->data_end;
	TRY(sim_rtAppendLaunchAddrInfo(args, *data));
	args->placeholders[args->view.hostInputInfoNum++] =
		(rtHostInputInfo_t){ (uint32_t)args->words_size - WORD, (uint32_t)args->data_end };
	args->data_end += size;
	args->view.isNoNeedH2DCopy = 0;
	return 0;
}

int launch_args_view(rtLaunchArgsHandle handle, const rtArgsEx_t **view)
{
	TRY(handle_check(HANDLE_LAUNCH_ARGS, handle));
	*view = &((struct launch_args *)handle)->view;
	return 0;
}

MODEL(rtsKernelArgsAppend, a1 ? append(a0, a1, a2, a3) : ACL_ERROR_RT_PARAM_INVALID)
MODEL(rtsKernelArgsAppendPlaceHolder, append(a0, NULL, WORD, a1))
