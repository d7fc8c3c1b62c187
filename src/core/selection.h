#ifndef NPUINJECT_CORE_SELECTION_H
#define NPUINJECT_CORE_SELECTION_H

#include "core/binaries.h"
#include "core/thread.h"

/* Counts a launch of the kernel, and says whether the options that select let it through. */
bool selection_admits(struct thread *thread, struct kernel *kernel);

/* The same without --skip and --skip-first, and without counting. */
bool selection_wants(struct thread *thread, struct kernel *kernel);

/* A graph is wanted when one of its kernels is. */
void selection_adopt(struct kernel *whole, struct kernel *part);

/*
 * --count and --first limit the launches that get device work, so give a turn back when none was
 * done.
 */
bool selection_take_turn(struct kernel *kernel);
void selection_return_turn(struct kernel *kernel);

/* Whether a launch of this thread has used up --first. */
bool selection_had_last_turn(void);

#endif
