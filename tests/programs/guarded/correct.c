/* Programs that are right, in ways that a sanitizer could take for wrong. */
#include <dlfcn.h>
#include <hccl/hccl.h>
#include <pthread.h>
#include <unistd.h>

#include "app/mstx_client.h"
#include "guarded.h"

static any_function *mstx[4][6];

static int get_table(int module, any_function ****table, unsigned *size)
{
	static any_function **places[4][6];

	for (int slot = 1; slot < 6; slot++)
		places[module][slot] = &mstx[module][slot];
	*table = places[module];
	*size = 6;
	return 0;
}

static uintptr_t take_region(uintptr_t start, uint64_t bytes)
{
	struct mstx_span span = { 0, (void *)start, bytes };

	((void (*)(void *, const struct mstx_regions *))mstx[3][3])(
		NULL, &(struct mstx_regions){ .count = 1, .spans = &span });
	return start;
}

static void give_region(uintptr_t start)
{
	struct mstx_reference region = { 0, (void *)start };

	((void (*)(void *, const struct mstx_references *))mstx[3][4])(
		NULL, &(struct mstx_references){ 1, &region });
}

/* pool OVER COPIED: both are bytes past a region's end, which a launch and a copy then reach. */
STORY(pool)
{
	static char host[2048];
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t pool = allocate(1 << 16), a, b, c;

	((__typeof__(InitInjectionMstx) *)dlsym(RTLD_DEFAULT, "InitInjectionMstx"))(get_table);
	a = take_region(pool, 1000);
	b = take_region(pool + 1536, 512);
	c = take_region(pool + 2048, 100);
	MUST(aclrtMemset((void *)pool, 1 << 16, 0, 1 << 16));
	poke(stream, a, 0, 1000 + number(words[0]));
	poke(stream, b, 0, 512);
	wait_for(stream);
	MUST(aclrtMemcpy(host, sizeof(host), (void *)a, 1000 + number(words[1]),
			 ACL_MEMCPY_DEVICE_TO_HOST));
	MUST(aclrtMemcpy(host, sizeof(host), (void *)b, 612, ACL_MEMCPY_DEVICE_TO_HOST));

	/* A workspace that the pool has taken back already, straight after the output. */
	MUST(LAUNCH(kernel("poke"), 1, stream, c + 128, 0, 64, c));
	wait_for(stream);

	/* Another stream is still to write where a region was. */
	poke(other, take_region(c + 256, 64), 0, 64);
	give_region(c + 256);
	poke(stream, c, 0, 100);
	MUST(aclrtSynchronizeDevice());
	MUST(aclrtDestroyStream(other));
	release(pool);
	end(stream);
}

/* mappings OVER: a buffer spans two mappings, and a copy reaches that far past the second. */
STORY(mappings)
{
	aclrtStream stream = begin();
	aclrtPhysicalMemProp where = { .memAttr = ACL_HBM_MEM_HUGE,
				       .location.type = ACL_MEM_LOCATION_TYPE_DEVICE };
	aclrtDrvMemHandle parts[2];
	size_t part = 2 << 20;
	char host[256], *start;

	MUST(aclrtReserveMemAddress((void **)&start, 3 * part, 0, NULL, 0));
	for (size_t at = 0; at < 2; at++) {
		MUST(aclrtMallocPhysical(&parts[at], part, &where, 0));
		MUST(aclrtMapMem(start + at * part, part, 0, parts[at], 0));
	}
	MUST(aclrtMemset(start, 2 * part, 0, 2 * part));
	poke(stream, (uintptr_t)start, (int64_t)part - 64, 128);
	wait_for(stream);
	MUST(aclrtMemcpy(host, sizeof(host), start + part - 128, sizeof(host),
			 ACL_MEMCPY_DEVICE_TO_HOST));
	aclrtMemset(start + part, part + number(words[0]), 0, part + number(words[0]));
	for (size_t at = 0; at < 2; at++) {
		MUST(aclrtUnmapMem(start + at * part));
		MUST(aclrtFreePhysical(parts[at]));
	}
	MUST(aclrtReleaseMemAddress(start));
	end(stream);
}

