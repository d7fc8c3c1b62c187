#include "import/intake.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct place {
	struct kernel *kernel; /* NULL when the globs leave it out */
	size_t row;
};

void intake_open(struct intake *intake, struct profile *profile, const char *path,
		 const char *globs)
{
	*profile = (struct profile){ .globs = globs };
	*intake = (struct intake){ .profile = profile, .path = path };
	pool_open(&profile->run.pool);
	profile->run.path = pool_text(&profile->run.pool, path);
}

void intake_close(struct intake *intake)
{
	index_release(&intake->texts);
	index_release(&intake->rows);
}

bool intake_refuse(struct intake *intake, const char *format, ...)
{
	struct run *run = &intake->profile->run;
	va_list values;

	if (run->refusal)
		return false;
	obstack_printf(&run->pool, "cannot read %s: ", intake->path);
	va_start(values, format);
	obstack_vprintf(&run->pool, format, values);
	va_end(values);
	run->refusal = pool_finish_text(&run->pool);
	return false;
}

const char *intake_text(struct intake *intake, const char *text)
{
	return index_text(&intake->texts, &intake->profile->run.pool, text);
}

void intake_condition(struct intake *intake, const char **condition, const char *name,
		      const char *value)
{
	if (!*condition) {
		*condition = intake_text(intake, value);
	} else if (value && strcmp(*condition, value) != 0) {
		run_warn(&intake->profile->run, "%s differs from the others in %s: %s, not %s.",
			 intake->path, name, value, *condition);
		intake->profile->mixed = true;
	}
}

static struct kernel *find_kernel(struct intake *intake, const struct row_identity *identity)
{
	struct profile *profile = intake->profile;
	const char *symbol = identity->symbol ?: "";
	struct trace_kernel *definition = allocate(1, sizeof(*definition) + strlen(symbol) + 1);
	struct trace_binary binary = { .hash = identity->binary };
	struct kernel *kernel;

	definition->tiling_key = identity->tiling_key;
	definition->has_tiling_key = identity->has_tiling_key;
	memcpy(definition->name, symbol, strlen(symbol) + 1);
	kernel = kernel_find(&profile->kernels, &profile->run.pool, definition,
			     identity->has_binary ? &binary : NULL, identity->case_name);
	free(definition);
	kernel->op = identity->op ?: kernel->op;
	kernel->varied |= identity->varied;
	kernel->blocks_varied |= identity->blocks_varied;
	return kernel_matches(profile->globs, kernel) ? kernel : NULL;
}

struct kernel_row *intake_row(struct intake *intake, const struct row_identity *identity)
{
	struct obstack *pool = &intake->profile->run.pool;
	struct row_identity own = *identity;
	const uint64_t key[] = {
		(uintptr_t)(own.symbol = intake_text(intake, own.symbol)),
		(uintptr_t)(own.case_name = intake_text(intake, own.case_name)),
		(uintptr_t)(own.tensors.shapes = intake_text(intake, own.tensors.shapes)),
		(uintptr_t)(own.tensors.types = intake_text(intake, own.tensors.types)),
		own.key,
		own.tiling_key,
		own.binary,
		own.has_tiling_key + 2U * own.has_binary,
	};
	struct index_entry *entry = index_find(&intake->rows, pool, key, sizeof(key));
	struct place *place = entry->value;

	if (!place) {
		place = entry->value = pool_allocate(pool, sizeof(*place));
		own.op = intake_text(intake, own.op);
		place->kernel = find_kernel(intake, &own);
		if (!place->kernel)
			return NULL;
		place->row = place->kernel->rows.count;
		*VECTOR_ADD(&place->kernel->rows) = (struct kernel_row){
			.key = own.key,
			.first_ns = intake->rows.count,
			.tensors = own.tensors,
			.timing = allocate(1, sizeof(struct timing)),
		};
	}
	return place->kernel ? &place->kernel->rows.items[place->row] : NULL;
}

struct stored_times *timing_store(struct timing *timing, const struct stored_times *times)
{
	struct stored_times *stored = timing->stored;

	if (!stored) {
		stored = timing->stored = allocate(1, sizeof(*stored));
		*stored = *times;
		return stored;
	}
	stored->total += times->total;
	stored->min = fmin(stored->min, times->min);
	stored->max = fmax(stored->max, times->max);
	stored->median = stored->p95 = NAN;
	return stored;
}
