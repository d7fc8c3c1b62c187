/* Keeps a chunk of the trace ready: providing one would stall a launch for a millisecond. */
#ifndef NPUINJECT_MONITOR_SPARE_H
#define NPUINJECT_MONITOR_SPARE_H

void spare_order(void);

#endif