/* Prints what a program can learn about its allocations, apart from where they are. */
STORY(layout)
{
	static const size_t sizes[] = { 1, 100, 4096, 1 << 20, (2 << 20) - 4096, 4 << 20 };
	aclrtStream stream = begin();

	for (size_t at = 0; at < 2 * COUNT_OF(sizes); at++) {
		size_t size = sizes[at / 2], bytes;
		aclrtPtrAttributes attributes;
		char *buffer, key[65];
		void *base;

		MUST((at % 2 ? aclrtMallocAlign32 : aclrtMalloc)((void **)&buffer, size,
								 ACL_MEM_MALLOC_HUGE_FIRST));
		MUST(aclrtMemGetAddressRange(buffer + size / 2, &base, &bytes));
		MUST(aclrtMemset(base, bytes, 0, bytes));
		MUST(aclrtPointerGetAttributes(buffer, &attributes));
		printf("%zu: base %+td, %zu bytes, %" PRIuPTR " into its page, export %d\n", size,
		       (char *)base - buffer, bytes, (uintptr_t)buffer % attributes.pageSize,
		       aclrtIpcMemGetExportKey(buffer, size, key, sizeof(key), 1));
		poke(stream, (uintptr_t)buffer, 0, 1);
		MUST(at % 3 ? aclrtFreeWithDevSync(buffer) : aclrtSynchronizeDevice() ?: aclrtFree(buffer));
	}
	end(stream);
}

/* padded SIZE WHO: a kernel or a fill writes up to the padding's end. Prints the last word there.
 */
STORY(padded)
{
	aclrtStream stream = begin();
	uint64_t size = number(words[0]), word;
	uintptr_t buffer = allocate(size), out = allocate(8);
	size_t bytes = (size + 31) / 32 * 32 + 32;
	void *base;

	if (!strcmp(words[1], "kernel")) {
		poke(stream, buffer, 0, bytes);
	} else {
		MUST(aclrtMemGetAddressRange((void *)buffer, &base, &bytes));
		MUST(aclrtMemset(base, bytes, 0x11, bytes));
	}
	for (int round = 0; round < 2; round++) {
		MUST(LAUNCH(kernel("move"), 1, stream, out, buffer + bytes - sizeof(word)));
		wait_for(stream);
	}
	printf("%" PRIx64 "\n", read_word(out));
	poke(stream, buffer, 0, words[2] ? size + number(words[2]) : 0);
	end(stream);
}

STORY(lookalikes)
{
	aclrtStream stream = begin();
	uintptr_t live = allocate(256), freed = allocate(256), doomed = allocate(256),
		  last = allocate(256);
	const uint64_t integers[] = { freed + 5,   freed + 256,	     live + 256,
				      live + 2048, live - 64,	     live + 32768,
				      doomed + 3,  (uintptr_t)words, UINT64_MAX };

	release(freed);
	for (size_t at = 0; at < COUNT_OF(integers); at++)
		MUST(LAUNCH(kernel("poke"), 1, stream, live, 0, 256, integers[at]));
	release(doomed);
	wait_for(stream);
	release(live);
	release(last);
	end(stream);
}

static void *release_there(void *buffer)
{
	release((uintptr_t)buffer);
	return NULL;
}

/* A thread with no context frees a buffer whose guards are yet to be read, for a lookalike. */
STORY(freed_by_a_stranger)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t live = allocate(256), doomed = allocate(4 << 20);
	aclrtNotify gate;
	pthread_t thread;

	MUST(aclrtCreateNotify(&gate, 0));
	MUST(aclrtWaitAndResetNotify(gate, stream, 0));
	MUST(LAUNCH(kernel("poke"), 1, stream, live, 0, 256, doomed + 3));
	MUST(pthread_create(&thread, NULL, release_there, (void *)doomed));
	MUST(pthread_join(thread, NULL));
	MUST(aclrtRecordNotify(gate, other));
	end(stream);
}

