/* Sorts a run's calls into the profile's groups, for the groupings that rows cannot give. */
#ifndef NPUINJECT_IMPORT_GROUP_H
#define NPUINJECT_IMPORT_GROUP_H

#include "base/map.h"
#include "import/profile.h"

struct grouper {
	struct profile *profile;
	struct symbols symbols;
	struct ranges ranges;
	struct index texts;
	struct index groups;
	struct index portions;

	/* For the file being read. */
	const struct process *process;
	struct trace_reader *reader;
	struct map groups_by_id;
	bool benched;
	bool host_only;
};

void grouper_open(struct grouper *grouper, struct profile *profile);
void grouper_begin_file(struct grouper *grouper, const struct process *process,
			struct trace_reader *reader);

/* `kernel` is NULL unless the call is a launch that has a row. */
void grouper_add(struct grouper *grouper, const struct trace_event *event,
		 const struct kernel *kernel, double host_us, const struct sample *sample);

void grouper_close(struct grouper *grouper);

#endif
