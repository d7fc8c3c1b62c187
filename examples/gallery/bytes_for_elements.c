/*
 * The kernel wants a number of elements, and is given a number of bytes.
 *
 * Finds: memory overflow kernel=ramp argument=1 size=400 offset=400 bytes=1200
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *y;

	start(argc, argv);
	y = device_zeros(100);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, fixed ? 100 : 100 * sizeof(float));
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
