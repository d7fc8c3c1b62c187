/*
 * The output is allocated while another device is current. It takes two devices.
 *
 * Finds: memory bad-argument kernel=ramp argument=1 size=256 offset=0
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	aclrtContext first, second;
	float *y;

	start(argc, argv);
	CHECK(aclrtGetCurrentContext(&first));
	CHECK(aclrtCreateContext(&second, 1));
	if (fixed)
		CHECK(aclrtSetCurrentContext(first));
	y = device_zeros(64);
	CHECK(aclrtSetCurrentContext(first));
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, 64);
	aclrtSynchronizeStream(stream);
	CHECK(aclrtFree(y));
	CHECK(aclrtDestroyContext(second));
	return finish();
}
