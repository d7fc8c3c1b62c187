/*
 * Reads one trace file, which may be growing, cut short or damaged. It reads and never maps, since
 * a mapped file that shrinks is a SIGBUS. Nothing that it returns reaches outside its record.
 */
#ifndef NPUINJECT_TRACE_READER_H
#define NPUINJECT_TRACE_READER_H

#include "base/macros.h"
#include "trace/format_graphs.h"
#include "trace/scan.h"

enum {
	TRACE_LARGEST_ID = 1 << 24,
	TRACE_MOST_FACTS = 256,
	TRACE_MOST_TENSORS = 1024,
	TRACE_HIGHEST_RANK = 64,
	TRACE_API_COUNT = 1 << 12,
};

struct trace_definitions;

struct trace_reader {
	struct trace_file file;
	struct trace_scan calls;
	struct trace_definitions *definitions;
	size_t call_chunks; /* as at opening: a busy writer must not keep us reading for ever */
	struct trace_window only; /* number 0: all calls are given */
	/* Of the latest event. */
	uint32_t window;
	uint32_t tid;
	uint32_t case_name;
	uint32_t range;
	/* Records of types that a later version added. */
	uint64_t unknown_definitions;
	uint64_t unknown_calls;
	struct trace_overwritten overwritten; /* by a ring, as far as the calls so far say */
	/*
	 * If set, it is shown each record that lies between calls, before the next call is given.
	 */
	void (*aside)(struct trace_reader *reader, const void *record);
};

/* A call; or what `bench` added, which is none: a replay, or how a row went. */
struct trace_event {
	union {
		const struct trace_call *call;
		const struct trace_stream_call *stream_call;
		const struct trace_memory_call *memory_call;
		const struct trace_launch *launch;
		const struct trace_timed_launch *timed_launch; /* or replay */
		const struct trace_annotation *annotation;
		const struct trace_bench *bench;
		const struct trace_collective *collective;
		const struct trace_graph_replay *graph_replay;
		const struct trace_task_update *task_update;
		const struct trace_stamps *stamps;
		const struct trace_ffts *ffts;
		const struct trace_cooperation *cooperation;
	};
	enum trace_type type;
	uint32_t api;
	uint32_t tid;
	int32_t result;
	uint32_t stack;
	uint64_t ticks;
};

/* Fails as trace_file_open() does. */
int trace_reader_open(struct trace_reader *reader, const char *path);

/*
 * Before the first call: leaves out all but that window. False when the file has not completed it.
 */
bool trace_reader_choose_window(struct trace_reader *reader, uint32_t number);

void trace_reader_rewind(struct trace_reader *reader);
void trace_reader_close(struct trace_reader *reader);

/* NULL: not known. A definition lasts as long as the reader; a text, until the next look-up. */
const void *trace_definition(struct trace_reader *reader, enum trace_type type, uint32_t id);
const char *trace_api_name(struct trace_reader *reader, uint32_t api);
const char *trace_fact(struct trace_reader *reader, const char *key);

/* The values of a fact that adds up, from index 0 until NULL. */
const char *trace_nth_fact(struct trace_reader *reader, const char *key, size_t index);

/* A label's text, which lasts as long as the reader. */
const char *trace_label(struct trace_reader *reader, uint32_t id);

#define trace_range(reader, id) \
	((const struct trace_range *)trace_definition(reader, TRACE_RANGE, id))
#define trace_binary(reader, id) \
	((const struct trace_binary *)trace_definition(reader, TRACE_BINARY, id))
#define trace_kernel(reader, id) \
	((const struct trace_kernel *)trace_definition(reader, TRACE_KERNEL, id))
#define trace_stream(reader, id) \
	((const struct trace_stream *)trace_definition(reader, TRACE_STREAM, id))
#define trace_module(reader, id) \
	((const struct trace_module *)trace_definition(reader, TRACE_MODULE, id))
#define trace_communicator(reader, id) \
	((const struct trace_communicator *)trace_definition(reader, TRACE_COMMUNICATOR, id))
#define trace_stack(reader, id) \
	((const struct trace_stack *)trace_definition(reader, TRACE_STACK, id))

static inline size_t trace_stack_depth(const struct trace_stack *stack)
{
	size_t frames = (TRACE_HEAD_BYTES(stack->head) - sizeof(*stack)) / sizeof(stack->frames[0]);

	return MIN_OF(frames, (size_t)TRACE_DEEPEST_STACK);
}

/* No id of this type that has been read so far is larger. */
uint32_t trace_largest_id(const struct trace_reader *reader, enum trace_type type);

/* There can be a signature for nearly every launch, so they are passed by and not kept. */
void trace_each_signature(struct trace_reader *reader,
			  void (*visit)(const struct trace_signature *signature, void *context),
			  void *context);

void trace_each_shapes(struct trace_reader *reader,
		       void (*visit)(const struct trace_shapes *shapes, void *context),
		       void *context);

/* Neither a parent's, nor outside the chosen window. */
bool trace_is_in_view(const struct trace_reader *reader, uint64_t ticks);

/* Leaves out those that were copied from a parent's file. */
void trace_each_occurrence(struct trace_reader *reader,
			   void (*visit)(const struct trace_occurrence *occurrence, void *context),
			   void *context);

/* Likewise, and in the order of their arrival. */
void trace_each_message(struct trace_reader *reader,
			void (*visit)(const struct trace_message *message, void *context),
			void *context);

