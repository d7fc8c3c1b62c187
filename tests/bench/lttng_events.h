/* The fields of our own records, as LTTng-UST events. LTTng adds the second timestamp itself. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER peer
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_events.h"

#if !defined(NPUINJECT_BENCH_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define NPUINJECT_BENCH_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(peer, call,
	LTTNG_UST_TP_ARGS(uint64_t, start),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint64_t, start, start)))

LTTNG_UST_TRACEPOINT_EVENT(peer, launch,
	LTTNG_UST_TP_ARGS(uint64_t, start, uintptr_t, function, uintptr_t, stream, uint32_t, blocks),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, start, start)
		lttng_ust_field_integer(uintptr_t, function, function)
		lttng_ust_field_integer(uintptr_t, stream, stream)
		lttng_ust_field_integer(uint32_t, blocks, blocks)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
