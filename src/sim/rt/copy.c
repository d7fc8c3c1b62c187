/* Copies, fills and prefetches. Where the bytes are decides the direction, not the stated kind. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/rt/allocation.h"
#include "sim/rt/graph.h"

enum {
	LINK_BYTES_PER_NS = 25,
	START_NS = 1000,
	MAX_2D_EXTENT = 5 << 20,
	CMO_PREFETCH = 6,
	CMO_FLUSH = 9,
};

/* Rows of bytes. A fill has one row and no source. */
struct transfer {
	uint64_t to, from;
	uint64_t width, height, to_pitch, from_pitch;
	uint32_t pattern;
	/* For a copy whose two addresses are those of device words that hold the real ones. */
	uint64_t to_offset, from_offset;
};

struct transfer_task {
	struct task task;
	struct transfer transfer;
};

static struct transfer row(const void *to, const void *from, uint64_t bytes)
{
	return (struct transfer){ (uintptr_t)to, (uintptr_t)from, bytes, .height = 1 };
}

static bool is_pageable(uint64_t address)
{
	return !is_device_address(address) && !block_at(address) && !is_registered(address, 1);
}

/* Whether the bytes lie in one allocation, or in mappings that follow each other. */
static bool is_allocated(uint64_t address, uint64_t bytes)
{
	const struct block *block = block_at(address);

	if (!block)
		return is_registered(address, bytes);
	/* That address is for kernels only. */
	if (block->kind == BLOCK_HOST_VIEW)
		return false;
	if (block->kind == BLOCK_MAPPING)
		return memory_is_mapped(address, bytes, ANY_DEVICE);
	return bytes <= block->range.end - address;
}

static bool is_reachable(uint64_t address, uint64_t bytes, bool queued)
{
	return is_allocated(address, bytes) || (!queued && is_pageable(address));
}

static struct l2 *l2_of(uint64_t address)
{
	return &block_at(address)->device->l2;
}

static bool copy_row(uint64_t to, uint64_t from, uint64_t bytes, struct traffic *traffic)
{
	struct range target = { to, to + bytes };

	if (is_device_address(to) && is_device_address(from)) {
		l2_access(l2_of(from), (struct range){ from, from + bytes }, false, traffic);
		l2_access(l2_of(to), target, true, traffic);
		return memory_copy(to, from, bytes);
	}
	if (is_device_address(to)) {
		l2_invalidate(l2_of(to), target);
		return memory_write(to, (void *)from, bytes);
	}
	if (is_device_address(from))
		return memory_read((void *)to, from, bytes);
	memmove((void *)to, (void *)from, bytes);
	return true;
}

static bool copy(const struct transfer *rows, bool queued, uint64_t *ns)
{
	struct traffic traffic = { 0 };

	for (uint64_t at = 0; at < rows->height; at++) {
		uint64_t to = rows->to + at * rows->to_pitch,
			 from = rows->from + at * rows->from_pitch;

		if (!is_reachable(to, rows->width, queued) ||
		    !is_reachable(from, rows->width, queued) ||
		    !copy_row(to, from, rows->width, &traffic))
			return false;
	}
	*ns += START_NS + (traffic.written_bytes ? traffic_ns(&traffic)
						 : rows->width * rows->height / LINK_BYTES_PER_NS);
	return true;
}

static bool fill(const struct transfer *target, bool queued, uint64_t *ns)
{
	if (!is_reachable(target->to, target->width, queued))
		return false;
	*ns += START_NS + traffic_ns(&(struct traffic){ .written_bytes = target->width });
	if (is_device_address(target->to)) {
		l2_invalidate(l2_of(target->to),
			      (struct range){ target->to, target->to + target->width });
		return memory_fill(target->to, target->pattern, target->width);
	}
	for (uint64_t at = 0; at < target->width; at++)
		((uint8_t *)target->to)[at] = (uint8_t)(target->pattern >> at % 4 * 8);
	return true;
}

static struct transfer *transfer_of(const struct task *task)
{
	return &((struct transfer_task *)task)->transfer;
}

static int run_copy(struct task *task)
{
	return copy(transfer_of(task), true, &task->end_ns) ? 0 : ACL_ERROR_RT_SYS_DMA;
}

static int run_indirect_copy(struct task *task)
{
	struct transfer rows = *transfer_of(task);

	REQUIRE_OR(memory_read(&rows.to, rows.to, sizeof(rows.to)) &&
			   memory_read(&rows.from, rows.from, sizeof(rows.from)),
		   ACL_ERROR_RT_SYS_DMA);
	rows.to += rows.to_offset;
	rows.from += rows.from_offset;
	return copy(&rows, true, &task->end_ns) ? 0 : ACL_ERROR_RT_SYS_DMA;
}

static int run_fill(struct task *task)
{
	return fill(transfer_of(task), true, &task->end_ns) ? 0 : ACL_ERROR_RT_SYS_DMA;
}

