/* What the name of a prebuilt kernel says. */
#ifndef NPUINJECT_IMPORT_OPERATOR_H
#define NPUINJECT_IMPORT_OPERATOR_H

#include "import/memory.h"

struct operator_name {
	const char *op;	   /* NULL when the name has none of the vendor's forms */
	const char *build; /* which build of the operator: the start of its hash, and its mode */
	const char *key;   /* the tiling key as the name spells it, or NULL */
};

struct operator_name operator_name_parse(struct obstack *pool, const char *symbol);

#endif
