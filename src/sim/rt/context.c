/* Devices and contexts: their lifetimes, and which one a thread uses. */
#include <stdlib.h>

#include "sim/rt/allocation.h"
#include "sim/rt/graph.h"

struct device devices[MAX_DEVICES];

bool any_device_was_opened(void)
{
	return device_memory.table;
}

int check_device_id(int64_t id)
{
	return id >= 0 && (uint64_t)id < settings.devices ? 0 : ACL_ERROR_RT_INVALID_DEVICEID;
}

int current_context(struct context **context)
{
	if (this_thread.context && !this_thread.context->alive)
		this_thread.context = NULL;
	*context = this_thread.context;
	return *context ? 0 : ACL_ERROR_RT_CONTEXT_NULL;
}

int current_device(struct device **device)
{
	struct context *context;

	TRY(current_context(&context));
	*device = context->device;
	return 0;
}

static bool is_primary(const struct context *context)
{
	return context == &context->device->primary;
}

static int open_device(int32_t id, struct device **opened)
{
	struct device *device;

	TRY(check_device_id(id));
	TRY(log_open());
	REQUIRE_OR(memory_open(), ACL_ERROR_RT_DRV_INTERNAL_ERROR);
	*opened = device = &devices[id];
	if (device->session)
		return 0;
	device->id = id;
	device->session = 1;
	device->notify_ids.untouched.end = settings.chip.series->notifies;
	l2_init(&device->l2, is_broken(BROKEN_L2) ? UINT64_MAX : settings.chip.l2_bytes);
	TAILQ_INIT(&device->streams);
	condition_init(&device->work);
	return 0;
}

static int open_context(struct device *device, struct context *context)
{
	*context = (struct context){ .device = device };
	REQUIRE_MEMORY(handle_add(HANDLE_CONTEXT, context));
	TRY(stream_create(context, 0, &context->default_stream));
	context->alive = true;
	device->contexts++;
	return 0;
}

static struct stream *first_stream(const struct context *context)
{
	struct stream *stream = TAILQ_FIRST(&context->device->streams);

	while (stream && stream->context != context)
		stream = TAILQ_NEXT(stream, link);
	return stream;
}

/* The structure stays, since other threads may still have it as their current context. */
static void close_context(struct context *context)
{
	struct device *device = context->device;

	context->alive = false;
	destroy_models(context);
	for (struct stream *stream; (stream = first_stream(context));) {
		if (stream->closing)
			await_progress(NEVER);
		else
			stream_destroy(stream, false);
	}
	orphan_events(context);
	runtime_block_free(context->overflow_address);
	context->default_stream = NULL;
	if (!--device->contexts) {
		free_device_blocks(device);
		memory_forget_peers(device->id);
		device->quota = (struct quota){ 0 };
		device->sync_address = 0;
		device->abnormal = false;
		device->session++;
	}
	announce_progress();
}

rtError_t sim_rtSetDevice(int32_t id)
{
	struct device *device;

	TRY(open_device(id, &device));
	/* Another thread is in the middle of a reset. */
	while (!device->references && device->primary.default_stream)
		await_progress(NEVER);
	if (!device->references)
		TRY(open_context(device, &device->primary));
	device->references++;
	this_thread.context = &device->primary;
	return 0;
}

static int reset(int32_t id, bool force)
{
	struct device *device;

	TRY(check_device_id(id));
	device = &devices[id];
	REQUIRE_OR(device->references, ACL_ERROR_RT_CONTEXT_RELEASE_ERROR);
	device->references = force ? 0 : device->references - 1;
	if (device->references)
		return 0;
	/* The real runtime does this even when the thread is on another device. */
	if (this_thread.context && is_primary(this_thread.context))
		this_thread.context = NULL;
	close_context(&device->primary);
	return 0;
}

rtError_t sim_rtCtxCreate(rtContext_t *handle, uint32_t flags, int32_t id)
{
	struct device *device;
	struct context *context;

	(void)flags;
	REQUIRE(handle);
	TRY(open_device(id, &device));
	context = handle_new(HANDLE_CONTEXT, sizeof(*context));
	REQUIRE_MEMORY(context);
	TRY(open_context(device, context));
	*handle = this_thread.context = context;
	return 0;
}

static bool is_live_context(const struct context *context)
{
	return !handle_check(HANDLE_CONTEXT, context) && context->alive;
}

rtError_t sim_rtCtxDestroy(rtContext_t handle)
{
	REQUIRE(handle);
	REQUIRE_OR(is_live_context(handle) && !is_primary(handle), ACL_ERROR_RT_CONTEXT_NULL);
	close_context(handle);
	return 0;
}

rtError_t sim_rtCtxSetCurrent(rtContext_t handle)
{
	REQUIRE(is_live_context(handle));
	this_thread.context = handle;
	return 0;
}

rtError_t sim_rtCtxGetCurrent(rtContext_t *handle)
{
	struct context *context;

	REQUIRE(handle);
	TRY(quietly(current_context(&context)));
	*handle = context;
	return 0;
}

rtError_t sim_rtGetDevice(int32_t *id)
{
	struct device *device;

	REQUIRE(id);
	TRY(quietly(current_device(&device)));
	*id = device->id;
	return 0;
}

rtError_t sim_rtsGetPrimaryCtxState(int32_t id, uint32_t *flags, int32_t *active)
{
	REQUIRE(flags && active);
	TRY(check_device_id(id));
	*flags = 0;
	*active = devices[id].references > 0;
	return 0;
}

SAME_MODEL(rtSetDeviceEx, rtSetDevice)
SAME_MODEL(rtSetDeviceWithoutTsd, rtSetDevice)
SAME_MODEL(rtsSetDevice, rtSetDevice)
MODEL(rtSetDeviceWithFlags, sim_rtSetDevice(a0))
MODEL(rtDeviceReset, reset(a0, false))
MODEL(rtDeviceResetForce, reset(a0, true))
SAME_MODEL(rtDeviceResetEx, rtDeviceReset)
SAME_MODEL(rtDeviceResetWithoutTsd, rtDeviceReset)
SAME_MODEL(rtsResetDevice, rtDeviceReset)
SAME_MODEL(rtsDeviceResetForce, rtDeviceResetForce)
SAME_MODEL(rtCtxCreateEx, rtCtxCreate)
MODEL(rtsCtxCreate, sim_rtCtxCreate(a0, 0, a2))
SAME_MODEL(rtCtxDestroyEx, rtCtxDestroy)
SAME_MODEL(rtsCtxDestroy, rtCtxDestroy)
SAME_MODEL(rtsCtxSetCurrent, rtCtxSetCurrent)
