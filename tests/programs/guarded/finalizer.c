/* Stands behind the shim as a library does that frees, inside its calls, what it has allocated. */
#include <dlfcn.h>
#include <hccl/hccl.h>

#include "fixture.h"

static void *workspace;

uintptr_t make_workspace(void);

uintptr_t make_workspace(void)
{
	MUST(aclrtMalloc(&workspace, 100, ACL_MEM_MALLOC_HUGE_FIRST));
	return (uintptr_t)workspace;
}

static int free_workspace(void)
{
	if (workspace)
		MUST(aclrtFree(workspace));
	workspace = NULL;
	return 0;
}

aclError aclrtResetDevice(int32_t device)
{
	free_workspace();
	return ((__typeof__(aclrtResetDevice) *)dlsym(RTLD_NEXT, __func__))(device);
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
	*count = 1;
	return free_workspace();
}

HcclResult HcclBarrier(HcclComm communicator, aclrtStream stream)
{
	(void)communicator, (void)stream;
	return free_workspace();
}
