/* AI CPU kernels, by each way of finding their code. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "model.h"

struct args {
	uint64_t lines, result;
	char library[16], symbol[16];
};

#define CPU_MODE(mode)                                                            \
	(&(aclrtBinaryLoadOptions){                                               \
		&(aclrtBinaryLoadOption){ ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, \
					  { .cpuKernelMode = (mode) } },          \
		1 })

static void start_with_libraries(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s", kernels_path);
	setenv("NPUSIM_AICPU_PATH", dirname(path), true);
	start_with_kernels();
}

static int launch_function(aclrtFuncHandle found, struct args args, aclrtStream on)
{
	return rtsLaunchKernelWithHostArgs(found, 1, on, NULL, &args, sizeof(args), NULL, 0);
}

static int from_data(struct args args, aclrtStream on)
{
	rtDevBinary_t object = kernels_object();
	aclrtFuncHandle found;
	aclrtBinHandle loaded;

	OK(aclrtBinaryLoadFromData(object.data, object.length, CPU_MODE(2), &loaded));
	OK(aclrtRegisterCpuFunc(loaded, args.symbol, "Ask", &found));
	return launch_function(found, args, on);
}

static int described(int mode, struct args args, aclrtStream on)
{
	char folder[] = "cpu_test.XXXXXX", json[64], code[64];
	aclrtFuncHandle found;
	aclrtBinHandle loaded;
	FILE *file;

	ck_assert(mkdtemp(folder));
	snprintf(json, sizeof(json), "%s/ops.json", folder);
	snprintf(code, sizeof(code), "%s/ops.so", folder);
	file = fopen(json, "w");
	fprintf(file, "{\"Ask\":{\"opInfo\":{\"functionName\":\"%s\",\"kernelSo\":\"%s\"}}}",
		args.symbol, mode ? "ops.so" : args.library);
	fclose(file);
	ck_assert(!mode || !symlink(kernels_path, code));
	OK(aclrtBinaryLoadFromFile(json, CPU_MODE(mode), &loaded));
	unlink(json);
	unlink(code);
	rmdir(folder);
	OK(aclrtBinaryGetFunction(loaded, "Ask", &found));
	return launch_function(found, args, on);
}

static int on_the_device(struct args args, aclrtStream on)
{
	return described(0, args, on);
}

static int beside_its_description(struct args args, aclrtStream on)
{
	return described(1, args, on);
}

static int named_in_the_block(struct args args, aclrtStream on)
{
	rtAicpuArgsEx_t block = { &args, .argsSize = sizeof(args),
				  .soNameAddrOffset = offsetof(struct args, library),
				  .kernelNameAddrOffset = offsetof(struct args, symbol) };

	return rtAicpuKernelLaunchExWithArgs(5, "Ask", 1, &block, NULL, on, 0);
}

static int (*const routes[])(struct args, aclrtStream) = { from_data, on_the_device,
							   beside_its_description,
							   named_in_the_block };

START_TEST(interlocks_with_a_kernel_on_another_stream)
{
	aclrtStream control;
	void *lines;

	start_with_libraries();
	control = new_stream();
	lines = new_memory(128);
	OK(routes[_i]((struct args){ WORD(lines), 0, "kernels.bin", "ask" }, control));
	ck_assert(is_held(control));
	OK(RUN("answer", WORD(lines), 1, 300000));
	OK(aclrtSynchronizeStream(control));
	ck_assert_uint_gt(logged_ns(0), 300000);
	ck_assert_uint_gt(logged_ns(1), 300000);
}
END_TEST

START_TEST(fails_by_its_result_or_for_want_of_its_symbol)
{
	start_with_libraries();
	OK(routes[_i]((struct args){ 0, 3, "kernels.bin", "ask" }, stream));
	FAILS(aclrtSynchronizeStream(stream), AICPU_EXCEPTION);
	OK(routes[_i]((struct args){ 0, 0, "kernels.bin", "other" }, stream));
	FAILS(aclrtSynchronizeStream(stream), AICPU_EXCEPTION);
}
END_TEST

START_TEST(times_out_alone_and_is_accepted_without_code)
{
	start_with_libraries();
	OK(aclrtSetOpExecuteTimeOutWithMs(30));
	OK(from_data((struct args){ WORD(new_memory(128)), 0, "", "ask" }, stream));
	FAILS(aclrtSynchronizeStream(stream), AICPU_TIMEOUT);
	OK(named_in_the_block((struct args){ 0, 3, "absent.so", "ask" }, stream));
	OK(aclrtSynchronizeStream(stream));
	LOGGED(0, "\"executed\":false");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, interlocks_with_a_kernel_on_another_stream, 0,
			    ARRAY_SIZE(routes));
	tcase_add_loop_test(tests, fails_by_its_result_or_for_want_of_its_symbol, 0,
			    ARRAY_SIZE(routes));
	tcase_add_test(tests, times_out_alone_and_is_accepted_without_code);
}