static int run_prefetch(struct task *task)
{
	const struct transfer *target = transfer_of(task);
	struct traffic traffic = { 0 };

	REQUIRE_OR(memory_is_mapped(target->to, target->width, ANY_DEVICE), ACL_ERROR_RT_SYS_DMA);
	l2_access(&task->stream->context->device->l2,
		  (struct range){ target->to, target->to + target->width }, false, &traffic);
	task->end_ns += START_NS + traffic_ns(&traffic);
	return 0;
}

static void describe(const struct task *task, FILE *line)
{
	fprintf(line, ",\"bytes\":%" PRIu64, transfer_of(task)->width * transfer_of(task)->height);
}

static const struct task_type copy_type = { "copy", .run = run_copy, .describe = describe };
static const struct task_type indirect_type = { "copy", .run = run_indirect_copy,
						.describe = describe };
static const struct task_type fill_type = { "fill", .run = run_fill, .describe = describe };
static const struct task_type prefetch_type = { "prefetch", .run = run_prefetch,
						.describe = describe };
/* What the other cache operations do to L2 is not documented, so nobody can rely on them here. */
static const struct task_type cache_type = { "cache_operation", .describe = describe };

static int submit(const struct task_type *type, struct transfer transfer, rtStream_t handle)
{
	struct transfer_task *task;
	struct stream *stream;

	TRY(own_stream(handle, &stream));
	task = task_new(type, sizeof(*task));
	REQUIRE_MEMORY(task);
	task->transfer = transfer;
	return stream_submit(stream, &task->task);
}

/* Waits for no stream and takes no virtual time, but may end a wait for a value. */
static int transfer_now(struct transfer transfer)
{
	struct context *context;
	uint64_t ns = 0;

	TRY(current_context(&context));
	TRY(check_capture_mode(context));
	if (transfer.to == transfer.from)
		return 0;
	REQUIRE(transfer.from ? copy(&transfer, false, &ns) : fill(&transfer, false, &ns));
	virtual_clock.copied_ns = virtual_clock.host_ns;
	engine_kick();
	return 0;
}

static int copy_later(struct transfer rows, rtStream_t handle)
{
	struct stream *stream;
	int result;

	TRY(own_stream(handle, &stream));
	REQUIRE_OR(is_device_address(rows.to) || is_device_address(rows.from),
		   quietly_unsupported());
	if (rows.to == rows.from)
		return 0;
	if (!is_pageable(rows.to) && !is_pageable(rows.from))
		return submit(&copy_type, rows, stream);
	REQUIRE(!stream->capture);
	TRY(sim_rtStreamSynchronize(stream));
	result = transfer_now(rows);
	return result == ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT
		       ? ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC
		       : result;
}

static int check_copy(const void *to, uint64_t room, const void *from, uint64_t bytes, int kind)
{
	REQUIRE(to && from && bytes && bytes <= room && kind >= 0 && kind <= RT_MEMCPY_DEFAULT);
	return 0;
}

rtError_t sim_rtMemcpy(void *to, uint64_t room, const void *from, uint64_t bytes,
		       rtMemcpyKind_t kind)
{
	if (!bytes)
		return 0;
	TRY(check_copy(to, room, from, bytes, kind));
	return transfer_now(row(to, from, bytes));
}

rtError_t sim_rtMemcpyAsync(void *to, uint64_t room, const void *from, uint64_t bytes,
			    rtMemcpyKind_t kind, rtStream_t stream)
{
	if (!bytes)
		return 0;
	TRY(check_copy(to, room, from, bytes, kind));
	/*
	 * The kind is corrected where the runtime knows both sides, and must fit where it does not.
	 */
	if (is_device_address((uintptr_t)to) && is_pageable((uintptr_t)from))
		REQUIRE(kind != RT_MEMCPY_HOST_TO_HOST && kind != RT_MEMCPY_DEVICE_TO_HOST);
	if (is_device_address((uintptr_t)from) && is_pageable((uintptr_t)to))
		REQUIRE(kind != RT_MEMCPY_HOST_TO_HOST && kind != RT_MEMCPY_HOST_TO_DEVICE);
	return copy_later(row(to, from, bytes), stream);
}

static int copy_2d(const rtMemcpy2DParams_t *area, bool queued, rtStream_t stream)
{
	struct transfer rows;

	REQUIRE(area);
	if (!area->width || !area->height)
		return 0;
	REQUIRE(area->dst && area->src && area->width <= MIN_OF(area->dstPitch, area->srcPitch));
	REQUIRE(area->width <= MAX_2D_EXTENT && area->height <= MAX_2D_EXTENT);
	REQUIRE_OR(area->kind != RT_MEMCPY_HOST_TO_HOST, quietly_unsupported());
	rows = row(area->dst, area->src, area->width);
	rows.height = area->height;
	rows.to_pitch = area->dstPitch;
	rows.from_pitch = area->srcPitch;
	return queued ? copy_later(rows, stream) : transfer_now(rows);
}

