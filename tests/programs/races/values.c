/* Stories for `nonfinite`, `uninit` and `determinism`. */
#include <aclnnop/aclnn_add.h>

#include "races.h"

#define ONE 0x3f800000
#define INFINITE 0x7f800000

/* Puts a word at an index of a buffer of that many, which starts with NaNs in its last two. */
STORY(plants)
{
	aclrtStream stream = begin();
	uint64_t count = number(words[0]), at = number(words[1]);
	uintptr_t data = allocate(4 * count + 8);

	upload(data + 4 * count, &(uint64_t){ UINT64_MAX }, 8);
	RUN("put", stream, data, at, at + 1, number(words[2]));
	end(stream);
}

/* Each is a neighbour of the one before in a pool, and none is aligned for DMA. */
STORY(plants_at_edges)
{
	aclrtStream stream = begin();
	uintptr_t pool = allocate(BYTES);

	RUN("put", stream, pool + 4, 0, 1, INFINITE);
	RUN("add", stream, pool + 12, pool + 36, 5, 6, INFINITE + 1);
	end(stream);
}

/* With `given`, the infinity comes from the host. */
STORY(spreads)
{
	aclrtStream stream = begin();
	uintptr_t source = allocate(BYTES), middle = allocate(BYTES), last = allocate(BYTES);

	if (is(words[0], "given"))
		upload(source + 12, &(uint32_t){ INFINITE }, 4);
	else
		RUN("put", stream, source, 3, 4, INFINITE);
	RUN("add", stream, middle, source, 0, WORDS, 0);
	RUN("add", stream, last, middle, 0, WORDS, 0);
	end(stream);
}

static aclTensor *tensor(uintptr_t address, int64_t count, aclDataType type)
{
	return aclCreateTensor(&count, 1, type, &(int64_t){ 1 }, 0, ACL_FORMAT_ND, &count, 1,
			       (void *)address);
}

/* Adds a word to itself by an operator, in a pool that is otherwise never written. */
STORY(doubles)
{
	aclrtStream stream = begin();
	aclDataType type = is(words[0], "float") ? ACL_FLOAT : ACL_INT32;
	uintptr_t pool = unwritten((size_t)8 * BYTES);
	aclTensor *in = tensor(pool + BYTES, 3, type), *out = tensor(pool + BYTES + 512, 3, type);
	uint32_t values[3] = { 0, 0, (uint32_t)number(words[1]) },
		 alpha = type == ACL_FLOAT ? ONE : 1;
	aclOpExecutor *executor;
	uint64_t bytes;

	upload(pool + BYTES, values, sizeof(values));
	MUST(aclnnAddGetWorkspaceSize(in, in, aclCreateScalar(&alpha, type), out, &bytes,
				      &executor));
	MUST(aclnnAdd(NULL, bytes, executor, stream));
	end(stream);
}

/* A kernel reads that many words of a tensor of 16, in a pool whose other bytes are written. */
STORY(reads_in_pool)
{
	aclrtStream stream = begin();
	uintptr_t pool = allocate((size_t)8 * BYTES), in = pool + BYTES,
		  out = in + (size_t)2 * BYTES;

	tensor(in, 16, ACL_FLOAT);
	tensor(out, 1, ACL_FLOAT);
	RUN("largest", stream, out, in, number(words[0]));
	end(stream);
}

/* The same of a matrix of 3 by 5, which is stored as one tile of 16 by 16. */
STORY(reads_tiles)
{
	enum {
		FRACTAL_NZ = 29
	};
	aclrtStream stream = begin();
	uintptr_t pool = allocate((size_t)8 * BYTES), in = pool + BYTES,
		  out = in + (size_t)2 * BYTES;

	aclCreateTensor((int64_t[]){ 3, 5 }, 2, ACL_FLOAT, (int64_t[]){ 5, 1 }, 0,
			(aclFormat)FRACTAL_NZ, (int64_t[]){ 1, 1, 16, 16 }, 4, (void *)in);
	tensor(out, 1, ACL_FLOAT);
	RUN("largest", stream, out, in, number(words[0]));
	end(stream);
}

