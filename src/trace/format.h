/* The layout of a process's trace file. docs/trace-format.md describes it in words. */
#ifndef NPUINJECT_TRACE_FORMAT_H
#define NPUINJECT_TRACE_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "trace/format_findings.h"
#include "trace/format_messages.h"
#include "trace/format_samples.h"
#include "trace/format_tallies.h"

#define TRACE_MAGIC "NPUTRACE"
#define TRACE_SUFFIX ".trace"

enum {
	TRACE_VERSION = 1,
	/* Chunks start at multiples of this, the largest page size of an Ascend host. */
	TRACE_GRANULE = 64 << 10,
	TRACE_LARGEST_CHUNK = 4 << 20,
	/* Records start at multiples of this, and their sizes are counted in it. */
	TRACE_WORD = 8,
	/* The runtime ignores kernels with longer names. Includes the NUL. */
	TRACE_LONGEST_NAME = 4096,
	TRACE_LONGEST_FINDING = 16 << 10,
	TRACE_DEEPEST_STACK = 64,
	TRACE_SHOWN_ARGUMENT_WORDS = 32,
	TRACE_SIGNATURES_PER_KERNEL = 256,
};

/* A file is a row of chunks. A chunk is this header, records, then zeros. */
struct trace_chunk {
	uint32_t kind;	/* written last */
	uint32_t bytes; /* with this header; a multiple of TRACE_GRANULE */
	struct clock_pair opened;
};

enum trace_chunk_kind {
	TRACE_CHUNK_DEFINITIONS = 0x46454421, /* "!DEF" */
	TRACE_CHUNK_CALLS = 0x4c414321,	      /* "!CAL" */
};

enum trace_ending {
	TRACE_RUNNING, /* or killed, crashed, gone through _exit or exec */
	TRACE_EXITED,
	TRACE_EXITED_MID_LAUNCH, /* other threads were still launching */
};

/* At offset 0. The first chunk's header follows directly, and its `bytes` count from offset 0. */
struct trace_header {
	char magic[8]; /* written last */
	uint32_t version;
	uint32_t header_bytes;
	uint32_t pid;
	uint32_t parent_pid;
	int32_t rank; /* -1: none */
	uint32_t repetition;
	uint64_t started_unix_ns; /* the moment of `started` */
	struct clock_pair started;
	struct clock_pair calibrated; /* a little later; chunks hold still later pairs */
	char host[64];
	char run_id[64];
	/* The rest changes while the process runs. */
	struct clock_pair exited; /* zero until then */
	uint64_t lost;		  /* calls that there was no room for */
	uint64_t lost_launches;	  /* the program's launches among them */
	uint32_t ending;
	uint32_t granules; /* of chunks so far, by which a reader knows a file that was cut short */
};

/*
 * Every record starts with a 32-bit head, which is written last; a head of 0 ends the chunk.
 * Bits 0-5: type. Bit 6: a trace_tail ends the record. Bits 7-19: size in words. Bits 20-31: API.
 */
#define TRACE_HEAD(type, bytes, api) \
	((uint32_t)(type) | (uint32_t)((bytes) / TRACE_WORD) << 7 | (uint32_t)(api) << 20)
#define TRACE_HEAD_HAS_TAIL UINT32_C(0x40)
#define TRACE_HEAD_TYPE(head) ((head)&0x3f)
#define TRACE_HEAD_BYTES(head) ((size_t)((head) >> 7 & 0x1fff) * TRACE_WORD)
#define TRACE_HEAD_API(head) ((head) >> 20)

