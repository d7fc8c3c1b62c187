/* The words for a hang that the watchdog has found. */
#ifndef NPUINJECT_MONITOR_HANG_H
#define NPUINJECT_MONITOR_HANG_H

#include "core/streams.h"

/* Of the streams that are marked as stuck; `first` is one of them, or NULL when only a call is. */
void hang_report(const struct stream *first);

#endif
