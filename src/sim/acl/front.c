/* All of libacl_rt.so and libascendcl.so. */
#include "sim/acl/layer.h"

#define EXPORT(name)                                \
	RESULT_##name name PARAMETERS_##name        \
	{                                           \
		return name##Impl ARGUMENTS_##name; \
	}

ACL_ENTRIES(EXPORT, EXPORT)
