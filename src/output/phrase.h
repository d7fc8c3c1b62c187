/*
 * Numbers as they stand in a sentence. A phrase lasts to the end of the expression it is made in.
 */
#ifndef NPUINJECT_OUTPUT_PHRASE_H
#define NPUINJECT_OUTPUT_PHRASE_H

#include <stdio.h>

#include "output/value.h"

struct phrase {
	char text[NUMBER_SIZE + 32];
};

static inline struct phrase spelled(struct value value)
{
	struct phrase phrase;

	value_for_people(&value, phrase.text);
	return phrase;
}

static inline struct phrase counted(uint64_t count, const char *one, const char *many)
{
	struct phrase phrase;

	snprintf(phrase.text, sizeof(phrase.text), "%.*s %s", NUMBER_SIZE,
		 spelled(COUNT_VALUE(count)).text, count == 1 ? one : many);
	return phrase;
}

#define SPELLED(value) (spelled(value).text)
#define COUNTED(count, one, many) (counted(count, one, many).text)

#endif
