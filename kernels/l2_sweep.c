/* Displaces what L2 holds by reading other data. Writing would leave dirty lines to drain. */
#include <npuinject/kernel.h>

#define STEP_BYTES 32768

/* The buffer holds one slice for each block. A slice is a multiple of 512 bytes. */
NPU_KERNEL void npuinject_l2_sweep(NPU_GM uint8_t *buffer, uint64_t slice_bytes)
{
	NPU_GM uint8_t *slice = buffer + npu_block_idx() * slice_bytes;

	for (uint64_t done = 0; done < slice_bytes; done += STEP_BYTES) {
		uint64_t left = slice_bytes - done;

		npu_dma_touch(slice + done, (uint32_t)(left < STEP_BYTES ? left : STEP_BYTES));
	}
}
NPU_PARAMETERS(npuinject_l2_sweep, 2);
