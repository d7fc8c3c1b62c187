/* Pages, and memory that the host, other devices and other processes reach. */
#include <sys/wait.h>
#include <unistd.h>

#include "model.h"

#define PAGE 4096
#define KEY_BYTES 65
#define TO_ALL ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION

static char *allocate(size_t bytes, aclrtMemMallocPolicy policy)
{
	void *memory = NULL;

	OK(aclrtMalloc(&memory, bytes, policy));
	return memory;
}

static const struct {
	size_t bytes;
	aclrtMemMallocPolicy policy;
	size_t page, taken;
} pagings[] = {
	{ 1, ACL_MEM_MALLOC_HUGE_FIRST, PAGE, 64 },
	{ MIB - 32, ACL_MEM_MALLOC_HUGE_FIRST, PAGE, MIB },
	{ MIB, ACL_MEM_MALLOC_HUGE_FIRST, 2 * MIB, 2 * MIB },
	{ 1, ACL_MEM_MALLOC_HUGE_ONLY, 2 * MIB, 2 * MIB },
	{ 4 * MIB, ACL_MEM_MALLOC_NORMAL_ONLY, PAGE, 4 * MIB + 32 },
	{ 1, ACL_MEM_MALLOC_HUGE1G_ONLY, 1024 * MIB, 1024 * MIB },
};

