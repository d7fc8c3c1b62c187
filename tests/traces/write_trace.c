/*
 * Writes a trace through the real writer, so that a test can choose every value in it.
 * Usage: write_trace FOLDER [REPETITION] <SCRIPT
 *
 *	fact KEY VALUE
 *	launch NAME [FIELD=NUMBER...]	with the fields below; %xx in NAME is that byte
 *	replay NAME [FIELD=NUMBER...]	a sample that is no launch
 *	bench NAME [FIELD=NUMBER...]	how the row went
 *	tensors [TYPE:8,2048 TYPE: ?...]	of what follows: a matrix, a scalar, an unknown one
 *	case [NAME]
 *	push NAME [DOMAIN]		starts a range
 *	pop
 *	call API [FIELD=NUMBER...]	one of `calls` below
 *	machine HOST [FIELD=NUMBER...]	a tick is a nanosecond, and the process exits at `host`
 *	lose				counts a launch as lost
 *	die				ends without marking the exit
 */
#include <err.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/options.h"
#include "trace/folder.h"
#include "trace/writer.h"

#define FIELDS(X)                                                                       \
	X(key, 0)                                                                       \
	X(binary, 1)                                                                    \
	X(role, TRACE_ROLE_PROGRAM)                                                     \
	X(blocks, 8)                                                                    \
	X(device, 0)                                                                    \
	X(stream, 1)                                                                    \
	X(arg, 0)		     /* the second argument; the first is an address */ \
	X(ticks, 1000)		     /* on the host */                                  \
	X(ns, 0)		     /* on the device; with it comes a sample */        \
	X(outcome, OUTCOME_MEASURED) /* with any other comes a sample too */            \
	X(stop, STOP_PRECISE)                                                           \
	X(snapshot, SNAPSHOT_ALL)                                                       \
	X(flags, 0)                                                                     \
	X(at, 0)     /* the microsecond it opens in; by default after all others */     \
	X(host, 0)   /* the microsecond of the call, on a `machine` */                  \
	X(every, 0)  /* microseconds between those of several */                        \
	X(thread, 0) /* of the THREADS */                                               \
	X(bytes, 0)                                                                     \
	X(pid, 1)                                                                       \
	X(rank, UINT64_MAX)                                                             \
	X(times, 1)   /* how many launches, which take turns among: */                  \
	X(kernels, 1) /* NAME, NAME1, NAME2... */                                       \
	X(args, 1)    /* arg, arg + 1, arg + 2... */

struct fields {
#define X(name, initial) uint64_t name;
	FIELDS(X)
#undef X
};

enum {
	THREADS = 4,
	FIRST_TICK = 1
};

static const struct {
	const char *api;
	enum trace_type type;
	uint8_t action;
} calls[] = {
	{ "aclrtLaunchKernel", TRACE_LAUNCH, 0 },
	{ "aclrtSynchronizeStream", TRACE_STREAM_CALL, TRACE_STREAM_SYNC },
	{ "aclrtStreamWaitEvent", TRACE_STREAM_CALL, TRACE_STREAM_ORDER },
	{ "aclrtRecordEvent", TRACE_STREAM_CALL, TRACE_STREAM_ORDER },
	{ "aclrtMemcpy", TRACE_MEMORY_CALL, TRACE_COPY },
	{ "aclrtMemcpyAsync", TRACE_MEMORY_CALL, TRACE_COPY },
	{ "aclrtMalloc", TRACE_MEMORY_CALL, TRACE_ALLOCATE },
	{ "HcclAllReduce", TRACE_COLLECTIVE, TRACE_COLLECT }, /* `arg` is its sequence */
	{ "aclrtFree", TRACE_MEMORY_CALL, TRACE_FREE },
};

static struct trace_cursor cursors[THREADS], *cursor = cursors;

static struct {
	char host[sizeof(((struct trace_header *)0)->host)];
	struct fields fields;
} machine;

static struct {
	int64_t values[256];
	size_t used;
	uint32_t count;
} tensors;

static struct trace_range open_ranges[256]; /* the first stands for none */
static size_t depth;

/* The id of what has this key. False when it is new, and so has to be defined. */
static bool find_id(enum trace_type type, uint64_t key, uint32_t *id)
{
	static struct map ids;
	static uint32_t counts[TRACE_THREAD];

	*id = (uint32_t)map_get(&ids, type, key);
	if (*id)
		return true;
	*id = ++counts[type];
	map_put(&ids, type, key, *id);
	return false;
}

