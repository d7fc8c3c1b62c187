/* Effects of loading binaries, naming their kernels, and building arguments. */
#ifndef NPUINJECT_HOOKS_EFFECTS_BINARY_H
#define NPUINJECT_HOOKS_EFFECTS_BINARY_H

#include "core/thread.h"
#include "effect.h"

#define function(handle_) ((struct kernel_ref){ .route = ROUTE_FUNCTION, .handle = handle_ })
#define stub(handle_) ((struct kernel_ref){ .route = ROUTE_STUB, .handle = handle_ })
#define symbol(handle_) ((struct kernel_ref){ .route = ROUTE_SYMBOL, .handle = handle_ })
#define keyed(binary, key_) \
	((struct kernel_ref){ .route = ROUTE_KEYED, .handle = binary, .key = key_ })

#define loads_file(handle_, path_) OPERATION(LOAD, .binary = { .handle = handle_, .path = path_ })
#define loads_data(handle_, data_, bytes_) \
	OPERATION(LOAD, .binary = { .handle = handle_, .data = data_, .bytes = bytes_ })
#define unloads(handle_) OPERATION(UNLOAD, .binary = { .handle = handle_ })
#define names(ref_, binary_, name_) \
	OPERATION(NAME, .naming = { .ref = ref_, .binary = binary_, .name = name_ })
#define aliases(ref_, known_as_) OPERATION(ALIAS, .naming = { .ref = ref_, .known_as = known_as_ })

/* An aclrtBinary points at one of these too. */
EFFECT loads_binary(bool ok, const void *handle, const rtDevBinary_t *binary)
{
	return loads_data(handle, ok ? binary->data : NULL, ok ? binary->length : 0);
}

#define BUILDS(step_, ...) \
	OPERATION(BUILD_ARGUMENTS, .builder = { .step = BUILDER_##step_, __VA_ARGS__ })

#define begins_args(handle_) BUILDS(BEGIN, .handle = handle_)
#define appends_arg(handle_, parameter_, value_, bytes_) \
	BUILDS(APPEND, .handle = handle_, .parameter = parameter_, .value = value_, .bytes = bytes_)
#define appends_buffer(handle_, buffer, bytes_) \
	BUILDS(APPEND_BUFFER, .handle = handle_, .value = buffer, .bytes = bytes_)
#define updates_arg(handle_, parameter_, value_, bytes_) \
	BUILDS(UPDATE, .handle = handle_, .parameter = parameter_, .value = value_, .bytes = bytes_)
#define places_arg(value_, bytes_, offset_)                                                 \
	BUILDS(PLACE, .handle = &this_thread->configured, .value = value_, .bytes = bytes_, \
	       .offset = offset_)
#define configures_launch(blocks_, stream_) \
	OPERATION(CONFIGURE_LAUNCH, .stream = stream_, .blocks = blocks_)

#endif
