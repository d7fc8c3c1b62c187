/*
 * The buffer was sized for the first batches. The finding says which launch outgrew it.
 *
 * Finds: memory overflow kernel=ramp launch=5 argument=1 size=1024 offset=1024 bytes=256
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *y;

	start(argc, argv);
	y = device_zeros(fixed ? 5 * 64 : 4 * 64);
	for (uint64_t batch = 1; batch <= 5; batch++)
		LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, batch * 64);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
