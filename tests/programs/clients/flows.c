/*
 * The calls that real clients make. Each flow adds 1, 2 and 3 on the device and prints the total.
 * It is built several ways, which differ in how CALL reaches the runtime.
 */
#include "flows.h"

#include "fixture.h"

enum {
	LAUNCHES = 3
};

struct job {
	void *stream;
	uint64_t arguments[4];
};

static struct job begin_with_rt(void)
{
	struct job job = { 0 };

	MUST(CALL(rtSetDevice)(0));
	MUST(CALL(rtStreamCreate)(&job.stream, 0));
	MUST(CALL(rtMalloc)((void **)job.arguments, 64, 0, 0));
	MUST(CALL(rtMemset)((void *)job.arguments[0], 64, 0, 64));
	return job;
}

static void end_with_rt(const struct job *job)
{
	uint64_t total;

	MUST(CALL(rtStreamSynchronize)(job->stream));
	MUST(CALL(rtMemcpy)(&total, 8, (void *)job->arguments[0], 8, RT_MEMCPY_DEVICE_TO_HOST));
	printf("%" PRIu64 "\n", total);
	fflush(stdout);
}

static bool next_launch(struct job *job)
{
	return ++job->arguments[1] <= LAUNCHES;
}

static void *register_stub(void)
{
	static char stub;
	void *binary;

	MUST(CALL(rtDevBinaryRegister)(test_object(), &binary));
	MUST(CALL(rtFunctionRegister)(binary, &stub, "add0", "add_42", 0));
	return &stub;
}

void triton(void)
{
	struct job job = begin_with_rt();
	void *stub = register_stub();

	while (next_launch(&job))
		MUST(CALL(rtKernelLaunch)(stub, 5, job.arguments, 16, NULL, job.stream));
	end_with_rt(&job);
}

void chevrons(void)
{
	void *stub = register_stub();
	struct job job = begin_with_rt();

	while (next_launch(&job)) {
		MUST(CALL(rtConfigureCall)(5, NULL, job.stream));
		MUST(CALL(rtSetupArgument)(&job.arguments[0], 8, 0));
		MUST(CALL(rtSetupArgument)(&job.arguments[1], 8, 8));
		MUST(CALL(rtLaunch)(stub));
	}
	end_with_rt(&job);
}

static void *keyed_binary;

static void register_by_key(void)
{
	MUST(CALL(rtRegisterAllKernel)(test_object(), &keyed_binary));
}

#ifdef REGISTER_EARLY
__attribute__((constructor)) static void register_before_main(void)
{
	register_by_key();
}

__attribute__((destructor)) static void unregister_after_main(void)
{
	MUST(rtDevBinaryUnRegister(keyed_binary));
}
#endif

void by_key(void)
{
	struct job job = begin_with_rt();

	if (!keyed_binary)
		register_by_key();
	while (next_launch(&job))
		MUST(CALL(rtKernelLaunchWithHandleV2)(
			keyed_binary, 42, 5, &(rtArgsEx_t){ job.arguments, .argsSize = 16 }, NULL,
			job.stream, NULL));
	end_with_rt(&job);
}

#ifndef RT_ONLY
void aclnn(void)
{
	aclrtBinaryLoadOption magic = { ACL_RT_BINARY_LOAD_OPT_MAGIC,
					{ .magic = test_object()->magic } };
	struct job job = { 0 };
	aclrtFuncHandle function;
	aclrtBinHandle binary;
	uint64_t total;

	MUST(CALL(aclInit)(NULL));
	MUST(CALL(aclrtSetDevice)(0));
	MUST(CALL(aclrtCreateStream)(&job.stream));
	MUST(CALL(aclrtMallocAlign32)((void **)job.arguments, 64, ACL_MEM_MALLOC_HUGE_FIRST));
	MUST(CALL(aclrtMemset)((void *)job.arguments[0], 64, 0, 64));
	MUST(CALL(aclrtBinaryLoadFromData)(test_object()->data, test_object()->length,
					   &(aclrtBinaryLoadOptions){ &magic, 1 }, &binary));
	MUST(CALL(aclrtBinaryGetFunctionByEntry)(binary, 42, &function));
	while (next_launch(&job))
		MUST(CALL(aclrtLaunchKernelWithHostArgs)(function, 5, job.stream, NULL,
							 job.arguments, sizeof(job.arguments),
							 &(aclrtPlaceHolderInfo){ 16, 24 }, 1));
	MUST(CALL(aclrtSynchronizeStream)(job.stream));
	MUST(CALL(aclrtMemcpy)(&total, 8, (void *)job.arguments[0], 8, ACL_MEMCPY_DEVICE_TO_HOST));
	printf("%" PRIu64 "\n", total);
	fflush(stdout);
	MUST(CALL(aclrtResetDevice)(0));
	MUST(CALL(aclFinalize)());
}
#endif
