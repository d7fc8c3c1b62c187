/* What launchers tell the processes of a job. */
#ifndef NPUINJECT_BASE_JOB_H
#define NPUINJECT_BASE_JOB_H

#include <stdbool.h>
#include <stdint.h>

enum {
	JOB_ID_SIZE = sizeof("job-0123456789abcdef")
};

struct launcher_place {
	int32_t rank;
	int32_t ranks;
};

/* From the launchers' usual variables, which a worker may set for itself; -1 when there is none. */
struct launcher_place job_place(void);

/* Whether it is the same in a later job, as when torchrun is given the same address again. */
enum job_id_kind {
	JOB_ID_NONE,
	JOB_ID_REUSED,
	JOB_ID_UNIQUE,
};

/* The same on all hosts. It comes from the name if there is one, else from a job of several. */
enum job_id_kind job_id(const char *name, char id[static JOB_ID_SIZE]);

#endif
