/* Start-up and exit of a process that records only in windows. */
#ifndef NPUINJECT_PRELOAD_WINDOWS_H
#define NPUINJECT_PRELOAD_WINDOWS_H

#include "preload/settings.h"

/* Once its trace is open, so also in a forked child. */
void windows_begin(const struct settings *settings);
void windows_end(void);

#endif
