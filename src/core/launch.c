/* The end of a launch that is not one of the usual ones. */
#include "core/launch.h"

#include "core/draft.h"
#include "core/ffts.h"
#include "core/scope.h"
#include "core/signature.h"

/* Takes from `launch` all but the call and the stream. False when there is no room. */
static bool write_launch(struct call *call, enum trace_type type, const struct trace_launch *launch)
{
	struct trace_timed_launch *record;
	bool timed = type != TRACE_LAUNCH;
	struct draft draft;

	call->slot = (struct trace_slot){ 0 };
	if (!draft_begin(&draft, call, timed ? sizeof(*record) : sizeof(*launch)))
		return false;
	record = (struct trace_timed_launch *)draft.record;
	record->launch.kernel = launch->kernel;
	record->launch.stream = stream_id(call);
	record->launch.blocks = launch->blocks;
	record->launch.signature = launch->signature;
	if (timed)
		call->slot = trace_slot_open(&call->thread->cursor, &record->sample);
	draft_publish(&draft, call, type);
	return true;
}

static void record_launch(struct call *call, struct kernel *kernel, const struct launch *launch,
			  bool timed)
{
	struct trace_launch record = { .kernel = kernel ? kernel_id(kernel) : 0,
				       .blocks = launch->blocks };

	if (kernel && !call->result && !call->thread->cursor.muted)
		record.signature =
			signature_in_full(kernel, timed && call->fetched ? call->fetched : launch);
	if (!write_launch(call, timed ? TRACE_TIMED_LAUNCH : TRACE_LAUNCH, &record))
		trace_count_loss(!kernel || kernel->role == TRACE_ROLE_PROGRAM);
}

void record_own_launch(struct call *call, struct kernel *kernel, uint32_t blocks, bool timed)
{
	record_launch(call, kernel, &(struct launch){ .blocks = blocks }, timed);
}

void call_after_launch(struct call *call, const struct operation *operation)
{
	const struct launch *launch = &operation->launch;
	struct thread *thread = call->thread;
	struct kernel *kernel = kernel_find(&launch->kernel);

	scope_update(thread);
	call->stream = stream_of_finished_call(call, operation);
	if (unlikely(!kernel) && !call->result)
		kernel = kernel_learn(&launch->kernel);
	record_launch(call, kernel, launch, call_wants_sample(call));

	thread_count_launch(thread);
	if (unlikely(session.exiting_thread) && session.exiting_thread != thread)
		trace_mark_exit(TRACE_EXITED_MID_LAUNCH);

	if (unlikely(call->watched))
		call_tell_listeners(call, operation);
	if (launch->raw && launch->ffts && !call->result)
		ffts_record(call, launch->ffts);
	if (unlikely(launch->arguments.at == &thread->configured))
		builder_reset(&thread->configured);
	call_leave(call);
}

void record_replay(struct call *call, const struct trace_bench *row)
{
	struct trace_launch record = { .kernel = row->kernel,
				       .blocks = row->blocks,
				       .signature = row->signature };

	if (!write_launch(call, TRACE_REPLAY, &record))
		trace_count_loss(false);
}

void record_bench(struct thread *thread, const struct trace_bench *row)
{
	struct trace_bench *record = trace_reserve(&thread->cursor, sizeof(*record));

	if (!record) {
		trace_count_loss(false);
		return;
	}
	*record = *row;
	trace_publish(&record->head, TRACE_HEAD(TRACE_BENCH, sizeof(*record), 0));
}
