/* The functions of <npuinject/npuinject.h>. */
#include <errno.h>

#include "core/scope.h"
#include "core/steps.h"

__attribute__((visibility("default"))) void npuinject_case(const char *name);
__attribute__((visibility("default"))) void npuinject_step(void);

void npuinject_case(const char *name)
{
	int saved_errno = errno;

	scope_set_case(name);
	errno = saved_errno;
}

void npuinject_step(void)
{
	steps_advance();
}