static int copy_batch(void **to, void **from, const size_t *sizes, size_t count, size_t *failed,
		      bool queued, rtStream_t stream)
{
	REQUIRE(to && from && sizes && count);
	REQUIRE_FEATURE(HAS_BATCH_COPY);
	for (size_t at = 0; at < count; at++) {
		struct transfer one = row(to[at], from[at], sizes[at]);

		if (failed)
			*failed = at;
		if (!one.width)
			continue;
		/* Each goes between the host and a device. */
		REQUIRE(one.to && one.from &&
			is_device_address(one.to) != is_device_address(one.from));
		TRY(queued ? copy_later(one, stream) : transfer_now(one));
	}
	if (failed)
		*failed = SIZE_MAX;
	return 0;
}

rtError_t sim_rtMemcpyD2DAddrAsync(void *to, uint64_t room, uint64_t to_offset, const void *from,
				   uint64_t bytes, uint64_t from_offset, rtStream_t stream)
{
	struct transfer rows = row(to, from, bytes);

	if (!bytes)
		return 0;
	REQUIRE_FEATURE(HAS_OFFSET_COPY);
	TRY(check_copy(to, room, from, bytes, RT_MEMCPY_ADDR_DEVICE_TO_DEVICE));
	rows.to_offset = to_offset;
	rows.from_offset = from_offset;
	return submit(&indirect_type, rows, stream);
}

static int fill_units(void *to, uint64_t room, uint32_t value, uint64_t count, size_t unit,
		      bool queued, rtStream_t stream)
{
	struct transfer target = row(to, NULL, count * unit);

	if (!count)
		return 0;
	REQUIRE(to && count <= room / unit && (uintptr_t)to % unit == 0);
	target.pattern = unit == 1 ? (uint8_t)value * UINT32_C(0x01010101) : value;
	return queued ? submit(&fill_type, target, stream) : transfer_now(target);
}

rtError_t sim_rtCmoAsync(void *address, size_t bytes, rtCmoOpCode_t operation, rtStream_t stream)
{
	REQUIRE_OR(chip_has(HAS_CMO) && operation >= CMO_PREFETCH && operation <= CMO_FLUSH,
		   quietly_unsupported());
	REQUIRE_OR(address && bytes, quietly(ACL_ERROR_RT_PARAM_INVALID));
	return submit(operation == CMO_PREFETCH ? &prefetch_type : &cache_type,
		      row(address, NULL, (uint32_t)bytes), stream);
}

#define AREA (&(rtMemcpy2DParams_t){ a0, (void *)a2, a1, a3, a4, a5, a6 })
#define ASYNC_COPY(name) MODEL(name, sim_rtMemcpyAsync(a0, a1, a2, a3, a4, a5))

SAME_MODEL(rtMemcpyEx, rtMemcpy)
MODEL(rtsMemcpy, sim_rtMemcpy(a0, a1, a2, a3, a4))
ASYNC_COPY(rtMemcpyAsyncEx)
ASYNC_COPY(rtMemcpyAsyncWithCfg)
ASYNC_COPY(rtMemcpyAsyncWithCfgV2)
ASYNC_COPY(rtMemcpyAsyncWithoutCheckKind)
ASYNC_COPY(rtMemcpyHostTask)
MODEL(rtsMemcpyAsync, sim_rtMemcpyAsync(a0, a1, a2, a3, a4, a6))
MODEL(rtMemcpyAsyncWithOffset, a6 == ACL_MEMCPY_INNER_DEVICE_TO_DEVICE
				       ? sim_rtMemcpyD2DAddrAsync(a0, a1, a2, a3, a4, a5, a7)
				       : ACL_ERROR_RT_PARAM_INVALID)
MODEL(rtMemcpy2d, copy_2d(AREA, false, NULL))
MODEL(rtMemcpy2dAsync, copy_2d(AREA, true, a7))
MODEL(rtsMemcpy2D, copy_2d(a0, false, NULL))
MODEL(rtsMemcpy2DAsync, copy_2d(a0, true, a2))
MODEL(rtsMemcpyBatch, copy_batch(a0, a1, a2, a3, a7, false, NULL))
MODEL(rtsMemcpyBatchAsync, copy_batch(a0, a2, a3, a4, a8, true, a9))
MODEL(rtMemset, fill_units(a0, a1, a2, a3, 1, false, NULL))
MODEL(rtMemsetAsync, fill_units(a0, a1, a2, a3, 1, true, a4))
MODEL(rtMemsetD32, fill_units(a0, a1, a2, a3, 4, false, NULL))
MODEL(rtMemsetD32Async, fill_units(a0, a1, a2, a3, 4, true, a4))
SAME_MODEL(rtsMemset, rtMemset)
SAME_MODEL(rtsMemsetAsync, rtMemsetAsync)
SAME_MODEL(rtsCmoAsync, rtCmoAsync)
