/* Kernels that call the host. Each block leaves a number for host.c to add up. */
#include <npuinject/rpc.h>

#define KERNEL(name)                                                                       \
	NPU_INLINE uint64_t name##_block(NPU_GM uint64_t *, uint64_t);                     \
	NPU_KERNEL void name(NPU_GM uint64_t *results, uint64_t argument)                  \
	{                                                                                  \
		uint64_t result = name##_block(results, argument);                         \
                                                                                           \
		npu_store_u64(results + 8 * npu_block_idx(), result);                      \
		npu_flush();                                                               \
	}                                                                                  \
	NPU_PARAMETERS(name, 2);                                                           \
	NPU_INLINE uint64_t name##_block(__attribute__((unused)) NPU_GM uint64_t *results, \
					 __attribute__((unused)) uint64_t argument)

NPU_INLINE uint64_t increment_once(uint64_t value)
{
	struct npu_rpc_call call;

	npu_rpc_open(&call, NPU_RPC_INCREMENT);
	npu_rpc_send_word(&call, value);
	return npu_rpc_receive_word(&call);
}

/* The answer afterwards shows that calls with none have freed the port. */
KERNEL(noop)
{
	struct npu_rpc_call call;

	for (uint64_t round = 0; round <= npu_block_idx() % 4; round++) {
		npu_rpc_open(&call, NPU_RPC_NOOP);
		npu_rpc_send(&call, results, round);
	}
	return increment_once(argument) == argument + 1;
}

KERNEL(increment)
{
	uint64_t rounds = 10 + npu_block_idx() % 8, start = argument << 32 | npu_block_idx() << 16;
	uint64_t value = start;

	for (uint64_t round = 0; round < rounds; round++)
		value = increment_once(value);
	return value == start + rounds;
}

KERNEL(interface)
{
	uint64_t sends_last = npu_block_idx() % 2, start = argument << 32 | npu_block_idx() << 16;
	struct npu_rpc_call call;
	uint64_t count = start;

	npu_rpc_open(&call, NPU_RPC_INTERFACE);
	npu_rpc_send_word(&call, sends_last);
	npu_rpc_send_word(&call, ++count);
	count = npu_rpc_receive_word(&call);
	npu_rpc_send_word(&call, ++count);
	count = npu_rpc_receive_word(&call);
	npu_rpc_send_word(&call, ++count);
	npu_rpc_send_word(&call, ++count);
	npu_rpc_receive_word(&call);
	count = npu_rpc_receive_word(&call);
	if (sends_last)
		npu_rpc_send_word(&call, ++count);
	else
		count = npu_rpc_receive_word(&call);
	return count == start + 9 && increment_once(count) == count + 1;
}

NPU_INLINE uint8_t pattern(uint64_t argument, uint64_t at)
{
	return (uint8_t)(argument * 31 + npu_block_idx() * 7 + at + at / 256);
}

/* The lengths lie around one, two and three packets. */
KERNEL(stream)
{
	const uint64_t lengths[] = { 0, 1, 251, 455, 456, 457, 464, 920, 921, 1384, 1385, 4000 };
	NPU_GM uint8_t *sent = (NPU_GM uint8_t *)(results + 1024 * (1 + npu_block_idx()));
	NPU_GM uint8_t *echoed = sent + 4096;
	uint64_t bytes = lengths[npu_block_idx() % 12];
	struct npu_rpc_call call;
	bool same;

	for (uint64_t at = 0; at < bytes; at++)
		npu_store_u8(sent + at, pattern(argument, at));
	npu_store_u8(echoed + bytes, 0x55);
	npu_rpc_open(&call, NPU_RPC_STREAM);
	npu_rpc_send(&call, sent, bytes);
	same = npu_rpc_receive(&call, echoed, 4096) == bytes && call.live;
	for (uint64_t at = 0; at < bytes; at++)
		same = same && npu_load_u8(echoed + at) == pattern(argument, at);
	return same && npu_load_u8(echoed + bytes) == 0x55;
}

/* Other blocks run between the stores and the loads, and would spoil a block that they shared. */
KERNEL(heap)
{
	uint64_t words = 1 + npu_block_idx() * 3, mine = argument << 32 | npu_block_idx();
	NPU_GM uint64_t *block = (NPU_GM uint64_t *)npu_malloc(8 * words);
	bool kept = block && (uint64_t)block % NPU_CACHE_LINE == 0;

	for (uint64_t at = 0; kept && at < words; at++)
		npu_store_u64(block + at, mine);
	increment_once(0);
	for (uint64_t at = 0; kept && at < words; at++)
		kept = npu_load_u64(block + at) == mine;
	npu_free(block);
	return kept;
}

/* How many blocks of that size the pool has left. */
KERNEL(hoard)
{
	uint64_t count = 0;

	while (npu_malloc(argument))
		count++;
	return count;
}

