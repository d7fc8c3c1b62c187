#ifndef NPUINJECT_IMPORT_STORED_FINDINGS_H
#define NPUINJECT_IMPORT_STORED_FINDINGS_H

#include "import/json_object.h"

/* Adds those of a JSON report to the profile. */
void read_stored_findings(struct object report);

#endif
