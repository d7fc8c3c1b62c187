/* Every way to launch. Each launch prints what a tracer should say of it, as a line of JSON. */
#include "app.h"

static aclrtStream stream;
static uint32_t blocks;
static uint64_t words_of_args[4] = { 100 };

/* Every launch has a block count of its own, except where the entry point has no such thing. */
#define EXPECT_BLOCKS(name, expected_blocks, function, ...)                       \
	do {                                                                      \
		blocks++;                                                         \
		MUST(function(__VA_ARGS__));                                      \
		printf("[\"%s\",\"%s\",%u]\n", #function, name, expected_blocks); \
	} while (0)
#define EXPECT(name, function, ...) EXPECT_BLOCKS(name, blocks, function, __VA_ARGS__)

#define BLOCK words_of_args, sizeof(words_of_args)
#define ARGS (&(rtArgsEx_t){ .args = words_of_args, .argsSize = sizeof(words_of_args) })
#define CPU_ARGS .args = words_of_args, .argsSize = sizeof(words_of_args)

static void by_handle(void)
{
	aclrtFuncHandle spin = kernel("spin");
	void *on_device = (void *)allocate(64), *values[] = { words_of_args };
	uint64_t storage[8] = { 0 };
	aclrtParamHandle parameter;
	rtLaunchArgsHandle old_handle;
	aclrtArgsHandle handle;

	EXPECT("spin", aclrtLaunchKernel, spin, blocks, on_device, 8, stream);
	EXPECT("spin", aclrtLaunchKernelV2, spin, blocks, on_device, 8, NULL, stream);
	EXPECT("spin", rtsLaunchKernelWithDevArgs, spin, blocks, stream, NULL, on_device, 8, NULL);
	EXPECT("spin", aclrtLaunchKernelWithHostArgs, spin, blocks, stream, NULL, BLOCK, NULL, 0);
	EXPECT("spin", rtsLaunchKernelWithHostArgs, spin, blocks, stream, NULL, BLOCK, NULL, 0);
	EXPECT("spin", rtLaunchKernelByFuncHandleV3, spin, blocks, ARGS, stream, NULL);
	EXPECT("spin", aclrtLaunchKernelWithArgsArray, spin, blocks, stream, NULL, values);

	MUST(aclrtKernelArgsInit(spin, &handle));
	MUST(aclrtKernelArgsAppend(handle, words_of_args, 8, &parameter));
	MUST(aclrtKernelArgsFinalize(handle));
	EXPECT("spin", aclrtLaunchKernelWithConfig, spin, blocks, stream, NULL, handle, NULL);
	EXPECT("spin", rtsLaunchKernelWithConfig, spin, blocks, stream, NULL, handle, NULL);

	MUST(rtCreateLaunchArgs(16, 8, 1, storage, &old_handle));
	MUST(rtAppendLaunchAddrInfo(old_handle, NULL));
	MUST(rtAppendLaunchHostInfo(old_handle, 8, &(void *){ NULL }));
	EXPECT("spin", rtLaunchKernelByFuncHandle, spin, blocks, old_handle, stream);
	EXPECT("spin", rtLaunchKernelByFuncHandleV2, spin, blocks, old_handle, stream, NULL);

	EXPECT("fused_3", aclrtLaunchKernelWithHostArgs, kernel("fused_3"), blocks, stream, NULL,
	       BLOCK, NULL, 0);
	EXPECT("ops::scale(float*, unsigned long)", aclrtLaunchKernelWithHostArgs,
	       kernel("_ZN3ops5scaleEPfm"), blocks, stream, NULL, BLOCK, NULL, 0);
	MUST(aclrtBinaryGetFunctionByEntry(load(test_object()), 1001, &spin));
	EXPECT("Op_1a2b_1001", aclrtLaunchKernelWithHostArgs, spin, blocks, stream, NULL, BLOCK,
	       NULL, 0);
}

static void by_stub_and_symbol(void)
{
	static char host_symbol;
	/* Some clients count, so a stub must never be followed. */
	const void *stub = (void *)1;
	void *binary, *values[] = { words_of_args };
	aclrtFuncHandle function;

	MUST(rtDevBinaryRegister(test_object(), &binary));
	MUST(rtFunctionRegister(binary, stub, "some other name", "Op_1a2b_7", 0));
	EXPECT("Op_1a2b_7", rtKernelLaunch, stub, blocks, BLOCK, NULL, stream);
	EXPECT("Op_1a2b_7", rtKernelLaunchWithFlag, stub, blocks, ARGS, NULL, stream, 0);
	EXPECT("Op_1a2b_7", rtKernelLaunchWithFlagV2, stub, blocks, ARGS, NULL, stream, 0, NULL);
	EXPECT("Op_1a2b_7", rtVectorCoreKernelLaunch, stub, blocks, ARGS, NULL, stream, 0, NULL);
	MUST(rtConfigureCall(blocks + 1, NULL, stream));
	MUST(rtSetupArgument(words_of_args, 8, 0));
	EXPECT("Op_1a2b_7", rtLaunch, stub);

	MUST(rtRegisterFuncSymbol(load(test_object()), &host_symbol, "spin", NULL));
	EXPECT("spin", rtLaunchKernelWithArgsArray, &host_symbol, blocks, stream, NULL, values);
	MUST(aclrtGetFuncBySymbol(&host_symbol, &function));
	EXPECT("spin", aclrtLaunchKernelWithHostArgs, function, blocks, stream, NULL, BLOCK, NULL,
	       0);
}

static void by_key(void)
{
	void *binary;

	MUST(rtRegisterAllKernel(test_object(), &binary));
	EXPECT("Op_1a2b_7", rtKernelLaunchWithHandle, binary, 7, blocks, ARGS, NULL, stream, NULL);
	EXPECT("Op_1a2b_1001", rtKernelLaunchWithHandleV2, binary, 1001, blocks, ARGS, NULL, stream,
	       NULL);
	EXPECT("fused_3", rtVectorCoreKernelLaunchWithHandle, binary, 3, blocks, ARGS, NULL, stream,
	       NULL);
}

static void on_ai_cpu(void)
{
	aclrtBinaryLoadOption from_data = { ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE,
					    { .cpuKernelMode = 2 } };
	void *on_device = (void *)allocate(64);
	aclrtFuncHandle function;
	aclrtBinHandle binary;

	EXPECT_BLOCKS("Where", 1, rtKernelLaunchFwk, "Where", on_device, 64, 0, stream);
	EXPECT_BLOCKS("<ai cpu task>", 1, rtKernelLaunchEx, on_device, 64, 0, stream);
	EXPECT("RunCpu", rtCpuKernelLaunchWithFlag, "libcpu.so", "RunCpu", blocks, ARGS, NULL,
	       stream, 0);
	EXPECT("Unique", rtAicpuKernelLaunchWithFlag,
	       &(rtKernelLaunchNames_t){ "libcpu.so", "RunCpu", "Unique" }, blocks, ARGS, NULL,
	       stream, 0);
	EXPECT("TopK", rtAicpuKernelLaunchExWithArgs, 2, "TopK", blocks,
	       &(rtAicpuArgsEx_t){ CPU_ARGS }, NULL, stream, 0);

	MUST(aclrtBinaryLoadFromData("a library", 10, &(aclrtBinaryLoadOptions){ &from_data, 1 },
				     &binary));
	MUST(aclrtRegisterCpuFunc(binary, "RunCpu", "Sort", &function));
	EXPECT("Sort", rtsLaunchCpuKernel, function, blocks, stream, NULL,
	       &(rtCpuKernelArgs_t){ .baseArgs = { CPU_ARGS } });
}

static void raw_tasks(void)
{
	static const char entry[128] = { 12 }; /* a kind of queue entry that programs may submit */
	rtFftsPlusSqe_t sqe = { .totalContextNum = 1, .readyContextNum = 1 };
	rtFftsPlusTaskInfo_t ffts = { .fftsPlusSqe = &sqe, .descBuf = entry, .descBufLen = 128 };
	rtMultipleTaskInfo_t multiple = { 1, (rtTaskDesc_t *)entry };

	EXPECT_BLOCKS("<ffts+ task>", 0, rtFftsPlusTaskLaunch, &ffts, stream);
	EXPECT_BLOCKS("<ffts+ task>", 0, rtFftsPlusTaskLaunchWithFlag, &ffts, stream, 0);
	EXPECT_BLOCKS("<stars task>", 0, rtStarsTaskLaunch, entry, 64, stream);
	EXPECT_BLOCKS("<stars task>", 0, rtStarsTaskLaunchWithFlag, entry, 64, stream, 0);
	EXPECT_BLOCKS("<dvpp task>", 0, rtLaunchDvppTask, entry, 64, stream, NULL);
	EXPECT_BLOCKS("<multiple task>", 0, rtMultipleTaskInfoLaunch, &multiple, stream);
	EXPECT_BLOCKS("<ffts+ task>", 0, rtGeneralCtrl,
		      (uintptr_t[]){ (uintptr_t)&ffts, (uintptr_t)stream }, 2,
		      RT_GNL_CTRL_TYPE_FFTS_PLUS);
	EXPECT_BLOCKS("<stars task>", 0, rtGeneralCtrl,
		      (uintptr_t[]){ (uintptr_t)entry, 64, (uintptr_t)stream }, 3,
		      RT_GNL_CTRL_TYPE_STARS_TSK);
}

/* The object has a SIMT kernel with one parameter, `threads_5`. */
static void on_950(const char *path)
{
	rtDevBinary_t object = read_object(path);
	rtLaunchAttribute_t six = { RT_LAUNCH_ATTRIBUTE_BLOCKDIM, { .blockDim = 6 } };
	rtFunsionTaskInfo_t fusion = {
		2, { { .type = RT_FUSION_AICPU }, { .type = RT_FUSION_AICORE } }
	};
	void *values[] = { words_of_args }, *binary;
	const rtDim3 rt_grid = { 2, 3, 4 };
	const dim3 grid = { 2, 3, 4 };
	aclrtFuncHandle simt;

	MUST(aclrtBinaryGetFunction(load(&object), "threads_5", &simt));
	EXPECT_BLOCKS("threads_5", 24, aclrtLaunchSIMTKernelWithArgsArray, simt, grid, grid, 0,
		      stream, NULL, values);
	EXPECT_BLOCKS("threads_5", 24, aclrtLaunchSIMTKernelWithHostArgs, simt, grid, grid, 0,
		      stream, NULL, BLOCK, NULL, 0);
	EXPECT_BLOCKS("threads_5", 24, rtLaunchSIMTKernelWithArgsArray, simt, rt_grid, rt_grid, 0,
		      stream, NULL, values);
	EXPECT_BLOCKS("threads_5", 24, rtLaunchSIMTKernelWithHostArgs, simt, rt_grid, rt_grid, 0,
		      stream, NULL, BLOCK, NULL, 0);

	MUST(rtRegisterAllKernel(&object, &binary));
	fusion.subTask[1].task.aicoreInfo =
		(rtAicoreFusionInfo_t){ binary, 5, &(rtLaunchConfig_t){ &six, 1 }, NULL };
	EXPECT_BLOCKS("threads_5", 6, rtFusionLaunch, &fusion, stream,
		      &(rtFusionArgsEx_t){ CPU_ARGS });
	EXPECT_BLOCKS("<ccu task>", 0, rtCCULaunch,
		      &(rtCcuTaskInfo_t){ .instCnt = 1, .argSize = 1 }, stream);
	free((void *)object.data);
}

/* routes GROUP...: handle, stub, key, cpu, raw, or 950 and its object. */
STORY(routes)
{
	static const struct {
		const char *name;
		void (*launch)(void);
	} groups[] = {
		{ "handle", by_handle }, { "stub", by_stub_and_symbol }, { "key", by_key },
		{ "cpu", on_ai_cpu },	 { "raw", raw_tasks },
	};

	stream = begin();
	for (; *words; words++) {
		if (!strcmp(*words, "950"))
			on_950(*++words);
		for (size_t at = 0; at < COUNT_OF(groups); at++)
			if (!strcmp(*words, groups[at].name))
				groups[at].launch();
	}
	end(stream);
}
