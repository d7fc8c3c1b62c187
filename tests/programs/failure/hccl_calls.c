/*
 * Calls libhccl_agreeable.so as torch_npu calls HCCL, through a handle.
 * Usage: hccl_calls every RANK | sub RANK | all | unseen | stale
 */
#include <dlfcn.h>
#include <hccl/hccl.h>

#include "fixture.h"

#define CALL(name, ...) MUST(((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__))

static void *library;
static aclrtStream stream;

static void call_every_collective(HcclComm of_four)
{
	uint64_t counts[] = { 1, 2, 3, 4, 10, 20, 30, 40, 0, 0, 0, 0, 0, 0, 0, 0 };
	uint64_t others[] = { 7, 7, 7, 7 };
	HcclSendRecvItem items[] = { { .count = 3, .dataType = HCCL_DATA_TYPE_INT64 },
				     { .count = 5, .dataType = HCCL_DATA_TYPE_BFP16 } };
	const HcclDataType half = HCCL_DATA_TYPE_FP16, byte = HCCL_DATA_TYPE_INT8;
	const HcclReduceOp most = HCCL_REDUCE_MAX;

	CALL(HcclBarrier, of_four, stream);
	CALL(HcclAllReduce, NULL, NULL, 10, HCCL_DATA_TYPE_FP32, most, of_four, stream);
	CALL(HcclBroadcast, NULL, 11, half, 2, of_four, stream);
	CALL(HcclReduce, NULL, NULL, 12, half, most, 3, of_four, stream);
	CALL(HcclSend, NULL, 13, half, 0, of_four, stream);
	CALL(HcclRecv, NULL, 14, half, 2, of_four, stream);
	CALL(HcclBatchSendRecv, items, 2, of_four, stream);
	CALL(HcclScatter, NULL, NULL, 15, half, 0, of_four, stream);
	CALL(HcclAllGather, NULL, NULL, 16, half, of_four, stream);
	CALL(HcclAllGatherV, NULL, 2, NULL, counts, others, half, of_four, stream);
	CALL(HcclReduceScatter, NULL, NULL, 17, half, most, of_four, stream);
	CALL(HcclReduceScatterV, NULL, counts, others, NULL, 2, half, most, of_four, stream);
	CALL(HcclAlltoAll, NULL, 18, half, NULL, 36, byte, of_four, stream);
	CALL(HcclAlltoAllV, NULL, counts, others, half, NULL, others, others, byte, of_four,
	     stream);
	CALL(HcclAlltoAllVC, NULL, counts, half, NULL, byte, of_four, stream);
	CALL(HcclCommDestroy, of_four);
}

static void ring_twice_alike(void)
{
	rtFftsPlusWriteValueCtx_t doorbell = { .contextType = RT_CTX_TYPE_WRITE_VALUE_RDMA,
					       .writeAddressBaseL = 0x2000 };
	rtFftsPlusSqe_t entry = { .totalContextNum = 1, .readyContextNum = 1 };
	rtFftsPlusTaskInfo_t task = { .fftsPlusSqe = &entry,
				      .descBuf = &doorbell,
				      .descBufLen = sizeof(doorbell) };

	for (int round = 0; round < 2; round++)
		CALL(HcclBroadcast, &task, 1, HCCL_DATA_TYPE_INT8, 0, (HcclComm)201, stream);
	MUST(aclrtSynchronizeStream(stream));
}

int main(int argc, char **argv)
{
	uint32_t rank = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
	uint32_t pair[] = { rank & ~1U, rank | 1 };
	HcclComm made[2];

	library = dlopen("libhccl_agreeable.so", RTLD_NOW);
	if (!library || argc < 2)
		errx(9, "no library, or nothing to do");
	MUST(aclrtSetDevice(0));
	MUST(aclrtCreateStream(&stream));
	if (!strcmp(argv[1], "all")) {
		CALL(HcclCommInitAll, 2, (int32_t[]){ 0, 1 }, made);
		CALL(HcclBarrier, made[0], stream);
		CALL(HcclBarrier, made[1], stream);
	} else if (!strcmp(argv[1], "unseen")) {
		CALL(HcclBarrier, (HcclComm)201, stream);
		CALL(HcclBarrier, (HcclComm)201, stream);
	} else if (!strcmp(argv[1], "stale")) {
		ring_twice_alike();
	} else {
		CALL(HcclCommInitClusterInfo, "table.json", rank, &made[0]);
		if (!strcmp(argv[1], "every"))
			call_every_collective(made[0]);
		else
			CALL(HcclCreateSubCommConfig, &made[0], 2, pair, 1, rank & 1, NULL,
			     &made[1]);
	}
	return 0;
}
