/* Programs that capture and replay graphs. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "graphs.h"

void capture(aclrtStream stream)
{
	MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
}

aclmdlRI captured(aclrtStream stream)
{
	aclmdlRI graph;

	MUST(aclmdlRICaptureEnd(stream, &graph));
	return graph;
}

void replay(aclmdlRI graph, aclrtStream stream, uint64_t times)
{
	while (times--)
		MUST(aclmdlRIExecuteAsync(graph, stream));
}

static void print_total(uintptr_t total, aclrtStream stream)
{
	MUST(aclrtSynchronizeStream(stream));
	printf("%" PRIu64 "\n", read_word(total));
}

static void order(aclrtStream first, aclrtStream then)
{
	aclrtEvent event;

	MUST(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
	MUST(aclrtRecordEvent(event, first));
	MUST(aclrtStreamWaitEvent(then, event));
}

/* graph REPLAYS [default|undestroyed]: the process's first launch is inside the capture. */
STORY(graph)
{
	aclrtStream stream = begin(), runner = words[1] && *words[1] == 'd' ? NULL : stream;
	uintptr_t total = allocate(8);
	aclmdlRI graph;

	capture(stream);
	MUST(LAUNCH(kernel("spin"), 1, stream, 20000));
	MUST(LAUNCH(kernel("spin"), 2, stream, 50000));
	MUST(LAUNCH(kernel("add"), 1, stream, total, 1));
	graph = captured(stream);
	replay(graph, runner, number(words[0]));
	print_total(total, runner);
	if (words[1] && *words[1] == 'u')
		return;
	MUST(aclmdlRIDestroy(graph));
	end(stream);
}

/* growing REPLAYS: a kernel that takes 1 us longer at each replay, as a cache of keys grows. */
STORY(growing)
{
	aclrtStream stream = begin();
	uintptr_t ns = allocate(8);

	capture(stream);
	MUST(LAUNCH(kernel("add"), 1, stream, ns, 1000));
	MUST(LAUNCH(kernel("spin_for"), 1, stream, ns));
	replay(captured(stream), stream, number(words[0]));
	end(stream);
}

/* long_graph KERNELS REPLAYS: 7 durations in turn, and a fill after every fifth kernel. */
STORY(long_graph)
{
	aclrtStream stream = begin();
	aclrtFuncHandle spin = kernel("spin");
	uintptr_t scratch = allocate(1 << 20);

	capture(stream);
	for (uint64_t at = 0; at < number(words[0]); at++) {
		MUST(LAUNCH(spin, 1 + at % 7, stream, 10000 * (1 + at % 7)));
		if (at % 5 == 4)
			MUST(aclrtMemsetAsync((void *)scratch, 1 << 20, 0, 1 << 20, stream));
	}
	replay(captured(stream), stream, number(words[1]));
	end(stream);
}

/* side_streams: one joins by an event and one is added; afterwards both are ordinary again. */
STORY(side_streams)
{
	aclrtStream stream = begin(), joined = new_stream(), added = new_stream();
	aclrtFuncHandle spin = kernel("spin");
	aclmdlRI graph;

	capture(stream);
	MUST(aclmdlRICaptureGetInfo(stream, NULL, &graph));
	MUST(rtStreamAddToModel(added, graph));
	order(stream, joined);
	MUST(LAUNCH(spin, 1, stream, 10000));
	MUST(LAUNCH(spin, 2, joined, 40000));
	MUST(LAUNCH(spin, 3, added, 70000));
	order(joined, stream);
	replay(captured(stream), stream, 5);
	MUST(aclrtSynchronizeDevice());
	MUST(LAUNCH(spin, 4, joined, 10000));
	MUST(LAUNCH(spin, 5, added, 10000));
	MUST(aclrtSynchronizeDevice());
	end(stream);
}

static void update(aclrtTaskGrp group, aclrtStream stream, const char *name, uintptr_t total,
		   uint64_t amount)
{
	MUST(aclmdlRICaptureTaskUpdateBegin(stream, group));
	MUST(LAUNCH(kernel(name), 1, stream, total, amount));
	MUST(aclmdlRICaptureTaskUpdateEnd(stream));
}

/* updates: a task group of one kernel gets other arguments, then another kernel; one of two stays.
 */
STORY(updates)
{
	aclrtStream stream = begin();
	uintptr_t total = allocate(8);
	aclrtTaskGrp single, pair;
	aclmdlRI graph;

	capture(stream);
	MUST(LAUNCH(kernel("spin"), 1, stream, 10000));
	MUST(aclmdlRICaptureTaskGrpBegin(stream));
	MUST(LAUNCH(kernel("add"), 1, stream, total, 1));
	MUST(aclmdlRICaptureTaskGrpEnd(stream, &single));
	MUST(aclmdlRICaptureTaskGrpBegin(stream));
	MUST(LAUNCH(kernel("spin"), 2, stream, 10000));
	MUST(LAUNCH(kernel("spin"), 3, stream, 10000));
	MUST(aclmdlRICaptureTaskGrpEnd(stream, &pair));
	graph = captured(stream);
	replay(graph, stream, 3);
	update(single, stream, "add", total, 10);
	replay(graph, stream, 2);
	update(single, stream, "add_42", total, 100);
	replay(graph, stream, 4);
	print_total(total, stream);
	end(stream);
}

