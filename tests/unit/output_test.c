#include <stdlib.h>
#include <string.h>

#include "output/table.h"
#include "output/text.h"
#include "unit.h"

START_TEST(numbers_are_spelled_for_each_reader)
{
	const struct {
		struct value value;
		const char *for_people;
		const char *for_programs;
	} cases[] = {
		{ TIME_VALUE(0), "0 ns", "0.0" },
		{ TIME_VALUE(0.3854), "385 ns", "0.385" },
		{ TIME_VALUE(0.9996), "1.000 us", "1.0" },
		{ TIME_VALUE(9.9996), "10.00 us", "10.0" },
		{ TIME_VALUE(19.9F), "19.90 us", "19.9" },
		{ TIME_VALUE(999.96), "1.000 ms", "999.96" },
		{ TIME_VALUE(123456), "123.5 ms", "123456.0" },
		{ TIME_VALUE(7.2e9), "7200 s", "7200000000.0" },
		{ TIME_VALUE(1e30), "1e+24 s", "1e+30" },
		{ TIME_VALUE(NAN), "-", "" },
		{ SHARE_VALUE(12.345), "12.3%", "12.345" },
		{ COUNT_VALUE(999), "999", "999" },
		{ COUNT_VALUE(UINT64_MAX), "18,446,744,073,709,551,615", "18446744073709551615" },
		{ INTEGER_VALUE(INT64_MIN), "-9223372036854775808", "-9223372036854775808" },
		{ BYTES_VALUE(1023), "1023 B", "1023" },
		{ BYTES_VALUE(1536), "1.5 KiB", "1536" },
		{ BYTES_VALUE(192 << 20), "192 MiB", "201326592" },
		{ BYTES_VALUE(UINT64_MAX), "16 EiB", "18446744073709551615" },
		{ HEX_VALUE(0xbeef, 8), "0000beef", "0000beef" },
	};
	char text[NUMBER_SIZE];

	for (size_t at = 0; at < ARRAY_SIZE(cases); at++) {
		value_for_people(&cases[at].value, text);
		ck_assert_str_eq(text, cases[at].for_people);
		value_for_programs(&cases[at].value, text);
		ck_assert_str_eq(text, cases[at].for_programs);
	}
}

START_TEST(only_sound_text_passes)
{
	static const char *const cases[][2] = {
		{ "a\n\t\x1b[2J\x7f", "a\\n\\t\\x1b[2J\\x7f" },
		{ "\xe7\x9f\xa9 \xf0\x9f\x98\x80", "\xe7\x9f\xa9 \xf0\x9f\x98\x80" },
		{ "\xc2\x9b", "\\u009b" },			  /* a control in UTF-8 */
		{ "\xe2\x80\xae\xe2\x80\xac", "\\u202e\\u202c" }, /* right to left, and back */
		{ "\xc0\xaf", "\\xc0\\xaf" },			  /* too long */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },		  /* a surrogate */
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },	  /* past the last code */
		{ "a\xe7\x9f", "a\\xe7\\x9f" },			  /* cut short */
	};
	struct obstack pool;

	pool_open(&pool);
	for (size_t at = 0; at < ARRAY_SIZE(cases); at++)
		ck_assert_str_eq(text_printable(&pool, cases[at][0]), cases[at][1]);
	ck_assert_str_eq(text_valid(&pool, "\n\xff"), "\n\\xff");
	pool_close(&pool);
}

START_TEST(shortening_keeps_the_word_that_differs)
{
	const char *names[] = {
		"Add_3f9c0a1b2c3d4e5f60718293a4b5c6d7_high_performance_210000000",
		"Add_3f9c0a1b2c3d4e5f60718293a4b5c6d7_high_precision_210000000",
		"short",
	};
	struct obstack pool;

	pool_open(&pool);
	shorten_apart(&pool, names, ARRAY_SIZE(names), 36);
	ck_assert(!strncmp(names[0], "Add_3f9c", 8) && strstr(names[0], "_perform"));
	ck_assert(!strncmp(names[1], "Add_3f9c", 8) && strstr(names[1], "_precisi"));
	ck_assert_str_eq(names[2], "short");
	pool_close(&pool);
}

/* Long names that are alike but for a character here and there, some of them wide. */
static const char *make_name(struct obstack *pool, uint64_t *seed, int changes)
{
	static const char *const rare[] = { "x", "y", "\xe7\x9f\xa9", "\xe7\x9f\xb3" };
	uint64_t changed = 0;

	while (changes--)
		changed |= UINT64_C(1) << next_random(seed) % 64;
	for (int at = 0; at < 64; at++)
		obstack_printf(pool, "%s%d", changed >> at & 1 ? rare[next_random(seed) % 4] : "k",
			       at);
	return pool_finish_text(pool);
}

START_TEST(shortened_names_stay_apart)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		/* Three names part in two places at most, and 40 columns have room for that. */
		size_t count = round % 2 ? 3 : 30, width = count == 3 ? 40 : 16 + round % 50;
		const char *whole[30], *shown[30];
		struct obstack pool;

		pool_open(&pool);
		for (size_t at = 0; at < count; at++)
			whole[at] = shown[at] = make_name(&pool, &seed, round % 3 + 1);
		shorten_apart(&pool, shown, count, width);
		for (size_t at = 0; at < count; at++) {
			ck_assert_str_eq(text_printable(&pool, shown[at]), shown[at]);
			ck_assert(text_width(shown[at], strlen(shown[at])) <= width ||
				  (count > 3 && shown[at] == whole[at]));
			for (size_t other = 0; other < at; other++)
				if (!strcmp(shown[at], shown[other]))
					ck_assert_str_eq(whole[at], whole[other]);
		}
		pool_close(&pool);
	}
}

struct fruit {
	const char *name;
	uint64_t count;
};

static void describe_fruit(struct row *row, const void *item, const void *context)
{
	const struct fruit *fruit = item;

	(void)context;
	row_add(row, "name", "Name", TEXT_VALUE(fruit->name));
	row_add(row, "never", "Never", NO_VALUE);
	row_add_spare(row, NULL, "Double", 1, COUNT_VALUE(2 * fruit->count));
	row_add(row, "count", "N", VALUE_IF(fruit->count, COUNT_VALUE(fruit->count)));
}

static void expect_table(void (*write)(const struct table *, FILE *), size_t rows,
			 const char *columns, const char *wanted)
{
	static const struct fruit fruits[] = { { "\xe6\xa2\xa8", 1000 }, { "=\"a\",b", 0 } };
	char text[200] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	setenv("COLUMNS", columns, 1);
	write(&TABLE_OF(fruits, rows, describe_fruit, NULL), out);
	fclose(out);
	ck_assert_str_eq(text, wanted);
}

START_TEST(tables_are_aligned_and_quoted)
{
	expect_table(table_write_text, 2, "80",
		     "Name    Double      N\n"
		     "\xe6\xa2\xa8       2,000  1,000\n"
		     "=\"a\",b       0      -\n");
	expect_table(table_write_text, 1, "15", "Name      N\n\xe6\xa2\xa8    1,000\n");
	expect_table(table_write_csv, 2, "80",
		     "name,never,count\n\xe6\xa2\xa8,,1000\n\"'=\"\"a\"\",b\",,\n");
	expect_table(table_write_csv, 0, "80", "name,never,count\n");
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, numbers_are_spelled_for_each_reader);
	tcase_add_test(tests, only_sound_text_passes);
	tcase_add_test(tests, shortening_keeps_the_word_that_differs);
	tcase_add_test(tests, shortened_names_stay_apart);
	tcase_add_test(tests, tables_are_aligned_and_quoted);
}