static uint32_t define_kernel(const char *stem, uint64_t number, const struct fields *fields)
{
	struct trace_binary binary = { .hash = fields->binary };
	struct trace_kernel kernel = { .tiling_key = fields->key,
				       .has_tiling_key = 1,
				       .role = (uint8_t)fields->role };
	char name[TRACE_LONGEST_NAME];
	size_t size = (size_t)snprintf(name, sizeof(name), "%s%.0" PRIu64, stem, number) + 1;

	if (!find_id(TRACE_BINARY, binary.hash, &binary.id))
		trace_define(TRACE_BINARY, &binary, sizeof(binary), "", 1);
	kernel.binary = binary.id;
	if (!find_id(TRACE_KERNEL,
		     hash_bytes(name, size) + hash_term(fields->key, 0) + hash_term(binary.id, 1),
		     &kernel.id))
		trace_define(TRACE_KERNEL, &kernel, sizeof(kernel), name, size);
	return kernel.id;
}

static uint32_t define_stream(const struct fields *fields)
{
	struct trace_stream stream = { .device = (int32_t)fields->device,
				       .runtime_id = (int32_t)fields->stream };

	if (!find_id(TRACE_STREAM, fields->device << 32 | fields->stream, &stream.id))
		trace_define(TRACE_STREAM, &stream, sizeof(stream), NULL, 0);
	return stream.id;
}

static uint32_t define_signature(uint32_t kernel, uint64_t argument, bool kept)
{
	uint64_t words[] = { 0, argument };
	size_t bytes = tensors.used * sizeof(tensors.values[0]);
	struct trace_signature signature = {
		.kernel = kernel,
		.signature = (uint32_t)(hash_term(argument, 1) +
					(bytes ? hash_bytes(tensors.values, bytes) : 0)) |
			     1,
		.argument_bytes = sizeof(words),
		.address_words = 1,
		.word_count = ARRAY_SIZE(words)
	};

	if (kept)
		trace_define(TRACE_SIGNATURE, &signature, sizeof(signature), words, sizeof(words));
	if (kept && tensors.count)
		trace_define(TRACE_SHAPES,
			     &(struct trace_shapes){ .kernel = kernel,
						     .signature = signature.signature,
						     .tensor_count = tensors.count },
			     sizeof(struct trace_shapes), tensors.values, bytes);
	return signature.signature;
}

static uint64_t call_start(const struct fields *fields, uint64_t turn)
{
	return *machine.host ? FIRST_TICK + (fields->host + turn * fields->every) * 1000
			     : clock_ticks();
}

static void *reserve(size_t bytes)
{
	void *record = trace_reserve(cursor, bytes);

	if (!record)
		errx(1, "no room");
	return record;
}

static void write_bench(struct trace_launch launch, const struct fields *fields)
{
	struct trace_bench *record = reserve(sizeof(*record));

	*record = (struct trace_bench){ .kernel = launch.kernel,
					.blocks = launch.blocks,
					.signature = launch.signature,
					.stop = (uint8_t)fields->stop,
					.snapshot = (uint8_t)fields->snapshot,
					.clear_wanted = !!(fields->flags & SAMPLE_CLEAR_WANTED),
					.warm_ups = 8,
					.snapshot_bytes = 1 << 20,
					.restored_bytes = 4096 };
	trace_publish(&record->head, TRACE_HEAD(TRACE_BENCH, sizeof(*record), 0));
}

static void write_launch(enum trace_type type, struct trace_launch launch,
			 const struct fields *fields, uint64_t turn)
{
	static uint64_t now_us = 1000000;
	bool timed = fields->ns || fields->outcome != OUTCOME_MEASURED;
	size_t bytes = timed ? sizeof(struct trace_timed_launch) : sizeof(launch);
	struct trace_launch *record = reserve(bytes);
	uint64_t us = fields->ns / 1000,
		 opened = fields->at ? fields->at + turn * (fields->every ?: us) : now_us;

	*record = launch;
	if (timed)
		((struct trace_timed_launch *)record)->sample = (struct trace_sample){
			.outcome = (uint8_t)fields->outcome,
			.flags = (uint8_t)fields->flags,
			.device_us = (float)fields->ns / 1000,
			.opened_us = opened,
			.closed_us = opened + us,
		};
	now_us = MAX_OF(now_us, opened + us + 1);
	trace_publish(&record->call.head, TRACE_HEAD(timed ? type : TRACE_LAUNCH, bytes, 0));
}

