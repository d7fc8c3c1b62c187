/* The background thread, which collects samples as the device finishes them. */
#ifndef NPUINJECT_MONITOR_MONITOR_H
#define NPUINJECT_MONITOR_MONITOR_H

#include <stdbool.h>

bool monitor_start(void);

#endif
