/* A value that knows its kind, so that each format can spell it in its own way. */
#ifndef NPUINJECT_OUTPUT_VALUE_H
#define NPUINJECT_OUTPUT_VALUE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum value_type {
	VALUE_NULL, /* not measured, or not known */
	VALUE_TEXT, /* any bytes: the writers make them safe */
	VALUE_FLAG,
	VALUE_COUNT,
	VALUE_INTEGER,
	VALUE_DIGITS, /* a number as a string, for readers that round past 2^53 */
	VALUE_HEX,
	VALUE_BYTES,
	VALUE_TIME,    /* microseconds */
	VALUE_SHARE,   /* percent */
	VALUE_DETAILS, /* in JSON only: a row as an object, without its nulls */
	VALUE_TIMES,   /* the lists, from here on */
	VALUE_TEXTS,
	VALUE_TALLY, /* counts by name, of which zeros are left out */
};

struct tally {
	const char *const *names;
	const uint64_t *counts;
};

struct value {
	enum value_type type;
	unsigned length; /* digits of a hex number; items of a list; 1 for prose */
	union {
		const char *text;
		uint64_t count;
		int64_t integer;
		double real;
		const double *times;
		const char *const *texts;
		const struct tally *tally;
		const struct row *details;
	};
};

#define NO_VALUE ((struct value){ .type = VALUE_NULL })
#define FLAG_VALUE(flag) ((struct value){ .type = VALUE_FLAG, .count = !!(flag) })
#define COUNT_VALUE(number) ((struct value){ .type = VALUE_COUNT, .count = (number) })
#define INTEGER_VALUE(number) ((struct value){ .type = VALUE_INTEGER, .integer = (number) })
#define DIGITS_VALUE(number) ((struct value){ .type = VALUE_DIGITS, .count = (number) })
#define BYTES_VALUE(number) ((struct value){ .type = VALUE_BYTES, .count = (number) })
#define DETAILS_VALUE(row) ((struct value){ .type = VALUE_DETAILS, .details = (row) })
#define HEX_VALUE(number, digits) \
	((struct value){ .type = VALUE_HEX, .length = (digits), .count = (number) })
#define TIMES_VALUE(list, size) \
	((struct value){ .type = VALUE_TIMES, .length = (size), .times = (list) })
#define TEXTS_VALUE(list, size) \
	((struct value){ .type = VALUE_TEXTS, .length = (size), .texts = (list) })
#define TALLY_VALUE(list, size) \
	((struct value){ .type = VALUE_TALLY, .length = (size), .tally = (list) })

/* These four take NULL or NAN for no value. */
#define TEXT_VALUE(string) text_value(string)
#define PROSE_VALUE(string) prose_value(string) /* our own words: Markdown sets them as such */
#define TIME_VALUE(us) real_value(VALUE_TIME, us)
#define SHARE_VALUE(percent) real_value(VALUE_SHARE, percent)

/* The value is not evaluated when it is not known. */
#define VALUE_IF(known, value) ((known) ? (value) : NO_VALUE)

static inline struct value text_value(const char *text)
{
	return (struct value){ .type = text ? VALUE_TEXT : VALUE_NULL, .text = text };
}

static inline struct value prose_value(const char *text)
{
	return (struct value){ .type = text ? VALUE_TEXT : VALUE_NULL, .length = 1, .text = text };
}

static inline struct value real_value(enum value_type type, double real)
{
	return (struct value){ .type = isfinite(real) ? type : VALUE_NULL, .real = real };
}

static inline bool value_is_list(const struct value *value)
{
	return value->type >= VALUE_TIMES;
}

static inline struct value value_item(const struct value *list, size_t at)
{
	if (list->type == VALUE_TIMES)
		return TIME_VALUE(list->times[at]);
	return list->type == VALUE_TEXTS ? TEXT_VALUE(list->texts[at])
					 : COUNT_VALUE(list->tally->counts[at]);
}

enum {
	NUMBER_SIZE = 40
};

/*
 * Both spell a value that is neither text nor a list, and return its length: for programs, in
 * full and in the type's own unit; for people, rounded and with a unit that suits it.
 */
size_t value_for_programs(const struct value *value, char text[static NUMBER_SIZE]);
size_t value_for_people(const struct value *value, char text[static NUMBER_SIZE]);

#endif
