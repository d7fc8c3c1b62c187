/*
 * Calls from a running kernel to the host, which npuinject serves in every mode. Without it they
 * do nothing. The host program needs no change.
 *
 *	npu_printf(format, ...)
 *		To standard error and into the run. Takes up to 15 integers, floats, device
 *		addresses and strings. Each has the size of its type, so %d suits any integer.
 *	bool npu_assert(condition)
 *		A false one becomes a finding. The kernel goes on, so test the result where it
 *		must not.
 *	NPU_GM void *npu_malloc(uint64_t bytes)
 *	void npu_free(NPU_GM void *block)
 *		Whole cache lines from a pool, which last from one launch to the next. Null when
 *		the pool is used up, or nobody serves.
 *	npu_mark(name)
 *	uint64_t npu_span_begin(void)
 *	npu_span_end(name, begun)
 *		A moment, and a stretch of time, on the timeline. Beginning only reads the clock.
 *
 * A call that is served does an npu_flush(). It waits for the core's previous call to be taken,
 * and only npu_malloc() waits for an answer. One source file of an object may include this.
 */
#ifndef NPUINJECT_RPC_H
#define NPUINJECT_RPC_H

#include "rpc_client.h"

#define npu_printf(...) NPU_RPC_TELL(NPU_RPC_PRINTF, __VA_ARGS__)
#define npu_mark(name) NPU_RPC_TELL(NPU_RPC_MARK, name)
#define npu_span_begin npu_rpc_clock
#define npu_span_end(name, begun) NPU_RPC_TELL(NPU_RPC_SPAN, name, (uint64_t)(begun))
#define npu_assert(condition)                                                            \
	npu_rpc_check(!!(condition), NPU_RPC_VALUE(#condition), NPU_RPC_VALUE(__FILE__), \
		      NPU_RPC_VALUE(__LINE__), NPU_RPC_VALUE(__func__))

NPU_INLINE NPU_GM void *npu_malloc(uint64_t bytes)
{
	struct npu_rpc_call call;

	npu_rpc_open(&call, NPU_RPC_MALLOC);
	npu_rpc_send_word(&call, bytes);
	return (NPU_GM void *)npu_rpc_receive_word(&call);
}

NPU_INLINE void npu_free(NPU_GM void *block)
{
	struct npu_rpc_call call;

	if (block && npu_rpc_open(&call, NPU_RPC_FREE))
		npu_rpc_send_word(&call, (uint64_t)block);
}

NPU_INLINE bool npu_rpc_check(bool holds, struct npu_rpc_value condition, struct npu_rpc_value file,
			      struct npu_rpc_value line, struct npu_rpc_value function)
{
	const struct npu_rpc_value values[] = { condition, file, line, function };

	if (!holds)
		npu_rpc_tell(NPU_RPC_ASSERT, values, 4);
	return holds;
}

NPU_INLINE uint64_t npu_rpc_float_bits(float real)
{
	union {
		float real;
		uint32_t bits;
	} both = { real };

	return both.bits;
}

/* NPU_RPC_VALUE() picks one of these by type: as an overload in C++, and by its name in C. */
#ifdef __cplusplus
#define NPU_RPC_NAME(name) npu_rpc_value_of
#define NPU_RPC_VALUE(it) npu_rpc_value_of(it)
#else
#define NPU_RPC_NAME(name) npu_rpc_##name
/* clang-format off */
#define NPU_RPC_VALUE(it) _Generic(1 ? (it) : 0,				\
	int: npu_rpc_int, unsigned: npu_rpc_unsigned,				\
	long: npu_rpc_long, unsigned long: npu_rpc_ulong,			\
	long long: npu_rpc_llong, unsigned long long: npu_rpc_ullong,		\
	float: npu_rpc_float, double: npu_rpc_float,				\
	char *: npu_rpc_text, const char *: npu_rpc_text,			\
	default: npu_rpc_address)(it)
/* clang-format on */
#endif

