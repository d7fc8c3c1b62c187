#include "modes/repeat.h"

#include <inttypes.h>

#include "base/log.h"
#include "cann/real.h"
#include "core/builders.h"
#include "core/collectives.h"
#include "core/kernels.h"
#include "modes/quiet.h"

enum trace_stop repeat_obstacle(const struct kernel *kernel, const struct launch *launch)
{
	if (kernel_is_for_ai_cpu(kernel, &launch->kernel))
		return STOP_AI_CPU;
	if (kernel_calls_host(kernel))
		return STOP_CALLS_HOST;
	return quiet_memory_is_shared() || collectives_are_used() ? STOP_SHARED_MEMORY : CAN_REPLAY;
}

int repeat_launch(const struct thread *thread, const struct launch *launch)
{
	const struct configured_launch *configured = &thread->configured;
	uint8_t bytes[SEEN_ARGUMENT_BYTES];

	/* Each rtLaunch uses up what was configured for it. */
	if (launch->arguments.at == configured) {
		size_t size = builder_read(configured, bytes);

		REAL(rtConfigureCall)(configured->blocks, NULL, configured->stream);
		REAL(rtSetupArgument)(bytes, (uint32_t)MIN_OF(size, sizeof(bytes)), 0);
	}
	return launch->issue(launch->saved);
}

/* A refused launch has done nothing, and what the runtime lacked for it may be back. */
bool repeat_for_program(const struct thread *thread, const struct launch *launch)
{
	for (int tries = 0; tries < 2; tries++)
		if (!repeat_launch(thread, launch))
			return true;
	return false;
}

void repeat_warn_unfinished(const char *kernel_name)
{
	log_message("%s has not finished after %" PRIu64 " s, and is not replayed. If it waits for "
		    "other work, leave it out with --exclude",
		    kernel_name, session.options.wait_limit);
}

void repeat_warn_unrestored(const char *kernel_name)
{
	log_message("could not restore memory after replaying %s, so the program's results may be "
		    "wrong; --exclude avoids this",
		    kernel_name);
}