static void write_launches(enum trace_type type, const char *name, const struct fields *fields)
{
	uint32_t *kernels = calloc(fields->kernels, sizeof(*kernels));
	struct trace_launch launch = { .call.ticks = (uint32_t)fields->ticks,
				       .stream = define_stream(fields),
				       .blocks = (uint32_t)fields->blocks };

	if (!kernels)
		err(1, "calloc");
	for (uint64_t turn = 0; turn < fields->times; turn++) {
		uint64_t round = turn / fields->kernels;

		if (!round)
			kernels[turn] = define_kernel(name, turn, fields);
		launch.call.start = call_start(fields, turn);
		launch.kernel = kernels[turn % fields->kernels];
		launch.signature = define_signature(
			launch.kernel, fields->arg + round % fields->args,
			round < MIN_OF(fields->args, (uint64_t)TRACE_SIGNATURES_PER_KERNEL));
		if (type == TRACE_BENCH)
			write_bench(launch, fields);
		else
			write_launch(type, launch, fields, turn);
	}
	free(kernels);
}

static void write_call(const char *api, const struct fields *fields)
{
	struct trace_call call = { .ticks = (uint32_t)fields->ticks,
				   .start = call_start(fields, 0) };
	uint32_t stream = fields->stream ? define_stream(fields) : 0;
	size_t row = 0, bytes;
	struct trace_call *record;

	while (strcmp(calls[row].api, api) != 0)
		if (++row == ARRAY_SIZE(calls))
			errx(1, "bad call %s", api);
	if (calls[row].type == TRACE_STREAM_CALL) {
		record = reserve(bytes = sizeof(struct trace_stream_call));
		*(struct trace_stream_call *)record =
			(struct trace_stream_call){ call, stream, calls[row].action };
	} else if (calls[row].type == TRACE_COLLECTIVE) {
		struct trace_communicator all = { .key = 1 };

		if (!find_id(TRACE_COMMUNICATOR, all.key, &all.id))
			trace_define(TRACE_COMMUNICATOR, &all, sizeof(all), NULL, 0);
		record = reserve(bytes = sizeof(struct trace_collective));
		*(struct trace_collective *)record =
			(struct trace_collective){ call,
						   { all.id, calls[row].action,
						     .sequence = fields->arg },
						   .stream = stream };
	} else {
		record = reserve(bytes = sizeof(struct trace_memory_call));
		*(struct trace_memory_call *)record =
			(struct trace_memory_call){ call, stream, calls[row].action,
						    .address = fields->arg,
						    .bytes = fields->bytes };
	}
	trace_publish(&record->head, TRACE_HEAD(calls[row].type, bytes, row));
}

/* The writer takes these from the real machine, so they are put in afterwards. */
static void move_to_machine(const char *folder)
{
	const uint64_t far = UINT64_C(1) << 62;
	struct trace_header header;
	char pattern[PATH_MAX];
	glob_t found;
	FILE *file;

	snprintf(pattern, sizeof(pattern), "%s/*-%d-*" TRACE_SUFFIX, folder, (int)getpid());
	if (glob(pattern, 0, NULL, &found) ||
	    !(file = fopen(found.gl_pathv[found.gl_pathc - 1], "r+e")) ||
	    !fread(&header, sizeof(header), 1, file) || fseek(file, 0, SEEK_SET))
		err(1, "%s", pattern);
	memcpy(header.host, machine.host, sizeof(header.host));
	header.pid = (uint32_t)machine.fields.pid;
	header.rank = (int32_t)machine.fields.rank;
	header.started_unix_ns = UINT64_C(1800000000) * NS_PER_SECOND;
	header.started = (struct clock_pair){ FIRST_TICK, FIRST_TICK };
	header.calibrated = (struct clock_pair){ FIRST_TICK + far, FIRST_TICK + far };
	header.exited.ticks = header.exited.ns = call_start(&machine.fields, 0);
	if (!fwrite(&header, sizeof(header), 1, file) || fclose(file))
		err(1, "%s", pattern);
	globfree(&found);
}

static char *next_word(void)
{
	return strtok(NULL, " \n");
}

static struct fields read_fields(void)
{
#define X(name, initial) .name = initial,
	struct fields fields = { FIELDS(X) };
#undef X

	for (const char *word; (word = next_word());) {
		int matches = 0;

#define X(name, initial) matches += sscanf(word, #name "=%" SCNu64, &fields.name);
		FIELDS(X)
#undef X
		if (matches != 1)
			errx(1, "bad field %s", word);
	}
	cursor = &cursors[fields.thread % THREADS];
	if (!cursor->tid)
		trace_cursor_assign(cursor, cursors->tid + (uint32_t)fields.thread);
	return fields;
}

static char *decode(char *text)
{
	char *to = text;

	for (const char *from = text; *from; to++) {
		bool coded = *from == '%';

		*to = (char)(coded ? strtol((char[]){ from[1], from[2], 0 }, NULL, 16) : *from);
		from += coded ? 3 : 1;
	}
	*to = '\0';
	return text;
}

