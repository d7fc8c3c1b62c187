/* The runtime's ABI, with the parts that only the simulator and its programs look into. */
#ifndef NPUINJECT_SIM_ABI_H
#define NPUINJECT_SIM_ABI_H

#include "cann/abi.h"

typedef uint16_t aclFloat16;
typedef void *rtCondHandle_t;
typedef cann_enum aclCannAttr;
typedef cann_enum aclrtErrorType;
typedef cann_enum aclrtMemAccessFlags;
typedef cann_enum aclrtRandomNumFuncType;
typedef cann_enum rtCondHandleFlag_t;
typedef cann_enum rtDeviceStatus;
typedef struct aclDataBuffer aclDataBuffer;
typedef struct aclrtUtilizationExtendInfo aclrtUtilizationExtendInfo;
typedef struct rtErrorInfo rtErrorInfo;

enum {
	ACL_ERROR_INVALID_FILE = 100003,
	ACL_ERROR_RT_SUB_ACLGRAPH_IS_CAPTURING = 107045,
};

enum {
	ACL_PKG_VERSION_MAX_SIZE = 128,
};

enum {
	ACL_CANN_ATTR_INF_NAN = 0,
	ACL_CANN_ATTR_BF16 = 1,
	ACL_CANN_ATTR_JIT_COMPILE = 2,
};

enum {
	ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV = 1,
	ACL_FEATURE_SYSTEM_MEMQ_EVENT_CROSS_DEV = 21,
};

enum {
	ACL_RT_DEVICE_STATUS_NORMAL = 0,
	ACL_RT_DEVICE_STATUS_ABNORMAL = 1,
};

enum {
	ACL_RT_NO_ERROR = 0,
};

struct aclrtErrorInfo {
	uint8_t tryRepair;
	uint8_t hasDetail;
	aclrtErrorType errorType;
	uint64_t padding[321];
};

struct aclrtUtilizationInfo {
	int32_t cubeUtilization;
	int32_t vectorUtilization;
	int32_t aicpuUtilization;
	int32_t memoryUtilization;
	aclrtUtilizationExtendInfo *utilizationExtend;
};

/* Memory, notifies and events that others reach */

enum {
	ACL_RT_MEM_ATTACH_GLOBAL = 1,
	ACL_MEM_LOCATION_TYPE_MANAGED = 3,
};

enum {
	ACL_RT_VMM_EXPORT_FLAG_DISABLE_PID_VALIDATION = 1,
	ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION = 2,
	ACL_RT_NOTIFY_IMPORT_FLAG_ENABLE_PEER_ACCESS = 2,
};

enum {
	ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT = 1,
	ACL_MEM_SHARE_HANDLE_TYPE_FABRIC = 2,
};

enum {
	ACL_RT_MEM_ACCESS_FLAGS_READ = 1,
	ACL_RT_MEM_ACCESS_FLAGS_READWRITE = 3,
};

struct aclrtMemAccessDesc {
	aclrtMemAccessFlags flags;
	aclrtMemLocation location;
	uint8_t rsv[12];
};

typedef struct {
	uint8_t data[128];
} aclrtMemFabricHandle;

typedef struct {
	char reserved[64];
} rtIpcEventHandle_t;

/* Branches in a model */

enum {
	ACL_RT_EQUAL = 0,
	ACL_RT_NOT_EQUAL = 1,
	ACL_RT_GREATER = 2,
	ACL_RT_GREATER_OR_EQUAL = 3,
	ACL_RT_LESS = 4,
	ACL_RT_LESS_OR_EQUAL = 5,
};

enum {
	ACL_RT_SWITCH_INT32 = 0,
	ACL_RT_SWITCH_INT64 = 1,
};

enum {
	ACL_MODEL_RI_COND_HANDLE_ASSIGN_DEFAULT = 1,
};

enum {
	ACL_MODEL_RI_COND_TYPE_IF = 0,
	ACL_MODEL_RI_COND_TYPE_WHILE = 1,
	ACL_MODEL_RI_COND_TYPE_SWITCH = 2,
};

/* Random numbers */

enum {
	ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK = 0,
	ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS = 1,
	ACL_RT_RANDOM_NUM_FUNC_TYPE_NORMAL_DIS = 2,
	ACL_RT_RANDOM_NUM_FUNC_TYPE_TRUNCATED_NORMAL_DIS = 3,
};

enum {
	RT_RANDOM_NUM_DATATYPE_INT32 = 0,
	RT_RANDOM_NUM_DATATYPE_INT64 = 1,
	RT_RANDOM_NUM_DATATYPE_UINT32 = 2,
	RT_RANDOM_NUM_DATATYPE_UINT64 = 3,
	RT_RANDOM_NUM_DATATYPE_BF16 = 4,
	RT_RANDOM_NUM_DATATYPE_FP16 = 5,
	RT_RANDOM_NUM_DATATYPE_FP32 = 6,
};

typedef struct {
	uint8_t isAddr;
	uint8_t valueOrAddr[8];
	uint8_t size;
	uint8_t rsv[6];
} aclrtRandomParaInfo;

typedef struct {
	aclrtRandomParaInfo dropoutRation;
} aclrtDropoutBitmaskInfo;

typedef struct {
	aclrtRandomParaInfo min;
	aclrtRandomParaInfo max;
} aclrtUniformDisInfo;

typedef struct {
	aclrtRandomParaInfo mean;
	aclrtRandomParaInfo stddev;
} aclrtNormalDisInfo;

/* CANN gives this union no name. */
typedef union {
	aclrtDropoutBitmaskInfo dropoutBitmaskInfo;
	aclrtUniformDisInfo uniformDisInfo;
	aclrtNormalDisInfo normalDisInfo;
} cann_random_parameters;

typedef struct {
	aclrtRandomNumFuncType funcType;
	cann_random_parameters paramInfo;
} aclrtRandomNumFuncParaInfo;

struct aclrtRandomNumTaskInfo {
	aclDataType dataType;
	aclrtRandomNumFuncParaInfo randomNumFuncParaInfo;
	void *randomParaAddr;
	void *randomResultAddr;
	void *randomCounterAddr;
	aclrtRandomParaInfo randomSeed;
	aclrtRandomParaInfo randomNum;
	uint8_t rsv[8];
};

#ifdef __cplusplus
extern "C" {
#endif

#define ENTRY(type, name, parameters) __attribute__((visibility("default"))) type name parameters;
#include "sim/unwrapped.def"

#ifdef __cplusplus
}
#endif

#endif
