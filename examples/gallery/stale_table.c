/*
 * A buffer is freed, and stays in the table that the kernel goes through.
 *
 * Finds: memory use-after-free kernel=set_each size=512 offset=0 bytes=256
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *rows[2];
	void *table;

	start(argc, argv);
	rows[0] = device_zeros(64);
	rows[1] = device_zeros(128);
	CHECK(aclrtMalloc(&table, sizeof(rows), ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMemcpy(table, sizeof(rows), rows, sizeof(rows), ACL_MEMCPY_HOST_TO_DEVICE));
	CHECK(aclrtFree(rows[1]));
	LAUNCH(kernel("set_each"), 1, stream, (uintptr_t)table, fixed ? 1 : 2, 64);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(rows[0]));
	CHECK(aclrtFree(table));
	return finish();
}
