/*
 * The intrinsics that kernel_device.h uses, declared from how public kernels call them, each only
 * for the cores that have it. Under clang, pointers into different memories are different types.
 */
#include <stdint.h>

#ifdef __clang__
#define __gm__ __attribute__((address_space(1)))
#define __cbuf__ __attribute__((address_space(2)))
#define __ubuf__ __attribute__((address_space(6)))
#else
#define __gm__
#define __cbuf__
#define __ubuf__
#endif
#define __global__
#define __aicore__

enum pipe_t {
	PIPE_MTE2,
	PIPE_ALL
};
enum pad_t {
	PAD_NONE
};
enum cache_line_t {
	ENTIRE_DATA_CACHE
};
enum dcci_dst_t {
	CACHELINE_OUT
};

int64_t get_block_idx();
int64_t get_block_num();
int64_t get_coreid();
void pipe_barrier(pipe_t pipe);

#if __CCE_AICORE__ != 200
int64_t get_sys_cnt();
enum mem_dsb_t {
	DSB_ALL
};
void dsb(mem_dsb_t what);
#endif

#if __CCE_AICORE__ == 310
namespace __cce_scalar
{
void dcci(__gm__ uint64_t *address, cache_line_t what, dcci_dst_t where);
}
#else
void dcci(__gm__ void *address, cache_line_t what);
#endif

#if defined(__DAV_C220_CUBE__) || __CCE_AICORE__ == 200
void copy_gm_to_cbuf(__cbuf__ void *to, __gm__ void *from, uint8_t id, uint16_t bursts,
		     uint16_t units, uint16_t from_gap, uint16_t to_gap, pad_t padding);
#endif

#if defined(__DAV_C220_VEC__) || __CCE_AICORE__ == 200
void copy_gm_to_ubuf(__ubuf__ void *to, __gm__ void *from, uint8_t id, uint16_t bursts,
		     uint16_t units, uint16_t from_gap, uint16_t to_gap);
void copy_ubuf_to_gm(__gm__ void *to, __ubuf__ void *from, uint8_t id, uint16_t bursts,
		     uint16_t units, uint16_t from_gap, uint16_t to_gap);
#endif

#ifdef __DAV_C310_CUBE__
void copy_gm_to_cbuf_align_v2(__cbuf__ int8_t *to, __gm__ int8_t *from, uint8_t id, uint32_t bursts,
			      uint32_t bytes, uint8_t left, uint8_t right, bool pad,
			      uint8_t l2_policy, uint64_t from_stride, uint32_t to_stride);
#endif

#ifdef __DAV_C310_VEC__
void copy_gm_to_ubuf_align_v2(__ubuf__ uint8_t *to, __gm__ uint8_t *from, uint8_t id,
			      uint32_t bursts, uint32_t bytes, uint8_t left, uint8_t right,
			      bool pad, uint8_t l2_policy, uint64_t from_stride,
			      uint32_t to_stride);
void copy_ubuf_to_gm_align_v2(__gm__ void *to, __ubuf__ void *from, uint8_t id, uint32_t bursts,
			      uint32_t bytes, uint8_t l2_policy, uint64_t to_stride,
			      uint32_t from_stride);
#endif