enum trace_type {
	/* In chunks of definitions. Ids count from 1 within a type and a file; 0 means unknown. */
	TRACE_FACT = 1,
	TRACE_API_NAMES = 2,
	TRACE_BINARY = 3,
	TRACE_KERNEL = 4,
	TRACE_SIGNATURE = 5,
	TRACE_STREAM = 6,
	TRACE_MODULE = 7,
	TRACE_STACK = 8,
	TRACE_SHAPES = 9,
	TRACE_LABEL = 10,
	TRACE_RANGE = 11,
	TRACE_FINDING = 12,
	TRACE_OCCURRENCE = 13,
	TRACE_SUPPRESSION = 14,
	TRACE_GRAPH = 16, /* these two and 42 to 47 are in format_graphs.h */
	TRACE_PART = 17,
	TRACE_COMMUNICATOR = 20,
	TRACE_WINDOW = 24,
	TRACE_MESSAGE = 28,
	/* In chunks of calls. */
	TRACE_THREAD = 32,
	TRACE_CALL = 33,
	TRACE_STREAM_CALL = 34,
	TRACE_MEMORY_CALL = 35,
	TRACE_LAUNCH = 36,
	TRACE_TIMED_LAUNCH = 37,
	TRACE_ANNOTATION = 38,
	TRACE_REPLAY = 39,
	TRACE_BENCH = 40,
	TRACE_GRAPH_REPLAY = 42,
	TRACE_TIMED_GRAPH_REPLAY = 43,
	TRACE_TASK_UPDATE = 44,
	TRACE_STAMPS = 45,
	TRACE_FFTS = 46,
	TRACE_COOPERATION = 47,
	TRACE_COLLECTIVE = 48,
	TRACE_ENTRY = 49, /* these four are no calls */
	TRACE_HCCL_ENTRY = 50,
	TRACE_TASK = 51,
	TRACE_OVERWRITTEN = 52,
	TRACE_IN_WINDOW = 56,
};

/* A key and a value, each ending in NUL. A later fact replaces an earlier one. */
struct trace_fact {
	uint32_t head;
	char text[];
};

#define TRACE_FACT_COMMAND "command"
#define TRACE_FACT_MODE "mode"		 /* record, time, bench */
#define TRACE_FACT_CACHE "cache"	 /* keep, clear, both; not in record */
#define TRACE_FACT_SIMULATED "simulated" /* 1, 0 */
#define TRACE_FACT_RING "ring"		 /* 1: chunks of calls then count in the order of opening */
#define TRACE_FACT_SOC "soc"
#define TRACE_FACT_CANN_VERSION "cann_version" /* absent when the install does not say */
#define TRACE_FACT_CARD "card" /* one for each device that was sampled; these add up */
#define TRACE_FACT_NOTE "note" /* a message that the program captured; these add up too */
#define TRACE_FACT_CLEAR_METHOD "clear_method" /* own, vendor, runtime; absent if none ran */
#define TRACE_FACT_CLEAR_BYTES "clear_bytes"
#define TRACE_FACT_CLEAR_OBJECT "clear_object" /* path of the kernel that served */
#define TRACE_FACT_FLOOR_METHOD "floor_method" /* own, vendor; absent if none ran */
#define TRACE_FACT_FLOOR_OBJECT "floor_object"
#define TRACE_FACT_MAILBOX "mailbox" /* host, device; absent unless a kernel could call us */

/* `count` names, each ending in NUL, for the API numbers from `first` on. */
struct trace_api_names {
	uint32_t head;
	uint16_t first;
	uint16_t count;
	char names[];
};

struct trace_binary {
	uint32_t head;
	uint32_t id;
	uint64_t hash; /* hash_bytes() of the whole object */
	uint64_t bytes;
	char path[]; /* empty when it was loaded from memory */
};

enum trace_kernel_role {
	TRACE_ROLE_PROGRAM,
	TRACE_ROLE_CLEAR, /* ours: the L2 sweep */
	TRACE_ROLE_FLOOR, /* ours: the empty kernel, whose samples are the floor */
	TRACE_ROLE_CHECK, /* ours: one that reads guards or scans a buffer */
};

struct trace_kernel {
	uint32_t head;
	uint32_t id;
	uint64_t tiling_key;
	uint32_t binary;
	uint8_t has_tiling_key; /* not so for AI CPU kernels and raw tasks */
	uint8_t role;
	uint16_t reserved;
	char name[]; /* the symbol, without a mix suffix, not demangled */
};

