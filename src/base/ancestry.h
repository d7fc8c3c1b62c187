#ifndef NPUINJECT_BASE_ANCESTRY_H
#define NPUINJECT_BASE_ANCESTRY_H

#include <sys/types.h>

/* 0 when it has none, or has gone. */
pid_t parent_of(pid_t pid);

#endif