static void read_tensors(char *word)
{
	memset(&tensors, 0, sizeof(tensors));
	for (; word; word = next_word(), tensors.count++) {
		int64_t *tensor = tensors.values + tensors.used;

		tensors.used += 2;
		if (*word == '?') {
			tensor[0] = tensor[1] = TRACE_TENSOR_UNKNOWN;
			continue;
		}
		for (tensor[0] = strtol(word, &word, 10); *word && word[1]; tensor[1]++)
			tensors.values[tensors.used++] = strtol(word + 1, &word, 10);
	}
}

static uint32_t define_label(char *text)
{
	struct trace_label label = { 0 };
	size_t size = text ? strlen(decode(text)) + 1 : 0;

	if (text && !find_id(TRACE_LABEL, hash_bytes(text, size), &label.id))
		trace_define(TRACE_LABEL, &label, sizeof(label), text, size);
	return label.id;
}

static void annotate(enum trace_annotation_action action, const struct trace_range *range)
{
	struct trace_annotation *record = reserve(sizeof(*record));

	*record = (struct trace_annotation){ .call.start = clock_ticks(),
					     .action = action,
					     .name = range->name,
					     .domain = range->domain,
					     .range_id = range->id };
	trace_publish(&record->call.head, TRACE_HEAD(TRACE_ANNOTATION, sizeof(*record), 0));
	trace_cursor_set_scope(cursor, cursor->case_name, open_ranges[depth].id);
}

static void push_range(char *name)
{
	struct trace_range *range = &open_ranges[++depth];

	*range = (struct trace_range){ .parent = range[-1].id, .name = define_label(name) };
	range->domain = define_label(next_word());
	if (!find_id(TRACE_RANGE, hash_bytes(range, sizeof(*range)), &range->id))
		trace_define(TRACE_RANGE, range, sizeof(*range), NULL, 0);
	annotate(TRACE_RANGE_START, range);
}

static void obey(char *line)
{
	const char *verb = strtok(line, " \n") ?: "";
	char *name = next_word();
	enum trace_type type = !strcmp(verb, "replay")	? TRACE_REPLAY
			       : !strcmp(verb, "bench") ? TRACE_BENCH
							: TRACE_TIMED_LAUNCH;

	if ((type != TRACE_TIMED_LAUNCH || !strcmp(verb, "launch")) && name) {
		struct fields fields = read_fields();

		write_launches(type, decode(name), &fields);
	} else if (!strcmp(verb, "call") && name) {
		struct fields fields = read_fields();

		write_call(name, &fields);
	} else if (!strcmp(verb, "machine") && name) {
		snprintf(machine.host, sizeof(machine.host), "%s", name);
		machine.fields = read_fields();
	} else if (!strcmp(verb, "tensors")) {
		read_tensors(name);
	} else if (!strcmp(verb, "case")) {
		trace_cursor_set_scope(cursor, define_label(name), cursor->range);
	} else if (!strcmp(verb, "push") && depth + 1 < ARRAY_SIZE(open_ranges)) {
		push_range(name);
	} else if (!strcmp(verb, "pop") && depth) {
		annotate(TRACE_RANGE_END, &open_ranges[depth--]);
	} else if (!strcmp(verb, "fact") && name) {
		trace_define_fact(name, next_word());
	} else if (!strcmp(verb, "lose")) {
		trace_count_loss(true);
	} else if (!strcmp(verb, "die")) {
		_exit(0);
	} else if (*verb) {
		errx(1, "bad line: %s", verb);
	}
}

int main(int argc, char **argv)
{
	struct trace_identity identity = { .folder = argv[1],
					   .run_id = getenv(VARIABLE_RUN_ID) ?: "written",
					   .rank = -1,
					   .repetition = argc > 2 ? strtoul(argv[2], NULL, 10) : 0,
					   .max_bytes = UINT64_MAX };
	char line[2 * TRACE_LONGEST_NAME];

	if (argc < 2 || run_folder_claim(identity.folder, identity.run_id, false) ||
	    trace_open(&identity))
		errx(1, "cannot write a trace there");
	for (size_t api = 0; api < ARRAY_SIZE(calls); api++)
		trace_define(TRACE_API_NAMES,
			     &(struct trace_api_names){ .first = (uint16_t)api, .count = 1 },
			     sizeof(struct trace_api_names), calls[api].api,
			     strlen(calls[api].api) + 1);
	trace_cursor_assign(cursor, (uint32_t)getpid());
	while (fgets(line, sizeof(line), stdin))
		obey(line);
	trace_mark_exit(TRACE_EXITED);
	if (*machine.host)
		move_to_machine(identity.folder);
	return 0;
}
