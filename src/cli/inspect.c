/* `npuinject inspect`: what the runtime's loader would make of a kernel object. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/command.h"
#include "object/object.h"
#include "output/json.h"
#include "output/text.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
};

struct settings {
	enum format format;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, format, "format", CHOICE,
	     .choices = (const char *const[]){ "text", "json", NULL }, .help = "text by default"),
	{ 0 },
};

/* The vendor does not publish these flags: they are those seen in real objects. */
static const struct {
	uint16_t machine;
	uint32_t flags;
	const char *name;
} architectures[] = {
	{ EM_ASCEND, 0x860000, "dav-c100" },
	{ EM_ASCEND, 0x930000, "dav-c220-vec" },
	{ EM_ASCEND, 0x940000, "dav-c220-cube" },
	{ EM_ASCEND, 0x950000, "dav-m300" },
	{ EM_X86_64, 0, "x86_64" },
	{ EM_AARCH64, 0, "aarch64" },
};

static const char *const core_type_names[] = {
	[CORE_AICORE] = "aicore",
	[CORE_CUBE] = "cube",
	[CORE_VECTOR] = "vector",
	[CORE_MIX] = "mix",
};

static const char *const role_names[] = {
	"unstated", "tensor", "input", "output",	   "workspace",	   "log",   "mc2-context",
	"tiling",   "l1",     "l2",    "overflow-address", "ffts-address", "shape",
};

/* By bit of enum object_flag. */
static const char *const need_names[] = { "printf", "ffts-address", "l2-hint", "simt-printf",
					  "assert" };

struct inspection {
	const char *path;
	void *bytes;
	size_t size;
	struct object object;
	struct obstack *pool;
	const char *needs[ARRAY_SIZE(need_names)];
	size_t need_count;
	const char *problems[OBJECT_KEPT_PROBLEMS + 1];
	size_t problem_count;
};

/* Read, not mapped: a compiler may be rewriting the file. */
static void read_file(struct inspection *inspection)
{
	const char *path = inspection->path;
	int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat facts;
	ssize_t got;

	if (file < 0 || fstat(file, &facts))
		refuse("cannot read %s: %s", path, strerror(errno));
	if (!S_ISREG(facts.st_mode))
		refuse("cannot read %s: it is not a regular file", path);
	if (facts.st_size > (off_t)OBJECT_MAX_MIB << 20)
		refuse("cannot read %s: it exceeds the limit of %d MiB", path, OBJECT_MAX_MIB);
	inspection->bytes = allocate((size_t)facts.st_size + 1, 1);
	while ((got = read(file, (char *)inspection->bytes + inspection->size,
			   (size_t)facts.st_size - inspection->size)) > 0)
		inspection->size += (size_t)got;
	if (got < 0)
		refuse("cannot read %s: %s", path, strerror(errno));
	close(file);
}

static void list_needs_and_problems(struct inspection *inspection)
{
	const struct object *object = &inspection->object;
	size_t kept = MIN_OF(object->problem_count, OBJECT_KEPT_PROBLEMS);

	for (size_t bit = 0; bit < ARRAY_SIZE(need_names); bit++)
		if (object->flags >> bit & 1)
			inspection->needs[inspection->need_count++] = need_names[bit];
	for (size_t i = 0; i < kept; i++)
		inspection->problems[inspection->problem_count++] = object->problems[i];
	if (kept < object->problem_count)
		inspection->problems[inspection->problem_count++] =
			pool_format(inspection->pool, "and %zu more", object->problem_count - kept);
}

static const char *architecture(const struct object *object)
{
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++)
		if (architectures[i].machine == object->machine &&
		    architectures[i].flags == object->machine_flags)
			return architectures[i].name;
	return NULL;
}

static const char *argument_roles(struct obstack *pool, const struct object_kernel *kernel)
{
	for (size_t i = 0; i < kernel->argument_count; i++) {
		unsigned role = kernel->arguments[i].role;

		if (i)
			obstack_1grow(pool, ',');
		if (role < ARRAY_SIZE(role_names))
			obstack_printf(pool, "%s", role_names[role]);
		else
			obstack_printf(pool, "%u", role);
	}
	return pool_finish_text(pool);
}

