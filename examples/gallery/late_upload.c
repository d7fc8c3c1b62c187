/*
 * The input is uploaded on a stream of its own, which the kernel does not wait for.
 *
 * Finds: sync missing-sync kernel=affine argument=1 size=4000 offset=0 bytes=4000
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	aclrtStream side;
	aclrtEvent done;
	float *x, *y;
	void *host;

	start(argc, argv);
	CHECK(aclrtCreateStream(&side));
	CHECK(aclrtCreateEvent(&done));
	CHECK(aclrtMallocHost(&host, 4000));
	memset(host, 0, 4000);
	x = device_zeros(1000);
	y = device_zeros(1000);
	CHECK(aclrtMemcpyAsync(x, 4000, host, 4000, ACL_MEMCPY_HOST_TO_DEVICE, side));
	CHECK(aclrtRecordEvent(done, side));
	if (fixed)
		CHECK(aclrtStreamWaitEvent(stream, done));
	LAUNCH(kernel("affine"), 1, stream, (uintptr_t)x, (uintptr_t)y, 1000, 2, 1);
	CHECK(aclrtSynchronizeDevice());
	CHECK(aclrtDestroyEvent(done));
	CHECK(aclrtDestroyStream(side));
	CHECK(aclrtFreeHost(host));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
