/* A job that fails or hangs to order. Each argument is a step of the table below, or STEP=N. */
#include <hccl/hccl.h>
#include <pthread.h>
#include <unistd.h>

#include "fixture.h"

enum {
	BUFFER_BYTES = 3 << 20,
	MOST = 4,
};

static aclrtBinHandle binary;
static aclrtStream streams[MOST], stream;
static aclrtEvent event;
static aclmdlRI graph;
static aclrtContext context;
static char *total, *buffer;
static HcclComm communicator;
static uint32_t rank, ranks = 1;

static void *allocate(size_t bytes)
{
	void *memory;

	MUST(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_NORMAL_ONLY));
	MUST(aclrtMemset(memory, bytes, 0, bytes));
	return memory;
}

#define launch(name, ...)                                     \
	launch_with(name, 1, (const void *[]){ __VA_ARGS__ }, \
		    sizeof((const void *[]){ __VA_ARGS__ }))

static void launch_with(const char *name, uint32_t blocks, const void **arguments, size_t bytes)
{
	static const char *last_name;
	static aclrtFuncHandle function;

	if (name != last_name)
		MUST(aclrtBinaryGetFunction(binary, last_name = name, &function));
	MUST(aclrtLaunchKernelWithHostArgs(function, blocks, stream, NULL, arguments, bytes, NULL,
					   0));
}

/* No two in a row are alike, nor two a chunk of the trace apart. */
static void launch_numbered(uint32_t times)
{
	while (times--)
		launch_with("spin", 1 + times % 7, (const void *[]){ NULL }, sizeof(void *));
}

/* Calls that cost the simulator little, with records of two sizes. */
static void chatter(uint32_t times)
{
	int32_t device;

	while (times--)
		MUST(times % 3 ? aclrtGetDevice(&device) : aclrtSynchronizeStream(stream));
}

static void never_end(void)
{
	launch("forever", buffer);
}

static void use_stream(uint32_t number)
{
	if (!streams[number % MOST])
		MUST(aclrtCreateStream(&streams[number % MOST]));
	stream = streams[number % MOST];
}

static void add(uint32_t times)
{
	while (times--)
		launch("add", total, (void *)1);
}

static void spin(uint32_t us)
{
	launch("spin", (void *)(uintptr_t)(us * UINT64_C(1000)), NULL);
}

static void add_from_buffer(uint32_t offset)
{
	launch("add_from", total, buffer + offset);
}

static void add_from_freed(uint32_t offset)
{
	char *freed = allocate(4096);

	MUST(aclrtFree(freed));
	printf("total %p freed %p\n", (void *)total, (void *)freed);
	launch("add_from", total, freed + offset);
}

static void add_from_nowhere(uint32_t times)
{
	while (times--)
		launch("add_from", buffer + 64, NULL);
}

static void add_from_nowhere_with_more(void)
{
	launch("add_from", buffer, NULL, total);
}

static void fill(uint32_t byte)
{
	MUST(aclrtMemset(buffer, BUFFER_BYTES, (int32_t)byte, BUFFER_BYTES));
}

static void try_copy(void)
{
	printf("copy %d\n", aclrtMemcpy(&(char){ 0 }, 1, total, 1, ACL_MEMCPY_DEVICE_TO_HOST));
}

static void wait_for_notify(uint32_t seconds)
{
	aclrtNotify notify;

	MUST(aclrtCreateNotify(&notify, 0));
	MUST(aclrtWaitAndResetNotify(notify, stream, seconds));
}

static void wait_for_value(uint32_t value)
{
	printf("value %p\n", (void *)buffer);
	MUST(aclrtValueWait(buffer, value, 1, stream));
}

static void release_value(uint32_t value)
{
	aclrtStream other;

	MUST(aclrtCreateStream(&other));
	MUST(aclrtValueWrite(buffer, value, 0, other));
}

static void wait_for_file(uint32_t number)
{
	char name[32];

	snprintf(name, sizeof(name), "go-%" PRIu32, number);
	while (access(name, F_OK))
		usleep(5000);
}

static void nap(void *ms)
{
	usleep(1000 * (uint32_t)(uintptr_t)ms);
}

static void delay_stream(uint32_t ms)
{
	MUST(aclrtLaunchHostFunc(stream, nap, (void *)(uintptr_t)ms));
}

/* All is queued at once, and then only events show that the stream is moving. */
static void crawl(uint32_t steps)
{
	aclrtEvent events[steps];

	for (uint32_t at = 0; at < steps; at++) {
		delay_stream(100);
		MUST(aclrtCreateEvent(&events[at]));
		MUST(aclrtRecordEvent(events[at], stream));
	}
	for (uint32_t at = 0; at < steps; at++)
		MUST(aclrtSynchronizeEvent(events[at]));
}

static void delay_host(uint32_t ms)
{
	usleep(1000 * ms);
}

static void begin_capture(void)
{
	MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
}

static void end_capture(void)
{
	MUST(aclmdlRICaptureEnd(stream, &graph));
}

static void replay(void)
{
	MUST(aclmdlRIExecuteAsync(graph, stream));
}

