/*
 * The members of a JSON report's objects. One of the wrong type makes the intake refuse the file.
 */
#ifndef NPUINJECT_IMPORT_JSON_OBJECT_H
#define NPUINJECT_IMPORT_JSON_OBJECT_H

#include <cJSON.h>

#include "import/intake.h"

/* An object, and where its faults go. Null stands for a missing member of any type. */
struct object {
	struct intake *intake;
	const cJSON *json;
};

const char *text_at(struct object object, const char *key);
const char *kept_text(struct object object, const char *key); /* outlasts the file */
const cJSON *list_at(struct object object, const char *key);
const cJSON *flag_at(struct object object, const char *key);
struct object object_at(struct object object, const char *key);
struct object first_at(struct object object, const char *key); /* of a list */

#define foreach_at(each, owner, key) \
	for (struct object each = first_at(owner, key); each.json; each.json = each.json->next)

/* None of these may be negative. A missing number is NAN, and a missing count 0. */
double number_of(struct intake *intake, const cJSON *item, const char *key);
double number_at(struct object object, const char *key);
uint64_t count_at(struct object object, const char *key);

/* -1 when it is missing, or is written so. */
int32_t id_at(struct object object, const char *key);

/* Whether it is there. */
bool digits_at(struct object object, const char *key, int base, uint64_t *number);

/* The index of a name; `count` when it is none of them. */
size_t index_of(const char *name, const char *const *names, size_t count);

/* Adds an object of counts by name. `counts` has one more, for the names that are not listed. */
void add_tally(struct object object, const char *key, const char *const *names, size_t count,
	       uint64_t *counts);

#endif
