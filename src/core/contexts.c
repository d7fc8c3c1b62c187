#include "core/contexts.h"

#include <stdlib.h>
#include <string.h>

#include "cann/calls.h"
#include "cann/version.h"
#include "core/failure.h"
#include "core/memory.h"
#include "core/streams.h"

struct device {
	_Atomic uint64_t closed_at;
	struct retired ended; /* its contexts' entries */
};

static struct map contexts_by_handle, devices;
static struct context *_Atomic contexts;
/* Orders one thread's ending of a context against another's opening of it. */
static pthread_mutex_t turnover_lock = PTHREAD_MUTEX_INITIALIZER;
static char soc[64];
static atomic_bool soc_is_known;

struct context *contexts_first(void)
{
	return contexts;
}

const char *soc_name(void)
{
	return soc_is_known ? soc : "";
}

static struct context *context_find(aclrtContext handle)
{
	return (struct context *)map_get(&contexts_by_handle, (uintptr_t)handle, 0);
}

static struct device *device_find(int32_t id)
{
	return (struct device *)map_get(&devices, 1, (uint32_t)id);
}

static struct device *device_entry(int32_t id)
{
	struct device *device = device_find(id);

	if (device || !(device = malloc(sizeof(*device))))
		return device;
	*device = (struct device){ .ended = RETIRED_INITIALIZER(device->ended) };
	if (map_put(&devices, 1, (uint32_t)id, (uintptr_t)device))
		return device;
	free(device);
	return NULL;
}

/* Other threads walk the list without a lock, so an entry is whole before it is listed. */
static struct context *new_context(int32_t device)
{
	struct context *context = calloc(1, sizeof(*context));

	if (context) {
		context->device = device;
		context->generation = 1;
		context->next = contexts;
		contexts = context;
	}
	return context;
}

/* Only the same device's, since what a reset began for its contexts it ends for them too. */
static struct context *unused_context(int32_t device)
{
	struct context *context = retired_oldest(&device_find(device)->ended);

	if (!context || context_is_open(context))
		return new_context(device);
	map_put(&contexts_by_handle, (uintptr_t)context->handle, 0, 0);
	context->generation++;
	return context;
}

static struct context *context_entry(aclrtContext handle, int32_t device)
{
	struct context *context = NULL;

	registries_lock();
	if (device_entry(device))
		context = context_find(handle) ?: unused_context(device);
	if (context) {
		retired_remove(&device_find(context->device)->ended, &context->retiree);
		context->handle = handle;
		context->device = device;
		map_put(&contexts_by_handle, (uintptr_t)handle, 0, (uintptr_t)context);
	}
	registries_unlock();
	return context;
}

static void describe_chip(void)
{
	char name[sizeof(soc)] = "", version[CANN_VERSION_SIZE];

	if (cann_soc_name(name, sizeof(name)))
		return;
	if (!soc_is_known && cann_version(version))
		trace_define_fact(TRACE_FACT_CANN_VERSION, version);
	registries_lock();
	if (!soc_is_known && trace_define_fact(TRACE_FACT_SOC, name)) {
		memcpy(soc, name, sizeof(soc));
		soc_is_known = true;
	}
	registries_unlock();
}

/*
 * By now the runtime has opened its chip's library and started its threads. An older exit handler
 * would find those threads stopped, and that library's static objects destroyed.
 */
static void get_ahead_in_exit(void)
{
	static atomic_flag done = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&done))
		atexit(session.leave_runtime);
}

static void describe_context(struct context *context)
{
	streams_describe_default(context);
	describe_chip();
	failures_listen();
	get_ahead_in_exit();
}

static struct context *ask_for_context(struct thread *thread)
{
	struct context *context;
	aclrtContext handle = NULL;
	uint32_t generation;
	int32_t device;

	thread->context = NULL;
	if (session.runtime_inherited || cann_current_context(&handle) || !handle ||
	    cann_current_device(&device))
		return NULL;
	context = context_entry(handle, device);
	if (!context)
		return NULL;
	generation = context->generation;
	if (context->described_generation != generation)
		describe_context(context);
	context->described_generation = thread->context_generation = generation;
	return thread->context = context;
}

struct context *context_learn(struct thread *thread)
{
	return context_of(thread) ? thread->context : ask_for_context(thread);
}

static void end_context(struct context *context)
{
	context->generation++;
	context->endings++;
	context->created = false;
	context->samples.taken_error = context->samples.told_error = 0;
	graphs_forget_context(context);
	streams_forget_context(context);
	registries_lock();
	retired_add(&device_find(context->device)->ended, &context->retiree, context);
	registries_unlock();
}

