/* What the metadata records say of a symbol. */
#include "object/metadata.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	DEFAULT_PARAMETER_LIMIT = 128,
	SCHEDULE_MODES = 2,
};

/* The values of META_KERNEL_TYPE. */
enum stated_type {
	STATED_AICORE = 1,
	STATED_CUBE,
	STATED_VECTOR,
	STATED_MIX_LED_BY_CUBE,
	STATED_MIX_LED_BY_VECTOR,
	STATED_CUBE_FALLBACK,
	STATED_VECTOR_FALLBACK,
};

/* A symbol's records by type. Of several of one type the last counts, parameters excepted. */
struct records {
	struct meta_span last[META_SCHEDULE_MODE + 1];
	size_t parameter_count;
};

static const size_t payload_sizes[META_SCHEDULE_MODE + 1] = {
	[META_KERNEL_TYPE] = 4, [META_CROSS_CORE_SYNC] = 4,    [META_RATIO] = 4,
	[META_PARAMETER] = 36,	[META_PARAMETER_SUMMARY] = 12,
};

void object_problem(struct object *object, enum severity severity, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	if (object->problem_count < OBJECT_KEPT_PROBLEMS)
		vsnprintf(object->problems[object->problem_count], sizeof(object->problems[0]),
			  format, values);
	va_end(values);
	object->problem_count++;
	if (severity == REFUSED)
		object->loadable = false;
}

/* The symbol goes last, as it may be too long to fit. */
static void kernel_problem(struct object *object, enum severity severity,
			   const struct object_kernel *kernel, const char *what)
{
	object_problem(object, severity, "%s, in %s", what, kernel->symbols[0].name);
}

/* What is left of a run after its last record: an empty record may pad it. */
static bool is_cut_short(struct meta_span rest)
{
	return rest.size > sizeof(uint32_t) || meta_integer(rest, 2, 2) != 0;
}

static void sort_records(struct object *object, const struct object_kernel *kernel,
			 struct records *records)
{
	struct meta_span rest = kernel->symbols[0].records;
	struct meta_record record;

	while (meta_next(&rest, &record)) {
		if (record.type >= ARRAY_SIZE(records->last))
			continue;
		/* The runtime would read on into whatever follows. */
		if (record.payload.size < payload_sizes[record.type])
			kernel_problem(object, REFUSED, kernel,
				       "a record is too short for its type");
		records->last[record.type] = record.payload;
		records->parameter_count += record.type == META_PARAMETER;
	}
	if (is_cut_short(rest))
		kernel_problem(object, TOLERATED, kernel, "a record overruns its section");
}

static uint32_t record_value(const struct records *records, enum meta_type type)
{
	struct meta_span payload = records->last[type];

	return (uint32_t)meta_integer(payload, 0, MIN_OF(payload.size, sizeof(uint32_t)));
}

static void read_core_type(struct object *object, const struct records *records,
			   struct object_kernel *kernel)
{
	static const enum core_type by_marker[] = {
		[HALF_NONE] = CORE_UNSTATED, [HALF_CUBE] = CORE_CUBE, [HALF_VECTOR] = CORE_VECTOR
	};

	kernel->cross_core_sync = record_value(records, META_CROSS_CORE_SYNC) == 1;
	kernel->core_type = by_marker[kernel->half];
	switch (record_value(records, META_KERNEL_TYPE)) {
	case STATED_AICORE:
		kernel->core_type = CORE_AICORE;
		break;
	case STATED_CUBE:
	case STATED_CUBE_FALLBACK:
		kernel->core_type = CORE_CUBE;
		kernel->half = kernel->cross_core_sync ? HALF_CUBE : HALF_NONE;
		break;
	case STATED_VECTOR:
	case STATED_VECTOR_FALLBACK:
		kernel->core_type = CORE_VECTOR;
		kernel->half = kernel->cross_core_sync ? HALF_VECTOR : HALF_NONE;
		break;
	case STATED_MIX_LED_BY_CUBE:
	case STATED_MIX_LED_BY_VECTOR:
		if (kernel->half == HALF_NONE)
			kernel_problem(
				object, REFUSED, kernel,
				"a mix kernel has neither _mix_aic nor _mix_aiv in its name");
		break;
	default:
		break;
	}
}

static void read_scheduling(struct object *object, const struct records *records,
			    struct object_kernel *kernel)
{
	kernel->cube_ratio = (uint16_t)meta_integer(records->last[META_RATIO], 0, 2);
	kernel->vector_ratio = (uint16_t)meta_integer(records->last[META_RATIO], 2, 2);
	if (MAX_OF(kernel->cube_ratio, kernel->vector_ratio) > 1 &&
	    kernel->cube_ratio * (uint32_t)kernel->vector_ratio != 2)
		kernel_problem(object, REFUSED, kernel, "no chip has this cube to vector ratio");

