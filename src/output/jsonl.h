#ifndef NPUINJECT_OUTPUT_JSONL_H
#define NPUINJECT_OUTPUT_JSONL_H

#include <stdio.h>

#include "import/run.h"

/* An object for each process, for each of its calls, and for each warning. Stops if `out` fails. */
void export_jsonl(struct run *run, FILE *out);

struct row;
void describe_memory(struct row *row, const struct trace_memory_call *call);

#endif