static void *use_own_buffers(void *context)
{
	aclrtStream stream;

	MUST(aclrtSetCurrentContext(context));
	stream = new_stream();
	for (int round = 0; round < 20; round++) {
		uintptr_t buffer = allocate(100 + round);

		for (int at = 0; at < 3; at++)
			poke(stream, buffer, 0, 100 + round);
		wait_for(stream);
		release(buffer);
	}
	MUST(aclrtDestroyStream(stream));
	return NULL;
}

/* Each thread's buffers come to lie between the other's, and on addresses that the other has had.
 */
STORY(neighbours)
{
	aclrtStream stream = begin();
	aclrtContext context;
	pthread_t thread;

	MUST(aclrtGetCurrentContext(&context));
	MUST(pthread_create(&thread, NULL, use_own_buffers, context));
	use_own_buffers(context);
	MUST(pthread_join(thread, NULL));
	end(stream);
}

static void launch_as_a_stub(aclrtStream stream, uint64_t bytes)
{
	void *status;

	MUST(rtMalloc(&status, bytes, 0, 0));
	poke(stream, (uintptr_t)status, 0, 8);
	MUST(rtFree(status));
}

/* stub BYTES: as Ascend C's host stub does, when that is 8. The kernel does write its status. */
STORY(stub)
{
	aclrtStream stream = begin();
	aclmdlRI model;

	for (int round = 0; round < 5; round++)
		launch_as_a_stub(stream, number(words[0]));
	MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	launch_as_a_stub(stream, number(words[0]));
	MUST(aclmdlRICaptureEnd(stream, &model));
	MUST(aclmdlRIExecuteAsync(model, stream));
	end(stream);
}

/* A library sets the device and resets it, while a stream is held. */
STORY(shares_the_device)
{
	aclrtStream stream = begin(), other = new_stream();
	aclrtNotify gate;

	MUST(aclrtCreateNotify(&gate, 0));
	MUST(aclrtWaitAndResetNotify(gate, stream, 0));
	launch_as_a_stub(stream, 8);
	MUST(aclrtSetDevice(0));
	MUST(aclrtResetDevice(0));
	MUST(aclrtRecordNotify(gate, other));
	end(stream);
}

/* Each free follows another way of learning that the launch has ended. */
STORY(waits)
{
	aclrtStream stream = begin(), other = new_stream();
	aclrtEventRecordedStatus recorded = ACL_EVENT_RECORDED_STATUS_NOT_READY;
	aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
	aclrtEvent event;
	char byte;

	MUST(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
	for (int way = 0; way < 5; way++) {
		uintptr_t buffer = allocate(64);

		poke(stream, buffer, 0, 64);
		MUST(aclrtRecordEvent(event, stream));
		if (way == 0)
			MUST(aclrtSynchronizeEvent(event));
		while (way == 1 && recorded != ACL_EVENT_RECORDED_STATUS_COMPLETE)
			MUST(aclrtQueryEventStatus(event, &recorded));
		while (way == 2 && status != ACL_STREAM_STATUS_COMPLETE)
			MUST(aclrtStreamQuery(stream, &status));
		if (way == 3)
			MUST(aclrtStreamWaitEvent(other, event) ?: aclrtSynchronizeStream(other));
		if (way == 4)
			MUST(aclrtMemcpyAsync(&byte, 1, (void *)buffer, 1,
					      ACL_MEMCPY_DEVICE_TO_HOST, stream));
		release(buffer);
	}
	MUST(aclrtDestroyEvent(event));
	MUST(aclrtDestroyStream(other));
	end(stream);
}

/* The host learns that the kernel is done from a flag that it raises in the host's memory. */
STORY(polls)
{
	aclrtStream stream = begin();
	uintptr_t buffer = allocate(64);
	volatile uint64_t *flag;
	void *mapped;

	MUST(aclrtMallocHost((void **)&flag, 4096));
	MUST(aclrtHostRegister((void *)flag, 4096, ACL_HOST_REGISTER_MAPPED, &mapped));
	*flag = 1;
	MUST(LAUNCH(kernel("move"), 1, stream, (uintptr_t)mapped, buffer));
	while (*flag)
		usleep(1000);
	release(buffer);
	wait_for(stream);
	MUST(aclrtHostUnregister((void *)flag));
	MUST(aclrtFreeHost((void *)flag));
	end(stream);
}

/* Prints how often a stream was not idle straight after a synchronize. */
STORY(asks_again)
{
	aclrtStream stream = begin();
	uintptr_t buffer = allocate(64);
	aclrtStreamStatus status;
	int busy = 0;

	for (int round = 0; round < 3; round++) {
		poke(stream, buffer, 0, 64);
		wait_for(stream);
		MUST(aclrtStreamQuery(stream, &status));
		busy += status != ACL_STREAM_STATUS_COMPLETE;
	}
	printf("%d\n", busy);
	release(buffer);
	end(stream);
}

/* graph OVER: allocates and frees while it captures; then three replays write that far past an end.
 */
STORY(graph)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t scratch = allocate(64), beside = allocate(64);
	aclmdlRI model;
	void *buffer;

	kernel("poke");
	MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	MUST(aclrtMalloc(&buffer, 100, ACL_MEM_MALLOC_HUGE_FIRST));
	poke(stream, (uintptr_t)buffer, 0, 100 + number(words[0]));
	poke(other, beside, 0, 64);
	wait_for(other);
	release(scratch);
	MUST(aclmdlRICaptureEnd(stream, &model));
	for (int replay = 0; replay < 3; replay++)
		MUST(aclmdlRIExecuteAsync(model, stream));
	wait_for(stream);
	MUST(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
	MUST(aclmdlRIDestroy(model));
	MUST(aclrtDestroyStream(other));
	release((uintptr_t)buffer);
	release(beside);
	end(stream);
}

/* One kernel holds every vector core until a copy on another stream lets it go. */
STORY(hogging)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t left = allocate(8), right = allocate(8), idle = allocate(8);
	aclrtEvent done;

	MUST(aclrtCreateEvent(&done));
	poke(other, idle, 0, 8);
	MUST(aclrtRecordEvent(done, other));
	MUST(aclrtSynchronizeEvent(done));
	MUST(LAUNCH(kernel("meet"), 48, stream, left, right));
	while (!read_word(left))
		usleep(1000);
	wait_for(other);
	MUST(aclrtMemsetAsync((void *)right, 8, 1, 8, other));
	end(stream);
}

