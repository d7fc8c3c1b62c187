/* As much of a runtime as the registries ask about: the one thread's context, and its device. */
#ifndef NPUINJECT_TESTS_RUNTIME_FIXTURE_H
#define NPUINJECT_TESTS_RUNTIME_FIXTURE_H

#include "cann/real.h"
#include "core/streams.h"

static struct thread thread;
static aclrtContext current = &thread;
static int32_t current_device;

/* What another thread does just as the runtime has answered that many more times. */
static void (*meanwhile)(void);
static int answers_until_then;

static aclError get_context(aclrtContext *context)
{
	*context = current;
	if (!--answers_until_then)
		meanwhile();
	return 0;
}

static aclError get_device(int32_t *device)
{
	*device = current_device;
	return 0;
}

static void do_nothing(void)
{
}

static inline void stand_in_for_runtime(void)
{
	session.leave_runtime = do_nothing;
	real_functions[API_aclrtGetCurrentContext] = get_context;
	real_functions[API_aclrtGetDevice] = get_device;
}

#endif
