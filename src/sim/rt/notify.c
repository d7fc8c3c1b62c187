/* Holding a stream: on a notify, which is one bit, or on a word of device memory. */
#include <stdlib.h>

#include "base/clock.h"
#include "sim/rt/allocation.h"
#include "sim/rt/share.h"

struct notify {
	unsigned references;
	struct device *device;
	uint32_t id;
	atomic_bool own_bit;
	uint64_t set_ns, cleared_ns;
	struct share *share;
};

struct notify_task {
	struct task task;
	struct notify *notify;
	uint64_t seen_ns;
};

struct value_task {
	struct task task;
	uint64_t address, value;
	uint32_t condition;
};

static atomic_bool *bit_of(struct notify *notify)
{
	return notify->share ? &notify->share->page->notify.is_set : &notify->own_bit;
}

static bool is_imported(const struct notify *notify)
{
	return notify->share && notify->share->imported;
}

static void drop(struct notify *notify)
{
	if (--notify->references)
		return;
	share_drop(notify->share);
	free(notify);
}

/*
 * The engine may already have run a wait that, on the virtual clock, comes after this record. The
 * bit was then still set, and the record is lost, unless the host had seen that wait pass.
 */
static int run_record(struct task *task)
{
	const struct notify_task *record = (struct notify_task *)task;
	struct notify *notify = record->notify;

	if (!*bit_of(notify) && MAX_OF(task->start_ns, record->seen_ns) >= notify->cleared_ns) {
		*bit_of(notify) = true;
		notify->set_ns = task->start_ns;
	}
	return 0;
}

static bool bit_is_set(struct task *task)
{
	return *bit_of(((struct notify_task *)task)->notify) || is_broken(BROKEN_NOTIFY);
}

static int run_wait(struct task *task)
{
	struct notify *notify = ((struct notify_task *)task)->notify;

	advance(&task->end_ns, notify->set_ns);
	*bit_of(notify) = false;
	notify->cleared_ns = task->end_ns;
	return 0;
}

static void describe(const struct task *task, FILE *line)
{
	fprintf(line, ",\"notify\":%u", ((const struct notify_task *)task)->notify->id);
}

static void release(struct task *task)
{
	drop(((struct notify_task *)task)->notify);
}

static const struct task_type record_type = { "notify_record", NULL,	run_record,
					      describe,	       release, NULL };
static const struct task_type wait_type = { "notify_wait", bit_is_set, run_wait,
					    describe,	   release,    NULL };

