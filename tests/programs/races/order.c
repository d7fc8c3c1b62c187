/* Stories for `sync`. */
#include <sched.h>
#include <semaphore.h>

#include "races.h"

/* Each way is told to order the reader after `writer`, which a mistaken program passes wrongly. */
typedef void way(aclrtStream writer, aclrtStream reader);

static aclrtStream first, second, idle;

static void open_streams(void)
{
	first = begin();
	second = new_stream();
	idle = new_stream();
}

static void close_streams(void)
{
	MUST(aclrtSynchronizeDevice());
	end(first);
}

static void by_event(aclrtStream writer, aclrtStream reader)
{
	MUST(aclrtStreamWaitEvent(reader, recorded(writer)));
}

static void by_two_events(aclrtStream writer, aclrtStream reader)
{
	aclrtStream between = new_stream();

	by_event(writer, between);
	by_event(between, reader);
}

static void by_event_recorded_again(aclrtStream writer, aclrtStream reader)
{
	aclrtEvent event = recorded(writer == first ? idle : first);

	MUST(aclrtRecordEvent(event, writer));
	MUST(aclrtStreamWaitEvent(reader, event));
}

static aclrtNotify new_notify(void)
{
	aclrtNotify notify;

	MUST(aclrtCreateNotify(&notify, 0));
	return notify;
}

static void by_notify(aclrtStream writer, aclrtStream reader)
{
	aclrtNotify notify = new_notify();

	MUST(aclrtRecordNotify(notify, writer));
	MUST(aclrtWaitAndResetNotify(notify, reader, 0));
}

static void by_value(aclrtStream writer, aclrtStream reader)
{
	void *value = (void *)allocate(8);

	MUST(aclrtValueWrite(value, 1, 0, writer));
	if (writer == first)
		MUST(aclrtValueWait(value, 1, 1, reader));
}

#define HOST_WAY(name) \
	static void name(aclrtStream writer, __attribute__((unused)) aclrtStream reader)

HOST_WAY(by_stream_sync)
{
	MUST(aclrtSynchronizeStream(writer));
}

HOST_WAY(by_event_sync)
{
	MUST(aclrtSynchronizeEvent(recorded(writer)));
}

HOST_WAY(by_stream_query)
{
	for (aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY; status; sched_yield())
		MUST(aclrtStreamQuery(writer, &status));
}

HOST_WAY(by_rt_stream_query)
{
	while (rtStreamQuery(writer))
		sched_yield();
}

HOST_WAY(by_event_query)
{
	aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;

	for (aclrtEvent event = recorded(writer); !status; sched_yield())
		MUST(aclrtQueryEventStatus(event, &status));
}

HOST_WAY(by_pageable_copy)
{
	uint64_t word;

	MUST(aclrtMemcpyAsync(&word, 8, (void *)allocate(8), 8, ACL_MEMCPY_DEVICE_TO_HOST, writer));
}

static void post(void *semaphore)
{
	sem_post(semaphore);
}

HOST_WAY(by_callback)
{
	static sem_t done;

	sem_init(&done, 0, 0);
	MUST(aclrtLaunchHostFunc(writer, post, &done));
	sem_wait(&done);
}

HOST_WAY(by_destroying)
{
	MUST(aclrtDestroyStream(writer));
	if (writer == first)
		first = new_stream();
}

HOST_WAY(by_device_sync)
{
	if (writer == first)
		MUST(aclrtSynchronizeDevice());
}

HOST_WAY(by_free)
{
	MUST((writer == first ? aclrtFreeWithDevSync : aclrtFree)((void *)allocate(8)));
}

static way *const ways[] = {
	by_event,	    by_two_events,  by_event_recorded_again, by_notify,
	by_value,	    by_stream_sync, by_event_sync,	     by_stream_query,
	by_rt_stream_query, by_event_query, by_pageable_copy,	     by_callback,
	by_device_sync,	    by_free,	    by_destroying,
};

