/* What is behind the operator library's handles. */
#ifndef NPUINJECT_SIM_OPBASE_OBJECTS_H
#define NPUINJECT_SIM_OPBASE_OBJECTS_H

#include <aclnn/acl_meta.h>
#include <opdev/op_errno.h>

enum {
	MAX_RANK = 25,
};

struct shape {
	size_t rank;
	int64_t dims[MAX_RANK];
};

struct aclTensor {
	struct shape view;
	int64_t strides[MAX_RANK];
	int64_t offset; /* in elements */
	aclDataType type;
	void *storage;
};

struct aclTensorList {
	uint64_t count;
	aclTensor *tensors[];
};

struct aclScalar {
	aclDataType type;
	union {
		float f32;
		double f64;
		int32_t i32;
		int64_t i64;
		char widest[16];
	};
};

struct aclIntArray {
	uint64_t count;
	int64_t values[];
};

/* Of the view's first element, which is what a kernel is given. */
uint64_t tensor_address(const aclTensor *tensor);

#endif
