/* Stories for `time`. */
#include <pthread.h>
#include <unistd.h>

#include "app.h"

enum {
	BUFFER_BYTES = 2 << 20
};

/* spin COUNT NS [US]: each launch is waited for, and then the host sleeps that long. */
STORY(spin)
{
	aclrtStream stream = begin();
	aclrtFuncHandle function = kernel("spin");

	for (uint64_t left = number(words[0]); left; left--) {
		MUST(LAUNCH(function, 1, stream, number(words[1])));
		MUST(aclrtSynchronizeStream(stream));
		if (words[2])
			usleep((useconds_t)number(words[2]));
	}
	end(stream);
}

/* in_order FIRST SECOND: two kernels read one buffer, so the first warms it for the second. */
STORY(in_order)
{
	aclrtStream stream = begin();

	for (int round = 0; round < 5; round++) {
		uintptr_t buffer;

		/* Not filled, which would bring it into L2. */
		MUST(aclrtMalloc((void **)&buffer, BUFFER_BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
		for (int at = 0; at < 2; at++)
			MUST(LAUNCH(kernel(words[at]), 1, stream, buffer, BUFFER_BYTES));
		MUST(aclrtSynchronizeStream(stream));
	}
	end(stream);
}

/* reread: one buffer, five times. */
STORY(reread)
{
	aclrtStream stream = begin();
	uintptr_t buffer = allocate(BUFFER_BYTES);

	for (int round = 0; round < 5; round++)
		MUST(LAUNCH(kernel("read_a"), 1, stream, buffer, BUFFER_BYTES));
	end(stream);
}

static aclrtNotify close_gate(aclrtStream stream)
{
	aclrtNotify gate;

	MUST(aclrtCreateNotify(&gate, 0));
	MUST(aclrtWaitAndResetNotify(gate, stream, 0));
	return gate;
}

/* gated COUNT: queues every launch behind a wait of its own, and only then releases it. */
STORY(gated)
{
	aclrtStream stream = begin(), opener = new_stream();
	aclrtFuncHandle add = kernel("add");
	uintptr_t total = allocate(64);
	aclrtNotify gate = close_gate(stream);

	for (uint64_t left = number(words[0]); left; left--)
		MUST(LAUNCH(add, 1, stream, total, 1));
	MUST(aclrtRecordNotify(gate, opener));
	MUST(aclrtSynchronizeStream(stream));
	printf("%" PRIu64 "\n", read_word(total));
	end(stream);
}

/* unfinished [stuck]: leaves with its launches still queued, or with them behind a closed gate. */
STORY(unfinished)
{
	aclrtStream stream = begin();
	aclrtFuncHandle function = kernel("spin");

	if (words[0])
		close_gate(stream);
	for (int launch = 0; launch < 10; launch++)
		MUST(LAUNCH(function, 1, stream, 5000));
}

/* A wait before its launch runs out, and so fails, a second after the program has begun to exit. */
STORY(fails_during_exit)
{
	aclrtStream stream = begin();
	aclrtNotify never;

	MUST(aclrtCreateNotify(&never, 0));
	MUST(aclrtWaitAndResetNotify(never, stream, 1));
	MUST(LAUNCH(kernel("spin"), 1, stream, 5000));
}

/* two_streams together|ordered: one launch on each, started at one moment or one after the other.
 */
STORY(two_streams)
{
	aclrtStream first = begin(), second = new_stream();
	aclrtFuncHandle spin = kernel("spin");
	aclrtEvent done;

	MUST(aclrtCreateEventExWithFlag(&done, ACL_EVENT_SYNC));
	MUST(LAUNCH(spin, 1, first, 50000000));
	if (!strcmp(words[0], "ordered")) {
		MUST(aclrtRecordEvent(done, first));
		MUST(aclrtStreamWaitEvent(second, done));
	}
	MUST(LAUNCH(spin, 1, second, 50000000));
	MUST(aclrtSynchronizeDevice());
	end(first);
}

/* lives: launches across resets, a reset that only drops a reference, and contexts of its own. */
STORY(lives)
{
	aclrtContext context;

	MUST(aclInit(NULL));
	for (int life = 0; life < 3; life++) {
		MUST(aclrtSetDevice(0));
		MUST(aclrtSetDevice(0));
		MUST(LAUNCH(kernel("spin"), 1, NULL, 1000));
		MUST(aclrtResetDevice(0));
		MUST(LAUNCH(kernel("spin"), 1, new_stream(), 1000));
		MUST(aclrtResetDevice(0));

		MUST(aclrtCreateContext(&context, 1));
		MUST(LAUNCH(kernel("spin"), 1, NULL, 1000));
		MUST(aclrtDestroyContext(context));
	}
	MUST(aclFinalize());
}

/* Its reset comes when it has no context any more. */
static void *visit_device(void *unused)
{
	aclrtContext context;

	MUST(aclrtSetDevice(0));
	MUST(aclrtCreateContext(&context, 0));
	MUST(aclrtDestroyContext(context));
	MUST(aclrtResetDevice(0));
	return unused;
}

/* visitors default|created: launches in that kind of context while workers come and go. */
STORY(visitors)
{
	aclrtContext context;
	pthread_t worker;

	MUST(aclInit(NULL));
	MUST(strcmp(words[0], "created") ? aclrtSetDevice(0) : aclrtCreateContext(&context, 0));
	for (int visit = 0; visit < 3; visit++) {
		MUST(LAUNCH(kernel("spin"), 1, NULL, 1000));
		MUST(pthread_create(&worker, NULL, visit_device, NULL));
		MUST(pthread_join(worker, NULL));
	}
	MUST(aclFinalize());
}

/* persistent: a stream whose tasks are kept for a model must get none of ours. */
STORY(persistent)
{
	aclrtStream stream = begin(), kept;
	aclmdlRI model;

	MUST(aclrtCreateStreamWithConfig(&kept, 0, ACL_STREAM_PERSISTENT));
	MUST(aclmdlRIBuildBegin(&model, 0));
	MUST(aclmdlRIBindStream(model, kept, 0));
	MUST(LAUNCH(kernel("spin"), 1, kept, 1000));
	MUST(LAUNCH(kernel("spin"), 1, stream, 1000));
	MUST(aclrtSynchronizeStream(stream));
}

enum {
	WORKERS = 4,
	DEVICES = 2,
	ROUNDS = 50
};

static aclrtStream shared[DEVICES];

static void *work(void *argument)
{
	static const char *const names[] = { "Op_1a2b_7", "Op_1a2b_1001", "fused_3", "spin" };
	uintptr_t worker = (uintptr_t)argument, total;
	aclrtStream own;

	MUST(aclrtSetDevice((int32_t)(worker % DEVICES)));
	own = new_stream();
	total = allocate(64);
	for (uint32_t round = 0; round < ROUNDS; round++) {
		MUST(LAUNCH(kernel("add"), 1 + round % 3, own, total, worker + round));
		MUST(LAUNCH(kernel(names[round % COUNT_OF(names)]), 1 + (uint32_t)worker,
			    round % 2 ? NULL : shared[worker % DEVICES], 100));
	}
	MUST(aclrtSynchronizeDevice());
	return (void *)(uintptr_t)read_word(total);
}

/* crowd: several threads on streams of their own, shared and default, on two devices. */
STORY(crowd)
{
	pthread_t threads[WORKERS];

	MUST(aclInit(NULL));
	for (int32_t device = 0; device < DEVICES; device++) {
		MUST(aclrtSetDevice(device));
		shared[device] = new_stream();
	}
	for (uintptr_t worker = 0; worker < WORKERS; worker++)
		pthread_create(&threads[worker], NULL, work, (void *)worker);
	for (int worker = 0; worker < WORKERS; worker++) {
		void *total;

		pthread_join(threads[worker], &total);
		printf("worker %d: %" PRIuPTR "\n", worker, (uintptr_t)total);
	}
	for (int32_t device = 0; device < DEVICES; device++)
		MUST(aclrtResetDeviceForce(device));
	MUST(aclFinalize());
}

static void *synchronize_device(void *unused)
{
	MUST(aclrtSetDevice(0));
	MUST(aclrtSynchronizeDevice());
	return unused;
}

/* during_sync: the first launch comes while another thread's device synchronize waits for this one.
 */
STORY(during_sync)
{
	aclrtStream stream = begin(), waiting = new_stream();
	aclrtFuncHandle spin = kernel("spin");
	aclrtNotify gate = close_gate(waiting);
	pthread_t thread;

	pthread_create(&thread, NULL, synchronize_device, NULL);
	usleep(300000);
	MUST(LAUNCH(spin, 1, stream, 100));
	MUST(aclrtRecordNotify(gate, stream));
	pthread_join(thread, NULL);
	MUST(LAUNCH(spin, 2, stream, 100));
	end(stream);
}

/* forced: streams are destroyed by force, first with their work stuck and then with it done. */
STORY(forced)
{
	aclrtFuncHandle spin;

	begin();
	spin = kernel("spin");
	for (uint32_t round = 0; round < 23; round++) {
		aclrtStream stream = new_stream();
		bool stuck = round < 3;

		if (stuck)
			close_gate(stream);
		for (int launch = 0; launch < (stuck ? 85 : 1); launch++)
			MUST(LAUNCH(spin, stuck ? 1 : 2, stream, 100));
		if (!stuck)
			MUST(aclrtSynchronizeStream(stream));
		MUST(aclrtDestroyStreamForce(stream));
	}
}
