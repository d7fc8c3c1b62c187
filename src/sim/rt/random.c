/* The chip's random numbers: its distributions, repeatable from seed and counter, not its bits. */
#include <string.h>

#include "base/hash.h"
#include "sim/device/memory.h"
#include "sim/half.h"
#include "sim/rt/stream.h"

enum {
	START_NS = 1000,
	COUNTER_BYTES = 16,
	TRUNCATION = 2, /* in standard deviations */
};

/* The first two are the ratio alone, the least and the most, or the mean and the deviation. */
enum parameter {
	FIRST,
	SECOND,
	SEED,
	COUNT,
	PARAMETERS,
};

struct random_task {
	struct task task;
	aclrtRandomNumFuncType distribution;
	int type;
	uint64_t result, counter;
	aclrtRandomParaInfo parameters[PARAMETERS];
};

static const uint8_t sizes[] = {
	[RT_RANDOM_NUM_DATATYPE_INT32] = 4,  [RT_RANDOM_NUM_DATATYPE_INT64] = 8,
	[RT_RANDOM_NUM_DATATYPE_UINT32] = 4, [RT_RANDOM_NUM_DATATYPE_UINT64] = 8,
	[RT_RANDOM_NUM_DATATYPE_BF16] = 2,   [RT_RANDOM_NUM_DATATYPE_FP16] = 2,
	[RT_RANDOM_NUM_DATATYPE_FP32] = 4,
};

static bool is_real(int type)
{
	return type >= RT_RANDOM_NUM_DATATYPE_BF16;
}

static bool makes_bits(const struct random_task *random)
{
	return random->distribution == ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK;
}

static size_t value_bytes(const struct random_task *random, enum parameter which)
{
	return which < SEED ? sizes[random->type] : sizeof(uint64_t);
}

static float decode(int type, uint64_t bits)
{
	if (type == RT_RANDOM_NUM_DATATYPE_FP16)
		return half_to_float((uint16_t)bits);
	return (union single){ .bits = (uint32_t)bits << (32 - 8 * sizes[type]) }.real;
}

static uint64_t encode(int type, float real)
{
	if (type == RT_RANDOM_NUM_DATATYPE_FP16)
		return half_from_float(real);
	return (union single){ real }.bits >> (32 - 8 * sizes[type]);
}

static uint64_t next_word(uint64_t *state)
{
	*state += HASH_GOLDEN;
	return hash_word(hash_word(*state));
}

static float next_fraction(uint64_t *state)
{
	return (float)(next_word(state) >> 40) * 0x1p-24F;
}

static float next_deviation(uint64_t *state, bool truncated)
{
	for (;;) {
		float sum = -6;

		for (int at = 0; at < 12; at++)
			sum += next_fraction(state);
		if (!truncated || (sum >= -TRUNCATION && sum <= TRUNCATION))
			return sum;
	}
}

/* A bit of a mask is set for an element that is kept. */
static uint64_t draw(const struct random_task *random, const uint64_t *values, uint64_t state)
{
	int type = random->type;
	float first, second;

	if (!is_real(type)) {
		uint64_t span =
			(values[SECOND] - values[FIRST]) & UINT64_MAX >> (64 - 8 * sizes[type]);

		return values[FIRST] + (span ? next_word(&state) % span : 0);
	}
	first = decode(type, values[FIRST]);
	second = decode(type, values[SECOND]);
	if (makes_bits(random))
		return next_fraction(&state) >= first;
	if (random->distribution == ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS)
		return encode(type, first + (second - first) * next_fraction(&state));
	return encode(
		type,
		first + second * next_deviation(&state,
						random->distribution !=
							ACL_RT_RANDOM_NUM_FUNC_TYPE_NORMAL_DIS));
}

static bool read_parameters(const struct random_task *random, uint64_t *values)
{
	for (enum parameter which = 0; which < PARAMETERS; which++) {
		const aclrtRandomParaInfo *given = &random->parameters[which];
		uint64_t word = 0;

		memcpy(&word, given->valueOrAddr, given->size);
		values[which] = given->isAddr ? 0 : word;
		if (given->isAddr && !memory_read(&values[which], word, value_bytes(random, which)))
			return false;
	}
	return true;
}

static int run(struct task *task)
{
	const struct random_task *random = (struct random_task *)task;
	size_t bits = makes_bits(random) ? 1 : 8 * sizes[random->type];
	uint64_t values[PARAMETERS], counter[COUNTER_BYTES / sizeof(uint64_t)], written = 0;

	REQUIRE_OR(read_parameters(random, values) &&
			   memory_read(counter, random->counter, sizeof(counter)),
		   ACL_ERROR_RT_SYS_DMA);
	for (uint64_t left = values[COUNT]; left;) {
		uint64_t words[512] = { 0 };
		size_t at = 0;

		for (; left && at < 8 * sizeof(words); left--, at += bits) {
			uint64_t state = hash_term(hash_term(values[SEED], 0), counter[0]++);

			words[at / 64] |= (draw(random, values, state) & UINT64_MAX >> (64 - bits))
					  << at % 64;
		}
		REQUIRE_OR(memory_write(random->result + written, words, (at + 7) / 8),
			   ACL_ERROR_RT_SYS_DMA);
		written += (at + 7) / 8;
	}
	memory_write(random->counter, counter, sizeof(counter));
	task->end_ns += START_NS + traffic_ns(&(struct traffic){ .written_bytes = written });
	return 0;
}

static int check(struct random_task *random)
{
	REQUIRE((unsigned)random->distribution <= ACL_RT_RANDOM_NUM_FUNC_TYPE_TRUNCATED_NORMAL_DIS);
	REQUIRE((unsigned)random->type < ARRAY_SIZE(sizes) && random->result && random->counter);
	REQUIRE(is_real(random->type) ||
		random->distribution == ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS);
	if (makes_bits(random))
		random->parameters[SECOND] = random->parameters[FIRST];
	for (enum parameter which = 0; which < PARAMETERS; which++) {
		const aclrtRandomParaInfo *given = &random->parameters[which];

		REQUIRE(given->isAddr <= 1 && given->size &&
			given->size <=
				(given->isAddr ? sizeof(uint64_t) : value_bytes(random, which)));
	}
	return 0;
}

/* The two layers' structures differ only in the numbers of the types. */
rtError_t sim_rtsLaunchRandomNumTask(const rtRandomNumTaskInfo_t *rt_info, rtStream_t handle,
				     void *reserved)
{
	static const struct task_type type = { "random", .run = run };
	const aclrtRandomNumTaskInfo *info = (const aclrtRandomNumTaskInfo *)rt_info;
	const aclrtUniformDisInfo *pair;
	struct random_task wanted, *random;
	struct stream *stream;

	REQUIRE_OR(chip_has(HAS_RANDOM), quietly_unsupported());
	REQUIRE(info && !reserved);
	TRY(own_stream(handle, &stream));
	pair = &info->randomNumFuncParaInfo.paramInfo.uniformDisInfo;
	wanted = (struct random_task){
		.task.type = &type,
		.distribution = info->randomNumFuncParaInfo.funcType,
		.type = info->dataType,
		.result = (uintptr_t)info->randomResultAddr,
		.counter = (uintptr_t)info->randomCounterAddr,
		.parameters = { pair->min, pair->max, info->randomSeed, info->randomNum },
	};
	TRY(check(&wanted));
	random = task_new(&type, sizeof(*random));
	REQUIRE_MEMORY(random);
	*random = wanted;
	return stream_submit(stream, &random->task);
}
