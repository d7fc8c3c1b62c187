/*
 * Each block stores a float next to the others'. Cores write back whole lines, so one block wins.
 *
 * Finds: determinism nondeterministic kernel=row_sums argument=2 size=256 offset=0
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *x, *sums;

	start(argc, argv);
	x = device_zeros(1000);
	sums = device_zeros(64);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)x, 1000);
	LAUNCH(kernel("row_sums"), 4, stream, (uintptr_t)x, (uintptr_t)sums, 250, fixed ? 16U : 1U);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(x));
	CHECK(aclrtFree(sums));
	return finish();
}
