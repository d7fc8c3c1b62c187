/* Which of an autotuner's candidates it chose. docs/formats.md gives the rules. */
#ifndef NPUINJECT_IMPORT_CHOICE_H
#define NPUINJECT_IMPORT_CHOICE_H

#include "import/kernel.h"

/* Sets each row's choice, after kernel_set_finish(). */
void mark_choices(struct kernel_set *set);

/* Where several reports disagree on a choice, leaves only the one that was launched most. */
void reconcile_choices(struct kernel_set *set);

#endif
