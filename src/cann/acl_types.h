/* Types and constants of the runtime's ACL layer, under CANN's own names. */
#ifndef NPUINJECT_CANN_ACL_TYPES_H
#define NPUINJECT_CANN_ACL_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int aclError;
typedef int32_t aclnnStatus;

typedef void *aclmdlRI;
typedef void *aclmdlRICondHandle;
typedef void *aclmdlRITask;
typedef void *aclrtAllocator;
typedef void *aclrtAllocatorDesc;
typedef void *aclrtArgsHandle;
typedef void *aclrtBinHandle;
typedef void *aclrtBinary;
typedef void *aclrtCntNotify;
typedef void *aclrtContext;
typedef void *aclrtDrvMemHandle;
typedef void *aclrtEvent;
typedef void *aclrtFuncHandle;
typedef void *aclrtLabel;
typedef void *aclrtLabelList;
typedef void *aclrtMbuf;
typedef void *aclrtMemPool;
typedef void *aclrtNotify;
typedef void *aclrtParamHandle;
typedef void *aclrtStream;
typedef void *aclrtTaskGrp;

/* Enumerations that are only passed along. */
typedef int cann_enum;
typedef cann_enum aclFormat;
typedef cann_enum aclRegisterCallbackType;
typedef cann_enum aclSysParamOpt;
typedef cann_enum aclmdlRICondHandleFlag;
typedef cann_enum aclmdlRITaskType;
typedef cann_enum aclrtAtomicOperation;
typedef cann_enum aclrtCompareDataType;
typedef cann_enum aclrtCondition;
typedef cann_enum aclrtDevFeatureType;
typedef cann_enum aclrtDevResLimitType;
typedef cann_enum aclrtDeviceLimit;
typedef cann_enum aclrtDeviceStatus;
typedef cann_enum aclrtEventWaitStatus;
typedef cann_enum aclrtFloatOverflowMode;
typedef cann_enum aclrtGroupAttr;
typedef cann_enum aclrtHacType;
typedef cann_enum aclrtHostMemMapCapability;
typedef cann_enum aclrtHostRegisterType;
typedef cann_enum aclrtIpcMemAttrType;
typedef cann_enum aclrtMemLinkType;
typedef cann_enum aclrtMemManagedAdviseType;
typedef cann_enum aclrtMemManagedRangeAttribute;
typedef cann_enum aclrtMemPoolAttr;
typedef cann_enum aclrtMemSharedHandleType;
typedef cann_enum aclrtReduceKind;
typedef cann_enum aclrtSnapShotStage;
typedef cann_enum aclrtTsId;
typedef cann_enum aclrtDeviceState;
typedef cann_enum aclrtDeviceTaskAbortStage;
typedef cann_enum aclrtStreamState;

/* Structures that are only pointed at. */
typedef struct aclOpExecutor aclOpExecutor;
typedef struct aclTensor aclTensor;
typedef struct aclTensorList aclTensorList;
typedef struct aclmdlRITaskParams aclmdlRITaskParams;
typedef struct aclrtBarrierTaskInfo aclrtBarrierTaskInfo;
typedef struct aclrtCntNotifyRecordInfo aclrtCntNotifyRecordInfo;
typedef struct aclrtCntNotifyWaitInfo aclrtCntNotifyWaitInfo;
typedef struct aclrtErrorInfo aclrtErrorInfo;
typedef struct rtExceptionInfo aclrtExceptionInfo;
typedef struct aclrtGroupInfo aclrtGroupInfo;
typedef struct aclrtMallocConfig aclrtMallocConfig;
typedef struct aclrtMemAccessDesc aclrtMemAccessDesc;
typedef struct aclrtMemPoolProps aclrtMemPoolProps;
typedef struct aclrtMemUceInfo aclrtMemUceInfo;
typedef struct aclrtMemUsageInfo aclrtMemUsageInfo;
typedef struct aclrtRandomNumTaskInfo aclrtRandomNumTaskInfo;
typedef struct aclrtServerPid aclrtServerPid;
typedef struct aclrtSnapShotBackupArgs aclrtSnapShotBackupArgs;
typedef struct aclrtSnapShotRestoreArgs aclrtSnapShotRestoreArgs;
typedef struct aclrtTaskUpdateInfo aclrtTaskUpdateInfo;
typedef struct aclrtUtilizationInfo aclrtUtilizationInfo;
typedef struct aclrtUuid aclrtUuid;

