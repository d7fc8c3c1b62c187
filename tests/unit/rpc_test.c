/* The parts of the server that take a kernel's word for something. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "rpc/heap.h"
#include "rpc/values.h"
#include "unit.h"

#define PICK(list, seed) (list)[next_random(seed) % ARRAY_SIZE(list)]

START_TEST(a_block_is_refused_only_when_no_gap_would_hold_it)
{
	enum {
		LINES = 200,
		START = 4096
	};
	uint32_t owners[LINES] = { 0 }; /* the first line of the block, plus one */
	uint64_t seed = 1;
	struct heap heap;

	ck_assert(heap_open(&heap, START, (uint64_t)LINES * 64 + 63));
	for (int round = 0; round < 3000; round++) {
		uint64_t bytes = next_random(&seed) % 1500, line = next_random(&seed) % LINES;
		uint64_t address = heap_take(&heap, bytes), lines = MAX_OF((bytes + 63) / 64, 1);
		uint64_t first = (address - START) / 64, gap = 0;
		uint32_t owner;

		for (uint64_t at = first; address && at < first + lines; at++) {
			ck_assert(at < LINES && !owners[at]);
			owners[at] = (uint32_t)first + 1;
		}
		for (size_t at = 0; !address && at < LINES; at++)
			if ((gap = owners[at] ? 0 : gap + 1) == lines)
				ck_abort_msg("there was room");
		owner = owners[line];
		ck_assert(owner == line + 1 || !heap_give(&heap, START + line * 64));
		ck_assert(!owner || heap_give(&heap, START + (owner - UINT64_C(1)) * 64));
		for (size_t at = 0; at < LINES; at++)
			owners[at] = owners[at] == owner ? 0 : owners[at];
	}
	ck_assert(!heap_take(&heap, UINT64_MAX) && !heap_give(&heap, 0));
	heap_close(&heap);
}

START_TEST(integers_print_as_the_c_library_prints_them)
{
	static const char *const flags[] = { "", "-", "+", " ", "0", "-+", "00" };
	static const char *const sizes[] = { "", "1", "12", ".0", ".5", "9.3", "." };
	static const char *const endings[] = { "d", "i",  "u",	 "x",	"X",
					       "o", "hd", "hhu", "hhd", "hx" };
	uint64_t seed = 2;

	for (int round = 0; round < 2000; round++) {
		int number = (int)next_random(&seed) >> round % 32;
		char format[32], ours[64], theirs[64];
		struct values values = { 2,
					 { { NPU_RPC_TEXT, 0, format },
					   { NPU_RPC_INT32, (uint64_t)(int64_t)number, NULL } } };

		snprintf(format, sizeof(format), "<%%%s", PICK(flags, &seed));
		snprintf(strchr(format, 0), 8, "%s", PICK(sizes, &seed));
		snprintf(strchr(format, 0), 8, "%s>", PICK(endings, &seed));
		snprintf(theirs, sizeof(theirs), format, number);
		ck_assert_ptr_null(values_print(&values, ours, sizeof(ours)));
		ck_assert_str_eq(ours, theirs);
	}
}

/* The buffers are of the exact size, so that a sanitizer sees any step outside. */
START_TEST(no_message_leads_outside_its_buffers)
{
	static const uint64_t hostile[] = { 0, 1, 2, 3,	 4,	     4,
					    5, 8, 9, 16, UINT64_MAX, UINT64_MAX - 6 };
	static const char letters[] = "%%%%%**..019-#hlsdfcpn$";
	unsigned accepted = 0, printed = 0;
	uint64_t seed = 3;

	for (int round = 0; round < 20000; round++) {
		size_t count = 3 + next_random(&seed) % 7, room = 1 + next_random(&seed) % 12;
		uint64_t *words = malloc(count * sizeof(*words));
		char *text = malloc(room);
		struct values values;

		for (size_t at = 0; at < count; at++)
			words[at] = PICK(hostile, &seed);
		words[0] = NPU_RPC_TEXT;
		words[1] = round % 8 ? 8 : words[1];
		for (size_t at = 0; at < 8; at++)
			((char *)&words[2])[at] =
				(char)(at == 7 && round % 5 ? 0 : PICK(letters, &seed));
		if (values_read(&values, words, count * sizeof(*words), "t*")) {
			accepted++;
			printed += !values_print(&values, text, room);
			if (strlen(text) >= room)
				ck_abort_msg("the text has no end");
		}
		free(text);
		free(words);
	}
	ck_assert(printed > 100 && accepted > 2 * printed && accepted < 10000);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_block_is_refused_only_when_no_gap_would_hold_it);
	tcase_add_test(tests, integers_print_as_the_c_library_prints_them);
	tcase_add_test(tests, no_message_leads_outside_its_buffers);
}
