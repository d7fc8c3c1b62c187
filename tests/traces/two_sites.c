/*
 * An ACL program for the command's scenarios. It launches the empty kernel COUNT times from one
 * place and once from another. Told to linger, it then waits for signals and says which came.
 * Usage: two_sites OBJECT COUNT [linger]
 */
#include <acl/acl.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) == 0 ? (void)0 : errx(1, "failed: %s", #call))

static aclrtFuncHandle kernel;
static aclrtStream stream;
static uint64_t argument;

#define LAUNCH()                                                                                  \
	CHECK(aclrtLaunchKernelWithHostArgs(kernel, 1, stream, NULL, &argument, sizeof(argument), \
					    NULL, 0))

static __attribute__((noinline)) void launch_many(long count)
{
	while (count--)
		LAUNCH();
}

static inline __attribute__((always_inline)) void launch_inlined(void)
{
	LAUNCH();
}

static void linger(const sigset_t *signals)
{
	struct timespec patience = { .tv_sec = 60 };

	fclose(fopen("ready", "w"));
	for (int number; (number = sigtimedwait(signals, NULL, &patience)) > 0;) {
		printf("signal %d\n", number);
		patience = (struct timespec){ .tv_nsec = 200000000 };
	}
}

int main(int argc, char **argv)
{
	static char bytes[4096];
	aclrtBinHandle binary;
	sigset_t signals;
	void *memory;

	if (argc < 3)
		errx(2, "too few arguments");
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);

	CHECK(aclInit(NULL));
	CHECK(aclrtSetDevice(0));
	CHECK(aclrtCreateStream(&stream));
	CHECK(aclrtMalloc(&memory, sizeof(bytes), ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMemcpy(memory, sizeof(bytes), bytes, 1000, ACL_MEMCPY_HOST_TO_DEVICE));
	CHECK(aclrtBinaryLoadFromFile(argv[1], NULL, &binary));
	CHECK(aclrtBinaryGetFunction(binary, "npuinject_empty", &kernel));
	launch_many(strtol(argv[2], NULL, 10));
	launch_inlined();
	CHECK(aclrtSynchronizeStream(stream));
	if (argc > 3)
		linger(&signals);
	CHECK(aclrtFree(memory));
	CHECK(aclrtDestroyStream(stream));
	CHECK(aclrtResetDevice(0));
	CHECK(aclFinalize());
	return 0;
}
