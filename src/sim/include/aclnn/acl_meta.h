/* CANN's <aclnn/acl_meta.h>, as far as the simulator goes. Unlike CANN's, it is also C. */
#ifndef NPUINJECT_SIM_ACL_META_H
#define NPUINJECT_SIM_ACL_META_H

#include "cann/abi.h"

#ifdef __cplusplus
#define ACLNN_API extern "C" __attribute__((visibility("default")))
#else
#define ACLNN_API __attribute__((visibility("default")))
#endif

typedef struct aclIntArray aclIntArray;
typedef struct aclScalar aclScalar;

/* What concerns tensors is in the table of entry points. */
ACLNN_API aclScalar *aclCreateScalar(void *value, aclDataType type);
ACLNN_API aclnnStatus aclDestroyScalar(const aclScalar *scalar);
ACLNN_API aclIntArray *aclCreateIntArray(const int64_t *values, uint64_t count);
ACLNN_API aclnnStatus aclDestroyIntArray(const aclIntArray *array);
ACLNN_API aclnnStatus aclGetRawTensorAddr(const aclTensor *tensor, void **storage);
ACLNN_API aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor);
ACLNN_API aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor);

#endif
