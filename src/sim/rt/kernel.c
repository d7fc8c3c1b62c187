/* A kernel's turn on the device. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "sim/device/process.h"
#include "sim/rt/allocation.h"
#include "sim/rt/graph.h"
#include "sim/rt/launch.h"

enum {
	DISPATCH_NS = 1500,
	/* On the wall clock. Until then the device's other streams wait, so that runs repeat. */
	PATIENCE_MS = 200,
};

static const char *const fault_texts[] = {
	[FAULT_ADDRESS] = "touched memory that is not this device's",
	[FAULT_ALIGNMENT] = "made an unaligned access",
	[FAULT_DMA] = "asked for a DMA of a bad size or offset",
	[FAULT_INSTRUCTION] = "ran a bad instruction",
	[FAULT_RESULT] = "returned an error",
	[FAULT_NO_SYMBOL] = "is not in its library",
	[FAULT_LOST] = "lost its device process",
};

static const struct {
	int exception, timeout;
} codes[] = {
	[ON_CUBE] = { ACL_ERROR_RT_AICORE_EXCEPTION, ACL_ERROR_RT_AICORE_TIMEOUT },
	[ON_VECTOR] = { ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, ACL_ERROR_RT_VECTOR_CORE_TIMEOUT },
	[ON_CPU] = { ACL_ERROR_RT_AICPU_EXCEPTION, ACL_ERROR_RT_AICPU_TIMEOUT },
};

static int fail(const struct kernel_task *kernel, struct outcome outcome)
{
	say("kernel %s, block %u, %s (%#" PRIx64 ")", kernel->name, outcome.block,
	    fault_texts[outcome.fault], outcome.address);
	return codes[kernel->kind].exception;
}

static void count_accesses(struct kernel_task *kernel, struct mailbox *mailbox)
{
	struct l2 *l2 = &kernel->task.stream->context->device->l2;

	for (uint32_t at = 0; at < MIN_OF(mailbox->access_count, MAX_ACCESSES); at++)
		l2_access(l2, mailbox->accesses[at].range, mailbox->accesses[at].write,
			  &kernel->traffic);
	mailbox->access_count = 0;
}

/* False when the kernel had to be stopped. */
static bool attend(struct kernel_task *kernel, struct mailbox *mailbox)
{
	uint64_t began = clock_ns(CLOCK_MONOTONIC);

	for (;;) {
		uint64_t spent;
		enum turn turn;

		runtime_unlock();
		turn = process_wait();
		runtime_lock();
		if (turn != TURN_CORE)
			count_accesses(kernel, mailbox);
		if (turn == TURN_HOST)
			return true;
		if (turn != TURN_CORE)
			mailbox_pass(mailbox, TURN_CORE);

		spent = clock_ns(CLOCK_MONOTONIC) - began;
		if (stream_is_doomed(kernel->task.stream) ||
		    (kernel->limit_ns && spent > kernel->limit_ns))
			return false;
		if (turn == TURN_WAIT || spent > PATIENCE_MS * NS_PER_MS)
			engine_step_aside(&kernel->task);
	}
}

/* Every launch has its arguments on the device. Most get them only now, when someone may look. */
static void *device_args(struct kernel_task *kernel)
{
	if (kernel->args_address || !kernel->args_size)
		return (void *)kernel->args_address;
	if (!kernel->args_copy && !runtime_block_new(kernel->task.stream->context->device,
						     kernel->args_size, &kernel->args_copy))
		memory_write(kernel->args_copy, kernel->args, kernel->args_size);
	return (void *)kernel->args_copy;
}

static int execute(struct kernel_task *kernel, uint64_t *ns)
{
	struct job job = {
		.halves = { kernel->halves[0], kernel->halves[1] },
		.has_result = kernel->kind == ON_CPU,
		.device = kernel->task.stream->context->device->id,
		.blocks = kernel->blocks,
		.tick_ns = settings.chip.series->tick_ns,
		.start_ns = kernel->task.start_ns + DISPATCH_NS,
	};
	struct mailbox *mailbox;

	memcpy(job.parameters, kernel->args, MIN_OF(kernel->args_size, sizeof(job.parameters)));
	if (kernel->halves[0].entry == MISSING_ENTRY)
		return fail(kernel, (struct outcome){ .fault = FAULT_NO_SYMBOL });
	if (kernel->kind == ON_CPU)
		job.parameters[0] = (uintptr_t)device_args(kernel) + kernel->cpu_args_offset;
	if (!handle_check(HANDLE_FUNCTION, kernel->function))
		job.launch = kernel->function->runs++;
	mailbox = process_start(&job);
	if (!mailbox)
		return fail(kernel, (struct outcome){ .fault = FAULT_LOST });
	if (!attend(kernel, mailbox)) {
		process_kill();
		if (stream_is_doomed(kernel->task.stream))
			return ACL_ERROR_RT_STREAM_ABORT;
		*ns += kernel->limit_ns;
		return codes[kernel->kind].timeout;
	}
	*ns += mailbox->outcome.work_ns + traffic_ns(&kernel->traffic);
	return mailbox->outcome.fault ? fail(kernel, mailbox->outcome) : 0;
}

