#include "fixture.h"

#include <pthread.h>
#include <unistd.h>

aclrtStream stream;
aclrtFuncHandle function;
aclrtBinHandle binary;

void check_result(const char *file, int line, const char *call, int result, int wanted,
		  int last_error)
{
	int last = aclrtGetLastError(ACL_RT_THREAD_LEVEL);

	ck_assert_msg(result == wanted && last == last_error,
		      "%s:%d: %s gave %d with last error %d, not %d with %d", file, line, call,
		      result, last, wanted, last_error);
}

rtDevBinary_t sample_object(void)
{
	static const uint8_t simt_flavour[] = { 12, 0, 4, 0, 3, 0, 0, 0 };
	static const struct symbol_recipe symbols[] = {
		{ "add_1", .kernel_type = 3, .parameter_sizes = { 8, 4, 8 }, .roles = { 2, 2, 3 } },
		{ "add_2", .kernel_type = 3 },
		{ .name = "plain" },
		{ "table", .data = true },
		{ "simt_3", .kernel_type = 3, .parameter_sizes = { 8 }, .raw_records = simt_flavour,
		  .raw_size = sizeof(simt_flavour) },
		{ "fused_7_mix_aic", .kernel_type = 4, .cube_ratio = 1, .vector_ratio = 2 },
		{ "fused_7_mix_aiv", .kernel_type = 4, .cube_ratio = 1, .vector_ratio = 2 },
	};
	static uint8_t *bytes;
	static size_t size;

	if (!bytes)
		bytes = build_object(
			&(struct object_recipe){ symbols, .symbol_count = ARRAY_SIZE(symbols) },
			&size);
	return (rtDevBinary_t){ RT_DEV_BINARY_MAGIC_ELF_AIVEC, 0, bytes, size };
}

aclrtFuncHandle function_named(const char *name)
{
	aclrtFuncHandle found = NULL;

	OK(aclrtBinaryGetFunction(binary, name, &found));
	return found;
}

void start(void)
{
	rtDevBinary_t object = sample_object();

	OK(aclInit(NULL));
	OK(aclrtSetDevice(0));
	stream = new_stream();
	OK(aclrtBinaryLoadFromData(object.data, object.length, NULL, &binary));
	function = function_named("add_1");
}

void start_on(const char *soc)
{
	setenv("NPUSIM_SOC", soc, true);
	start();
}

aclrtStream new_stream(void)
{
	aclrtStream created = NULL;

	OK(aclrtCreateStream(&created));
	return created;
}

aclrtEvent new_event(uint32_t flags)
{
	aclrtEvent created = NULL;

	OK(aclrtCreateEventExWithFlag(&created, flags));
	return created;
}

void *new_memory(size_t bytes)
{
	void *memory = NULL;

	OK(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
	OK(aclrtMemset(memory, bytes, 0, bytes));
	return memory;
}

void *new_pinned(size_t bytes)
{
	void *memory = NULL;

	OK(aclrtMallocHost(&memory, bytes));
	return memory;
}

uint64_t read_word(const void *device)
{
	uint64_t word = 0;

	OK(aclrtMemcpy(&word, sizeof(word), device, sizeof(word), ACL_MEMCPY_DEVICE_TO_HOST));
	return word;
}

int launch(aclrtStream on)
{
	uint64_t args[3] = { 0 };

	return aclrtLaunchKernelWithHostArgs(function, 1, on, NULL, args, sizeof(args), NULL, 0);
}

aclrtNotify hold(aclrtStream held)
{
	aclrtNotify notify = NULL;

	OK(aclrtCreateNotify(&notify, ACL_NOTIFY_DEFAULT));
	OK(aclrtWaitAndResetNotify(notify, held, 0));
	return notify;
}

void release(aclrtNotify notify)
{
	OK(aclrtRecordNotify(notify, new_stream()));
}

void begin_capture(aclrtStream captured)
{
	OK(aclmdlRICaptureBegin(captured, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
}

aclmdlRI end_capture(aclrtStream captured)
{
	aclmdlRI model = NULL;

	OK(aclmdlRICaptureEnd(captured, &model));
	return model;
}

int32_t id_of(aclrtStream queried)
{
	int32_t id = -1;

	OK(aclrtStreamGetId(queried, &id));
	return id;
}

bool is_idle(aclrtStream queried)
{
	aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;

	OK(aclrtStreamQuery(queried, &status));
	return status == ACL_STREAM_STATUS_COMPLETE;
}

bool is_held(aclrtStream queried)
{
	usleep(20000);
	return !is_idle(queried);
}

bool is_complete(aclrtEvent event)
{
	aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;

	OK(aclrtQueryEventStatus(event, &status));
	return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
}

void poll_until_complete(aclrtEvent event)
{
	while (!is_complete(event))
		usleep(200);
}

uint32_t last_task(void)
{
	uint32_t task = 0;

	OK(aclrtGetThreadLastTaskId(&task));
	return task;
}

static void *call(void *body)
{
	((void (*)(void))body)();
	return NULL;
}

void in_thread(void (*body)(void))
{
	pthread_t thread;

	ck_assert_int_eq(pthread_create(&thread, NULL, call, (void *)body), 0);
	pthread_join(thread, NULL);
}
