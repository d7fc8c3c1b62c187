/* Notifies, events and physical memory that two processes share. */
#include <sys/wait.h>
#include <unistd.h>

#include "model.h"

#define KEY_BYTES 65
#define GRANULE (2 * MIB)

static int inward, outward;
static pid_t other;

#define SEND(thing) ck_assert(write(outward, &(thing), sizeof(thing)) == sizeof(thing))
#define RECEIVE(thing) ck_assert(read(inward, &(thing), sizeof(thing)) == sizeof(thing))

static void hand_over(void)
{
	char nothing = 0;

	SEND(nothing);
	RECEIVE(nothing);
}

/* Both start, and the importer goes on at the first hand-over or message. */
static void start_importer(void (*import)(void))
{
	int down[2], up[2];

	ck_assert(!pipe(down) && !pipe(up));
	other = fork();
	inward = other ? up[0] : down[0];
	outward = other ? down[1] : up[1];
	close(other ? up[1] : down[1]);
	start_with_kernels();
	if (other)
		return;
	import();
	_exit(0);
}

static void await_importer(void)
{
	int status;

	SEND(other);
	ck_assert(waitpid(other, &status, 0) == other && !status);
}

static void record_notify(void)
{
	char key[KEY_BYTES];
	aclrtNotify notify;

	RECEIVE(key);
	FAILS(aclrtNotifyImportByKey(&notify, key, 0), DRV_INTERNAL_ERROR);
	FAILS(aclrtIpcMemImportByKey(&notify, key, 0), PARAM_INVALID);
	hand_over();
	OK(aclrtNotifyImportByKey(&notify, key, 0));
	FAILS(aclrtWaitAndResetNotify(notify, stream, 0), PARAM_INVALID);
	OK(aclrtRecordNotify(notify, stream));
	OK(aclrtSynchronizeStream(stream));
	OK(aclrtDestroyNotify(notify));
}

START_TEST(a_process_that_is_let_in_releases_the_exporters_stream)
{
	char key[KEY_BYTES] = "", turn;
	aclrtNotify notify;

	start_importer(record_notify);
	notify = hold(stream);
	FAILS(aclrtNotifyGetExportKey(notify, key, KEY_BYTES, 1), PARAM_INVALID);
	OK(aclrtNotifyGetExportKey(notify, key, KEY_BYTES, 0));
	FAILS(aclrtNotifyGetExportKey(notify, key, KEY_BYTES, 0), INTERNAL_ERROR);
	SEND(key);
	RECEIVE(turn);
	OK(aclrtNotifySetImportPid(notify, &other, 1));
	ck_assert(is_held(stream));
	await_importer();
	OK(aclrtSynchronizeStream(stream));
}
END_TEST

static void wait_and_record(void)
{
	aclrtIpcEventHandle handle;
	aclrtEvent event;

	RECEIVE(handle);
	OK(aclrtIpcOpenEventHandle(handle, &event));
	OK(aclrtStreamWaitEvent(stream, event));
	ck_assert(is_held(stream) && !is_complete(event));
	FAILS(aclrtSynchronizeEventWithTimeout(event, 1), EVENT_SYNC_TIMEOUT);
	SEND(handle);
	OK(aclrtSynchronizeStream(stream));
	ck_assert(is_complete(event));

	hold(stream);
	OK(aclrtRecordEvent(event, stream));
	hand_over();
	OK(aclrtStreamAbort(stream));
}

START_TEST(either_process_records_an_event_and_the_other_waits)
{
	aclrtIpcEventHandle handle = { 0 };
	aclrtNotify notify;
	aclrtEvent event;
	char turn;

	start_importer(wait_and_record);
	OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_IPC));
	ck_assert(is_complete(event));
	notify = hold(stream);
	OK(aclrtRecordEvent(event, stream));
	OK(aclrtIpcGetEventHandle(event, &handle));
	SEND(handle);
	RECEIVE(handle);
	release(notify);

	RECEIVE(turn);
	ck_assert(!is_complete(event));
	SEND(turn);
	OK(aclrtSynchronizeEvent(event));
	await_importer();
	OK(aclrtDestroyEvent(event));
	FAILS(aclrtIpcOpenEventHandle(handle, &event), PARAM_INVALID);
}
END_TEST

START_TEST(an_ipc_event_neither_times_nor_is_captured)
{
	aclrtEvent event;

	start();
	OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_IPC));
	FAILS_QUIETLY(aclrtEventElapsedTime(&(float){ 0 }, event, event), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclrtEventGetTimestamp(event, &(uint64_t){ 0 }), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclrtResetEvent(event, stream), FEATURE_NOT_SUPPORT);
	begin_capture(stream);
	FAILS_QUIETLY(aclrtRecordEvent(event, stream), FEATURE_NOT_SUPPORT);
	FAILS_QUIETLY(aclrtStreamWaitEvent(stream, event), FEATURE_NOT_SUPPORT);
}
END_TEST