static void record_event(void)
{
	MUST(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
	MUST(aclrtRecordEvent(event, stream));
}

static void await_event(void)
{
	MUST(aclrtStreamWaitEvent(stream, event));
}

static void sync_event(void)
{
	printf("sync %d\n", aclrtSynchronizeEvent(event));
}

static void sync_stream(void)
{
	printf("sync %d\n", aclrtSynchronizeStream(stream));
}

static void sync_device(void)
{
	printf("sync %d\n", aclrtSynchronizeDevice());
}

static void *sync_elsewhere(void *handle)
{
	MUST(aclrtSetCurrentContext(context));
	aclrtSynchronizeStream(handle);
	return NULL;
}

static void sync_in_thread(void)
{
	pthread_t thread;

	MUST(pthread_create(&thread, NULL, sync_elsewhere, stream));
}

static void tell_failure(aclrtExceptionInfo *failure)
{
	printf("callback %" PRIu32 "\n", aclrtGetErrorCodeFromExceptionInfo(failure));
}

static void set_callback(void)
{
	MUST(aclrtSetExceptionInfoCallback(tell_failure));
}

static void stop_on_failure(void)
{
	MUST(aclrtSetStreamFailureMode(stream, 1));
}

static void tell_last_error(void)
{
	printf("last error %d\n", aclrtGetLastError(0));
}

static void set_rank(uint32_t number)
{
	rank = number;
}

/* Rank 0 leaves the root info in a file, as a launcher's store would hold it. */
static void join(uint32_t size)
{
	HcclRootInfo root;
	FILE *file;

	if (!rank) {
		MUST(HcclGetRootInfo(&root));
		file = fopen("root.new", "wb");
		MUST(!file || fwrite(&root, sizeof(root), 1, file) != 1 || fclose(file));
		MUST(rename("root.new", "root"));
	}
	while (!(file = fopen("root", "rb")))
		usleep(2000);
	MUST(fread(&root, sizeof(root), 1, file) != 1 || fclose(file));
	MUST(HcclCommInitRootInfo(ranks = size, &root, rank, &communicator));
}

static void all_reduce(uint32_t times)
{
	while (times--)
		MUST(HcclAllReduce(buffer, buffer, 256, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
				   communicator, stream));
}

/* Of more than the simulator moves at once. Element i of rank r is i + r. */
static void check_all_reduce(void)
{
	static int32_t values[BUFFER_BYTES / sizeof(int32_t) - 1];

	for (size_t at = 0; at < COUNT_OF(values); at++)
		values[at] = (int32_t)(at + rank);
	MUST(aclrtMemcpy(buffer, BUFFER_BYTES, values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE));
	MUST(HcclAllReduce(buffer, buffer, COUNT_OF(values), HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
			   communicator, stream));
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclrtMemcpy(values, sizeof(values), buffer, sizeof(values),
			 ACL_MEMCPY_DEVICE_TO_HOST));
	for (size_t at = 0; at < COUNT_OF(values); at++)
		if (values[at] != (int32_t)(at * ranks + ranks * (ranks - 1) / 2))
			errx(9, "element %zu is %" PRId32, at, values[at]);
}

static void refused_all_reduce(void)
{
	MUST(HcclAllReduce(NULL, NULL, 1, 0, 0, communicator, stream) != HCCL_E_PTR);
}

static void barrier(void)
{
	MUST(HcclBarrier(communicator, stream));
}

static void leave(void)
{
	MUST(HcclCommDestroy(communicator));
}

static void say(void)
{
	printf("said\n");
}

static void stand_still(void)
{
	printf("standing\n");
	for (;;)
		pause();
}

static const struct step {
	const char *name;
	void (*with_number)(uint32_t number);
	void (*alone)(void);
} steps[] = {
	{ "stream", use_stream, NULL },
	{ "add", add, NULL },
	{ "spin", spin, NULL },
	{ "read", add_from_buffer, NULL },
	{ "read_freed", add_from_freed, NULL },
	{ "read_null", add_from_nowhere, NULL },
	{ "read_far", NULL, add_from_nowhere_with_more },
	{ "numbered", launch_numbered, NULL },
	{ "chatter", chatter, NULL },
	{ "forever", NULL, never_end },
	{ "release_value", release_value, NULL },
	{ "await_file", wait_for_file, NULL },
	{ "fill", fill, NULL },
	{ "try_copy", NULL, try_copy },
	{ "await_notify", wait_for_notify, NULL },
	{ "await_value", wait_for_value, NULL },
	{ "delay", delay_stream, NULL },
	{ "sleep", delay_host, NULL },
	{ "capture", NULL, begin_capture },
	{ "end_capture", NULL, end_capture },
	{ "replay", NULL, replay },
	{ "record", NULL, record_event },
	{ "await_event", NULL, await_event },
	{ "sync_event", NULL, sync_event },
	{ "sync", NULL, sync_stream },
	{ "sync_device", NULL, sync_device },
	{ "sync_in_thread", NULL, sync_in_thread },
	{ "callback", NULL, set_callback },
	{ "stop_on_failure", NULL, stop_on_failure },
	{ "last_error", NULL, tell_last_error },
	{ "rank", set_rank, NULL },
	{ "join", join, NULL },
	{ "reduce", all_reduce, NULL },
	{ "check_reduce", NULL, check_all_reduce },
	{ "refused_reduce", NULL, refused_all_reduce },
	{ "barrier", NULL, barrier },
	{ "leave", NULL, leave },
	{ "crawl", crawl, NULL },
	{ "say", NULL, say },
	{ "stand", NULL, stand_still },
};

static void take_step(char *text)
{
	const char *name = strsep(&text, "=");

	for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++) {
		if (strcmp(step->name, name) != 0)
			continue;
		if (step->alone)
			step->alone();
		else
			step->with_number(text ? (uint32_t)strtoul(text, NULL, 10) : 0);
		return;
	}
	errx(9, "no step %s", name);
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	MUST(aclInit(NULL));
	MUST(aclrtSetDevice(0));
	MUST(aclrtGetCurrentContext(&context));
	MUST(aclrtBinaryLoadFromFile(getenv("TEST_KERNELS"), NULL, &binary));
	total = allocate(64);
	buffer = allocate(BUFFER_BYTES);
	use_stream(0);
	for (int at = 1; at < argc; at++)
		take_step(argv[at]);
	return 0;
}
