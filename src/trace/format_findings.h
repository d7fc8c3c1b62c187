/*
 * The records of findings. All are definitions, so any thread can write them and none is dropped.
 */
#ifndef NPUINJECT_TRACE_FORMAT_FINDINGS_H
#define NPUINJECT_TRACE_FORMAT_FINDINGS_H

#include <stdint.h>

/* X(constant, key in reports and suppressions). Only ever append. */
#define TRACE_FINDING_KINDS(X)                    \
	X(OVERFLOW, "overflow")                   \
	X(UNDERFLOW, "underflow")                 \
	X(USE_AFTER_FREE, "use-after-free")       \
	X(DOUBLE_FREE, "double-free")             \
	X(INVALID_FREE, "invalid-free")           \
	X(FREE_IN_FLIGHT, "free-in-flight")       \
	X(BAD_COPY, "bad-copy")                   \
	X(BAD_ARGUMENT, "bad-argument")           \
	X(MISSING_SYNC, "missing-sync")           \
	X(LEAK, "leak")                           \
	X(NONFINITE, "nonfinite")                 \
	X(UNINIT, "uninit")                       \
	X(OOB_READ, "oob-read")                   \
	X(NONDETERMINISTIC, "nondeterministic")   \
	X(DEVICE_ERROR, "device-error")           \
	X(HANG, "hang")                           \
	X(REPEATED_DOORBELL, "repeated-doorbell") \
	X(ASSERT, "assert")                       \
	X(BAD_RPC, "bad-rpc")

enum trace_finding_kind {
#define X(constant, key) FINDING_##constant,
	TRACE_FINDING_KINDS(X)
#undef X
	FINDING_KINDS
};

enum trace_severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING,
};

/* How sure it is that the launch which a finding names did it. */
enum trace_certainty {
	BLAME_CERTAIN,
	BLAME_LIKELY,	/* other work could have done it too */
	BLAME_POSSIBLE, /* it is only the last that is known to have come near */
};

enum trace_stack_role {
	STACK_CULPRIT, /* the launch, or else the call, that did it */
	STACK_EARLIER, /* what it should have waited for */
	STACK_MADE,    /* of the buffer, event or stream */
	STACK_FREED,
	STACK_ROLES
};

/* As it was first seen. A number that is 0 is not known, or does not apply. */
struct trace_finding {
	uint32_t head;
	uint32_t id;
	uint8_t kind;
	uint8_t severity;
	uint8_t certainty;
	uint8_t reserved;
	uint32_t argument; /* which 8-byte word, from 1 */
	uint32_t kernel;
	uint32_t stream;
	uint64_t launch; /* which of that kernel's, from 1 */
	uint64_t buffer;
	uint64_t buffer_bytes;
	int64_t offset; /* means something only with `bytes` */
	uint64_t bytes;
	uint32_t stacks[STACK_ROLES];
	char text[]; /* a line that says what happened, then any more */
};

/* Each time that it was seen. One from before the file's start was copied from a parent's. */
struct trace_occurrence {
	uint32_t head;
	uint32_t finding;
	uint64_t ticks;
	uint64_t times;
};

/* A rule of the suppression file, as KIND:GLOB. */
struct trace_suppression {
	uint32_t head;
	uint32_t id;
	char text[];
};

#endif
