/*
 * The device's half of kernel.h, in the intrinsics of CANN's compiler.
 *
 * What a core cannot do is left undefined, so that using it does not compile: a cube core has no
 * buffer that scalar code can reach, and a 310P core has no clock.
 */
#ifndef NPUINJECT_KERNEL_DEVICE_H
#define NPUINJECT_KERNEL_DEVICE_H

#if defined(__DAV_C310_CUBE__) || defined(__DAV_C310_VEC__)
#define NPUDEV_C310
using namespace __cce_scalar;
#elif defined(__CCE_AICORE__) && __CCE_AICORE__ == 200
#define NPUDEV_M200
#elif !defined(__DAV_C220_CUBE__) && !defined(__DAV_C220_VEC__)
#error "kernel.h does not know this architecture: build with npuinject-cc"
#endif

#if !defined(__DAV_C220_CUBE__) && !defined(__DAV_C310_CUBE__)
#define NPUDEV_HAS_UB
#endif

/* The compiler's own headers may have named the attribute already. */
#ifndef __aicore__
#define __aicore__ [aicore]
#endif

#define NPU_KERNEL extern "C" __global__ __aicore__
#define NPU_INLINE __aicore__ inline
#define NPU_GM __gm__

/* Metadata is the compiler's to write. */
#define NPU_PARAMETERS(kernel, count) static_assert((count) <= NPU_MAX_PARAMETERS, #kernel)

NPU_INLINE uint64_t npu_block_idx(void)
{
	return (uint64_t)get_block_idx();
}

NPU_INLINE uint64_t npu_block_num(void)
{
	return (uint64_t)get_block_num();
}

#define NPUDEV_ACCESSORS(suffix, type)                                       \
	NPU_INLINE type npu_load_##suffix(NPU_GM const type *address)        \
	{                                                                    \
		return *(volatile NPU_GM const type *)address;               \
	}                                                                    \
	NPU_INLINE void npu_store_##suffix(NPU_GM type *address, type value) \
	{                                                                    \
		*(volatile NPU_GM type *)address = value;                    \
	}

NPUDEV_ACCESSORS(u8, uint8_t)
NPUDEV_ACCESSORS(u16, uint16_t)
NPUDEV_ACCESSORS(u32, uint32_t)
NPUDEV_ACCESSORS(u64, uint64_t)
NPUDEV_ACCESSORS(f32, float)

/* The address does not matter when the whole cache is flushed. */
NPU_INLINE void npu_flush(void)
{
#ifdef NPUDEV_C310
	dcci((NPU_GM uint64_t *)0, ENTIRE_DATA_CACHE, CACHELINE_OUT);
#else
	dcci((NPU_GM uint64_t *)0, ENTIRE_DATA_CACHE);
#endif
#ifndef NPUDEV_M200
	dsb((mem_dsb_t)0); /* or a later store could arrive first */
#endif
	pipe_barrier(PIPE_ALL);
}

/*
 * Each transfer is one burst with no gaps or padding. Its length is in bytes on the 950, and in
 * units of NPU_DMA_ALIGN before that.
 */
#ifdef NPUDEV_HAS_UB
#define NPU_LOCAL __ubuf__

NPU_INLINE NPU_LOCAL void *npu_local(uint32_t offset)
{
	return (NPU_LOCAL void *)(uint64_t)offset;
}

NPU_INLINE void npu_dma_in(NPU_LOCAL void *to, NPU_GM const void *from, uint32_t bytes)
{
	pipe_barrier(PIPE_ALL);
#ifdef NPUDEV_C310
	copy_gm_to_ubuf_align_v2((NPU_LOCAL uint8_t *)to, (NPU_GM uint8_t *)from, 0, 1, bytes, 0, 0,
				 false, 0, bytes, bytes);
#else
	copy_gm_to_ubuf(to, (NPU_GM void *)from, 0, 1, (uint16_t)(bytes / NPU_DMA_ALIGN), 0, 0);
#endif
	pipe_barrier(PIPE_ALL);
}

NPU_INLINE void npu_dma_out(NPU_GM void *to, NPU_LOCAL const void *from, uint32_t bytes)
{
	pipe_barrier(PIPE_ALL);
#ifdef NPUDEV_C310
	copy_ubuf_to_gm_align_v2(to, (NPU_LOCAL void *)from, 0, 1, bytes, 0, bytes, bytes);
#else
	copy_ubuf_to_gm(to, (NPU_LOCAL void *)from, 0, 1, (uint16_t)(bytes / NPU_DMA_ALIGN), 0, 0);
#endif
	pipe_barrier(PIPE_ALL);
}
#endif

/* Into L1 where the core has one. */
NPU_INLINE void npu_dma_touch(NPU_GM const void *from, uint32_t bytes)
{
#if defined(__DAV_C310_CUBE__)
	/* Once under each of the two L2 policies that the vendor's own sweep uses. */
	copy_gm_to_cbuf_align_v2((__cbuf__ int8_t *)0, (NPU_GM int8_t *)from, 0, 1, bytes, 0, 0, 0,
				 2, 0, 0);
	pipe_barrier(PIPE_MTE2);
	copy_gm_to_cbuf_align_v2((__cbuf__ int8_t *)0, (NPU_GM int8_t *)from, 0, 1, bytes, 0, 0, 0,
				 0, 0, 0);
	pipe_barrier(PIPE_MTE2);
#elif defined(__DAV_C220_CUBE__) || defined(NPUDEV_M200)
	copy_gm_to_cbuf((__cbuf__ int8_t *)0, (NPU_GM int8_t *)from, 0, 1,
			(uint16_t)(bytes / NPU_DMA_ALIGN), 0, 0, PAD_NONE);
	pipe_barrier(PIPE_MTE2);
#else
	npu_dma_in(npu_local(0), from, bytes);
#endif
}

#ifdef NPUDEV_C310
#define NPUDEV_TICKS_PER_US 1000
#else
#define NPUDEV_TICKS_PER_US 50
#endif

#ifndef NPUDEV_M200
NPU_INLINE uint64_t npu_clock(void)
{
	pipe_barrier(PIPE_ALL);
	return (uint64_t)get_sys_cnt();
}
#endif

NPU_INLINE void npu_work_ns(uint64_t)
{
}

#endif
