#include "rpc/channel.h"

#include <stdlib.h>

#include "base/log.h"
#include "cann/calls.h"
#include "rpc/links.h"
#include "rpc/messages.h"

enum {
	POLLS_OF_LATEST = 2048 /* a microsecond or two */
};

static struct channel *_Atomic channels;

struct channel *channels_first(void)
{
	return channels;
}

static int enter(const struct context *context)
{
	static const struct context *current;
	static uint32_t generation;
	int error;

	if (!context)
		return ACL_ERROR_RT_PARAM_INVALID;
	if (context == current && context->generation == generation)
		return 0;
	generation = context->generation;
	error = cann_set_context(context->handle);
	cann_relax(!error && !current);
	if (!error)
		current = context;
	return error;
}

static void reserve_pool(struct channel *channel)
{
	uint64_t bytes = session.options.kernel_heap;
	void *pool;
	int error = bytes ? cann_allocate(&pool, bytes) : 0;

	if (error)
		log_once("npu_malloc has no pool: allocating it failed with error %d", error);
	else if (bytes)
		heap_open(&channel->heap, (uintptr_t)pool, bytes);
}

static int open_channel(struct channel *channel, struct context *context)
{
	int error;

	chip_look_up(soc_name(), &channel->chip);
	error = mailbox_open(&channel->mailbox, &channel->chip, channel->device,
			     session.options.mailbox);
	if (error)
		return error;
	reserve_pool(channel);
	for (size_t at = 0; at < NPU_RPC_PORTS; at++) {
		channel->exchanges[at] = (struct exchange){ .channel = channel };
		channel->look_again[at] = true;
		npu_rpc_attach(&channel->exchanges[at].port, channel->mailbox.words, at,
			       NPU_RPC_HOST);
	}
	trace_define_fact(TRACE_FACT_MAILBOX, mailbox_place_names[channel->mailbox.place]);
	channel->context = context;
	return 0;
}

static struct channel *channel_for(int32_t device)
{
	struct channel *channel = channels;

	while (channel && channel->device != device)
		channel = channel->next;
	if (!channel && (channel = calloc(1, sizeof(*channel)))) {
		channel->device = device;
		channel->next = channels;
		channels = channel;
	}
	return channel;
}

static bool failed(const char *what, int error)
{
	if (error)
		log_message("a kernel's calls to the host will do nothing: %s (error %d)", what,
			    error);
	return error;
}

static bool connect_link(struct link *link)
{
	struct channel *channel = channel_for(link->device);

	if (failed("we cannot use its context",
		   channel ? enter(link->context) : ACL_ERROR_RT_MEMORY_ALLOCATION) ||
	    failed("its object's link to the host is not to be found, or is of another version",
		   link_locate(link->handle, link->binary->link_offset, &link->address)) ||
	    (!channel->context &&
	     failed("there is no memory for a mailbox where --mailbox allows one",
		    open_channel(channel, link->context))))
		return false;
	link->stampable = channel->chip.writes_values;
	return !failed("we cannot write to its object",
		       link_write(link->address, &channel->mailbox, link->id,
				  seconds_to_ns(session.options.wait_limit)));
}

static void count_drops(struct exchange *exchange)
{
	uint64_t dropped = npu_load_u64(&exchange->port.other[NPU_PORT_DROPPED]);

	if (unlikely(dropped > exchange->dropped)) {
		message_dropped(exchange, dropped - exchange->dropped);
		exchange->dropped = dropped;
	}
}

static void publish(struct exchange *exchange)
{
	exchange->unpublished =
		mailbox_publish(&exchange->channel->mailbox, &exchange->port, exchange->wrote);
}

static uint64_t opened_at(const struct exchange *exchange)
{
	return npu_load_u64(&exchange->port.head[NPU_HEAD_CLOCK]);
}

/* Whether the port has a packet for us, and it is here. */
static bool look_at(struct exchange *exchange, bool *look_again)
{
	bool owned;

	count_drops(exchange);
	if (exchange->unpublished)
		publish(exchange);
	owned = npu_rpc_owns(&exchange->port);
	*look_again = exchange->unpublished ||
		      (owned && mailbox_fetch_slot(&exchange->channel->mailbox, &exchange->port));
	return owned && !*look_again;
}

