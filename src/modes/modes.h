#ifndef NPUINJECT_MODES_MODES_H
#define NPUINJECT_MODES_MODES_H

#include "core/session.h"

extern const struct mode time_mode;
extern const struct mode bench_mode;
extern const struct mode check_mode;

/* --graph-kernels, beside either. */
extern const struct mode stamps_listener;

/* What `time` must go on hearing while it times nothing, so that it can begin at any moment. */
const struct mode *time_standby(void);

#endif
