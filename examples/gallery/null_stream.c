/*
 * The default stream is synchronized, as if that covered the others. It does not.
 *
 * Finds: sync missing-sync kernel=ramp argument=1 size=4000 offset=2000 bytes=400
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float host[100], *y;

	start(argc, argv);
	y = device_zeros(1000);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, 1000);
	CHECK(aclrtSynchronizeStream(fixed ? stream : NULL));
	CHECK(aclrtMemcpy(host, sizeof(host), y + 500, sizeof(host), ACL_MEMCPY_DEVICE_TO_HOST));
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
