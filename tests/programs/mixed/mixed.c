/*
 * A correct program that uses everything at once, and checks its own results.
 *
 *	mixed_app		one round on one thread; a call that fails is named and made again
 *	mixed_app SECONDS	8 threads on 4 devices, with contexts, resets and forks
 */
#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fixture.h"

enum {
	DEVICES = 4,
	THREADS = 8,
	LIVES_IN_A_SHIFT = 2,
	ROUNDS_IN_A_LIFE = 4,
	REPLAYS = 3,
	SMALL_BYTES = 96,
	LARGE_BYTES = (1 << 20) + 512, /* takes huge pages */
};

struct worker {
	pthread_t thread;
	int32_t device;
	unsigned seed;
	aclrtStream stream, side;
	aclrtEvent event;
	aclrtFuncHandle add, add_from, increment;
	uint64_t *pinned;
};

static aclrtBinHandle plain_binary, calling_binary;
static pthread_barrier_t meetings[DEVICES];
static atomic_uint rounds;
static bool soaking;
static char *program;

static bool fails_once(int result, const char *call)
{
	if (!result || soaking) {
		must(result, call);
		return false;
	}
	printf("again: %.*s\n", (int)strcspn(call, "("), call);
	aclrtGetLastError(ACL_RT_THREAD_LEVEL);
	return true;
}

#define DO(call) (fails_once(call, #call) ? must(call, #call) : (void)0)

static aclrtFuncHandle find_kernel(aclrtBinHandle binary, const char *name)
{
	aclrtFuncHandle function;

	DO(aclrtBinaryGetFunction(binary, name, &function));
	return function;
}

static aclrtBinHandle load(const char *variable)
{
	rtDevBinary_t object = read_object(getenv(variable));
	aclrtBinaryLoadOption magic = { ACL_RT_BINARY_LOAD_OPT_MAGIC, { .magic = object.magic } };
	aclrtBinaryLoadOptions options = { &magic, 1 };
	aclrtBinHandle binary;

	DO(aclrtBinaryLoadFromData(object.data, object.length, &options, &binary));
	return binary;
}

static void load_binaries(void)
{
	plain_binary = load("TEST_KERNELS");
	calling_binary = load("CALLING_KERNELS");
}

static void launch(aclrtFuncHandle function, aclrtStream stream, void *target, uint64_t word)
{
	uint64_t words[] = { (uintptr_t)target, word };

	DO(aclrtLaunchKernelWithHostArgs(function, 1, stream, NULL, words, sizeof(words), NULL, 0));
}

