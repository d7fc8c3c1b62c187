#include "rpc/exchange.h"

#include <inttypes.h>
#include <stdlib.h>

#include "rpc/messages.h"
#include "rpc/services.h"

void exchange_release(struct exchange *exchange)
{
	free(exchange->words);
	exchange->words = NULL;
	exchange->capacity = 0;
}

/* It grows as the words arrive, and not by what their length claims. */
static bool make_room(struct exchange *exchange, size_t words)
{
	size_t capacity = MAX_OF(2 * exchange->capacity, (size_t)NPU_RPC_PACKET);
	uint64_t *grown;

	if (exchange->words && words <= exchange->capacity)
		return true;
	grown = realloc(exchange->words, capacity * sizeof(*grown));
	if (!grown)
		return false;
	exchange->words = grown;
	exchange->capacity = capacity;
	return true;
}

static void begin(struct exchange *exchange)
{
	uint64_t opcode;

	for (size_t at = 0; at < NPU_RPC_HEAD; at++)
		exchange->head[at] = npu_load_u64(&exchange->port.head[at]);
	opcode = (uint32_t)exchange->head[NPU_HEAD_CALL];
	exchange->service = service_find(opcode);
	exchange->step = 0;
	exchange->moved = 0;
	exchange->refused = false;
	exchange->turn =
		exchange->service
			? TURN_RECEIVE
			: refuse_call(exchange, "called the unknown service %#" PRIx64, opcode);
}

static void receive_word(struct exchange *exchange)
{
	uint64_t word;

	if (!npu_rpc_try_get(&exchange->port, &word))
		return;
	if (!exchange->moved)
		exchange->bytes = word;
	if (exchange->bytes > LONGEST_MESSAGE || !make_room(exchange, exchange->moved + 1))
		exchange->turn = refuse_call(exchange,
					     "began a message of %" PRIu64
					     " bytes, which is more than the host takes",
					     exchange->bytes);
	else if (exchange->moved++)
		exchange->words[exchange->moved - 2] = word;
}

static void send_word(struct exchange *exchange)
{
	uint64_t word = exchange->moved && exchange->words ? exchange->words[exchange->moved - 1]
							   : exchange->bytes;

	exchange->wrote = true;
	exchange->moved += npu_rpc_try_put(&exchange->port, word);
}

/* A kernel that goes on with a call that is over gets empty messages, and so is never stuck. */
static void close_call(struct exchange *exchange)
{
	if (exchange->port.state == NPU_RPC_AWAY && !exchange->refused)
		refuse_call(exchange, "went on with a call that was over");
	if (exchange->refused) {
		exchange->wrote = true;
		npu_rpc_try_put(&exchange->port, 0);
	}
	npu_rpc_hand_over(&exchange->port);
	if (exchange->capacity > NPU_RPC_MAILBOX)
		exchange_release(exchange);
}

void exchange_advance(struct exchange *exchange)
{
	struct npu_rpc_port *port = &exchange->port;
	uint64_t flag = port->flag;

	if (npu_load_u64(&port->head[NPU_HEAD_CALL]) != exchange->head[NPU_HEAD_CALL])
		begin(exchange);
	while (port->flag == flag) {
		if (exchange->turn == TURN_CLOSE)
			close_call(exchange);
		else if (exchange->turn == TURN_RECEIVE)
			receive_word(exchange);
		else
			send_word(exchange);
		if (exchange->turn == TURN_CLOSE ||
		    exchange->moved <= npu_rpc_words(exchange->bytes))
			continue;
		npu_rpc_end_message(port);
		exchange->moved = 0;
		exchange->step++;
		exchange->turn = service_run(exchange);
	}
}
