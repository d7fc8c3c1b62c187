/*
 * The simulator's half of kernel.h. A simulator object is a small shared object for the host:
 *
 *	cc -DNPU_SIM -O2 -fPIC -shared -nostdlib -fvisibility=hidden -fno-stack-protector \
 *		-U_FORTIFY_SOURCE -fno-strict-aliasing -I INCLUDE SOURCE -o OBJECT
 *
 * Do not strip it: kernels are found in the symbol table. It may import the npusim_ functions
 * below, memcpy, memmove, memset and memcmp, and nothing else.
 */
#ifndef NPUINJECT_KERNEL_SIM_H
#define NPUINJECT_KERNEL_SIM_H

#include <stdint.h>

#ifdef __cplusplus
#define NPUSIM_EXTERN extern "C"
#else
#define NPUSIM_EXTERN
#endif

#define NPU_KERNEL NPUSIM_EXTERN __attribute__((visibility("default")))
#define NPU_INLINE static inline
#define NPU_GM
#define NPU_LOCAL

/* What the simulated core offers to its kernels. */
NPUSIM_EXTERN uint64_t npusim_block_idx(void);
NPUSIM_EXTERN uint64_t npusim_block_num(void);
NPUSIM_EXTERN void npusim_load(void *value, const void *address, uint32_t bytes);
NPUSIM_EXTERN void npusim_store(void *address, const void *value, uint32_t bytes);
NPUSIM_EXTERN void npusim_flush(void);
NPUSIM_EXTERN void *npusim_local(uint32_t offset);
NPUSIM_EXTERN void npusim_dma_in(void *to, const void *from, uint32_t bytes);
NPUSIM_EXTERN void npusim_dma_out(void *to, const void *from, uint32_t bytes);
NPUSIM_EXTERN void npusim_dma_touch(const void *from, uint32_t bytes);
NPUSIM_EXTERN uint64_t npusim_clock(void);
NPUSIM_EXTERN void npusim_work_ns(uint64_t ns);
NPUSIM_EXTERN uint64_t npusim_core_idx(void);
NPUSIM_EXTERN uint64_t npusim_pause(void);

#define npu_block_idx npusim_block_idx
#define npu_block_num npusim_block_num
#define npu_flush npusim_flush
#define npu_local npusim_local
#define npu_dma_in npusim_dma_in
#define npu_dma_out npusim_dma_out
#define npu_dma_touch npusim_dma_touch
#define npu_clock npusim_clock
#define npu_work_ns npusim_work_ns

#define NPUSIM_ACCESSORS(suffix, type)                                \
	NPU_INLINE type npu_load_##suffix(const type *address)        \
	{                                                             \
		type value;                                           \
                                                                      \
		npusim_load(&value, address, sizeof(value));          \
		return value;                                         \
	}                                                             \
	NPU_INLINE void npu_store_##suffix(type *address, type value) \
	{                                                             \
		npusim_store(address, &value, sizeof(value));         \
	}

NPUSIM_ACCESSORS(u8, uint8_t)
NPUSIM_ACCESSORS(u16, uint16_t)
NPUSIM_ACCESSORS(u32, uint32_t)
NPUSIM_ACCESSORS(u64, uint64_t)
NPUSIM_ACCESSORS(f32, float)

/*
 * The metadata that bisheng would write. Record 4 sets the limit of an args handle in user memory,
 * and holds one big-endian record of type 5 per parameter. Record 16 sums the parameters up, and
 * each record 17 places one.
 */
#define NPU_PARAMETERS(kernel, count) NPUSIM_METADATA(kernel, count)
#define NPUSIM_METADATA(kernel, count)                                     \
	__asm__(".pushsection .ascend.meta." #kernel ", \"\"\n"            \
		".set .Lcount, " #count "\n"                               \
		".2byte 4, 12 * .Lcount\n"                                 \
		".rept .Lcount\n"                                          \
		".byte 0, 5, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0\n"               \
		".endr\n"                                                  \
		".2byte 16, 12\n"                                          \
		".4byte .Lcount, 8 * .Lcount, 0\n"                         \
		".set .Lindex, 0\n"                                        \
		".rept .Lcount\n"                                          \
		".2byte 17, 36\n"                                          \
		".4byte .Lindex, .Lindex, 8 * .Lindex, 8, 8, 0, 0, 0, 0\n" \
		".set .Lindex, .Lindex + 1\n"                              \
		".endr\n"                                                  \
		".popsection")

#endif
