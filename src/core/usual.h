/*
 * Most launches are of a known kernel, on a known stream, with a plain block of arguments. This is
 * all that they need. It is expanded in each wrapper, where the entry point's constants fold away
 * and the operation stays in registers.
 */
#ifndef NPUINJECT_CORE_USUAL_H
#define NPUINJECT_CORE_USUAL_H

#include "core/draft.h"
#include "core/scope.h"
#include "core/signature.h"

ALWAYS_INLINE const struct stream *usual_stream(struct thread *thread, aclrtStream handle)
{
	struct stream *last = thread->last_stream;

	if (likely(handle) && likely(last) && likely(last->handle == handle) && likely(last->alive))
		return last;
	return thread->last_stream = stream_find(thread, handle);
}

/*
 * For an accepted launch that began with nothing in session.watching. Records it and leaves the
 * call; or returns false, having recorded nothing.
 */
ALWAYS_INLINE bool call_after_usual_launch(const struct call *call,
					   const struct operation *operation)
{
	const struct launch *launch = &operation->launch;
	struct thread *thread = call->thread;
	struct trace_launch *record;
	const struct kernel *kernel;
	const struct stream *stream;
	uint32_t signature;

	if (unlikely(is_too_long(call) || thread->cursor.room < sizeof(*record) ||
		     thread->scope_changes_seen != scope_changes ||
		     !is_plain_block(&launch->arguments)))
		return false;
	signature = signature_of_block(&launch->arguments);
	kernel = kernel_by_handle(&launch->kernel);
	if (unlikely(!kernel))
		return false;
	stream = usual_stream(thread, operation->stream);
	if (unlikely(!stream))
		return false;
	if (unlikely(signature != kernel->first_signature) &&
	    !signature_is_described(kernel, signature))
		return false;

	record = trace_take(&thread->cursor, sizeof(*record));
	record->kernel = kernel->id;
	record->stream = stream->id;
	record->blocks = launch->blocks;
	record->signature = signature;
	draft_publish(&(struct draft){ &record->call, sizeof(*record), false }, call, TRACE_LAUNCH);
	thread_count_launch(thread);
	call_guard(thread, false);
	return true;
}

#endif
