/*
 * Two buffers take turns, and the host copies back the one that was never written.
 *
 * Finds: uninit uninit size=4000 offset=0 bytes=4000
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float host[1000], *x, *y[2];

	start(argc, argv);
	x = device_zeros(1000);
	y[0] = device_floats(NULL, 1000);
	y[1] = device_floats(NULL, 1000);
	LAUNCH(kernel("affine"), 1, stream, (uintptr_t)x, (uintptr_t)y[0], 1000, 2, 1);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtMemcpy(host, sizeof(host), y[fixed ? 0 : 1], sizeof(host),
			  ACL_MEMCPY_DEVICE_TO_HOST));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y[0]));
	CHECK(aclrtFree(y[1]));
	return finish();
}
