/* For `npuinject doctor`: calls the host, and stores how many calls were answered right. */
#include <npuinject/rpc_client.h>

NPU_KERNEL void npuinject_probe(NPU_GM uint64_t *lines, uint64_t rounds)
{
	uint64_t right = 0;

	for (; right < rounds; right++) {
		uint64_t word = npu_block_idx() << 32 | 2 * right;
		struct npu_rpc_call call;

		npu_rpc_open(&call, NPU_RPC_INCREMENT);
		npu_rpc_send_word(&call, word);
		if (npu_rpc_receive_word(&call) != word + 1)
			break;
	}
	npu_store_u64(lines + npu_block_idx() * NPU_RPC_LINE, right);
	npu_flush();
}
NPU_PARAMETERS(npuinject_probe, 2);
