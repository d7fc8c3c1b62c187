/* Programs whose device chooses what runs, or stops. */
#include "graphs.h"

static void set(uintptr_t word, uint64_t value)
{
	MUST(aclrtMemcpy((void *)word, 8, &value, 8, ACL_MEMCPY_HOST_TO_DEVICE));
}

static void finish(aclmdlRI graph, uintptr_t total, aclrtStream stream)
{
	for (int round = 0; round < 2; round++) {
		replay(graph, stream, 1);
		MUST(aclrtSynchronizeStream(stream));
	}
	printf("%" PRIu64 "\n", read_word(total));
	MUST(aclmdlRIDestroy(graph));
	MUST(aclrtFree((void *)total));
}

/* loop: a conditional task runs its body three times in each replay, before a kernel of its own. */
STORY(loop)
{
	aclrtStream stream = begin(), inner = new_stream();
	uintptr_t total = allocate(8);
	aclmdlRI graph, body;
	aclmdlRICondTaskParams task = { NULL, ACL_MODEL_RI_COND_TYPE_WHILE, 1, &body };
	uint64_t *left;

	capture(stream);
	MUST(aclmdlRICaptureGetInfo(stream, NULL, &graph));
	MUST(aclmdlRICondHandleCreate(graph, 3, ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT,
				      &task.handle));
	MUST(aclmdlRICondHandleGetCondPtr(task.handle, &left));
	MUST(aclmdlRIAddCondTask(task, stream, 0));
	MUST(aclmdlRICaptureToModelRIBegin(inner, body, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	MUST(LAUNCH(kernel("add"), 1, inner, total, 1));
	MUST(LAUNCH(kernel("add"), 1, inner, (uintptr_t)left, -1));
	captured(inner);
	MUST(LAUNCH(kernel("add_42"), 1, stream, total, 100));
	finish(captured(stream), total, stream);
	MUST(aclrtDestroyStream(inner));
	end(stream);
}

/* jumps: a bound stream starts again for as long as its total is short of 5. */
STORY(jumps)
{
	aclrtStream stream = begin(), bound;
	uintptr_t total = allocate(16);
	aclmdlRI model;

	set(total + 8, 5);
	MUST(aclrtCreateStreamWithConfig(&bound, 0, ACL_STREAM_PERSISTENT));
	MUST(aclmdlRIBuildBegin(&model, 0));
	MUST(aclmdlRIBindStream(model, bound, ACL_MODEL_STREAM_FLAG_HEAD));
	MUST(LAUNCH(kernel("add"), 1, bound, total, 1));
	MUST(aclrtSwitchStream((void *)total, ACL_RT_LESS, (void *)(total + 8), ACL_RT_SWITCH_INT64,
			       bound, NULL, bound));
	MUST(aclmdlRIEndTask(model, bound));
	MUST(aclmdlRIBuildEnd(model, NULL));
	finish(model, total, stream);
	MUST(aclrtDestroyStream(bound));
	end(stream);
}

/* stopping: queues more behind a kernel that faults, in a context that stops on failure. */
STORY(stopping)
{
	aclrtStream stream = begin();
	aclrtFuncHandle add = kernel("add");
	uintptr_t total = allocate(8);

	MUST(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
	MUST(LAUNCH(add, 1, stream, 16, 1));
	printf("fill %d\n", aclrtMemsetAsync((void *)total, 8, 1, 8, stream));
	printf("launch %d\n", LAUNCH(add, 1, stream, total, 1));
	printf("last error %d\n", aclrtGetLastError(ACL_RT_THREAD_LEVEL));
	printf("synchronize %d\n", aclrtSynchronizeStream(stream));
	printf("launch %d\n", LAUNCH(add, 1, stream, total, 1));
	printf("total %" PRIu64 "\n", read_word(total));
}

/* stopped: a stream is stopped with a kernel on it that cannot start, and then destroyed. */
STORY(stopped)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t total = allocate(16);

	MUST(LAUNCH(kernel("add"), 1, other, total, 1));
	MUST(aclrtSynchronizeStream(other));
	MUST(aclrtValueWait((void *)(total + 8), 1, ACL_STREAM_WAIT_VALUE_EQ, other));
	MUST(LAUNCH(kernel("add"), 1, other, total, 1));
	MUST(aclrtStreamStop(other));
	set(total + 8, 1);
	MUST(LAUNCH(kernel("add_42"), 1, stream, total, 100));
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclrtDestroyStreamForce(other));
	printf("%" PRIu64 "\n", read_word(total));
	MUST(aclrtFree((void *)total));
	end(stream);
}

/* open_to_host KIND: a kernel adds to `managed` memory, or to a `mapping`, that the host wrote. */
STORY(open_to_host)
{
	aclrtPhysicalMemProp properties = { .memAttr = ACL_HBM_MEM_HUGE,
					    .location.type = ACL_MEM_LOCATION_TYPE_DEVICE };
	aclrtMemAccessDesc access = { .flags = ACL_RT_MEM_ACCESS_FLAGS_READWRITE };
	aclrtStream stream = begin();
	const size_t bytes = 2 << 20;
	aclrtDrvMemHandle physical;
	uint64_t *total;

	if (!strcmp(words[0], "managed")) {
		MUST(aclrtMemAllocManaged((void **)&total, 8, ACL_RT_MEM_ATTACH_GLOBAL));
	} else {
		MUST(aclrtMallocPhysical(&physical, bytes, &properties, 0));
		MUST(aclrtReserveMemAddress((void **)&total, bytes, 0, NULL, 0));
		MUST(aclrtMapMem(total, bytes, 0, physical, 0));
		MUST(aclrtMemSetAccess(total, bytes, &access, 1));
	}
	*total = 40;
	MUST(LAUNCH(kernel("add"), 1, stream, (uintptr_t)total, 2));
	MUST(aclrtSynchronizeStream(stream));
	printf("%" PRIu64 "\n", *total);
	end(stream);
}
