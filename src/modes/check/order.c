#include "modes/check/order.h"

#include <stdlib.h>
#include <string.h>

#include "core/cooperation.h"
#include "modes/quiet.h"

/* The work that is known to come before some point. */
struct clock {
	uint64_t floor;	 /* all work up to this tick, on any stream */
	uint64_t *ticks; /* and up to these, by lane */
	uint32_t lanes;
	enum order_doubt doubt;
};

struct lane {
	uint32_t number;
	struct clock clock;
};

/* An event or a notify. */
struct signal {
	struct clock clock;
	bool raised;
	bool unfollowed;  /* a graph raises it, or a stream that we do not know */
	uint32_t waiters; /* of a notify, that were queued before their records */
};

/* Guards all below. Nothing else is taken under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map lanes, signals = { .readers_lock = true };
static struct clock host;
static uint64_t now;
static atomic_bool graphs_signal; /* some graph records, waits or calls back */
static bool has_peers;
static bool out_of_memory; /* from then on, everything is in order */

static void *entry_of(struct map *map, const void *key, size_t bytes)
{
	void *entry = (void *)map_get(map, (uintptr_t)key, 0);

	if (entry || !key)
		return entry;
	entry = calloc(1, bytes);
	if (entry && map_put(map, (uintptr_t)key, 0, (uintptr_t)entry))
		return entry;
	free(entry);
	out_of_memory = true;
	return NULL;
}

static struct lane *lane_of(const struct stream *stream)
{
	static uint32_t count;
	struct lane *lane = entry_of(&lanes, stream, sizeof(*lane));

	if (lane && !lane->number)
		lane->number = ++count;
	return lane;
}

static struct signal *signal_of(const void *handle)
{
	return entry_of(&signals, handle, sizeof(struct signal));
}

static bool widen(struct clock *clock, uint32_t count)
{
	uint64_t *ticks;

	if (count <= clock->lanes)
		return true;
	ticks = realloc(clock->ticks, count * sizeof(*ticks));
	if (!ticks) {
		out_of_memory = true;
		return false;
	}
	memset(ticks + clock->lanes, 0, (count - clock->lanes) * sizeof(*ticks));
	clock->ticks = ticks;
	clock->lanes = count;
	return true;
}

static void forget(struct clock *clock)
{
	free(clock->ticks);
	*clock = (struct clock){ 0 };
}

static void drop_signal(const void *handle)
{
	struct signal *signal = (struct signal *)map_get(&signals, (uintptr_t)handle, 0);

	if (!signal)
		return;
	map_put(&signals, (uintptr_t)handle, 0, 0);
	forget(&signal->clock);
	free(signal);
}

static void doubt(struct clock *clock, enum order_doubt how)
{
	clock->doubt = MAX_OF(clock->doubt, how);
}

/* It has got past whatever it waited for, which could have been any of the work so far. */
static void settle(struct clock *clock)
{
	if (clock->doubt)
		clock->floor = now;
	clock->doubt = DOUBT_NONE;
}

static void join(struct clock *clock, const struct clock *other)
{
	if (widen(clock, other->lanes))
		for (uint32_t at = 0; at < other->lanes; at++)
			clock->ticks[at] = MAX_OF(clock->ticks[at], other->ticks[at]);
	clock->floor = MAX_OF(clock->floor, other->floor);
	doubt(clock, other->doubt);
}

static bool covers(const struct clock *clock, struct order_mark mark)
{
	return clock->doubt || mark.tick <= clock->floor ||
	       (mark.lane < clock->lanes && mark.tick <= clock->ticks[mark.lane]);
}

static void host_learns(const struct clock *clock)
{
	join(&host, clock);
	settle(&host);
}

static void host_sees_idle(struct lane *lane)
{
	if (lane) {
		settle(&lane->clock);
		host_learns(&lane->clock);
	}
}

