/*
 * The mailbox between running kernels and the host. Both sides compile this file, after defining
 * NPU_INLINE, NPU_GM, npu_load_u64, npu_store_u64 and npu_flush. Nothing in it waits.
 *
 * Each core has a port: a flag that only it writes, a flag that only the host writes, and a packet.
 * Equal flags give the packet to the core, and unequal ones to the host. A side hands it over by
 * flipping its own flag. No cache line has two writers at once, since a core writes whole lines.
 *
 * A call is a head, then messages in an order that both sides know, the core's first. A message is
 * its length in bytes, then the bytes, in as many packets as that takes.
 */
#ifndef NPUINJECT_RPC_PROTOCOL_H
#define NPUINJECT_RPC_PROTOCOL_H

/* Changes with the protocol. */
#define NPU_RPC_MAGIC 0x3243505255504eULL /* "NPURPC2" */

/* A call's head leaves two words of its line to the packet, so that a short call is one line. */
enum {
	NPU_HEAD_CALL, /* the opcode; and above it a count, so the host can tell when one broke off
			*/
	NPU_HEAD_LINK,
	NPU_HEAD_LAUNCH,
	NPU_HEAD_BLOCK,
	NPU_HEAD_BLOCKS,
	NPU_HEAD_CLOCK, /* from before any wait */
	NPU_RPC_HEAD,
};

/* In words of 8 bytes. The cores' flags lie together, so that one copy fetches them all. */
enum {
	NPU_RPC_PORTS = 128,
	NPU_RPC_LINE = 8,
	NPU_RPC_SLOT = 8 * NPU_RPC_LINE, /* the head, then the packet */
	NPU_RPC_PACKET = NPU_RPC_SLOT - NPU_RPC_HEAD,
	NPU_RPC_FLAGS = NPU_RPC_PORTS * NPU_RPC_LINE, /* of one side */
	NPU_RPC_MAILBOX = 2 * NPU_RPC_FLAGS + NPU_RPC_PORTS * NPU_RPC_SLOT,
};

/* The line in a kernel's object through which it finds the host. */
enum {
	NPU_LINK_MAGIC,
	NPU_LINK_MAILBOX, /* 0 while nobody serves */
	NPU_LINK_ID,
	NPU_LINK_PATIENCE_NS,
	NPU_LINK_LAUNCH, /* written by the stream, ahead of each launch */
};

/* The line of a flag. Only the cores use more than the first word. */
enum {
	NPU_PORT_FLAG,
	NPU_PORT_DROPPED, /* calls given up, in all */
	NPU_PORT_STALLED, /* the last one was, so the next does not wait */
};

enum npu_rpc_opcode {
	NPU_RPC_PRINTF = 1,
	NPU_RPC_ASSERT,
	NPU_RPC_MALLOC,
	NPU_RPC_FREE,
	NPU_RPC_MARK,
	NPU_RPC_SPAN,
	/* These test the channel. */
	NPU_RPC_NOOP = 0x8000,
	NPU_RPC_INCREMENT,
	NPU_RPC_INTERFACE,
	NPU_RPC_STREAM,
};

/*
 * Most messages are a list of values, of two words each: the kind, and the bits. For a text, the
 * bits are its length with the NUL, and its words follow.
 */
enum npu_rpc_kind {
	NPU_RPC_INT32 = 1,
	NPU_RPC_INT64,
	NPU_RPC_FLOAT,
	NPU_RPC_TEXT,
};

enum npu_rpc_side {
	NPU_RPC_CORE,
	NPU_RPC_HOST,
};

enum npu_rpc_state {
	NPU_RPC_AWAY, /* the packet has not been seen to come back */
	NPU_RPC_WRITING,
	NPU_RPC_READING,
	NPU_RPC_READ, /* and kept, so that an answer need not wait for it */
};

/* One side's view of a port. */
struct npu_rpc_port {
	NPU_GM uint64_t *own;
	NPU_GM uint64_t *other;
	NPU_GM uint64_t *head;
	uint64_t flag;
	enum npu_rpc_side side;
	enum npu_rpc_state state;
	uint32_t used; /* words of the packet */
};

NPU_INLINE uint64_t npu_rpc_words(uint64_t bytes)
{
	return bytes / 8 + (bytes % 8 != 0);
}

NPU_INLINE void npu_rpc_attach(struct npu_rpc_port *port, NPU_GM uint64_t *mailbox, uint64_t index,
			       enum npu_rpc_side side)
{
	NPU_GM uint64_t *cores = mailbox + index * NPU_RPC_LINE, *hosts = cores + NPU_RPC_FLAGS;

	port->own = side == NPU_RPC_CORE ? cores : hosts;
	port->other = side == NPU_RPC_CORE ? hosts : cores;
	port->head = mailbox + (uint64_t)2 * NPU_RPC_FLAGS + index * NPU_RPC_SLOT;
	port->flag = npu_load_u64(&port->own[NPU_PORT_FLAG]) & 1;
	port->side = side;
	port->state = NPU_RPC_AWAY;
	port->used = 0;
}

/* By the other's flag as it was at some time since the last flush. */
NPU_INLINE bool npu_rpc_has_come_back(const struct npu_rpc_port *port)
{
	return ((npu_load_u64(&port->other[NPU_PORT_FLAG]) & 1) ^ port->flag) == port->side;
}

NPU_INLINE bool npu_rpc_owns(const struct npu_rpc_port *port)
{
	if (port->state != NPU_RPC_AWAY)
		return true;
	npu_flush(); /* forgets the other's flag, and the packet */
	return npu_rpc_has_come_back(port);
}

NPU_INLINE void npu_rpc_hand_over(struct npu_rpc_port *port)
{
	npu_flush(); /* the packet, ahead of the flag */
	port->flag ^= 1;
	npu_store_u64(&port->own[NPU_PORT_FLAG], port->flag);
	npu_flush(); /* the flag */
	port->state = NPU_RPC_AWAY;
}

NPU_INLINE bool npu_rpc_take(struct npu_rpc_port *port, enum npu_rpc_state state)
{
	if (port->state == state)
		return true;
	if (!npu_rpc_owns(port))
		return false;
	port->state = state;
	port->used = 0;
	return true;
}

/* This and the next are false while the packet is the other side's. */
NPU_INLINE bool npu_rpc_try_put(struct npu_rpc_port *port, uint64_t word)
{
	if (!npu_rpc_take(port, NPU_RPC_WRITING))
		return false;
	npu_store_u64(&port->head[NPU_RPC_HEAD + port->used], word);
	if (++port->used == NPU_RPC_PACKET)
		npu_rpc_hand_over(port);
	return true;
}

NPU_INLINE bool npu_rpc_try_get(struct npu_rpc_port *port, uint64_t *word)
{
	if (port->state == NPU_RPC_READ)
		npu_rpc_hand_over(port);
	if (!npu_rpc_take(port, NPU_RPC_READING))
		return false;
	*word = npu_load_u64(&port->head[NPU_RPC_HEAD + port->used]);
	if (++port->used == NPU_RPC_PACKET)
		port->state = NPU_RPC_READ;
	return true;
}

/* After a message's last word, in either direction. */
NPU_INLINE void npu_rpc_end_message(struct npu_rpc_port *port)
{
	if (port->state == NPU_RPC_WRITING)
		npu_rpc_hand_over(port);
	else if (port->state == NPU_RPC_READING)
		port->state = NPU_RPC_READ;
}

#endif
