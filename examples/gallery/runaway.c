/*
 * An iteration squares values that are not scaled below one. The fourth step overflows.
 *
 * Options: --dtype float32
 * Finds: nonfinite nonfinite kernel=square launch=4 argument=1 size=4000 offset=1024 bytes=2976
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *total;

	start(argc, argv);
	x = device_zeros(1000);
	total = device_zeros(1);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)x, 1000);
	if (fixed) {
		LAUNCH(kernel("add_up"), 1, stream, (uintptr_t)x, (uintptr_t)total, 1000);
		LAUNCH(kernel("normalize"), 1, stream, (uintptr_t)x, (uintptr_t)total, (uintptr_t)x,
		       1000, 0);
	}
	for (int step = 0; step < 6; step++)
		LAUNCH(kernel("square"), 1, stream, (uintptr_t)x, 1000);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(total));
	return finish();
}
