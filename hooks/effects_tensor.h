/* Effects on the operator library's tensor descriptors. */
#ifndef NPUINJECT_HOOKS_EFFECTS_TENSOR_H
#define NPUINJECT_HOOKS_EFFECTS_TENSOR_H

#include "effect.h"

#define TENSOR(step_, ...)             \
	OPERATION_WITH(TENSOR, tensor, \
		       ((struct tensor_operation){ .step = TENSOR_##step_, __VA_ARGS__ }))

#define DESCRIPTION(step, tensor, dimensions, rank, type_, strides_, offset_, format_, stored_, \
		    stored_rank_, data)                                                         \
	TENSOR(step, .handle = ok ? tensor : NULL, .items = dimensions,                         \
	       .count = dimensions ? rank : 0, .type = type_, .strides = strides_,              \
	       .offset = offset_, .format = format_, .stored = stored_,                         \
	       .stored_rank = stored_ ? stored_rank_ : 0, .storage = data)
#define describes_tensor(...) DESCRIPTION(DESCRIBE, __VA_ARGS__)
#define redescribes_tensor(...) DESCRIPTION(REDESCRIBE, __VA_ARGS__)
#define lists_tensors(list, tensors, count_) \
	TENSOR(LIST, .handle = list, .items = tensors, .count = tensors ? count_ : 0)
#define destroys_tensor(tensor) TENSOR(DESTROY, .handle = tensor)
#define destroys_list(list) TENSOR(DESTROY, .handle = list)

/* The setters move the tensor before they look at the executor, so even when they then fail. */
#define moves_tensor(tensor, data) TENSOR(MOVE, .handle = tensor, .storage = data)
#define moves_listed(list, index, data) \
	TENSOR(MOVE_LISTED, .handle = list, .count = index, .storage = data)

#endif
