/* The tensors of a launch, in words. */
#ifndef NPUINJECT_IMPORT_TENSORS_H
#define NPUINJECT_IMPORT_TENSORS_H

#include "import/index.h"
#include "trace/reader.h"

#define SCALAR_SHAPE "()"

/*
 * "8,2048;8,2048" and "float16;float16". What is not known of a tensor is an empty field, and both
 * are NULL without tensors.
 */
struct tensors {
	const char *shapes;
	const char *types;
};

/* For people, to whom one unknown tensor would look like none. */
static inline const char *tensors_shown_shapes(const struct tensors *tensors)
{
	return tensors->shapes && !*tensors->shapes ? "?" : tensors->shapes;
}

/* The texts are the index's. */
struct tensors tensors_spell(struct index *texts, struct obstack *pool,
			     const struct trace_shapes *shapes);

#endif
