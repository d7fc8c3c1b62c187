/*
 * An in-place operator has one buffer under two names, and the clean-up frees both.
 *
 * Finds: memory double-free size=256
 */
#include "gallery.h"

int main(int argc, char **argv)
{
	float *input, *output;

	start(argc, argv);
	input = output = device_zeros(64);
	LAUNCH(kernel("shift_left"), 1, stream, (uintptr_t)input, (uintptr_t)output, 1, 64);
	CHECK(aclrtSynchronizeStream(stream));
	aclrtFree(input);
	if (!fixed || output != input)
		aclrtFree(output);
	return finish();
}
