/* CANN's <aclnnop/aclnn_reduce_sum.h>, as far as the simulator goes. */
#include "aclnn/acl_meta.h"

/* Sums along the given dimensions, or along all when none is given. */
ACLNN_API aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
						     bool keep_dims, aclDataType type,
						     aclTensor *out, uint64_t *workspace_bytes,
						     aclOpExecutor **executor);
ACLNN_API aclnnStatus aclnnReduceSum(void *workspace, uint64_t workspace_bytes,
				     aclOpExecutor *executor, aclrtStream stream);
