/*
 * Only inside a graph does the runtime advance an RDMA doorbell's index. A task that is submitted
 * twice outside one rings with the same index again, and the adapter then sends nothing.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "core/ffts.h"
#include "core/kernels.h"
#include "core/stacks.h"
#include "modes/check/check.h"

enum {
	INDEXES = 1 << 16,
	MOST_QUEUES = 4096,
};

struct queue {
	uint16_t furthest;
	uint8_t rung[INDEXES / 8];
};

static struct map queues; /* by address, and by the rest of the value */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct queue *queue_of(const struct trace_doorbell *doorbell)
{
	uint64_t rest = doorbell->value & ~((uint64_t)UINT16_MAX << 32);
	struct queue *queue = (struct queue *)map_get(&queues, doorbell->address, rest);

	if (queue || queues.used >= MOST_QUEUES || !(queue = calloc(1, sizeof(*queue))))
		return queue;
	queue->furthest = TRACE_DOORBELL_INDEX(doorbell);
	if (map_put(&queues, doorbell->address, rest, (uintptr_t)queue))
		return queue;
	free(queue);
	return NULL;
}

/* The index wraps, so going forward makes those that it passes new again. */
static bool was_rung(struct queue *queue, uint16_t index)
{
	bool before;

	while ((int16_t)(index - queue->furthest) > 0) {
		queue->furthest++;
		queue->rung[queue->furthest / 8] &= (uint8_t) ~(1U << queue->furthest % 8);
	}
	before = queue->rung[index / 8] >> index % 8 & 1;
	queue->rung[index / 8] |= (uint8_t)(1U << index % 8);
	return before;
}

static bool is_repeat(const struct trace_doorbell *doorbell)
{
	struct queue *queue;
	bool repeat;

	pthread_mutex_lock(&lock);
	queue = queue_of(doorbell);
	repeat = queue && was_rung(queue, TRACE_DOORBELL_INDEX(doorbell));
	pthread_mutex_unlock(&lock);
	return repeat;
}

static void after_launch(struct call *call, const struct operation *operation)
{
	const struct launch *launch = &operation->launch;
	struct trace_doorbell doorbell;

	if (call->result || !launch->raw || !launch->ffts || !call->stream ||
	    call->stream->in.graph)
		return;
	for (size_t at = 0; ffts_next_doorbell(launch->ffts, &at, &doorbell);)
		if (is_repeat(&doorbell))
			finding_report(&(struct finding){ .kind = FINDING_REPEATED_DOORBELL,
							  .severity = SEVERITY_WARNING,
							  .kernel = kernel_find(&launch->kernel),
							  .stream = call->stream->id,
							  .stacks[STACK_CULPRIT] = stack_capture(),
							  .identity = doorbell.address },
				       "context %u rings the doorbell at 0x%" PRIx64
				       " with index %u again; outside a graph nothing advances it",
				       doorbell.context, doorbell.address,
				       TRACE_DOORBELL_INDEX(&doorbell));
}

const struct mode doorbell_hooks = { .on[OP_LAUNCH].after = after_launch };
