#include "modes/sampler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "cann/calls.h"
#include "cann/real.h"

enum {
	/* Of a context. The smallest chips have 1,024 notifies, and the program needs its share. */
	MOST_SAMPLES = 256,
	/*
	 * Of a stream. Its queue holds some 2,010 tasks and blocks for ever when full, so what we
	 * take is lost to a program that queues far ahead of a wait which it has yet to release.
	 */
	MOST_QUEUED_TASKS = 384,
};

static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER;

void samplers_pause_setup(void)
{
	pthread_mutex_lock(&setup_lock);
}

void samplers_resume_setup(void)
{
	pthread_mutex_unlock(&setup_lock);
}

uint64_t wait_deadline(void)
{
	return clock_ns(CLOCK_MONOTONIC) + seconds_to_ns(session.options.wait_limit);
}

static struct sampler *sampler_of(struct context *context)
{
	struct sampler *fresh, *none = NULL;

	if (!context->samples.sampler && (fresh = calloc(1, sizeof(*fresh)))) {
		fresh->context = context;
		if (!atomic_compare_exchange_strong(&context->samples.sampler, &none, fresh))
			free(fresh);
	}
	return context->samples.sampler;
}

struct target describe_target(const struct context *context)
{
	struct target target = { .device = context->device,
				 .simulated = session.simulated,
				 .kernel_dir = session.options.kernel_dir };

	cann_describe_chip(soc_name(), context->device, &target.chip);
	return target;
}

static void prepare_floor(struct sampler *sampler, const struct target *target)
{
	for (enum clear_method maker = CLEAR_OWN; maker <= CLEAR_VENDOR; maker++) {
		sampler->empty = device_kernel_load(target, JOB_EMPTY, maker);
		if (!sampler->empty)
			continue;
		sampler->empty_in_trace =
			kernel_named(NULL, sampler->empty->object.symbol, TRACE_ROLE_FLOOR);
		trace_define_fact(TRACE_FACT_FLOOR_METHOD, clear_method_names[maker]);
		trace_define_fact(TRACE_FACT_FLOOR_OBJECT, sampler->empty->object.path);
		return;
	}
}

static void prepare_clear(struct sampler *sampler, const struct target *target)
{
	const struct clearer *clearer = &sampler->clearer;
	char bytes[24];

	if (!clearer_open(&sampler->clearer, target, session.options.clear_method))
		return;
	snprintf(bytes, sizeof(bytes), "%" PRIu64, clearer->bytes);
	trace_define_fact(TRACE_FACT_CLEAR_METHOD, clear_method_names[clearer->method]);
	trace_define_fact(TRACE_FACT_CLEAR_BYTES, bytes);
	if (!clearer->kernel)
		return;
	sampler->sweep_in_trace =
		kernel_named(NULL, clearer->kernel->object.symbol, TRACE_ROLE_CLEAR);
	trace_define_fact(TRACE_FACT_CLEAR_OBJECT, clearer->kernel->object.path);
}

/* So that a comparison can say when its two sides ran on different cards. */
static void name_card(int32_t device)
{
	unsigned char uuid[16];
	char text[2 * sizeof(uuid) + 1];

	/* Not through ACL, which in CANN 8.5 logs an error when the driver has no answer. */
	if (!REAL(rtGetDeviceUuid) || REAL(rtGetDeviceUuid)(device, (rtUuid_t *)uuid))
		return;
	for (size_t at = 0; at < sizeof(uuid); at++)
		snprintf(text + 2 * at, 3, "%02x", uuid[at]);
	trace_define_fact(TRACE_FACT_CARD, text);
}

static void set_up(struct sampler *sampler)
{
	struct target target = describe_target(sampler->context);

	sampler->holder = (struct holder){ 0 };
	sampler->clearer = (struct clearer){ 0 };
	sampler->made = sampler->taken = 0;
	sampler->context->samples.lost = 0;
	sampler->can_grow = true;
	if (!session.options.no_hold)
		holder_open(&sampler->holder);
	name_card(target.device);
	prepare_floor(sampler, &target);
	if (session.options.cache != CACHE_KEEP)
		prepare_clear(sampler, &target);
	sampler->ready = true;
}

struct sampler *sampler_enter(struct context *context, enum trace_outcome *refusal)
{
	struct sampler *sampler = sampler_of(context);

	*refusal = OUTCOME_NO_RESOURCES;
	if (!sampler || !samples_have_collector())
		return NULL;
	sampler->users++;
	if (!sampler->closers && !session.exiting_thread && !sampler->ready) {
		samplers_pause_setup();
		if (!sampler->ready && !any_capture_is_open() && !sampler->synchronizers)
			set_up(sampler);
		samplers_resume_setup();
	}
	*refusal = any_capture_is_open() ? OUTCOME_CAPTURE : OUTCOME_DEVICE_SYNC;
	if (sampler->closers || session.exiting_thread)
		*refusal = OUTCOME_CLOSING;
	if (*refusal != OUTCOME_CLOSING && sampler->ready)
		return sampler;
	sampler_leave(sampler);
	return NULL;
}

