/*
 * The event that the second stream waits for is recorded before the launch, not after it.
 *
 * Finds: sync missing-sync kernel=affine argument=1 size=4000 offset=0 bytes=4000
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	aclrtStream side;
	aclrtEvent done;
	float *x, *y;

	start(argc, argv);
	CHECK(aclrtCreateStream(&side));
	CHECK(aclrtCreateEvent(&done));
	x = device_zeros(1000);
	y = device_zeros(1000);
	if (!fixed)
		CHECK(aclrtRecordEvent(done, stream));
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)x, 1000);
	if (fixed)
		CHECK(aclrtRecordEvent(done, stream));
	CHECK(aclrtStreamWaitEvent(side, done));
	LAUNCH(kernel("affine"), 1, side, (uintptr_t)x, (uintptr_t)y, 1000, 2, 1);
	CHECK(aclrtSynchronizeDevice());
	CHECK(aclrtDestroyEvent(done));
	CHECK(aclrtDestroyStream(side));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(y));
	return finish();
}