static void host_sees_context(const struct context *context)
{
	for (const struct stream *stream = streams_first(); stream; stream = stream->next)
		if (!context || stream->context == context)
			host_sees_idle(lane_of(stream));
}

static void host_sees_event(aclrtEvent event)
{
	const struct signal *signal = signal_of(event);

	/* One that we never saw recorded may be another process's. */
	if (signal && (signal->unfollowed || (has_peers && !signal->raised)))
		host.floor = now;
	else if (signal)
		host_learns(&signal->clock);
}

/* An event stands for its latest record. A notify is one bit, so its records merge. */
static void raise_signal(struct signal *signal, const struct lane *lane, bool is_notify)
{
	if (!signal)
		return;
	if (!lane) {
		signal->unfollowed = true;
		return;
	}
	if (has_peers)
		host_learns(&lane->clock);
	if (signal->waiters) {
		signal->waiters--;
		return;
	}
	if (!is_notify)
		forget(&signal->clock);
	join(&signal->clock, &lane->clock);
	signal->raised = true;
}

static void await_signal(struct signal *signal, struct lane *lane, bool is_notify)
{
	if (!signal)
		return;
	join(&lane->clock, &signal->clock);
	if (!signal->raised || signal->unfollowed)
		doubt(&lane->clock, DOUBT_HELD);
	if (is_notify) {
		signal->waiters += !signal->raised;
		signal->raised = false;
		forget(&signal->clock);
	}
}

static struct lane *live_lane(const struct call *call)
{
	return call->stream && !stream_defers(call->stream) ? lane_of(call->stream) : NULL;
}

static bool is_step(const struct operation *operation, enum order_step step)
{
	return operation->kind == OP_ORDER && operation->order.step == step;
}

/* Another thread can act on a signal, or be given its handle, before the call has returned. */
void order_before(struct call *call, const struct operation *operation)
{
	struct lane *lane;

	if (operation->kind != OP_RECORD_EVENT && operation->kind != OP_ORDER &&
	    operation->kind != OP_DESTROY_EVENT)
		return;
	pthread_mutex_lock(&lock);
	lane = live_lane(call);
	if (operation->kind == OP_DESTROY_EVENT)
		drop_signal(operation->event);
	else if (operation->kind == OP_RECORD_EVENT)
		raise_signal(signal_of(operation->event), lane, false);
	else if (is_step(operation, ORDER_RECORD_NOTIFY))
		raise_signal(signal_of(operation->order.handle), lane, true);
	else if (lane &&
		 (is_step(operation, ORDER_CALLBACK) || is_step(operation, ORDER_WRITE_VALUE) ||
		  is_step(operation, ORDER_RECORD_COUNT)))
		host_learns(&lane->clock);
	pthread_mutex_unlock(&lock);
}

static void take_step(const struct order_operation *order, struct lane *lane)
{
	struct signal *signal;

	switch (order->step) {
	case ORDER_AWAIT_NOTIFY:
		await_signal(signal_of(order->handle), lane, true);
		break;
	case ORDER_RESET_EVENT:
		if ((signal = signal_of(order->handle)))
			signal->raised = false;
		break;
	case ORDER_AWAIT_COUNT:
	case ORDER_AWAIT_VALUE:
	case ORDER_CALLBACK: /* which can hold its stream for as long as it likes */
		doubt(&lane->clock, DOUBT_HELD);
		break;
	default:
		break;
	}
}

static void follow_stream(const struct operation *operation, struct lane *lane)
{
	switch (operation->kind) {
	case OP_AWAIT_EVENT:
		await_signal(signal_of(operation->event), lane, false);
		break;
	case OP_ORDER:
		take_step(&operation->order, lane);
		break;
	case OP_LAUNCH:
		if (operation->launch.raw)
			doubt(&lane->clock, DOUBT_PEERS);
		if (cooperation_membership())
			doubt(&lane->clock, DOUBT_HELD);
		break;
	case OP_COLLECTIVE:
		doubt(&lane->clock, DOUBT_PEERS);
		break;
	case OP_RUN_GRAPH:
		if (graphs_signal) {
			doubt(&lane->clock, DOUBT_HELD);
			host_learns(&lane->clock);
		}
		break;
	case OP_MEMORY:
		if (quiet_copy_is_pageable(operation))
			host_sees_idle(lane);
		break;
	case OP_QUERY:
		if (operation->query.complete)
			host_sees_idle(lane);
		break;
	case OP_SYNC:
	case OP_DESTROY_STREAM:
		host_sees_idle(lane);
		break;
	default:
		break;
	}
}