/* described: each kernel is followed by a note for the thread's last task. */
STORY(described)
{
	aclrtStream stream = begin();

	MUST(aclrtSetStreamAttribute(stream, ACL_STREAM_ATTR_CACHE_OP_INFO,
				     &(aclrtStreamAttrValue){ 1 }));
	capture(stream);
	for (uint8_t blocks = 1; blocks <= 3; blocks++) {
		MUST(LAUNCH(kernel("spin"), blocks, stream, 1000));
		MUST(aclrtCacheLastTaskOpInfo(&blocks, 1));
	}
	replay(captured(stream), stream, 1);
	end(stream);
}

static struct {
	aclrtContext context;
	aclmdlRI graph;
	uintptr_t total;
	atomic_uint rounds;
	atomic_bool stop;
} neighbour;

static void *launch_and_replay(void *stream)
{
	MUST(aclrtSetCurrentContext(neighbour.context));
	for (; !neighbour.stop; neighbour.rounds++) {
		MUST(LAUNCH(kernel("add_42"), 1, stream, neighbour.total, 1));
		replay(neighbour.graph, stream, 1);
		MUST(aclrtSynchronizeStream(stream));
	}
	return NULL;
}

/* beside: another thread launches, and replays an earlier graph, all through five captures. */
STORY(beside)
{
	aclrtStream stream = begin(), other = new_stream();
	pthread_t thread;

	MUST(aclrtGetCurrentContext(&neighbour.context));
	neighbour.total = allocate(8);
	capture(other);
	MUST(LAUNCH(kernel("add"), 1, other, neighbour.total, 1));
	neighbour.graph = captured(other);
	pthread_create(&thread, NULL, launch_and_replay, other);
	for (int graphs = 0; graphs < 5; graphs++) {
		capture(stream);
		MUST(LAUNCH(kernel("spin"), 1, stream, 1000));
		for (unsigned seen = neighbour.rounds; neighbour.rounds < seen + 2;)
			usleep(200);
		MUST(LAUNCH(kernel("spin"), 1, stream, 1000));
		replay(captured(stream), stream, 1);
	}
	neighbour.stop = true;
	pthread_join(thread, NULL);
	printf("%s\n", read_word(neighbour.total) == 2ULL * neighbour.rounds ? "right" : "wrong");
	end(stream);
}

static size_t free_memory(void)
{
	size_t left, all;

	MUST(aclrtGetMemInfo(ACL_HBM_MEM, &left, &all));
	return left;
}

/* Ours is given back by another thread. */
static void print_memory_lost(size_t before)
{
	for (int tries = 0; free_memory() != before && tries < 20000; tries++)
		usleep(1000);
	printf("%zu\n", before - free_memory());
}

static void use_a_graph(aclrtStream stream, uint32_t blocks, bool destroy)
{
	aclmdlRI graph;

	capture(stream);
	MUST(LAUNCH(kernel("spin"), blocks, stream, 10000 * (uint64_t)blocks));
	graph = captured(stream);
	replay(graph, stream, blocks);
	MUST(aclrtSynchronizeStream(stream));
	if (destroy)
		MUST(aclmdlRIDestroy(graph));
}

/* lives: graphs end by a failed capture, by being destroyed, and by a reset. Memory comes back. */
STORY(lives)
{
	aclrtStream stream = begin(), unjoined = new_stream();
	size_t before;

	MUST(LAUNCH(kernel("spin"), 9, stream, 1000));
	before = free_memory();
	capture(stream);
	order(stream, unjoined);
	MUST(LAUNCH(kernel("spin"), 8, unjoined, 1000));
	printf("%d\n", aclmdlRICaptureEnd(stream, &(aclmdlRI){ NULL }));
	for (uint32_t blocks = 1; blocks <= 3; blocks++)
		use_a_graph(stream, blocks, true);
	print_memory_lost(before);
	use_a_graph(stream, 4, false);
	MUST(aclrtResetDevice(0));
	MUST(aclrtSetDevice(0));
	stream = new_stream();
	use_a_graph(stream, 5, false);
	end(stream);
}

/* contexts: prints how much memory three of them take away for good, each ending with a graph. */
STORY(contexts)
{
	aclrtStream stream = begin();
	aclrtContext context;
	size_t before;

	use_a_graph(stream, 1, false);
	before = free_memory();
	for (uint32_t blocks = 2; blocks <= 4; blocks++) {
		MUST(aclrtCreateContext(&context, 0));
		use_a_graph(new_stream(), blocks, false);
		if (blocks == 4) { /* which leaves the thread with no context */
			aclrtContext brief;

			MUST(aclrtCreateContext(&brief, 0));
			MUST(aclrtDestroyContext(brief));
		}
		MUST(aclrtDestroyContext(context));
	}
	MUST(aclrtSetDevice(0));
	print_memory_lost(before);
}