static aclrtDrvMemHandle new_physical(void)
{
	aclrtPhysicalMemProp properties = { .memAttr = ACL_HBM_MEM_HUGE,
					    .location.type = ACL_MEM_LOCATION_TYPE_DEVICE };
	aclrtDrvMemHandle physical;

	OK(aclrtMallocPhysical(&physical, GRANULE, &properties, 0));
	return physical;
}

static uint64_t *map(aclrtDrvMemHandle physical)
{
	void *start;

	OK(aclrtReserveMemAddress(&start, GRANULE, 0, NULL, 0));
	OK(aclrtMapMem(start, GRANULE, 0, physical, 0));
	return start;
}

static void add_to_physical(void)
{
	aclrtDrvMemHandle physical;
	uint64_t handle, *word;

	RECEIVE(handle);
	OK(aclrtMemImportFromShareableHandle(handle, 0, &physical));
	word = map(physical);
	OK(RUN("add", WORD(word), 2, 0));
	hand_over();
	ck_assert_uint_eq(read_word(word), 42);
	OK(aclrtUnmapMem(word));
	OK(aclrtFreePhysical(physical));
}

START_TEST(physical_memory_outlives_its_exporters_hold)
{
	aclrtDrvMemHandle physical, again;
	uint64_t handle, *word;
	char turn;

	start_importer(add_to_physical);
	physical = new_physical();
	word = map(physical);
	OK(RUN("store", WORD(word), 40, 1));
	OK(aclrtMemExportToShareableHandle(physical, 0, 0, &handle));
	FAILS(aclrtMemExportToShareableHandle(physical, 0, 0, &handle), PARAM_INVALID);
	FAILS(aclrtMemImportFromShareableHandle(handle, 0, &again), DRV_INTERNAL_ERROR);
	OK(aclrtMemSetPidToShareableHandle(handle, &other, 1));
	SEND(handle);
	RECEIVE(turn);
	ck_assert_uint_eq(read_word(word), 42);
	OK(aclrtUnmapMem(word));
	OK(aclrtFreePhysical(physical));
	await_importer();
}
END_TEST

START_TEST(only_the_910_93_exports_to_other_servers)
{
	const int type = ACL_MEM_SHARE_HANDLE_TYPE_FABRIC;
	aclrtDrvMemHandle physical, imported;
	aclrtMemFabricHandle handle;
	int32_t self = getpid();

	start_on(_i ? "Ascend910_9391" : "Ascend910B1");
	physical = new_physical();
	if (!_i) {
		FAILS(aclrtMemExportToShareableHandleV2(physical, 0, type, &handle),
		      FEATURE_NOT_SUPPORT);
		return;
	}
	OK(aclrtMemExportToShareableHandleV2(physical, 0, type, &handle));
	OK(aclrtMemSetPidToShareableHandleV2(&handle, type, &self, 1));
	OK(aclrtMemImportFromShareableHandleV2(&handle, type, 0, &imported));
	OK(aclrtMemset(map(physical), 1, 9, 1));
	ck_assert_uint_eq(read_word(map(imported)), 9);
}
END_TEST

START_TEST(a_mapping_can_be_opened_to_the_host)
{
	aclrtMemAccessDesc access = { .flags = ACL_RT_MEM_ACCESS_FLAGS_READWRITE };
	uint64_t *word;

	start_with_kernels();
	word = map(new_physical());
	FAILS(aclrtMemSetAccess(word, MIB, &access, 1), PARAM_INVALID);
	OK(aclrtMemSetAccess(word, GRANULE, &access, 1));
	*word = 1;
	OK(RUN("add", WORD(word), 2, 0));
	ck_assert_uint_eq(*word, 3);
	access.flags = ACL_RT_MEM_ACCESS_FLAGS_READ;
	FAILS(aclrtMemSetAccess(word, GRANULE, &access, 1), FEATURE_NOT_SUPPORT);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_process_that_is_let_in_releases_the_exporters_stream);
	tcase_add_test(tests, either_process_records_an_event_and_the_other_waits);
	tcase_add_test(tests, an_ipc_event_neither_times_nor_is_captured);
	tcase_add_test(tests, physical_memory_outlives_its_exporters_hold);
	tcase_add_loop_test(tests, only_the_910_93_exports_to_other_servers, 0, 2);
	tcase_add_test(tests, a_mapping_can_be_opened_to_the_host);
}
