#include "rpc/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define DIGITS "0123456789"
#define TOO_LONG "makes too long a text"

static bool is_integer(const struct value *value)
{
	return value->kind == NPU_RPC_INT32 || value->kind == NPU_RPC_INT64;
}

/* Returns where the next value starts, or NULL. */
static const uint64_t *read_value(struct value *value, const uint64_t *at, const uint64_t *end)
{
	if (end - at < 2 || at[0] < NPU_RPC_INT32 || at[0] > NPU_RPC_TEXT)
		return NULL;
	*value = (struct value){ .kind = (enum npu_rpc_kind)at[0], .bits = at[1] };
	at += 2;
	if (value->kind != NPU_RPC_TEXT)
		return at;
	value->text = (const char *)at;
	if (!value->bits || npu_rpc_words(value->bits) > (uint64_t)(end - at) ||
	    value->text[value->bits - 1])
		return NULL;
	return at + npu_rpc_words(value->bits);
}

bool values_read(struct values *values, const uint64_t *words, uint64_t bytes, const char *pattern)
{
	const uint64_t *end = words + bytes / sizeof(*words);

	for (values->count = 0; words < end; pattern += *pattern != '*') {
		struct value *value = &values->items[values->count];

		if (!*pattern || values->count++ == MOST_VALUES)
			return false;
		words = read_value(value, words, end);
		if (!words || (*pattern == 't' && !value->text) ||
		    (*pattern == 'i' && !is_integer(value)))
			return false;
	}
	return bytes % sizeof(*words) == 0 && (!*pattern || *pattern == '*');
}

struct printer {
	const char *format;
	const struct value *next, *end;
	char *text;
	size_t room;
	const char *fault;
};

struct conversion {
	char flags[8];
	int width;
	int precision;	    /* negative: none */
	const char *length; /* the modifier, within the format */
	char letter;
};

static const struct value *next_value(struct printer *printer)
{
	static const struct value none = { .kind = NPU_RPC_INT32 };

	if (printer->next < printer->end)
		return printer->next++;
	printer->fault = "has too few arguments";
	return &none;
}

/* A width or a precision. A huge one would keep the C library busy for seconds. */
static int read_size(struct printer *printer)
{
	const struct value *value;
	long size;

	if (*printer->format == '*') {
		value = next_value(printer);
		if (!is_integer(value))
			printer->fault = "has a * that is given no integer";
		size = (int)value->bits;
		printer->format++;
	} else {
		size_t digits = strspn(printer->format, DIGITS);

		size = digits ? strtol(printer->format, NULL, 10) : 0;
		printer->format += digits;
	}
	if (labs(size) > UINT16_MAX)
		printer->fault = TOO_LONG;
	return (int)size;
}

static struct conversion read_conversion(struct printer *printer)
{
	struct conversion conversion = { .precision = -1 };

	for (size_t used = 0; *printer->format && strchr("-+ #0", *printer->format);
	     printer->format++)
		if (!strchr(conversion.flags, *printer->format))
			conversion.flags[used++] = *printer->format;
	conversion.width = read_size(printer);
	if (*printer->format == '.') {
		printer->format++;
		conversion.precision = read_size(printer);
	}
	conversion.length = printer->format;
	printer->format += strspn(printer->format, "hljzt");
	conversion.letter = *printer->format;
	printer->format += conversion.letter != '\0';
	return conversion;
}

/* As wide as the argument was, unless a modifier says otherwise. */
static uint64_t narrow(const struct conversion *conversion, const struct value *value,
		       bool is_signed)
{
	const char *length = conversion->length;
	bool as_given = *length == conversion->letter;
	unsigned spare = *length == 'h'				    ? (length[1] == 'h' ? 56 : 48)
			 : as_given && value->kind == NPU_RPC_INT32 ? 32
								    : 0;

	return is_signed ? (uint64_t)((int64_t)(value->bits << spare) >> spare)
			 : value->bits << spare >> spare;
}

static void advance(struct printer *printer, size_t length)
{
	if (length >= printer->room) {
		printer->fault = TOO_LONG;
		length = printer->room - 1;
	}
	printer->text += length;
	printer->room -= length;
}

/* The C library sees only a specification of our own making, with a value of the type it takes. */
#define PRINT(ending, value)                                                                      \
	(snprintf(specification, sizeof(specification), "%%%s*.*%s%c", conversion->flags, ending, \
		  letter),                                                                        \
	 advance(printer, (size_t)snprintf(printer->text, printer->room, specification,           \
					   conversion->width, conversion->precision, value)))

static void print_value(struct printer *printer, const struct conversion *conversion,
			const struct value *value)
{
	char specification[24], letter = conversion->letter, spelled[24];
	uint32_t bits = (uint32_t)value->bits;
	float real;

	memcpy(&real, &bits, sizeof(real));
	if (strchr("diouxX", letter) && is_integer(value)) {
		PRINT("ll", (unsigned long long)narrow(conversion, value, strchr("di", letter)));
	} else if (strchr("aAeEfFgG", letter) && value->kind == NPU_RPC_FLOAT) {
		PRINT("", (double)real);
	} else if (letter == 's' && (value->text || (is_integer(value) && !value->bits))) {
		PRINT("", value->text ?: "(null)");
	} else if (strchr("cp", letter) && is_integer(value)) {
		snprintf(spelled, sizeof(spelled), "0x%llx", (unsigned long long)value->bits);
		if (letter == 'c')
			memcpy(spelled, (char[]){ (char)bits, '\0' }, 2);
		letter = 's';
		PRINT("", spelled);
	} else {
		printer->fault = "has an argument of another type than its conversion takes";
	}
}

static void print_conversion(struct printer *printer)
{
	struct conversion conversion = read_conversion(printer);
	const struct value *value;

	if (conversion.letter == 'n') {
		printer->fault = "has %n, which would write to the host's memory";
	} else if (!conversion.letter || !strchr("diouxXaAeEfFgGscp", conversion.letter)) {
		printer->fault = "has a conversion that is not known";
	} else {
		value = next_value(printer);
		if (!printer->fault)
			print_value(printer, &conversion, value);
	}
}

const char *values_print(const struct values *values, char *text, size_t size)
{
	struct printer printer = { values->items[0].text,
				   values->items + 1,
				   values->items + values->count,
				   text,
				   size,
				   NULL };

	while (*printer.format && !printer.fault) {
		char letter = *printer.format++;

		if (letter == '%' && *printer.format != '%') {
			print_conversion(&printer);
			continue;
		}
		printer.format += letter == '%';
		*printer.text = letter;
		advance(&printer, 1);
	}
	*printer.text = '\0';
	return printer.fault;
}
