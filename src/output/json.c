#include "output/json.h"

#include <cJSON.h>
#include <string.h>

#include "output/text.h"

/* cJSON keeps numbers as doubles, which would round a tiling key, so it gets them as text. */
static cJSON *scalar_item(struct json *json, struct value value)
{
	char number[NUMBER_SIZE], *text;
	cJSON *item;

	if (value.type == VALUE_NULL)
		return allocated(cJSON_CreateNull());
	if (value.type == VALUE_TEXT) {
		text = text_valid(&json->pool, value.text);
		item = cJSON_CreateString(text);
		obstack_free(&json->pool, text);
		return allocated(item);
	}
	value_for_programs(&value, number);
	if (value.type == VALUE_HEX || value.type == VALUE_DIGITS)
		return allocated(cJSON_CreateString(number));
	return allocated(cJSON_CreateRaw(number));
}

static cJSON *value_item(struct json *json, const struct value *value)
{
	cJSON *list;

	if (value->type < VALUE_TIMES)
		return scalar_item(json, *value);
	list = allocated(value->type == VALUE_TALLY ? cJSON_CreateObject() : cJSON_CreateArray());
	for (unsigned at = 0; at < value->length; at++) {
		if (value->type == VALUE_TIMES)
			cJSON_AddItemToArray(list, scalar_item(json, TIME_VALUE(value->times[at])));
		else if (value->type == VALUE_TEXTS)
			cJSON_AddItemToArray(list, scalar_item(json, TEXT_VALUE(value->names[at])));
		else if (value->counts[at])
			cJSON_AddItemToObjectCS(list, value->names[at],
						scalar_item(json, COUNT_VALUE(value->counts[at])));
	}
	return list;
}

static void write_item(struct json *json, cJSON *item)
{
	char *text = allocated(cJSON_PrintUnformatted(item));

	fputs_unlocked(text, json->out);
	cJSON_free(text);
	cJSON_Delete(item);
}

static void write_value(struct json *json, struct value value)
{
	write_item(json, value_item(json, &value));
}

static void write_row(struct json *json, const struct row *row)
{
	cJSON *object = allocated(cJSON_CreateObject());

	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++)
		if (cell->key)
			cJSON_AddItemToObjectCS(object, cell->key, value_item(json, &cell->value));
	write_item(json, object);
}

static void begin_member(struct json *json, const char *key)
{
	fprintf(json->out, "%s\n  \"%s\": ", json->members++ ? "," : "{", key);
}

static void begin_element(struct json *json, size_t index)
{
	fputs_unlocked(index ? ",\n    " : "[\n    ", json->out);
}

static void end_array(struct json *json, size_t count)
{
	fputs_unlocked(count ? "\n  ]" : "[]", json->out);
}

void json_open(struct json *json, FILE *out)
{
	*json = (struct json){ .out = out };
	pool_open(&json->pool);
}

void json_put(struct json *json, const char *key, struct value value)
{
	begin_member(json, key);
	write_value(json, value);
}

void json_put_texts(struct json *json, const char *key, const char *const *texts, size_t count)
{
	begin_member(json, key);
	for (size_t index = 0; index < count; index++) {
		begin_element(json, index);
		write_value(json, TEXT_VALUE(texts[index]));
	}
	end_array(json, count);
}

void json_put_table(struct json *json, const char *key, const struct table *table)
{
	struct row row;

	begin_member(json, key);
	for (size_t index = 0; index < table->count; index++) {
		begin_element(json, index);
		table_row(table, index, &row);
		write_row(json, &row);
	}
	end_array(json, table->count);
}

void json_put_line(struct json *json, const struct row *row)
{
	write_row(json, row);
	fputc_unlocked('\n', json->out);
}

void json_close(struct json *json)
{
	if (json->members)
		fputs("\n}\n", json->out);
	pool_close(&json->pool);
}
