/* What a call does. The hooks decode every entry point into one of these. */
#ifndef NPUINJECT_CORE_OPERATION_H
#define NPUINJECT_CORE_OPERATION_H

#include "cann/abi.h"
#include "core/collective_operation.h"
#include "trace/format.h"

/* The ways in which a program can say which kernel it means. */
enum route {
	ROUTE_FUNCTION,
	ROUTE_STUB,
	ROUTE_SYMBOL, /* a registered host symbol, or else a function handle */
	ROUTE_KEYED,  /* a binary and a tiling key */
	ROUTE_NAME,   /* a string, for AI CPU kernels and raw tasks */
};

struct kernel_ref {
	const void *handle;
	uint64_t key;
	enum route route;
	bool unchecked; /* the runtime has not accepted the string, which may be wild */
};

/* Slots of an argument block into which the runtime writes device addresses. */
struct patch_list {
	const uint32_t *pairs; /* the slot's offset, then the data's */
	size_t count;
};

enum argument_form {
	ARGUMENTS_UNSEEN, /* `at` is in device memory, which the host must not read, or is NULL */
	ARGUMENTS_BLOCK,
	ARGUMENTS_BUILT, /* `at` is the handle of a builder */
	ARGUMENTS_ARRAY, /* `at` holds a pointer to each parameter */
};

/* Readable only after the runtime has accepted the launch. */
struct arguments {
	enum argument_form form;
	const void *at;
	size_t bytes;
	struct patch_list patches[2];
};

struct launch {
	struct kernel_ref kernel;
	uint32_t blocks;
	bool raw;			  /* a descriptor whose work we cannot see into */
	const rtFftsPlusTaskInfo_t *ffts; /* set only when it is raw; may be NULL */
	struct arguments arguments;
	/* Makes the same call again. Only in a mode's hooks. */
	int (*issue)(const void *const *saved);
	const void *const *saved;
};

struct memory_operation {
	enum trace_memory_action action;
	enum trace_place place;
	enum trace_direction direction; /* unknown: the addresses decide */
	bool on_host; /* the host can write it; a mapping with no size is of all that `source` lies
			 in */
	bool syncs_context;
	bool imported; /* from another process */
	const void *address;
	const void *source;
	uint64_t bytes; /* of all its rows, or of a whole batch */
	struct rows {
		uint64_t count; /* 0 unless the copy has two dimensions */
		uint64_t to_pitch;
		uint64_t from_pitch;
	} rows;
	/* Readable only after the runtime has accepted the call. */
	struct batch {
		void *const *to;
		void *const *from;
		const size_t *sizes;
		size_t count;
	} batch;
	/* As in a launch, for a `before` that answers the call itself. */
	int (*issue)(const void *const *saved);
	const void *const *saved;
};

/* Either of the last two may be NULL. */
struct range_query {
	const void *address;
	void **base;
	size_t *bytes;
};

struct binary_operation {
	const void *handle;
	const void *data;
	uint64_t bytes;
	const char *path; /* instead of data */
};

/* From now on `ref` means the kernel called `name` in `binary`, or else the same as `known_as`. */
struct naming_operation {
	struct kernel_ref ref;
	const void *binary;
	const char *name;
	struct kernel_ref known_as;
};

enum builder_step {
	BUILDER_BEGIN,
	BUILDER_APPEND,
	BUILDER_APPEND_BUFFER, /* the program fills `value` later */
	BUILDER_UPDATE,
	BUILDER_PLACE,
};

struct builder_operation {
	enum builder_step step;
	const void *handle;
	const void *parameter;
	const void *value;
	size_t bytes;
	size_t offset;
};

enum tensor_step {
	TENSOR_DESCRIBE,
	TENSOR_REDESCRIBE, /* keeps the shape or the storage that is left out */
	TENSOR_LIST,
	TENSOR_MOVE,
	TENSOR_MOVE_LISTED, /* `count` is the index in the list */
	TENSOR_DESTROY,
};

