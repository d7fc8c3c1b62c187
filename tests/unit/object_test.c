#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "object/object.h"
#include "object_builder.h"
#include "unit.h"

#define SYMBOLS(...)                                              \
	.symbols = (const struct symbol_recipe[]){ __VA_ARGS__ }, \
	.symbol_count = ARRAY_SIZE(((const struct symbol_recipe[]){ __VA_ARGS__ }))
#define RAW(text) .raw_records = (text), .raw_size = sizeof(text) - 1

static struct object object;
static uint8_t *bytes;
static size_t size;

static void release(void)
{
	object_release(&object);
	free(bytes);
}

static bool read_recipe(struct object_recipe recipe)
{
	release();
	bytes = build_object(&recipe, &size);
	return object_read(&object, bytes, size);
}

static const struct object_kernel *read_sound(struct object_recipe recipe, size_t kernel_count)
{
	ck_assert(read_recipe(recipe));
	ck_assert_msg(object.problem_count == 0, "%s", object.problems[0]);
	ck_assert(object.loadable);
	ck_assert_uint_eq(object.kernel_count, kernel_count);
	return object.kernels;
}

START_TEST(names_lose_their_last_marker_and_give_a_key)
{
	static const struct {
		const char *symbol, *name;
		enum mix_half half;
		uint64_t key;
	} cases[] = {
		{ "add_custom", "add_custom", HALF_NONE, 0 },
		{ "Op_1f_007", "Op_1f_007", HALF_NONE, 7 },
		{ "Op_12_mix_aic", "Op_12", HALF_CUBE, 12 },
		{ "Op_mix_aiv_3", "Op_3", HALF_VECTOR, 3 },
		{ "a_mix_aic_b_mix_aic", "a_mix_aic_b", HALF_CUBE, 0 },
		{ "a_mix_aic_mix_aiv", "a_mix_aiv", HALF_CUBE, 0 },
		{ "te_add_5__kernel0", "te_add_5__kernel0", HALF_NONE, 0 },
		{ "k_18446744073709551615", "k_18446744073709551615", HALF_NONE, UINT64_MAX },
		{ "k_18446744073709551617", "k_18446744073709551617", HALF_NONE, 0 },
		{ "k_-1", "k_-1", HALF_NONE, 0 },
		{ "k_", "k_", HALF_NONE, 0 },
		{ "42", "42", HALF_NONE, 42 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *name = strdup(cases[i].symbol);

		ck_assert_int_eq(strip_mix_marker(name), cases[i].half);
		ck_assert_str_eq(name, cases[i].name);
		ck_assert_uint_eq(tiling_key_of_name(name), cases[i].key);
		free(name);
	}
}

START_TEST(only_visible_global_functions_are_kernels)
{
	const struct object_kernel *kernel = read_sound(
		(struct object_recipe){ SYMBOLS({ .name = "local", .local = true },
						{ .name = "hidden", .hidden = true },
						{ .name = "table", .data = true },
						{ .name = "add_9", .code_bytes = 100 }) },
		1);

	ck_assert_ptr_eq(object_find(&object, "add_9"), kernel);
	ck_assert_ptr_null(object_find(&object, "hidden"));
	ck_assert_uint_eq(kernel->code_bytes, 100);
	ck_assert_uint_eq(kernel->symbols[0].offset, 192);
	ck_assert_int_eq(kernel->core_type, CORE_UNSTATED);
	ck_assert(!kernel->has_parameters && !object.host_code);

	read_sound((struct object_recipe){ SYMBOLS({ .name = "local", .local = true }) }, 0);
	ck_assert(!read_recipe((struct object_recipe){ SYMBOLS({ .name = "t", .data = true }) }));
	ck_assert_str_eq(object.problems[0], "it has no function symbol");
}

START_TEST(halves_merge_with_the_cube_first)
{
	const struct object_kernel *kernels = read_sound(
		(struct object_recipe){
			SYMBOLS({ .name = "mm_2_mix_aiv", .code_bytes = 8, .kernel_type = 4 },
				{ .name = "lone_mix_aiv", .kernel_type = 5, .vector_ratio = 1 },
				{ .name = "mm_2_mix_aic", .code_bytes = 32, .kernel_type = 4 },
				{ .name = "fallback_mix_aic", .kernel_type = 6 },
				{ .name = "synced", .kernel_type = 3, .cross_core_sync = true }) },
		4);

	ck_assert_str_eq(kernels[0].name, "mm_2");
	ck_assert_str_eq(kernels[0].symbols[0].name, "mm_2_mix_aic");
	ck_assert_str_eq(kernels[0].symbols[1].name, "mm_2_mix_aiv");
	ck_assert_uint_eq(kernels[0].code_bytes, 40);
	ck_assert_int_eq(kernels[0].core_type, CORE_MIX);
	ck_assert(kernels[1].core_type == CORE_VECTOR && kernels[1].half == HALF_VECTOR);
	ck_assert(kernels[2].core_type == CORE_CUBE && kernels[2].half == HALF_NONE);
	ck_assert(kernels[3].core_type == CORE_VECTOR && kernels[3].half == HALF_VECTOR);
}

START_TEST(the_entry_record_overrides_the_name)
{
	const struct object_kernel *kernels =
		read_sound((struct object_recipe){ SYMBOLS(
				   { .name = "a_1", .has_entry = true, .entry = UINT64_MAX - 1 },
				   { .name = "b_2", .has_entry = true, .entry_flag = 0x80 },
				   { .name = "z_3" }, { .name = "c_3" }) },
			   4);

	ck_assert_ptr_eq(object_find_key(&object, UINT64_MAX - 1), &kernels[0]);
	ck_assert_ptr_null(object_find_key(&object, 1));
	ck_assert_ptr_null(object_find_key(&object, 2));
	ck_assert_ptr_eq(object_find_key(&object, 3), &kernels[3]);
}

START_TEST(records_read_the_same_in_both_byte_orders)
{
	const struct symbol_recipe symbol = {
		.name = "k_mix_aic",
		.kernel_type = 4,
		.cube_ratio = 1,
		.vector_ratio = 2,
		.has_entry = true,
		.entry = 77,
		.parameter_sizes = { 4, 8, 2 },
		.roles = { 2, 3, 7 },
	};
	const bool big_endian = _i;
	const struct object_kernel *kernel;

	ck_assert(read_recipe((struct object_recipe){ .symbols = &symbol,
						      .symbol_count = 1,
						      .flags = OBJECT_FFTS_ADDRESS | OBJECT_ASSERT,
						      .big_endian = big_endian }));
	ck_assert_int_eq(object.loadable, !big_endian);
	kernel = object.kernels;
	ck_assert_uint_eq(object.machine, EM_ASCEND);
	ck_assert_uint_eq(object.flags, OBJECT_FFTS_ADDRESS | OBJECT_ASSERT);
	ck_assert(kernel->cube_ratio == 1 && kernel->vector_ratio == 2);
	ck_assert_uint_eq(kernel->tiling_key, 77);
	ck_assert(kernel->has_parameters && kernel->parameter_count == 3);
	ck_assert(kernel->parameters[1].offset == 8 && kernel->parameters[2].size == 2);
	ck_assert_uint_eq(kernel->parameter_bytes, 18);
	ck_assert_uint_eq(kernel->argument_count, 3);
	ck_assert(kernel->arguments[2].role == 7 && kernel->arguments[2].pointer_depth == 1);
}

START_TEST(the_parameter_limit_follows_the_runtimes_arithmetic)
{
	const struct object_kernel *kernels = read_sound(
		(struct object_recipe){ SYMBOLS({ .name = "no_section" },
						{ .name = "no_record", .kernel_type = 3 },
						{ .name = "full", .roles = { 2, 2, 3 } },
						{ .name = "padded",
						  RAW("\4\0\20\0"
						      "\0\5\0\1\0\0\0\0\0\1\0\2"
						      "\0\0\0\0") }) },
		4);

	ck_assert_uint_eq(kernels[0].parameter_limit, 128);
	ck_assert_uint_eq(kernels[1].parameter_limit, 0);
	ck_assert_uint_eq(kernels[2].parameter_limit, 3);
	ck_assert_uint_eq(kernels[3].parameter_limit, 2);
}

START_TEST(a_faulty_kernel_is_named_and_the_others_are_read)
{
	static const struct {
		struct symbol_recipe symbol;
		bool loadable;
		const char *problem;
	} cases[] = {
		{ { .name = "good" }, false, "without being its other half: good" },
		{ { .name = "_mix_aic" }, false, "no name" },
		{ { .name = "k", .kernel_type = 4 }, false, "_mix_aiv in its name, in k" },
		{ { .name = "k", .cube_ratio = 2, .vector_ratio = 2 }, false, "ratio" },
		{ { .name = "k", .vector_ratio = 2 }, false, "ratio" },
		{ { .name = "k", .has_entry = true, .entry_flag = 1 }, false, "entry record" },
		{ { .name = "k", RAW("\22\0\4\0\2\0\0\0") }, false, "schedule mode" },
		{ { .name = "k", RAW("\20\0\14\0\377\377\377\377\0\0\0\0\0\0\0\0") },
		  false,
		  "many" },
		{ { .name = "k", RAW("\1\0\1\0\3") }, false, "too short" },
		{ { .name = "k", RAW("\1\0\5\0\3\0\0\0") }, true, "overruns its section" },
		{ { .name = "k", RAW("\4\0\10\0\0\5\0\1\0\0\0\0") }, true, "overruns its record" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ck_assert(read_recipe(
			(struct object_recipe){ SYMBOLS({ .name = "good" }, cases[i].symbol) }));
		ck_assert_uint_eq(object.problem_count, 1);
		ck_assert_msg(strstr(object.problems[0], cases[i].problem), "%s",
			      object.problems[0]);
		ck_assert_int_eq(object.loadable, cases[i].loadable);
		ck_assert_ptr_nonnull(object_find(&object, "good"));
	}
}

START_TEST(a_name_must_be_shorter_than_4096_bytes)
{
	static char name[KERNEL_NAME_SIZE + 1];

	memset(name, 'k', KERNEL_NAME_SIZE);
	ck_assert(read_recipe(
		(struct object_recipe){ SYMBOLS({ .name = name }, { .name = name + 1 }) }));
	ck_assert(object.loadable && object.problem_count == 1 && object.kernel_count == 1);
	ck_assert_str_eq(object.kernels[0].name, name + 1);
}

static void read_sample(void)
{
	read_sound((struct object_recipe){ SYMBOLS({ .name = "mm_1_mix_aic",
						     .kernel_type = 4,
						     .roles = { 2, 3 },
						     .parameter_sizes = { 8, 8 } },
						   { .name = "mm_1_mix_aiv", .kernel_type = 4 },
						   { .name = "add", .has_entry = true }),
					   .flags = OBJECT_PRINTF },
		   2);
}

/* Reads a copy of just that size, so that ASan sees any overrun. */
static bool read_copy(size_t copy_size, uint64_t *seed, int damaged_bytes)
{
	uint8_t *copy = malloc(MAX_OF(copy_size, 1));
	struct object damaged;
	bool readable;

	memcpy(copy, bytes, copy_size);
	while (damaged_bytes--)
		copy[next_random(seed) % copy_size] = (uint8_t)next_random(seed);
	readable = object_read(&damaged, copy, copy_size);
	if (!readable && (damaged.problem_count != 1 || damaged.kernel_count || damaged.loadable))
		ck_abort_msg("a refusal must give one reason and nothing else");
	if (!damaged.loadable && !damaged.problems[0][0])
		ck_abort_msg("no reason is given");
	for (size_t i = 0; i < damaged.kernel_count; i++)
		if (object_find(&damaged, damaged.kernels[i].name) != &damaged.kernels[i])
			ck_abort_msg("a kernel is not found by its name");
	object_release(&damaged);
	free(copy);
	return readable;
}

START_TEST(a_cut_at_any_byte_is_refused)
{
	read_sample();
	for (size_t cut = 0; cut < size; cut++)
		ck_assert(!read_copy(cut, NULL, 0));
}

START_TEST(damage_gives_kernels_or_a_reason)
{
	const int rounds = 30000;
	uint64_t seed = 1;
	int readable = 0;

	read_sample();
	for (int round = 0; round < rounds; round++)
		readable += read_copy(size, &seed, 1 + round % 12);
	ck_assert(readable > rounds / 2 && readable < rounds);
}

START_TEST(overlapping_names_stop_at_the_limit)
{
	enum {
		COUNT = 70000
	};
	static struct symbol_recipe symbols[COUNT];
	static char name[KERNEL_NAME_SIZE];
	const Elf64_Shdr *sections;
	Elf64_Sym *entries;

	memset(name, 'k', sizeof(name) - 1);
	for (size_t i = 0; i < COUNT; i++)
		symbols[i] = (struct symbol_recipe){ .name = i ? "" : name, .code_bytes = 4 };
	bytes = build_object(&(struct object_recipe){ .symbols = symbols, .symbol_count = COUNT },
			     &size);
	sections = (const Elf64_Shdr *)(bytes + ((Elf64_Ehdr *)bytes)->e_shoff);
	entries = (Elf64_Sym *)(bytes + sections[2].sh_offset);
	for (size_t i = 1; i <= COUNT; i++)
		entries[i].st_name = 1;

	ck_assert(!object_read(&object, bytes, size));
	ck_assert_str_eq(object.problems[0], "its names and metadata exceed the limit of 256 MiB");
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, release);
	tcase_add_test(tests, names_lose_their_last_marker_and_give_a_key);
	tcase_add_test(tests, only_visible_global_functions_are_kernels);
	tcase_add_test(tests, halves_merge_with_the_cube_first);
	tcase_add_test(tests, the_entry_record_overrides_the_name);
	tcase_add_loop_test(tests, records_read_the_same_in_both_byte_orders, 0, 2);
	tcase_add_test(tests, the_parameter_limit_follows_the_runtimes_arithmetic);
	tcase_add_test(tests, a_faulty_kernel_is_named_and_the_others_are_read);
	tcase_add_test(tests, a_name_must_be_shorter_than_4096_bytes);
	tcase_add_test(tests, a_cut_at_any_byte_is_refused);
	tcase_add_test(tests, damage_gives_kernels_or_a_reason);
	tcase_add_test(tests, overlapping_names_stop_at_the_limit);
}
