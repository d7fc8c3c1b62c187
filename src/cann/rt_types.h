/* Types and constants of the runtime's rt layer, under CANN's own names. */
#ifndef NPUINJECT_CANN_RT_TYPES_H
#define NPUINJECT_CANN_RT_TYPES_H

#include "cann/acl_types.h"

typedef int32_t rtError_t;
typedef uint32_t rtMemType_t;

typedef void *rtArgsHandle;
typedef void *rtBinHandle;
typedef void *rtCmoDesc_t;
typedef void *rtContext_t;
typedef void *rtDrvMemHandle;
typedef void *rtDvppGrp_t;
typedef void *rtEvent_t;
typedef void *rtFuncHandle;
typedef void *rtLabel_t;
typedef void *rtLaunchArgsHandle;
typedef void *rtMemHandle;
typedef void *rtMemPool_t;
typedef void *rtMemcpyDesc_t;
typedef void *rtModel_t;
typedef void *rtNotify_t;
typedef void *rtParaHandle;
typedef void *rtStream_t;
typedef void *rtTaskGrp_t;
typedef void *rtTask_t;

/* Enumerations that are only passed along. */
typedef cann_enum rtBinaryMetaType;
typedef cann_enum rtClearStep_t;
typedef cann_enum rtCmoOpCode;
typedef cann_enum rtCmoOpCode_t;
typedef cann_enum rtCondition_t;
typedef cann_enum rtDataType_t;
typedef cann_enum rtDevAttr;
typedef cann_enum rtDevResLimitType_t;
typedef cann_enum rtDrvMemGranularityOptions;
typedef cann_enum rtDrvMemHandleType;
typedef cann_enum rtEventRecordStatus;
typedef cann_enum rtEventWaitStatus_t;
typedef cann_enum rtFloatOverflowMode_t;
typedef cann_enum rtFuncAttribute;
typedef cann_enum rtFunctionMetaType;
typedef cann_enum rtHacType;
typedef cann_enum rtHostMemMapCapability;
typedef cann_enum rtHostRegisterType;
typedef cann_enum rtLastErrLevel_t;
typedef cann_enum rtMallocAdvise;
typedef cann_enum rtMallocPolicy;
typedef cann_enum rtMemInfoType;
typedef cann_enum rtMemInfoType_t;
typedef cann_enum rtMemLinkType;
typedef cann_enum rtMemManagedRangeAttribute;
typedef cann_enum rtMemPoolAttr;
typedef cann_enum rtMemRequestFeature_t;
typedef cann_enum rtMemSharedHandleType;
typedef cann_enum rtMemcpyKind;
typedef cann_enum rtRecudeKind_t;
typedef cann_enum rtStreamAttr;
typedef cann_enum rtStreamCaptureMode;
typedef cann_enum rtStreamCaptureStatus;
typedef cann_enum rtSwitchDataType_t;
typedef cann_enum rtStreamState;

/* Structures that are only pointed at. */
typedef struct rtBarrierTaskInfo_t rtBarrierTaskInfo_t;
typedef struct rtCmoTaskCfg_t rtCmoTaskCfg_t;
typedef struct rtCmoTaskInfo_t rtCmoTaskInfo_t;
typedef struct rtDvppCfg_t rtDvppCfg_t;
typedef struct rtExceptionInfo rtExceptionInfo_t;
typedef struct rtFreeHostSharedMemoryIn rtFreeHostSharedMemoryIn;
typedef struct rtKernelLaunchCfg_t rtKernelLaunchCfg_t;
typedef struct rtLoadBinaryConfig_t rtLoadBinaryConfig_t;
typedef struct rtMallocConfig_t rtMallocConfig_t;
typedef struct rtMallocHostSharedMemoryIn rtMallocHostSharedMemoryIn;
typedef struct rtMallocHostSharedMemoryOut rtMallocHostSharedMemoryOut;
typedef struct rtMdlTaskUpdateInfo_t rtMdlTaskUpdateInfo_t;
typedef struct rtMemAccessDesc rtMemAccessDesc;
typedef struct rtMemInfo_t rtMemInfo_t;
typedef struct rtMemLocation rtMemLocation;
typedef struct rtMemPoolProps rtMemPoolProps;
typedef struct rtMemUsageInfo_t rtMemUsageInfo_t;
typedef struct rtMemcpyBatchAttr rtMemcpyBatchAttr;
typedef struct rtMemcpyConfig_t rtMemcpyConfig_t;
typedef struct rtPointerAttributes_t rtPointerAttributes_t;
typedef struct rtPtrAttributes_t rtPtrAttributes_t;
typedef struct rtRandomNumTaskInfo_t rtRandomNumTaskInfo_t;
typedef struct rtReduceInfo_t rtReduceInfo_t;
typedef struct rtServerPid rtServerPid;
typedef struct rtSmDesc_t rtSmDesc_t;
typedef union rtStreamAttrValue_t rtStreamAttrValue_t;
typedef struct rtTaskCfgInfo_t rtTaskCfgInfo_t;
typedef struct rtTaskDesc_t rtTaskDesc_t;
typedef struct rtTaskUpdateCfg_t rtTaskUpdateCfg_t;
typedef struct rtUuid_t rtUuid_t;