/* Prints how many ways there are. With `wrongly`, each waits for an idle stream instead. */
STORY(ordered)
{
	open_streams();
	for (size_t at = 0; at < COUNT_OF(ways); at++) {
		uintptr_t data = allocate(BYTES), result = allocate(BYTES);

		RUN("put", first, data, 0, WORDS, 7);
		idle = new_stream();
		second = new_stream();
		ways[at](is(words[0], "wrongly") ? idle : first, second);
		RUN("add", second, result, data, 0, WORDS, 1);
		MUST(aclrtSynchronizeDevice());
	}
	printf("%zu\n", COUNT_OF(ways));
	close_streams();
}

/* The reader is queued, behind its wait, before the writer's record; or even before the writer. */
STORY(waits_first)
{
	uintptr_t data, result;
	aclrtNotify notify;

	open_streams();
	data = allocate(BYTES), result = allocate(BYTES), notify = new_notify();
	MUST(aclrtMemsetAsync((void *)data, BYTES, 1, BYTES, first));
	MUST(aclrtWaitAndResetNotify(notify, second, 0));
	MUST(aclrtMemcpyAsync((void *)result, BYTES, (void *)data, BYTES,
			      ACL_MEMCPY_DEVICE_TO_DEVICE, second));
	RUN("add", second, result, data, 0, WORDS, 1);
	/* Queued after that copy's write, and run before it. */
	MUST(aclrtMemsetAsync((void *)result, BYTES, 2, BYTES, first));
	RUN("put", first, data, 0, WORDS, 7);
	MUST(aclrtRecordNotify(notify, first));
	MUST(aclrtSynchronizeStream(second));
	print_word(result);
	print_word(data);
	RUN("put", first, data, 0, WORDS, 9);
	close_streams();
}

/* Two streams and the host, all at once and all correct. */
STORY(neighbours)
{
	uintptr_t pool, shared;
	uint32_t rows[4][8];

	open_streams();
	pool = allocate((size_t)4 * BYTES), shared = allocate(BYTES);
	for (uint64_t round = 1; round <= 2; round++) {
		/* Neighbours in a pool, with an input in common. */
		RUN("add", first, pool, shared, 0, WORDS, round);
		RUN("add", second, pool + BYTES, shared, 0, WORDS, round);
		/* Halves of one buffer, by the same pointer. */
		RUN("add", first, pool, pool, 2UL * WORDS, 2UL * WORDS + 64, 1);
		RUN("add", second, pool, pool, 2UL * WORDS + 64, 2UL * WORDS + 128, 1);
		read_word(shared);
		read_word(pool + (size_t)3 * BYTES);
	}
	/* Between the rows that the host copies. */
	RUN("put", first, pool, 3UL * WORDS + 16, 3UL * WORDS + 32, 5);
	MUST(aclrtMemcpy2d(rows, sizeof(rows[0]), (void *)(pool + (size_t)3 * BYTES),
			   is(words[0], "wrongly") ? 64 : 128, sizeof(rows[0]), 4,
			   ACL_MEMCPY_DEVICE_TO_HOST));
	MUST(aclrtSynchronizeDevice());
	print_word(pool + (size_t)2 * BYTES);
	close_streams();
}

/* The pointer is in one mapping, and what the two streams have in common is in the next. */
STORY(spans_mappings)
{
	aclrtPhysicalMemProp properties = { .memAttr = ACL_HBM_MEM_HUGE,
					    .location.type = ACL_MEM_LOCATION_TYPE_DEVICE };
	const size_t granule = 2 << 20, seam = granule / 4;
	aclrtDrvMemHandle physical;
	char *addresses;

	open_streams();
	MUST(aclrtReserveMemAddress((void **)&addresses, 2 * granule, 0, NULL, 0));
	for (size_t at = 0; at < 2; at++) {
		MUST(aclrtMallocPhysical(&physical, granule, &properties, 0));
		MUST(aclrtMapMem(addresses + at * granule, granule, 0, physical, 0));
	}
	RUN("put", first, (uintptr_t)addresses, seam, seam + WORDS, 0x01010101);
	by_event(is(words[0], "wrongly") ? idle : first, second);
	RUN("add", second, allocate(granule + BYTES), (uintptr_t)addresses, seam, seam + WORDS, 1);
	close_streams();
}

/* What is freed is forgotten, though its addresses come again. */
STORY(reuses_addresses)
{
	open_streams();
	for (int round = 0; round < 4; round++) {
		uintptr_t status = allocate(8);

		RUN("put", round % 2 ? first : second, status, 0, 2, 1);
		MUST(aclrtFree((void *)status));
	}
	close_streams();
}

