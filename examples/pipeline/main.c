/*
 * Sums relu(3x) over batches. One stream scales a batch into one of two slots while the other
 * stream reduces the batch before it; events keep each from overtaking the other.
 * `pipeline graph` captures all of that, and replays it.
 */
#include "../common.h"
#include "shape.h"

enum {
	LENGTH = 64 * TILE,
	BATCHES = 12,
	BLOCKS = 8,
	FACTOR = 3,
	SLOTS = 2,
	REPLAYS = 5,
};

struct slot {
	float *values;
	aclrtEvent filled;
	aclrtEvent drained;
};

struct pipeline {
	aclrtBinHandle binary;
	aclrtFuncHandle scale, relu, block_sum;
	aclrtStream producer, consumer;
	struct slot slots[SLOTS];
	float *input;
	float *sums;
};

static float input[BATCHES][LENGTH], sums[BATCHES][BLOCKS][SUM_STRIDE];

static void open_pipeline(struct pipeline *pipeline)
{
	pipeline->binary = load_kernels();
	CHECK(aclrtBinaryGetFunction(pipeline->binary, "scale", &pipeline->scale));
	CHECK(aclrtBinaryGetFunction(pipeline->binary, "relu", &pipeline->relu));
	CHECK(aclrtBinaryGetFunction(pipeline->binary, "block_sum", &pipeline->block_sum));
	CHECK(aclrtCreateStream(&pipeline->producer));
	CHECK(aclrtCreateStream(&pipeline->consumer));
	for (struct slot *slot = pipeline->slots; slot < pipeline->slots + SLOTS; slot++) {
		slot->values = device_floats(NULL, LENGTH);
		/* Events of this kind can be recorded again without a reset. */
		CHECK(aclrtCreateEventExWithFlag(&slot->filled, ACL_EVENT_SYNC));
		CHECK(aclrtCreateEventExWithFlag(&slot->drained, ACL_EVENT_SYNC));
	}
	pipeline->input = device_floats(input[0], sizeof(input) / sizeof(float));
	pipeline->sums = device_floats(NULL, sizeof(sums) / sizeof(float));
}

static void queue_batch(const struct pipeline *pipeline, size_t batch)
{
	const struct slot *slot = &pipeline->slots[batch % SLOTS];
	uintptr_t values = (uintptr_t)slot->values;

	if (batch >= SLOTS)
		CHECK(aclrtStreamWaitEvent(pipeline->producer, slot->drained));
	LAUNCH(pipeline->scale, BLOCKS, pipeline->producer, values,
	       (uintptr_t)(pipeline->input + batch * LENGTH), LENGTH, FACTOR);
	CHECK(aclrtRecordEvent(slot->filled, pipeline->producer));

	CHECK(aclrtStreamWaitEvent(pipeline->consumer, slot->filled));
	LAUNCH(pipeline->relu, BLOCKS, pipeline->consumer, values, LENGTH);
	LAUNCH(pipeline->block_sum, BLOCKS, pipeline->consumer,
	       (uintptr_t)(pipeline->sums + batch * BLOCKS * SUM_STRIDE), values, LENGTH);
	CHECK(aclrtRecordEvent(slot->drained, pipeline->consumer));
}

/* The consumer joins the capture by its first wait, and the producer must wait for its end. */
static void replay_batches(const struct pipeline *pipeline)
{
	aclmdlRI graph;

	CHECK(aclmdlRICaptureBegin(pipeline->producer, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	for (size_t batch = 0; batch < BATCHES; batch++)
		queue_batch(pipeline, batch);
	CHECK(aclrtStreamWaitEvent(pipeline->producer,
				   pipeline->slots[(BATCHES - 1) % SLOTS].drained));
	CHECK(aclmdlRICaptureEnd(pipeline->producer, &graph));
	for (int replay = 0; replay < REPLAYS; replay++)
		CHECK(aclmdlRIExecuteAsync(graph, pipeline->producer));
	CHECK(aclrtSynchronizeStream(pipeline->producer));
	CHECK(aclmdlRIDestroy(graph));
}

static void close_pipeline(const struct pipeline *pipeline)
{
	CHECK(aclrtFree(pipeline->sums));
	CHECK(aclrtFree(pipeline->input));
	for (const struct slot *slot = pipeline->slots; slot < pipeline->slots + SLOTS; slot++) {
		CHECK(aclrtDestroyEvent(slot->drained));
		CHECK(aclrtDestroyEvent(slot->filled));
		CHECK(aclrtFree(slot->values));
	}
	CHECK(aclrtDestroyStream(pipeline->consumer));
	CHECK(aclrtDestroyStream(pipeline->producer));
	CHECK(aclrtBinaryUnLoad(pipeline->binary));
}

static double verified_sum(int batch)
{
	double sum = 0, expected = 0;

	for (int block = 0; block < BLOCKS; block++)
		sum += sums[batch][block][0];
	for (int i = 0; i < LENGTH; i++)
		expected += input[batch][i] > 0 ? FACTOR * input[batch][i] : 0;
	if (sum != expected)
		errx(EXIT_FAILURE, "batch %d adds up to %.0f, not %.0f", batch, sum, expected);
	return sum;
}

int main(int argc, char **argv)
{
	struct pipeline pipeline;
	double total = 0;

	/* Small whole numbers, which floats add exactly. No two batches have the same sum. */
	for (int batch = 0; batch < BATCHES; batch++)
		for (int i = 0; i < LENGTH; i++)
			input[batch][i] = (float)(i % 31 - 15 + batch);

	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	open_pipeline(&pipeline);
	if (argc > 1 && !strcmp(argv[1], "graph"))
		replay_batches(&pipeline);
	else
		for (size_t batch = 0; batch < BATCHES; batch++)
			queue_batch(&pipeline, batch);
	CHECK(aclrtSynchronizeStream(pipeline.producer));
	CHECK(aclrtSynchronizeStream(pipeline.consumer));
	CHECK(aclrtMemcpy(sums, sizeof(sums), pipeline.sums, sizeof(sums),
			  ACL_MEMCPY_DEVICE_TO_HOST));
	close_pipeline(&pipeline);
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());

	for (int batch = 0; batch < BATCHES; batch++)
		total += verified_sum(batch);
	printf("pipeline: %d batches are right; they add up to %.0f\n", BATCHES, total);
	return EXIT_SUCCESS;
}
