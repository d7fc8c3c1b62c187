#include "core/wreck.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cann/calls.h"
#include "core/memory.h"
#include "core/streams.h"
#include "trace/folder.h"

enum {
	MOST_WORDS = 8192,
	/* Past these, only addresses are shown: the rest is mostly tiling data. */
	PLAIN_WORDS = 16,
	MOST_LINES = 48,
	PIECE_BYTES = 1 << 20,
};

struct wreck {
	int32_t device;
	uint64_t on_device; /* where the arguments lie */
	size_t bytes;
	size_t count;
	size_t stale; /* the first word that points into freed memory, from 1 */
	struct freed_allocation freed;
	uint32_t stacks[STACK_ROLES];
	uint64_t words[MOST_WORDS];
	char piece[PIECE_BYTES];
};

static int copy_beside_captures(void *to, uint64_t from, size_t bytes)
{
	struct relaxation relaxation = cann_relax(any_capture_is_open());
	int error = cann_copy(to, (const void *)from, bytes, ACL_MEMCPY_DEVICE_TO_HOST);

	cann_end_relaxation(relaxation);
	return error;
}

/* A copy needs a context, which the thread that we are called on may not have. */
static int fetch(const struct wreck *wreck, void *to, uint64_t from, size_t bytes)
{
	aclrtContext own = NULL, borrowed = NULL;
	int32_t device = -1;
	int error;

	if (!cann_current_context(&own) && own)
		cann_current_device(&device);
	for (const struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->alive && stream->context->device == wreck->device &&
		    device != wreck->device)
			borrowed = stream->context->handle;
	if (borrowed && (error = cann_set_context(borrowed)))
		return error;
	error = copy_beside_captures(to, from, bytes);
	if (borrowed && own)
		cann_set_context(own);
	return error;
}

static bool is_freed(uint64_t word, struct freed_allocation *freed)
{
	struct allocation live;

	return !memory_find(word, &live) && memory_find_freed(word, freed);
}

struct wreck *wreck_recover(const rtExceptionInfo_t *failure)
{
	const rtExceptionArgsInfo_t *core = &failure->expandInfo.u.aicoreInfo.exceptionArgs;
	const rtAicpuExDetailInfo_t *cpu = &failure->expandInfo.u.aicpuInfo;
	bool on_cpu = failure->expandInfo.type == RT_EXCEPTION_AICPU;
	struct wreck *wreck = on_cpu || failure->expandInfo.type == RT_EXCEPTION_AICORE
				      ? calloc(1, sizeof(*wreck))
				      : NULL;

	if (!wreck)
		return NULL;
	wreck->device = (int32_t)failure->deviceid;
	wreck->on_device = (uintptr_t)(on_cpu ? cpu->argAddr : core->argAddr);
	wreck->bytes = MIN_OF(on_cpu ? cpu->argsize : core->argsize, sizeof(wreck->words));
	wreck->count = ROUND_UP(wreck->bytes, sizeof(uint64_t)) / sizeof(uint64_t);
	if (!wreck->on_device || !wreck->bytes ||
	    fetch(wreck, wreck->words, wreck->on_device, wreck->bytes)) {
		free(wreck);
		return NULL;
	}
	for (size_t at = 0; at < wreck->count && !wreck->stale; at++)
		if (is_freed(wreck->words[at], &wreck->freed))
			wreck->stale = at + 1;
	return wreck;
}

/* The registry notes a call just after it ends, so the last to start before that is the one. */
void wreck_see_call(const struct trace_event *event, void *context)
{
	struct wreck *wreck = context;
	const struct trace_memory_call *call = event->memory_call;

	if (!wreck->stale || event->type != TRACE_MEMORY_CALL ||
	    call->address != wreck->freed.was.start || call->place >= PLACE_TENSOR)
		return;
	if (call->action == TRACE_ALLOCATE && call->call.start < wreck->freed.was.noted_at)
		wreck->stacks[STACK_MADE] = event->stack;
	else if (call->action == TRACE_FREE && call->call.start == wreck->freed.at)
		wreck->stacks[STACK_FREED] = event->stack;
}

static void write_place(FILE *out, uint64_t word, const struct allocation *in)
{
	fprintf(out, ", at offset %" PRIu64 " of a %sbuffer of %" PRIu64 " bytes", word - in->start,
		in->device == HOST_MEMORY ? "host " : "", (uint64_t)(in->end - in->start));
}

/* Returns whether it wrote a line. */
static bool write_word(const struct wreck *wreck, FILE *out, size_t at, uint64_t launched)
{
	uint64_t word = wreck->words[at];
	struct freed_allocation freed;
	struct allocation live;
	bool is_live = memory_find(word, &live), gone = is_freed(word, &freed);

	if (!is_live && !gone && at >= PLAIN_WORDS)
		return false;
	fprintf(out, "  %zu: %#" PRIx64, at + 1, word);
	if (is_live) {
		write_place(out, word, &live);
		if (live.device != HOST_MEMORY && live.device != wreck->device)
			fprintf(out, " on device %" PRId32, live.device);
		if (launched && live.noted_at > launched)
			fputs(" that was allocated after the launch", out);
	} else if (gone) {
		write_place(out, word, &freed.was);
		fprintf(out, " that was FREED%s",
			!launched	      ? ""
			: freed.at < launched ? " before the launch"
					      : " after the launch");
	} else if (word - wreck->on_device < wreck->bytes) {
		fprintf(out, ", at offset %" PRIu64 " of these arguments", word - wreck->on_device);
	} else if (range_holds(device_address_range(), word)) {
		fputs(", in no known buffer", out);
	}
	fputc('\n', out);
	return true;
}

