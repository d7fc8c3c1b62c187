/*
 * Each step allocates a workspace, and none frees it.
 *
 * Finds: leak leak count=10 size=10240
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *workspace;

	start(argc, argv);
	for (int step = 0; step < 10; step++) {
		workspace = device_zeros(256);
		LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)workspace, 256);
		CHECK(aclrtSynchronizeStream(stream));
		if (fixed)
			CHECK(aclrtFree(workspace));
	}
	return finish();
}
