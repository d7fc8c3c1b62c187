/*
 * Two streams each fill half of a buffer, but the second half begins too early.
 *
 * Finds: sync missing-sync kernel=ramp argument=1 size=4096 offset=1920 bytes=128
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	aclrtStream side;
	float *y;

	start(argc, argv);
	CHECK(aclrtCreateStream(&side));
	y = device_zeros(1024);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, 512);
	LAUNCH(kernel("ramp"), 1, side, (uintptr_t)(y + (fixed ? 512 : 480)), 512);
	CHECK(aclrtSynchronizeDevice());
	CHECK(aclrtDestroyStream(side));
	CHECK(aclrtFree(y));
	return finish();
}
