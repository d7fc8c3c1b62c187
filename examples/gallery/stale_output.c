/*
 * The output is allocated anew, and the launch still has the old address.
 *
 * Finds: memory bad-argument kernel=ramp argument=1 size=256 offset=0
 * Finds: memory use-after-free kernel=ramp argument=1 size=256 offset=0 bytes=256
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	uintptr_t argument;
	float *y;

	start(argc, argv);
	y = device_zeros(64);
	argument = (uintptr_t)y;
	CHECK(aclrtFree(y));
	y = device_zeros(128);
	LAUNCH(kernel("ramp"), 1, stream, fixed ? (uintptr_t)y : argument, 64);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
