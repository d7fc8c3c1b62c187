/*
 * cJSON spells the strings that need escapes. The rest is written directly: building and printing
 * an object for each line made an export three times as slow, and its numbers are doubles, which
 * would round a tiling key.
 */
#include "output/json.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "output/text.h"

enum {
	FLUSH_AT = 32 << 10
};

static char *make_room(struct json *json, size_t bytes)
{
	while (json->text.capacity - json->text.count < bytes)
		json->text.items = vector_grow(json->text.items, &json->text.capacity, 1);
	return json->text.items + json->text.count;
}

ALWAYS_INLINE void append(struct json *json, const char *text)
{
	size_t length = strlen(text);

	memcpy(make_room(json, length), text, length);
	json->text.count += length;
}

static void flush(struct json *json, size_t least)
{
	if (json->text.count >= least) {
		fwrite(json->text.items, 1, json->text.count, json->out);
		json->text.count = 0;
	}
}

static bool needs_escapes(const char *text)
{
	size_t length = text_plain_prefix(text);

	return text[length] || memchr(text, '"', length) || memchr(text, '\\', length);
}

ALWAYS_INLINE void append_between(struct json *json, const char *before, const char *text,
				  const char *after)
{
	append(json, before);
	append(json, text);
	append(json, after);
}

static void append_string(struct json *json, const char *text)
{
	char *valid, *quoted;
	cJSON *item;

	if (!needs_escapes(text)) {
		append_between(json, "\"", text, "\"");
		return;
	}
	valid = text_valid(&json->pool, text);
	item = allocated(cJSON_CreateStringReference(valid));
	quoted = allocated(cJSON_PrintUnformatted(item));
	append(json, quoted);
	cJSON_free(quoted);
	cJSON_Delete(item);
	obstack_free(&json->pool, valid);
}

static void append_scalar(struct json *json, const struct value *value)
{
	bool quoted = value->type == VALUE_HEX || value->type == VALUE_DIGITS;

	if (value->type == VALUE_NULL) {
		append(json, "null");
	} else if (value->type == VALUE_TEXT) {
		append_string(json, value->text);
	} else {
		if (quoted)
			append(json, "\"");
		json->text.count += value_for_programs(value, make_room(json, NUMBER_SIZE));
		if (quoted)
			append(json, "\"");
	}
}

static void append_value(struct json *json, const struct value *value)
{
	const char *separator = "";

	if (!value_is_list(value)) {
		append_scalar(json, value);
		return;
	}
	append(json, value->type == VALUE_TALLY ? "{" : "[");
	for (unsigned at = 0; at < value->length; at++) {
		struct value item = value_item(value, at);

		if (value->type == VALUE_TALLY && !item.count)
			continue;
		append(json, separator);
		separator = ",";
		if (value->type == VALUE_TALLY)
			append_between(json, "\"", value->tally->names[at], "\":");
		append_scalar(json, &item);
	}
	append(json, value->type == VALUE_TALLY ? "}" : "]");
}

/* NOLINTNEXTLINE(misc-no-recursion): our own code sets the depth, never the input. */
static void append_object(struct json *json, const struct row *row, bool with_nulls)
{
	bool first = true;

	append(json, "{");
	for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
		if (!cell->key || (!with_nulls && cell->value.type == VALUE_NULL))
			continue;
		if (!first)
			append(json, ",");
		first = false;
		append_between(json, "\"", cell->key, "\":");
		if (cell->value.type == VALUE_DETAILS)
			append_object(json, cell->value.details, false);
		else
			append_value(json, &cell->value);
	}
	append(json, "}");
}

static void append_row(struct json *json, const struct row *row)
{
	append_object(json, row, true);
	flush(json, FLUSH_AT);
}

static void begin_member(struct json *json, const char *key)
{
	append_between(json, json->members++ ? ",\n  \"" : "{\n  \"", key, "\": ");
}

void json_begin_array(struct json *json, const char *key)
{
	begin_member(json, key);
}

static void begin_element(struct json *json, size_t index)
{
	append(json, index ? ",\n    " : "[\n    ");
}

void json_put_element(struct json *json, size_t index, const struct row *row)
{
	begin_element(json, index);
	append_row(json, row);
}

void json_end_array(struct json *json, size_t count)
{
	append(json, count ? "\n  ]" : "[]");
}

void json_open(struct json *json, FILE *out)
{
	*json = (struct json){ .out = out };
	make_room(json, FLUSH_AT);
	pool_open(&json->pool);
}

void json_put(struct json *json, const char *key, struct value value)
{
	begin_member(json, key);
	append_value(json, &value);
}

void json_put_row(struct json *json, const char *key, const struct row *row)
{
	begin_member(json, key);
	append_row(json, row);
}

void json_put_texts(struct json *json, const char *key, const char *const *texts, size_t count)
{
	begin_member(json, key);
	for (size_t index = 0; index < count; index++) {
		begin_element(json, index);
		append_string(json, texts[index]);
	}
	json_end_array(json, count);
}

void json_put_table(struct json *json, const char *key, const struct table *table)
{
	struct row row;

	begin_member(json, key);
	for (size_t index = 0; index < table->count; index++) {
		table_row(table, index, &row);
		json_put_element(json, index, &row);
	}
	json_end_array(json, table->count);
}

void json_put_line(struct json *json, const struct row *row)
{
	append_row(json, row);
	append(json, "\n");
}

void json_close(struct json *json)
{
	if (json->members)
		append(json, "\n}\n");
	flush(json, 0);
	free(json->text.items);
	pool_close(&json->pool);
}
