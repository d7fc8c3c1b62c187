/* The distributions of the random number task. */
#include <math.h>

#include "model.h"

#define COUNT 5000

static void *result, *counter;
static union {
	float reals[COUNT];
	int32_t wholes[COUNT];
	uint16_t halves[COUNT];
	uint8_t bytes[COUNT];
} got;

#define PARAMETER(type, value) parameter(&(type){ value }, sizeof(type))

static aclrtRandomParaInfo parameter(const void *value, uint8_t size)
{
	aclrtRandomParaInfo info = { .size = size };

	memcpy(info.valueOrAddr, value, size);
	return info;
}

static int draw(aclDataType type, int distribution, aclrtRandomParaInfo first,
		aclrtRandomParaInfo second)
{
	aclrtRandomNumTaskInfo task = {
		type,
		{ distribution, { .uniformDisInfo = { first, second } } },
		.randomResultAddr = result,
		counter,
		PARAMETER(uint64_t, 7),
		PARAMETER(uint64_t, COUNT),
	};
	int refusal = aclrtRandomNumAsync(&task, stream, NULL);

	return refusal
		       ?: aclrtMemcpyAsync(&got, sizeof(got), result, sizeof(got),
					   ACL_MEMCPY_DEVICE_TO_HOST, stream);
}

static void begin(const char *soc)
{
	start_on(soc);
	result = new_memory(sizeof(got));
	counter = new_memory(16);
}

static const struct {
	int distribution;
	float mean, variance, least, most;
} shapes[] = {
	{ ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, 2, 1.0F / 3, 1, 3 },
	{ ACL_RT_RANDOM_NUM_FUNC_TYPE_NORMAL_DIS, 1, 9, -17, 19 },
	{ ACL_RT_RANDOM_NUM_FUNC_TYPE_TRUNCATED_NORMAL_DIS, 1, 7, -5, 7 },
};

START_TEST(reals_have_their_mean_spread_and_bounds)
{
	float sum = 0, squares = 0, least = INFINITY, most = -INFINITY;

	begin("Ascend910B1");
	OK(draw(ACL_FLOAT, shapes[_i].distribution, PARAMETER(float, 1), PARAMETER(float, 3)));
	for (size_t at = 0; at < COUNT; at++) {
		float real = got.reals[at], off = real - shapes[_i].mean;

		sum += off;
		squares += off * off;
		least = MIN_OF(least, real);
		most = MAX_OF(most, real);
	}
	ck_assert_float_eq_tol(sum / COUNT, 0, 0.15);
	ck_assert_float_eq_tol(squares / COUNT / shapes[_i].variance, 1, 0.07);
	ck_assert(least >= shapes[_i].least && most <= shapes[_i].most);
}
END_TEST

START_TEST(short_reals_stay_between_their_bounds)
{
	uint16_t one = _i ? 0x3f80 : 0x3c00, two = 0x4000, least = two, most = one;

	begin("Ascend910B1");
	OK(draw(_i ? ACL_BF16 : ACL_FLOAT16, ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS,
		PARAMETER(uint16_t, one), PARAMETER(uint16_t, two)));
	for (size_t at = 0; at < COUNT; at++) {
		least = MIN_OF(least, got.halves[at]);
		most = MAX_OF(most, got.halves[at]);
	}
	ck_assert(least >= one && least < one + 4 && most > two - 4 && most <= two);
}
END_TEST

START_TEST(the_counter_moves_on_and_the_same_one_repeats)
{
	aclrtRandomParaInfo least = PARAMETER(int32_t, -2), end;
	int32_t first[COUNT];
	unsigned seen = 0;

	begin("Ascend910B1");
	end = PARAMETER(void *, new_memory(8));
	end.isAddr = true;
	OK(draw(ACL_INT32, ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, least, end));
	memcpy(first, got.wholes, sizeof(first));
	for (size_t at = 0; at < COUNT; at++)
		seen |= 1U << MIN_OF((uint32_t)first[at] + 2, 2);
	ck_assert_uint_eq(seen, 3);

	OK(draw(ACL_INT32, ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, least, end));
	ck_assert_mem_ne(first, got.wholes, 256);
	OK(aclrtMemset(counter, 16, 0, 16));
	OK(draw(ACL_INT32, ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, least, end));
	ck_assert(!memcmp(first, got.wholes, sizeof(first)));
}
END_TEST

START_TEST(a_mask_has_a_bit_for_each_element)
{
	int kept = 0;

	begin("Ascend910B1");
	OK(aclrtMemset(result, sizeof(got), 1, sizeof(got)));
	OK(draw(ACL_FLOAT, ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK, PARAMETER(float, 0.25F),
		(aclrtRandomParaInfo){ 0 }));
	for (size_t at = 0; at < COUNT / 8; at++)
		kept += __builtin_popcount(got.bytes[at]);
	ck_assert_float_eq_tol((float)kept / COUNT, 0.75, 0.02);
	ck_assert_uint_eq(got.bytes[COUNT / 8], 1);
}
END_TEST

START_TEST(the_950_has_no_generator)
{
	begin("Ascend950PR_9599");
	FAILS_QUIETLY(draw(ACL_FLOAT, 0, PARAMETER(float, 0), PARAMETER(float, 0)),
		      FEATURE_NOT_SUPPORT);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, reals_have_their_mean_spread_and_bounds, 0, ARRAY_SIZE(shapes));
	tcase_add_loop_test(tests, short_reals_stay_between_their_bounds, 0, 2);
	tcase_add_test(tests, the_counter_moves_on_and_the_same_one_repeats);
	tcase_add_test(tests, a_mask_has_a_bit_for_each_element);
	tcase_add_test(tests, the_950_has_no_generator);
}
