/* The exported twins of the ACL functions. */
#define MODEL_LINKAGE __attribute__((weak))

#include "sim/acl/layer.h"

#define EXPORT_STATUS(name)                                                                 \
	RESULT_##name name##Impl PARAMETERS_##name                                          \
	{                                                                                   \
		int refused = npusim_admit(#name, sim_##name);                              \
                                                                                            \
		return note_result(#name, refused ? refused : sim_##name ARGUMENTS_##name); \
	}

#define EXPORT_OTHER(name)                                                            \
	RESULT_##name name##Impl PARAMETERS_##name                                    \
	{                                                                             \
		return npusim_admit(#name, sim_##name) ? (RESULT_##name)0             \
						       : sim_##name ARGUMENTS_##name; \
	}

ACL_ENTRIES(EXPORT_STATUS, EXPORT_OTHER)
