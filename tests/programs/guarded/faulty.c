/* Programs that are wrong, in ways that the gallery has no room for. */
#include <aclnn/acl_meta.h>
#include <signal.h>
#include <time.h>

#include "guarded.h"

/* pokes SIZE OFFSET BYTES TIMES [ENDING]; it ends by `crash`, or by `exit` with no synchronize. */
STORY(pokes)
{
	aclrtStream stream = begin();
	uintptr_t buffer = allocate(number(words[0]));

	for (uint64_t left = number(words[3]); left--;)
		poke(stream, buffer, (int64_t)number(words[1]), number(words[2]));
	MUST(LAUNCH(kernel("peek"), 1, stream, buffer, 0));
	if (words[4] && !strcmp(words[4], "exit"))
		return;
	wait_for(stream);
	if (words[4])
		raise(SIGKILL);
	release(buffer);
	end(stream);
}

/* held LAUNCHES: queues them behind a wait that it ends itself. The last writes past the end. */
STORY(held)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t buffer = allocate(128);
	aclrtNotify gate;

	MUST(aclrtCreateNotify(&gate, 0));
	MUST(aclrtWaitAndResetNotify(gate, stream, 0));
	for (uint64_t left = number(words[0]); left--;)
		poke(stream, buffer, 0, left ? 128 : 256);
	MUST(aclrtRecordNotify(gate, other));
	end(stream);
}

/* The arguments lie in device memory. */
STORY(hidden)
{
	aclrtStream stream = begin();
	uint64_t arguments[] = { allocate(128), 0, 256, 0 };
	void *block = (void *)allocate(sizeof(arguments));

	MUST(aclrtMemcpy(block, sizeof(arguments), arguments, sizeof(arguments),
			 ACL_MEMCPY_HOST_TO_DEVICE));
	MUST(aclrtLaunchKernel(kernel("poke"), 1, block, sizeof(arguments), stream));
	end(stream);
}

/* freed SIZE OFFSET OTHERS: through a pointer that no argument shows, and then frees others. */
STORY(freed)
{
	aclrtStream stream = begin();
	uintptr_t named = allocate(64), buffer = allocate(number(words[0]));

	release(buffer);
	poke(stream, named, (int64_t)(buffer - named + number(words[1])), 3);
	aclrtSynchronizeStream(stream);
	for (uint64_t left = number(words[2]); left--;)
		release(allocate(number(words[0])));
	raise(SIGKILL);
}

/* Another device is reset between a free and the write that comes too late. */
STORY(freed_before_a_reset)
{
	aclrtStream stream = begin();
	uintptr_t named = allocate(64), buffer = allocate(64);

	release(buffer);
	MUST(aclrtSetDevice(1));
	MUST(aclrtResetDevice(1));
	MUST(aclrtSetDevice(0));
	poke(stream, named, (int64_t)(buffer - named), 3);
	aclrtSynchronizeStream(stream);
}

/* distant ALLOCATIONS ROUNDS: the first round writes past the last, which no argument names. */
STORY(distant)
{
	aclrtStream stream = begin();
	uintptr_t first = allocate(64), last = first;

	for (uint64_t left = number(words[0]); left--;)
		last = allocate(64);
	for (uint64_t round = 0; round < number(words[1]); round++) {
		poke(stream, first, (int64_t)(last - first) + 200, !round);
		wait_for(stream);
	}
	raise(SIGKILL);
}

/* churn SIZE TIMES: prints how much of the device's memory is missing afterwards. */
STORY(churn)
{
	aclrtStream stream = begin();
	size_t before, after, total;

	MUST(aclrtGetMemInfo(ACL_HBM_MEM, &before, &total));
	for (uint64_t left = number(words[1]); left--;)
		release(allocate(number(words[0])));
	MUST(aclrtGetMemInfo(ACL_HBM_MEM, &after, &total));
	printf("%zu\n", before - after);
	MUST(LAUNCH(kernel("poke"), 1, stream, 0, 0, 0, 0));
	end(stream);
}

