/* Answers `npuinject ctl`. */
#ifndef NPUINJECT_MONITOR_CONTROL_H
#define NPUINJECT_MONITOR_CONTROL_H

void control_listen(const char *run_id);

#endif