#define NPU_RPC_MAKER(name, type, kind, bits)                            \
	NPU_INLINE struct npu_rpc_value NPU_RPC_NAME(name)(type it)      \
	{                                                                \
		struct npu_rpc_value value = { kind, (uint64_t)(bits) }; \
                                                                         \
		return value;                                            \
	}

NPU_RPC_MAKER(int, int, NPU_RPC_INT32, it)
NPU_RPC_MAKER(unsigned, unsigned, NPU_RPC_INT32, it)
NPU_RPC_MAKER(long, long, NPU_RPC_INT64, it)
NPU_RPC_MAKER(ulong, unsigned long, NPU_RPC_INT64, it)
NPU_RPC_MAKER(llong, long long, NPU_RPC_INT64, it)
NPU_RPC_MAKER(ullong, unsigned long long, NPU_RPC_INT64, it)
NPU_RPC_MAKER(float, float, NPU_RPC_FLOAT, npu_rpc_float_bits(it))
NPU_RPC_MAKER(address, NPU_GM const void *, NPU_RPC_INT64, it)
NPU_RPC_MAKER(text, NPU_GM const char *, it ? NPU_RPC_TEXT : NPU_RPC_INT64, it)
/* A literal lies in device memory, whether or not its type says so. */
#if defined(__clang__) && !defined(NPU_SIM)
NPU_RPC_MAKER(literal, const char *, it ? NPU_RPC_TEXT : NPU_RPC_INT64, it)
#endif

#define NPU_RPC_TELL(opcode, ...)                                                             \
	do {                                                                                  \
		const struct npu_rpc_value npu_values[] = { NPU_RPC_EACH(__VA_ARGS__) };      \
                                                                                              \
		npu_rpc_tell(opcode, npu_values, sizeof(npu_values) / sizeof(npu_values[0])); \
	} while (0)

#define NPU_RPC_EACH(...)                                                                  \
	NPU_RPC_PICK(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, ) \
	(__VA_ARGS__)
#define NPU_RPC_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) NPU_RPC_##count
#define NPU_RPC_1(it) NPU_RPC_VALUE(it)
#define NPU_RPC_2(it, ...) NPU_RPC_VALUE(it), NPU_RPC_1(__VA_ARGS__)
#define NPU_RPC_3(it, ...) NPU_RPC_VALUE(it), NPU_RPC_2(__VA_ARGS__)
#define NPU_RPC_4(it, ...) NPU_RPC_VALUE(it), NPU_RPC_3(__VA_ARGS__)
#define NPU_RPC_5(it, ...) NPU_RPC_VALUE(it), NPU_RPC_4(__VA_ARGS__)
#define NPU_RPC_6(it, ...) NPU_RPC_VALUE(it), NPU_RPC_5(__VA_ARGS__)
#define NPU_RPC_7(it, ...) NPU_RPC_VALUE(it), NPU_RPC_6(__VA_ARGS__)
#define NPU_RPC_8(it, ...) NPU_RPC_VALUE(it), NPU_RPC_7(__VA_ARGS__)
#define NPU_RPC_9(it, ...) NPU_RPC_VALUE(it), NPU_RPC_8(__VA_ARGS__)
#define NPU_RPC_10(it, ...) NPU_RPC_VALUE(it), NPU_RPC_9(__VA_ARGS__)
#define NPU_RPC_11(it, ...) NPU_RPC_VALUE(it), NPU_RPC_10(__VA_ARGS__)
#define NPU_RPC_12(it, ...) NPU_RPC_VALUE(it), NPU_RPC_11(__VA_ARGS__)
#define NPU_RPC_13(it, ...) NPU_RPC_VALUE(it), NPU_RPC_12(__VA_ARGS__)
#define NPU_RPC_14(it, ...) NPU_RPC_VALUE(it), NPU_RPC_13(__VA_ARGS__)
#define NPU_RPC_15(it, ...) NPU_RPC_VALUE(it), NPU_RPC_14(__VA_ARGS__)
#define NPU_RPC_16(it, ...) NPU_RPC_VALUE(it), NPU_RPC_15(__VA_ARGS__)

#endif