STORY(meeting)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t left = allocate(8), right = allocate(8);

	MUST(LAUNCH(kernel("meet"), 1, stream, left, right));
	MUST(LAUNCH(kernel("meet"), 1, other, right, left));
	MUST(aclrtSynchronizeDevice());
	MUST(aclrtDestroyStream(other));
	release(left);
	release(right);
	end(stream);
}

/* Takes half of the memory, gives it back, and takes all of it. */
STORY(full)
{
	aclrtStream stream = begin();
	size_t available, total;
	uintptr_t buffer;

	MUST(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
	release(allocate(available / 2));
	buffer = allocate(available - 64);
	MUST(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
	poke(stream, buffer, 0, 64);
	wait_for(stream);
	release(buffer);
	end(stream);
}

static uintptr_t global;

__attribute__((destructor)) static void free_global(void)
{
	if (global)
		release(global);
}

STORY(freed_by_a_destructor)
{
	aclrtStream stream = begin();

	global = allocate(64);
	poke(stream, global, 0, 64);
	wait_for(stream);
	MUST(aclrtDestroyStream(stream));
}

/* freed_inside reset|query|collective: while a launch that names it, and no more, is held up. */
STORY(freed_inside)
{
	aclrtStream stream = begin();
	uintptr_t (*make_workspace)(void) = dlsym(RTLD_DEFAULT, "make_workspace");
	__typeof__(HcclBarrier) *barrier = dlsym(RTLD_DEFAULT, "HcclBarrier");
	aclrtNotify gate;

	MUST(aclrtCreateNotify(&gate, 0));
	MUST(aclrtWaitAndResetNotify(gate, stream, 0));
	poke(stream, make_workspace(), 0, 0);
	if (!strcmp(words[0], "query"))
		MUST(aclrtGetDeviceCount(&(uint32_t){ 0 }));
	if (!strcmp(words[0], "collective"))
		MUST(barrier(NULL, NULL));
	MUST(aclrtRecordNotify(gate, NULL));
	end(stream);
}
