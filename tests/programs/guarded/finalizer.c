/* Stands behind the shim as a library does whose reset callback frees what it has allocated. */
#include <dlfcn.h>

#include "fixture.h"

static void *workspace;

void make_workspace(void);

void make_workspace(void)
{
	MUST(aclrtMalloc(&workspace, 100, ACL_MEM_MALLOC_HUGE_FIRST));
}

aclError aclrtResetDevice(int32_t device)
{
	MUST(aclrtFree(workspace));
	return ((__typeof__(aclrtResetDevice) *)dlsym(RTLD_NEXT, __func__))(device);
}