static void describe_kernel(struct row *row, const void *item, const void *context)
{
	const struct inspection *inspection = context;
	const struct object_kernel *kernel = item;
	struct obstack *pool = inspection->pool;

	row_add(row, "name", "Kernel", TEXT_VALUE(kernel->name));
	row_add(row, "tiling_key", NULL, VALUE_IF(kernel->keyed, COUNT_VALUE(kernel->tiling_key)));
	row_add(row, NULL, "Key", VALUE_IF(kernel->keyed, DIGITS_VALUE(kernel->tiling_key)));
	row_add(row, "core_type", "Core", TEXT_VALUE(core_type_names[kernel->core_type]));
	row_add_spare(row, "ratio", "Ratio", 2,
		      VALUE_IF(kernel->cube_ratio || kernel->vector_ratio,
			       TEXT_VALUE(pool_format(pool, "%u:%u", kernel->cube_ratio,
						      kernel->vector_ratio))));
	row_add(row, "code_bytes", "Code", BYTES_VALUE(kernel->code_bytes));
	row_add_spare(row, "parameters", "Parameters", 3,
		      VALUE_IF(kernel->has_parameters, COUNT_VALUE(kernel->parameter_count)));
	row_add(row, "parameter_bytes", NULL,
		VALUE_IF(kernel->has_parameters, BYTES_VALUE(kernel->parameter_bytes)));
	row_add(row, "parameter_limit", NULL, COUNT_VALUE(kernel->parameter_limit));
	row_add_spare(row, "roles", "Argument roles", 1,
		      VALUE_IF(kernel->argument_count, TEXT_VALUE(argument_roles(pool, kernel))));
}

static void write_json(const struct inspection *inspection, const struct table *kernels)
{
	const struct object *object = &inspection->object;
	struct json json;

	json_open(&json, stdout);
	json_put(&json, "schema", COUNT_VALUE(1));
	json_put(&json, "file", TEXT_VALUE(inspection->path));
	json_put(&json, "bytes", BYTES_VALUE(inspection->size));
	json_put(&json, "hash", HEX_VALUE(hash_bytes(inspection->bytes, inspection->size), 16));
	json_put(&json, "architecture", TEXT_VALUE(architecture(object)));
	json_put(&json, "elf_machine", COUNT_VALUE(object->machine));
	json_put(&json, "elf_flags", COUNT_VALUE(object->machine_flags));
	json_put_texts(&json, "needs", inspection->needs, inspection->need_count);
	json_put(&json, "loadable", FLAG_VALUE(object->loadable));
	json_put_texts(&json, "problems", inspection->problems, inspection->problem_count);
	json_put_table(&json, "kernels", kernels);
	json_close(&json);
}

static void write_text(const struct inspection *inspection, const struct table *kernels)
{
	const struct object *object = &inspection->object;
	const struct page page = { stdout, write_folded_line };
	const char *name = architecture(object);

	if (!name)
		name = pool_format(inspection->pool, "ELF machine %#x with flags %#x",
				   object->machine, object->machine_flags);
	page_say(&page, "%s: %zu kernel%s for %s%s, %zu bytes, hash %016" PRIx64, inspection->path,
		 kernels->count, kernels->count == 1 ? "" : "s", name,
		 object->host_code ? " (host code)" : "", inspection->size,
		 hash_bytes(inspection->bytes, inspection->size));
	for (size_t i = 0; i < inspection->need_count; i++)
		printf("%s%s%s", i ? ", " : "Needs from the runtime: ", inspection->needs[i],
		       i + 1 == inspection->need_count ? "\n" : "");
	if (kernels->count)
		putchar('\n');
	table_write_text(kernels, stdout);

	if (inspection->problem_count)
		printf("\nNot all of it could be read%s:\n",
		       object->loadable ? "" : ", and it is not fit to load");
	for (size_t i = 0; i < inspection->problem_count; i++)
		page_say(&page, "- %s", inspection->problems[i]);
}

static int inspect(const struct command *command, int argc, char **argv)
{
	struct settings settings = { FORMAT_TEXT };
	struct obstack pool;
	struct inspection inspection = {
		.path = parse_arguments(command, argc, argv, &settings).operands[0],
		.pool = &pool,
	};
	struct object *object = &inspection.object;
	struct table kernels;

	read_file(&inspection);
	if (!object_read(object, inspection.bytes, inspection.size))
		refuse("cannot read %s as a kernel object: %s", inspection.path,
		       object->problems[0]);
	if (object->machine != EM_ASCEND && (!object->host_code || object->needs_host))
		refuse("cannot read %s as a kernel object: it is neither for an Ascend device nor "
		       "built by npuinject-cc --arch sim",
		       inspection.path);

	pool_open(&pool);
	list_needs_and_problems(&inspection);
	kernels = TABLE_OF(object->kernels, object->kernel_count, describe_kernel, &inspection);
	if (settings.format == FORMAT_JSON)
		write_json(&inspection, &kernels);
	else
		write_text(&inspection, &kernels);
	close_output(stdout, NULL);

	pool_close(&pool);
	object_release(object);
	free(inspection.bytes);
	return STATUS_FINE;
}

const struct command inspect_command = {
	.name = "inspect",
	.operands = "OBJECT",
	.summary = "List the kernels in a kernel object",
	.flags = flags,
	.least_operands = 1,
	.most_operands = 1,
	.run = inspect,
};
