/* Tensors and the other arguments of operators. CANN checks very little here, and so do we. */
#include <stdlib.h>
#include <string.h>

#include "sim/opbase/objects.h"

static int64_t type_bits(aclDataType type)
{
#define DATA_TYPE(constant, name, bits) \
	if (type == (constant))         \
		return bits;
#include "cann/data_types.def"
	return 0;
}

uint64_t tensor_address(const aclTensor *tensor)
{
	return (uintptr_t)tensor->storage + (tensor->offset * type_bits(tensor->type) >> 3);
}

/* Without dimensions or an address, the tensor keeps those that it had. */
static void describe(aclTensor *tensor, const int64_t *dims, uint64_t rank, aclDataType type,
		     const int64_t *strides, int64_t offset, void *storage)
{
	uint64_t dense = 1;

	if (dims && rank) {
		tensor->view.rank = rank < MAX_RANK ? rank : MAX_RANK;
		memcpy(tensor->view.dims, dims, tensor->view.rank * sizeof(*dims));
	}
	for (size_t at = tensor->view.rank; at--;) {
		tensor->strides[at] = strides && at < rank ? strides[at] : (int64_t)dense;
		dense *= tensor->view.dims[at];
	}
	tensor->offset = offset;
	tensor->type = type;
	if (storage)
		tensor->storage = storage;
}

aclnnStatus aclInitTensor(aclTensor *tensor, const int64_t *dims, uint64_t rank, aclDataType type,
			  const int64_t *strides, int64_t offset, aclFormat format,
			  const int64_t *storage_dims, uint64_t storage_rank, void *storage)
{
	(void)format, (void)storage_dims, (void)storage_rank;
	if (!tensor)
		return ACLNN_ERR_PARAM_NULLPTR;
	describe(tensor, dims, rank, type, strides, offset, storage);
	return ACLNN_SUCCESS;
}

aclTensor *aclCreateTensor(const int64_t *dims, uint64_t rank, aclDataType type,
			   const int64_t *strides, int64_t offset, aclFormat format,
			   const int64_t *storage_dims, uint64_t storage_rank, void *storage)
{
	aclTensor *tensor;

	(void)format;
	if ((rank && !dims) || (storage_rank && !storage_dims))
		return NULL;
	tensor = calloc(1, sizeof(*tensor));
	if (tensor)
		describe(tensor, dims, rank, type, strides, offset, storage);
	return tensor;
}

static aclnnStatus destroy(const void *object)
{
	free((void *)object);
	return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
	return destroy(tensor);
}

/* A list or an array: a count, then that many items of 8 bytes. Empty when they are null. */
static void *counted_copy(const void *items, uint64_t count)
{
	uint64_t *copy;

	if (!items)
		count = 0;
	copy = count < UINT32_MAX ? calloc(count + 1, sizeof(*copy)) : NULL;
	if (copy && count) {
		copy[0] = count;
		memcpy(copy + 1, items, count * sizeof(*copy));
	}
	return copy;
}

aclTensorList *aclCreateTensorList(const aclTensor *const *tensors, uint64_t count)
{
	return counted_copy((const void *)tensors, count);
}

aclnnStatus aclDestroyTensorList(const aclTensorList *list)
{
	for (uint64_t at = 0; list && at < list->count; at++)
		aclDestroyTensor(list->tensors[at]);
	return destroy(list);
}

aclIntArray *aclCreateIntArray(const int64_t *values, uint64_t count)
{
	return counted_copy(values, count);
}

aclnnStatus aclDestroyIntArray(const aclIntArray *array)
{
	return destroy(array);
}

aclScalar *aclCreateScalar(void *value, aclDataType type)
{
	aclScalar *scalar = value ? calloc(1, sizeof(*scalar)) : NULL;

	if (scalar) {
		scalar->type = type;
		memcpy(scalar->widest, value, (type_bits(type) + 7) / 8);
	}
	return scalar;
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar)
{
	return destroy(scalar);
}

aclnnStatus aclGetRawTensorAddr(const aclTensor *tensor, void **storage)
{
	if (!tensor || !storage)
		return ACLNN_ERR_PARAM_NULLPTR;
	*storage = tensor->storage;
	return ACLNN_SUCCESS;
}

aclnnStatus aclSetRawTensorAddr(aclTensor *tensor, void *storage)
{
	if (!tensor)
		return ACLNN_ERR_PARAM_NULLPTR;
	tensor->storage = storage;
	return ACLNN_SUCCESS;
}

/* As in CANN, the tensor has already moved when a null executor is refused. */
static aclnnStatus move(const aclOpExecutor *executor, aclTensor *tensor, void *storage)
{
	if (!tensor)
		return ACLNN_ERR_INNER_NULLPTR;
	tensor->storage = storage;
	return executor ? ACLNN_SUCCESS : ACLNN_ERR_INNER_NULLPTR;
}

static aclnnStatus move_listed(const aclOpExecutor *executor, aclTensorList *list, size_t at,
			       void *storage)
{
	if (!list)
		return ACLNN_ERR_INNER_NULLPTR;
	return at < list->count ? move(executor, list->tensors[at], storage)
				: ACLNN_ERR_PARAM_INVALID;
}

#define SETTER(name, parameters, arguments, result) \
	aclnnStatus aclSet##name parameters         \
	{                                           \
		(void)index;                        \
		return result;                      \
	}                                           \
	aclnnStatus AclSet##name parameters         \
	{                                           \
		return aclSet##name arguments;      \
	}

/* An executor reads the addresses from its tensors, so it need not be told which one moved. */
#define SETTERS(role)                                                                       \
	SETTER(role##TensorAddr,                                                            \
	       (aclOpExecutor * executor, size_t index, aclTensor * tensor, void *storage), \
	       (executor, index, tensor, storage), move(executor, tensor, storage))         \
	SETTER(Dynamic##role##TensorAddr,                                                   \
	       (aclOpExecutor * executor, size_t index, size_t at, aclTensorList * list,    \
		void *storage),                                                             \
	       (executor, index, at, list, storage), move_listed(executor, list, at, storage))

SETTERS()
SETTERS(Input)
SETTERS(Output)
