/* A thresholds file: by how much the kernels that match a pattern may slow down. */
#ifndef NPUINJECT_IMPORT_THRESHOLDS_H
#define NPUINJECT_IMPORT_THRESHOLDS_H

#include "import/kernel.h"

/* A change matters when it is over both. */
struct threshold {
	double percent;
	double us;
	bool ignored;
};

struct threshold_rule {
	const char *pattern;
	bool is_of_case;
	bool used;
	size_t line;
	struct threshold threshold; /* NAN for what the line leaves as it is */
};

/* A zeroed one has no rules. */
struct thresholds {
	struct threshold usual;
	const char *path;
	char *text; /* which the patterns point into */
	VECTOR(struct threshold_rule) rules;
};

/* Returns NULL, or a message to be freed. Release them either way. */
char *thresholds_read(struct thresholds *thresholds, const char *path);
void thresholds_release(struct thresholds *thresholds);

/* Applies every rule that matches, in their order, and marks them as used. */
struct threshold threshold_of(const struct thresholds *thresholds, const struct kernel *kernel);

/* A decimal number that is not negative, then the unit, which need not be there if `optional`. */
bool parse_amount(const char *text, const char *unit, bool optional, double *amount);

#endif
