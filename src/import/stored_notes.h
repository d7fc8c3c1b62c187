/* What a JSON report holds beside its rows: busy shares, kernels' messages and check's counts. */
#ifndef NPUINJECT_IMPORT_STORED_NOTES_H
#define NPUINJECT_IMPORT_STORED_NOTES_H

#include "import/json_object.h"

void read_stored_notes(struct object report);

#endif
