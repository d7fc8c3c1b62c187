/* Findings that no process could write: where one stood when it was killed, and who was missing. */
#ifndef NPUINJECT_IMPORT_INQUEST_H
#define NPUINJECT_IMPORT_INQUEST_H

#include "import/finding.h"

/* After the processes' own findings have been read. A run that went well costs it nothing. */
void inquest_hold(struct findings *findings, struct run *run);

#endif