typedef int (*aclFinalizeCallbackFunc)(void *);
typedef int (*aclInitCallbackFunc)(const char *, size_t, void *);
typedef void *(*aclrtAllocatorAllocAdviseFunc)(void *, size_t, void *);
typedef void *(*aclrtAllocatorAllocFunc)(void *, size_t);
typedef void (*aclrtAllocatorFreeFunc)(void *, void *);
typedef void *(*aclrtAllocatorGetAddrFromBlockFunc)(void *);
typedef void (*aclrtCallback)(void *);
typedef void (*aclrtDeviceStateCallback)(int32_t, aclrtDeviceState, void *);
typedef int32_t (*aclrtDeviceTaskAbortCallback)(int32_t, aclrtDeviceTaskAbortStage, uint32_t,
						void *);
typedef void (*aclrtExceptionInfoCallback)(aclrtExceptionInfo *);
typedef void (*aclrtHostFunc)(void *);
typedef void (*aclrtOpExceptionCallback)(aclrtExceptionInfo *, void *);
typedef uint32_t (*aclrtSnapShotCallBack)(int32_t, void *);
typedef void (*aclrtStreamStateCallback)(aclrtStream, aclrtStreamState, void *);

enum {
	ACL_EVENT_SYNC = 0x1,
	ACL_EVENT_CAPTURE_STREAM_PROGRESS = 0x2,
	ACL_EVENT_TIME_LINE = 0x8,
	ACL_EVENT_DEVICE_USE_ONLY = 0x10,
	ACL_EVENT_EXTERNAL = 0x20,
	ACL_EVENT_IPC = 0x40,
};

enum {
	ACL_STREAM_FAST_LAUNCH = 0x1,
	ACL_STREAM_FAST_SYNC = 0x2,
	ACL_STREAM_PERSISTENT = 0x4,
	ACL_STREAM_HUGE = 0x8,
	ACL_STREAM_CPU_SCHEDULE = 0x10,
	ACL_STREAM_DEVICE_USE_ONLY = 0x20,
};

enum {
	ACL_CONTINUE_ON_FAILURE = 0,
	ACL_STOP_ON_FAILURE = 1,
};

enum {
	ACL_NOTIFY_DEFAULT = 0,
	ACL_NOTIFY_DEVICE_USE_ONLY = 1,
};

enum {
	ACL_STREAM_WAIT_VALUE_GEQ = 0,
	ACL_STREAM_WAIT_VALUE_EQ = 1,
	ACL_STREAM_WAIT_VALUE_AND = 2,
	ACL_STREAM_WAIT_VALUE_NOR = 3,
};

enum {
	ACL_MODEL_STREAM_FLAG_HEAD = 0,
	ACL_MODEL_STREAM_FLAG_DEFAULT = 0x7fffffff,
};

enum {
	ACL_HOST_REGISTER_MAPPED = 0,
	ACL_RT_HAC_TYPE_AIC = 2,
	ACL_RT_HAC_TYPE_AIV = 3,
};

enum {
	ACL_RT_IPC_MEM_EXPORT_FLAG_DEFAULT = 0,
	ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION = 1,
	ACL_RT_IPC_MEM_IMPORT_FLAG_DEFAULT = 0,
	ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS = 1,
};

enum {
	ACL_FORMAT_ND = 2,
};

enum {
	ACL_RT_BINARY_MAGIC_ELF_AICORE = 0x43554245,
	ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE = 0x41415246,
	ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE = 0x41494343,
};

typedef enum {
	ACL_DT_UNDEFINED = -1,
	ACL_FLOAT = 0,
	ACL_FLOAT16 = 1,
	ACL_INT8 = 2,
	ACL_INT32 = 3,
	ACL_UINT8 = 4,
	ACL_INT16 = 6,
	ACL_UINT16 = 7,
	ACL_UINT32 = 8,
	ACL_INT64 = 9,
	ACL_UINT64 = 10,
	ACL_DOUBLE = 11,
	ACL_BOOL = 12,
	ACL_STRING = 13,
	ACL_COMPLEX64 = 16,
	ACL_COMPLEX128 = 17,
	ACL_BF16 = 27,
	ACL_INT4 = 29,
	ACL_UINT1 = 30,
	ACL_COMPLEX32 = 33,
	ACL_HIFLOAT8 = 34,
	ACL_FLOAT8_E5M2 = 35,
	ACL_FLOAT8_E4M3FN = 36,
	ACL_FLOAT8_E8M0 = 37,
	ACL_FLOAT6_E3M2 = 38,
	ACL_FLOAT6_E2M3 = 39,
	ACL_FLOAT4_E2M1 = 40,
	ACL_FLOAT4_E1M2 = 41,
} aclDataType;

