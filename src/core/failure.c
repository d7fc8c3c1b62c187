#include "core/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cann/calls.h"
#include "cann/real.h"
#include "core/entry.h"
#include "core/finding.h"
#include "core/kernels.h"
#include "core/streams.h"
#include "core/wreck.h"
#include "trace/standing_words.h"

enum {
	/* Each explanation reads the trace, and one fault often brings a thousand more. */
	MOST_EXPLAINED = 16,
};

static const char *error_in_words(uint32_t code)
{
	static const struct {
		uint32_t code;
		const char *words;
	} errors[] = {
		{ 107019, "a wait timed out" },
		{ 107020, "a task timed out" },
		{ 507001, "the task scheduler failed" },
		{ 507010, "the task scheduler stopped answering" },
		{ 507011, "a graph failed" },
		{ 507013, "a copy failed" },
		{ 507014, "AI core timeout" },
		{ 507015, "AI core exception" },
		{ 507016, "AI core trap" },
		{ 507017, "AI CPU timeout" },
		{ 507018, "AI CPU exception" },
		{ 507034, "vector core timeout" },
		{ 507035, "vector core exception" },
		{ 507036, "vector core trap" },
		{ 507042, "AI core read out of bounds" },
		{ 507043, "AI core write out of bounds" },
		{ 507044, "vector core read out of bounds" },
		{ 507045, "vector core write out of bounds" },
		{ 507048, "FFTS+ timeout" },
		{ 507049, "FFTS+ exception" },
		{ 507050, "FFTS+ trap" },
		{ 507053, "uncorrectable error in device memory" },
		{ 507054, "multi-bit ECC error in device memory" },
		{ 507055, "suspected error in device memory" },
		{ 507056, "a link between devices failed" },
		{ 507057, "suspected error on another device" },
		{ 507901, "the connection to the device was lost" },
		{ 507904, "a collective failed, and so did its retry" },
		{ 507915, "CCU timeout" },
		{ 507916, "CCU exception" },
	};

	for (size_t at = 0; at < ARRAY_SIZE(errors); at++)
		if (errors[at].code == code)
			return errors[at].words;
	return "a task failed";
}

/* NULL for the runtime's own streams, such as those that a graph runs on. */
static struct stream *stream_of(const rtExceptionInfo_t *failure)
{
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->alive && (uint32_t)stream->runtime_id == failure->streamid &&
		    (uint32_t)stream->context->device == failure->deviceid)
			return stream;
	return NULL;
}

static struct kernel *kernel_of(const rtExceptionExpandInfo_t *detail)
{
	const rtExceptionKernelInfo_t *core =
		&detail->u.aicoreInfo.exceptionArgs.exceptionKernelInfo;
	const rtAicpuExDetailInfo_t *cpu = &detail->u.aicpuInfo;
	struct kernel *kernel;

	if (detail->type == RT_EXCEPTION_AICORE)
		return core->kernelName ? kernel_in_binary(core->bin, core->kernelName) : NULL;
	if (detail->type != RT_EXCEPTION_AICPU)
		return NULL;
	kernel = kernel_find(&(struct kernel_ref){ .handle = cpu->funcHandle });
	return kernel || !cpu->kernelName ? kernel : kernel_in_binary(NULL, cpu->kernelName);
}

/*
 * The task's id is in the trace only when stacks or times are. Without it the launch is known only
 * if no other of that kernel could have been running.
 */
static const struct act *find_launch(const struct standing *standing, const struct finding *finding,
				     uint32_t task, enum trace_certainty *certainty)
{
	const struct act *first = NULL;
	const struct acts *tasks;

	if (!finding->stream || finding->stream >= standing->lane_count)
		return NULL;
	tasks = &standing->lanes[finding->stream].tasks;
	for (size_t at = tasks->count; at--;) {
		const struct act *act = &tasks->items[at];

		if (act->has_task && act->task == task) {
			*certainty = BLAME_CERTAIN;
			return act;
		}
		if (act->kind != ACT_LAUNCH || act->has_task || act_is_finished(standing, act) ||
		    !finding->kernel || act->subject != finding->kernel->id)
			continue;
		*certainty = first ? BLAME_POSSIBLE : BLAME_CERTAIN;
		first = act;
	}
	return *certainty == BLAME_CERTAIN ? first : NULL;
}

