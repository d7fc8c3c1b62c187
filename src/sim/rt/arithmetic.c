/* What the device computes without a kernel: sums by DMA, and its overflow status. */
#include <inttypes.h>

#include "sim/device/memory.h"
#include "sim/rt/stream.h"

enum {
	REDUCE_SUM = 10,
	REDUCE_KINDS_END = 14,
	TYPE_FLOAT = 0,
	TYPE_INT32 = 5,
	START_NS = 1000,
	STATUS_BYTES = 64,
	SATURATE = 0,
	INFINITY_AND_NAN = 1,
};

struct sum {
	struct task task;
	uint64_t to, from, bytes;
	bool of_floats;
};

union element {
	float real;
	uint32_t whole;
};

static rtFloatOverflowMode_t overflow_mode = INFINITY_AND_NAN;

static int run_sum(struct task *task)
{
	const struct sum *sum = (struct sum *)task;
	union element to[1024], from[ARRAY_SIZE(to)];

	for (uint64_t done = 0, step; done < sum->bytes; done += step) {
		step = MIN_OF(sum->bytes - done, sizeof(to));
		REQUIRE_OR(memory_read(to, sum->to + done, step) &&
				   memory_read(from, sum->from + done, step),
			   ACL_ERROR_RT_SYS_DMA);
		for (size_t at = 0; at < step / sizeof(*to); at++) {
			if (sum->of_floats)
				to[at].real += from[at].real;
			else
				to[at].whole += from[at].whole;
		}
		memory_write(sum->to + done, to, step);
	}
	task->end_ns += START_NS + traffic_ns(&(struct traffic){ .written_bytes = sum->bytes });
	return 0;
}

static void describe(const struct task *task, FILE *line)
{
	fprintf(line, ",\"bytes\":%" PRIu64, ((const struct sum *)task)->bytes);
}

rtError_t sim_rtReduceAsync(void *to, uint64_t room, const void *from, uint64_t bytes,
			    rtRecudeKind_t kind, rtDataType_t type, rtStream_t handle)
{
	static const struct task_type sum_type = { "reduce", .run = run_sum, .describe = describe };
	struct stream *stream;
	struct sum *sum;

	REQUIRE(to && from && bytes && bytes <= room && kind >= REDUCE_SUM &&
		kind < REDUCE_KINDS_END);
	if (kind != REDUCE_SUM || (type != TYPE_FLOAT && type != TYPE_INT32))
		return not_modelled("a reduction other than a sum of float32 or int32");
	REQUIRE_OR(((uintptr_t)to | (uintptr_t)from | bytes) % sizeof(union element) == 0,
		   ACL_ERROR_RT_ADDR_UNALIGNED);
	TRY(own_stream(handle, &stream));
	sum = task_new(&sum_type, sizeof(*sum));
	REQUIRE_MEMORY(sum);
	*sum = (struct sum){ sum->task, (uintptr_t)to, (uintptr_t)from, bytes, type == TYPE_FLOAT };
	return stream_submit(stream, &sum->task);
}

rtError_t sim_rtSetDeviceSatMode(rtFloatOverflowMode_t mode)
{
	REQUIRE(mode == SATURATE || mode == INFINITY_AND_NAN);
	TRY(current_context(&(struct context *){ NULL }));
	overflow_mode = mode;
	return 0;
}

rtError_t sim_rtGetDeviceSatMode(rtFloatOverflowMode_t *mode)
{
	REQUIRE(mode);
	TRY(current_context(&(struct context *){ NULL }));
	*mode = overflow_mode;
	return 0;
}

/* Kernels run natively, and never set it. */
rtError_t sim_rtsGetFloatOverflowStatus(void *status, uint64_t bytes, rtStream_t handle)
{
	struct stream *stream;

	REQUIRE(status && bytes == STATUS_BYTES);
	TRY(own_stream(handle, &stream));
	REQUIRE_NOT_CAPTURING(stream);
	return sim_rtMemsetAsync(status, bytes, 0, bytes, stream);
}

rtError_t sim_rtsResetFloatOverflowStatus(rtStream_t handle)
{
	static const struct task_type type = { .name = "overflow_reset" };
	struct stream *stream;

	TRY(own_stream(handle, &stream));
	REQUIRE_NOT_CAPTURING(stream);
	return submit_bare(stream, &type);
}
