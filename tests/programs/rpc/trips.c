/*
 * For scripts/measure. `call` and `ping-pong` print the nanoseconds of a round trip in the quickest
 * batch. `idle` prints the share of a core that the process takes while the server waits for a
 * kernel that says nothing.
 */
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "fixture.h"

enum {
	TRIPS = 1000,
	BATCHES = 50,
	PAGE = 4096,
	IDLE_SECONDS = 2,
};

static aclrtBinHandle binary;

static double now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void launch(const char *name, void *memory, uint64_t trips)
{
	uint64_t arguments[] = { (uintptr_t)memory, trips };
	aclrtFuncHandle function;

	MUST(aclrtBinaryGetFunction(binary, name, &function));
	MUST(aclrtLaunchKernelWithHostArgs(function, 1, NULL, NULL, arguments, sizeof(arguments),
					   NULL, 0));
}

static double time_trips(uint64_t *flags, void *mapped, bool bare)
{
	double began = now(CLOCK_MONOTONIC);

	flags[0] = flags[8] = 0;
	launch(bare ? "ping_pong" : "calls", mapped, TRIPS);
	for (uint64_t trip = 1; bare && trip <= TRIPS; trip++) {
		while (__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE) != trip)
			;
		__atomic_store_n(&flags[8], trip, __ATOMIC_RELEASE);
	}
	MUST(aclrtSynchronizeStream(NULL));
	if (flags[0] != TRIPS)
		errx(9, "only %" PRIu64 " trips were made", flags[0]);
	return (now(CLOCK_MONOTONIC) - began) / TRIPS;
}

static double quickest(uint64_t *flags, void *mapped, bool bare)
{
	double least = INFINITY;

	for (int batch = 0; batch < BATCHES; batch++) {
		double ns = time_trips(flags, mapped, bare);

		least = ns < least ? ns : least;
	}
	return least;
}

/* With no synchronize, the server cannot know that the kernel has ended. */
static double idle_percent(void *mapped)
{
	double began;

	launch("calls", mapped, 0);
	usleep(100000);
	began = now(CLOCK_PROCESS_CPUTIME_ID);
	sleep(IDLE_SECONDS);
	return (now(CLOCK_PROCESS_CPUTIME_ID) - began) / 1e7 / IDLE_SECONDS;
}

int main(int count, char **arguments)
{
	const char *what = count > 1 ? arguments[1] : "call";
	void *flags, *mapped;

	MUST(aclInit(NULL));
	MUST(aclrtSetDevice(0));
	MUST(aclrtBinaryLoadFromData(test_object()->data, test_object()->length, NULL, &binary));
	MUST(aclrtMallocHost(&flags, PAGE));
	MUST(aclrtHostRegister(memset(flags, 0, PAGE), PAGE, ACL_HOST_REGISTER_MAPPED, &mapped));
	launch("calls", mapped, 0);
	MUST(aclrtSynchronizeStream(NULL));
	printf("%.3f 0\n", !strcmp(what, "idle")
				   ? idle_percent(mapped)
				   : quickest(flags, mapped, !strcmp(what, "ping-pong")));
	return 0;
}