static void *allocate(size_t bytes)
{
	void *memory;

	DO(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
	DO(aclrtMemset(memory, bytes, 0, bytes));
	return memory;
}

static void order(const struct worker *worker, aclrtStream first, aclrtStream then)
{
	DO(aclrtRecordEvent(worker->event, first));
	DO(aclrtStreamWaitEvent(then, worker->event));
}

static aclmdlRI capture_two_adds(const struct worker *worker, uint64_t *total, uint64_t *amount)
{
	aclmdlRI graph;

	DO(aclmdlRICaptureBegin(worker->stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
	launch(worker->add, worker->stream, total, 1);
	launch(worker->add_from, worker->stream, total, (uintptr_t)amount);
	DO(aclmdlRICaptureEnd(worker->stream, &graph));
	return graph;
}

/* Every step adds in place, so one that is lost, repeated or out of order shows in the total. */
static void play_round(struct worker *worker)
{
	uint64_t start = (uint64_t)rand_r(&worker->seed) % 1000000, step = 1000 + start % 4, wanted;
	uint64_t *total = allocate(SMALL_BYTES), *scratch = allocate(SMALL_BYTES);
	uint64_t *amount = allocate(soaking && start % 8 ? SMALL_BYTES : LARGE_BYTES);
	aclrtStream stream = worker->stream, side = worker->side;
	aclmdlRI graph;

	DO(aclrtMemcpy(total, 8, &start, 8, ACL_MEMCPY_HOST_TO_DEVICE));
	launch(worker->add, side, amount, step);
	order(worker, side, stream);
	launch(worker->add_from, stream, total, (uintptr_t)amount);
	launch(worker->increment, stream, scratch, 1);
	DO(aclrtSynchronizeStream(stream));

	graph = capture_two_adds(worker, total, amount);
	for (int replay = 0; replay < REPLAYS; replay++)
		DO(aclmdlRIExecuteAsync(graph, stream));
	launch(worker->add, stream, total, 7);
	DO(aclrtMemcpyAsync(worker->pinned, 8, total, 8, ACL_MEMCPY_DEVICE_TO_HOST, stream));
	DO(aclrtSynchronizeStream(stream));

	wanted = start + step + REPLAYS * (1 + step) + 7;
	if (*worker->pinned != wanted)
		errx(8, "the total is %" PRIu64 ", not %" PRIu64, *worker->pinned, wanted);
	DO(aclmdlRIDestroy(graph));
	DO(aclrtFree(amount));
	DO(aclrtFree(scratch));
	DO(aclrtFree(total));
	DO(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
	rounds++;
}

/* The child either finds that it cannot use the runtime, or starts afresh. */
static void fork_child(bool afresh)
{
	pid_t child = fork();
	int status;

	if (!child) {
		close(STDOUT_FILENO);
		if (afresh)
			execl(program, program, NULL);
		exit(afresh || !aclrtSynchronizeDevice());
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(9, "cannot have a child");
	if (status)
		errx(8, "a child ended with the wait status %#x", status);
}

/* From setting the device to resetting it, alone or together with the device's other thread. */
static void live(struct worker *worker, int round_count, bool together)
{
	static pthread_once_t loaded = PTHREAD_ONCE_INIT;
	aclrtContext usual, own = NULL;

	DO(aclrtSetDevice(worker->device));
	pthread_once(&loaded, load_binaries);
	if (soaking && rand_r(&worker->seed) % 4 == 0) {
		DO(aclrtGetCurrentContext(&usual));
		DO(aclrtCreateContext(&own, worker->device));
	}
	worker->add = find_kernel(plain_binary, "add");
	worker->add_from = find_kernel(plain_binary, "add_from");
	worker->increment = find_kernel(calling_binary, "increment");
	DO(aclrtCreateStream(&worker->stream));
	DO(aclrtCreateStream(&worker->side));
	DO(aclrtCreateEventExWithFlag(&worker->event, ACL_EVENT_SYNC));
	DO(aclrtMallocHost((void **)&worker->pinned, 8));
	while (round_count--)
		play_round(worker);
	if (soaking && rand_r(&worker->seed) % 16 == 0)
		fork_child(rand_r(&worker->seed) % 2);
	DO(aclrtFreeHost(worker->pinned));
	DO(aclrtDestroyEvent(worker->event));
	DO(aclrtDestroyStream(worker->side));
	DO(aclrtDestroyStream(worker->stream));
	/* With no context, a last reset leaves our events to the simulator, which keeps them. */
	if (own) {
		DO(aclrtDestroyContext(own));
		DO(aclrtSetCurrentContext(usual));
	}
	if (together)
		pthread_barrier_wait(&meetings[worker->device]);
	DO(aclrtResetDevice(worker->device));
}

/* Only the last reset of a device is real, so its threads wait for each other. Devices do not. */
static void *work(void *argument)
{
	struct worker *worker = argument;

	for (int life = 0; life < LIVES_IN_A_SHIFT; life++) {
		live(worker, ROUNDS_IN_A_LIFE, life % 2 == 0);
		pthread_barrier_wait(&meetings[worker->device]);
	}
	return NULL;
}

static int count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	if (!folder)
		err(9, "cannot list the descriptors");
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static size_t heap_kib(void)
{
#if __GLIBC_PREREQ(2, 33)
	struct mallinfo2 heap = mallinfo2();
#else
	struct mallinfo heap = mallinfo();
#endif

	return ((size_t)heap.uordblks + (size_t)heap.hblkhd) >> 10;
}

static long anonymous_kib(void)
{
	static const char key[] = "RssAnon:";
	FILE *file = fopen("/proc/self/status", "r");
	char line[256];
	long kib = 0;

	if (!file)
		err(9, "cannot read the process's status");
	malloc_trim(0);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			kib = strtol(line + strlen(key), NULL, 10);
	fclose(file);
	return kib;
}

/* Each shift has new threads. Between shifts, no device is in use. */
static void soak(time_t seconds)
{
	struct worker workers[THREADS];
	time_t end = time(NULL) + seconds;

	/* Or each arena keeps megabytes that were freed, which hides a slow leak. */
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	for (int device = 0; device < DEVICES; device++)
		pthread_barrier_init(&meetings[device], NULL, THREADS / DEVICES);
	for (int at = 0; at < THREADS; at++)
		workers[at] = (struct worker){ .device = at % DEVICES, .seed = (unsigned)at };
	do {
		for (int at = 0; at < THREADS; at++)
			MUST(pthread_create(&workers[at].thread, NULL, work, &workers[at]));
		for (int at = 0; at < THREADS; at++)
			MUST(pthread_join(workers[at].thread, NULL));
		printf("rounds %u heap_kib %zu resident_kib %ld descriptors %d\n", rounds,
		       heap_kib(), anonymous_kib(), count_descriptors());
		fflush(stdout);
	} while (time(NULL) < end);
}

int main(int argc, char **argv)
{
	program = argv[0];
	soaking = argc > 1;
	DO(aclInit(NULL));
	if (soaking)
		soak(strtol(argv[1], NULL, 10));
	else
		live(&(struct worker){ 0 }, 1, false);
	DO(aclFinalize());
	puts("right");
	return 0;
}
