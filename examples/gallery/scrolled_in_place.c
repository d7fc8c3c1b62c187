/*
 * Rows are moved up in place, so a block may read a row that its neighbour has replaced.
 *
 * Finds: determinism nondeterministic kernel=scroll argument=1 size=1280
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *y;

	start(argc, argv);
	x = device_zeros(320);
	y = device_zeros(320);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)x, 320);
	LAUNCH(kernel("scroll"), 4, stream, (uintptr_t)x, (uintptr_t)(fixed ? y : x), 64);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