static void follow_host(const struct call *call, const struct operation *operation)
{
	switch (operation->kind) {
	case OP_SYNC_EVENT:
		host_sees_event(operation->event);
		break;
	case OP_QUERY:
		if (operation->query.complete)
			host_sees_event(operation->query.event);
		break;
	case OP_ELAPSED_TIME:
		host_sees_event(operation->interval.start);
		host_sees_event(operation->interval.end);
		break;
	case OP_MEMORY:
		has_peers |= operation->memory.imported;
		if (operation->memory.syncs_context)
			host_sees_context(context_of(call->thread));
		break;
	case OP_SYNC:
		host_sees_context(context_of(call->thread));
		break;
	case OP_RUN_GRAPH: /* a graph that is run and waited for in one call */
		if (graphs_signal)
			host.floor = now;
		break;
	case OP_SHARE:
		has_peers = true;
		break;
	case OP_RESET:
	case OP_DESTROY_CONTEXT:
	case OP_FINALIZE:
		host.floor = now;
		break;
	default:
		break;
	}
}

void order_after(struct call *call, const struct operation *operation)
{
	struct lane *lane;

	if (call->result)
		return;
	pthread_mutex_lock(&lock);
	if (!operation->on_stream)
		follow_host(call, operation);
	else if ((lane = live_lane(call)))
		follow_stream(operation, lane);
	else if (operation->kind == OP_ORDER || operation->kind == OP_AWAIT_EVENT)
		graphs_signal = true;
	pthread_mutex_unlock(&lock);
}

struct order_mark order_mark(struct stream *stream)
{
	struct order_mark mark = { 0 };
	struct lane *lane;

	pthread_mutex_lock(&lock);
	lane = lane_of(stream);
	if (lane && widen(&lane->clock, lane->number + 1))
		mark = (struct order_mark){ lane->number, lane->clock.ticks[lane->number] = ++now };
	pthread_mutex_unlock(&lock);
	return mark;
}

bool order_precedes(struct order_mark mark, struct stream *stream)
{
	const struct lane *lane;
	bool precedes;

	pthread_mutex_lock(&lock);
	lane = lane_of(stream);
	precedes = out_of_memory || covers(&host, mark) || (lane && covers(&lane->clock, mark));
	pthread_mutex_unlock(&lock);
	return precedes;
}

bool order_host_has_seen(struct order_mark mark)
{
	return order_precedes(mark, NULL);
}

/* Runs the statement with the stream's `lane`, under the lock. */
#define WITH_LANE(stream, statement)          \
	do {                                  \
		struct lane *lane;            \
                                              \
		pthread_mutex_lock(&lock);    \
		if ((lane = lane_of(stream))) \
			statement;            \
		pthread_mutex_unlock(&lock);  \
	} while (0)

enum order_doubt order_doubt(struct stream *stream)
{
	enum order_doubt how = DOUBT_NONE;

	WITH_LANE(stream, how = lane->clock.doubt);
	return how;
}

void order_cast_doubt(struct stream *stream, enum order_doubt how)
{
	WITH_LANE(stream, doubt(&lane->clock, how));
}

void order_note_idle(struct stream *stream)
{
	WITH_LANE(stream, settle(&lane->clock));
}

bool order_graphs_may_wait(void)
{
	return graphs_signal;
}

void order_publish(struct stream *stream)
{
	WITH_LANE(stream, host_learns(&lane->clock));
}
