#include "fixture.h"

enum {
	MIB = 1 << 20,
};

#define BYTES(value) (UINT64_C(0x0101010101010101) * (value))

static aclrtMemLocationType location_of(const void *pointer)
{
	aclrtPtrAttributes attributes = { 0 };

	OK(aclrtPointerGetAttributes(pointer, &attributes));
	return attributes.location.type;
}

START_TEST(allocates_and_frees)
{
	char *device, *pinned;
	void *any;

	start();
	device = new_memory(100);
	pinned = new_pinned(100);
	ck_assert_int_eq(((uintptr_t)device | (uintptr_t)pinned) % 64, 0);
	ck_assert_int_eq(location_of(device + 99), ACL_MEM_LOCATION_TYPE_DEVICE);
	ck_assert_int_eq(location_of(pinned), ACL_MEM_LOCATION_TYPE_HOST);
	ck_assert_int_eq(location_of(&any), ACL_MEM_LOCATION_TYPE_UNREGISTERED);

	ACL_REFUSES(aclrtMalloc(&any, 0, ACL_MEM_MALLOC_HUGE_FIRST));
	ACL_REFUSES(aclrtMalloc(&any, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST));
	FAILS(aclrtMalloc(&any, (size_t)1 << 45, ACL_MEM_MALLOC_HUGE_FIRST), MEMORY_ALLOCATION);
	ACL_REFUSES(aclrtFree(NULL));
	FAILS(aclrtFree(device + 64), PARAM_INVALID);
	OK(aclrtFree(device));
	FAILS(aclrtFree(device), PARAM_INVALID);
	OK(aclrtFreeHost(pinned));
}
END_TEST

START_TEST(pads_allocations)
{
	void *memory, *base;
	size_t size;

	start();
	memory = new_memory(4096);
	OK(aclrtMemGetAddressRange((char *)memory + 8, &base, &size));
	ck_assert(base == memory && size >= 4096 + 32);
	OK(aclrtMemset(memory, 4096 + 32, 1, 4096 + 32));
}
END_TEST

START_TEST(checks_copies)
{
	uint64_t word = 9, *device;
	char *large = calloc(8, MIB);

	start();
	device = new_memory(64);
	OK(aclrtMemcpy(NULL, 0, NULL, 0, ACL_MEMCPY_DEFAULT));
	ACL_REFUSES(aclrtMemcpy(NULL, 8, &word, 8, ACL_MEMCPY_DEFAULT));
	ACL_REFUSES(aclrtMemcpy(device, 8, &word, 8, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE));
	FAILS(aclrtMemcpy(device, 4, &word, 8, ACL_MEMCPY_DEFAULT), PARAM_INVALID);
	FAILS(aclrtMemcpyAsync(device, 4, &word, 8, ACL_MEMCPY_DEFAULT, stream), PARAM_INVALID);
	FAILS(aclrtMemsetAsync(device, 4, 0, 8, stream), PARAM_INVALID);
	FAILS(aclrtMemcpy(device, SIZE_MAX, large, (size_t)8 * MIB, ACL_MEMCPY_DEFAULT),
	      PARAM_INVALID);
	FAILS_QUIETLY(aclrtMemcpyAsync(new_pinned(8), 8, new_pinned(8), 8, ACL_MEMCPY_HOST_TO_HOST,
				       stream),
		      FEATURE_NOT_SUPPORT);
	FAILS(aclrtMemcpyAsync(device, 8, &word, 8, ACL_MEMCPY_DEVICE_TO_HOST, stream),
	      PARAM_INVALID);
	FAILS(aclrtMemcpyAsync(&word, 8, device, 8, ACL_MEMCPY_HOST_TO_DEVICE, stream),
	      PARAM_INVALID);
	/* The kind is wrong, and a synchronous copy does not mind. */
	OK(aclrtMemcpy(device, 8, &word, 8, ACL_MEMCPY_DEVICE_TO_HOST));
	ck_assert_int_eq(read_word(device), 9);
	free(large);
}
END_TEST