/* built: a model made of a bound stream, which is run by both kinds of call. */
STORY(built)
{
	aclrtStream stream = begin(), bound;
	uintptr_t total = allocate(8);
	aclmdlRI model;

	MUST(aclrtCreateStreamWithConfig(&bound, 0, ACL_STREAM_PERSISTENT));
	MUST(aclmdlRIBuildBegin(&model, 0));
	MUST(aclmdlRIBindStream(model, bound, ACL_MODEL_STREAM_FLAG_HEAD));
	MUST(LAUNCH(kernel("add"), 1, bound, total, 1));
	MUST(aclmdlRIEndTask(model, bound));
	MUST(aclmdlRIBuildEnd(model, NULL));
	MUST(aclmdlRIExecute(model, -1));
	replay(model, stream, 2);
	print_total(total, stream);
	MUST(aclmdlRIDestroy(model));
	end(stream);
}

/* late_signal: the graph waits for a value that the host sends only after the replay call. */
STORY(late_signal)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t flag = allocate(8), total = allocate(8);
	aclmdlRI graph;

	capture(stream);
	MUST(aclrtValueWait((void *)flag, 1, 1, stream));
	MUST(LAUNCH(kernel("add"), 1, stream, total, 1));
	MUST(aclrtValueWrite((void *)flag, 0, 0, stream));
	graph = captured(stream);
	for (int step = 0; step < 3; step++) {
		replay(graph, stream, 1);
		MUST(aclrtValueWrite((void *)flag, 1, 0, other));
		MUST(aclrtSynchronizeStream(stream));
	}
	print_total(total, stream);
	end(stream);
}

/* meeting: two kernels on two streams, each of which waits for the other. */
STORY(meeting)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t flags = allocate(256);

	MUST(LAUNCH(kernel("meet"), 1, stream, flags, flags + 128));
	MUST(LAUNCH(kernel("meet_too"), 1, other, flags + 128, flags));
	MUST(aclrtSynchronizeStream(other));
	print_total(flags, stream);
	end(stream);
}

/* served: captures, then replays as often as each line of its input says, and answers. */
STORY(served)
{
	aclrtStream stream = begin();
	uintptr_t ns = allocate(8);
	aclmdlRI graph;
	char line[32];

	capture(stream);
	MUST(LAUNCH(kernel("add"), 1, stream, ns, 1000));
	MUST(LAUNCH(kernel("spin_for"), 1, stream, ns));
	graph = captured(stream);
	while (fgets(line, sizeof(line), stdin)) {
		replay(graph, stream, strtoull(line, NULL, 10));
		print_total(ns, stream);
		fflush(stdout);
	}
	end(stream);
}

/* overflowing: a kernel of the graph writes past its buffer, and the runtime's padding. */
STORY(overflowing)
{
	aclrtStream stream = begin();
	uintptr_t buffer = allocate(256), table = allocate(8), target = buffer;
	aclmdlRI graph;

	capture(stream);
	MUST(LAUNCH(kernel("add_through"), 1, stream, table, 1));
	graph = captured(stream);
	for (int round = 0; round < 2; round++, target += 256 + 64) {
		MUST(aclrtMemcpy((void *)table, 8, &target, 8, ACL_MEMCPY_HOST_TO_DEVICE));
		replay(graph, stream, 1);
		MUST(aclrtSynchronizeStream(stream));
	}
	end(stream);
}

static void *launch_alone(void *stream)
{
	MUST(aclrtSetCurrentContext(neighbour.context));
	neighbour.rounds++;
	MUST(LAUNCH(kernel("add"), 1, stream, neighbour.total, 1));
	return NULL;
}

/* slow_group: another thread launches while a cooperating group still lacks its workers. */
STORY(slow_group)
{
	aclrtStream stream = begin(), control = new_stream(), other = new_stream();
	aclrtFuncHandle spin = kernel("spin");
	char names[] = "DynTileFwkKernelServer";
	pthread_t thread;

	MUST(aclrtGetCurrentContext(&neighbour.context));
	neighbour.total = allocate(8);
	MUST(rtAicpuKernelLaunchExWithArgs(
		5, "AST_DYN_AICPU", 1,
		&(rtAicpuArgsEx_t){ .args = names, .argsSize = sizeof(names) }, NULL, control, 0));
	pthread_create(&thread, NULL, launch_alone, other);
	/* Time enough for a tool to do wrong; one that does right needs none. */
	while (!neighbour.rounds)
		usleep(1000);
	usleep(200000);
	MUST(LAUNCH(spin, 1, stream, 1000));
	pthread_join(thread, NULL);
	MUST(aclrtSynchronizeDevice());
	end(stream);
}
