/*
 * The result is copied straight after the launch. aclrtMemcpy waits for no stream.
 *
 * Finds: sync missing-sync kernel=ramp argument=1 size=4000 offset=0 bytes=4000
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float host[1000], *y;

	start(argc, argv);
	y = device_zeros(1000);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, 1000);
	if (fixed)
		CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtMemcpy(host, sizeof(host), y, sizeof(host), ACL_MEMCPY_DEVICE_TO_HOST));
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