/* Changes whenever the core writes its flag's line. */
static uint64_t news_of(const struct channel *channel, size_t port)
{
	const uint64_t *line = channel->exchanges[0].port.other + port * NPU_RPC_LINE;

	return npu_load_u64(&line[NPU_PORT_FLAG]) + 2 * npu_load_u64(&line[NPU_PORT_DROPPED]);
}

/* The oldest call first, so that what gathered during a nap comes out in the order it was said. */
static bool serve_ports(struct channel *channel, size_t first, size_t end)
{
	struct exchange *ready[NPU_RPC_PORTS];
	size_t count = 0, place;

	for (size_t at = first; at < end; at++) {
		struct exchange *exchange = &channel->exchanges[at];
		uint64_t news = news_of(channel, at);

		if (likely(news == channel->news[at] && !channel->look_again[at]))
			continue;
		channel->news[at] = news;
		if (!look_at(exchange, &channel->look_again[at]))
			continue;
		for (place = count++; place && opened_at(ready[place - 1]) > opened_at(exchange);
		     place--)
			ready[place] = ready[place - 1];
		ready[place] = exchange;
	}
	for (size_t at = 0; at < count; at++) {
		ready[at]->wrote = false;
		exchange_advance(ready[at]);
		publish(ready[at]);
		channel->latest = (size_t)(ready[at] - channel->exchanges);
		channel->look_again[channel->latest] = true;
	}
	return count;
}

/* While all others are quiet, the core that spoke last need not wait for a look at every port. */
static bool serve_latest(struct channel *channel)
{
	size_t port = channel->latest;

	for (unsigned poll = 0; poll < POLLS_OF_LATEST; poll++)
		if (news_of(channel, port) != channel->news[port])
			return serve_ports(channel, port, port + 1);
	return false;
}

static bool serve(struct channel *channel)
{
	const struct context *context = channel->context;
	bool by_copies = channel->mailbox.place == MAILBOX_DEVICE;

	if (!context || (by_copies && (enter(context) || mailbox_fetch_flags(&channel->mailbox))))
		return false;
	return serve_ports(channel, 0, NPU_RPC_PORTS) || (!by_copies && serve_latest(channel));
}

bool channels_serve(void)
{
	bool any = false;

	for (struct channel *channel = channels; channel; channel = channel->next)
		any |= serve(channel);
	return any;
}

/* Any stream may be replaying a graph that holds such a kernel. One that has failed is idle. */
static bool device_is_idle(int32_t device)
{
	bool idle = true;

	for (struct stream *stream = streams_first(); stream && idle; stream = stream->next)
		if (stream->alive && stream->context->device == device && !stream->capturing &&
		    !stream->detached && !stream->bound && !enter(stream->context))
			idle = !cann_stream_is_busy(stream->handle);
	return idle;
}

static void close_channel(struct channel *channel, bool idle)
{
	bool entered;

	serve(channel);
	entered = !enter(channel->context);
	for (struct link *link = links_first(); link; link = link->next) {
		if (link->device != channel->device)
			continue;
		if (link->state == LINK_CONNECTED)
			idle &= entered && !link_write(link->address, NULL, 0, 0);
		link_loosen(link);
	}
	/* At exit, another thread may have launched since we looked. */
	if (idle && entered && !session.exiting_thread) {
		mailbox_close(&channel->mailbox);
		if (channel->heap.start)
			cann_free((void *)channel->heap.start);
	}
	heap_close(&channel->heap);
	for (size_t at = 0; at < NPU_RPC_PORTS; at++)
		exchange_release(&channel->exchanges[at]);
	channel->context = NULL;
}

void channels_obey(void)
{
	for (struct channel *channel = channels; channel; channel = channel->next) {
		enum channel_order order = atomic_exchange(&channel->order, CHANNEL_STAY);
		bool idle = !links_are_busy();

		if (order == CHANNEL_STAY || !channel->context)
			continue;
		if (order == CHANNEL_CLOSE_IF_IDLE && !idle)
			idle = device_is_idle(channel->device);
		if (order == CHANNEL_CLOSE || idle)
			close_channel(channel, idle);
	}
	for (struct link *link = links_first(); link; link = link->next)
		if (link->state == LINK_WANTED)
			link->state = connect_link(link) ? LINK_CONNECTED : LINK_FAILED;
}
