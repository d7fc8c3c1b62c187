/*
 * A stream halts at a task that fails, until the host reclaims it. Whichever thread does that runs
 * the callbacks: one that synchronizes or queries, or else the runtime's own, which looks each
 * second.
 */

#include "sim/rt/binary.h"
#include "sim/rt/stream.h"

static struct named_callback *modules;

rtError_t sim_rtRegTaskFailCallbackByModule(const char *name, rtTaskFailCallback callback)
{
	struct named_callback *module;

	REQUIRE(name);
	module = callback_named(&modules, name);
	REQUIRE_MEMORY(module);
	module->on_failure = callback;
	return 0;
}

rtError_t sim_rtBinarySetExceptionCallback(rtBinHandle handle, rtOpExceptionCallback callback,
					   void *argument)
{
	struct binary *binary = handle;

	TRY(handle_check(HANDLE_BINARY, binary));
	REQUIRE(callback);
	binary->on_exception = callback;
	binary->exception_argument = argument;
	return 0;
}

rtError_t sim_rtGetFuncHandleFromExceptionInfo(const rtExceptionInfo_t *info,
					       rtFuncHandle *function)
{
	const rtExceptionKernelInfo_t *kernel;

	REQUIRE(info && function);
	*function = NULL;
	if (info->expandInfo.type == RT_EXCEPTION_AICPU) {
		*function = info->expandInfo.u.aicpuInfo.funcHandle;
		return handle_check(HANDLE_FUNCTION, *function);
	}
	REQUIRE(info->expandInfo.type == RT_EXCEPTION_AICORE);
	kernel = &info->expandInfo.u.aicoreInfo.exceptionArgs.exceptionKernelInfo;
	TRY(handle_check(HANDLE_BINARY, kernel->bin));
	REQUIRE(kernel->kernelName);
	*function = function_with_symbol(kernel->bin, kernel->kernelName);
	REQUIRE(*function);
	return 0;
}

void identify_failure(struct task *task, rtExceptionInfo_t *info)
{
	info->taskid = task->id;
	info->streamid = (uint32_t)task->stream->id;
	if (task->type->explain)
		task->type->explain(task, info);
}

static void call_back(struct task *task)
{
	rtExceptionInfo_t info = {
		.tid = (uint32_t)task->tid,
		.deviceid = (uint32_t)task->stream->context->device->id,
		.retcode = (uint32_t)task->result,
	};
	rtFuncHandle function;

	identify_failure(task, &info);
	for (const struct named_callback *module = modules; module; module = module->next) {
		rtTaskFailCallback callback = module->on_failure;

		if (callback)
			UNLOCKED(callback(&info));
	}
	if (!sim_rtGetFuncHandleFromExceptionInfo(&info, &function)) {
		const struct binary *binary = ((struct function *)function)->binary;
		rtOpExceptionCallback callback = binary->on_exception;
		void *argument = binary->exception_argument;

		if (callback)
			UNLOCKED(callback(&info, argument));
	}
}

bool stream_reclaim(struct stream *stream)
{
	struct task *task = stream->halted_at;

	if (!task || stream->reclaimer)
		return false;
	if (back_end_has_ended)
		say_once("the real runtime reads freed memory to report a failure this late in the "
			 "exit");
	stream->reclaimer = &this_thread;
	call_back(task);
	stream->reclaimer = NULL;
	stream->halted_at = NULL;
	stream_finish(task);
	announce_progress();
	engine_kick();
	return true;
}

bool reclaim_device(struct device *device)
{
	struct stream *stream;

	TAILQ_FOREACH(stream, &device->streams, link)
		if (stream_reclaim(stream))
			return true;
	return false;
}
