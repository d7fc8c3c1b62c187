#include "rpc/services.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "rpc/channel.h"
#include "rpc/messages.h"
#include "rpc/values.h"

#define ONE_WORD "w"

struct service {
	enum npu_rpc_opcode opcode;
	const char *name;
	const char *takes; /* a pattern for values_read(), ONE_WORD, or NULL for any bytes */
	enum turn (*serve)(struct exchange *exchange, const struct values *values);
};

static enum turn serve_printf(struct exchange *exchange, const struct values *values)
{
	char text[TRACE_LONGEST_MESSAGE];
	const char *fault = values_print(values, text, sizeof(text));

	if (*text)
		message_print(exchange, text);
	return fault ? refuse_call(exchange, "gave npu_printf the format \"%.200s\", which %s",
				   values->items[0].text, fault)
		     : TURN_CLOSE;
}

static enum turn serve_assert(struct exchange *exchange, const struct values *values)
{
	const struct value *given = values->items;
	struct finding finding = finding_of_call(exchange, FINDING_ASSERT);

	finding.identity = hash_bytes(exchange->words, exchange->bytes);
	finding_report(&finding,
		       "%.1000s:%" PRIu64 ": %.200s: `%.1000s` is false in block %" PRIu64,
		       given[1].text, given[2].bits, given[3].text, given[0].text,
		       exchange->head[NPU_HEAD_BLOCK]);
	return TURN_CLOSE;
}

static enum turn serve_malloc(struct exchange *exchange, const struct values *values)
{
	uint64_t bytes = exchange->words[0];

	(void)values;
	if (exchange->step > 1)
		return TURN_CLOSE;
	exchange->words[0] = heap_take(&exchange->channel->heap, bytes);
	if (!exchange->words[0])
		log_once("npu_malloc(%" PRIu64
			 ") found no room; --kernel-heap sets the pool's size",
			 bytes);
	return TURN_SEND;
}

static enum turn serve_free(struct exchange *exchange, const struct values *values)
{
	struct finding finding;

	(void)values;
	if (heap_give(&exchange->channel->heap, exchange->words[0]))
		return TURN_CLOSE;
	finding = finding_of_call(exchange, FINDING_INVALID_FREE);
	finding_report(&finding,
		       "block %" PRIu64 " gave npu_free %#" PRIx64
		       ", which is not from npu_malloc, or is free already",
		       exchange->head[NPU_HEAD_BLOCK], exchange->words[0]);
	return TURN_CLOSE;
}

static enum turn serve_mark(struct exchange *exchange, const struct values *values)
{
	message_record(exchange, MESSAGE_MARK, exchange->head[NPU_HEAD_CLOCK],
		       values->items[0].text);
	return TURN_CLOSE;
}

static enum turn serve_span(struct exchange *exchange, const struct values *values)
{
	if (values->items[1].bits > exchange->head[NPU_HEAD_CLOCK])
		return refuse_call(exchange, "ended the span \"%.200s\" before it began",
				   values->items[0].text);
	message_record(exchange, MESSAGE_SPAN, values->items[1].bits, values->items[0].text);
	return TURN_CLOSE;
}

static enum turn serve_noop(struct exchange *exchange, const struct values *values)
{
	(void)exchange, (void)values;
	return TURN_CLOSE;
}

static enum turn serve_stream(struct exchange *exchange, const struct values *values)
{
	(void)values;
	return exchange->step == 1 ? TURN_SEND : TURN_CLOSE;
}

static enum turn serve_increment(struct exchange *exchange, const struct values *values)
{
	exchange->words[0]++;
	return serve_stream(exchange, values);
}

/* Every order of two messages. The first says who sends the last; each later one counts up. */
static enum turn serve_interface(struct exchange *exchange, const struct values *values)
{
	char next;

	(void)values;
	if (exchange->step == 1)
		exchange->memo = exchange->words[0];
	next = (exchange->memo ? "RRSRSRRSSR" : "RRSRSRRSSS")[exchange->step];
	exchange->words[0] += next == 'S';
	return next == 'S' ? TURN_SEND : next == 'R' ? TURN_RECEIVE : TURN_CLOSE;
}

static const struct service services[] = {
	{ NPU_RPC_PRINTF, "printf", "t*", serve_printf },
	{ NPU_RPC_ASSERT, "assert", "ttit", serve_assert },
	{ NPU_RPC_MALLOC, "malloc", ONE_WORD, serve_malloc },
	{ NPU_RPC_FREE, "free", ONE_WORD, serve_free },
	{ NPU_RPC_MARK, "mark", "t", serve_mark },
	{ NPU_RPC_SPAN, "span", "ti", serve_span },
	{ NPU_RPC_NOOP, "no-op", NULL, serve_noop },
	{ NPU_RPC_INCREMENT, "increment", ONE_WORD, serve_increment },
	{ NPU_RPC_INTERFACE, "interface", ONE_WORD, serve_interface },
	{ NPU_RPC_STREAM, "stream", NULL, serve_stream },
};

const struct service *service_find(uint64_t opcode)
{
	for (size_t at = 0; at < ARRAY_SIZE(services); at++)
		if (services[at].opcode == opcode)
			return &services[at];
	return NULL;
}

enum turn service_run(struct exchange *exchange)
{
	const struct service *service = exchange->service;
	struct values values;

	if (service->takes &&
	    (*service->takes == *ONE_WORD
		     ? exchange->bytes != sizeof(uint64_t)
		     : !values_read(&values, exchange->words, exchange->bytes, service->takes)))
		return refuse_call(exchange, "sent the %s service something that it does not take",
				   service->name);
	return service->serve(exchange, &values);
}