static void explain(FILE *out, const rtExceptionInfo_t *failure, struct finding *finding)
{
	enum trace_certainty certainty = BLAME_POSSIBLE;
	struct wreck *wreck = wreck_recover(failure);
	const struct act *launch = NULL;
	struct standing standing;
	bool has_standing =
		trace_has_latest_calls() &&
		standing_read(&standing, trace_path(),
			      (struct standing_query){ .visit = wreck ? wreck_see_call : NULL,
						       .context = wreck });

	if (has_standing)
		launch = find_launch(&standing, finding, failure->taskid, &certainty);
	if (launch) {
		finding->kernel = finding->kernel ?: kernel_with_id(launch->subject);
		finding->launch = launch->number;
		finding->stacks[STACK_CULPRIT] = launch->stack;
	}
	if (wreck)
		wreck_describe(wreck, out, launch ? launch->start : 0, finding);
	if (has_standing) {
		write_last_launches(out, &standing, launch);
		standing_release(&standing);
	}
	free(wreck);
}

static void report(const rtExceptionInfo_t *failure, const struct finding *finding)
{
	char where[96] = "";

	if (failure->taskid != UINT32_MAX)
		snprintf(where, sizeof(where), " in task %" PRIu32 " of stream %" PRIu32 "%s",
			 failure->taskid, failure->streamid,
			 finding->stream ? "" : ", a graph's or the runtime's own,");
	finding_report(finding, "%s (%" PRIu32 ")%s on device %" PRIu32,
		       error_in_words(failure->retcode), failure->retcode, where,
		       failure->deviceid);
}

/* Failures of one kernel with one code are repeats of the first. */
static void explain_and_report(const rtExceptionInfo_t *failure, const struct stream *stream)
{
	static struct {
		const struct kernel *kernel;
		struct finding finding;
	} explained[MOST_EXPLAINED];
	static size_t count;
	struct kernel *kernel = kernel_of(&failure->expandInfo);
	struct finding finding = { .kind = FINDING_DEVICE_ERROR,
				   .kernel = kernel,
				   .stream = stream ? stream->id : 0,
				   .identity = failure->retcode };
	char *details = NULL;
	size_t size;
	FILE *out;

	for (size_t at = 0; at < count; at++)
		if (explained[at].kernel == kernel &&
		    explained[at].finding.identity == failure->retcode) {
			report(failure, &explained[at].finding);
			return;
		}
	if (count < MOST_EXPLAINED && (out = open_memstream(&details, &size))) {
		explain(out, failure, &finding);
		fclose(out);
		explained[count].kernel = kernel;
		explained[count++].finding = finding;
	}
	finding.details = details;
	report(failure, &finding);
	free(details);
}

/* On whichever thread takes the task back: one that synchronizes, ours, or the runtime's. */
static void task_failed(rtExceptionInfo_t *failure)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct thread *thread = this_thread;
	struct stream *stream = stream_of(failure);
	int saved_errno = errno;

	if (session.runtime_inherited)
		return;
	thread_silence();
	samples_note_failure((int32_t)failure->deviceid, stream, failure->taskid);
	pthread_mutex_lock(&lock);
	explain_and_report(failure, stream);
	pthread_mutex_unlock(&lock);
	this_thread = thread;
	errno = saved_errno;
}

/* The runtime keeps a callback for each name, so the program's own is left alone. */
void failures_listen(void)
{
	static atomic_flag listening = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&listening) && REAL(rtRegTaskFailCallbackByModule))
		cann_unnoticed(REAL(rtRegTaskFailCallbackByModule)("npuinject", task_failed));
}
