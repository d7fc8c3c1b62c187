/* What `check` did and did not look at. The counts change in place, so they outlive a crash. */
#ifndef NPUINJECT_TRACE_FORMAT_TALLIES_H
#define NPUINJECT_TRACE_FORMAT_TALLIES_H

#include <stdint.h>

/*
 * X(constant, key in reports, one, many, remark). Only ever append. A row with no remark counts
 * what was checked; one with a remark counts what was not, and says why and what to do about it.
 */
#define TRACE_TALLIES(X)                                                                           \
	X(PROBED, "launches", "launch", "launches", NULL)                                          \
	X(GUARDED, "allocations", "allocation", "allocations", NULL)                               \
	X(COPIES, "copies", "copy or fill", "copies and fills", NULL)                              \
	X(FREES, "frees", "free", "frees", NULL)                                                   \
	X(REPLAYS, "graph_replays", "graph replay", "graph replays", NULL)                         \
	X(BACKLOG, "backlog", "launch", "launches",                                                \
	  "its stream stood still with many checks pending, so guards were read at the next "      \
	  "synchronize; --wait waits longer")                                                      \
	X(HIDDEN_ARGUMENTS, "hidden_arguments", "launch", "launches",                              \
	  "its arguments lie in device memory or exceed 4 KiB, so guards were read at the next "   \
	  "synchronize; synchronize after it to be sure of the blame")                             \
	X(UNREAD, "unread", "reading of guards", "readings of guards",                             \
	  "the device failed or did not get to it; mend what failed, or raise --wait-limit")       \
	X(NO_ROOM, "no_room", "allocation", "allocations",                                         \
	  "there was no room for guards; try a smaller problem")                                   \
	X(UNGUARDABLE, "unguardable", "allocation", "allocations",                                 \
	  "mapped, pooled, managed, cached, media and read-only memory gets no guards; use "       \
	  "aclrtMalloc while checking")                                                            \
	X(NO_FRONT_GUARD, "no_front_guard", "allocation's start", "allocations' starts",           \
	  "a pointer into huge pages is not moved to make room for a guard; use "                  \
	  "ACL_MEM_MALLOC_NORMAL_ONLY, or under 1 MiB")                                            \
	X(POOLED, "pooled", "argument", "arguments",                                               \
	  "it points inside an allocation, as into a pool, where only the allocation's ends have " \
	  "guards; turn the pool off, or describe it with mstx regions")                           \
	X(UNQUARANTINED, "unquarantined", "freed buffer", "freed buffers",                         \
	  "it is larger than the quarantine, so writes to it go unseen; raise --quarantine")       \
	X(STATUS_BUFFER, "status_buffer", "free of 8 bytes", "frees of 8 bytes",                   \
	  "it came straight after the one launch that names them, as in Ascend C's host stubs; "   \
	  "nothing need be done")

enum trace_tally {
#define X(constant, key, one, many, remark) TALLY_##constant,
	TRACE_TALLIES(X)
#undef X
	TALLY_COUNT
};

/* In a trace of `check`, this follows the header and counts towards its `header_bytes`. */
struct trace_tallies {
	uint64_t checks; /* the bits of --checks */
	uint64_t counts[63];
	uint64_t passed_over[64]; /* launches that got no device work, by enum trace_outcome */
};

#endif
