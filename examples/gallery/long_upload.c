/*
 * The whole host array is copied into a buffer for half of it.
 *
 * Finds: memory bad-copy size=512 offset=512 bytes=512
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	static float host[256];
	size_t bytes;
	float *y;

	start(argc, argv);
	y = device_zeros(128);
	bytes = fixed ? 128 * sizeof(float) : sizeof(host);
	aclrtMemcpy(y, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
	LAUNCH(kernel("shift_left"), 1, stream, (uintptr_t)y, (uintptr_t)y, 1, 128);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
