/*
 * A row of zeros is divided by its sum. The kernel after it only passes the NaNs on.
 *
 * Options: --dtype float32
 * Finds: nonfinite nonfinite kernel=normalize argument=3 size=256 offset=0 bytes=256
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *total, *y;

	start(argc, argv);
	x = device_zeros(64);
	total = device_zeros(1);
	y = device_zeros(64);
	LAUNCH(kernel("add_up"), 1, stream, (uintptr_t)x, (uintptr_t)total, 64);
	LAUNCH(kernel("normalize"), 1, stream, (uintptr_t)x, (uintptr_t)total, (uintptr_t)y, 64,
	       fixed);
	LAUNCH(kernel("affine"), 1, stream, (uintptr_t)y, (uintptr_t)x, 64, 2, 1);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(total));
	CHECK(aclrtFree(y));
	return finish();
}
