/*
 * What serves one device: its mailbox, its pool and its calls in progress. The program's threads
 * only leave orders here. The server makes the runtime calls, which so leave no trace in them.
 */
#ifndef NPUINJECT_RPC_CHANNEL_H
#define NPUINJECT_RPC_CHANNEL_H

#include "core/streams.h"
#include "rpc/exchange.h"
#include "rpc/heap.h"
#include "rpc/mailbox.h"

enum channel_order {
	CHANNEL_STAY,
	CHANNEL_CLOSE_IF_IDLE,
	CHANNEL_CLOSE, /* a kernel that still runs keeps the memory, and is no longer heard */
};

/* Never freed. The list only grows, at the front. */
struct channel {
	int32_t device;
	struct context *_Atomic context; /* any live one of the device; NULL while closed */
	_Atomic enum channel_order order;
	struct chip chip;
	struct mailbox mailbox;
	struct heap heap;
	struct exchange exchanges[NPU_RPC_PORTS];
	/*
	 * By port, and apart from the exchanges, so that a scan of quiet ports stays in the cache.
	 */
	uint64_t news[NPU_RPC_PORTS]; /* changes whenever the core has done something */
	bool look_again[NPU_RPC_PORTS];
	size_t latest; /* the port that was served last */
	struct channel *next;
};

struct channel *channels_first(void);

/* For the server. Connects the links that are wanted, and closes the channels that are told to. */
void channels_obey(void);

/* For the server. Gives every port one turn, and says whether any had use for it. */
bool channels_serve(void);

#endif
