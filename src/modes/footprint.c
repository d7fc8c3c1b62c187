#include "modes/footprint.h"

#include "cann/calls.h"
#include "cann/real.h"

struct task_id {
	uint32_t task;
	uint32_t stream;
};

static __thread struct {
	int error_before;
	int owed_error; /* the program's, which ours replaced; the runtime has no way to put it back
			 */
	bool has_ours;
	struct task_id ours;
	struct task_id programs;
	bool described;
	uint32_t described_rests; /* after another rest, its launch has passed unseen */
	rtArgsSizeInfo_t description;
} footprint;

static bool read_last_task(struct task_id *last)
{
	return REAL(rtGetTaskIdAndStreamID) &&
	       !cann_unnoticed(REAL(rtGetTaskIdAndStreamID)(&last->task, &last->stream));
}

static bool is_ours(struct task_id last)
{
	return footprint.has_ours && last.task == footprint.ours.task &&
	       last.stream == footprint.ours.stream;
}

void footprint_begin(void)
{
	struct task_id last;

	footprint.error_before = cann_last_error(false);
	if (read_last_task(&last) && !is_ours(last))
		footprint.programs = last;
}

void footprint_end(void)
{
	footprint.has_ours = read_last_task(&footprint.ours);
	if (footprint.described && footprint.described_rests == session.rests)
		REAL(rtSetExceptionExtInfo)(&footprint.description);
	if (cann_last_error(false) == footprint.error_before)
		return;
	cann_last_error(true);
	if (footprint.error_before)
		footprint.owed_error = footprint.error_before;
}

void footprint_launched(void)
{
	footprint.described = false;
}

void footprint_owe_error(int error)
{
	cann_last_error(true);
	footprint.owed_error = error;
}

void footprint_answer_last_task(struct call *call, const struct operation *operation)
{
	struct task_id last;

	if (call->result || !read_last_task(&last) || !is_ours(last))
		return;
	*operation->answer.task = footprint.programs.task;
	if (operation->answer.stream)
		*operation->answer.stream = footprint.programs.stream;
}

void footprint_answer_last_error(struct call *call, const struct operation *operation)
{
	if (!call->result)
		call->result = footprint.owed_error;
	if (operation->clears)
		footprint.owed_error = 0;
}

void footprint_keep_description(struct call *call, const struct operation *operation)
{
	if (call->result)
		return;
	footprint.description = *operation->description;
	footprint.described = true;
	footprint.described_rests = session.rests;
}
