/*
 * The pointer that walked through the buffer is the one that is freed.
 *
 * Finds: memory invalid-free size=512 offset=256
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *y, *half;

	start(argc, argv);
	y = half = device_zeros(128);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)half, 64);
	half += 64;
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)half, 64);
	CHECK(aclrtSynchronizeStream(stream));
	aclrtFree(fixed ? y : half);
	return finish();
}
