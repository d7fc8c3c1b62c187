/*
 * The core's side of the mailbox, on which rpc.h builds.
 *
 *	struct npu_rpc_call call;
 *
 *	npu_rpc_open(&call, NPU_RPC_INCREMENT);
 *	npu_rpc_send_word(&call, 41);
 *	answer = npu_rpc_receive_word(&call);
 *
 * A call that nobody serves, or that was given up, sends nothing and receives zeros. It needs no
 * closing, and its last message is not waited for.
 */
#ifndef NPUINJECT_RPC_CLIENT_H
#define NPUINJECT_RPC_CLIENT_H

#ifndef __cplusplus
#include <stdbool.h>
#endif

#include "kernel.h"
#include "rpc_protocol.h"

/*
 * The host fills it in. The runtime finds only global symbols, and makes an object writable only
 * if it has .data, where the magic puts this.
 */
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((used, aligned(NPU_CACHE_LINE), visibility("default")))
NPU_GM uint64_t npuinject_rpc_link[NPU_RPC_LINE] = { NPU_RPC_MAGIC };
#ifdef __cplusplus
}
#endif

/* Which core this is; and a short pause, which returns about how many nanoseconds it took. */
#ifdef NPU_SIM
#define npu_rpc_core npusim_core_idx
#define npu_rpc_pause npusim_pause
#else
NPU_INLINE uint64_t npu_rpc_core(void)
{
	return (uint64_t)get_coreid() % NPU_RPC_PORTS;
}

NPU_INLINE uint64_t npu_rpc_pause(void)
{
#ifdef NPUDEV_M200
	for (uint32_t cycle = 0; cycle < 1000; cycle++)
		__asm__ volatile("");
#else
	for (uint64_t since = npu_clock(); npu_clock() - since < NPUDEV_TICKS_PER_US;)
		;
#endif
	return 1000;
}
#endif

NPU_INLINE uint64_t npu_rpc_clock(void)
{
#ifdef NPUDEV_M200
	return 0;
#else
	return npu_clock();
#endif
}

struct npu_rpc_call {
	struct npu_rpc_port port;
	uint64_t patience_ns;
	bool live;
};

/* Pauses, or gives the call up. */
NPU_INLINE void npu_rpc_wait(struct npu_rpc_call *call, uint64_t *waited_ns)
{
	NPU_GM uint64_t *own = call->port.own;

	if (*waited_ns < call->patience_ns) {
		*waited_ns += npu_rpc_pause();
		return;
	}
	npu_store_u64(&own[NPU_PORT_DROPPED], npu_load_u64(&own[NPU_PORT_DROPPED]) + 1);
	npu_store_u64(&own[NPU_PORT_STALLED], 1);
	npu_flush();
	call->live = false;
}

NPU_INLINE bool npu_rpc_open(struct npu_rpc_call *call, uint32_t opcode)
{
	NPU_GM const uint64_t *link = npuinject_rpc_link;
	uint64_t mailbox, patience_ns, clock, calls, waited_ns = 0;
	NPU_GM uint64_t *head;
	bool stalled;

	npu_flush(); /* an earlier launch's link; one flush serves the first look at the flag too */
	mailbox = npu_load_u64(&link[NPU_LINK_MAILBOX]);
	call->live = mailbox != 0;
	if (!call->live)
		return false;
	clock = npu_rpc_clock();
	npu_rpc_attach(&call->port, (NPU_GM uint64_t *)mailbox, npu_rpc_core(), NPU_RPC_CORE);
	patience_ns = npu_load_u64(&link[NPU_LINK_PATIENCE_NS]);
	stalled = npu_load_u64(&call->port.own[NPU_PORT_STALLED]) != 0;
	call->patience_ns = stalled ? 0 : patience_ns;
	if (npu_rpc_has_come_back(&call->port))
		call->port.state = NPU_RPC_WRITING;
	while (call->live && !npu_rpc_take(&call->port, NPU_RPC_WRITING))
		npu_rpc_wait(call, &waited_ns);
	if (!call->live)
		return false;
	call->patience_ns = patience_ns;
	if (stalled)
		npu_store_u64(&call->port.own[NPU_PORT_STALLED], 0);

	head = call->port.head;
	calls = npu_load_u64(&head[NPU_HEAD_CALL]) >> 32;
	npu_store_u64(&head[NPU_HEAD_CALL], (calls + 1) << 32 | opcode);
	npu_store_u64(&head[NPU_HEAD_LINK], npu_load_u64(&link[NPU_LINK_ID]));
	npu_store_u64(&head[NPU_HEAD_LAUNCH], npu_load_u64(&link[NPU_LINK_LAUNCH]));
	npu_store_u64(&head[NPU_HEAD_BLOCK], npu_block_idx());
	npu_store_u64(&head[NPU_HEAD_BLOCKS], npu_block_num());
	npu_store_u64(&head[NPU_HEAD_CLOCK], clock);
	return true;
}

