/* A program made from a seed. It prints the finding that its one bug must make, if it has one. */
#include <stdbool.h>

#include "guarded.h"

enum {
	BUFFERS = 8,
	STEPS = 60,
	GUARD = 4000, /* a little under what check.md promises */
};

static struct buffer {
	uintptr_t at; /* 0: none */
	uint64_t bytes;
	uint64_t padded;
	aclrtStream stream; /* all its work goes there */
} buffers[BUFFERS];

static aclrtStream streams[2];
static uint64_t state, pokes;

static uint64_t below(uint64_t limit)
{
	state = state * 6364136223846793005 + 1442695040888963407;
	return (state >> 33) % limit;
}

/* As often under 10 as over 1,000. */
static uint64_t up_to(uint64_t most)
{
	uint64_t limit = UINT64_C(2) << below(17);

	return 1 + below(limit < most ? limit : most);
}

static void make(struct buffer *buffer)
{
	uint64_t bytes = up_to(100000), way = below(3);
	void *at;

	MUST(way == 2 ? rtMalloc(&at, bytes, 0, 0)
		      : (way ? aclrtMallocAlign32 : aclrtMalloc)(&at, bytes,
								 ACL_MEM_MALLOC_HUGE_FIRST));
	*buffer = (struct buffer){ (uintptr_t)at, bytes, (bytes + 31) / 32 * 32 + (way ? 0 : 32),
				   streams[below(2)] };
}

static void write_in(const struct buffer *buffer, int64_t offset, uint64_t bytes)
{
	const struct buffer *other = &buffers[below(BUFFERS)];
	uint64_t noise;

	/* An integer in or near a buffer. Of the same stream, or the blame could be either's. */
	other = other->at && other->stream == buffer->stream ? other : buffer;
	noise = (other->at + below(other->bytes + 64)) | 1;
	MUST(LAUNCH(kernel("poke"), 1, buffer->stream, buffer->at, (uint64_t)offset, bytes, noise));
	pokes++;
}

static void finish_with(struct buffer *buffer)
{
	wait_for(buffer->stream);
	release(buffer->at);
	buffer->at = 0;
}

static void step(struct buffer *buffer)
{
	uint64_t bytes = up_to(buffer->bytes), action = below(8);
	uint64_t offset = below(2) ? 0 : buffer->bytes - bytes;

	if (action < 4)
		write_in(buffer, (int64_t)offset, bytes);
	else if (action == 4)
		MUST(aclrtMemsetAsync((void *)(buffer->at + offset), bytes, 0, bytes,
				      buffer->stream));
	else if (action == 5)
		MUST(below(2) ? aclrtSynchronizeDevice() : aclrtSynchronizeStream(buffer->stream));
	else
		finish_with(buffer);
}

static void promise(const char *kind, const struct buffer *buffer, bool by_launch,
		    const char *severity)
{
	printf("{\"kind\": \"%s\", \"severity\": \"%s\", \"count\": 1, \"buffer\": \"%016" PRIxPTR
	       "\", \"buffer_bytes\": %" PRIu64,
	       kind, severity, buffer->at, buffer->bytes);
	if (by_launch)
		printf(", \"kernel\": \"poke\", \"argument\": 1, \"launch\": %" PRIu64, pokes);
}

static void promise_bytes(int64_t offset, uint64_t bytes)
{
	printf(", \"offset\": %" PRId64 ", \"bytes\": %" PRIu64 "}\n", offset, bytes);
}

static void plant(struct buffer *buffer, uint64_t bug)
{
	uint64_t reach = up_to(GUARD), bytes = up_to(reach), end = buffer->bytes + reach;
	uint64_t inside = up_to(buffer->bytes);
	struct buffer was = *buffer;

	switch (bug) {
	case 0:
		write_in(buffer, (int64_t)(end - bytes), bytes);
		promise("overflow", buffer, true, end > buffer->padded ? "error" : "warning");
		promise_bytes((int64_t)(end - bytes), bytes);
		break;
	case 1:
		write_in(buffer, -(int64_t)reach, bytes);
		promise("underflow", buffer, true, "error");
		promise_bytes(-(int64_t)reach, bytes);
		break;
	case 2:
		/* A launch that seems to name it would keep it from being poisoned. */
		MUST(aclrtSynchronizeDevice());
		finish_with(buffer);
		write_in(&was, (int64_t)(was.bytes - inside), inside);
		promise("bad-argument", &was, true, "error");
		promise_bytes(0, 1);
		promise("use-after-free", &was, true, "error");
		promise_bytes((int64_t)(was.bytes - inside), inside);
		break;
	case 3:
		aclrtMemsetAsync((void *)buffer->at, end, 0, end, buffer->stream);
		promise("bad-copy", buffer, false, "error");
		promise_bytes((int64_t)buffer->bytes, reach);
		break;
	case 4:
		finish_with(buffer);
		aclrtFree((void *)was.at);
		promise("double-free", &was, false, "error");
		puts("}");
		break;
	default:
		write_in(buffer, 0, inside);
		write_in(buffer, 0, inside);
		release(buffer->at);
		buffer->at = 0;
		promise("free-in-flight", &was, true, "error");
		puts("}");
	}
}

/* seeded SEED: two seeds in three have a bug. */
STORY(seeded)
{
	uint64_t seed = number(words[0]), bug_at;

	state = seed * 0x9e3779b97f4a7c15;
	bug_at = seed % 3 ? below(STEPS) : STEPS;
	streams[0] = begin();
	streams[1] = new_stream();
	for (uint64_t at = 0; at < STEPS; at++) {
		struct buffer *buffer = &buffers[below(BUFFERS)];

		if (!buffer->at)
			make(buffer);
		if (at == bug_at)
			plant(buffer, seed / 3 % 2 ? below(2) : seed / 6 % 6);
		else
			step(buffer);
	}
	for (struct buffer *buffer = buffers; buffer < buffers + BUFFERS; buffer++)
		if (buffer->at)
			finish_with(buffer);
	MUST(aclrtDestroyStream(streams[1]));
	end(streams[0]);
}
