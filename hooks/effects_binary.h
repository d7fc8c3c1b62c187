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

#define BINARY(kind, ...) OPERATION_WITH(kind, binary, ((struct binary_operation){ __VA_ARGS__ }))

#define loads_file(handle_, path_) BINARY(LOAD, .handle = handle_, .path = path_)
#define loads_data(handle_, data_, bytes_) \
	BINARY(LOAD, .handle = handle_, .data = data_, .bytes = bytes_)
#define unloads(handle_) BINARY(UNLOAD, .handle = handle_)

/* An aclrtBinary points at an rtDevBinary_t too. */
#define loads_binary(ok, handle, it)                                \
	loads_data(handle, OUT(&((const rtDevBinary_t *)it)->data), \
		   ok ? ((const rtDevBinary_t *)it)->length : 0)

#define NAMING(kind, ...) OPERATION_WITH(kind, naming, ((struct naming_operation){ __VA_ARGS__ }))

#define names(ref_, binary_, name_) NAMING(NAME, .ref = ref_, .binary = binary_, .name = name_)
#define aliases(ref_, known_as_) NAMING(ALIAS, .ref = ref_, .known_as = known_as_)

#define BUILDS(step_, ...)                       \
	OPERATION_WITH(BUILD_ARGUMENTS, builder, \
		       ((struct builder_operation){ .step = BUILDER_##step_, __VA_ARGS__ }))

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
#define configures_launch(count, stream_) \
	(operation->stream = stream_, OPERATION_WITH(CONFIGURE_LAUNCH, blocks, count))

#endif
