/* The client of the dynolog daemon: registers, polls for commands and reports its states. */
#ifndef NPUINJECT_MONITOR_DYNOLOG_H
#define NPUINJECT_MONITOR_DYNOLOG_H

/* A path, @NAME, or DEFAULT_DYNOLOG. A forked child calls it again. */
void dynolog_connect(const char *socket);

/* After keeper_exit(). */
void dynolog_exit(void);

#endif
