/* Explains a task that failed on the device. Until one does, it costs nothing. */
#ifndef NPUINJECT_CORE_FAILURE_H
#define NPUINJECT_CORE_FAILURE_H

/* Once the process has a context, and with no lock held. Further calls do nothing. */
void failures_listen(void);

#endif
