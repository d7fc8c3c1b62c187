#include <stdio.h>
#include <unistd.h>

#include "fixture.h"

static uint64_t words[8];
static char stub, other_stub;

#define RT_ARGS (&(rtArgsEx_t){ .args = words, .argsSize = sizeof(words) })

static int with_placeholder(uint32_t slot, uint32_t data)
{
	aclrtPlaceHolderInfo placeholder = { slot, data };

	return aclrtLaunchKernelWithHostArgs(function, 1, stream, NULL, words, 32, &placeholder, 1);
}

static int with_config(uint32_t blocks, aclrtLaunchKernelCfg *config)
{
	return aclrtLaunchKernelWithHostArgs(function, blocks, stream, config, words, 32, NULL, 0);
}

static int64_t attribute(const char *name, aclrtFuncAttribute which)
{
	int64_t value = INT64_C(1) << 40;

	OK(aclrtGetFunctionAttribute(function_named(name), which, &value));
	return value;
}

static aclrtArgsHandle begin_args(aclrtFuncHandle of)
{
	aclrtArgsHandle args = NULL;

	OK(aclrtKernelArgsInit(of, &args));
	return args;
}

static int with_handle(aclrtArgsHandle args)
{
	return aclrtLaunchKernelWithConfig(function, 1, stream, NULL, args, NULL);
}

