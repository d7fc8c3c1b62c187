/* The text of the errors of each thread, until it is asked for. */
#include <stdio.h>
#include <string.h>

#include "sim/acl/layer.h"

static __thread char pending[1024], delivered[sizeof(pending)];

int note_result(const char *name, int result)
{
	size_t used;

	if (!result || strstr(name, "LastError"))
		return result;
	used = strlen(pending);
	snprintf(pending + used, sizeof(pending) - used, "%s failed with %d\n", name, result);
	return result;
}

const char *sim_aclGetRecentErrMsg(void)
{
	memcpy(delivered, pending, sizeof(pending));
	*pending = '\0';
	return *delivered ? delivered : NULL;
}