/* What the arguments behind a signature looked like. Kept for a kernel's first signatures only. */
struct trace_signature {
	uint32_t head;
	uint32_t kernel;
	uint32_t signature;
	uint32_t argument_bytes;
	uint32_t address_words; /* bit n: word n was a device address, and is stored as 0 */
	uint32_t word_count;
	uint64_t words[];
};

/*
 * The tensors that the arguments of a signature pointed at, in order. A signature covers them too,
 * so it has one set of shapes. Each is its aclDataType, its rank, then that many dimensions.
 */
struct trace_shapes {
	uint32_t head;
	uint32_t kernel;
	uint32_t signature;
	uint32_t tensor_count;
	int64_t values[];
};

/* The type and the rank where several tensors of different shapes lay at the address. */
#define TRACE_TENSOR_UNKNOWN (-1)

/* A user's text: the name of a case, a domain, a range or a mark. */
struct trace_label {
	uint32_t head;
	uint32_t id;
	char text[];
};

/* A range by its place among those that were open on a thread. */
struct trace_range {
	uint32_t head;
	uint32_t id;
	uint32_t parent; /* a lower id; 0 for an outermost range */
	uint32_t name;	 /* a label */
	uint32_t domain; /* a label; 0 for the default domain */
	uint32_t reserved;
};

struct trace_stream {
	uint32_t head;
	uint32_t id;
	int32_t device;
	int32_t runtime_id; /* the runtime's own number, which msprof shows too */
};

struct trace_module {
	uint32_t head;
	uint32_t id;
	uint32_t build_id_bytes;
	uint8_t build_id[36];
	char path[];
};

/* A frame is a module id and a return address relative to that module's load bias. */
#define TRACE_FRAME(module, address) ((uint64_t)(module) << 48 | (address))
#define TRACE_FRAME_MODULE(frame) ((uint32_t)((frame) >> 48))
#define TRACE_FRAME_ADDRESS(frame) ((frame) & ((UINT64_C(1) << 48) - 1))

struct trace_stack {
	uint32_t head;
	uint32_t id;
	uint64_t frames[]; /* to the end of the record, the runtime's caller first */
};

/*
 * Whose calls follow, and what the launches, replays and benches among them belong to. Each chunk
 * of calls begins with one, and may hold more.
 */
struct trace_thread {
	uint32_t head;
	uint32_t tid;
	uint32_t case_name; /* a label */
	uint32_t range;	    /* the innermost */
};

/* Follows a trace_thread in a process that records only in windows. */
struct trace_in_window {
	uint32_t head;
	uint32_t window;
};

/* Written when a window has closed and its records are complete. */
struct trace_window {
	uint32_t head;
	uint32_t number;
	uint64_t opened; /* ticks */
	uint64_t closed;
	uint32_t timed; /* it was in `time` */
	uint32_t reserved;
};

struct trace_call {
	uint32_t head;
	uint32_t ticks; /* the duration */
	uint64_t start;
};

/* Ends a call that failed, has a stack, or lasted too long for 32 bits. */
struct trace_tail {
	int32_t result;
	uint32_t stack;
	uint64_t ticks;
};

enum trace_stream_action {
	TRACE_STREAM_OTHER,
	TRACE_STREAM_WORK,  /* queues device work that is neither a launch nor a copy */
	TRACE_STREAM_ORDER, /* queues a record, a wait or a callback */
	TRACE_STREAM_SYNC,  /* waits on the host; for a device or an event, the stream is 0 */
};

struct trace_stream_call {
	struct trace_call call;
	uint32_t stream;
	uint32_t action;
};

enum trace_link_kind {
	LINK_NONE,
	LINK_RECORD_EVENT,
	LINK_AWAIT_EVENT,
	LINK_AWAIT_NOTIFY,
	LINK_AWAIT_VALUE,
	LINK_CALLBACK,
	/* The host has seen these finish. */
	LINK_EVENT_DONE,
	LINK_STREAM_DONE,
	LINK_DEVICE_DONE,
};

