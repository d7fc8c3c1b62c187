/*
 * A sum is added to memory that was never cleared. It works for as long as that holds zeros.
 *
 * Finds: uninit uninit kernel=add_up argument=2 size=4 offset=0 bytes=4
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *total;

	start(argc, argv);
	x = device_zeros(1000);
	total = fixed ? device_zeros(1) : device_floats(NULL, 1);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)x, 1000);
	LAUNCH(kernel("add_up"), 1, stream, (uintptr_t)x, (uintptr_t)total, 1000);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(total));
	return finish();
}
