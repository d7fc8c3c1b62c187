/*
 * A shift to the left begins at element 0, which has no left neighbour.
 *
 * Finds: memory underflow kernel=shift_left argument=2 size=256 offset=-4 bytes=4
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *y;

	start(argc, argv);
	x = device_zeros(64);
	y = device_zeros(64);
	LAUNCH(kernel("shift_left"), 1, stream, (uintptr_t)x, (uintptr_t)y, fixed ? 1 : 0, 64);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