/* May follow a trace_stream_call, before its tail. */
struct trace_link {
	uint32_t kind;
	uint32_t reserved;
	uint64_t object; /* the event, the notify, the value's address or the device */
};

enum trace_memory_action {
	TRACE_ALLOCATE,
	TRACE_FREE,
	TRACE_COPY,
	TRACE_FILL,
};

enum trace_place {
	PLACE_DEVICE,
	PLACE_HOST,
	PLACE_ADDRESSES, /* a reserved range with no memory behind it yet */
	PLACE_PHYSICAL,	 /* memory with no address yet */
	PLACE_MAPPING,
	/* These three only describe memory that is already there. */
	PLACE_TENSOR,
	PLACE_HEAP,   /* mstx: a framework's pool */
	PLACE_REGION, /* mstx: a part of one */
};

enum trace_direction {
	DIRECTION_UNKNOWN,
	HOST_TO_HOST,
	HOST_TO_DEVICE,
	DEVICE_TO_HOST,
	DEVICE_TO_DEVICE,
};

struct trace_memory_call {
	struct trace_call call;
	uint32_t stream; /* 0 for a synchronous call */
	uint8_t action;
	uint8_t place;	   /* of an allocation or a free */
	uint8_t direction; /* of a copy */
	uint8_t reserved;
	uint64_t address; /* for a copy, the destination; 0: unknown */
	uint64_t bytes;	  /* 0 for a free, or when unknown */
};

enum trace_annotation_action {
	TRACE_MARK,
	TRACE_RANGE_START,
	TRACE_RANGE_END,
	TRACE_DOMAIN_CREATE,
	TRACE_DOMAIN_DESTROY,
};

/* An mstx call. */
struct trace_annotation {
	struct trace_call call;
	uint32_t action;
	uint32_t stream;
	uint32_t name;	   /* a label, also at a range's end */
	uint32_t domain;   /* a label; 0 for the default domain */
	uint64_t range_id; /* pairs a start with its end, within a domain */
};

/* This process's place in an HCCL communicator. */
struct trace_communicator {
	uint32_t head;
	uint32_t id;
	uint64_t key; /* the same for all its ranks, in every process */
	uint32_t rank;
	uint32_t size;
};

enum trace_collective_action {
	TRACE_JOIN,
	TRACE_LEAVE,
	TRACE_COLLECT,	/* all ranks take part */
	TRACE_EXCHANGE, /* sends and receives */
};

enum {
	NO_PEER = -1
};

struct trace_membership {
	uint32_t communicator;
	uint32_t action;
	uint64_t sequence; /* which TRACE_COLLECT of the communicator, from 1; else 0 */
	int32_t peer;	   /* the root or the other side, as a rank of the communicator */
	uint32_t reserved;
};

/* An HCCL call. The calls made inside it come before it. */
struct trace_collective {
	struct trace_call call;
	struct trace_membership in;
	uint64_t bytes; /* of this rank's whole buffer, the part for each rank included */
	uint32_t stream;
	uint32_t reserved;
};

/*
 * A call that may block has begun. It is no call itself: the thread is still inside until the
 * call's own record follows. A trace_link may end it; a trace_membership ends a TRACE_HCCL_ENTRY.
 */
struct trace_entry {
	uint32_t head;
	uint32_t stream;
	uint64_t start;
};

/* The runtime's id for the thread's last launch. */
struct trace_task {
	uint32_t head;
	uint32_t id;
};

/* Begins a chunk that a ring has used before. It counts all that has gone so far. */
struct trace_overwritten {
	uint32_t head;
	uint32_t reserved;
	uint64_t calls;
	uint64_t launches;
};

struct trace_launch {
	struct trace_call call;
	uint32_t kernel;
	uint32_t stream;
	uint32_t blocks;
	uint32_t signature; /* 0: the arguments could not be seen */
};

/*
 * Also the layout of TRACE_REPLAY: a sample for that launch's row, which is no launch of the
 * program.
 */
struct trace_timed_launch {
	struct trace_launch launch;
	struct trace_sample sample;
};

#endif