START_TEST(queued_transfers_wait_their_turn)
{
	uint64_t *first, *second, *pinned;
	aclrtNotify notify;
	uint32_t task;

	start();
	first = new_memory(64);
	second = new_memory(64);
	pinned = new_pinned(64);
	notify = hold(stream);
	OK(aclrtMemsetAsync(first, 64, 0x107, 16, stream));
	OK(aclrtMemcpyAsync(first, 8, pinned, 8, ACL_MEMCPY_HOST_TO_DEVICE, stream));
	OK(aclrtMemcpyAsync(second, 64, first, 24, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
	OK(aclrtMemcpyAsync(pinned + 1, 24, second, 24, ACL_MEMCPY_DEVICE_TO_HOST, stream));
	task = last_task();
	OK(aclrtMemcpyAsync(first, 8, first, 8, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
	ck_assert_int_eq(last_task(), task);

	ck_assert_int_eq(read_word(first), 0);
	OK(aclrtFree(new_memory(64)));
	*pinned = 42;
	release(notify);
	OK(aclrtSynchronizeStream(stream));
	ck_assert(pinned[1] == 42 && pinned[2] == BYTES(7) && pinned[3] == 0);
}
END_TEST

START_TEST(a_pageable_copy_synchronizes_its_stream)
{
	uint64_t word = 0, *device;

	start();
	device = new_memory(64);
	OK(aclrtMemsetAsync(device, 64, 3, 64, stream));
	OK(aclrtMemcpyAsync(&word, 8, device, 8, ACL_MEMCPY_DEVICE_TO_HOST, stream));
	ck_assert(word == BYTES(3));
}
END_TEST

START_TEST(copies_rows)
{
	uint64_t rows[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } }, *device, *pinned;

	start();
	device = new_memory(64);
	pinned = new_pinned(64);
	OK(aclrtMemcpy2d(device, 32, rows, 24, 16, 2, ACL_MEMCPY_HOST_TO_DEVICE));
	ck_assert(read_word(device + 2) == 0 && read_word(device + 5) == 5);
	OK(aclrtMemcpy2dAsync(pinned, 8, device, 32, 8, 2, ACL_MEMCPY_DEVICE_TO_HOST, stream));
	OK(aclrtSynchronizeStream(stream));
	ck_assert(pinned[0] == 1 && pinned[1] == 4);
	ACL_REFUSES(aclrtMemcpy2d(device, 8, rows, 24, 16, 2, ACL_MEMCPY_HOST_TO_DEVICE));
	ACL_REFUSES(aclrtMemcpy2d(pinned, 32, rows, 24, 16, 2, ACL_MEMCPY_HOST_TO_HOST));
}
END_TEST

START_TEST(fills_words)
{
	char *device;

	start();
	device = new_memory(64);
	OK(aclrtMemsetD32(device, 64, 0x01020304, 3));
	ck_assert_uint_eq(read_word(device + 8), 0x01020304);
	ACL_REFUSES(aclrtMemsetD32(device + 1, 63, 0, 1));
	ACL_REFUSES(aclrtMemsetD32(device, 8, 0, 3));
}
END_TEST

START_TEST(copies_to_and_from_a_variable)
{
	static char table[64];
	uint64_t word = 11;
	char *address;
	size_t size;

	start();
	FAILS(aclrtGetSymbolSize(table, &size), INVALID_SYMBOL);
	FAILS(aclrtBinaryGetGlobal(binary, "missing", NULL, &size), SYMBOL_NOT_FOUND);
	OK(aclrtBinaryGetGlobal(binary, "table", (void **)&address, &size));
	ck_assert_int_eq(size, sizeof(table));
	rtRegisterVariable(binary, table, "table", sizeof(table), 0, NULL);
	OK(aclrtMemcpyToSymbol(table, &word, 8, 16, ACL_MEMCPY_DEFAULT));
	ck_assert_int_eq(read_word(address + 16), 11);
	word = 0;
	OK(aclrtMemcpyFromSymbolAsync(&word, 8, table, 8, 16, ACL_MEMCPY_DEVICE_TO_HOST, stream));
	ck_assert_int_eq(word, 11);
	ACL_REFUSES(aclrtMemcpyToSymbol(table, &word, 8, 60, ACL_MEMCPY_DEFAULT));
	ACL_REFUSES(aclrtMemcpyToSymbol(table, &word, 8, 0, ACL_MEMCPY_DEVICE_TO_HOST));
}
END_TEST

START_TEST(maps_physical_memory)
{
	aclrtPhysicalMemProp properties = { .memAttr = ACL_HBM_MEM_HUGE,
					    .location.type = ACL_MEM_LOCATION_TYPE_DEVICE };
	aclrtDrvMemHandle physical;
	size_t granule;
	char *addresses;

	start();
	OK(aclrtMemGetAllocationGranularity(&properties, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM,
					    &granule));
	ck_assert_int_eq(granule, (size_t)2 * MIB);
	OK(aclrtReserveMemAddress((void **)&addresses, 2 * granule, 0, NULL, 0));
	properties.memAttr = ACL_HBM_MEM; /* which names no size of page */
	ACL_REFUSES(aclrtMallocPhysical(&physical, granule, &properties, 0));
	properties.memAttr = ACL_HBM_MEM_HUGE;
	OK(aclrtMallocPhysical(&physical, granule, &properties, 0));
	OK(aclrtMapMem(addresses, granule, 0, physical, 0));
	OK(aclrtMemset(addresses, 8, 5, 8));
	OK(aclrtUnmapMem(addresses));
	OK(aclrtMapMem(addresses + granule, granule, 0, physical, 0));
	ck_assert(read_word(addresses + granule) == BYTES(5));
	OK(aclrtUnmapMem(addresses + granule));
	OK(aclrtFreePhysical(physical));
	OK(aclrtReleaseMemAddress(addresses));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, allocates_and_frees);
	tcase_add_test(tests, pads_allocations);
	tcase_add_test(tests, checks_copies);
	tcase_add_test(tests, queued_transfers_wait_their_turn);
	tcase_add_test(tests, a_pageable_copy_synchronizes_its_stream);
	tcase_add_test(tests, copies_rows);
	tcase_add_test(tests, fills_words);
	tcase_add_test(tests, copies_to_and_from_a_variable);
	tcase_add_test(tests, maps_physical_memory);
}
