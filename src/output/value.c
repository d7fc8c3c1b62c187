/* Numbers are spelled by hand: printf was most of the time that a large table took. */
#include "output/value.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"

/* Past this, thousandths no longer fit 64 bits. No real measurement comes near. */
#define LARGEST_PLAIN_REAL 1e15

static const uint64_t powers_of_ten[] = { 1, 10, 100, 1000 };

ALWAYS_INLINE char *put_digits(char *at, uint64_t number, unsigned base, unsigned least)
{
	char digits[20];
	unsigned count = 0;

	do {
		digits[count++] = "0123456789abcdef"[number % base];
		number /= base;
	} while (number || count < least);
	while (count)
		*at++ = digits[--count];
	return at;
}

static char *put_grouped(char *at, uint64_t number)
{
	char digits[20];
	size_t count = (size_t)(put_digits(digits, number, 10, 1) - digits);

	for (size_t next = 0; next < count; next++) {
		if (next && (count - next) % 3 == 0)
			*at++ = ',';
		*at++ = digits[next];
	}
	return at;
}

static char *put_real(char *at, double real, unsigned decimals)
{
	uint64_t scale = powers_of_ten[decimals], scaled;

	if (fabs(real) >= LARGEST_PLAIN_REAL)
		return at + sprintf(at, "%.6g", real);
	scaled = (uint64_t)(fabs(real) * (double)scale + 0.5);
	if (real < 0 && scaled)
		*at++ = '-';
	at = put_digits(at, scaled / scale, 10, 1);
	if (!decimals)
		return at;
	*at++ = '.';
	return put_digits(at, scaled % scale, 10, decimals);
}

static char *put_real_trimmed(char *at, double real, unsigned decimals)
{
	at = put_real(at, real, decimals);
	while (fabs(real) < LARGEST_PLAIN_REAL && at[-1] == '0' && at[-2] != '.')
		at--;
	return at;
}

/* Four digits: fewer would hide a change of half a percent. */
static char *put_time(char *at, double us)
{
	static const char *const units[] = { " us", " ms", " s" };
	unsigned unit = 0, decimals = 3;

	if (fabs(us) < 0.9995)
		return stpcpy(put_real(at, us * 1000, 0), " ns");
	for (; unit < 2 && fabs(us) >= 999.95; unit++)
		us /= 1000;
	while (decimals && fabs(us) * (double)powers_of_ten[decimals] >= 9999.5)
		decimals--;
	return stpcpy(put_real(at, us, decimals), units[unit]);
}

static char *put_bytes(char *at, uint64_t bytes)
{
	static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB" };
	double amount = (double)bytes;
	unsigned unit = 0;

	for (; amount >= 1023.95; unit++)
		amount /= 1024;
	return stpcpy(put_real(at, amount, amount != floor(amount)), units[unit]);
}

static size_t finish(const char *text, char *end)
{
	*end = '\0';
	return (size_t)(end - text);
}

size_t value_for_programs(const struct value *value, char text[static NUMBER_SIZE])
{
	switch (value->type) {
	case VALUE_FLAG:
		return finish(text, stpcpy(text, value->count ? "true" : "false"));
	case VALUE_INTEGER:
		if (value->integer >= 0)
			return finish(text, put_digits(text, value->count, 10, 1));
		*text = '-';
		return finish(text, put_digits(text + 1, -value->count, 10, 1));
	case VALUE_COUNT:
	case VALUE_DIGITS:
	case VALUE_BYTES:
		return finish(text, put_digits(text, value->count, 10, 1));
	case VALUE_HEX:
		return finish(text, put_digits(text, value->count, 16, value->length));
	case VALUE_TIME:
	case VALUE_SHARE:
		return finish(text, put_real_trimmed(text, value->real, 3));
	default:
		return finish(text, text);
	}
}

size_t value_for_people(const struct value *value, char text[static NUMBER_SIZE])
{
	switch (value->type) {
	case VALUE_NULL:
		return finish(text, stpcpy(text, "-"));
	case VALUE_FLAG:
		return finish(text, stpcpy(text, value->count ? "yes" : "no"));
	case VALUE_COUNT:
		return finish(text, put_grouped(text, value->count));
	case VALUE_BYTES:
		return finish(text, put_bytes(text, value->count));
	case VALUE_TIME:
		return finish(text, put_time(text, value->real));
	case VALUE_SHARE:
		return finish(text, stpcpy(put_real(text, value->real, 1), "%"));
	default:
		return value_for_programs(value, text);
	}
}
