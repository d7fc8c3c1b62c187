#include "core/samples.h"

#include "core/streams.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t collector_once = PTHREAD_ONCE_INIT;
static pthread_cond_t collected;

static struct duty *collector;
static unsigned pending, waiters;
static const struct stream *borrowed_from;
static _Atomic uint64_t progress;

void samples_lock(void)
{
	pthread_mutex_lock(&lock);
}

void samples_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static bool wait_until(pthread_cond_t *condition, uint64_t deadline_ns)
{
	struct timespec deadline = { (time_t)(deadline_ns / NS_PER_SECOND),
				     (long)(deadline_ns % NS_PER_SECOND) };

	return !pthread_cond_timedwait(condition, &lock, &deadline);
}

void samples_set_collector(struct duty *duty)
{
	collector = duty;
}

static void prepare_collector(void)
{
	pthread_condattr_t monotonic;

	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&collected, &monotonic);
	pthread_condattr_destroy(&monotonic);
}

bool samples_have_collector(void)
{
	pthread_once(&collector_once, prepare_collector);
	return duty_start(collector);
}

uint64_t samples_next_position(void)
{
	static uint64_t position;

	return ++position;
}

void samples_queue(struct stream *stream, struct sample *sample)
{
	struct stream_samples *queue = &stream->samples;

	queue->last_sampled = sample->position = samples_next_position();
	sample->next = NULL;
	if (sample->task && sample->task == queue->failed_task)
		sample->result.outcome = OUTCOME_FAULTED;
	queue->failed_task = 0;
	if (queue->oldest)
		queue->newest->next = sample;
	else
		queue->oldest = sample;
	queue->newest = sample;
	queue->tasks += sample->tasks;
	if (!pending++)
		duty_wake(collector);
}

static struct sample *dequeue(struct stream_samples *queue)
{
	struct sample *sample = queue->oldest;

	queue->oldest = sample->next;
	queue->tasks -= sample->tasks;
	pending--;
	trace_slot_complete(&sample->slot, &sample->result);
	return sample;
}

struct sample *samples_take_spare(struct context *context)
{
	struct sample *sample;

	samples_lock();
	sample = context->samples.spare;
	if (sample)
		context->samples.spare = sample->next;
	samples_unlock();
	return sample;
}

static void add_spare(struct context *context, struct sample *sample)
{
	sample->next = context->samples.spare;
	context->samples.spare = sample;
}

void samples_give_spare(struct context *context, struct sample *sample)
{
	samples_lock();
	add_spare(context, sample);
	samples_unlock();
}

bool samples_are_ripe(const struct context *context, const struct stream *only)
{
	bool ripe = false;

	samples_lock();
	for (const struct stream *stream = streams_first(); stream && !ripe; stream = stream->next)
		ripe = (stream == only || stream->context == context) && stream->samples.oldest &&
		       stream->samples.oldest->position <= stream->samples.finished_through;
	samples_unlock();
	return ripe;
}

uint64_t samples_progress(void)
{
	return progress;
}

bool samples_await_progress(uint64_t seen, uint64_t deadline_ns)
{
	bool in_time = clock_ns(CLOCK_MONOTONIC) < deadline_ns;

	samples_lock();
	waiters++;
	duty_wake(collector);
	while (in_time && progress == seen)
		in_time = wait_until(&collected, deadline_ns);
	waiters--;
	samples_unlock();
	return in_time;
}

/* The runtime says this before any later event reads complete, so the sample is still queued. */
void samples_note_failure(int32_t device, struct stream *failed, uint32_t task)
{
	bool in_graph = !failed || failed->bound;

	samples_lock();
	if (failed)
		failed->samples.failed_task = task + UINT64_C(1);
	for (struct stream *stream = streams_first(); stream; stream = stream->next)
		for (struct sample *sample = stream->samples.oldest; sample; sample = sample->next)
			if (in_graph ? sample->of_graph && stream->context->device == device
				     : stream == failed && sample->task == task + UINT64_C(1))
				sample->result.outcome = OUTCOME_FAULTED;
	samples_unlock();
}

void samples_abandon(struct stream *stream)
{
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + NS_PER_SECOND;

	samples_lock();
	/*
	 * A query of an event whose context has gone crashes, so let the collector's last one end.
	 */
	for (; stream->samples.oldest; stream->context->samples.lost++)
		dequeue(&stream->samples);
	while (borrowed_from == stream && wait_until(&collected, deadline))
		;
	samples_unlock();
}

enum sample_demand samples_demand(void)
{
	enum sample_demand demand;

	samples_lock();
	demand = !pending ? SAMPLES_NONE : waiters ? SAMPLES_AWAITED : SAMPLES_PENDING;
	samples_unlock();
	return demand;
}

static struct sample *borrowed;

struct sample *samples_borrow_oldest(struct stream *stream)
{
	if (!stream->samples.oldest)
		return NULL;
	samples_lock();
	borrowed = stream->samples.oldest;
	borrowed_from = borrowed ? stream : NULL;
	samples_unlock();
	return borrowed;
}

void samples_return(struct stream *stream, const struct trace_sample *result_if_finished)
{
	const struct trace_sample *result = result_if_finished;
	struct stream_samples *queue = &stream->samples;
	struct sample *sample = borrowed;

	samples_lock();
	if (result && queue->oldest == sample) {
		uint8_t flags = sample->result.flags;

		if (!sample->result.outcome)
			sample->result = *result;
		sample->result.flags = flags;
		if (sample->time_out && sample->result.outcome == OUTCOME_MEASURED)
			*sample->time_out = result->device_us;
		dequeue(queue);
		/* After an error the device may still reach the sample's events and its gate. */
		if (result->outcome == OUTCOME_MEASURED) {
			queue->finished_through = MAX_OF(queue->finished_through, sample->position);
			add_spare(stream->context, sample);
		} else {
			stream->context->samples.lost++;
		}
		progress++;
	}
	borrowed_from = NULL;
	pthread_cond_broadcast(&collected);
	samples_unlock();
}
