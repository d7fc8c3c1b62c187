/*
 * Launches an operator as PyPTO does: control and a scheduler on the AI CPU and workers on the AI
 * cores, on three streams, all waiting for each other. It is for the simulator alone, since CANN
 * builds AI CPU code in another way.
 *
 * Usage: cooperating [two] [named] [linked] [graph]
 *   two     one AI CPU launch plays both parts
 *   named   launch them by name, as older releases do, and not by function handle
 *   linked  call the runtime directly, and not through dlsym on its handle
 *   graph   capture the operator, and replay that
 */
#include <dlfcn.h>
#include <runtime/rt.h>
#include <stddef.h>

#if __has_include(<runtime/rts/rts_kernel.h>)
#include <runtime/rts/rts_kernel.h>
#endif

#include "../common.h"
#include "shape.h"

/* As CANN's headers say of the calls that PyPTO makes. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum {
	ROUNDS = 10,
	TILING_KEY = 1, /* ends the workers' name */
	KERNEL_TYPE_KFC = 5,
	CPU_KERNELS_FROM_DATA = 2,
};

struct cpu_block {
	uint64_t state;
	uint64_t roles;
	char library[16];
	char kernel[32];
};

static bool two, named, linked, graph;
static aclrtStream control, scheduler, workers;
static aclrtBinHandle cpu_binary;
static void *core_binary, *state;

static void *look_up(const char *name)
{
	void *library = dlopen("libruntime.so", RTLD_NOW | RTLD_GLOBAL);
	void *function = library ? dlsym(library, name) : NULL;

	if (!function)
		errx(EXIT_FAILURE, "cannot find %s", name);
	return function;
}

#define RUNTIME(name) (linked ? name : (__typeof__(name) *)look_up(#name))

static void load(void)
{
	aclrtBinaryLoadOption mode = { ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, { 0 } };
	aclrtBinaryLoadOptions options = { &mode, 1 };
	size_t size;
	void *bytes = read_kernels(&size);
	rtDevBinary_t object = { RT_DEV_BINARY_MAGIC_ELF_AIVEC, 0, bytes, size };

	mode.value.cpuKernelMode = CPU_KERNELS_FROM_DATA;
	CHECK(aclrtBinaryLoadFromData(bytes, size, &options, &cpu_binary));
	CHECK(RUNTIME(rtRegisterAllKernel)(&object, &core_binary));
}

static void launch_on_cpu(const char *name, const char *kernel, uint64_t roles, uint32_t blocks,
			  aclrtStream stream)
{
	struct cpu_block block = { (uintptr_t)state, roles, "kernels.o", "" };
	rtAicpuArgsEx_t arguments;
	aclrtFuncHandle function;

	snprintf(block.kernel, sizeof(block.kernel), "%s", kernel);
	if (!named) {
		CHECK(aclrtRegisterCpuFunc(cpu_binary, kernel, name, &function));
		CHECK(RUNTIME(rtsLaunchKernelWithHostArgs)(function, blocks, stream, NULL, &block,
							   sizeof(block), NULL, 0));
		return;
	}
	memset(&arguments, 0, sizeof(arguments));
	arguments.args = &block;
	arguments.argsSize = sizeof(block);
	arguments.soNameAddrOffset = offsetof(struct cpu_block, library);
	arguments.kernelNameAddrOffset = offsetof(struct cpu_block, kernel);
	CHECK(RUNTIME(rtAicpuKernelLaunchExWithArgs)(KERNEL_TYPE_KFC, "AST_DYN_AICPU", blocks,
						     &arguments, NULL, stream, 0));
}

static void launch_operator(void)
{
	const char *server = "DynTileFwkKernelServer";
	rtArgsEx_t arguments;

	if (!two)
		launch_on_cpu("PyptoRun", server, CONTROL, 1, control);
	launch_on_cpu("PyptoRun", server, two ? CONTROL | SCHEDULE : SCHEDULE, 4, scheduler);
	memset(&arguments, 0, sizeof(arguments));
	arguments.args = &state;
	arguments.argsSize = sizeof(state);
	CHECK(RUNTIME(rtKernelLaunchWithHandleV2)(core_binary, TILING_KEY, 8, &arguments, NULL,
						  workers, NULL));
}

static aclmdlRI capture_operator(void)
{
	aclmdlRI model;

	CHECK(aclmdlRICaptureBegin(workers, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	CHECK(aclmdlRICaptureGetInfo(workers, NULL, &model));
	CHECK(RUNTIME(rtStreamAddToModel)(control, model));
	CHECK(RUNTIME(rtStreamAddToModel)(scheduler, model));
	launch_operator();
	CHECK(aclmdlRICaptureEnd(workers, &model));
	return model;
}

static void read_words(char **words)
{
	for (; *words; words++) {
		bool *flag = !strcmp(*words, "two")	 ? &two
			     : !strcmp(*words, "named")	 ? &named
			     : !strcmp(*words, "linked") ? &linked
			     : !strcmp(*words, "graph")	 ? &graph
							 : NULL;

		if (!flag)
			errx(EXIT_FAILURE, "expected two, named, linked or graph, not '%s'",
			     *words);
		*flag = true;
	}
}

/* Where the simulator looks for the library that a launch by name asks for. */
static void name_own_folder(void)
{
	char path[PATH_MAX] = "";

	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		err(EXIT_FAILURE, "cannot find the executable");
	*strrchr(path, '/') = '\0';
	setenv("NPUSIM_AICPU_PATH", path, 1);
}

int main(int argc, char **argv)
{
	uint64_t words[STATE_WORDS] = { 0 };
	aclmdlRI model;

	read_words(argv + (argc > 0));
	name_own_folder();
	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtCreateStream(&control));
	CHECK(aclrtCreateStream(&scheduler));
	CHECK(aclrtCreateStream(&workers));
	CHECK(aclrtMalloc(&state, sizeof(words), ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMemcpy(state, sizeof(words), words, sizeof(words), ACL_MEMCPY_HOST_TO_DEVICE));
	load();
	launch_on_cpu("PyptoInit", "DynTileFwkKernelServerInit", 0, 1, scheduler);
	CHECK(aclrtSynchronizeStream(scheduler));

	model = graph ? capture_operator() : NULL;
	for (int round = 0; round < ROUNDS; round++) {
		if (graph)
			CHECK(aclmdlRIExecuteAsync(model, workers));
		else
			launch_operator();
		CHECK(aclrtSynchronizeStream(workers));
		CHECK(aclrtSynchronizeStream(scheduler));
	}
	CHECK(aclrtSynchronizeDevice());
	CHECK(aclrtMemcpy(words, sizeof(words), state, sizeof(words), ACL_MEMCPY_DEVICE_TO_HOST));
	if (words[TOTAL] != ROUNDS * (ROUNDS + 1) / 2)
		errx(EXIT_FAILURE, "the rounds add up to %llu", (unsigned long long)words[TOTAL]);
	printf("cooperating: %d operators of %d launches are right\n", ROUNDS, two ? 2 : 3);

	if (graph)
		CHECK(aclmdlRIDestroy(model));
	CHECK(aclrtFree(state));
	CHECK(aclrtDestroyStream(control));
	CHECK(aclrtDestroyStream(scheduler));
	CHECK(aclrtDestroyStream(workers));
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());
	return 0;
}
