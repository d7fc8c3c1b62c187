/*
 * Launches that only run together. PyPTO's operators are one or two AI CPU launches and then an AI
 * core launch, from one thread, on as many streams. Each waits for the others on the device.
 */
#ifndef NPUINJECT_CORE_COOPERATION_H
#define NPUINJECT_CORE_COOPERATION_H

#include <stdbool.h>

#define PYPTO_FUNCTION "PyptoRun"
#define PYPTO_OPERATOR "AST_DYN_AICPU" /* of its set-up as well, so it names no kernel */
#define PYPTO_KERNEL "DynTileFwkKernelServer"

enum membership {
	NO_MEMBER,
	FIRST_MEMBER,
	MIDDLE_MEMBER,
	LAST_MEMBER,
};

/* Starts looking for groups. Until then they cost a launch nothing. */
void cooperation_expect(void);

/* Of the launch that this thread is in, for a mode's hooks. */
enum membership cooperation_membership(void);

/* Some thread has yet to launch a member for which the device is waiting. */
bool any_group_is_open(void);

#endif