START_TEST(checks_a_launch)
{
	uint64_t forged[4] = { 0 };

	start();
	FAILS(with_config(0, NULL), PARAM_INVALID);
	FAILS(with_config(1, &(aclrtLaunchKernelCfg){ 0 }), PARAM_INVALID);
	OK(with_config(65537, NULL));
	FAILS(with_placeholder(32, 0), PARAM_INVALID);
	FAILS(with_placeholder(0, 32), PARAM_INVALID);
	FAILS(aclrtLaunchKernelWithHostArgs(function, 1, stream, NULL, words, 0, NULL, 0),
	      PARAM_INVALID);
	ACL_REFUSES(aclrtLaunchKernelWithHostArgs(function, 1, stream, NULL, NULL, 8, NULL, 0));
	ACL_REFUSES(aclrtLaunchKernelWithHostArgs(NULL, 1, stream, NULL, words, 8, NULL, 0));
	FAILS(aclrtLaunchKernelWithHostArgs(forged, 1, stream, NULL, words, 8, NULL, 0),
	      INVALID_HANDLE);
	FAILS(launch(forged), INVALID_HANDLE);
	OK(aclrtLaunchKernel(function, 1, new_memory(32), 32, stream));
	OK(aclrtLaunchKernelV2(function, 1, new_memory(32), 32, NULL, stream));
	FAILS(aclrtLaunchKernel(function, 0, new_memory(32), 32, stream), PARAM_INVALID);
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

START_TEST(a_placeholder_is_written_into_the_callers_block)
{
	aclrtPlaceHolderInfo placeholders[] = { { 0, 16 }, { 8, 24 } };

	start();
	OK(aclrtLaunchKernelWithHostArgs(function, 1, stream, NULL, words, 32, placeholders, 2));
	ck_assert(words[0] && words[1] == words[0] + 8);
	OK(with_placeholder(28, 0));
	ck_assert_msg(words[4], "the slot reaches past the end of the block");
}
END_TEST

START_TEST(prefetching_adds_eight_tasks)
{
	aclrtLaunchKernelAttr prefetch = { ACL_RT_LAUNCH_KERNEL_ATTR_BLOCK_TASK_PREFETCH,
					   { .isBlockTaskPrefetch = 1 } };
	uint32_t before;

	start();
	OK(launch(stream));
	before = last_task();
	OK(with_config(1, &(aclrtLaunchKernelCfg){ &prefetch, 1 }));
	ck_assert_int_eq(last_task(), before + 9);
}
END_TEST

START_TEST(finds_functions)
{
	aclrtFuncHandle found;
	char name[16];

	start();
	FAILS(aclrtBinaryGetFunction(binary, "missing", &found), PARAM_INVALID);
	FAILS(aclrtBinaryGetFunction(binary, "fused_7_mix_aic", &found), PARAM_INVALID);
	FAILS(aclrtBinaryGetFunctionByEntry(binary, 99, &found), PARAM_INVALID);
	OK(aclrtBinaryGetFunctionByEntry(binary, 7, &found));
	ck_assert_ptr_eq(found, function_named("fused_7"));
	FAILS(aclrtGetFunctionName(found, 7, name), PARAM_INVALID);
	OK(aclrtGetFunctionName(found, 8, name));
	ck_assert_str_eq(name, "fused_7");

	ck_assert_int_eq(attribute("add_1", ACL_FUNC_ATTR_KERNEL_TYPE), ACL_KERNEL_TYPE_VECTOR);
	ck_assert_int_eq(attribute("plain", ACL_FUNC_ATTR_KERNEL_TYPE), ACL_KERNEL_TYPE_CUBE);
	ck_assert_int_eq(attribute("fused_7", ACL_FUNC_ATTR_KERNEL_TYPE), ACL_KERNEL_TYPE_MIX);
	ck_assert_int_eq(attribute("fused_7", ACL_FUNC_ATTR_KERNEL_RATIO),
			 INT64_C(1) << 40 | 1 << 16 | 2);
	OK(aclrtBinaryUnLoad(binary));
}
END_TEST

static void write_file(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "wb");

	ck_assert(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}

START_TEST(the_magic_comes_from_an_option_or_the_sidecar)
{
	static const char sidecar[] = "{ \"magic\": \"RT_DEV_BINARY_MAGIC_ELF_AIVEC\" }";
	aclrtBinaryLoadOption magic = { ACL_RT_BINARY_LOAD_OPT_MAGIC,
					{ .magic = ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE } };
	aclrtBinaryLoadOptions options = { &magic, 1 };
	rtDevBinary_t object = sample_object();
	char folder[] = "/tmp/npusim-XXXXXX";

	start();
	OK(aclrtBinaryLoadFromData(object.data, object.length, &options, &binary));
	ck_assert_int_eq(attribute("plain", ACL_FUNC_ATTR_KERNEL_TYPE), ACL_KERNEL_TYPE_VECTOR);
	FAILS(aclrtBinaryLoadFromData(object.data, object.length, &(aclrtBinaryLoadOptions){ 0 },
				      &binary),
	      PARAM_INVALID);
	FAILS(aclrtBinaryLoadFromData(sidecar, sizeof(sidecar), NULL, &binary), PARAM_INVALID);

	ck_assert(mkdtemp(folder) && !chdir(folder));
	FAILS(aclrtBinaryLoadFromFile("k.o", NULL, &binary), PARAM_INVALID);
	write_file("k.o", object.data, object.length);
	write_file("k.json", sidecar, strlen(sidecar));
	FAILS(aclrtBinaryLoadFromFile("k.o", &options, &binary), PARAM_INVALID);
	OK(aclrtBinaryLoadFromFile("k.o", NULL, &binary));
	ck_assert(!unlink("k.o") && !unlink("k.json") && !chdir("/") && !rmdir(folder));
	ck_assert_int_eq(attribute("plain", ACL_FUNC_ATTR_KERNEL_TYPE), ACL_KERNEL_TYPE_VECTOR);
}
END_TEST

START_TEST(the_old_load_has_no_keys)
{
	rtDevBinary_t object = sample_object();
	aclrtBinary source = aclrtCreateBinary(object.data, object.length);

	start();
	OK(aclrtBinaryLoad(source, &binary));
	function = function_named("add_1");
	OK(launch(stream));
	FAILS(aclrtBinaryGetFunctionByEntry(binary, 1, &function), PARAM_INVALID);
	OK(aclrtDestroyBinary(source));
}
END_TEST

START_TEST(launches_by_stub)
{
	rtDevBinary_t object = sample_object();
	void *handle, *found;

	OK(rtDevBinaryRegister(&object, &handle));
	OK(rtFunctionRegister(handle, &stub, "stub", "add_2", 0));
	FAILS_QUIETLY(rtFunctionRegister(handle, &stub, "stub", "add_1", 0), KERNEL_DUPLICATE);
	FAILS(rtFunctionRegister(handle, &other_stub, "other", "missing", 0), INTERNAL_ERROR);
	start();
	OK(rtGetFunctionByName("stub", &found));
	ck_assert_ptr_eq(found, &stub);
	FAILS(rtGetFunctionByName("missing", &found), KERNEL_LOOKUP);
	OK(rtKernelLaunch(&stub, 1, words, 8, NULL, stream));
	OK(rtKernelLaunchWithFlagV2(&stub, 1, RT_ARGS, NULL, stream, 0, NULL));
	OK(rtVectorCoreKernelLaunch(&stub, 1, RT_ARGS, NULL, stream, 0, NULL));
	FAILS(rtKernelLaunch(&stub, 65536, words, 8, NULL, stream), PARAM_INVALID);
	FAILS(rtKernelLaunch(words, 1, words, 8, NULL, stream), INTERNAL_ERROR);

	OK(rtConfigureCall(2, NULL, stream));
	OK(rtSetupArgument(words, 8, 0));
	FAILS(rtSetupArgument(words, 8, 1 << 20), PARAM_INVALID);
	OK(rtLaunch(&stub));
	FAILS(rtLaunch(&stub), PARAM_INVALID);
	OK(aclrtSynchronizeStream(stream));
	OK(rtDevBinaryUnRegister(handle));
	FAILS(rtKernelLaunch(&stub, 1, words, 8, NULL, stream), INTERNAL_ERROR);
}
END_TEST

START_TEST(launches_by_key)
{
	rtDevBinary_t object = sample_object();
	void *all, *one_by_one;

	start();
	OK(rtRegisterAllKernel(&object, &all));
	OK(rtKernelLaunchWithHandleV2(all, 2, 1, RT_ARGS, NULL, stream, NULL));
	FAILS(rtKernelLaunchWithHandleV2(all, 99, 1, RT_ARGS, NULL, stream, NULL), INTERNAL_ERROR);
	OK(rtDevBinaryRegister(&object, &one_by_one));
	FAILS(rtKernelLaunchWithHandleV2(one_by_one, 2, 1, RT_ARGS, NULL, stream, NULL),
	      INTERNAL_ERROR);
	object.magic = 1;
	FAILS(rtRegisterAllKernel(&object, &all), PARAM_INVALID);
}
END_TEST

START_TEST(launches_by_array_and_symbol)
{
	void *values[] = { words, words, words };
	dim3 one = { 1, 1, 1 };
	aclrtFuncHandle found;
	size_t offset, size;

	start();
	OK(aclrtFunctionGetParamInfo(function, 2, &offset, &size));
	ck_assert(offset == 16 && size == 8);
	FAILS(aclrtFunctionGetParamInfo(function, 3, &offset, &size), PARAM_INVALID);
	FAILS(aclrtFunctionGetParamCount(function_named("plain"), &size), PARAM_INVALID);
	OK(aclrtLaunchKernelWithArgsArray(function, 1, stream, NULL, values));
	FAILS(aclrtLaunchKernelWithArgsArray(function, 1, stream, NULL, NULL), PARAM_INVALID);
	FAILS(aclrtLaunchKernelWithArgsArray(function_named("plain"), 1, stream, NULL, values),
	      PARAM_INVALID);
	FAILS(aclrtLaunchSIMTKernelWithArgsArray(function, one, one, 0, stream, NULL, values),
	      PARAM_INVALID);

	FAILS(aclrtGetFuncBySymbol(&stub, &found), INVALID_DEVICE_FUNCTION);
	OK(rtRegisterFuncSymbol(binary, &stub, "add_1", NULL));
	FAILS(aclrtFunctionGetParamCount(&stub, &size), INVALID_HANDLE);
	OK(aclrtGetFuncBySymbol(&stub, &found));
	ck_assert_ptr_eq(found, function);
	OK(aclrtLaunchKernelWithArgsArray(&stub, 1, stream, NULL, values));
}
END_TEST

START_TEST(an_args_handle_has_an_order)
{
	aclrtParamHandle plain, placeholder, extra;
	aclrtArgsHandle args;
	void *buffer;

	start();
	args = begin_args(function);
	ACL_REFUSES(aclrtKernelArgsAppend(args, words, 0, &plain));
	OK(aclrtKernelArgsAppend(args, words, 4, &plain));
	OK(aclrtKernelArgsAppendPlaceHolder(args, &placeholder));
	FAILS(aclrtKernelArgsGetPlaceHolderBuffer(args, plain, 8, &buffer), PARAM_INVALID);
	FAILS(aclrtKernelArgsGetPlaceHolderBuffer(args, placeholder, 1 << 16, &buffer),
	      PARAM_INVALID);
	OK(aclrtKernelArgsGetPlaceHolderBuffer(args, placeholder, 8, &buffer));
	FAILS(aclrtKernelArgsAppend(args, words, 8, &extra), FEATURE_NOT_SUPPORT);
	FAILS(with_handle(args), PARAM_INVALID);
	OK(aclrtKernelArgsFinalize(args));
	FAILS(aclrtKernelArgsGetPlaceHolderBuffer(args, placeholder, 8, &buffer),
	      FEATURE_NOT_SUPPORT);
	OK(with_handle(args));

	FAILS(aclrtKernelArgsParaUpdate(args, plain, words, 8), PARAM_INVALID);
	FAILS(aclrtKernelArgsParaUpdate(args, placeholder, words, 8), PARAM_INVALID);
	OK(aclrtKernelArgsParaUpdate(args, plain, words, 4));
	FAILS(with_handle(args), PARAM_INVALID);
	OK(aclrtKernelArgsFinalize(args));
	OK(with_handle(args));
}
END_TEST

START_TEST(a_thread_has_one_args_handle)
{
	aclrtParamHandle parameter;
	aclrtArgsHandle args;

	start();
	args = begin_args(function);
	OK(aclrtKernelArgsFinalize(args));
	OK(with_handle(args));
	ck_assert_ptr_eq(begin_args(function_named("plain")), args);
	FAILS(with_handle(args), PARAM_INVALID);
	for (int at = 0; at < 128; at++)
		OK(aclrtKernelArgsAppend(args, words, 1, &parameter));
	FAILS(aclrtKernelArgsAppend(args, words, 1, &parameter), PARAM_INVALID);
}
END_TEST

START_TEST(a_handle_in_user_memory_shows_the_hidden_words)
{
	static uint64_t args[1024];
	aclrtParamHandle parameter;
	uint32_t value = 5;
	void *overflow;
	size_t size;

	start();
	OK(aclrtKernelArgsGetHandleMemSize(function_named("plain"), &size));
	ck_assert_int_eq(size, 96 + 48 * 128);
	OK(aclrtKernelArgsGetMemSize(function_named("plain"), 100, &size));
	ck_assert_int_eq(size, 100 + 64 + 8 * 128);

	OK(aclrtKernelArgsInitByUserMem(function, args, words, sizeof(words)));
	OK(aclrtKernelArgsAppend(args, &value, 4, &parameter));
	OK(aclrtKernelArgsAppend(args, &value, 4, &parameter));
	OK(aclrtKernelArgsFinalize(args));
	OK(aclrtCtxGetFloatOverflowAddr(&overflow));
	ck_assert(words[0] == 5 && words[1] == 5 && words[2] == (uintptr_t)overflow);
	OK(with_handle(args));

	OK(aclrtKernelArgsInitByUserMem(function_named("add_2"), args, words, sizeof(words)));
	FAILS(aclrtKernelArgsAppend(args, &value, 4, &parameter), PARAM_INVALID);

	OK(aclrtKernelArgsInitByUserMem(function_named("fused_7"), args, words, sizeof(words)));
	OK(aclrtKernelArgsFinalize(args));
	ck_assert(words[1] == (uintptr_t)overflow);
	OK(aclrtGetHardwareSyncAddr(&overflow));
	ck_assert(words[0] == (uintptr_t)overflow);
}
END_TEST

START_TEST(builds_launch_args)
{
	rtLaunchArgsHandle args;
	void *data;

	start();
	FAILS(rtCreateLaunchArgs(16, 0, 1, words, &args), PARAM_INVALID);
	OK(rtCreateLaunchArgs(16, 16, 1, words, &args));
	OK(rtAppendLaunchAddrInfo(args, &stub));
	FAILS(rtAppendLaunchHostInfo(args, 24, &data), PARAM_INVALID);
	OK(rtAppendLaunchHostInfo(args, 16, &data));
	ck_assert(words[0] == (uintptr_t)&stub && data == &words[2]);
	FAILS(rtAppendLaunchAddrInfo(args, NULL), PARAM_INVALID);
	OK(rtLaunchKernelByFuncHandle(function, 1, args, stream));
	OK(rtResetLaunchArgs(args));
	ck_assert(!words[0]);
	OK(rtDestroyLaunchArgs(args));
}
END_TEST

START_TEST(checks_ai_cpu_launches)
{
	rtKernelLaunchNames_t names = { "libops.so", "RunCpuKernel", "Unique" };

	start();
	OK(rtAicpuKernelLaunchWithFlag(&names, 1, RT_ARGS, NULL, stream, 0));
	FAILS(rtAicpuKernelLaunchWithFlag(&names, 65536, RT_ARGS, NULL, stream, 0), PARAM_INVALID);
	FAILS(rtAicpuKernelLaunchWithFlag(NULL, 1, RT_ARGS, NULL, stream, 0), PARAM_INVALID);
	OK(rtCpuKernelLaunchWithFlag("libops.so", "Unique", 1, RT_ARGS, NULL, stream, 0));
	FAILS(rtAicpuKernelLaunchExWithArgs(
		      9, "Unique", 1, &(rtAicpuArgsEx_t){ words, .argsSize = 8 }, NULL, stream, 0),
	      PARAM_INVALID);
	OK(rtKernelLaunchFwk("Unique", new_memory(64), 64, 0, stream));
	FAILS(rtKernelLaunchFwk("Unique", NULL, 64, 0, stream), PARAM_INVALID);
	FAILS(rtsLaunchCpuKernel(function, 1, stream, NULL, &(rtCpuKernelArgs_t){ 0 }),
	      PARAM_INVALID);
	FAILS(aclrtRegisterCpuFunc(binary, "Run", "Unique", &function), PARAM_INVALID);
}
END_TEST

START_TEST(checks_raw_tasks)
{
	static uint8_t contexts[256];
	rtFftsPlusSqe_t entry = { .totalContextNum = 2, .readyContextNum = 1 };
	rtFftsPlusTaskInfo_t info = { &entry, contexts, .descBufLen = sizeof(contexts) };
	uintptr_t control[] = { (uintptr_t)&info, 0 };

	start();
	OK(rtGeneralCtrl(control, 2, RT_GNL_CTRL_TYPE_FFTS_PLUS));
	FAILS(rtGeneralCtrl(control, 1, RT_GNL_CTRL_TYPE_FFTS_PLUS), PARAM_INVALID);
	entry.totalContextNum = 1;
	FAILS(rtGeneralCtrl(control, 2, RT_GNL_CTRL_TYPE_FFTS_PLUS), PARAM_INVALID);
	FAILS(rtMultipleTaskInfoLaunch(&(rtMultipleTaskInfo_t){ 0 }, stream), PARAM_INVALID);
	FAILS(rtGeneralCtrl(control, 2, 7), PARAM_INVALID);
	FAILS(rtLaunchDvppTask(NULL, 64, stream, NULL), PARAM_INVALID);
	FAILS(rtLaunchDvppTask(words, 8, stream, NULL), PARAM_INVALID);
	FAILS_QUIETLY(rtLaunchDvppTask(words, 64, stream, NULL), FEATURE_NOT_SUPPORT);
	FAILS(rtFusionLaunch(words, stream, NULL), FEATURE_NOT_SUPPORT);
	FAILS(rtCCULaunch(&(rtCcuTaskInfo_t){ .instCnt = 1, .argSize = 1 }, stream),
	      FEATURE_NOT_SUPPORT);
	FAILS(rtSetExceptionExtInfo(NULL), PARAM_INVALID);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, checks_a_launch);
	tcase_add_test(tests, a_placeholder_is_written_into_the_callers_block);
	tcase_add_test(tests, prefetching_adds_eight_tasks);
	tcase_add_test(tests, finds_functions);
	tcase_add_test(tests, the_magic_comes_from_an_option_or_the_sidecar);
	tcase_add_test(tests, the_old_load_has_no_keys);
	tcase_add_test(tests, launches_by_stub);
	tcase_add_test(tests, launches_by_key);
	tcase_add_test(tests, launches_by_array_and_symbol);
	tcase_add_test(tests, an_args_handle_has_an_order);
	tcase_add_test(tests, a_thread_has_one_args_handle);
	tcase_add_test(tests, a_handle_in_user_memory_shows_the_hidden_words);
	tcase_add_test(tests, builds_launch_args);
	tcase_add_test(tests, checks_ai_cpu_launches);
	tcase_add_test(tests, checks_raw_tasks);
}
