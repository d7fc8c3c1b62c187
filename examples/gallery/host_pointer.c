/*
 * The kernel is given the host's copy of its input.
 *
 * Finds: memory bad-argument kernel=copy_tiles argument=1
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float host[256] = { 0 };
	float *x, *y;

	start(argc, argv);
	x = device_floats(host, 256);
	y = device_zeros(256);
	LAUNCH(kernel("copy_tiles"), 1, stream, (uintptr_t)(fixed ? x : host), (uintptr_t)y, 256);
	aclrtSynchronizeStream(stream);
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