NPU_INLINE void npu_rpc_put(struct npu_rpc_call *call, uint64_t word)
{
	for (uint64_t waited_ns = 0; call->live && !npu_rpc_try_put(&call->port, word);)
		npu_rpc_wait(call, &waited_ns);
}

NPU_INLINE uint64_t npu_rpc_get(struct npu_rpc_call *call)
{
	uint64_t word = 0;

	for (uint64_t waited_ns = 0; call->live && !npu_rpc_try_get(&call->port, &word);)
		npu_rpc_wait(call, &waited_ns);
	return word;
}

NPU_INLINE void npu_rpc_end(struct npu_rpc_call *call)
{
	if (call->live)
		npu_rpc_end_message(&call->port);
}

NPU_INLINE void npu_rpc_put_bytes(struct npu_rpc_call *call, NPU_GM const uint8_t *from,
				  uint64_t bytes)
{
	for (uint64_t done = 0; call->live && done < bytes; done += 8) {
		uint64_t word = 0;

		for (uint64_t at = 0; at < 8 && done + at < bytes; at++)
			word |= (uint64_t)npu_load_u8(from + done + at) << 8 * at;
		npu_rpc_put(call, word);
	}
}

NPU_INLINE void npu_rpc_send(struct npu_rpc_call *call, NPU_GM const void *from, uint64_t bytes)
{
	npu_rpc_put(call, bytes);
	npu_rpc_put_bytes(call, (NPU_GM const uint8_t *)from, bytes);
	npu_rpc_end(call);
}

/* Returns the message's length, of which what fits is stored, and is yet to be flushed. */
NPU_INLINE uint64_t npu_rpc_receive(struct npu_rpc_call *call, NPU_GM void *to, uint64_t room)
{
	uint64_t bytes = npu_rpc_get(call);

	for (uint64_t done = 0; call->live && done < bytes; done += 8) {
		uint64_t word = npu_rpc_get(call);

		for (uint64_t at = done; at < done + 8 && at < bytes && at < room; at++, word >>= 8)
			npu_store_u8((NPU_GM uint8_t *)to + at, (uint8_t)word);
	}
	npu_rpc_end(call);
	return call->live ? bytes : 0;
}

NPU_INLINE void npu_rpc_send_word(struct npu_rpc_call *call, uint64_t word)
{
	npu_rpc_put(call, 8);
	npu_rpc_put(call, word);
	npu_rpc_end(call);
}

NPU_INLINE uint64_t npu_rpc_receive_word(struct npu_rpc_call *call)
{
	uint64_t word = npu_rpc_get(call) == 8 ? npu_rpc_get(call) : 0;

	npu_rpc_end(call);
	return word;
}

struct npu_rpc_value {
	enum npu_rpc_kind kind;
	uint64_t bits; /* of a text, its address */
};

NPU_INLINE uint64_t npu_rpc_text_bytes(struct npu_rpc_value value)
{
	uint64_t bytes = 0;

	while (value.kind == NPU_RPC_TEXT &&
	       npu_load_u8((NPU_GM const uint8_t *)value.bits + bytes++))
		;
	return bytes;
}

/* A whole call, with no answer. */
NPU_INLINE void npu_rpc_tell(uint32_t opcode, const struct npu_rpc_value *values, uint64_t count)
{
	struct npu_rpc_call call;
	uint64_t words = 2 * count;

	if (!npu_rpc_open(&call, opcode))
		return;
	for (uint64_t at = 0; at < count; at++)
		words += npu_rpc_words(npu_rpc_text_bytes(values[at]));
	npu_rpc_put(&call, 8 * words);
	for (uint64_t at = 0; at < count; at++) {
		uint64_t bytes = npu_rpc_text_bytes(values[at]);

		npu_rpc_put(&call, values[at].kind);
		npu_rpc_put(&call, bytes ? bytes : values[at].bits);
		npu_rpc_put_bytes(&call, (NPU_GM const uint8_t *)values[at].bits, bytes);
	}
	npu_rpc_end(&call);
}

#endif