	kernel->stack_bytes = record_value(records, META_STACK_BYTES);
	kernel->schedule_mode = record_value(records, META_SCHEDULE_MODE);
	if (kernel->schedule_mode >= SCHEDULE_MODES)
		kernel_problem(object, REFUSED, kernel, "the schedule mode is unknown");
}

static void read_key(struct object *object, const struct records *records,
		     struct object_kernel *kernel)
{
	enum entry_state entry = ENTRY_KEYED;

	kernel->tiling_key = tiling_key_of_name(kernel->name);
	if (records->last[META_ENTRY].bytes)
		entry = meta_entry(records->last[META_ENTRY], &kernel->tiling_key);
	if (entry == ENTRY_INVALID)
		kernel_problem(object, REFUSED, kernel, "the entry record is invalid");
	kernel->keyed = entry == ENTRY_KEYED;
}

static bool read_parameters(struct object *object, const struct records *records,
			    struct object_kernel *kernel)
{
	struct meta_span summary = records->last[META_PARAMETER_SUMMARY];
	struct meta_span rest = kernel->symbols[0].records;
	size_t count = meta_integer(summary, 0, 4);
	struct meta_record record;

	if (count && count != records->parameter_count) {
		kernel_problem(object, REFUSED, kernel, "the parameters are not as many as stated");
		return true;
	}
	kernel->has_parameters = summary.bytes != NULL;
	if (!count)
		return true;
	kernel->parameters = calloc(count, sizeof(*kernel->parameters));
	if (!kernel->parameters)
		return false;
	kernel->parameter_count = count;
	kernel->parameter_bytes = meta_integer(summary, 4, 8);

	while (meta_next(&rest, &record)) {
		size_t ordinal = meta_integer(record.payload, 4, 4);

		if (record.type != META_PARAMETER)
			continue;
		if (ordinal >= count) {
			kernel_problem(object, REFUSED, kernel, "a parameter lies past the last");
			continue;
		}
		kernel->parameters[ordinal].offset = (uint32_t)meta_integer(record.payload, 8, 4);
		kernel->parameters[ordinal].size = (uint32_t)meta_integer(record.payload, 12, 4);
	}
	return true;
}

static size_t count_arguments(struct meta_span nested)
{
	struct meta_record record;
	size_t count = 0;

	while (meta_next_nested(&nested, &record))
		count += record.type == META_ARGUMENT;
	return count;
}

/*
 * The runtime adds one for the overflow address, but stops four bytes early: it misses the last
 * argument unless padding follows.
 */
static unsigned parameter_limit(struct meta_span nested)
{
	if (!nested.size)
		return 0;
	nested.size -= MIN_OF(nested.size, 4);
	return (unsigned)count_arguments(nested) + 1;
}

static bool read_arguments(struct object *object, struct meta_span nested,
			   struct object_kernel *kernel)
{
	size_t count = count_arguments(nested);
	struct meta_record record;

	kernel->parameter_limit = kernel->symbols[0].records.bytes ? parameter_limit(nested)
								   : DEFAULT_PARAMETER_LIMIT;
	if (count && !(kernel->arguments = calloc(count, sizeof(*kernel->arguments))))
		return false;
	while (meta_next_nested(&nested, &record))
		if (record.type == META_ARGUMENT && kernel->argument_count < count)
			kernel->arguments[kernel->argument_count++] = (struct kernel_argument){
				.pointer_depth = (uint16_t)meta_integer(record.payload, 4, 2),
				.role = (uint16_t)meta_integer(record.payload, 6, 2),
			};
	if (is_cut_short(nested))
		kernel_problem(object, TOLERATED, kernel, "an argument overruns its record");
	return true;
}

bool describe_symbol(struct object *object, const struct kernel_symbol *symbol,
		     struct object_kernel *kernel)
{
	struct records records = { 0 };

	*kernel = (struct object_kernel){
		.name = strdup(symbol->name),
		.symbols = { *symbol },
		.symbol_count = 1,
		.code_bytes = symbol->code_bytes,
	};
	if (!kernel->name)
		return false;
	kernel->half = strip_mix_marker(kernel->name);

	sort_records(object, kernel, &records);
	read_core_type(object, &records, kernel);
	read_scheduling(object, &records, kernel);
	read_key(object, &records, kernel);
	return read_parameters(object, &records, kernel) &&
	       read_arguments(object, records.last[META_ARGUMENTS], kernel);
}

void release_kernel(struct object_kernel *kernel)
{
	free(kernel->name);
	free(kernel->parameters);
	free(kernel->arguments);
}

void read_object_flags(struct object *object, struct meta_span records)
{
	struct meta_record record;

	while (meta_next(&records, &record)) {
		uint64_t number;

		/* As with the entry record, the runtime does not swap this one. */
		record.payload.big_endian = false;
		number = meta_integer(record.payload, 0, 4);
		if (record.type == META_OBJECT_FLAG && number >= 1 && number <= 32)
			object->flags |= UINT32_C(1) << (number - 1);
	}
	if (is_cut_short(records))
		object_problem(object, TOLERATED, "a record overruns the section " META_SECTION);
}