struct tensor_operation {
	enum tensor_step step;
	aclDataType type;
	const void *handle;
	const void *items; /* the dimensions, or the tensors of a list */
	size_t count;
	const int64_t *strides; /* NULL: packed */
	int64_t offset;		/* in elements */
	aclFormat format;
	const int64_t *stored; /* the dimensions of its storage */
	size_t stored_rank;
	const void *storage;
};

enum order_step {
	ORDER_OTHER,
	ORDER_JUMP, /* to a label or another stream, in a model */
	ORDER_RESET_EVENT,
	ORDER_RECORD_NOTIFY,
	ORDER_AWAIT_NOTIFY,
	ORDER_RECORD_COUNT, /* any change to a counting notify */
	ORDER_AWAIT_COUNT,
	ORDER_WRITE_VALUE,
	ORDER_AWAIT_VALUE,
	ORDER_CALLBACK,
};

struct order_operation {
	enum order_step step;
	const void *handle; /* the event, the notify or the value's address */
};

enum operation_kind {
	OP_PLAIN,
	OP_LAUNCH,
	OP_MEMORY,
	OP_SHARE, /* lets another process or device at our memory */
	OP_ADDRESS_RANGE,
	OP_POOL, /* mstx has described a heap or a region */
	OP_WORK,
	OP_ORDER,
	OP_RECORD_EVENT,
	OP_AWAIT_EVENT,
	OP_SYNC, /* of the stream if there is one, else of the context */
	OP_SYNC_EVENT,
	OP_JOIN, /* an HCCL communicator */
	OP_COLLECTIVE,
	OP_QUERY, /* of the stream if there is one, else of the event */

	OP_LOAD,
	OP_UNLOAD,
	OP_NAME,
	OP_ALIAS,
	OP_BUILD_ARGUMENTS,
	OP_CONFIGURE_LAUNCH,
	OP_TENSOR,

	OP_CREATE_EVENT,
	OP_DESTROY_EVENT,
	OP_CREATE_STREAM,
	OP_DESTROY_STREAM,
	OP_BIND_STREAM,
	OP_CAPTURE,
	OP_TASK_GROUP,
	OP_TASK_UPDATE,
	OP_RUN_GRAPH, /* on no stream, when the call waits for it */
	OP_DESTROY_GRAPH,

	OP_SWITCH_CONTEXT,
	OP_DESTROY_CONTEXT,
	OP_RESET,
	OP_FINALIZE,

	OP_ELAPSED_TIME,
	OP_LAST_TASK,
	OP_LAST_ERROR,
	OP_DESCRIBE_LAUNCH,
	OP_COUNT
};

struct operation {
	enum operation_kind kind;
	bool on_stream;
	aclrtStream stream; /* NULL is the context's default stream */
	union {
		struct launch launch;
		struct memory_operation memory;
		struct range_query range;
		struct binary_operation binary;
		struct naming_operation naming;
		struct builder_operation builder;
		struct tensor_operation tensor;
		struct joining joining;
		struct collective collective;
		struct order_operation order;
		aclrtEvent event;
		struct query {
			aclrtEvent event;
			bool complete; /* what the program was told */
		} query;
		struct event_pair {
			aclrtEvent start;
			aclrtEvent end;
		} interval;
		uint32_t blocks; /* OP_CONFIGURE_LAUNCH */
		bool detached;	 /* OP_CREATE_STREAM: its tasks do not run when queued */
		bool forced;	 /* OP_DESTROY_STREAM: without waiting for its tasks */
		struct {	 /* from OP_BIND_STREAM to OP_DESTROY_GRAPH */
			union {
				aclmdlRI model; /* for a capture, one that it is made into */
				aclrtTaskGrp group;
			};
			bool begins;
		};
		aclrtContext context; /* OP_DESTROY_CONTEXT */
		enum {
			BY_HANDLE,
			BY_SETTING_DEVICE,
			BY_CREATING
		} switched;
		struct reset {
			int32_t device;
			bool forced;
		} reset;
		struct task_answer {
			uint32_t *task;
			uint32_t *stream;
		} answer;			     /* OP_LAST_TASK */
		bool clears;			     /* OP_LAST_ERROR */
		const rtArgsSizeInfo_t *description; /* OP_DESCRIBE_LAUNCH */
	};
};

#endif