typedef void (*rtCallback_t)(void *);
typedef int32_t (*rtKernelLaunchFillFunc)(void *, uint32_t);
typedef void (*rtOpExceptionCallback)(rtExceptionInfo_t *, void *);
typedef void (*rtStreamStateCallback)(rtStream_t, bool);
typedef void (*rtTaskFailCallback)(rtExceptionInfo_t *);
typedef void (*rtsStreamStateCallback)(rtStream_t, rtStreamState, void *);

enum {
	RT_STREAM_PERSISTENT = 0x1,
	RT_STREAM_FORCE_COPY = 0x2,
	RT_STREAM_HUGE = 0x4,
	RT_STREAM_AICPU = 0x8,
	RT_STREAM_FORBIDDEN_DEFAULT = 0x10,
	RT_STREAM_FAST_LAUNCH = 0x200,
	RT_STREAM_FAST_SYNC = 0x400,
	RT_STREAM_CP_PROCESS_USE = 0x800,
};

enum {
	RT_EVENT_DDSYNC = 0x4,
};

enum {
	RT_DEV_BINARY_MAGIC_ELF = 0x43554245,
	RT_DEV_BINARY_MAGIC_ELF_AICPU = 0x41415243,
	RT_DEV_BINARY_MAGIC_ELF_AIVEC = 0x41415246,
	RT_DEV_BINARY_MAGIC_ELF_AICUBE = 0x41494343,
};

enum {
	RT_MEMORY_DEFAULT = 0x0,
	RT_MEMORY_HBM = 0x2,
	RT_MEMORY_POLICY_HUGE_PAGE_FIRST = 0x400,
	RT_MEMORY_POLICY_HUGE_PAGE_ONLY = 0x800,
	RT_MEMORY_POLICY_DEFAULT_PAGE_ONLY = 0x1000,
	RT_MEMORY_POLICY_HUGE_PAGE_FIRST_P2P = 0x2000,
	RT_MEMORY_POLICY_HUGE_PAGE_ONLY_P2P = 0x4000,
	RT_MEMORY_POLICY_DEFAULT_PAGE_ONLY_P2P = 0x8000,
	RT_MEMORY_POLICY_HUGE1G_PAGE_ONLY = 0x10000,
	RT_MEMORY_POLICY_HUGE1G_PAGE_ONLY_P2P = 0x20000,
};

typedef enum {
	RT_EVENT_INIT = 0,
	RT_EVENT_RECORDED = 1,
} rtEventStatus_t;

typedef enum {
	RT_MEMCPY_HOST_TO_HOST = 0,
	RT_MEMCPY_HOST_TO_DEVICE = 1,
	RT_MEMCPY_DEVICE_TO_HOST = 2,
	RT_MEMCPY_DEVICE_TO_DEVICE = 3,
	RT_MEMCPY_MANAGED = 4,
	RT_MEMCPY_ADDR_DEVICE_TO_DEVICE = 5,
	RT_MEMCPY_HOST_TO_DEVICE_EX = 6,
	RT_MEMCPY_DEVICE_TO_HOST_EX = 7,
	RT_MEMCPY_DEFAULT = 8,
} rtMemcpyKind_t;

