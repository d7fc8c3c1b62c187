/* Captures, and models built by hand. */
#include "sim/acl/layer.h"

PASS(aclmdlRICaptureBegin, a0, rtStreamBeginCapture)
PASS(aclmdlRICaptureToModelRIBegin, a0 &&a1, rtStreamBeginCaptureToModel)
PASS(aclmdlRICaptureEnd, a0, rtStreamEndCapture)
FORWARD(aclmdlRICaptureGetInfo, a0 && (a1 || a2),
	rtStreamGetCaptureInfo(a0, a1 ? (int *)a1 : &(int){ 0 }, a2))
FORWARD(aclmdlRICaptureThreadExchangeMode, a0, rtThreadExchangeCaptureMode((int *)a0))
PASS(aclmdlRICaptureTaskGrpBegin, a0, rtsStreamBeginTaskGrp)
PASS(aclmdlRICaptureTaskGrpEnd, a0 &&a1, rtsStreamEndTaskGrp)
PASS(aclmdlRICaptureTaskUpdateBegin, a0 &&a1, rtsStreamBeginTaskUpdate)
PASS(aclmdlRICaptureTaskUpdateEnd, a0, rtsStreamEndTaskUpdate)
PASS(aclrtCacheLastTaskOpInfo, a0 &&a1, rtCacheLastTaskOpInfo)
PASS(aclrtCacheLastTaskExtendInfo, true, rtCacheLastTaskExtendInfo)

PASS(aclmdlRICondHandleCreate, a0 &&a3, rtModelCondHandleCreate)
PASS(aclmdlRICondHandleGetCondPtr, a0 &&a1, rtModelCondHandleGetCondPtr)
FORWARD(aclmdlRIAddCondTask, a1,
	rtStreamAddCondTask((rtCondTaskParams){ a0.handle, a0.type, a0.size, a0.modelRIArray }, a1,
			    a2))

PASS(aclmdlRIBuildBegin, a0, rtsModelCreate)
PASS(aclmdlRIBindStream, a0, rtsModelBindStream)
PASS(aclmdlRIUnbindStream, a0, rtsModelUnbindStream)
PASS(aclrtActiveStream, a0 &&a1, rtsActiveStream)
PASS(aclrtSwitchStream, a0 &&a2 &&a4 && !a5 && a6, rtsSwitchStream)
PASS(aclmdlRIEndTask, a0, rtEndGraph)
FORWARD(aclmdlRIBuildEnd, a0 && !a1, rtModelLoadComplete(a0))

FORWARD(aclmdlRIExecuteAsync, a0, rtModelExecute(a0, a1, 0))
PASS(aclmdlRIExecute, a0, rtsModelExecute)
PASS(aclmdlRIDestroy, a0, rtModelDestroy)
PASS(aclmdlRIDestroyRegisterCallback, true, rtModelDestroyRegisterCallback)
PASS(aclmdlRIDestroyUnregisterCallback, true, rtModelDestroyUnregisterCallback)
PASS(aclmdlRIGetId, a0 &&a1, rtModelGetId)
PASS(aclmdlRIGetStreams, true, rtModelGetStreams)
PASS(aclmdlRISetName, a0 &&a1, rtsModelSetName)
PASS(aclmdlRIGetName, a0 &&a2, rtsModelGetName)
PASS(aclmdlRIDebugJsonPrint, a0 &&a1, rtModelDebugJsonPrint)

PASS(aclrtCreateLabel, a0, rtsLabelCreate)
PASS(aclrtDestroyLabel, a0, rtsLabelDestroy)
PASS(aclrtSetLabel, a0 &&a1, rtsLabelSet)
PASS(aclrtCreateLabelList, a0 &&a2, rtsLabelSwitchListCreate)
PASS(aclrtDestroyLabelList, a0, rtsLabelSwitchListDestroy)
PASS(aclrtSwitchLabelByIndex, a0 &&a2 &&a3, rtsLabelSwitchByIndex)