/* With `early`, the consumer is queued first, and cannot finish alone. */
STORY(interlocks)
{
	uintptr_t data, result;

	open_streams();
	data = allocate(BYTES), result = allocate(BYTES);
	/* The first launch of all is slow to start. */
	RUN("stamp", first, result);
	MUST(aclrtSynchronizeStream(first));
	if (is(words[0], "early"))
		RUN("consume", second, result, data);
	RUN("put", first, data, 0, 1, 7);
	if (!is(words[0], "early"))
		RUN("consume", second, result, data);
	MUST(aclrtSynchronizeStream(second));
	print_word(result);
	print_word(data);
	close_streams();
}

STORY(replays)
{
	aclrtStream stream = begin();
	uintptr_t data = allocate(BYTES);
	aclrtFuncHandle put = kernel("put");
	aclmdlRI graph;

	MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	MUST(LAUNCH(put, 1, stream, data, 0, WORDS, 7));
	MUST(aclmdlRICaptureEnd(stream, &graph));
	MUST(aclmdlRIExecuteAsync(graph, stream));
	if (!is(words[0], "wrongly"))
		MUST(aclrtSynchronizeStream(stream));
	print_word(data);
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclmdlRIDestroy(graph));
	end(stream);
}

enum {
	STREAMS = 3,
	BUFFERS = 3,
	EVENTS = 2,
	STEPS = 60,
};

/* The writes, a bit each, that are known to come before each thing's next step. */
static struct {
	uint64_t streams[STREAMS], events[EVENTS], host, in_buffer[BUFFERS];
	unsigned races;
} truth;

static void touch(unsigned buffer, uint64_t known)
{
	truth.races += (truth.in_buffer[buffer] & ~(known | truth.host)) != 0;
}

static void write_to(unsigned buffer, uint64_t *known, unsigned step)
{
	touch(buffer, *known);
	*known |= UINT64_C(1) << step;
	truth.in_buffer[buffer] |= UINT64_C(1) << step;
}

/* A random program. Prints how many of its steps touch a buffer too early. */
STORY(shuffled)
{
	unsigned seed = (unsigned)number(words[0]);
	aclrtStream streams[STREAMS] = { begin(), new_stream(), new_stream() };
	uintptr_t buffers[BUFFERS], results[STREAMS];
	aclrtEvent events[EVENTS] = { recorded(streams[0]), recorded(streams[0]) };

	for (unsigned at = 0; at < BUFFERS; at++)
		buffers[at] = allocate(BYTES), results[at] = allocate(BYTES);
	for (unsigned step = 0; step < STEPS; step++) {
		unsigned choice = (unsigned)rand_r(&seed) >> 4, stream = choice % STREAMS;
		unsigned buffer = choice / 3 % BUFFERS, event = choice / 9 % EVENTS;
		uint64_t *known = &truth.streams[stream];

		switch (choice / 18 % 10) {
		case 0:
			MUST(aclrtMemsetAsync((void *)buffers[buffer], BYTES, (int)step + 1, BYTES,
					      streams[stream]));
			write_to(buffer, known, step);
			break;
		case 1:
			RUN("put", streams[stream], buffers[buffer], 0, WORDS,
			    UINT64_C(0x01010101) * (step + 1));
			write_to(buffer, known, step);
			break;
		case 2:
			RUN("add", streams[stream], results[stream], buffers[buffer], 0, WORDS, 1);
			touch(buffer, *known);
			break;
		case 3:
			read_word(buffers[buffer]);
			touch(buffer, 0);
			break;
		case 4:
		case 5:
			MUST(aclrtRecordEvent(events[event], streams[stream]));
			truth.events[event] = *known;
			break;
		case 6:
		case 7:
			MUST(aclrtStreamWaitEvent(streams[stream], events[event]));
			*known |= truth.events[event];
			break;
		case 8:
			MUST(aclrtSynchronizeEvent(events[event]));
			truth.host |= truth.events[event];
			break;
		default:
			MUST(aclrtSynchronizeStream(streams[stream]));
			truth.host |= *known;
		}
	}
	printf("%u\n", truth.races);
	MUST(aclrtSynchronizeDevice());
	end(streams[0]);
}