/* Prints what each call returns. */
STORY(bad_calls)
{
	aclrtStream stream = begin();
	char *freed = (char *)allocate(200), *buffer = (char *)allocate(100), *pinned,
	     host[300] = "";
	size_t sizes[] = { 10, 101 }, failed, first = 0;

	MUST(aclrtMallocHost((void **)&pinned, 300));
	release((uintptr_t)freed);
	printf("%d\n", aclrtFree(freed));
	printf("%d\n", aclrtGetLastError(ACL_RT_THREAD_LEVEL));
	printf("%d\n", aclrtFree(buffer - 4096));
	printf("%d\n", aclrtFree(host));
	printf("%d\n", aclrtFreeHost(buffer));
	aclrtMemset(freed + 7, 10, 0, 10);
	aclrtMemcpy(host, 8, buffer - 3, 8, ACL_MEMCPY_DEVICE_TO_HOST);
	aclrtMemcpy(buffer, 100, pinned + 250, 100, ACL_MEMCPY_HOST_TO_DEVICE);
	aclrtMemcpyBatch((void *[]){ buffer, buffer }, sizes, (void *[]){ host, host }, sizes, 2,
			 &(aclrtMemcpyBatchAttr){ 0 }, &first, 1, &failed);
	MUST(aclrtMemsetAsync(buffer, 100, 0, 100, stream));
	release((uintptr_t)buffer);
	aclrtSynchronizeStream(stream);
}

/* None of these launches touches what it is given. */
STORY(bad_arguments)
{
	aclrtStream stream = begin();
	uintptr_t small = allocate(256), freed = allocate(256), last = allocate(256);
	int64_t length = 100;

	release(freed);
	MUST(LAUNCH(kernel("poke"), 1, stream, last, 0, 0, freed + 64));
	MUST(LAUNCH(kernel("poke"), 1, stream, freed + 5, 0, 0, 0));
	MUST(LAUNCH(kernel("poke"), 1, stream, small + 32768, 0, 0, 0));
	aclCreateTensor(&length, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &length, 1, (void *)small);
	MUST(LAUNCH(kernel("poke"), 1, stream, small, 0, 0, 0));
	end(stream);
}

STORY(leaks)
{
	aclrtStream stream = begin();
	aclrtEvent event;
	void *pinned;

	for (volatile int at = 0; at < 3; at++)
		poke(stream, allocate(100), 0, 1);
	allocate(7);
	new_stream();
	MUST(aclrtCreateEvent(&event));
	MUST(aclrtMallocHost(&pinned, 64));
	end(stream);
}

/* crowd ALLOCATIONS LAUNCHES: prints the mean nanoseconds of a launch that names two of them. */
STORY(crowd)
{
	enum {
		BURST = 16
	};
	aclrtStream stream = begin(), other = new_stream();
	uint64_t count = number(words[0]), bursts = number(words[1]) / BURST, total = 0;
	uintptr_t *buffers = calloc(count, sizeof(*buffers));
	aclrtFuncHandle peek = kernel("peek");
	aclrtNotify gate;
	aclrtEvent done;

	MUST(aclrtCreateNotify(&gate, 0));
	MUST(aclrtCreateEventExWithFlag(&done, ACL_EVENT_SYNC));
	for (uint64_t at = 0; at < count; at++)
		MUST(aclrtMalloc((void **)&buffers[at], 256, ACL_MEM_MALLOC_HUGE_FIRST));
	for (uint64_t burst = 0, next = 0; burst < bursts; burst++) {
		struct timespec start, stop;

		/* The device stands still meanwhile, so only the host's work is timed. */
		MUST(aclrtWaitAndResetNotify(gate, stream, 0));
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
		for (int at = 0; at < BURST; at++, next += 7919)
			MUST(LAUNCH(peek, 1, stream, buffers[next % count],
				    buffers[(next + count / 2) % count]));
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &stop);
		total += (uint64_t)((stop.tv_sec - start.tv_sec) * 1000000000 + stop.tv_nsec -
				    start.tv_nsec);
		MUST(aclrtRecordNotify(gate, other));
		MUST(aclrtRecordEvent(done, stream));
		MUST(aclrtSynchronizeEvent(done));
	}
	printf("%" PRIu64 " 0\n", total / number(words[1]));
	free(buffers);
}