typedef enum {
	ACL_MEMCPY_HOST_TO_HOST = 0,
	ACL_MEMCPY_HOST_TO_DEVICE = 1,
	ACL_MEMCPY_DEVICE_TO_HOST = 2,
	ACL_MEMCPY_DEVICE_TO_DEVICE = 3,
	ACL_MEMCPY_DEFAULT = 4,
	ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE = 5,
	ACL_MEMCPY_INNER_DEVICE_TO_DEVICE = 6,
	ACL_MEMCPY_INTER_DEVICE_TO_DEVICE = 7,
} aclrtMemcpyKind;

typedef enum {
	ACL_MEM_MALLOC_HUGE_FIRST = 0,
	ACL_MEM_MALLOC_HUGE_ONLY = 1,
	ACL_MEM_MALLOC_NORMAL_ONLY = 2,
	ACL_MEM_MALLOC_HUGE_FIRST_P2P = 3,
	ACL_MEM_MALLOC_HUGE_ONLY_P2P = 4,
	ACL_MEM_MALLOC_NORMAL_ONLY_P2P = 5,
	ACL_MEM_MALLOC_HUGE1G_ONLY = 6,
	ACL_MEM_MALLOC_HUGE1G_ONLY_P2P = 7,
	ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100,
	ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000,
	ACL_MEM_ACCESS_USER_SPACE_READONLY = 0x100000,
} aclrtMemMallocPolicy;

typedef enum {
	ACL_EVENT_RECORDED_STATUS_NOT_READY = 0,
	ACL_EVENT_RECORDED_STATUS_COMPLETE = 1,
} aclrtEventRecordedStatus;

typedef enum {
	ACL_DEV_ATTR_AICPU_CORE_NUM = 1,
	ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
	ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
	ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
	ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE = 301,
	ACL_DEV_ATTR_L2_CACHE_SIZE = 302,
	ACL_DEV_ATTR_IS_VIRTUAL = 501,
	ACL_DEV_ATTR_NPU_ARCH = 601,
} aclrtDevAttr;

typedef enum {
	ACL_RT_THREAD_LEVEL = 0,
} aclrtLastErrLevel;

typedef enum {
	ACL_MODEL_RI_CAPTURE_MODE_GLOBAL = 0,
	ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL = 1,
	ACL_MODEL_RI_CAPTURE_MODE_RELAXED = 2,
} aclmdlRICaptureMode;

typedef enum {
	ACL_MODEL_RI_CAPTURE_STATUS_NONE = 0,
	ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE = 1,
	ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED = 2,
} aclmdlRICaptureStatus;

typedef enum {
	ACL_STREAM_ATTR_FAILURE_MODE = 1,
	ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK = 2,
	ACL_STREAM_ATTR_USER_CUSTOM_TAG = 3,
	ACL_STREAM_ATTR_CACHE_OP_INFO = 4,
	ACL_STREAM_ATTR_PRIORITY = 5,
} aclrtStreamAttr;

typedef union {
	uint64_t failureMode;
	uint32_t overflowSwitch;
	uint32_t userCustomTag;
	uint32_t cacheOpInfoSwitch;
	uint32_t reserve[4];
} aclrtStreamAttrValue;

typedef enum {
	ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD = 1,
	ACL_RT_BINARY_LOAD_OPT_MAGIC = 2,
	ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE = 3,
} aclrtBinaryLoadOptionType;

typedef enum {
	ACL_STREAM_STATUS_COMPLETE = 0,
	ACL_STREAM_STATUS_NOT_READY = 1,
} aclrtStreamStatus;

typedef enum {
	ACL_EVENT_STATUS_COMPLETE = 0,
	ACL_EVENT_STATUS_NOT_READY = 1,
} aclrtEventStatus;

typedef enum {
	ACL_DEVICE = 0,
	ACL_HOST = 1,
} aclrtRunMode;

typedef enum {
	ACL_CALLBACK_NO_BLOCK = 0,
	ACL_CALLBACK_BLOCK = 1,
} aclrtCallbackBlockType;

typedef enum {
	ACL_RT_CMO_TYPE_PREFETCH = 0,
	ACL_RT_CMO_TYPE_WRITEBACK = 1,
	ACL_RT_CMO_TYPE_INVALID = 2,
	ACL_RT_CMO_TYPE_FLUSH = 3,
} aclrtCmoType;

