/*
 * A matrix is fetched with the host's row length as the device's.
 *
 * Finds: memory bad-copy size=512 offset=512 bytes=448
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	static float host[8][32];
	size_t row = 16 * sizeof(float);
	float *y;

	start(argc, argv);
	y = device_zeros(128);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, 128);
	CHECK(aclrtSynchronizeStream(stream));
	aclrtMemcpy2d(host, sizeof(host[0]), y, fixed ? row : sizeof(host[0]), row, 8,
		      ACL_MEMCPY_DEVICE_TO_HOST);
	CHECK(aclrtFree(y));
	return finish();
}
