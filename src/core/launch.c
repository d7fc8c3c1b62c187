/* The end of a launch. This is the hot path, so its usual case is one function with no calls. */
#include "core/launch.h"

#include "core/draft.h"
#include "core/scope.h"
#include "core/signature.h"

ALWAYS_INLINE void record_launch(struct call *call, struct kernel *kernel,
				 const struct launch *launch, bool timed)
{
	struct trace_timed_launch *record;
	struct draft draft;

	if (unlikely(
		    !draft_begin(&draft, call, timed ? sizeof(*record) : sizeof(record->launch)))) {
		trace_count_loss(!kernel || kernel->role == TRACE_ROLE_PROGRAM);
		call->slot = (struct trace_slot){ 0 };
		return;
	}
	record = (struct trace_timed_launch *)draft.record;
	if (likely(kernel)) {
		record->launch.kernel = kernel_id(kernel);
		if (likely(!call->result))
			record->launch.signature = signature_of(
				kernel, timed && call->fetched ? call->fetched : launch);
	}
	record->launch.stream = stream_id(call);
	record->launch.blocks = launch->blocks;
	if (timed)
		call->slot = trace_slot_open(&call->thread->cursor, &record->sample);
	draft_publish(&draft, call, timed ? TRACE_TIMED_LAUNCH : TRACE_LAUNCH);
}

void record_own_launch(struct call *call, struct kernel *kernel, uint32_t blocks, bool timed)
{
	record_launch(call, kernel, &(struct launch){ .blocks = blocks }, timed);
}

static inline bool wants_sample(const struct call *call)
{
	return unlikely(call->watched) && call->heard[LISTENER_MODE] &&
	       call->heard[LISTENER_MODE]->takes_samples;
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
	record_launch(call, kernel, launch, wants_sample(call));

	/* Only this thread writes the count, so it needs no locked instruction. */
	atomic_store_explicit(&thread->launches,
			      atomic_load_explicit(&thread->launches, memory_order_relaxed) + 1,
			      memory_order_relaxed);
	if (unlikely(session.exiting_thread) && session.exiting_thread != thread)
		trace_mark_exit(TRACE_EXITED_MID_LAUNCH);

	if (unlikely(call->watched))
		call_tell_listeners(call, operation);
	if (unlikely(launch->arguments.at == &thread->configured))
		builder_reset(&thread->configured);
	call_leave(call);
}

void record_replay(struct call *call, const struct trace_bench *row)
{
	struct trace_timed_launch *record;
	struct draft draft;

	call->slot = (struct trace_slot){ 0 };
	if (!draft_begin(&draft, call, sizeof(*record))) {
		trace_count_loss(false);
		return;
	}
	record = (struct trace_timed_launch *)draft.record;
	record->launch.kernel = row->kernel;
	record->launch.stream = stream_id(call);
	record->launch.blocks = row->blocks;
	record->launch.signature = row->signature;
	call->slot = trace_slot_open(&call->thread->cursor, &record->sample);
	draft_publish(&draft, call, TRACE_REPLAY);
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
