/*
 * What the program's own calls prove about the order of its work, as vector clocks. It makes no
 * runtime call. Whatever it cannot follow counts as ordered, so it errs towards silence.
 */
#ifndef NPUINJECT_MODES_CHECK_ORDER_H
#define NPUINJECT_MODES_CHECK_ORDER_H

#include "core/streams.h"

/* A point in a stream's work. A zeroed one comes before everything. */
struct order_mark {
	uint32_t lane;
	uint64_t tick;
};

enum order_doubt {
	DOUBT_NONE,
	DOUBT_PEERS, /* it waits for other devices or processes */
	DOUBT_HELD,  /* it may wait for something that the program has yet to do */
};

/* For every operation. */
mode_hook order_before;
mode_hook order_after;

/* The work that has just been queued there. */
struct order_mark order_mark(struct stream *stream);

/* All host threads count as one, since they can tell each other in ways that we do not see. */
bool order_host_has_seen(struct order_mark mark);

/* Whether that work ends before the stream's next begins. NULL stands for the host. */
bool order_precedes(struct order_mark mark, struct stream *stream);

/* A doubt lasts until the stream is seen idle, by the program or by order_note_idle(). */
enum order_doubt order_doubt(struct stream *stream);
void order_cast_doubt(struct stream *stream, enum order_doubt doubt);
void order_note_idle(struct stream *stream);

/* Whether any graph so far records, waits or calls back. */
bool order_graphs_may_wait(void);

/* The stream's work so far may tell the host that it is done, through memory or a callback. */
void order_publish(struct stream *stream);

/* Its tasks go into a graph or a model, and do not run when they are queued. */
static inline bool stream_defers(const struct stream *stream)
{
	return stream->capturing || stream->updating || stream->bound || stream->detached;
}

#endif
