/* The ACL layer checks its arguments, and leaves the work to the exported rt functions. */
#ifndef NPUINJECT_SIM_ACL_LAYER_H
#define NPUINJECT_SIM_ACL_LAYER_H

#include "base/macros.h"
#include "sim/model.h"

#define EXPECT(condition)                               \
	do {                                            \
		if (!(condition))                       \
			return ACL_ERROR_INVALID_PARAM; \
	} while (0)

#define FORWARD(name, condition, call) MODEL(name, (condition) ? (call) : ACL_ERROR_INVALID_PARAM)

/* To an rt function with the same parameters. */
#define PASS(name, condition, rt_name) FORWARD(name, condition, rt_name ARGUMENTS_##name)

/* This one refusal of the ACL layer has the code of the rt layer. */
#define WITH_TIMEOUT(ms, call) ((ms) < -1 ? ACL_ERROR_RT_PARAM_INVALID : (call))

/* As in CANN, each exported function has a twin in another library that does its work. */
#define DECLARE_IMPL(name) EXPORTED __typeof__(name) name##Impl;
ACL_ENTRIES(DECLARE_IMPL, DECLARE_IMPL)

/* Whether the chip's name starts so. */
bool soc_is(const char *series);

/* Keeps a failure for aclGetRecentErrMsg, and returns the result. */
int note_result(const char *name, int result);

#endif