/* The host writes that many words of the input, and the kernel reads that many. */
STORY(reads)
{
	static const uint32_t zeros[WORDS];
	aclrtStream stream = begin();
	uintptr_t in = unwritten(BYTES), out = unwritten(BYTES);

	upload(in, zeros, 4 * number(words[0]));
	for (int round = 0; round < 2; round++)
		RUN("add", stream, out, in, 0, number(words[1]), 1);
	MUST(aclrtSynchronizeStream(stream));
	print_word(out);
	end(stream);
}

/* As vector code does, it runs on into the padding of both buffers. */
STORY(rounds_up)
{
	aclrtStream stream = begin();

	RUN("add", stream, unwritten(100), allocate(100), 0, 32, 1);
	end(stream);
}

STORY(trusts_garbage)
{
	aclrtStream stream = begin();
	uintptr_t out = allocate(8);

	RUN("trust", stream, out, unwritten(8));
	MUST(aclrtSynchronizeStream(stream));
	print_word(out);
	end(stream);
}

/* A kernel writes that many words, and the host copies all, at once or on the stream. */
STORY(copies_back)
{
	static uint32_t pageable[WORDS];
	aclrtStream stream = begin();
	void *data = (void *)unwritten(BYTES);

	RUN("put", stream, (uintptr_t)data, 0, number(words[0]), 0);
	if (is(words[1], "queued")) {
		MUST(aclrtMemcpyAsync(pinned(BYTES), BYTES, data, BYTES, ACL_MEMCPY_DEVICE_TO_HOST,
				      stream));
	} else {
		MUST(aclrtSynchronizeStream(stream));
		MUST(aclrtMemcpy(pageable, BYTES, data, BYTES, ACL_MEMCPY_DEVICE_TO_HOST));
	}
	end(stream);
}

/* One word in so many is written, and the host copies all. */
STORY(spaces_out)
{
	static uint32_t host[WORDS];
	aclrtStream stream = begin();
	uintptr_t data = unwritten(BYTES);

	for (uint64_t at = 0; at < WORDS; at += number(words[0]))
		RUN("put", stream, data, at, at + 1, 1);
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclrtMemcpy(host, BYTES, (void *)data, BYTES, ACL_MEMCPY_DEVICE_TO_HOST));
	end(stream);
}

/* Counts to three where no argument points, with the arguments in device memory. */
STORY(counts_far)
{
	aclrtStream stream = begin();
	uintptr_t chain[4] = { allocate(8), allocate(8), allocate(8), allocate(8) };

	for (int at = 0; at < 3; at++)
		upload(chain[at], &chain[at + 1], 8);
	for (int round = 0; round < 3; round++)
		MUST(aclrtLaunchKernel(kernel("count_far"), 1, (void *)chain[0], 8, stream));
	MUST(aclrtSynchronizeStream(stream));
	print_word(chain[3]);
	end(stream);
}

/* Its output differs each time, whatever the never-written bytes after it hold. */
STORY(stamps)
{
	aclrtStream stream = begin();

	RUN("stamp", stream, unwritten(BYTES));
	end(stream);
}

/* Allocates, launches and copies inside a capture, and replays it twice. */
STORY(captures)
{
	aclrtStream stream = begin(), other = new_stream();
	uintptr_t data = unwritten(BYTES), late;
	aclrtFuncHandle add = kernel("add");
	void *host = pinned(BYTES);
	aclmdlRI graph;

	MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	late = unwritten(BYTES);
	RUN("put", stream, data, 0, WORDS, 7);
	MUST(aclrtStreamWaitEvent(other, recorded(stream)));
	MUST(LAUNCH(add, 1, other, late, data, 0, WORDS, 1));
	MUST(aclrtMemcpyAsync(host, BYTES, (void *)data, BYTES, ACL_MEMCPY_DEVICE_TO_HOST, other));
	MUST(aclrtStreamWaitEvent(stream, recorded(other)));
	MUST(aclmdlRICaptureEnd(stream, &graph));
	for (int round = 0; round < 2; round++)
		MUST(aclmdlRIExecuteAsync(graph, stream));
	MUST(aclrtStreamWaitEvent(other, recorded(stream)));
	MUST(LAUNCH(add, 1, other, data, late, 0, WORDS, 1));
	MUST(aclrtSynchronizeStream(other));
	print_word(data);
	end(stream);
}
