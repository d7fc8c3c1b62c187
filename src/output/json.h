/*
 * JSON, written as it goes. A document has a member to a line and a table has a row to a line,
 * which reads well in a diff:
 *
 *	struct json json;
 *
 *	json_open(&json, stdout);
 *	json_put(&json, "schema", COUNT_VALUE(1));
 *	json_put_table(&json, "kernels", &table);
 *	json_close(&json);
 */
#ifndef NPUINJECT_OUTPUT_JSON_H
#define NPUINJECT_OUTPUT_JSON_H

#include "import/memory.h"
#include "output/table.h"

struct json {
	FILE *out;
	struct obstack pool;
	VECTOR(char) text; /* not yet written */
	size_t members;
};

void json_open(struct json *json, FILE *out);

/* Members of the document. Keys are ours, and need no escaping. */
void json_put(struct json *json, const char *key, struct value value);
void json_put_row(struct json *json, const char *key, const struct row *row);
void json_put_texts(struct json *json, const char *key, const char *const *texts, size_t count);
void json_put_table(struct json *json, const char *key, const struct table *table);

/* An array that is written a row at a time. Without a beginning, it is the whole document. */
void json_begin_array(struct json *json, const char *key);
void json_put_element(struct json *json, size_t index, const struct row *row);
void json_end_array(struct json *json, size_t count);

/* In place of members: an object on a line of its own, as JSON Lines has them. */
void json_put_line(struct json *json, const struct row *row);

void json_close(struct json *json);

#endif
