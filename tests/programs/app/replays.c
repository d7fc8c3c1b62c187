/* Stories for `bench`. Each prints results that a careless replay would change. */
#include <pthread.h>
#include <stdatomic.h>

#include "app.h"

static void print_total(aclrtStream stream, uintptr_t total)
{
	MUST(aclrtSynchronizeStream(stream));
	printf("%" PRIu64 "\n", read_word(total));
}

/* accumulates OTHER_BYTES: adds in place, with that much more memory allocated beside it. */
STORY(accumulates)
{
	aclrtStream stream = begin();
	uintptr_t total = allocate(4096);

	for (uint64_t left = number(words[0]); left; left -= 1 << 20)
		allocate(1 << 20);
	for (int round = 0; round < 10; round++)
		MUST(LAUNCH(kernel("add"), 1, stream, total, 1 + round % 2));
	print_total(stream, total);
	end(stream);
}

/* in_pool: the total is a small part of one large allocation. */
STORY(in_pool)
{
	aclrtStream stream = begin();
	uintptr_t total = allocate(16 << 20) + (5 << 20);

	MUST(LAUNCH(kernel("add"), 1, stream, total, 3));
	print_total(stream, total);
	end(stream);
}

/* forms: adds a digit of the total through each form that arguments take. */
STORY(forms)
{
	static char stub;
	aclrtStream stream = begin();
	aclrtFuncHandle add = kernel("add");
	uint64_t total = allocate(64), block[] = { total, 1, 0, 100 };
	void *on_device = (void *)allocate(64), *binary;
	aclrtParamHandle parameter;
	aclrtArgsHandle handle;

	MUST(aclrtMemcpy(on_device, 64, block, 16, ACL_MEMCPY_HOST_TO_DEVICE));
	MUST(aclrtLaunchKernel(add, 1, on_device, 16, stream));

	block[1] = 10;
	MUST(aclrtLaunchKernelWithArgsArray(add, 1, stream, NULL, (void *[]){ block, block + 1 }));
	MUST(aclrtLaunchKernelWithHostArgs(kernel("add_from"), 1, stream, NULL, block,
					   sizeof(block), &(aclrtPlaceHolderInfo){ 8, 24 }, 1));

	block[1] = 1000;
	MUST(aclrtKernelArgsInit(add, &handle));
	MUST(aclrtKernelArgsAppend(handle, block, 16, &parameter));
	MUST(aclrtKernelArgsFinalize(handle));
	MUST(aclrtLaunchKernelWithConfig(add, 1, stream, NULL, handle, NULL));

	MUST(rtDevBinaryRegister(test_object(), &binary));
	MUST(rtFunctionRegister(binary, &stub, "stub", "add", 0));
	block[1] = 10000;
	MUST(rtConfigureCall(1, NULL, stream));
	MUST(rtSetupArgument(block, 16, 0));
	MUST(rtLaunch(&stub));
	block[1] = 100000;
	MUST(rtKernelLaunchWithFlag(&stub, 1, &(rtArgsEx_t){ block, .argsSize = 16 }, NULL, stream,
				    0));
	print_total(stream, total);
	end(stream);
}

/* indirect: the kernel finds its total through a pointer in device memory. */
STORY(indirect)
{
	aclrtStream stream = begin();
	uintptr_t total = allocate(64), table = allocate(64);

	MUST(aclrtMemcpy((void *)table, 8, &total, 8, ACL_MEMCPY_HOST_TO_DEVICE));
	MUST(LAUNCH(kernel("add_through"), 1, stream, table, 7));
	print_total(stream, total);
	end(stream);
}

/* seeded COUNT: no two launches have the same arguments. */
STORY(seeded)
{
	aclrtStream stream = begin();
	uintptr_t total = allocate(64);

	for (uint64_t seed = number(words[0]); seed; seed--)
		MUST(LAUNCH(kernel("add"), 1, stream, total, seed));
	print_total(stream, total);
	end(stream);
}