static bool device_is_open(struct thread *thread, int32_t device)
{
	for (const struct context *context = contexts; context; context = context->next)
		if (context->device == device && context_is_open(context))
			return true;
	/* Only now: a thread that has let go of a device must not ask while another resets it. */
	return context_learn(thread) && thread->context->device == device;
}

/* Another thread can open the device again at once, and what it then allocates stays. */
static void note_if_closed(struct thread *thread, int32_t device)
{
	uint64_t asked_at = clock_ticks();

	if (device_is_open(thread, device))
		return;
	memory_forget_device(device, asked_at);
	device_find(device)->closed_at = asked_at;
}

uint64_t device_closed_at(int32_t device)
{
	return device_find(device) ? device_find(device)->closed_at : 0;
}

static void note_set_device(struct context *context)
{
	pthread_mutex_lock(&turnover_lock);
	context->opened_at = clock_ticks();
	context->references++;
	pthread_mutex_unlock(&turnover_lock);
}

/* Returns whether any is left. Only the device's default context has them. */
static bool drop_reference(const struct reset *reset)
{
	bool referenced = false;

	pthread_mutex_lock(&turnover_lock);
	for (struct context *context = contexts; context; context = context->next) {
		if (context->device != reset->device)
			continue;
		context->generation++;
		context->references = reset->forced ? 0 : MAX_OF(context->references - 1, 0);
		referenced |= context->references > 0;
	}
	pthread_mutex_unlock(&turnover_lock);
	return referenced;
}

/*
 * Set-device calls inside other calls are not counted, so the caller's own context has a say too.
 * While it is asked, another thread may open the device again.
 */
static void note_reset(struct thread *thread, const struct reset *reset)
{
	const struct context *current;

	if (!device_find(reset->device) || drop_reference(reset))
		return;
	current = context_learn(thread);
	pthread_mutex_lock(&turnover_lock);
	for (struct context *context = contexts; context; context = context->next)
		if (context->device == reset->device && context != current &&
		    !context_is_open(context))
			end_context(context);
	pthread_mutex_unlock(&turnover_lock);
	note_if_closed(thread, reset->device);
}

/*
 * A destroyed context's handle can go to another thread before the destroy is noted. Whichever of
 * the two calls is noted first ends the old context.
 */
static void note_destroy(const struct call *call, aclrtContext handle)
{
	struct context *context = context_find(handle);

	if (!context)
		return;
	pthread_mutex_lock(&turnover_lock);
	if (context->opened_at < call->start)
		end_context(context);
	pthread_mutex_unlock(&turnover_lock);
	note_if_closed(call->thread, context->device);
}

static void note_create(struct thread *thread, struct context *context)
{
	pthread_mutex_lock(&turnover_lock);
	context->opened_at = clock_ticks();
	if (context->created)
		end_context(context);
	context->created = true;
	pthread_mutex_unlock(&turnover_lock);
	context_learn(thread);
}

static void note_switch(struct thread *thread, const struct operation *operation)
{
	struct context *context = ask_for_context(thread);

	if (context && operation->switched == BY_SETTING_DEVICE)
		note_set_device(context);
	if (context && operation->switched == BY_CREATING)
		note_create(thread, context);
}

void context_observe(struct call *call, const struct operation *operation)
{
	if (call->result)
		return;
	/* Even a reset of another device can unbind the caller. */
	call->thread->context = NULL;
	if (operation->kind == OP_SWITCH_CONTEXT)
		note_switch(call->thread, operation);
	else if (operation->kind == OP_RESET)
		note_reset(call->thread, &operation->reset);
	else
		note_destroy(call, operation->context);
}

bool operation_ends(const struct operation *operation, const struct context *context)
{
	if (operation->kind == OP_DESTROY_CONTEXT)
		return context->handle == operation->context;
	return operation->kind == OP_FINALIZE || context->device == operation->reset.device;
}

static atomic_int *resets_of(int32_t device)
{
	static atomic_int counts[64];

	return &counts[(uint32_t)device % ARRAY_SIZE(counts)];
}

void resets_count(const struct operation *operation, int change)
{
	if (operation->kind == OP_RESET)
		*resets_of(operation->reset.device) += change;
}

int resets_under_way(int32_t device)
{
	return *resets_of(device);
}

bool context_survives(const struct operation *operation, const struct context *context)
{
	int resets;

	if (!operation_ends(operation, context))
		return context_is_open(context);
	if (operation->kind != OP_RESET || operation->reset.forced)
		return false;
	/* In this order, since a reset gives up its reference before it stops being counted. */
	resets = resets_under_way(context->device);
	return context->created || context->references > resets;
}
