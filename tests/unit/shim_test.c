/* The parts of the preloaded library that need no runtime. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/peek.h"
#include "cann/chip.h"
#include "core/symbols.h"
#include "modes/precision.h"
#include "object/object.h"
#include "object_builder.h"
#include "unit.h"

enum {
	SYMBOLS = 8
};

/* Stands in for the registry: it keeps the first key that it is given for each name. */
struct binary {
	size_t count;
	struct {
		char name[64];
		uint64_t key;
	} kernels[4 * SYMBOLS];
};

static void collect(struct binary *binary, const char *name, uint64_t key)
{
	for (size_t at = 0; at < binary->count; at++)
		if (!strcmp(binary->kernels[at].name, name))
			return;
	if (binary->count < ARRAY_SIZE(binary->kernels)) {
		snprintf(binary->kernels[binary->count].name, sizeof(binary->kernels[0].name), "%s",
			 name);
		binary->kernels[binary->count++].key = key;
	}
}

static uint8_t *random_object(uint64_t *seed, size_t *size)
{
	static const char *const endings[] = { "", "_7", "_mix_aic", "_31_mix_aiv",
					       "_18446744073709551615" };
	struct symbol_recipe symbols[SYMBOLS] = { { .name = NULL } };
	char names[SYMBOLS][64];

	for (size_t at = 0; at < SYMBOLS; at++) {
		snprintf(names[at], sizeof(names[at]), "k%c%s", (int)('a' + at),
			 endings[next_random(seed) % ARRAY_SIZE(endings)]);
		symbols[at].name = names[at];
		symbols[at].local = at && next_random(seed) % 5 == 0;
		symbols[at].has_entry = !symbols[at].local && next_random(seed) % 3 == 0;
		symbols[at].entry = next_random(seed);
	}
	return build_object(&(struct object_recipe){ .symbols = symbols, .symbol_count = SYMBOLS },
			    size);
}

START_TEST(the_shim_lists_the_kernels_that_libelf_does)
{
	uint64_t seed = 7;

	for (int round = 0; round < 200; round++) {
		struct binary listed = { 0 };
		struct object object;
		size_t size;
		uint8_t *bytes = random_object(&seed, &size);

		symbols_list(bytes, size, collect, &listed);
		ck_assert(object_read(&object, bytes, size));
		ck_assert_uint_eq(listed.count, object.kernel_count);
		for (size_t at = 0; at < listed.count; at++) {
			const struct object_kernel *kernel =
				object_find(&object, listed.kernels[at].name);

			ck_assert(kernel && kernel->tiling_key == listed.kernels[at].key);
		}
		object_release(&object);
		free(bytes);
	}
}

/* Each cut is its own allocation, so that a sanitizer sees a read past its end. */
START_TEST(a_cut_object_lists_no_kernel_that_the_whole_does_not)
{
	struct binary whole = { 0 };
	uint64_t seed = 11;
	size_t size;
	uint8_t *bytes = random_object(&seed, &size);

	symbols_list(bytes, size, collect, &whole);
	for (size_t cut = 1, all = whole.count; cut < size; cut++) {
		uint8_t *part = memcpy(malloc(cut), bytes, cut);

		symbols_list(part, cut, collect, &whole);
		ck_assert_uint_eq(whole.count, all);
		free(part);
	}
	free(bytes);
}

static const struct {
	const char *soc, *series;
	bool known;
} chips[] = {
	{ "Ascend910B3", "Ascend910B", true },
	{ "Ascend910B", "Ascend910", true }, /* the first generation, in spite of its name */
	{ "Ascend910B9", "Ascend910B", false },
	{ "Ascend910_9399", "Ascend910_93", false },
	{ "Ascend310P2", "Ascend310P", false },
	{ "Other", "", false },
};

START_TEST(a_new_chip_gets_its_series_from_its_name)
{
	struct chip chip;

	ck_assert_int_eq(chip_look_up(chips[_i].soc, &chip), chips[_i].known);
	ck_assert_str_eq(chip.series, chips[_i].series);
	ck_assert_int_eq(chip.l2_bytes != 0, chips[_i].known);
}

/* The largest rank r with P(Binomial(count, 1/2) < r) <= 0.025, from exact sums. */
static const struct {
	size_t count, rank;
} intervals[] = { { 6, 1 }, { 10, 2 }, { 32, 10 }, { 100, 40 }, { 1000, 469 } };

START_TEST(the_medians_interval_is_the_binomial_one)
{
	size_t count = intervals[_i].count;
	double median = (double)(count + 1) / 2;
	float values[1000];

	for (size_t at = 0; at < count; at++)
		values[at] = (float)(count - at);
	ck_assert_double_eq_tol(median_uncertainty(values, count),
				(median - (double)intervals[_i].rank) / median, 1e-9);
	ck_assert(isinf(median_uncertainty(values, 5)));
}

START_TEST(peeking_refuses_what_is_not_mapped)
{
	char text[8];

	ck_assert(!peek_bytes(NULL, (void *)16, 1));
	ck_assert(!peek_string(text, (const char *)16, sizeof(text)));
	ck_assert(peek_string(text, "longer than that", sizeof(text)));
	ck_assert_str_eq(text, "longer ");
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_shim_lists_the_kernels_that_libelf_does);
	tcase_add_test(tests, a_cut_object_lists_no_kernel_that_the_whole_does_not);
	tcase_add_loop_test(tests, a_new_chip_gets_its_series_from_its_name, 0, ARRAY_SIZE(chips));
	tcase_add_loop_test(tests, the_medians_interval_is_the_binomial_one, 0,
			    ARRAY_SIZE(intervals));
	tcase_add_test(tests, peeking_refuses_what_is_not_mapped);
}