/* unsafe peer|host|big: what no replay may touch, or has no room. */
STORY(unsafe)
{
	aclrtStream stream = begin();
	uintptr_t total = allocate(strcmp(words[0], "big") ? 64 : 40 << 20);
	void *pinned = NULL;

	if (!strcmp(words[0], "peer"))
		MUST(aclrtDeviceEnablePeerAccess(1, 0));
	if (!strcmp(words[0], "host"))
		MUST(aclrtMallocHost(&pinned, 64));
	for (int round = 0; round < 2; round++)
		MUST(LAUNCH(kernel("add"), 1, stream, total, 4, (uintptr_t)pinned));
	print_total(stream, total);
	end(stream);
}

static atomic_bool benched;

static void *count_meanwhile(void *counter)
{
	uint64_t count = 0;

	MUST(aclrtSetDevice(0));
	while (!benched || count < 100) {
		if (read_word((uintptr_t)counter) != count++)
			errx(9, "a write of the other thread's was undone");
		MUST(aclrtMemcpy(counter, 8, &count, 8, ACL_MEMCPY_HOST_TO_DEVICE));
	}
	return NULL;
}

/* meanwhile: another thread keeps writing beside the total, and another stream has work queued. */
STORY(meanwhile)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t total = allocate(4096), filled = total + 1024;
	pthread_t thread;

	pthread_create(&thread, NULL, count_meanwhile, (void *)(total + 2048));
	for (uint64_t amount = 1; amount <= 20; amount++) {
		MUST(aclrtMemsetAsync((void *)(filled + amount), 1, (int32_t)amount, 1, other));
		MUST(LAUNCH(kernel("add"), 1, stream, total, amount));
	}
	benched = true;
	pthread_join(thread, NULL);
	print_total(stream, total);
	print_total(other, filled + 8);
}

/* earlier_fault: an error waits on the stream when the next kernel is launched. */
STORY(earlier_fault)
{
	aclrtStream stream = begin();

	MUST(LAUNCH(kernel("add_42"), 1, stream, 16, 1));
	MUST(LAUNCH(kernel("spin"), 1, stream, 100));
	for (int round = 0; round < 2; round++) {
		printf("last error %d\n", aclrtGetLastError(ACL_RT_THREAD_LEVEL));
		printf("synchronize %d\n", aclrtSynchronizeStream(stream));
	}
}

/* after_reset: memory and a stream with work are left to a reset, and the device is used again. */
STORY(after_reset)
{
	aclrtStream stream = begin();

	MUST(aclrtMemsetAsync((void *)allocate(1 << 20), 64, 0, 64, stream));
	allocate(1 << 20);
	MUST(aclrtResetDevice(0));
	MUST(aclrtSetDevice(0));
	MUST(LAUNCH(kernel("add"), 1, NULL, allocate(64), 1));
	MUST(aclrtSynchronizeDevice());
}

/* fault_then_copy: a copy to ordinary host memory synchronizes, and so reports the fault. */
STORY(fault_then_copy)
{
	aclrtStream stream = begin();
	void *source = (void *)allocate(64);
	uint64_t word;

	MUST(LAUNCH(kernel("add"), 1, stream, 16, 1));
	printf("%d\n", aclrtMemcpyAsync(&word, 8, source, 8, ACL_MEMCPY_DEVICE_TO_HOST, stream));
	printf("%d\n", aclrtSynchronizeStream(stream));
}

/* on_device: one kernel, with a short and a long time in its arguments in device memory. */
STORY(on_device)
{
	aclrtStream stream = begin();
	void *arguments = (void *)allocate(64);

	for (int round = 0; round < 4; round++) {
		MUST(aclrtMemcpy(arguments, 8, &(uint64_t){ round % 2 ? 100000 : 1000 }, 8,
				 ACL_MEMCPY_HOST_TO_DEVICE));
		MUST(aclrtLaunchKernel(kernel("spin"), 1, arguments, 8, stream));
		MUST(aclrtSynchronizeStream(stream));
	}
	end(stream);
}
