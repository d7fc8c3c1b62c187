#include "modes/quiet.h"

#include <unistd.h>

#include "cann/calls.h"
#include "core/cooperation.h"
#include "core/memory.h"
#include "modes/footprint.h"

enum {
	BRIEF_WAITS_IN_LIMIT = 20
};

/* Threads that launch without pause must not keep a replay waiting. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static atomic_bool memory_is_shared;
static __thread struct stream *being_destroyed;

static int32_t wait_limit_ms(void)
{
	return (int32_t)MIN_OF(session.options.wait_limit, (uint64_t)INT32_MAX / 1000) * 1000;
}

static bool take_alone(void)
{
	static atomic_bool timed_out;
	struct timespec deadline;
	bool taken;

	/*
	 * Whatever outlasted the limit once is likely still there, and every new row would wait for
	 * it.
	 */
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += timed_out ? 0 : wait_limit_ms() / 1000;
	/* Nothing drains while a cooperating group lacks a member, so its thread must go first. */
	while ((taken = !pthread_rwlock_timedwrlock(&lock, &deadline)) && any_group_is_open()) {
		pthread_rwlock_unlock(&lock);
		taken = false;
		if (time(NULL) >= deadline.tv_sec)
			break;
		usleep(100);
	}
	timed_out = !taken;
	return taken;
}

bool quiet_swap(bool alone)
{
	pthread_rwlock_unlock(&lock);
	if (alone && take_alone())
		return true;
	pthread_rwlock_rdlock(&lock);
	return false;
}

/* Any other error may be a task's, which the program would have had from its own synchronize. */
static bool is_refusal(int error)
{
	return error == ACL_ERROR_RT_PARAM_INVALID || error == ACL_ERROR_RT_CONTEXT_NULL ||
	       error == ACL_ERROR_RT_STREAM_CONTEXT || error == ACL_ERROR_RT_INVALID_HANDLE ||
	       error == ACL_ERROR_RT_STREAM_CAPTURED || error == ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}

bool quiet_may_be_running(int error)
{
	return error == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT || is_refusal(error);
}

static int drain(struct stream *stream, int32_t limit_ms)
{
	struct stream_samples *state = &stream->samples;
	int error;

	/* First, since other threads may queue more while the lock is shared. */
	state->has_work = false;
	error = cann_synchronize(stream->handle, limit_ms);
	state->will_not_drain = error == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
	if (quiet_may_be_running(error)) {
		state->has_work = true;
		return error;
	}
	if (!state->owed_error)
		state->owed_error = error;
	if (error)
		stream->context->samples.taken_error = error;
	samples_lock();
	state->finished_through = samples_next_position();
	samples_unlock();
	return error;
}

int quiet_drain_stream(struct stream *stream)
{
	return drain(stream, wait_limit_ms());
}

int quiet_drain_replays(struct stream *stream)
{
	int owed_before = stream->samples.owed_error, error = quiet_drain_stream(stream);

	stream->samples.owed_error = owed_before;
	return error;
}

/* After any error we cannot tell whether the stream has stopped. */
bool quiet_try_stream(struct stream *stream, bool may_be_held)
{
	/* It timed out before, so it is not waited for again until it has finished. */
	if (stream->samples.will_not_drain && !cann_stream_is_idle(stream->handle))
		return false;
	return !drain(stream, wait_limit_ms() / (may_be_held ? BRIEF_WAITS_IN_LIMIT : 1));
}

static bool drain_in_its_context(struct stream *stream, const struct context *current, bool held)
{
	bool elsewhere = stream->context != current, drained;

	if (elsewhere && cann_set_context(stream->context->handle))
		return false;
	drained = quiet_try_stream(stream, held);
	if (elsewhere)
		cann_set_context(current->handle);
	return drained;
}

static bool is_to_drain(const struct stream *stream, int32_t device)
{
	return stream->alive && stream->samples.has_work && stream->context->device == device &&
	       !stream->detached && !stream->bound;
}

bool quiet_drain_device(struct thread *thread, bool (*may_be_held)(struct stream *stream))
{
	const struct context *current = thread->context;
	bool drained = true;

	for (struct stream *stream = streams_first(); stream && drained; stream = stream->next) {
		struct stream_samples *state = &stream->samples;

		state->drainers++;
		if (!state->destroyers && is_to_drain(stream, current->device))
			drained = !stream->capturing &&
				  drain_in_its_context(stream, current,
						       may_be_held && may_be_held(stream));
		state->drainers--;
	}
	return drained;
}

static void after_synchronize(struct call *call, struct stream *stream)
{
	stream->samples.will_not_drain = false;
	if (!call->result && (call->result = atomic_exchange(&stream->samples.owed_error, 0)))
		footprint_owe_error(call->result);
}

