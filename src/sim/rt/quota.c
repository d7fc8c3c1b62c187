/*
 * How many cores a device or a stream should use. It is advice for tiling code, and binds no
 * launch.
 */
#include "sim/rt/stream.h"

static __thread rtStream_t adopted; /* the stream whose limits count for this thread */

static uint32_t all_cores(rtDevResLimitType_t type)
{
	return type ? settings.chip.vector_cores : settings.chip.cube_cores;
}

static int set(struct quota *quota, rtDevResLimitType_t type, uint32_t cores)
{
	REQUIRE(type >= 0 && type < QUOTA_TYPES && cores <= all_cores(type));
	quota->is_set[type] = true;
	quota->cores[type] = cores;
	return 0;
}

static int get(const struct device *device, const struct stream *stream, rtDevResLimitType_t type,
	       uint32_t *cores)
{
	const struct quota *quota;

	REQUIRE(type >= 0 && type < QUOTA_TYPES && cores);
	quota = stream && stream->quota.is_set[type] ? &stream->quota : &device->quota;
	*cores = quota->is_set[type] ? quota->cores[type] : all_cores(type);
	return 0;
}

static int check_open(int32_t id)
{
	TRY(check_device_id(id));
	return devices[id].contexts ? 0 : ACL_ERROR_RT_INTERNAL_ERROR;
}

rtError_t sim_rtsSetDeviceResLimit(int32_t id, rtDevResLimitType_t type, uint32_t cores)
{
	TRY(check_open(id));
	return set(&devices[id].quota, type, cores);
}

rtError_t sim_rtsGetDeviceResLimit(int32_t id, rtDevResLimitType_t type, uint32_t *cores)
{
	TRY(check_open(id));
	return get(&devices[id], NULL, type, cores);
}

rtError_t sim_rtsResetDeviceResLimit(int32_t id)
{
	TRY(check_open(id));
	devices[id].quota = (struct quota){ 0 };
	return 0;
}

rtError_t sim_rtsSetStreamResLimit(rtStream_t handle, rtDevResLimitType_t type, uint32_t cores)
{
	struct stream *stream;

	TRY(any_stream(handle, &stream));
	return set(&stream->quota, type, cores);
}

rtError_t sim_rtsGetStreamResLimit(rtStream_t handle, rtDevResLimitType_t type, uint32_t *cores)
{
	struct stream *stream;

	TRY(any_stream(handle, &stream));
	return get(stream->context->device, stream, type, cores);
}

rtError_t sim_rtsResetStreamResLimit(rtStream_t handle)
{
	struct stream *stream;

	TRY(any_stream(handle, &stream));
	stream->quota = (struct quota){ 0 };
	return 0;
}

static int adopt(rtStream_t handle, bool adopts)
{
	struct stream *stream;

	TRY(any_stream(handle, &stream));
	if (adopts || adopted == stream)
		adopted = adopts ? stream : NULL;
	return 0;
}

rtError_t sim_rtsGetResInCurrentThread(rtDevResLimitType_t type, uint32_t *cores)
{
	struct device *device;

	TRY(current_device(&device));
	return get(device, handle_check(HANDLE_STREAM, adopted) ? NULL : adopted, type, cores);
}

MODEL(rtsUseStreamResInCurrentThread, adopt(a0, true))
MODEL(rtsNotUseStreamResInCurrentThread, adopt(a0, false))