struct trace_tensor {
	int64_t type;
	int64_t rank;
	const int64_t *dimensions;
};

/* Steps through the values of a trace_shapes. */
static inline struct trace_tensor trace_next_tensor(const int64_t **next)
{
	struct trace_tensor tensor = { (*next)[0], (*next)[1], *next + 2 };

	*next = tensor.dimensions + MAX_OF(tensor.rank, 0);
	return tensor;
}

/* The least size of an event with this head; 0 for any other record. */
static inline size_t trace_call_bytes(uint32_t head)
{
	static const uint8_t sizes[TRACE_HEAD_TYPE(UINT32_MAX) + 1] = {
		[TRACE_CALL] = sizeof(struct trace_call),
		[TRACE_STREAM_CALL] = sizeof(struct trace_stream_call),
		[TRACE_MEMORY_CALL] = sizeof(struct trace_memory_call),
		[TRACE_LAUNCH] = sizeof(struct trace_launch),
		[TRACE_TIMED_LAUNCH] = sizeof(struct trace_timed_launch),
		[TRACE_ANNOTATION] = sizeof(struct trace_annotation),
		[TRACE_REPLAY] = sizeof(struct trace_timed_launch),
		[TRACE_BENCH] = sizeof(struct trace_bench),
		[TRACE_COLLECTIVE] = sizeof(struct trace_collective),
		[TRACE_GRAPH_REPLAY] = sizeof(struct trace_graph_replay),
		[TRACE_TIMED_GRAPH_REPLAY] = sizeof(struct trace_timed_graph_replay),
		[TRACE_TASK_UPDATE] = sizeof(struct trace_task_update),
		[TRACE_STAMPS] = sizeof(struct trace_stamps),
		[TRACE_FFTS] = sizeof(struct trace_ffts),
		[TRACE_COOPERATION] = sizeof(struct trace_cooperation),
	};
	size_t bytes = sizes[TRACE_HEAD_TYPE(head)];

	return bytes && (head & TRACE_HEAD_HAS_TAIL) ? bytes + sizeof(struct trace_tail) : bytes;
}

/* Moves on until a whole call is next in the block. False at the end of the file. */
bool trace_seek_call(struct trace_reader *reader);

/* Gives the calls in the order of the file. An event's record lasts until the next one. */
ALWAYS_INLINE bool trace_next_call(struct trace_reader *reader, struct trace_event *event)
{
	struct trace_scan *scan = &reader->calls;
	uint32_t head = trace_scan_head(scan);
	size_t least = trace_call_bytes(head), bytes = TRACE_HEAD_BYTES(head);

	if (unlikely(!least || bytes < least || bytes > (size_t)(scan->end - scan->next))) {
		if (!trace_seek_call(reader))
			return false;
		head = trace_scan_head(scan);
		bytes = TRACE_HEAD_BYTES(head);
	}
	*event = (struct trace_event){
		.call = (const struct trace_call *)scan->next,
		.type = TRACE_HEAD_TYPE(head),
		.api = TRACE_HEAD_API(head),
		.tid = reader->tid,
		.ticks = ((const struct trace_call *)scan->next)->ticks,
	};
	scan->next += bytes;
	if (head & TRACE_HEAD_HAS_TAIL) {
		const struct trace_tail *tail = (const struct trace_tail *)scan->next - 1;

		event->result = tail->result;
		event->stack = tail->stack;
		event->ticks = tail->ticks;
	}
	return true;
}

static inline bool trace_is_graph_replay(const struct trace_event *event)
{
	return event->type == TRACE_GRAPH_REPLAY || event->type == TRACE_TIMED_GRAPH_REPLAY;
}

/* It says more about a call that has a record of its own. */
static inline bool trace_is_detail(const struct trace_event *event)
{
	return event->type >= TRACE_TASK_UPDATE && event->type <= TRACE_COOPERATION;
}

static inline bool trace_is_call(const struct trace_event *event)
{
	return event->type != TRACE_REPLAY && event->type != TRACE_BENCH && !trace_is_detail(event);
}

static inline bool trace_is_launch(const struct trace_event *event)
{
	return event->type == TRACE_LAUNCH || event->type == TRACE_TIMED_LAUNCH;
}

static inline struct trace_link trace_event_link(const struct trace_event *event)
{
	const struct trace_stream_call *call = event->stream_call;
	uint32_t head = call->call.head;

	if (event->type != TRACE_STREAM_CALL)
		return (struct trace_link){ 0 };
	if (TRACE_HEAD_BYTES(head) >= trace_call_bytes(head) + sizeof(struct trace_link))
		return *(const struct trace_link *)(call + 1);
	return (struct trace_link){ .kind = call->action == TRACE_STREAM_SYNC ? LINK_STREAM_DONE
									      : LINK_NONE };
}

/* 0 for a call that names no stream. */
static inline uint32_t trace_event_stream(const struct trace_event *event)
{
	if (trace_is_launch(event) || event->type == TRACE_REPLAY)
		return event->launch->stream;
	if (trace_is_graph_replay(event))
		return event->graph_replay->stream;
	if (event->type == TRACE_ANNOTATION)
		return event->annotation->stream;
	if (event->type == TRACE_COLLECTIVE)
		return event->collective->stream;
	if (event->type == TRACE_STREAM_CALL)
		return event->stream_call->stream;
	return event->type == TRACE_MEMORY_CALL ? event->memory_call->stream : 0;
}

#endif
