/* CANN's <aclnnop/aclnn_mul.h>, as far as the simulator goes. */
#include "aclnn/acl_meta.h"

/* out = self * other */
ACLNN_API aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
					       aclTensor *out, uint64_t *workspace_bytes,
					       aclOpExecutor **executor);
ACLNN_API aclnnStatus aclnnMul(void *workspace, uint64_t workspace_bytes, aclOpExecutor *executor,
			       aclrtStream stream);
