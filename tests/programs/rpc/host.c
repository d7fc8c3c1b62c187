/*
 * Does the steps that its arguments name. `KERNEL:BLOCKS[:STREAM[:ARGUMENT]]` is a launch. Each
 * block leaves a number in a line of its own, and `sync` prints the sum for each launch since the
 * last.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

enum {
	STREAMS = 4,
	MOST_LAUNCHES = 64,
	LAUNCH_WORDS = 64 * 1024, /* a line for each block, then room to work in */
};

static aclrtBinHandle binary;
static aclrtStream streams[STREAMS];
static aclmdlRI graph;
static int32_t device;
static uint64_t *results;
static struct {
	char name[64];
	unsigned blocks;
} launches[MOST_LAUNCHES];
static size_t launch_count;

static void open_streams(void)
{
	for (size_t at = 0; at < STREAMS; at++)
		MUST(aclrtCreateStream(&streams[at]));
	MUST(aclrtMalloc((void **)&results, sizeof(*results) * LAUNCH_WORDS * MOST_LAUNCHES,
			 ACL_MEM_MALLOC_HUGE_FIRST));
}

static void open_device(void)
{
	MUST(aclrtSetDevice(device));
	open_streams();
}

static void load(void)
{
	aclrtBinaryLoadOption magic = { ACL_RT_BINARY_LOAD_OPT_MAGIC,
					{ .magic = ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE } };

	MUST(aclrtBinaryLoadFromData(test_object()->data, test_object()->length,
				     &(aclrtBinaryLoadOptions){ &magic, 1 }, &binary));
}

static void launch(const char *step)
{
	uint64_t arguments[] = { (uintptr_t)(results + launch_count * LAUNCH_WORDS), 0 };
	size_t length = strcspn(step, ":"), stream = 0;
	char *name = launches[launch_count].name, *rest;
	aclrtFuncHandle function;

	if (!step[length] || launch_count == MOST_LAUNCHES)
		errx(9, "cannot do %s", step);
	snprintf(name, sizeof(launches->name), "%.*s", (int)length, step);
	launches[launch_count].blocks = (unsigned)strtoul(step + length + 1, &rest, 0);
	if (*rest)
		stream = strtoul(rest + 1, &rest, 0) % STREAMS;
	if (*rest)
		arguments[1] = strtoull(rest + 1, NULL, 0);
	MUST(aclrtBinaryGetFunction(binary, name, &function));
	MUST(aclrtLaunchKernelWithHostArgs(function, launches[launch_count++].blocks,
					   streams[stream], NULL, arguments, sizeof(arguments),
					   NULL, 0));
}

static void synchronize(void)
{
	static uint64_t words[LAUNCH_WORDS];

	for (size_t at = 0; at < STREAMS; at++)
		MUST(aclrtSynchronizeStream(streams[at]));
	fputs("synchronized\n", stderr);
	for (size_t at = 0; at < launch_count; at++) {
		uint64_t sum = 0;

		MUST(aclrtMemcpy(words, sizeof(words), results + at * LAUNCH_WORDS,
				 (size_t)launches[at].blocks * 64, ACL_MEMCPY_DEVICE_TO_HOST));
		for (size_t block = 0; block < launches[at].blocks; block++)
			sum += words[block * 8];
		printf("%s %" PRIu64 "\n", launches[at].name, sum);
	}
	launch_count = 0;
	MUST(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
}

static void await_event(void)
{
	aclrtEvent event;

	MUST(aclrtCreateEvent(&event));
	MUST(aclrtRecordEvent(event, streams[0]));
	MUST(aclrtSynchronizeEvent(event));
	fputs("synchronized\n", stderr);
}

static void await_failure(void)
{
	fprintf(stderr, "failed with %d\n", aclrtSynchronizeStream(streams[0]));
	aclrtGetLastError(ACL_RT_THREAD_LEVEL);
	launch_count = 0;
}

static void reset(void)
{
	MUST(aclrtResetDevice(device));
	launch_count = 0;
	open_device();
}

static void next_device(void)
{
	device++;
	open_device();
}

static void enter_context(void)
{
	aclrtContext context;

	MUST(aclrtCreateContext(&context, device));
	open_streams();
}

static void leave_context(void)
{
	aclrtContext context;

	MUST(aclrtGetCurrentContext(&context));
	MUST(aclrtDestroyContext(context));
	open_device();
}

static void reload(void)
{
	MUST(aclrtBinaryUnLoad(binary));
	load();
}

static void launch_by_stub(void)
{
	uint64_t arguments[] = { (uintptr_t)results, 0 };
	void *handle;

	MUST(rtDevBinaryRegister(test_object(), &handle));
	MUST(rtFunctionRegister(handle, &binary, "hello", "hello", 0));
	MUST(rtKernelLaunch(&binary, 1, arguments, sizeof(arguments), NULL, streams[0]));
}

static void begin_capture(void)
{
	MUST(aclmdlRICaptureBegin(streams[0], ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
}

static void end_capture(void)
{
	MUST(aclmdlRICaptureEnd(streams[0], &graph));
}

static void await_second_stream(void)
{
	MUST(aclrtSynchronizeStream(streams[1]));
}

static void replay(void)
{
	MUST(aclmdlRIExecuteAsync(graph, streams[0]));
}

static void fork_and_exit(void)
{
	int status;

	fflush(stdout);
	if (!fork()) {
		aclrtSynchronizeStream(streams[0]);
		exit(0);
	}
	if (wait(&status) < 0 || status)
		errx(9, "the child failed");
}

static void count_servers(void)
{
	char command[96];

	snprintf(command, sizeof(command), "cat /proc/%d/task/*/comm | grep -c npuinject-rpc",
		 getpid());
	fflush(stdout);
	if (system(command) < 0) /* NOLINT(cert-env33-c) */
		err(9, "cannot count threads");
}

static const struct {
	const char *name;
	void (*run)(void);
} steps[] = {
	{ "sync", synchronize },
	{ "event", await_event },
	{ "fail", await_failure },
	{ "reset", reset },
	{ "next-device", next_device },
	{ "enter-context", enter_context },
	{ "leave-context", leave_context },
	{ "load", load },
	{ "reload", reload },
	{ "stub", launch_by_stub },
	{ "capture", begin_capture },
	{ "end-capture", end_capture },
	{ "await-second", await_second_stream },
	{ "replay", replay },
	{ "fork", fork_and_exit },
	{ "servers", count_servers },
};

int main(int count, char **arguments)
{
	MUST(aclInit(NULL));
	open_device();
	load();
	for (int at = 1; at < count; at++) {
		size_t step = 0;

		while (step < COUNT_OF(steps) && strcmp(steps[step].name, arguments[at]) != 0)
			step++;
		if (step < COUNT_OF(steps))
			steps[step].run();
		else
			launch(arguments[at]);
	}
	return 0;
}
