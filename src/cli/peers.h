/* The paused processes that `ctl` talks to. */
#ifndef NPUINJECT_CLI_PEERS_H
#define NPUINJECT_CLI_PEERS_H

#include "base/control.h"
#include "import/memory.h"

struct peer {
	pid_t pid;
	bool gone;
	struct control_reply reply; /* its latest */
};

struct peers {
	struct endpoint endpoint;
	VECTOR(struct peer) list;
};

/*
 * Those of a run on this host; or the process with that pid, or else its descendants, since a shell
 * knows only the launcher's. Refuses when none listens. False when one does not answer.
 */
bool peers_find(struct peers *peers, const char *target);
void peers_release(struct peers *peers);

/* False, which has been said, when one refused or did not answer. */
bool peers_ask(struct peers *peers, struct control_request *request);

#endif
