#include "import/tensors.h"

#include <inttypes.h>

#include "cann/acl_types.h"

static const char *const type_names[] = {
#define DATA_TYPE(constant, name, bits) [constant] = name,
#include "cann/data_types.def"
};

static void spell_shape(struct obstack *text, struct trace_tensor tensor)
{
	if (!tensor.rank)
		obstack_printf(text, SCALAR_SHAPE);
	for (int64_t axis = 0; axis < tensor.rank; axis++)
		obstack_printf(text, "%s%" PRId64, axis ? "," : "", tensor.dimensions[axis]);
}

/* A type from a later CANN keeps its number, which still tells it from the others. */
static void spell_type(struct obstack *text, struct trace_tensor tensor)
{
	if ((uint64_t)tensor.type < ARRAY_SIZE(type_names) && type_names[tensor.type])
		obstack_printf(text, "%s", type_names[tensor.type]);
	else if (tensor.type != TRACE_TENSOR_UNKNOWN)
		obstack_printf(text, "type%" PRId64, tensor.type);
}

static const char *spell_each(struct index *texts, struct obstack *pool,
			      const struct trace_shapes *shapes,
			      void (*spell)(struct obstack *text, struct trace_tensor tensor))
{
	const int64_t *next = shapes->values;
	struct obstack text;
	const char *unique;

	pool_open(&text);
	for (uint32_t at = 0; at < shapes->tensor_count; at++) {
		if (at)
			obstack_1grow(&text, ';');
		spell(&text, trace_next_tensor(&next));
	}
	unique = index_text(texts, pool, pool_finish_text(&text));
	pool_close(&text);
	return unique;
}

struct tensors tensors_spell(struct index *texts, struct obstack *pool,
			     const struct trace_shapes *shapes)
{
	if (!shapes->tensor_count)
		return (struct tensors){ 0 };
	return (struct tensors){ spell_each(texts, pool, shapes, spell_shape),
				 spell_each(texts, pool, shapes, spell_type) };
}