rtError_t sim_rtsNotifyCreate(rtNotify_t *handle, uint64_t flags)
{
	struct device *device;
	struct notify *notify;
	uint64_t id;

	REQUIRE(handle && flags <= ACL_NOTIFY_DEVICE_USE_ONLY);
	TRY(quietly(current_device(&device)));
	id = arena_take(&device->notify_ids, 1);
	REQUIRE_OR(id != NO_RANGE, ACL_ERROR_RT_NO_NOTIFY_RESOURCE);
	notify = handle_new(HANDLE_NOTIFY, sizeof(*notify));
	if (!notify) {
		arena_give(&device->notify_ids, id, 1);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*notify = (struct notify){ .references = 1, .device = device, .id = (uint32_t)id };
	*handle = notify;
	return 0;
}

void notify_destroy(rtNotify_t handle)
{
	struct notify *notify = handle;

	if (!notify)
		return;
	if (!is_imported(notify))
		arena_give(&notify->device->notify_ids, notify->id, 1);
	handle_remove(HANDLE_NOTIFY, notify);
	drop(notify);
}

rtError_t sim_rtNotifyDestroy(rtNotify_t handle)
{
	struct notify *notify = handle;
	struct context *context;

	TRY(handle_check(HANDLE_NOTIFY, notify));
	TRY(current_context(&context));
	if (notify->references > 1)
		say_once("a notify was destroyed with tasks pending on it");
	notify_destroy(notify);
	return 0;
}

rtError_t sim_rtsNotifyGetId(rtNotify_t handle, uint32_t *id)
{
	TRY(handle_check(HANDLE_NOTIFY, handle));
	REQUIRE(id);
	*id = ((struct notify *)handle)->id;
	return 0;
}

rtError_t sim_rtsNotifyGetExportKey(rtNotify_t handle, char *key, uint32_t room, uint64_t flags)
{
	struct notify *notify = handle;

	TRY(handle_check(HANDLE_NOTIFY, notify));
	REQUIRE(key && room >= KEY_BYTES);
	REQUIRE_OR(chip_has(HAS_IPC), quietly_unsupported());
	REQUIRE(!flags || flags == ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION);
	REQUIRE_OR(!notify->share, ACL_ERROR_RT_INTERNAL_ERROR);
	TRY(share_export(EXPORT_NOTIFY, notify->device, flags, &notify->share));
	notify->share->page->notify.id = notify->id;
	*bit_of(notify) = notify->own_bit;
	key_write(key, notify->share->key);
	return 0;
}

rtError_t sim_rtsNotifySetImportPid(rtNotify_t handle, int32_t *importers, int count)
{
	REQUIRE_FEATURE(HAS_IPC);
	TRY(handle_check(HANDLE_NOTIFY, handle));
	TRY(current_context(&(struct context *){ NULL }));
	return share_allow(((struct notify *)handle)->share, importers, count);
}

rtError_t sim_rtsNotifyImportByKey(rtNotify_t *handle, const char *key, uint64_t flags)
{
	struct notify *notify;
	struct share *share;

	REQUIRE_OR(chip_has(HAS_IPC), quietly_unsupported());
	REQUIRE(handle && key &&
		flags <= (ACL_NOTIFY_DEVICE_USE_ONLY |
			  ACL_RT_NOTIFY_IMPORT_FLAG_ENABLE_PEER_ACCESS));
	TRY(current_context(&(struct context *){ NULL }));
	TRY(share_import(EXPORT_NOTIFY, key_read(key), &share));
	notify = *handle = handle_new(HANDLE_NOTIFY, sizeof(*notify));
	if (!notify) {
		share_drop(share);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	*notify = (struct notify){ 1, &devices[share->page->device], share->page->notify.id,
				   .share = share };
	return 0;
}

static int submit(const struct task_type *type, struct notify *notify, rtStream_t handle,
		  uint32_t timeout_s)
{
	struct notify_task *task;
	struct stream *stream;

	TRY(handle_check(HANDLE_NOTIFY, notify));
	TRY(own_stream(handle, &stream));
	REQUIRE(type == &record_type ||
		(notify->device == stream->context->device && !is_imported(notify)));
	task = task_new(type, sizeof(*task));
	REQUIRE_MEMORY(task);
	task->notify = notify;
	task->seen_ns = virtual_clock.seen_ns;
	task->task.timeout_ns = timeout_s * NS_PER_SECOND;
	notify->references++;
	return stream_submit(stream, &task->task);
}

static bool value_is_reached(struct task *task)
{
	const struct value_task *wait = (struct value_task *)task;
	uint64_t word;

	if (!memory_read(&word, wait->address, sizeof(word)))
		return true;
	switch (wait->condition) {
	case ACL_STREAM_WAIT_VALUE_GEQ:
		return (int64_t)(word - wait->value) >= 0;
	case ACL_STREAM_WAIT_VALUE_EQ:
		return word == wait->value;
	case ACL_STREAM_WAIT_VALUE_AND:
		return word & wait->value;
	default:
		return ~(word | wait->value);
	}
}

/*
 * Memory does not know when it was written, so the wait ends no earlier than anything that has run.
 */
static int run_value_wait(struct task *task)
{
	const struct device *device = task->stream->context->device;
	const struct value_task *wait = (struct value_task *)task;

	for (struct stream *stream = TAILQ_FIRST(&device->streams); stream;
	     stream = TAILQ_NEXT(stream, link))
		advance(&task->end_ns, stream->now_ns);
	advance(&task->end_ns, virtual_clock.copied_ns);
	return memory_is_mapped(wait->address, sizeof(uint64_t), ANY_DEVICE) ? 0
									     : ACL_ERROR_RT_SYS_DMA;
}

static int run_value_write(struct task *task)
{
	const struct value_task *write = (struct value_task *)task;

	return memory_write(write->address, &write->value, sizeof(uint64_t)) ? 0
									     : ACL_ERROR_RT_SYS_DMA;
}

static const struct task_type value_write_type = { .name = "value_write", .run = run_value_write };
static const struct task_type value_wait_type = {
	.name = "value_wait",
	.ready = value_is_reached,
	.run = run_value_wait,
};

static int submit_value(const struct task_type *type, const void *address, uint64_t value,
			uint32_t flag, rtStream_t handle)
{
	struct value_task *task;
	struct stream *stream;

	REQUIRE_FEATURE(HAS_VALUE_WAIT);
	REQUIRE(flag <= (type == &value_wait_type ? ACL_STREAM_WAIT_VALUE_NOR : 0));
	REQUIRE(memory_is_mapped((uintptr_t)address, sizeof(value), ANY_DEVICE));
	REQUIRE((uintptr_t)address % sizeof(value) == 0);
	TRY(own_stream(handle, &stream));
	task = task_new(type, sizeof(*task));
	REQUIRE_MEMORY(task);
	task->address = (uintptr_t)address;
	task->value = value;
	task->condition = flag;
	return stream_submit(stream, &task->task);
}

MODEL(rtNotifyCreate,
      check_device_id(a0) ? ACL_ERROR_RT_INVALID_DEVICEID : sim_rtsNotifyCreate(a1, 0))
SAME_MODEL(rtsNotifyDestroy, rtNotifyDestroy)
MODEL(rtNotifyRecord, submit(&record_type, a0, a1, 0))
SAME_MODEL(rtsNotifyRecord, rtNotifyRecord)
MODEL(rtNotifyWait, submit(&wait_type, a0, a1, 0))
MODEL(rtNotifyWaitWithTimeOut, submit(&wait_type, a0, a1, a2))
SAME_MODEL(rtsNotifyWaitAndReset, rtNotifyWaitWithTimeOut)
MODEL(rtsValueWait, submit_value(&value_wait_type, a0, a1, a2, a3))
MODEL(rtsValueWrite, submit_value(&value_write_type, a0, a1, a2, a3))
