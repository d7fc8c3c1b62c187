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
	X(POOLED, "pooled", "launch", "launches",                                                  \
	  "an argument points inside an allocation, as into a pool, whose parts have no guards; "  \
	  "turn the pool off, or give it mstx regions and one stream")                             \
	X(UNQUARANTINED, "unquarantined", "freed buffer", "freed buffers",                         \
	  "it is larger than the quarantine, so writes to it go unseen; raise --quarantine")       \
	X(STATUS_BUFFER, "status_buffer", "free of 8 bytes", "frees of 8 bytes",                   \
	  "it came straight after the one launch that names them, as in Ascend C's host stubs; "   \
	  "nothing need be done")                                                                  \
	X(WATCHED, "watched", "launch watched for writes", "launches watched for writes", NULL)    \
	X(SCANNED, "scanned", "launch scanned for NaN and Inf",                                    \
	  "launches scanned for NaN and Inf", NULL)                                                \
	X(POISONED, "poisoned", "launch replayed with poison", "launches replayed with poison",    \
	  NULL)                                                                                    \
	X(COMPARED, "compared", "launch compared with its replays",                                \
	  "launches compared with their replays", NULL)                                            \
	X(BUSY, "busy", "launch", "launches",                                                      \
	  "the device could not be paused, as work had failed or was waiting; queue each record "  \
	  "before its wait, or raise --wait-limit")                                                \
	X(WAITING, "waiting", "launch", "launches",                                                \
	  "the kernel did not finish alone; if it waits for another, leave both out with "         \
	  "--exclude, or else raise --wait-limit")                                                 \
	X(UNREPEATABLE, "unrepeatable", "launch", "launches",                                      \
	  "a replay could not be undone, so what it reads is not known; check the kernel in a "    \
	  "process with no collectives, IPC, peer access, mapped host memory or calls to the "     \
	  "host")                                                                                  \
	X(SHARED, "shared", "launch", "launches",                                                  \
	  "another process or device can write this memory, so what the kernel writes is not "     \
	  "known; check it without IPC and peer access")                                           \
	X(TOO_LARGE, "too_large", "launch", "launches",                                            \
	  "its buffers exceed 1 GiB or could not be saved; try a smaller problem, or turn the "    \
	  "pool off")                                                                              \
	X(UNSTEADY, "unsteady", "launch", "launches",                                              \
	  "its results differ by themselves, so what it reads is not known; see --checks "         \
	  "determinism")                                                                           \
	X(UNTYPED, "untyped", "argument", "arguments",                                             \
	  "no tensor says what its buffer holds, so it was not scanned for NaN and Inf; give "     \
	  "--dtype")                                                                               \
	X(UNFILLED, "unfilled", "allocation", "allocations",                                       \
	  "it has no guards, exceeds 1 GiB or was made during a capture, so it counts as "         \
	  "written; use a plain aclrtMalloc while checking")                                       \
	X(UNAWAITED, "unawaited", "copy or fill", "copies and fills",                              \
	  "its stream was waiting for something that we cannot follow, such as a value, a "        \
	  "callback or a later record; order it with events")                                      \
	X(FORGOTTEN, "forgotten", "write", "writes",                                               \
	  "over 1,024 were queued with no synchronize, and the oldest count as finished; "         \
	  "synchronize more often")                                                                \
	X(UNWATCHED, "unwatched", "graph replay", "graph replays",                                 \
	  "some graph records, waits or calls back, so none is waited for to see what it writes; " \
	  "check without graphs")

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
