/* CANN's <aclnnop/aclnn_add.h>, as far as the simulator goes. */
#include "aclnn/acl_meta.h"

/* out = self + alpha * other */
ACLNN_API aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
					       const aclScalar *alpha, aclTensor *out,
					       uint64_t *workspace_bytes, aclOpExecutor **executor);
ACLNN_API aclnnStatus aclnnAdd(void *workspace, uint64_t workspace_bytes, aclOpExecutor *executor,
			       aclrtStream stream);
