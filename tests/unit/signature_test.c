#include "core/signature.h"
#include "unit.h"

_Atomic uint64_t device_range_minus_lowest = -UINT64_C(0x12c000000000);
_Atomic uint64_t device_range_width = 0x100000;

/* Stored baselines are paired with new runs by these. */
START_TEST(signatures_keep_their_values)
{
	static const uint64_t words[] = { 0x12c000000040, 0, 4096, 0x12c000100000, 0x12c000100001 };
	static const uint32_t by_count[] = { 0xd6157d59, 0xd07755f4, 0xa6de71ea, 0x9b530466,
					     0xc261f35b };

	for (size_t count = 1; count <= ARRAY_SIZE(words); count++)
		ck_assert_uint_eq(signature_of_words((const uint8_t *)words, count, 8 * count),
				  by_count[count - 1]);
}

void add_tests(TCase *tests)
{
	tcase_add_test(tests, signatures_keep_their_values);
}
