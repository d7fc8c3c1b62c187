#include "modes/quiet.h"

#include "cann/calls.h"
#include "core/memory.h"
#include "modes/footprint.h"

/* Threads that launch without pause must not keep a replay waiting. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static int32_t wait_limit_ms(void)
{
	return (int32_t)MIN_OF(session.options.wait_limit, (uint64_t)INT32_MAX / 1000) * 1000;
}

void quiet_share(void)
{
	pthread_rwlock_rdlock(&lock);
}

bool quiet_take_alone(void)
{
	static atomic_bool timed_out;
	struct timespec deadline;
	bool taken;

	/* Whatever outlasted the limit once is likely still there, and every new row would wait for
	 * it. */
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += timed_out ? 0 : wait_limit_ms() / 1000;
	taken = !pthread_rwlock_timedwrlock(&lock, &deadline);
	timed_out = !taken;
	return taken;
}

void quiet_release(void)
{
	pthread_rwlock_unlock(&lock);
}

int quiet_drain_stream(struct stream *stream)
{
	struct stream_samples *state = &stream->samples;
	int error = cann_synchronize(stream->handle, wait_limit_ms());

	state->has_work = state->will_not_drain = error == ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
	if (state->has_work)
		return error;
	if (!state->owed_error && error != ACL_ERROR_RT_FEATURE_NOT_SUPPORT)
		state->owed_error = error;
	samples_lock();
	state->finished_through = samples_next_position();
	samples_unlock();
	return error;
}

static bool drain_in_its_context(struct stream *stream, const struct context *current)
{
	bool elsewhere = stream->context != current;
	int error;

	/* It timed out before, and the program has not seen it finish since. */
	if (stream->samples.will_not_drain ||
	    (elsewhere && cann_set_context(stream->context->handle)))
		return false;
	error = quiet_drain_stream(stream);
	if (elsewhere)
		cann_set_context(current->handle);
	/* After any error we cannot tell whether the stream has stopped. */
	return !error;
}

bool quiet_drain_device(struct thread *thread)
{
	const struct context *current = thread->context;

	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->alive && stream->samples.has_work &&
		    stream->context->device == current->device && !stream->detached &&
		    !stream->bound && !drain_in_its_context(stream, current))
			return false;
	return true;
}

static void after_synchronize(struct call *call, struct stream *stream)
{
	stream->samples.will_not_drain = false;
	if (!call->result && (call->result = atomic_exchange(&stream->samples.owed_error, 0)))
		footprint_owe_error(call->result);
}

/* The runtime synchronizes the stream for a copy to or from host memory that is not its own. */
static bool copies_pageable_memory(const struct operation *operation)
{
	const struct memory_operation *copy = &operation->memory;
	struct allocation found;

	return operation->kind == OP_MEMORY && copy->address && copy->source &&
	       !(memory_find((uintptr_t)copy->address, &found) &&
		 memory_find((uintptr_t)copy->source, &found));
}

void quiet_observe(struct call *call, const struct operation *operation)
{
	struct stream *own = call->stream;

	if (call->result || operation->kind == OP_QUERY)
		return;
	if (own && operation->kind == OP_CREATE_STREAM) {
		own->samples.has_work = own->samples.will_not_drain = false;
		own->samples.owed_error = 0;
	} else if (own && operation->kind != OP_SYNC) {
		own->samples.has_work = true;
		if (own->samples.owed_error && copies_pageable_memory(operation))
			after_synchronize(call, own);
	} else if (operation->kind == OP_SYNC) {
		for (struct stream *stream = streams_first(); stream; stream = stream->next)
			if (operation->on_stream
				    ? stream == own
				    : stream->alive && stream->context == context_of(call->thread))
				after_synchronize(call, stream);
	}
}
