#ifndef NPUINJECT_IMPORT_STORED_GRAPHS_H
#define NPUINJECT_IMPORT_STORED_GRAPHS_H

#include "import/json_object.h"

/* Adds a JSON report's graphs, FFTS+ tasks and cooperating launches to the profile. */
void read_stored_graphs(struct object report);

#endif
