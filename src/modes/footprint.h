/* Hides what our runtime calls leave in the thread's state: last error, last task, launch notes. */
#ifndef NPUINJECT_MODES_FOOTPRINT_H
#define NPUINJECT_MODES_FOOTPRINT_H

#include "core/call.h"

/* Around each run of our own calls on a thread of the program. */
void footprint_begin(void);
void footprint_end(void);

/* The program's launch has used up the note that it left for it. */
void footprint_launched(void);

/* The program is about to be given an error that a call of ours met first. */
void footprint_owe_error(int error);

mode_hook footprint_answer_last_task;
mode_hook footprint_answer_last_error;
mode_hook footprint_keep_description;

#endif
