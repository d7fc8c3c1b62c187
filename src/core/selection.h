#ifndef NPUINJECT_CORE_SELECTION_H
#define NPUINJECT_CORE_SELECTION_H

#include "core/binaries.h"
#include "core/thread.h"

/* Counts a launch of the kernel, and says whether --kernel, --exclude, --range and --skip let it
 * through. */
bool selection_admits(struct thread *thread, struct kernel *kernel);

/* The same without --skip, and without counting. */
bool selection_wants(struct thread *thread, struct kernel *kernel);

/* A graph is wanted when one of its kernels is. */
void selection_adopt(struct kernel *whole, struct kernel *part);

/* --count limits the launches that get device work, so give a turn back when none was done. */
bool selection_take_turn(struct kernel *kernel);
void selection_return_turn(struct kernel *kernel);

#endif