typedef enum {
	RT_GNL_CTRL_TYPE_MEMCPY_ASYNC_CFG = 0,
	RT_GNL_CTRL_TYPE_REDUCE_ASYNC_CFG = 1,
	RT_GNL_CTRL_TYPE_FFTS_PLUS_FLAG = 2,
	RT_GNL_CTRL_TYPE_FFTS_PLUS = 3,
	RT_GNL_CTRL_TYPE_STARS_TSK = 6,
	RT_GNL_CTRL_TYPE_CMO_TSK = 9,
	RT_GNL_CTRL_TYPE_BARRIER_TSK = 10,
	RT_GNL_CTRL_TYPE_STARS_TSK_FLAG = 11,
	RT_GNL_CTRL_TYPE_MULTIPLE_TSK = 13,
} rtGeneralCtrlType_t;

typedef struct {
	uint32_t magic;
	uint32_t version;
	const void *data;
	uint64_t length;
} rtDevBinary_t;

typedef struct {
	uint32_t addrOffset;
	uint32_t dataOffset;
} rtHostInputInfo_t;

typedef struct {
	uint32_t addrOffset;
	uint32_t dataOffset;
} rtPlaceHolderInfo_t;

typedef struct {
	void *args;
	rtHostInputInfo_t *hostInputInfoPtr;
	uint32_t argsSize;
	uint32_t tilingAddrOffset;
	uint32_t tilingDataOffset;
	uint16_t hostInputInfoNum;
	uint8_t hasTiling;
	uint8_t isNoNeedH2DCopy;
	uint8_t reserved[4];
} rtArgsEx_t;

typedef struct {
	void *args;
	rtHostInputInfo_t *hostInputInfoPtr;
	rtHostInputInfo_t *kernelOffsetInfoPtr;
	uint32_t argsSize;
	uint16_t hostInputInfoNum;
	uint16_t kernelOffsetInfoNum;
	uint32_t soNameAddrOffset;
	uint32_t kernelNameAddrOffset;
	bool isNoNeedH2DCopy;
	uint16_t timeout;
	uint8_t reserved;
} rtAicpuArgsEx_t;

typedef struct {
	rtAicpuArgsEx_t baseArgs;
	size_t cpuParamHeadOffset;
	uint32_t rsv[4];
} rtCpuKernelArgs_t;

typedef struct {
	const char *soName;
	const char *kernelName;
	const char *opName;
} rtKernelLaunchNames_t;

typedef struct {
	uint16_t kfcArgsFmtOffset;
	uint16_t soNameAddrOffset;
	uint16_t kernelNameAddrOffset;
	uint16_t rev;
} rtAicpuArgs_t;

typedef struct {
	void *args;
	rtHostInputInfo_t *hostInputInfoPtr;
	uint32_t argsSize;
	uint16_t hostInputInfoNum;
	uint8_t aicpuNum;
	uint8_t isNoNeedH2DCopy;
	rtAicpuArgs_t aicpuArgs[1];
} rtFusionArgsEx_t;

typedef enum {
	RT_LAUNCH_ATTRIBUTE_BLOCKDIM = 0,
} rtLaunchAttributeId_t;

typedef union {
	uint32_t blockDim;
	uint32_t padding[2];
} rtLaunchAttributeValue_t;

typedef struct {
	rtLaunchAttributeId_t id;
	rtLaunchAttributeValue_t value;
} rtLaunchAttribute_t;

typedef struct {
	rtLaunchAttribute_t *attrs;
	uint32_t numAttrs;
} rtLaunchConfig_t;

typedef enum {
	RT_FUSION_HCOM_CPU = 0,
	RT_FUSION_AICPU = 1,
	RT_FUSION_AICORE = 2,
	RT_FUSION_CCU = 3,
} rtFusionType_t;

typedef struct {
	void *hdl;
	uint64_t tilingKey;
	rtLaunchConfig_t *config;
	void *stubFunc;
} rtAicoreFusionInfo_t;

typedef union {
	rtAicoreFusionInfo_t aicoreInfo;
	uint8_t padding[968];
} rtFusionSubTask_t;

typedef struct {
	rtFusionType_t type;
	rtFusionSubTask_t task;
} rtFusionSubTaskInfo_t;

typedef struct {
	uint32_t subTaskNum;
	rtFusionSubTaskInfo_t subTask[2];
} rtFunsionTaskInfo_t;

typedef struct {
	void *infoAddr;
	uint32_t atomicIndex;
} rtArgsSizeInfo_t;

typedef enum {
	RT_EXCEPTION_INVALID = 0,
	RT_EXCEPTION_FFTS_PLUS = 1,
	RT_EXCEPTION_AICORE = 2,
	RT_EXCEPTION_AICPU = 6,
} rtExceptionExpandType_t;

