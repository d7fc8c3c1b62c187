/*
 * Each step makes an event to wait on, and none destroys it.
 *
 * Finds: leak leak count=3
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	aclrtEvent done;
	float *y;

	start(argc, argv);
	y = device_zeros(64);
	for (int step = 0; step < 3; step++) {
		CHECK(aclrtCreateEvent(&done));
		LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, 64);
		CHECK(aclrtRecordEvent(done, stream));
		CHECK(aclrtSynchronizeEvent(done));
		if (fixed)
			CHECK(aclrtDestroyEvent(done));
	}
	CHECK(aclrtFree(y));
	return finish();
}
