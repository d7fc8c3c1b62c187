/*
 * Calls the runtime in a loop. Prints the calling threads' CPU time per call in ns, and the peak
 * resident memory in KiB.
 *
 * Usage: calls [-p] [-g] [-c] [-v] [-s] [-t THREADS] [-k KERNELS] [-T TENSORS] COUNT
 *   -p  a plain call instead of a launch    -v  different arguments every time
 *   -g  capture the kernels, and replay that graph instead of launching
 *   -s  take the kernels in a shuffled order instead of the one that they were loaded in
 *   -T  make a tensor for each of the three buffers, and keep that many
 *   -c  read the counter around each call, which is the least that any timing tracer must do
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "cann/abi.h"
#include "object_builder.h"

enum {
	MOST_THREADS = 64,
	NAME_SIZE = 32
};

static bool plain, replaying, read_clock, vary, shuffled;
static size_t thread_count = 1, kernel_count = 10, calls_per_thread;
static long kept_tensors = -1;
static aclrtFuncHandle *functions;
static pthread_barrier_t all_ready;

static void load_kernels(void)
{
	struct symbol_recipe *symbols = calloc(kernel_count, sizeof(*symbols));
	char(*names)[NAME_SIZE] = calloc(kernel_count, sizeof(*names));
	aclrtBinHandle binary;
	uint8_t *image;
	size_t bytes;

	functions = calloc(kernel_count, sizeof(*functions));
	if (!symbols || !names || !functions)
		abort();
	for (size_t at = 0; at < kernel_count; at++) {
		snprintf(names[at], NAME_SIZE, "kernel_%zu", at);
		symbols[at].name = names[at];
	}
	image = build_object(
		&(struct object_recipe){ .symbols = symbols, .symbol_count = kernel_count },
		&bytes);
	aclrtBinaryLoadFromData(image, bytes, NULL, &binary);
	for (size_t at = 0; at < kernel_count; at++)
		aclrtBinaryGetFunction(binary, names[at], &functions[at]);
	for (size_t at = 1; shuffled && at < kernel_count; at++) {
		size_t other = (size_t)random() % at;
		aclrtFuncHandle swapped = functions[other];

		functions[other] = functions[at];
		functions[at] = swapped;
	}
	free(image);
	free(names);
	free(symbols);
}

static void call_repeatedly(aclrtStream stream, aclmdlRI graph, uint64_t arguments[static 8],
			    size_t count)
{
	volatile uint64_t start, end;
	int32_t device;

	for (size_t made = 0, kernel = 0; made < count; made++) {
		if (read_clock)
			start = clock_ticks();
		if (plain)
			aclrtGetDevice(&device);
		else if (graph)
			aclmdlRIExecuteAsync(graph, stream);
		else
			aclrtLaunchKernelWithHostArgs(functions[kernel], 8, stream, NULL, arguments,
						      8 * sizeof(*arguments), NULL, 0);
		if (read_clock)
			end = clock_ticks();
		kernel = kernel + 1 == kernel_count ? 0 : kernel + 1;
		arguments[7] += vary;
	}
	(void)start, (void)end;
}

static void *work(void *spent_ns)
{
	uint64_t arguments[8] = { 0, 0, 0, 4096, 128, 7, 1, 0 }, before;
	aclmdlRI graph = NULL;
	aclrtStream stream;

	aclrtSetDevice(0);
	aclrtCreateStream(&stream);
	for (int at = 0; at < 3; at++)
		aclrtMalloc((void **)&arguments[at], 1 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
	for (int at = 0; at < 3 && kept_tensors >= 0; at++) {
		aclTensor *tensor = aclCreateTensor((int64_t[]){ 8, 2048 }, 2, ACL_FLOAT16, NULL, 0,
						    2, NULL, 0, (void *)arguments[at]);

		if (at >= kept_tensors)
			aclDestroyTensor(tensor);
	}
	if (replaying)
		aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
	/* A kernel's first launch writes its name, once. */
	call_repeatedly(stream, NULL, arguments, kernel_count);
	if (replaying)
		aclmdlRICaptureEnd(stream, &graph);

	pthread_barrier_wait(&all_ready);
	before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	call_repeatedly(stream, graph, arguments, calls_per_thread);
	*(uint64_t *)spent_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
	return NULL;
}

int main(int argc, char **argv)
{
	uint64_t spent_ns[MOST_THREADS], total_ns = 0;
	pthread_t threads[MOST_THREADS];
	struct rusage usage;

	for (int option; (option = getopt(argc, argv, "pgcvst:k:T:")) != -1;) {
		plain |= option == 'p';
		replaying |= option == 'g';
		read_clock |= option == 'c';
		shuffled |= option == 's';
		vary |= option == 'v';
		if (option == 'T')
			kept_tensors = strtol(optarg, NULL, 10);
		if (option == 't' || option == 'k')
			*(option == 't' ? &thread_count : &kernel_count) =
				strtoul(optarg, NULL, 10);
	}
	if (optind + 1 != argc || !kernel_count || !thread_count || thread_count > MOST_THREADS)
		return 2;
	calls_per_thread = strtoul(argv[optind], NULL, 10) / thread_count;

	load_kernels();
	pthread_barrier_init(&all_ready, NULL, (unsigned)thread_count);
	for (size_t at = 0; at < thread_count; at++)
		pthread_create(&threads[at], NULL, work, &spent_ns[at]);
	for (size_t at = 0; at < thread_count; at++) {
		pthread_join(threads[at], NULL);
		total_ns += spent_ns[at];
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("%.2f %ld\n", (double)total_ns / (double)(calls_per_thread * thread_count),
	       usage.ru_maxrss);
	return 0;
}