KERNEL(churn)
{
	uint64_t count = 0;

	for (NPU_GM void *block; count < 20 && (block = npu_malloc(argument)); count++)
		npu_free(block);
	return count;
}

KERNEL(hello)
{
	npu_printf("hello %d\n", argument);
	return 1;
}

KERNEL(goodbye)
{
	npu_printf("goodbye %d\n", argument);
	return 1;
}

/* It ends with no flush of its own. */
NPU_KERNEL void parting(NPU_GM uint64_t *results, uint64_t argument)
{
	(void)results, (void)argument;
	npu_printf("farewell\n");
}

KERNEL(formats)
{
	npu_printf("%d %u %x %lx %hhd %d %lu\n", -1, -1, -1, -1, 255, 1LL << 40, 4000000000U);
	npu_printf("[%5d] [%-5d] [%05d] [%+d] [%#x] [%*d] [%.*s] 100%%\n", 1, 2, 3, 4, 5, 3, 6, 2,
		   "abc");
	npu_printf("%.2f %g %c %p %s %s\n", 1.5F, -0.25F, 'x', (NPU_GM void *)0x40, "text",
		   (NPU_GM const char *)0);
	npu_printf("one ");
	npu_printf("line\nand \033[2Janother");
	return 1;
}

KERNEL(timeline)
{
	uint64_t begun;

	npu_work_ns(1000);
	npu_mark("ready");
	begun = npu_span_begin();
	npu_work_ns(20000 * (1 + npu_block_idx()));
	npu_span_end("compute", begun);
	npu_work_ns(1000);
	return 1;
}

KERNEL(asserts)
{
	npu_assert(argument < 100);
	return npu_assert(npu_block_idx() < argument);
}

NPU_INLINE void send_words(uint64_t opcode, uint64_t bytes, uint64_t first, uint64_t second)
{
	struct npu_rpc_call call;

	npu_rpc_open(&call, opcode);
	npu_rpc_put(&call, bytes);
	npu_rpc_put(&call, first);
	npu_rpc_put(&call, second);
	npu_rpc_put(&call, 0x4141414141414141);
	npu_rpc_end(&call);
}

NPU_INLINE void call_badly(NPU_GM uint64_t *results, uint64_t way)
{
	NPU_GM uint8_t *block = (NPU_GM uint8_t *)npu_malloc(256);
	struct npu_rpc_call call;

	switch (way) {
	case 0:
		npu_rpc_open(&call, 0x1234);
		npu_rpc_send(&call, results, 2000);
		npu_rpc_receive(&call, results, 0);
		break;
	case 1:
		send_words(NPU_RPC_STREAM, ~(uint64_t)0, 0, 0);
		break;
	case 2:
		npu_printf("%n", results);
		break;
	case 3:
		npu_printf("%d %d", 1);
		break;
	case 4:
		npu_printf("%s", 0x1000);
		break;
	case 5:
		npu_printf("%999999999999d", 1);
		break;
	case 6:
		npu_printf("%1$d", 1);
		break;
	case 7:
		send_words(NPU_RPC_PRINTF, 24, NPU_RPC_TEXT, 1ULL << 63);
		break;
	case 8:
		send_words(NPU_RPC_MARK, 24, NPU_RPC_TEXT, 8);
		break;
	case 9:
		send_words(NPU_RPC_MALLOC, 0, 0, 0);
		break;
	case 10:
		npu_rpc_open(&call, NPU_RPC_NOOP);
		npu_rpc_send_word(&call, 1);
		npu_rpc_send_word(&call, 2);
		break;
	case 11:
		npu_span_end("early", ~(uint64_t)0);
		break;
	case 12:
		npu_free(block);
		break;
	case 13:
		npu_free(block + 64);
		break;
	case 14:
		npu_free(results);
		break;
	default: /* breaks off a call, as a kernel that is stopped does */
		send_words(NPU_RPC_STREAM, 1000, 0, 0);
	}
	npu_free(block);
}

KERNEL(misbehave)
{
	call_badly(results, argument);
	return increment_once(41) == 42;
}

KERNEL(flood)
{
	for (uint64_t at = 0; at < argument; at++)
		npu_printf("%8000d\n", at);
	return 1;
}

KERNEL(crash)
{
	npu_printf("about to read %p\n", (NPU_GM void *)64);
	return npu_load_u64((NPU_GM uint64_t *)64);
}

/* These two are for trips.c. */
KERNEL(calls)
{
	uint64_t count = 0;

	for (uint64_t trip = 0; trip < argument; trip++)
		count = increment_once(count);
	return count;
}

/* The least that a round trip can be: a flag each way, and nothing else. */
KERNEL(ping_pong)
{
	for (uint64_t trip = 1; trip <= argument; trip++) {
		npu_store_u64(&results[0], trip);
		for (npu_flush(); npu_load_u64(&results[8]) != trip; npu_flush())
			npu_rpc_pause();
	}
	return argument;
}
