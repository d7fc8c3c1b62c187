/*
 * The count is one too many. Nothing breaks, since the write lands in the runtime's padding.
 *
 * Finds: memory overflow severity=warning kernel=ramp argument=1 size=4000 offset=4000 bytes=4
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *y;

	start(argc, argv);
	y = device_zeros(1000);
	LAUNCH(kernel("ramp"), 1, stream, (uintptr_t)y, fixed ? 1000 : 1001);
	CHECK(aclrtSynchronizeStream(stream));
	CHECK(aclrtFree(y));
	return finish();
}