struct dump {
	FILE *out;
	char stem[PATH_MAX];
};

/* From the host when `address` is 0. Returns the bytes saved. */
static uint64_t save(struct wreck *wreck, const struct dump *dump, const char *name,
		     uint64_t address, uint64_t bytes)
{
	const char *cause = NULL;
	char path[PATH_MAX + 64];
	uint64_t saved = 0;
	int file;

	snprintf(path, sizeof(path), "%s.%s" DUMP_SUFFIX, dump->stem, name);
	file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (file < 0)
		cause = strerror(errno);
	while (!cause && saved < bytes) {
		size_t piece = MIN_OF(bytes - saved, (uint64_t)PIECE_BYTES);
		const char *from = address ? wreck->piece : (const char *)wreck->words + saved;
		ssize_t written;

		if (address && fetch(wreck, wreck->piece, address + saved, piece))
			cause = "the device would not give it";
		else if ((written = write(file, from, piece)) < 0)
			cause = strerror(errno);
		else
			saved += (uint64_t)written;
	}
	if (file >= 0)
		close(file);
	fprintf(dump->out, "  %s: %" PRIu64 " bytes%s%s\n", basename(path), saved,
		cause ? "; " : "", cause ?: "");
	return saved;
}

/* From the word's address to the end of its buffer; 0 if an earlier word has the same. */
static uint64_t bytes_behind(const struct wreck *wreck, size_t at)
{
	struct allocation live;

	if (!memory_find(wreck->words[at], &live) || live.device != wreck->device)
		return 0;
	for (size_t earlier = 0; earlier < at; earlier++)
		if (wreck->words[earlier] == wreck->words[at])
			return 0;
	return live.end - wreck->words[at];
}

/* The most that each buffer may have, so that a huge pool does not crowd out the small ones. */
static uint64_t fair_share(const uint64_t *sizes, size_t count, uint64_t room)
{
	uint64_t share = 0;

	for (uint64_t step = UINT64_C(1) << 47; step; step >>= 1) {
		uint64_t sum = 0;

		for (size_t at = 0; at < count; at++)
			sum += MIN_OF(sizes[at], share + step);
		share += sum <= room ? step : 0;
	}
	return share;
}

/* The limit is for all the failures of the process together. */
static void dump_wreck(struct wreck *wreck, FILE *out)
{
	static uint64_t used;
	static unsigned dumps;
	uint64_t *sizes = calloc(MOST_WORDS, sizeof(*sizes)), share;
	struct dump dump = { .out = out };
	struct rlimit limit;

	/* Growing past the process's own limit would raise SIGXFSZ. */
	getrlimit(RLIMIT_FSIZE, &limit);
	if (!sizes || used + wreck->bytes > session.options.dump_on_error) {
		fputs("Not saved: no room is left for --dump-on-error\n", out);
		free(sizes);
		return;
	}
	snprintf(dump.stem, sizeof(dump.stem), "%.*s.error%u",
		 (int)(strlen(trace_path()) - strlen(TRACE_SUFFIX)), trace_path(), ++dumps);
	fputs("Saved in the run folder:\n", out);
	used += save(wreck, &dump, "arguments", 0, wreck->bytes);
	for (size_t at = 0; at < wreck->count; at++)
		sizes[at] = MIN_OF(bytes_behind(wreck, at), limit.rlim_cur);
	share = fair_share(sizes, wreck->count, session.options.dump_on_error - used);
	for (size_t at = 0; at < wreck->count; at++) {
		char name[32];

		snprintf(name, sizeof(name), "argument%zu", at + 1);
		if (sizes[at] && share)
			used += save(wreck, &dump, name, wreck->words[at],
				     MIN_OF(sizes[at], share));
	}
	free(sizes);
}

void wreck_describe(struct wreck *wreck, FILE *out, uint64_t launched, struct finding *finding)
{
	fprintf(out, "Its %zu bytes of arguments, in words of 8:\n", wreck->bytes);
	for (size_t at = 0, lines = 0; at < wreck->count && lines < MOST_LINES; at++)
		lines += write_word(wreck, out, at, launched);
	if (wreck->stale) {
		finding->argument = (uint32_t)wreck->stale;
		finding->buffer = wreck->freed.was.start;
		finding->buffer_bytes = wreck->freed.was.end - wreck->freed.was.start;
		finding->stacks[STACK_MADE] = wreck->stacks[STACK_MADE];
		finding->stacks[STACK_FREED] = wreck->stacks[STACK_FREED];
	}
	if (session.options.dump_on_error)
		dump_wreck(wreck, out);
}
