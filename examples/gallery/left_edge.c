/*
 * A stencil is applied to the first element too, which has a neighbour on one side only.
 *
 * Finds: uninit oob-read kernel=smooth argument=1 size=4000 offset=-4 bytes=4
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *y;

	start(argc, argv);
	x = device_zeros(1000);
	y = device_zeros(1000);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)x, 1000);
	LAUNCH(kernel("smooth"), 1, stream, (uintptr_t)x, (uintptr_t)y, fixed ? 1U : 0U, 999);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