START_TEST(the_policy_and_the_size_choose_the_page)
{
	aclrtPtrAttributes attributes;
	size_t available, total;
	char *memory, key[KEY_BYTES];

	start();
	allocate(1, ACL_MEM_MALLOC_HUGE_FIRST);
	memory = allocate(pagings[_i].bytes, pagings[_i].policy);
	OK(aclrtPointerGetAttributes(memory, &attributes));
	OK(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
	ck_assert_uint_eq(attributes.pageSize, pagings[_i].page);
	ck_assert_uint_eq(total - available, 64 + pagings[_i].taken);
	OK(aclrtIpcMemGetExportKey(memory, 1, key, KEY_BYTES, 0));
}
END_TEST

START_TEST(huge_pages_that_are_only_preferred_give_way)
{
	void *memory;

	setenv("NPUSIM_MEMORY", "3145728", true);
	start();
	FAILS(aclrtMalloc(&memory, 2 * MIB, ACL_MEM_MALLOC_HUGE_ONLY), MEMORY_ALLOCATION);
	allocate(2 * MIB, ACL_MEM_MALLOC_HUGE_FIRST);
}
END_TEST

START_TEST(an_export_starts_on_a_page)
{
	char *small, *huge, key[KEY_BYTES];
	void *imported;

	start();
	small = allocate(MIB / 2, ACL_MEM_MALLOC_HUGE_FIRST);
	huge = allocate(4 * MIB, ACL_MEM_MALLOC_HUGE_FIRST);
	FAILS(aclrtIpcMemGetExportKey(small + 64, 8, key, KEY_BYTES, TO_ALL), PARAM_INVALID);
	FAILS(aclrtIpcMemGetExportKey(huge + PAGE, 8, key, KEY_BYTES, TO_ALL), PARAM_INVALID);
	FAILS(aclrtIpcMemGetExportKey(small, MIB, key, KEY_BYTES, TO_ALL), PARAM_INVALID);
	FAILS(aclrtIpcMemGetExportKey(small, 8, key, 8, TO_ALL), PARAM_INVALID);
	FAILS(aclrtIpcMemImportByKey(&imported, "no key", 0), PARAM_INVALID);

	OK(aclrtIpcMemGetExportKey(small, 8, key, KEY_BYTES, 0));
	FAILS(aclrtIpcMemImportByKey(&imported, key, 0), DRV_INTERNAL_ERROR);
	OK(aclrtFree(small));
	FAILS(aclrtIpcMemImportByKey(&imported, key, 0), PARAM_INVALID);
}
END_TEST

static void import_and_add(int from_exporter)
{
	char key[KEY_BYTES];
	void *imported;

	start_with_kernels();
	OK(RUN("work", 1));
	ck_assert_int_eq(read(from_exporter, key, KEY_BYTES), KEY_BYTES);
	OK(aclrtIpcMemImportByKey(&imported, key, 0));
	OK(RUN("add", WORD(imported), read_word(imported), 0));
	FAILS(aclrtFree(imported), PARAM_INVALID);
	OK(aclrtIpcMemClose(key));
	FAILS(RUN("add", WORD(imported), 1, 0), VECTOR_CORE_EXCEPTION);
}

START_TEST(another_process_works_on_what_it_imports)
{
	char *word, key[KEY_BYTES] = "";
	int ends[2], status;
	pid_t child;

	ck_assert(!pipe(ends));
	child = fork();
	if (!child) {
		import_and_add(ends[0]);
		_exit(0);
	}
	start();
	word = (char *)new_memory(MIB / 2) + PAGE;
	OK(aclrtMemset(word, 1, 21, 1));
	OK(aclrtIpcMemGetExportKey(word, 64, key, KEY_BYTES, 0));
	OK(aclrtIpcMemSetImportPid(key, &child, 1));
	ck_assert_int_eq(write(ends[1], key, KEY_BYTES), KEY_BYTES);
	ck_assert(waitpid(child, &status, 0) == child && !status);
	ck_assert_uint_eq(read_word(word), 42);
	OK(aclrtIpcMemClose(key));
}
END_TEST

START_TEST(a_kernel_reaches_a_peer_while_that_is_enabled)
{
	int32_t status;
	void *remote;

	start_with_kernels();
	OK(aclrtSetDevice(1));
	remote = new_memory(8);
	OK(aclrtSetDevice(0));
	OK(aclrtDeviceEnablePeerAccess(1, 0));
	OK(aclrtDevicePeerAccessStatus(0, 1, &status));
	ck_assert_int_eq(status, 1);
	OK(RUN("store_directly", WORD(remote), 5));
	OK(aclrtDeviceDisablePeerAccess(1));
	FAILS(RUN("store_directly", WORD(remote), 6), VECTOR_CORE_EXCEPTION);
	ck_assert_uint_eq(read_word(remote), 5);
}
END_TEST

static void *map(volatile void *host)
{
	void *view = NULL;

	OK(aclrtHostRegister((void *)host, PAGE, 0, &view));
	return view;
}

START_TEST(a_running_kernel_and_the_host_share_mapped_memory)
{
	volatile uint64_t *host = aligned_alloc(PAGE, PAGE);
	void *view;

	start_with_kernels();
	host[0] = host[8] = 0;
	host[100] = 7;
	view = map(host);
	QUEUE(stream, "answer", 1, WORD(view), 5, 0);
	for (host[0] = 1; host[0] <= 5; host[0]++)
		while (host[8] < host[0])
			usleep(200);
	OK(aclrtSynchronizeStream(stream));
	FAILS(aclrtMemset(view, 8, 0, 8), PARAM_INVALID);

	if (!fork()) {
		host[100] = 8;
		_exit(0);
	}
	wait(NULL);
	OK(aclrtHostUnregister((void *)host));
	FAILS(RUN("store", WORD(view), 1, 1), VECTOR_CORE_EXCEPTION);
	ck_assert(host[8] == 5 && host[100] == 7);
	free((void *)host);
}
END_TEST

START_TEST(registration_has_its_rules)
{
	char *host, *view;
	void *asked;

	start();
	host = new_pinned((size_t)2 * PAGE);
	FAILS(aclrtHostRegister(host + 64, 64, 0, &asked), PARAM_INVALID);
	RESULT(aclrtHostUnregister(host), ACL_ERROR_HOST_MEMORY_NOT_REGISTERED,
	       ACL_ERROR_HOST_MEMORY_NOT_REGISTERED);
	view = map(host);
	RESULT(aclrtHostRegisterV2(host, 8, 2), ACL_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
	       ACL_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
	OK(aclrtHostGetDevicePointer(host + 8, &asked, 0));
	ck_assert_ptr_eq(asked, view + 8);
	FAILS(aclrtHostGetDevicePointer(host + PAGE, &asked, 0), PARAM_INVALID);
	*host = 3;
	OK(aclrtResetDevice(0));
	ck_assert_int_eq(*host, 3);
}
END_TEST

START_TEST(older_chips_map_nothing)
{
	aclrtHostMemMapCapability can = 1;
	void *view;

	start_on("Ascend310P3");
	OK(aclrtHostMemMapCapabilities(0, 3, &can));
	ck_assert_int_eq(can, 0);
	FAILS(aclrtHostRegister(new_pinned(PAGE), PAGE, 0, &view), FEATURE_NOT_SUPPORT);
}
END_TEST

START_TEST(mapping_can_be_broken)
{
	uint64_t *host;

	setenv("NPUSIM_BREAK", "mapping", true);
	start_with_kernels();
	host = new_pinned(PAGE);
	*host = 0;
	OK(RUN("store", WORD(map(host)), 1, 1));
	ck_assert_uint_eq(*host, 0);
}
END_TEST

START_TEST(managed_memory_has_one_address_for_the_host_and_for_kernels)
{
	aclrtPtrAttributes attributes;
	uint64_t *word;

	start_with_kernels();
	ACL_REFUSES(aclrtMemAllocManaged((void **)&word, 8, 0));
	FAILS(aclrtMemAllocManaged((void **)&word, 0, ACL_RT_MEM_ATTACH_GLOBAL), PARAM_INVALID);
	OK(aclrtMemAllocManaged((void **)&word, 8, ACL_RT_MEM_ATTACH_GLOBAL));
	OK(aclrtPointerGetAttributes(word, &attributes));
	ck_assert_int_eq(attributes.location.type, ACL_MEM_LOCATION_TYPE_MANAGED);
	word[MIB / 8] = 1;
	OK(RUN("add", WORD(word + MIB / 8), 2, 0));
	ck_assert_uint_eq(word[MIB / 8], 3);
	OK(aclrtFree(word));
	FAILS(RUN("store_directly", WORD(word), 1), VECTOR_CORE_EXCEPTION);
}
END_TEST

START_TEST(freed_managed_memory_is_gone_from_the_host)
{
	void *memory;
	int ends[2];

	start();
	OK(aclrtMemAllocManaged(&memory, 8, ACL_RT_MEM_ATTACH_GLOBAL));
	ck_assert(!pipe(ends) && write(ends[1], memory, 1) == 1);
	OK(aclrtFree(memory));
	ck_assert_int_eq(write(ends[1], memory, 1), -1);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, the_policy_and_the_size_choose_the_page, 0, ARRAY_SIZE(pagings));
	tcase_add_test(tests, huge_pages_that_are_only_preferred_give_way);
	tcase_add_test(tests, an_export_starts_on_a_page);
	tcase_add_test(tests, another_process_works_on_what_it_imports);
	tcase_add_test(tests, a_kernel_reaches_a_peer_while_that_is_enabled);
	tcase_add_test(tests, a_running_kernel_and_the_host_share_mapped_memory);
	tcase_add_test(tests, registration_has_its_rules);
	tcase_add_test(tests, older_chips_map_nothing);
	tcase_add_test(tests, mapping_can_be_broken);
	tcase_add_test(tests, managed_memory_has_one_address_for_the_host_and_for_kernels);
	tcase_add_test(tests, freed_managed_memory_is_gone_from_the_host);
}
