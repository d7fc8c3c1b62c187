#include "import/json_object.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_NUMBER 1e18

static const cJSON *checked(struct intake *intake, const cJSON *item, const char *key, int types,
			    const char *wanted)
{
	if (!item || cJSON_IsNull(item))
		return NULL;
	if (item->type & types && (!cJSON_IsNumber(item) ||
				   (item->valuedouble >= 0 && item->valuedouble < LARGEST_NUMBER)))
		return item;
	intake_refuse(intake, "\"%s\" must be %s", key, wanted);
	return NULL;
}

static const cJSON *member(struct object object, const char *key, int types, const char *wanted)
{
	return checked(object.intake, cJSON_GetObjectItemCaseSensitive(object.json, key), key,
		       types, wanted);
}

const char *text_at(struct object object, const char *key)
{
	return cJSON_GetStringValue(member(object, key, cJSON_String, "text"));
}

const cJSON *list_at(struct object object, const char *key)
{
	return member(object, key, cJSON_Array, "a list");
}

const cJSON *flag_at(struct object object, const char *key)
{
	return member(object, key, cJSON_True | cJSON_False, "true or false");
}

struct object object_at(struct object object, const char *key)
{
	return (struct object){ object.intake, member(object, key, cJSON_Object, "an object") };
}

struct object first_at(struct object object, const char *key)
{
	const cJSON *list = list_at(object, key);

	return (struct object){ object.intake, list ? list->child : NULL };
}

double number_of(struct intake *intake, const cJSON *item, const char *key)
{
	item = checked(intake, item, key, cJSON_Number, "a number that is not negative");
	return item ? item->valuedouble : NAN;
}

double number_at(struct object object, const char *key)
{
	return number_of(object.intake, cJSON_GetObjectItemCaseSensitive(object.json, key), key);
}

uint64_t count_at(struct object object, const char *key)
{
	return (uint64_t)fmax(0, number_at(object, key));
}

const char *kept_text(struct object object, const char *key)
{
	return intake_text(object.intake, text_at(object, key));
}

int32_t id_at(struct object object, const char *key)
{
	if (cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object.json, key)) == -1)
		return -1;
	return (int32_t)fmin(INT32_MAX, fmax(-1, number_at(object, key)));
}

bool digits_at(struct object object, const char *key, int base, uint64_t *number)
{
	const char *text = text_at(object, key);
	char *end = NULL;

	*number = text ? strtoull(text, &end, base) : 0;
	if (text && (end == text || *end))
		intake_refuse(object.intake, "\"%s\" cannot be '%s'", key, text);
	return text;
}

size_t index_of(const char *name, const char *const *names, size_t count)
{
	size_t at = 0;

	while (at < count && !(names[at] && condition_is(name, names[at])))
		at++;
	return at;
}

void add_tally(struct object object, const char *key, const char *const *names, size_t count,
	       uint64_t *counts)
{
	const cJSON *tally = object_at(object, key).json;

	for (const cJSON *item = tally ? tally->child : NULL; item; item = item->next)
		counts[index_of(item->string, names, count)] +=
			(uint64_t)fmax(0, number_of(object.intake, item, key));
}
