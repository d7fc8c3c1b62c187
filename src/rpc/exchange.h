/* The host's side of the calls on one port. It never waits, so no kernel can hold up another. */
#ifndef NPUINJECT_RPC_EXCHANGE_H
#define NPUINJECT_RPC_EXCHANGE_H

#include <stddef.h>

#include "rpc/protocol.h"

#define LONGEST_MESSAGE (UINT64_C(64) << 20)

enum turn {
	TURN_CLOSE,
	TURN_RECEIVE,
	TURN_SEND,
};

struct exchange {
	struct channel *channel;
	struct npu_rpc_port port;
	uint64_t head[NPU_RPC_HEAD]; /* as it was when the call opened */
	const struct service *service;
	enum turn turn;
	uint32_t step; /* messages so far */
	bool refused;
	uint64_t memo; /* the service's */

	/* For the channel. */
	bool wrote;	  /* into the packet */
	bool unpublished; /* the copy of the last hand-over failed, and is to be made again */
	uint64_t dropped; /* of the core's calls, so far */

	/* The last message, which a service turns into its answer. There is room for a word. */
	uint64_t *words;
	uint64_t bytes;
	size_t capacity;
	uint64_t moved; /* words of it, and its length */
};

/* Takes the call as far as the next hand-over. The packet must be the host's. */
void exchange_advance(struct exchange *exchange);

void exchange_release(struct exchange *exchange);

#endif
