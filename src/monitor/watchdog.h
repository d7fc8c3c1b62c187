/* --hang-timeout; and the ids of tasks, by which a failure is traced to its launch. */
#ifndef NPUINJECT_MONITOR_WATCHDOG_H
#define NPUINJECT_MONITOR_WATCHDOG_H

/* As recording starts, in a forked child too. It does nothing unless the options ask for it. */
void watchdog_start(void);

#endif
