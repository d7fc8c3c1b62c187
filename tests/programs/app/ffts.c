/* Programs that submit FFTS+ tasks, as HCCL does for a collective across hosts. */
#include <signal.h>

#include "graphs.h"

enum {
	CONTEXT_BYTES = 128,
	CONTEXTS = 5,
};

#define FIRST_DOORBELL UINT64_C(0x1234500001000)
#define SECOND_DOORBELL UINT64_C(0x2000)

struct task {
	uint8_t contexts[CONTEXTS][CONTEXT_BYTES];
	rtFftsPlusSqe_t entry;
	rtFftsPlusTaskInfo_t info;
};

/* By offset, as the hardware's manual has them, and not through the shim's declarations. */
static void put(uint8_t *context, size_t offset, uint64_t value, size_t bytes)
{
	memcpy(context + offset, &value, bytes);
}

static void ring(uint8_t *context, uint64_t address, uint16_t index, uint16_t step)
{
	put(context, 0, 0x805, 2);
	put(context, 80, address | UINT64_C(0xfffe) << 48, 8); /* the top bits are reserved */
	put(context, 96, 7, 4);				       /* the queue */
	put(context, 100, index, 2);
	put(context, 116, step, 2);
}

/* A copy, a wait, a type that no one knows, and two doorbells; the second soon wraps. */
static void prepare(struct task *task, uint16_t rounds)
{
	*task = (struct task){
		.entry = { .totalContextNum = CONTEXTS, .readyContextNum = 1 },
		.info = { .fftsPlusSqe = &task->entry,
			  .descBuf = task->contexts,
			  .descBufLen = sizeof(task->contexts) },
	};
	put(task->contexts[0], 0, 0x8, 2);
	put(task->contexts[1], 0, 0x3, 2);
	put(task->contexts[2], 0, 0x777, 2);
	ring(task->contexts[3], FIRST_DOORBELL, (uint16_t)(5 + 2 * rounds), 2);
	ring(task->contexts[4], SECOND_DOORBELL, (uint16_t)(65530 + 3 * rounds), 3);
}

/* doorbells ROUND...: submits the task as it is for each of those rounds. */
STORY(doorbells)
{
	aclrtStream stream = begin();
	struct task task;

	for (size_t at = 0; words[at]; at++) {
		prepare(&task, (uint16_t)number(words[at]));
		if (at % 2)
			MUST(rtGeneralCtrl(
				(uintptr_t[]){ (uintptr_t)&task.info, (uintptr_t)stream }, 2,
				RT_GNL_CTRL_TYPE_FFTS_PLUS));
		else
			MUST(rtFftsPlusTaskLaunch(&task.info, stream));
	}
	end(stream);
}

/* odd_tasks: contexts in device memory, and then lengths that would lead a reader far astray. */
STORY(odd_tasks)
{
	aclrtStream stream = begin();
	void *device = (void *)allocate((size_t)CONTEXTS * CONTEXT_BYTES);
	struct task task;

	prepare(&task, 0);
	MUST(aclrtMemcpy(device, sizeof(task.contexts), task.contexts, sizeof(task.contexts),
			 ACL_MEMCPY_HOST_TO_DEVICE));
	task.info.descBuf = device;
	task.info.descAddrType = RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_DEVICE;
	printf("%d\n", rtFftsPlusTaskLaunch(&task.info, stream));
	prepare(&task, 0);
	task.info.descBufLen = (size_t)1 << 40;
	printf("%d\n", rtFftsPlusTaskLaunch(&task.info, stream));
	task.info.descBufLen = 100;
	printf("%d\n", rtFftsPlusTaskLaunch(&task.info, stream));
	printf("%d\n", rtFftsPlusTaskLaunch(NULL, stream));
	end(stream);
}

/* rdma_graph [fault|kill|hang]: four replays that are waited for, and three that may not end well.
 * A hang lasts until the input ends.
 */
STORY(rdma_graph)
{
	aclrtStream stream = begin();
	uintptr_t total = allocate(8), table = allocate(8), flag = allocate(8);
	const char *ending = words[0] ?: "";
	struct task task;
	aclrtEvent event = NULL;
	aclmdlRI graph;

	prepare(&task, 0);
	MUST(aclrtMemcpy((void *)table, 8, &total, 8, ACL_MEMCPY_HOST_TO_DEVICE));
	capture(stream);
	MUST(rtFftsPlusTaskLaunch(&task.info, stream));
	MUST(LAUNCH(kernel("add_through"), 1, stream, table, 1));
	graph = captured(stream);
	replay(graph, stream, 4);
	MUST(aclrtSynchronizeStream(stream));
	if (!strcmp(ending, "fault"))
		MUST(aclrtMemset((void *)table, 8, 0, 8));
	if (!strcmp(ending, "hang"))
		MUST(aclrtValueWait((void *)flag, 1, 1, stream));
	replay(graph, stream, 2);
	if (!strcmp(ending, "kill_after_event")) {
		MUST(aclrtCreateEvent(&event));
		MUST(aclrtRecordEvent(event, stream));
	}
	replay(graph, stream, 1);
	if (event)
		MUST(aclrtSynchronizeEvent(event));
	if (!strcmp(ending, "kill") || event)
		raise(SIGKILL);
	if (!strcmp(ending, "hang") && getchar() == EOF)
		MUST(aclrtValueWrite((void *)flag, 1, 0, new_stream()));
	printf("%d\n", aclrtSynchronizeStream(stream));
}
