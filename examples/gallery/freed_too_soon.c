/*
 * The input is freed once the launch is queued. Unlike cudaFree, aclrtFree waits for nothing.
 *
 * Finds: memory free-in-flight kernel=copy_tiles argument=1 size=1024
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *y;

	start(argc, argv);
	x = device_zeros(256);
	y = device_zeros(256);
	LAUNCH(kernel("copy_tiles"), 1, stream, (uintptr_t)x, (uintptr_t)y, 256);
	if (fixed)
		CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
