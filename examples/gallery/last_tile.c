/*
 * The kernel moves whole tiles of 256, and the buffers are not rounded up to one.
 *
 * Finds: memory overflow kernel=copy_tiles argument=2 size=3600 offset=3600 bytes=496
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *y;

	start(argc, argv);
	x = device_zeros(fixed ? 1024 : 900);
	y = device_zeros(fixed ? 1024 : 900);
	LAUNCH(kernel("copy_tiles"), 4, stream, (uintptr_t)x, (uintptr_t)y, 900);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
