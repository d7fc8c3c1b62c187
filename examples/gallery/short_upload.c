/*
 * The upload is given a count of elements where it wants bytes, so it fills a quarter.
 *
 * Finds: uninit uninit kernel=affine argument=1 size=4096 offset=1024 bytes=3072
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	static const float host[1024] = { 1 };
	float *x, *y;

	start(argc, argv);
	x = device_floats(NULL, 1024);
	y = device_floats(NULL, 1024);
	CHECK(aclrtMemcpy(x, sizeof(host), host, fixed ? sizeof(host) : 1024,
			  ACL_MEMCPY_HOST_TO_DEVICE));
	LAUNCH(kernel("affine"), 1, stream, (uintptr_t)x, (uintptr_t)y, 1024, 2, 1);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
