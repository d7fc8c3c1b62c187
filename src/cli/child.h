/* The program under the shim: its environment, its start, and the signals meant for it. */
#ifndef NPUINJECT_CLI_CHILD_H
#define NPUINJECT_CLI_CHILD_H

#include <signal.h>
#include <stdbool.h>

/* These set up our own environment for the program to inherit, or refuse. */
void preload_shim(void);
void use_simulator(const char *soc);
void set_variable(const char *name, const char *value);

struct supervisor {
	sigset_t relayed;
	sigset_t original;
	int stop_signal; /* somebody has asked for the run to end */
};

/* From here on, signals that would end this process are held for the program. */
void supervise(struct supervisor *supervisor);

/* Takes note of signals that came while no program was running. */
bool asked_to_stop(struct supervisor *supervisor);

/* Returns the program's status as a shell would, or a negative errno when it cannot be started. */
int run_program(struct supervisor *supervisor, char **argv);

#endif