bool quiet_copy_is_pageable(const struct operation *operation)
{
	const struct memory_operation *copy = &operation->memory;
	struct allocation found;

	return operation->kind == OP_MEMORY && copy->action == TRACE_COPY &&
	       ((copy->address && !memory_find((uintptr_t)copy->address, &found)) ||
		(copy->source && !memory_find((uintptr_t)copy->source, &found)));
}

/* An event record is not among them: one that was refused would let later waits pass. */
static bool only_queues(const struct operation *operation)
{
	switch (operation->kind) {
	case OP_LAUNCH:
	case OP_WORK:
	case OP_ORDER:
	case OP_AWAIT_EVENT:
	case OP_RUN_GRAPH:
		return true;
	case OP_MEMORY:
		return operation->memory.action == TRACE_FILL ||
		       (operation->memory.action == TRACE_COPY &&
			!quiet_copy_is_pageable(operation));
	default:
		return false;
	}
}

/*
 * A context that stops on failure refuses all work once a wait has met the failure. Without our
 * wait it would have accepted that work and dropped it, until the program's own.
 */
static void put_off_failure(struct call *call, const struct operation *operation)
{
	struct context *context = call->stream ? call->stream->context : context_of(call->thread);
	struct context_samples *state = context ? &context->samples : NULL;

	if (!state || !state->taken_error)
		return;
	if (!call->stream || !only_queues(operation)) {
		if (call->result == state->taken_error)
			state->told_error = call->result;
	} else if (!call->result) {
		state->told_error = 0;
	} else if (call->result == state->taken_error && call->result != state->told_error) {
		call->result = 0;
		cann_last_error(true);
	}
}

static void follow_streams(struct call *call, const struct operation *operation)
{
	struct stream *own = call->stream;

	if (call->result || operation->kind == OP_QUERY)
		return;
	if (own && operation->kind == OP_CREATE_STREAM) {
		own->samples.has_work = own->samples.will_not_drain = false;
		own->samples.owed_error = 0;
	} else if (own && operation->kind != OP_SYNC) {
		own->samples.has_work = true;
		if (own->samples.owed_error && quiet_copy_is_pageable(operation))
			after_synchronize(call, own);
	} else if (operation->kind == OP_SYNC) {
		for (struct stream *stream = streams_first(); stream; stream = stream->next)
			if (operation->on_stream
				    ? stream == own
				    : stream->alive && stream->context == context_of(call->thread))
				after_synchronize(call, stream);
	}
}

/* Waits are not among them: one that held the lock could wait for a thread that needs it. */
static const bool disturbs_replay[OP_COUNT] = {
	[OP_LAUNCH] = true,	 [OP_MEMORY] = true,	      [OP_SHARE] = true,
	[OP_WORK] = true,	 [OP_ORDER] = true,	      [OP_RECORD_EVENT] = true,
	[OP_AWAIT_EVENT] = true, [OP_UNLOAD] = true,	      [OP_DESTROY_STREAM] = true,
	[OP_BIND_STREAM] = true, [OP_CAPTURE] = true,	      [OP_TASK_UPDATE] = true,
	[OP_RESET] = true,	 [OP_DESTROY_CONTEXT] = true, [OP_FINALIZE] = true,
	[OP_RUN_GRAPH] = true,
};

/* Raw tasks are how collectives reach the device. */
static bool shares_memory(const struct operation *operation)
{
	return operation->kind == OP_SHARE ||
	       (operation->kind == OP_MEMORY && operation->memory.imported) ||
	       (operation->kind == OP_LAUNCH && operation->launch.raw);
}

bool quiet_memory_is_shared(void)
{
	return memory_is_shared;
}

void quiet_before(struct call *call, const struct operation *operation)
{
	if (disturbs_replay[operation->kind])
		pthread_rwlock_rdlock(&lock);
	if (operation->kind == OP_DESTROY_STREAM && (being_destroyed = call->stream)) {
		being_destroyed->samples.destroyers++;
		/* Another thread may be draining this stream while it still shares the lock. */
		while (being_destroyed->samples.drainers)
			usleep(100);
	}
}

void quiet_after(struct call *call, const struct operation *operation)
{
	if (!call->result && shares_memory(operation))
		memory_is_shared = true;
	follow_streams(call, operation);
	put_off_failure(call, operation);
	if (operation->kind == OP_DESTROY_STREAM && being_destroyed)
		being_destroyed->samples.destroyers--;
	if (disturbs_replay[operation->kind])
		pthread_rwlock_unlock(&lock);
}
