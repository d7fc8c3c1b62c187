/* Carries out `dyno nputrace` and `dyno npu-monitor`, as windows. On the monitor thread. */
#ifndef NPUINJECT_MONITOR_DYNOLOG_COMMANDS_H
#define NPUINJECT_MONITOR_DYNOLOG_COMMANDS_H

#include "base/dynolog_wire.h"
#include "core/duty.h"

/* The client is woken when a state may have changed. */
void dyno_commands_prepare(struct duty *client);

/* `socket` is the one that the config came from. */
void dyno_obey(char *config, const char *socket);

/* Goes on with a command that had to wait for a window to close. */
void dyno_resume(void);

struct dyno_states {
	struct dyno_status trace;
	struct dyno_status monitor;
};

struct dyno_states dyno_states(void);

#endif
