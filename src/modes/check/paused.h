/* The checks that look at a launch while the device does nothing else. */
#ifndef NPUINJECT_MODES_CHECK_PAUSED_H
#define NPUINJECT_MODES_CHECK_PAUSED_H

#include "modes/check/trial.h"

struct paused_check {
	unsigned bit;
	/* Before the launch. False: it has nothing to do afterwards. */
	bool (*prepare)(struct trial *trial);
	/* After the program's pass, if that finished well. */
	void (*judge)(struct trial *trial);
	/* After any `prepare`, however the launch went. May be NULL. */
	void (*release)(void);
};

extern const struct paused_check nonfinite_check;
extern const struct paused_check determinism_check;
extern const struct paused_check sync_check;
extern const struct paused_check uninit_check;

/* A `prepare` for the checks that replay every launch. */
bool prepare_to_replay(struct trial *trial);

#endif
