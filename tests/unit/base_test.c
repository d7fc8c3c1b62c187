#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/environment.h"
#include "base/hash.h"
#include "base/macros.h"
#include "base/map.h"
#include "base/options.h"
#include "base/pattern.h"
#include "unit.h"

START_TEST(map_agrees_with_an_array)
{
	static uintptr_t expected[500][4];
	struct map map = { .used = 0 };
	uint64_t seed = 1;

	for (int step = 0; step < 20000; step++) {
		uint64_t key = next_random(&seed) % 499 + 1, subkey = next_random(&seed) % 4;

		ck_assert_uint_eq(map_get(&map, key, subkey), expected[key][subkey]);
		expected[key][subkey] = next_random(&seed) % 3;
		ck_assert(map_put(&map, key, subkey, expected[key][subkey]));
	}
	ck_assert(!map_put(&map, 0, 0, 1));
	ck_assert_uint_eq(map_get(&map, 0, 0), 0);
	map_release(&map);
}

START_TEST(map_whose_readers_lock_grows_only_with_the_keys_it_holds)
{
	struct map map = { .readers_lock = true };

	for (uint64_t key = 1; key <= 100000; key++) {
		map_put(&map, key, 0, key);
		if (key > 100 && map_get(&map, key - 100, 0) != key - 100)
			ck_abort_msg("a key was lost");
		if (key > 100)
			map_put(&map, key - 100, 0, 0);
	}
	ck_assert_uint_lt(map.table->mask, 1024);
	ck_assert_ptr_null(map.table->outgrown);
	map_release(&map);
}

static void *fill_map(void *map)
{
	for (uint64_t key = 2; key <= 200000; key++)
		map_put(map, key, 0, key);
	return NULL;
}

START_TEST(map_can_be_read_while_it_grows)
{
	struct map map = { .used = 0 };
	unsigned misses = 0;
	pthread_t writer;

	map_put(&map, 1, 0, 42);
	pthread_create(&writer, NULL, fill_map, &map);
	while (!map_get(&map, 200000, 0))
		misses += map_get(&map, 1, 0) != 42;
	pthread_join(writer, NULL);
	ck_assert_uint_eq(misses, 0);
	map_release(&map);
}

START_TEST(hash_sees_every_bit_and_the_length)
{
	uint8_t bytes[21] = { 0 };
	uint64_t of_zeros = hash_bytes(bytes, sizeof(bytes));

	for (size_t bit = 0; bit < 8 * sizeof(bytes); bit++) {
		bytes[bit / 8] = (uint8_t)(1 << bit % 8);
		ck_assert_uint_ne(hash_bytes(bytes, sizeof(bytes)), of_zeros);
		bytes[bit / 8] = 0;
	}
	ck_assert_uint_ne(hash_bytes(bytes, sizeof(bytes) - 1), of_zeros);
}

static const struct {
	const char *globs, *symbol;
	bool matches;
} patterns[] = {
	{ "add", "add", true },
	{ "add", "add_custom", false },
	{ "mul, add*", "add_custom", true },
	{ "conv2d", "_Z6conv2dPDhj", true },
	{ "ops::conv*", "_ZN3ops6conv2dEPf", true },
	{ "conv2d", "_ZN3ops6conv2dEPf", true },
	{ "ops", "_ZN3ops6conv2dEPf", false },
	{ "x*", "_Z99x", false },
	{ "Add", "Add_0123456789abcdef0123456789abcdef_high_performance_21", true },
	{ "Add", "AddN_0123456789abcdef0123456789abcdef_21", false },
	{ "Add", "Add_custom", false },
	{ "warm, up", "warm, up", true },
	{ "x,warm\\, *", "warm, up", true },
	{ "test[1]", "test[1]", true },
};

START_TEST(globs_match_symbols_and_function_names)
{
	ck_assert_int_eq(pattern_matches(patterns[_i].globs, patterns[_i].symbol),
			 patterns[_i].matches);
}

static const struct {
	const char *text;
	uint64_t bytes; /* 0: refused */
} sizes[] = {
	{ "262144", 262144 }, { "1M", 1 << 20 }, { "1 MiB", 1 << 20 }, { "2gb", UINT64_C(2) << 30 },
	{ "1K", 0 },	      { "1.5G", 0 },	 { "-1", 0 },	       { "99999999999T", 0 },
	{ "1Mx", 0 },
};

START_TEST(sizes_take_units)
{
	struct options options = OPTIONS_DEFAULT;
	struct option_error error;

	environment_set("NPUINJECT_MAX_SIZE", sizes[_i].text);
	ck_assert_int_eq(options_read_environment(&options, &error), sizes[_i].bytes != 0);
	ck_assert_uint_eq(options.max_size, sizes[_i].bytes ? sizes[_i].bytes : UINT64_MAX);
}

START_TEST(a_bad_value_names_itself_and_the_valid_ones)
{
	struct options options = OPTIONS_DEFAULT;
	struct option_error error;

	environment_set("NPUINJECT_CACHE", "cold");
	ck_assert(!options_read_environment(&options, &error));
	ck_assert_str_eq(error.text,
			 "bad value 'cold' for NPUINJECT_CACHE: expected keep, clear or both");
}

START_TEST(variables_set_options)
{
	struct options options = OPTIONS_DEFAULT;
	struct option_error error;

	environment_set("NPUINJECT_MODE", "time");
	environment_set("NPUINJECT_WAIT", "yes");
	environment_set("NPUINJECT_SIM", "1");
	environment_set("NPUINJECT_SKIP", "3");
	ck_assert(options_read_environment(&options, &error));
	ck_assert_int_eq(options.mode, MODE_TIME);
	ck_assert(options.wait);
	ck_assert_str_eq(options.sim, DEFAULT_SIM_SOC);
	ck_assert_uint_eq(options.skip, 3);
	ck_assert_str_eq(getenv("NPUINJECT_SKIP"), "3");
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, map_agrees_with_an_array);
	tcase_add_test(tests, map_whose_readers_lock_grows_only_with_the_keys_it_holds);
	tcase_add_test(tests, map_can_be_read_while_it_grows);
	tcase_add_test(tests, hash_sees_every_bit_and_the_length);
	tcase_add_loop_test(tests, globs_match_symbols_and_function_names, 0, ARRAY_SIZE(patterns));
	tcase_add_loop_test(tests, sizes_take_units, 0, ARRAY_SIZE(sizes));
	tcase_add_test(tests, a_bad_value_names_itself_and_the_valid_ones);
	tcase_add_test(tests, variables_set_options);
}
