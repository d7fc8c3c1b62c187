/*
 * FFTS+ tasks. Of their contexts, only the RDMA writes have an effect: the log shows the doorbells.
 */
#include <inttypes.h>
#include <string.h>

#include "sim/rt/allocation.h"
#include "sim/rt/launch.h"

enum {
	CONTEXT_NS = 1000,
	HIGH_ADDRESS_BITS = 17,
};

typedef rtFftsPlusWriteValueCtx_t context_t;

struct ffts_task {
	struct task task;
	rtArgsSizeInfo_t exception_info;
	uint64_t contexts; /* on the device */
	uint32_t count;
	bool owns_contexts;
};

/* False for a context of another type, and for one that cannot be read. */
static bool read_doorbell(const struct ffts_task *ffts, uint32_t at, context_t *context)
{
	return memory_read(context, ffts->contexts + at * sizeof(*context), sizeof(*context)) &&
	       context->contextType == RT_CTX_TYPE_WRITE_VALUE_RDMA;
}

static int run_contexts(struct task *task)
{
	const struct ffts_task *ffts = (struct ffts_task *)task;

	task->end_ns += (uint64_t)ffts->count * CONTEXT_NS;
	return memory_is_mapped(ffts->contexts, ffts->count * sizeof(context_t),
				task->stream->context->device->id)
		       ? 0
		       : ACL_ERROR_RT_FFTS_PLUS_EXCEPTION;
}

/* The producer index is the low half of the value's second word, and wraps. */
static int run_advance(struct task *task)
{
	const struct ffts_task *ffts = (struct ffts_task *)task;
	context_t context;

	for (uint32_t at = 0; at < ffts->count; at++) {
		if (!read_doorbell(ffts, at, &context))
			continue;
		context.writeValue[1] = (context.writeValue[1] & ~(uint32_t)UINT16_MAX) |
					(uint16_t)(context.writeValue[1] + context.res12[1]);
		memory_write(ffts->contexts + at * sizeof(context), &context, sizeof(context));
	}
	return 0;
}

static uint64_t doorbell_address(const context_t *context)
{
	uint32_t high;

	memcpy(&high, context->padding2, sizeof(high));
	return (uint64_t)(high % (1U << HIGH_ADDRESS_BITS)) << 32 | context->writeAddressBaseL;
}

static void describe(const struct task *task, FILE *line)
{
	const struct ffts_task *ffts = (const struct ffts_task *)task;
	const char *comma = "";
	context_t context;

	fprintf(line, ",\"contexts\":%u,\"doorbells\":[", ffts->count);
	for (uint32_t at = 0; at < ffts->count; at++) {
		if (!read_doorbell(ffts, at, &context))
			continue;
		fprintf(line, "%s{\"context\":%u,\"address\":%" PRIu64 ",\"index\":%u}", comma, at,
			doorbell_address(&context), (uint16_t)context.writeValue[1]);
		comma = ",";
	}
	fputc(']', line);
	describe_exception_info(&ffts->exception_info, line);
}

static void release(struct task *task)
{
	const struct ffts_task *ffts = (struct ffts_task *)task;

	if (ffts->owns_contexts)
		runtime_block_free(ffts->contexts);
}

static void explain(struct task *task, rtExceptionInfo_t *info)
{
	(void)task;
	info->expandInfo.type = RT_EXCEPTION_FFTS_PLUS;
}

static const struct task_type ffts_type = { "ffts_plus", NULL,	  run_contexts,
					    describe,	 release, explain };
static const struct task_type advance_type = { "rdma_pi_modify", .run = run_advance,
					       .describe = describe };

static int submit(struct ffts_task wanted, struct stream *stream)
{
	struct ffts_task *task = task_new(wanted.task.type, sizeof(*task));

	if (!task)
		release(&wanted.task);
	REQUIRE_MEMORY(task);
	*task = wanted;
	return stream_submit(stream, &task->task);
}

static bool has_doorbells(const struct ffts_task *ffts)
{
	for (uint32_t at = 0; at < ffts->count; at++)
		if (read_doorbell(ffts, at, &(context_t){ 0 }))
			return true;
	return false;
}

rtError_t sim_rtFftsPlusTaskLaunch(rtFftsPlusTaskInfo_t *info, rtStream_t handle)
{
	struct ffts_task ffts = { .task.type = &ffts_type };
	struct stream *stream;

	REQUIRE_FEATURE(HAS_FFTS_PLUS);
	REQUIRE(info && info->fftsPlusSqe && info->descBuf && info->fftsPlusSqe->readyContextNum);
	ffts.count = info->fftsPlusSqe->totalContextNum;
	REQUIRE(ffts.count && info->descBufLen == ffts.count * sizeof(context_t));
	TRY(own_stream(handle, &stream));
	ffts.contexts = (uintptr_t)info->descBuf;
	ffts.owns_contexts = info->descAddrType == RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_HOST;
	if (ffts.owns_contexts) {
		TRY(runtime_block_new(stream->context->device, info->descBufLen, &ffts.contexts));
		if (!memory_write(ffts.contexts, info->descBuf, info->descBufLen)) {
			release(&ffts.task);
			return ACL_ERROR_RT_PARAM_INVALID;
		}
	}
	ffts.exception_info = take_exception_info();
	charge_launch();
	TRY(submit(ffts, stream));
	if (!stream->capture || !ffts.owns_contexts || !has_doorbells(&ffts))
		return 0;
	return submit((struct ffts_task){ .task.type = &advance_type,
					  .contexts = ffts.contexts,
					  .count = ffts.count },
		      stream);
}

MODEL(rtFftsPlusTaskLaunchWithFlag, sim_rtFftsPlusTaskLaunch(a0, a1))
