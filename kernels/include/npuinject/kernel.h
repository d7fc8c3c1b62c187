/*
 * Kernels that run on an Ascend core and on the simulator from one source.
 *
 *	NPU_KERNEL void scale(NPU_GM float *x, uint64_t n)
 *	{
 *		for (uint64_t i = 0; i < n; i++)
 *			npu_store_f32(&x[i], 2 * npu_load_f32(&x[i]));
 *		npu_flush();
 *	}
 *	NPU_PARAMETERS(scale, 2);
 *
 * Write C that is also C++, and build it with npuinject-cc. A core has no C library.
 *
 * Declarations
 *	NPU_KERNEL	An entry point. Each parameter is a pointer or a 64-bit integer, and
 *			there are at most NPU_MAX_PARAMETERS.
 *	NPU_INLINE	A function that kernels call.
 *	NPU_GM		Qualifies a pointer to device memory. Repeat it in every cast.
 *	NPU_LOCAL	Qualifies a pointer into the core's own buffer.
 *	NPU_PARAMETERS(kernel, count);
 *			Optional, after the kernel. Describes its parameters to the runtime, which
 *			the args-array launches and args handles in user memory need.
 *
 * Blocks
 *	uint64_t npu_block_idx(void)
 *	uint64_t npu_block_num(void)
 *
 * Scalar access, for T in u8, u16, u32, u64 and f32, at the type's natural alignment
 *	T npu_load_T(NPU_GM const T *address)
 *	void npu_store_T(NPU_GM T *address, T value)
 *	void npu_flush(void)
 *
 *	These go through the core's own write-back cache, which is coherent with nothing else.
 *	npu_flush() writes it back and empties it; a store that is never flushed is lost. Whole
 *	lines of NPU_CACHE_LINE bytes are written, so two blocks must not store into one line.
 *
 * DMA
 *	NPU_LOCAL void *npu_local(uint32_t offset)
 *	void npu_dma_in(NPU_LOCAL void *to, NPU_GM const void *from, uint32_t bytes)
 *	void npu_dma_out(NPU_GM void *to, NPU_LOCAL const void *from, uint32_t bytes)
 *	void npu_dma_touch(NPU_GM const void *from, uint32_t bytes)
 *
 *	npu_local() points into the core's buffer of NPU_LOCAL_BYTES, which starts each block
 *	with garbage. Offsets and sizes are multiples of NPU_DMA_ALIGN, and sizes are not 0.
 *	A transfer bypasses the scalar cache, and is complete on return. npu_dma_touch() reads
 *	through L2 and discards the data; it may overwrite that many bytes of the buffer.
 *
 * Time
 *	uint64_t npu_clock(void)	The system counter: 50 MHz on 910B and 910_93, 1 GHz on 950.
 *	void npu_work_ns(uint64_t ns)	Tells the simulator how long this block computes.
 */
#ifndef NPUINJECT_KERNEL_H
#define NPUINJECT_KERNEL_H

#define NPU_MAX_PARAMETERS 64
#define NPU_CACHE_LINE 64
#define NPU_DMA_ALIGN 32
#define NPU_LOCAL_BYTES 131072

#ifdef NPU_SIM
#include "kernel_sim.h"
#else
#include "kernel_device.h"
#endif

#endif
