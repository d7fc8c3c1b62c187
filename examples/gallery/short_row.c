/*
 * One buffer of a table is shorter than the others. No argument names it, so the sweep at the
 * synchronize finds it, and is less sure whom to blame.
 *
 * Finds: memory overflow kernel=set_each certainty=possible size=128 offset=128 bytes=128
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *rows[2];
	void *table;

	start(argc, argv);
	rows[0] = device_zeros(64);
	rows[1] = device_zeros(fixed ? 64 : 32);
	CHECK(aclrtMalloc(&table, sizeof(rows), ACL_MEM_MALLOC_HUGE_FIRST));
	CHECK(aclrtMemcpy(table, sizeof(rows), rows, sizeof(rows), ACL_MEMCPY_HOST_TO_DEVICE));
	LAUNCH(kernel("set_each"), 1, stream, (uintptr_t)table, 2, 64);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(rows[0]));
	CHECK(aclrtFree(rows[1]));
	CHECK(aclrtFree(table));
	return finish();
}
