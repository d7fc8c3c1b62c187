/* Stories for what is recorded beside a launch's name: binaries, arguments, copies. */
#include "app.h"

/* reload OBJECT...: launches key 1 of each by handle, key and stub, and unloads it before the next.
 */
STORY(reload)
{
	static char stub;
	aclrtStream stream = begin();
	uint64_t word = 0;

	for (; *words; words++) {
		rtDevBinary_t object = read_object(*words);
		aclrtFuncHandle function;
		aclrtBinHandle binary;

		MUST(aclrtBinaryLoadFromFile(*words, NULL, &binary));
		MUST(aclrtBinaryGetFunctionByEntry(binary, 1, &function));
		MUST(LAUNCH(function, 1, stream, 0));
		MUST(aclrtSynchronizeStream(stream));
		MUST(aclrtBinaryUnLoad(binary));

		MUST(rtRegisterAllKernel(&object, &binary));
		MUST(rtKernelLaunchWithHandle(binary, 1, 1, &(rtArgsEx_t){ &word, .argsSize = 8 },
					      NULL, stream, NULL));
		MUST(aclrtSynchronizeStream(stream));
		MUST(rtDevBinaryUnRegister(binary));

		MUST(rtDevBinaryRegister(&object, &binary));
		MUST(rtFunctionRegister(binary, &stub, "stub", NULL, 0));
		MUST(rtKernelLaunch(&stub, 1, &word, 8, NULL, stream));
		MUST(aclrtSynchronizeStream(stream));
		MUST(rtDevBinaryUnRegister(binary));
		free((void *)object.data);
	}
	end(stream);
}

static void add_by_handle(aclrtStream stream, uintptr_t total, uint64_t first, uint64_t then)
{
	aclrtFuncHandle add = kernel("add");
	aclrtParamHandle parameter;
	aclrtArgsHandle handle;

	MUST(aclrtKernelArgsInit(add, &handle));
	MUST(aclrtKernelArgsAppend(handle, &total, 8, &parameter));
	MUST(aclrtKernelArgsAppend(handle, &first, 8, &parameter));
	MUST(aclrtKernelArgsFinalize(handle));
	MUST(aclrtKernelArgsParaUpdate(handle, parameter, &then, 8));
	MUST(aclrtKernelArgsFinalize(handle));
	MUST(aclrtLaunchKernelWithConfig(add, 1, stream, NULL, handle, NULL));
}

/* signatures: `add` with two amounts in three forms, and `spin` with two kinds of inline data. */
STORY(signatures)
{
	aclrtStream stream = begin();

	for (uint64_t round = 0; round < 6; round++) {
		uint64_t amount = round % 3 ? 5 : 9, block[] = { 100, 0, amount };
		uintptr_t total = allocate(64);

		MUST(LAUNCH(kernel("add"), 1, stream, total, amount));
		MUST(aclrtLaunchKernelWithArgsArray(kernel("add"), 1, stream, NULL,
						    (void *[]){ &total, &amount }));
		add_by_handle(stream, total, round, amount);
		MUST(aclrtLaunchKernelWithHostArgs(kernel("spin"), 1, stream, NULL, block,
						   sizeof(block), &(aclrtPlaceHolderInfo){ 8, 16 },
						   1));
	}
	end(stream);
}

/* by_symbol: `add` with two amounts, only ever named by its host symbol, as with <<<>>>. */
STORY(by_symbol)
{
	static char symbol;
	aclrtStream stream = begin();
	uintptr_t total = allocate(64);

	MUST(rtRegisterFuncSymbol(load(test_object()), &symbol, "add", NULL));
	for (uint64_t amount = 1; amount <= 2; amount++)
		MUST(aclrtLaunchKernelWithArgsArray(&symbol, 1, stream, NULL,
						    (void *[]){ &total, &amount }));
	end(stream);
}

/* memory: each call moves a number of bytes of its own. */
STORY(memory)
{
	aclrtStream stream = begin();
	void *device, *host;

	MUST(aclrtMalloc(&device, 4096, ACL_MEM_MALLOC_HUGE_FIRST));
	MUST(aclrtMallocHost(&host, 2048));
	MUST(aclrtMemcpy(device, 4096, host, 1, ACL_MEMCPY_HOST_TO_DEVICE));
	MUST(aclrtMemcpy(host, 2048, device, 2, ACL_MEMCPY_DEFAULT));
	MUST(aclrtMemcpyAsync((char *)device + 64, 64, device, 3, ACL_MEMCPY_DEVICE_TO_DEVICE,
			      stream));
	MUST(rtMemcpyAsync(host, 2048, device, 4, RT_MEMCPY_DEVICE_TO_HOST, stream));
	MUST(aclrtMemcpy2d(device, 64, host, 32, 5, 3, ACL_MEMCPY_HOST_TO_DEVICE));
	MUST(aclrtMemsetAsync(device, 4096, 0, 6, stream));
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclrtFreeHost(host));
	MUST(rtFree(device));
	end(stream);
}