/* Bell-shaped, and the same for the same seed and the same place on the same stream. */
static uint64_t add_noise(const struct task *task, uint64_t ns)
{
	uint64_t state = hash_term(settings.seed, 0) +
			 hash_term(task->stream->context->device->id, 1) +
			 hash_term(task->stream->id, 2) + hash_term(task->id, 3);
	double deviations = -6;

	if (!settings.noise_percent)
		return ns;
	if (task->is_held)
		state += hash_term(task->stream->model->replays, 4);
	for (size_t at = 0; at < 12; at++)
		deviations += (double)hash_term(state, at) / 0x1p64;
	return (uint64_t)MAX_OF(0, (double)ns *
					   (1 + deviations * (double)settings.noise_percent / 100));
}

static int run(struct task *task)
{
	struct kernel_task *kernel = (struct kernel_task *)task;
	uint64_t ns = DISPATCH_NS;
	int result = 0;

	kernel->traffic = (struct traffic){ 0 };
	if (kernel->args_address &&
	    !memory_read(kernel->args, kernel->args_address, kernel->args_size)) {
		memset(kernel->args, 0, kernel->args_size);
		if (kernel->halves[0].entry)
			result = fail(kernel, (struct outcome){ FAULT_ADDRESS,
								.address = kernel->args_address });
	}
	if (kernel->halves[0].entry && !result)
		result = execute(kernel, &ns);
	if (result && result != ACL_ERROR_RT_STREAM_ABORT)
		task->stream->context->device->abnormal = true;
	task->end_ns += add_noise(task, ns);
	return result;
}

static void describe(const struct task *task, FILE *line)
{
	const struct kernel_task *kernel = (const struct kernel_task *)task;

	log_text(line, "kernel", kernel->name);
	fprintf(line,
		",\"tiling_key\":%" PRIu64
		",\"blocks\":%u,\"executed\":%s,\"l2_hit_bytes\":%" PRIu64
		",\"l2_miss_bytes\":%" PRIu64,
		kernel->tiling_key, kernel->blocks, kernel->halves[0].entry ? "true" : "false",
		kernel->traffic.hit_bytes, kernel->traffic.miss_bytes);
	log_bytes(line, "args", kernel->args, kernel->args_size);
	describe_exception_info(&kernel->exception_info, line);
}

static void release(struct task *task)
{
	runtime_block_free(((struct kernel_task *)task)->args_copy);
}

static void explain_on_cpu(struct kernel_task *kernel, rtAicpuExDetailInfo_t *info)
{
	*info = (rtAicpuExDetailInfo_t){ .kernelName = kernel->name,
					 .argAddr = device_args(kernel),
					 .argsize = kernel->args_size };
	if (handle_check(HANDLE_FUNCTION, kernel->function))
		return;
	info->funcHandle = kernel->function;
	info->soName = kernel->function->cpu.library;
	info->functionName = kernel->function->cpu.symbol;
}

static void explain(struct task *task, rtExceptionInfo_t *info)
{
	struct kernel_task *kernel = (struct kernel_task *)task;
	const struct function *function = kernel->function;
	rtExceptionArgsInfo_t *args = &info->expandInfo.u.aicoreInfo.exceptionArgs;
	const char *symbol;

	if (kernel->kind == ON_CPU) {
		info->expandInfo.type = RT_EXCEPTION_AICPU;
		explain_on_cpu(kernel, &info->expandInfo.u.aicpuInfo);
		return;
	}
	info->expandInfo.type = RT_EXCEPTION_AICORE;
	args->argsize = kernel->args_size;
	args->argAddr = device_args(kernel);
	args->sizeInfo = kernel->exception_info;
	if (handle_check(HANDLE_FUNCTION, function))
		return;
	/* That of a mix kernel keeps its suffix. */
	symbol = function->kernel->symbols[0].name;
	args->exceptionKernelInfo = (rtExceptionKernelInfo_t){
		.binSize = (uint32_t)function->binary->size,
		.bin = function->binary,
		.kernelNameSize = (uint32_t)strlen(symbol),
		.kernelName = symbol,
	};
}

const struct task_type kernel_type = { "kernel", NULL, run, describe, release, explain };
const struct task_type fusion_type = { "fusion", NULL, run, describe, release, NULL };
