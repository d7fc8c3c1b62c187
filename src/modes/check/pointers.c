#include "modes/check/pointers.h"

#include <inttypes.h>

#include "base/peek.h"
#include "cann/calls.h"
#include "core/collectives.h"
#include "core/tensors.h"
#include "modes/footprint.h"

enum {
	POINTER_ALIGNMENT = 32,
	MOST_STRAYS = 32,
};

/* A word that pointed at nothing which the program was given, in a launch that is unfinished. */
struct stray {
	const struct stream *stream; /* NULL: the place is free */
	struct deed deed;
	uint64_t word;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map pointer_slots; /* by kernel and argument: it has held a live buffer's start */
static struct stray strays[MOST_STRAYS];
static atomic_bool peers_allowed;

void pointers_allow_peers(void)
{
	peers_allowed = true;
}

static bool takes_pointers(const struct view *view, uint32_t argument)
{
	return map_get(&pointer_slots, (uintptr_t)view->deed.kernel, argument);
}

static bool is_a_pointer(const struct view *view, const struct buffer *buffer)
{
	return buffer->pointer == buffer->start || takes_pointers(view, buffer->argument);
}

bool seems_a_pointer(const struct view *view, const struct buffer *buffer)
{
	return buffer->pointer >= buffer->block->start && buffer->pointer < buffer->block->end &&
	       (is_a_pointer(view, buffer) || buffer->pointer % POINTER_ALIGNMENT == 0);
}

/* The runtime has memory of its own, and hands out more by calls that we do not follow. */
static bool runtime_disowns(uint64_t word)
{
	aclrtPtrAttributes where;
	int error;

	footprint_begin();
	error = cann_describe_pointer((void *)word, &where);
	footprint_end();
	return !error && where.location.type != ACL_MEM_LOCATION_TYPE_DEVICE;
}

static void check_buffer(const struct view *view, const struct buffer *buffer)
{
	const struct block *block = buffer->block;
	struct finding finding = finding_in(FINDING_BAD_ARGUMENT, buffer, &view->deed);

	if (!seems_a_pointer(view, buffer))
		return;
	finding.offset = (int64_t)(buffer->pointer - buffer->start);
	finding.bytes = 1;
	if (!is_a_pointer(view, buffer)) {
		finding.severity = SEVERITY_WARNING;
		finding.details = "Unless it is an integer that only looks like an address";
	}
	if (block->state == BLOCK_QUARANTINED ||
	    (block->state != BLOCK_LIVE && block->device != HOST_MEMORY &&
	     runtime_disowns(buffer->pointer)))
		finding_report(&finding, "an argument points into memory that has been %s",
			       block->state == BLOCK_ORPHANED  ? "lost with a reset of its device"
			       : block->place == PLACE_MAPPING ? "unmapped"
							       : "freed");
	else if (block->state == BLOCK_LIVE && block->place == PLACE_DEVICE &&
		 block->device != HOST_MEMORY && view->stream &&
		 block->device != view->stream->context->device && !peers_allowed &&
		 !collectives_are_used())
		finding_report(&finding,
			       "a kernel on device %" PRId32 " is given memory of device %" PRId32
			       ", without peer access",
			       view->stream->context->device, block->device);
}

/* The operator will go by the descriptor, and what it reads out there no guard can show. */
static void check_tensor(const struct view *view, const struct buffer *buffer)
{
	struct finding finding = finding_in(FINDING_BAD_ARGUMENT, buffer, &view->deed);
	aclDataType type;
	uint64_t bytes;

	if (buffer->bounds == BOUNDS_OF_TENSOR || buffer->block->place != PLACE_DEVICE ||
	    !tensor_at(buffer->pointer, &bytes, &type) || buffer->pointer + bytes <= buffer->end)
		return;
	finding.severity = SEVERITY_WARNING;
	finding.offset = (int64_t)(buffer->end - buffer->start);
	finding.bytes = buffer->pointer + bytes - buffer->end;
	finding_report(&finding,
		       "a tensor of %" PRIu64
		       " bytes is described there, and runs past the end of its buffer",
		       bytes);
}

/* The first launch that had it is kept. */
static void keep_stray(const struct stray *stray)
{
	struct stray *place = NULL;

	pthread_mutex_lock(&lock);
	for (struct stray *kept = strays; kept < strays + MOST_STRAYS; kept++) {
		if (kept->stream == stray->stream && kept->deed.kernel == stray->deed.kernel &&
		    kept->deed.argument == stray->deed.argument) {
			place = NULL;
			break;
		}
		place = place || kept->stream ? place : kept;
	}
	if (place)
		*place = *stray;
	pthread_mutex_unlock(&lock);
}

static void check_stray(const struct view *view, uint32_t argument, uint64_t word)
{
	struct stray stray = { view->stream, view->deed, word };
	bool among_devices = range_holds(device_address_range(), word);
	struct finding finding;
	struct allocation known;

	/* Hosts of both kinds have their heaps and stacks above 2^32 and below 2^48. */
	if ((!among_devices && (!(word >> 32) || word >> 48)) || memory_find(word, &known) ||
	    memory_find(word - 1, &known))
		return;
	stray.deed.argument = argument;
	if (!among_devices || !takes_pointers(view, argument) || !runtime_disowns(word)) {
		if (view->stream && !stream_defers(view->stream))
			keep_stray(&stray);
		return;
	}
	finding = finding_about(FINDING_BAD_ARGUMENT, NULL, &stray.deed);
	finding.buffer = word;
	finding.details = "In earlier launches that argument was a buffer";
	finding_report(&finding, "an argument points at no allocation");
}

void pointers_check(const struct view *view)
{
	const struct buffer *buffer = view->buffers, *end = buffer + view->count;

	for (uint32_t argument = 1; argument <= view->reach.count; argument++) {
		if (buffer == end || buffer->argument != argument) {
			check_stray(view, argument, view->reach.words[argument - 1]);
			continue;
		}
		check_buffer(view, buffer);
		check_tensor(view, buffer);
		if (buffer->pointer == buffer->start && !takes_pointers(view, argument)) {
			pthread_mutex_lock(&lock);
			map_put(&pointer_slots, (uintptr_t)view->deed.kernel, argument, true);
			pthread_mutex_unlock(&lock);
		}
		buffer++;
	}
}

/* A core has faulted. Host memory is what beginners pass, and an integer is seldom readable. */
static void report_stray(const struct stray *stray)
{
	struct finding finding = finding_about(FINDING_BAD_ARGUMENT, NULL, &stray->deed);
	bool on_host = peek_bytes(NULL, (void *)stray->word, 1);

	finding.buffer = stray->word;
	finding.certainty = BLAME_LIKELY;
	finding.details = "A kernel on its stream has faulted since";
	if ((on_host || range_holds(device_address_range(), stray->word)) &&
	    runtime_disowns(stray->word))
		finding_report(&finding, "an argument points at %s",
			       on_host ? "the host's memory" : "no allocation");
}

void pointers_judge_strays(const struct stream *stream, int result)
{
	bool faulted = result == ACL_ERROR_RT_AICORE_EXCEPTION ||
		       result == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
	struct stray taken[MOST_STRAYS];
	size_t count = 0;

	if (result && !faulted)
		return;
	pthread_mutex_lock(&lock);
	for (struct stray *kept = strays; kept < strays + MOST_STRAYS; kept++) {
		if (!kept->stream || (stream && kept->stream != stream))
			continue;
		taken[count++] = *kept;
		kept->stream = NULL;
	}
	pthread_mutex_unlock(&lock);
	for (size_t at = 0; faulted && at < count; at++)
		report_stray(&taken[at]);
}
