/* What a program can ask and set of a stream, and its callbacks for streams that come and go. */
#include "sim/rt/graph.h"

static struct named_callback *watchers;

rtError_t sim_rtsRegStreamStateCallback(const char *name, rtsStreamStateCallback callback,
					void *argument)
{
	struct named_callback *watcher;

	REQUIRE(name);
	watcher = callback_named(&watchers, name);
	REQUIRE_MEMORY(watcher);
	REQUIRE(!callback || !watcher->on_stream);
	watcher->on_stream = callback;
	watcher->argument = argument;
	return 0;
}

void tell_watchers(struct stream *stream, enum stream_state state)
{
	for (const struct named_callback *watcher = watchers; watcher; watcher = watcher->next) {
		rtsStreamStateCallback callback = watcher->on_stream;
		void *argument = watcher->argument;

		if (callback)
			UNLOCKED(callback(stream, state, argument));
	}
}

rtError_t sim_rtStreamSetMode(rtStream_t handle, uint64_t mode)
{
	struct stream *stream;

	TRY(own_stream(handle, &stream));
	mode &= ACL_STOP_ON_FAILURE;
	REQUIRE_OR(!stream->model && mode >= stream->failure_mode, quietly_unsupported());
	stream->failure_mode = mode;
	stream->context->stops_on_failure |= mode;
	return 0;
}

static uint32_t *attribute_of(struct stream *stream, rtStreamAttr attribute)
{
	switch (attribute) {
	case ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK:
		return &stream->overflow_switch;
	case ACL_STREAM_ATTR_USER_CUSTOM_TAG:
		return &stream->tag;
	case ACL_STREAM_ATTR_CACHE_OP_INFO:
		return &stream->caches_op_info;
	case ACL_STREAM_ATTR_PRIORITY:
		return &stream->priority;
	default:
		return NULL;
	}
}

rtError_t sim_rtsStreamSetAttribute(rtStream_t handle, rtStreamAttr attribute,
				    rtStreamAttrValue_t *rt_value)
{
	const aclrtStreamAttrValue *value = (aclrtStreamAttrValue *)rt_value;
	struct stream *stream;

	REQUIRE(value);
	if (attribute == ACL_STREAM_ATTR_FAILURE_MODE)
		return sim_rtStreamSetMode(handle, value->failureMode);
	TRY(any_stream(handle, &stream));
	REQUIRE(attribute_of(stream, attribute));
	if (attribute == ACL_STREAM_ATTR_CACHE_OP_INFO) {
		REQUIRE(value->cacheOpInfoSwitch <= 1);
		if (stream->capture && stream->capture->held.role == CAPTURE_ORIGIN)
			capture_of(stream)->capture.caches_op_info = value->cacheOpInfoSwitch;
	} else {
		REQUIRE_NOT_CAPTURING(stream);
	}
	*attribute_of(stream, attribute) = value->reserve[0];
	return 0;
}

rtError_t sim_rtsStreamGetAttribute(rtStream_t handle, rtStreamAttr attribute,
				    rtStreamAttrValue_t *rt_value)
{
	aclrtStreamAttrValue *value = (aclrtStreamAttrValue *)rt_value;
	struct stream *stream;

	REQUIRE(value);
	if (attribute == ACL_STREAM_ATTR_FAILURE_MODE)
		return sim_rtStreamGetMode(handle, &value->failureMode);
	TRY(any_stream(handle, &stream));
	REQUIRE(attribute_of(stream, attribute));
	value->reserve[0] = *attribute_of(stream, attribute);
	/* It is the capture's switch that counts, on every stream that takes part. */
	if (attribute == ACL_STREAM_ATTR_CACHE_OP_INFO)
		value->cacheOpInfoSwitch =
			stream->capture && capture_of(stream)->capture.caches_op_info;
	return 0;
}

#define GETTER(name, find, field)                  \
	RESULT_##name sim_##name PARAMETERS_##name \
	{                                          \
		struct stream *stream;             \
                                                   \
		REQUIRE(a1);                       \
		TRY(find(a0, &stream));            \
		*a1 = stream->field;               \
		return 0;                          \
	}

GETTER(rtGetStreamId, any_stream, id)
GETTER(rtStreamGetFlags, visible_stream, flags)
GETTER(rtStreamGetPriority, visible_stream, priority)
GETTER(rtGetStreamOverflowSwitch, any_stream, overflow_switch)
GETTER(rtStreamGetMode, visible_stream, failure_mode)

MODEL(rtSetStreamOverflowSwitch,
      sim_rtsStreamSetAttribute(a0, ACL_STREAM_ATTR_FLOAT_OVERFLOW_CHECK,
				(rtStreamAttrValue_t *)&(aclrtStreamAttrValue){
					.overflowSwitch = a1 }))
