/* Stories that print whatever a tracer could disturb. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "app.h"

#define WILD ((void *)0x10)

#define SHOW(call)                                                                      \
	do {                                                                            \
		int result;                                                             \
                                                                                        \
		errno = EDOM;                                                           \
		result = (call);                                                        \
		printf("line %d: %d, errno %d", __LINE__, result, errno);               \
		printf(", last error %d\n", aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL)); \
	} while (0)

/* refused: calls that the runtime turns away before it follows their pointers. */
STORY(refused)
{
	aclrtStream stream = begin();
	aclrtFuncHandle spin = kernel("spin");
	rtArgsEx_t wild_block = { .args = WILD, .hostInputInfoPtr = WILD, .hostInputInfoNum = 9 };
	uint64_t ns = 100;

	SHOW(aclrtLaunchKernelWithHostArgs(spin, 1, stream, NULL, NULL, 8, NULL, 0));
	SHOW(aclrtLaunchKernelWithHostArgs(NULL, 1, stream, NULL, &ns, 8, NULL, 0));
	SHOW(aclrtLaunchKernelWithHostArgs(spin, 0, stream, NULL, WILD, 1 << 20, NULL, 0));
	SHOW(aclrtLaunchKernelWithHostArgs(spin, 1, stream, NULL, &ns, 8,
					   &(aclrtPlaceHolderInfo){ 4096, 0 }, 1));
	SHOW(LAUNCH(spin, 1, stream, 100));
	SHOW(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
	SHOW(LAUNCH(spin, 1, stream, 100));
	SHOW(aclrtLaunchKernelWithConfig(spin, 1, stream, NULL, NULL, NULL));
	SHOW(rtKernelLaunch(WILD, 1, WILD, UINT32_MAX, NULL, stream));
	SHOW(rtKernelLaunchWithFlag(WILD, 1, &wild_block, NULL, stream, 0));
	SHOW(rtKernelLaunchWithHandle(NULL, 7, 1, NULL, NULL, stream, NULL));
	SHOW(rtAicpuKernelLaunchExWithArgs(2, WILD, 0, NULL, NULL, stream, 0));
	SHOW(rtAicpuKernelLaunchWithFlag(NULL, 1, NULL, NULL, stream, 0));
	SHOW(rtCpuKernelLaunchWithFlag(NULL, WILD, 0, NULL, NULL, stream, 0));
	SHOW(rtGeneralCtrl(WILD, 1 << 30, RT_GNL_CTRL_TYPE_FFTS_PLUS));
	SHOW(rtGeneralCtrl(NULL, 2, RT_GNL_CTRL_TYPE_FFTS_PLUS));
	SHOW(rtDevBinaryRegister(NULL, WILD));
	SHOW(aclrtBinaryLoadFromData(WILD, 0, NULL, WILD));
	SHOW(aclrtMalloc(WILD, 0, ACL_MEM_MALLOC_HUGE_FIRST));
	SHOW(aclrtMemcpy(WILD, 1, WILD, SIZE_MAX, ACL_MEMCPY_HOST_TO_DEVICE));
	end(stream);
}

/* wild_kernel: a kernel faults, and the first synchronize alone reports it. */
STORY(wild_kernel)
{
	aclrtStream stream = begin();

	SHOW(LAUNCH(kernel("add"), 1, stream, (uintptr_t)WILD, 1));
	SHOW(aclrtSynchronizeStream(stream));
	SHOW(aclrtSynchronizeStream(stream));
	end(stream);
}

/* last_error: an error of the program's own must outlive its later launches. */
STORY(last_error)
{
	aclrtStream stream = begin();
	aclrtFuncHandle add = kernel("add");
	uintptr_t total = allocate(64);

	SHOW(aclrtSetDevice(99));
	for (int round = 0; round < 2; round++) {
		for (int launch = 0; launch < 3; launch++)
			SHOW(LAUNCH(add, 1, stream, total, 7));
		SHOW(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
	}
	MUST(aclrtSynchronizeStreamWithTimeout(stream, 20000));
	printf("%" PRIu64 "\n", read_word(total));
	SHOW(aclrtResetDevice(0));
}

/* last_task: prints the task that each launch is said to be, which also carries a note. */
STORY(last_task)
{
	aclrtStream stream = begin();
	aclrtFuncHandle spin = kernel("spin");

	for (uint32_t launch = 1; launch <= 3; launch++) {
		uint32_t task, same_task, stream_id;

		MUST(rtSetExceptionExtInfo(&(rtArgsSizeInfo_t){ &stream, launch }));
		MUST(LAUNCH(spin, 1, stream, 100));
		MUST(rtGetTaskIdAndStreamID(&task, &stream_id));
		MUST(aclrtGetThreadLastTaskId(&same_task));
		printf("[%u,%u,%u]\n", stream_id, task, same_task);
	}
	end(stream);
}

/* half_built: launches while the thread's args handle is half filled. */
STORY(half_built)
{
	aclrtStream stream = begin();
	aclrtFuncHandle add = kernel("add");
	uintptr_t total = allocate(64);
	aclrtParamHandle parameter;
	aclrtArgsHandle arguments;

	MUST(aclrtKernelArgsInit(add, &arguments));
	MUST(aclrtKernelArgsAppend(arguments, &total, sizeof(total), &parameter));
	MUST(LAUNCH(add, 1, stream, total, 1));
	MUST(aclrtKernelArgsAppend(arguments, &(uint64_t){ 10 }, sizeof(uint64_t), &parameter));
	MUST(aclrtKernelArgsFinalize(arguments));
	MUST(aclrtLaunchKernelWithConfig(add, 1, stream, NULL, arguments, NULL));
	MUST(aclrtSynchronizeStream(stream));
	printf("%" PRIu64 "\n", read_word(total));
	end(stream);
}

/* with_zeros NAME...: calls each entry point with nothing but zeros. */
STORY(with_zeros)
{
	typedef int any_function(long, long, long, long, long, long, long, long, long, long, long,
				 long);

	begin();
	for (; *words; words++) {
		any_function *function = (any_function *)dlsym(RTLD_DEFAULT, *words);

		if (!function)
			errx(9, "%s", dlerror());
		printf("%s %d\n", *words, function(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
	}
}

static void ask_in_callback(void *unused)
{
	(void)unused;
	MUST(aclrtGetDeviceCount(&(uint32_t){ 0 }));
}

/* callback: the runtime runs a callback of the program's, which calls the runtime. */
STORY(callback)
{
	aclrtStream stream = begin();

	MUST(aclrtSubscribeReport(pthread_self(), stream));
	MUST(aclrtLaunchCallback(ask_in_callback, NULL, 0, stream));
	MUST(aclrtProcessReport(20000));
	MUST(aclrtUnSubscribeReport(pthread_self(), stream));
	end(stream);
}