typedef enum {
	ACL_FUNC_ATTR_KERNEL_TYPE = 1,
	ACL_FUNC_ATTR_KERNEL_RATIO = 2,
	ACL_FUNC_ATTR_KERNEL_SCHED_MODE = 3,
} aclrtFuncAttribute;

typedef enum {
	ACL_KERNEL_TYPE_AICORE = 0,
	ACL_KERNEL_TYPE_CUBE = 1,
	ACL_KERNEL_TYPE_VECTOR = 2,
	ACL_KERNEL_TYPE_MIX = 3,
	ACL_KERNEL_TYPE_AICPU = 100,
} aclrtKernelType;

typedef enum {
	ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE = 1,
	ACL_RT_LAUNCH_KERNEL_ATTR_BLOCK_TASK_PREFETCH = 5,
	ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT = 7,
	ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT_US = 8,
} aclrtLaunchKernelAttrId;

typedef enum {
	ACL_DDR_MEM = 0,
	ACL_HBM_MEM = 1,
	ACL_DDR_MEM_HUGE = 2,
	ACL_DDR_MEM_NORMAL = 3,
	ACL_HBM_MEM_HUGE = 4,
	ACL_HBM_MEM_NORMAL = 5,
} aclrtMemAttr;

typedef enum {
	ACL_MEM_LOCATION_TYPE_HOST = 0,
	ACL_MEM_LOCATION_TYPE_DEVICE = 1,
	ACL_MEM_LOCATION_TYPE_UNREGISTERED = 2,
} aclrtMemLocationType;

typedef enum {
	ACL_MEM_HANDLE_TYPE_NONE = 0,
} aclrtMemHandleType;

typedef enum {
	ACL_MEM_ALLOCATION_TYPE_PINNED = 0,
} aclrtMemAllocationType;

typedef enum {
	ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM = 0,
	ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED = 1,
} aclrtMemGranularityOptions;

typedef union {
	uint32_t isLazyLoad;
	uint32_t magic;
	int32_t cpuKernelMode;
	uint32_t rsv[4];
} aclrtBinaryLoadOptionValue;

typedef struct {
	aclrtBinaryLoadOptionType type;
	aclrtBinaryLoadOptionValue value;
} aclrtBinaryLoadOption;

typedef struct {
	aclrtBinaryLoadOption *options;
	size_t numOpt;
} aclrtBinaryLoadOptions;

typedef struct {
	uint32_t addrOffset;
	uint32_t dataOffset;
} aclrtPlaceHolderInfo;

typedef struct {
	uint32_t x;
	uint32_t y;
	uint32_t z;
} dim3;

typedef struct {
	uint32_t timeoutLow;
	uint32_t timeoutHigh;
} aclrtTimeoutUs;

typedef union {
	uint8_t schemMode;
	uint8_t isBlockTaskPrefetch;
	uint16_t timeout;
	aclrtTimeoutUs timeoutUs;
	uint32_t rsv[4];
} aclrtLaunchKernelAttrValue;

typedef struct {
	aclrtLaunchKernelAttrId id;
	aclrtLaunchKernelAttrValue value;
} aclrtLaunchKernelAttr;

typedef struct {
	aclrtLaunchKernelAttr *attrs;
	size_t numAttrs;
} aclrtLaunchKernelCfg;

typedef struct {
	uint32_t id;
	aclrtMemLocationType type;
} aclrtMemLocation;

typedef struct {
	aclrtMemHandleType handleType;
	aclrtMemAllocationType allocationType;
	aclrtMemAttr memAttr;
	aclrtMemLocation location;
	uint64_t reserve;
} aclrtPhysicalMemProp;

typedef struct {
	aclrtMemLocation location;
	uint32_t pageSize;
	uint32_t rsv[4];
} aclrtPtrAttributes;

typedef struct {
	aclrtMemLocation dstLoc;
	aclrtMemLocation srcLoc;
	uint8_t rsv[16];
} aclrtMemcpyBatchAttr;

/* These three are passed by value, so their layout matters although nothing reads them. */
typedef struct {
	char reserved[64];
} aclrtIpcEventHandle;

typedef struct {
	cann_enum type;
	int32_t id;
} aclrtMemManagedLocation;

typedef struct {
	aclmdlRICondHandle handle;
	cann_enum type;
	uint32_t size;
	aclmdlRI *modelRIArray;
} aclmdlRICondTaskParams;

#endif
