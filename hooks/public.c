/* The functions of <npuinject/npuinject.h>. */
#include <errno.h>

#include "core/scope.h"

__attribute__((visibility("default"))) void npuinject_case(const char *name);

void npuinject_case(const char *name)
{
	int saved_errno = errno;

	scope_set_case(name);
	errno = saved_errno;
}
