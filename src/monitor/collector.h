/* Collects samples as the device finishes them. */
#ifndef NPUINJECT_MONITOR_COLLECTOR_H
#define NPUINJECT_MONITOR_COLLECTOR_H

#include "core/duty.h"

extern struct duty collector_duty;

#endif
