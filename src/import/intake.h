/* Fills a profile from files that are no traces: JSON reports, and msprof's tables. */
#ifndef NPUINJECT_IMPORT_INTAKE_H
#define NPUINJECT_IMPORT_INTAKE_H

#include "import/profile.h"

struct intake {
	struct profile *profile;
	const char *path; /* of the file being read */
	struct index texts;
	struct index rows;
};

/* The texts are copied, and may be NULL. */
struct row_identity {
	const char *symbol;
	const char *op;
	const char *case_name;
	struct tensors tensors;
	uint64_t key;
	uint64_t tiling_key;
	uint64_t binary;
	bool has_tiling_key;
	bool has_binary;
	bool varied;
	bool blocks_varied;
};

void intake_open(struct intake *intake, struct profile *profile, const char *path,
		 const char *globs);
void intake_close(struct intake *intake);

/* Says why the file cannot be read, unless there is a reason already. Returns false. */
bool intake_refuse(struct intake *intake, const char *format, ...) PRINTF_LIKE(2, 3);

const char *intake_text(struct intake *intake, const char *text);

/* Sets one of the profile's conditions, and warns when an earlier file had another value. */
void intake_condition(struct intake *intake, const char **condition, const char *name,
		      const char *value);

/* NULL when the globs leave it out. The row has a timing, and lasts until the next call. */
struct kernel_row *intake_row(struct intake *intake, const struct row_identity *identity);

/* Adds the statistics of further samples. Their runs are for the caller to add. */
struct stored_times *timing_store(struct timing *timing, const struct stored_times *times);

/* Each adds a file's text to the profile. A table joins the last of `stored_runs`. */
bool baseline_read(struct intake *intake, const char *text);
bool msprof_read(struct intake *intake, const char *text);

#endif
