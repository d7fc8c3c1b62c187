/* What the processes of a run found wrong, with their stacks named and their repeats added up. */
#ifndef NPUINJECT_IMPORT_FINDING_H
#define NPUINJECT_IMPORT_FINDING_H

#include "import/symbols.h"

struct lines {
	const char **items;
	unsigned count;
};

/* All but the counts are of the first time. Of `record`, the ids and the text mean nothing. */
struct finding {
	const struct trace_finding *record;
	const char *kind;
	const char *message;
	struct lines details;
	const char *kernel; /* NULL: none */
	const char *site;   /* where the program made the call, outside CANN; or NULL */
	struct lines stacks[STACK_ROLES];
	const char *suppressed_by;
	uint32_t pid;
	int32_t rank; /* -1: none; and so for the next two */
	int32_t device;
	int32_t stream;
	uint64_t count;
	uint32_t processes;
	const struct process *latest_process;
};

extern const char *const stack_keys[STACK_ROLES];

/* A zeroed one is empty. Its texts live in the run's pool. */
struct findings {
	VECTOR(struct finding *) shown;
	VECTOR(struct finding *) suppressed;
	VECTOR(struct suppression *) rules;
	uint64_t errors; /* among those shown, repeats apart */
	struct index alike;
	struct index rules_by_text;
	struct symbols symbols;
};

struct suppression {
	const char *rule;
	uint64_t findings;
};

/* Adds those of an open file. */
void findings_read(struct findings *findings, struct run *run, const struct process *process,
		   struct trace_reader *reader);

/* One of an open file, by itself and with no count; NULL if there is none with that id. */
const struct finding *finding_by_id(struct findings *findings, struct run *run,
				    const struct process *process, struct trace_reader *reader,
				    uint32_t id);

/* One that the command has concluded from an open file. Its id is 0. */
void findings_conclude(struct findings *findings, struct run *run, const struct process *process,
		       struct trace_reader *reader, const struct trace_finding *record);

void findings_add(struct findings *findings, struct finding *finding);
void findings_release(struct findings *findings);

static inline bool finding_is_error(const struct finding *finding)
{
	return finding->record->severity == SEVERITY_ERROR;
}

/* What to call the kind, which a later version may have added. */
const char *finding_kind(const struct trace_finding *record);

#endif