void sampler_note_synchronize(struct context *context, bool begins)
{
	struct sampler *sampler = sampler_of(context);

	if (!sampler)
		return;
	samplers_pause_setup();
	sampler->synchronizers += begins ? 1 : -1;
	samplers_resume_setup();
}

void sampler_leave(struct sampler *sampler)
{
	sampler->users--;
}

static void destroy_sample(struct sample *sample)
{
	const aclrtEvent events[] = { sample->opened, sample->start, sample->stop };

	for (size_t at = 0; at < ARRAY_SIZE(events); at++)
		if (events[at])
			cann_destroy_event(events[at]);
	if (sample->gate)
		cann_destroy_notify(sample->gate);
	free(sample);
}

static int create_event(aclrtEvent *event)
{
	int error = cann_create_timing_event(event);

	if (error)
		*event = NULL;
	return error;
}

static struct sample *make_sample(struct sampler *sampler)
{
	struct sample *sample = calloc(1, sizeof(*sample));
	int error;

	if (!sample)
		return NULL;
	if ((error = create_event(&sample->start)) || (error = create_event(&sample->stop)) ||
	    (sampler->clearer.method && (error = create_event(&sample->opened)))) {
		log_once("cannot create more events (error %d); fewer launches will be timed",
			 error);
		destroy_sample(sample);
		return NULL;
	}
	if (sampler->holder.works &&
	    (error = cann_create_notify(sampler->context->device, &sample->gate))) {
		log_once("cannot create more notifies (error %d); some samples are taken without "
			 "the hold",
			 error);
		sample->gate = NULL;
	}
	return sample;
}

/* Lost samples are replaced, but not for ever: their notifies stay taken. */
static unsigned most_to_make(const struct sampler *sampler)
{
	unsigned lost = sampler->context->samples.lost;

	return sampler->can_grow ? MOST_SAMPLES + MIN_OF(lost, (unsigned)MOST_SAMPLES) : 0;
}

struct sample *sampler_take(struct sampler *sampler, const struct stream *stream, unsigned tasks)
{
	struct sample *sample;

	if (stream->samples.tasks + tasks > MOST_QUEUED_TASKS)
		return NULL;
	sample = samples_take_spare(sampler->context);
	if (sample)
		return sample;
	if (sampler->made++ < most_to_make(sampler) && !(sample = make_sample(sampler)))
		sampler->can_grow = false;
	if (!sample)
		sampler->made--;
	return sample;
}

/* Polls through the collector. A synchronize of ours could consume an error of the program's. */
bool samples_drain(struct stream *stream, enum drain which)
{
	uint64_t deadline = wait_deadline();
	unsigned left = stream->samples.tasks;
	const struct sample *stuck;

	for (;;) {
		uint64_t seen = samples_progress();

		if (!stream->samples.oldest)
			return true;
		if (which == DRAIN_FINISHED && !samples_are_ripe(NULL, stream)) {
			samples_abandon(stream);
			return false;
		}
		if (stream->samples.tasks < left) {
			left = stream->samples.tasks;
			deadline = wait_deadline();
		}
		if (!samples_await_progress(seen, deadline))
			break;
	}
	stuck = stream->samples.oldest;
	if (stuck)
		log_message("gave up waiting for %s after %" PRIu64
			    " s; --exclude leaves it untimed, and "
			    "--wait-limit waits longer",
			    stuck->kernel_name, session.options.wait_limit);
	samples_abandon(stream);
	return !stuck;
}

static void free_everything(struct sampler *sampler)
{
	for (struct sample *sample; (sample = samples_take_spare(sampler->context));)
		destroy_sample(sample);
	/* A lost sample's clear may still be waiting to read the buffer. */
	if (!sampler->context->samples.lost)
		clearer_close(&sampler->clearer);
	holder_close(&sampler->holder);
}

/* A thread cannot go back to having no context, so one that has none leaves this to the runtime. */
static void free_in_context(struct sampler *sampler, struct thread *thread)
{
	const struct context *current = context_learn(thread);

	if (current == sampler->context) {
		free_everything(sampler);
	} else if (current && !cann_set_context(sampler->context->handle)) {
		free_everything(sampler);
		cann_set_context(current->handle);
	}
}

void sampler_empty(struct context *context, struct thread *thread)
{
	struct sampler *sampler = sampler_of(context);
	uint64_t deadline = wait_deadline();
	bool idle;

	if (!sampler)
		return;
	while (!(idle = !sampler->users) && clock_ns(CLOCK_MONOTONIC) < deadline)
		usleep(100);
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		if (stream->context == context)
			idle &= samples_drain(stream, DRAIN_ALL);

	samplers_pause_setup();
	if (sampler->ready && idle && thread && !sampler->synchronizers)
		free_in_context(sampler, thread);
	for (struct sample *sample; (sample = samples_take_spare(context));)
		free(sample);
	sampler->ready = false;
	samplers_resume_setup();
}

void sampler_close(struct context *context)
{
	struct sampler *sampler = sampler_of(context);

	if (sampler)
		sampler->closers++;
}

void sampler_reopen(struct context *context)
{
	struct sampler *sampler = context->samples.sampler;

	if (sampler && sampler->closers)
		sampler->closers--;
}