typedef struct {
	uint32_t binSize;
	rtBinHandle bin;
	uint32_t kernelNameSize;
	const char *kernelName;
	uint8_t padding[16];
} rtExceptionKernelInfo_t;

typedef struct {
	uint32_t argsize;
	void *argAddr;
	rtArgsSizeInfo_t sizeInfo;
	rtExceptionKernelInfo_t exceptionKernelInfo;
} rtExceptionArgsInfo_t;

typedef struct {
	rtExceptionArgsInfo_t exceptionArgs;
} rtAicoreExDetailInfo_t;

typedef struct {
	rtFuncHandle funcHandle;
	const char *soName;
	const char *functionName;
	const char *kernelName;
	void *argAddr;
	uint32_t argsize;
} rtAicpuExDetailInfo_t;

/* CANN gives this union no name. */
typedef union {
	rtAicoreExDetailInfo_t aicoreInfo;
	rtAicpuExDetailInfo_t aicpuInfo;
	uint8_t padding[2080];
} cann_exception_detail;

typedef struct {
	rtExceptionExpandType_t type;
	cann_exception_detail u;
} rtExceptionExpandInfo_t;

struct rtExceptionInfo {
	uint32_t taskid;
	uint32_t streamid;
	uint32_t tid;
	uint32_t deviceid;
	uint32_t retcode;
	rtExceptionExpandInfo_t expandInfo;
};

typedef struct {
	void *dst;
	void *src;
	uint64_t dstPitch;
	uint64_t srcPitch;
	uint64_t width;
	uint64_t height;
	rtMemcpyKind kind;
} rtMemcpy2DParams_t;

typedef enum {
	RT_STREAM_CREATE_ATTR_FLAGS = 1,
	RT_STREAM_CREATE_ATTR_PRIORITY = 2,
} rtStreamCreateAttrId;

typedef union {
	uint32_t flags;
	uint32_t priority;
	uint32_t rsv[4];
} rtStreamCreateAttrValue_t;

typedef struct {
	rtStreamCreateAttrId id;
	rtStreamCreateAttrValue_t value;
} rtStreamCreateAttr_t;

typedef struct {
	rtStreamCreateAttr_t *attrs;
	size_t numAttrs;
} rtStreamCreateConfig_t;

typedef struct {
	uint32_t x;
	uint32_t y;
	uint32_t z;
} rtDim3;

typedef struct {
	uint32_t side;
	uint32_t devid;
	uint32_t module_id;
	uint32_t pg_type;
	uint32_t mem_type;
	uint64_t reserve;
} rtDrvMemProp_t;

typedef struct __attribute__((packed)) {
	uint8_t padding[24];
	uint16_t totalContextNum;
	uint16_t readyContextNum;
	uint8_t padding2[36];
} rtFftsPlusSqe_t;

typedef struct __attribute__((packed)) {
	const rtFftsPlusSqe_t *fftsPlusSqe;
	const void *descBuf;
	size_t descBufLen;
	uint8_t padding[24];
	uint32_t descAddrType;
	uint8_t padding2[12];
} rtFftsPlusTaskInfo_t;

enum {
	RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_HOST = 0,
	RT_FFTS_PLUS_CTX_DESC_ADDR_TYPE_DEVICE = 1,
	RT_CTX_TYPE_WRITE_VALUE_RDMA = 0x805,
};

typedef struct __attribute__((packed)) {
	uint16_t contextType;
	uint8_t padding[78];
	uint32_t writeAddressBaseL;
	uint8_t padding2[12]; /* starts with 17 more bits of the address */
	uint32_t writeValue[4];
	uint32_t res12[4];
} rtFftsPlusWriteValueCtx_t;

typedef struct {
	uint8_t dieId;
	uint8_t missionId;
	uint16_t timeout;
	uint16_t instStartId;
	uint16_t instCnt;
	uint32_t key;
	uint32_t argSize;
	uint64_t args[13];
} rtCcuTaskInfo_t;

typedef struct {
	uint32_t taskNum;
	rtTaskDesc_t *taskDesc;
} rtMultipleTaskInfo_t;

/* These two are passed by value, so their layout matters although nothing reads them. */
typedef struct {
	cann_enum type;
	int32_t id;
} rtMemManagedLocation;

typedef struct {
	void *handle;
	cann_enum type;
	uint32_t size;
	rtModel_t *modelRIArray;
} rtCondTaskParams;

#endif
