/* The kernels' own protocol, for the host, whose caches are coherent and need only ordering. */
#ifndef NPUINJECT_RPC_HOST_PROTOCOL_H
#define NPUINJECT_RPC_HOST_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

#define NPU_INLINE static inline
#define NPU_GM
#define npu_load_u64(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define npu_store_u64(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)
#define npu_flush() ((void)0)

#include "npuinject/rpc_protocol.h"

#endif
