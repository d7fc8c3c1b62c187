/* What the name of a prebuilt kernel says. */
#ifndef NPUINJECT_IMPORT_OPERATOR_H
#define NPUINJECT_IMPORT_OPERATOR_H

#include "import/memory.h"

struct operator_name {
	const char *op; /* NULL when the name has none of the vendor's forms */
	/* These are empty where the name has none. */
	const char *hash; /* its start */
	const char *mode; /* such as high_performance */
	const char *key;  /* the tiling key, as the name spells it */
};

struct operator_name operator_name_parse(struct obstack *pool, const char *symbol);

#endif
