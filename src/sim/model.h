/*
 * The model of an entry point is a function named sim_<entry point>. The exported function is
 * generated from the table, and answers "not supported" for as long as that model does not exist.
 */
#ifndef NPUINJECT_SIM_MODEL_H
#define NPUINJECT_SIM_MODEL_H

#include "sim/abi.h"
#include "sim/entries.h"

/* The files that export the entry points define this as weak. */
#ifndef MODEL_LINKAGE
#define MODEL_LINKAGE
#endif

#define DECLARE_MODEL(name) \
	MODEL_LINKAGE __attribute__((visibility("hidden"))) __typeof__(name) sim_##name;
ACL_ENTRIES(DECLARE_MODEL, DECLARE_MODEL)
RT_ENTRIES(DECLARE_MODEL, DECLARE_MODEL)

/* A model that is one expression of the parameters a0, a1, ... */
#define MODEL(name, expression)                    \
	RESULT_##name sim_##name PARAMETERS_##name \
	{                                          \
		return expression;                 \
	}

/* A model that is another one's under a second name. */
#define SAME_MODEL(name, other) MODEL(name, sim_##other ARGUMENTS_##name)

#define TRY(call)                       \
	do {                            \
		int failure = (call);   \
		if (failure)            \
			return failure; \
	} while (0)

#define EXPORTED __attribute__((visibility("default")))

/* For the ACL layer alone: 0 when the call may go ahead, else its result. */
EXPORTED int npusim_admit(const char *name, bool modelled);

#endif
