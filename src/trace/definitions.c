#include "trace/definitions.h"

#include <stdlib.h>
#include <string.h>

/* The definitions with an id, which follows the head in each. */
static const struct {
	uint8_t fixed_bytes;
	uint8_t text_at; /* 0: it holds no text */
} layouts[] = {
	[TRACE_BINARY] = { sizeof(struct trace_binary), offsetof(struct trace_binary, path) },
	[TRACE_KERNEL] = { sizeof(struct trace_kernel), offsetof(struct trace_kernel, name) },
	[TRACE_STREAM] = { sizeof(struct trace_stream), 0 },
	[TRACE_MODULE] = { sizeof(struct trace_module), offsetof(struct trace_module, path) },
	[TRACE_STACK] = { sizeof(struct trace_stack), 0 },
	[TRACE_LABEL] = { sizeof(struct trace_label), offsetof(struct trace_label, text) },
	[TRACE_COMMUNICATOR] = { sizeof(struct trace_communicator), 0 },
	[TRACE_RANGE] = { sizeof(struct trace_range), 0 },
	[TRACE_GRAPH] = { sizeof(struct trace_graph), 0 },
	[TRACE_PART] = { sizeof(struct trace_part), 0 },
	[TRACE_FINDING] = { sizeof(struct trace_finding), offsetof(struct trace_finding, text) },
	[TRACE_SUPPRESSION] = { sizeof(struct trace_suppression),
				offsetof(struct trace_suppression, text) },
};

struct id_table {
	void **records;
	uint32_t capacity;
	uint32_t largest;
};

struct trace_definitions {
	struct trace_scan scan;
	uint64_t read_at; /* how often the calls had been refilled when we last looked */
	bool has_shapes;
	struct id_table tables[ARRAY_SIZE(layouts)];
	char *api_names[TRACE_API_COUNT];
	struct {
		char *key;
		char *value;
	} facts[TRACE_MOST_FACTS];
};

/* Takes a text that ends within the record, and steps past it. */
static const char *take_text(const char **at, const char *end)
{
	const char *text = *at;
	const char *nul = text < end ? memchr(text, '\0', (size_t)(end - text)) : NULL;

	if (!nul)
		return NULL;
	*at = nul + 1;
	return text;
}

static bool replace_text(char **slot, const char *text)
{
	free(*slot);
	*slot = strdup(text);
	return *slot;
}

/* The first place from `at` on that has the key or is free. */
static size_t find_fact(const struct trace_definitions *known, const char *key, size_t at)
{
	while (at < TRACE_MOST_FACTS && known->facts[at].key &&
	       strcmp(known->facts[at].key, key) != 0)
		at++;
	return at;
}

static const char *fact_value(const struct trace_definitions *known, size_t at)
{
	return at < TRACE_MOST_FACTS ? known->facts[at].value : NULL;
}

static bool keep_fact(struct trace_definitions *known, const struct trace_fact *fact,
		      const char *end)
{
	const char *next = fact->text;
	const char *key = take_text(&next, end), *value = take_text(&next, end);
	size_t at;

	if (!key || !value)
		return false;
	at = find_fact(known, key, 0);
	while ((!strcmp(key, TRACE_FACT_CARD) || !strcmp(key, TRACE_FACT_NOTE)) &&
	       fact_value(known, at) && strcmp(fact_value(known, at), value) != 0)
		at = find_fact(known, key, at + 1);
	return at < TRACE_MOST_FACTS && replace_text(&known->facts[at].key, key) &&
	       replace_text(&known->facts[at].value, value);
}

static bool keep_api_names(struct trace_definitions *known, const struct trace_api_names *list,
			   const char *end)
{
	const char *next = list->names;

	for (size_t api = list->first; api < (size_t)list->first + list->count; api++) {
		const char *name = take_text(&next, end);

		if (!name || api >= TRACE_API_COUNT || !replace_text(&known->api_names[api], name))
			return false;
	}
	return true;
}

static bool make_room(struct id_table *table, uint32_t id)
{
	uint32_t capacity = MAX_OF(2 * table->capacity, id + 1);
	void **records;

	if (id < table->capacity)
		return true;
	records = realloc(table->records, capacity * sizeof(*records));
	if (!records)
		return false;
	memset(records + table->capacity, 0, (capacity - table->capacity) * sizeof(*records));
	table->records = records;
	table->capacity = capacity;
	return true;
}

/* Ids count from 1, so a true one is never larger than the number of words before it. */
static bool keep_numbered(struct trace_definitions *known, const uint32_t *record, const char *end)
{
	uint32_t type = TRACE_HEAD_TYPE(record[0]), id = record[1];
	size_t bytes = TRACE_HEAD_BYTES(record[0]);
	const char *next = (const char *)record + layouts[type].text_at;
	const char *text = layouts[type].text_at ? take_text(&next, end) : "";
	size_t longest = type == TRACE_FINDING ? TRACE_LONGEST_FINDING : TRACE_LONGEST_NAME;
	struct id_table *table = &known->tables[type];

	if (bytes < layouts[type].fixed_bytes || !text || strlen(text) >= longest || !id ||
	    id > TRACE_LARGEST_ID || id > trace_scan_offset(&known->scan) / TRACE_WORD ||
	    !make_room(table, id) || table->records[id])
		return false;
	table->records[id] = malloc(bytes);
	if (!table->records[id])
		return false;
	memcpy(table->records[id], record, bytes);
	table->largest = MAX_OF(table->largest, id);
	return true;
}

static bool is_sound_signature(const struct trace_signature *signature)
{
	size_t bytes = TRACE_HEAD_BYTES(signature->head);

	return bytes >= sizeof(*signature) &&
	       signature->word_count <= (bytes - sizeof(*signature)) / sizeof(signature->words[0]);
}

static bool are_sound_shapes(const struct trace_shapes *shapes)
{
	size_t bytes = TRACE_HEAD_BYTES(shapes->head), left, rank;
	const int64_t *next = shapes->values;

	if (bytes < sizeof(*shapes) || shapes->tensor_count > TRACE_MOST_TENSORS)
		return false;
	left = (bytes - sizeof(*shapes)) / sizeof(*next);
	for (uint32_t at = 0; at < shapes->tensor_count; at++, left -= 2 + rank) {
		if (left < 2 || next[1] < TRACE_TENSOR_UNKNOWN || next[1] > TRACE_HIGHEST_RANK)
			return false;
		rank = (size_t)MAX_OF(next[1], 0);
		if (left < 2 + rank)
			return false;
		trace_next_tensor(&next);
	}
	return true;
}

static bool is_sound_message(const struct trace_message *message)
{
	const char *text = message->text;

	return take_text(&text, (const char *)message + TRACE_HEAD_BYTES(message->head)) &&
	       message->device_start_ns <= message->device_end_ns;
}

bool trace_is_sound(const void *record)
{
	uint32_t head = *(const uint32_t *)record;

	switch (TRACE_HEAD_TYPE(head)) {
	case TRACE_SIGNATURE:
		return is_sound_signature(record);
	case TRACE_SHAPES:
		return are_sound_shapes(record);
	case TRACE_MESSAGE:
		return is_sound_message(record);
	case TRACE_OCCURRENCE:
		return TRACE_HEAD_BYTES(head) >= sizeof(struct trace_occurrence);
	default:
		return TRACE_HEAD_BYTES(head) >= sizeof(struct trace_window);
	}
}

/* So that no range can lie within itself. */
static bool is_sound_range(const struct trace_range *range)
{
	return TRACE_HEAD_BYTES(range->head) >= sizeof(*range) && range->parent < range->id;
}

static bool keep_definition(struct trace_reader *reader, const void *record)
{
	uint32_t head = *(const uint32_t *)record, type = TRACE_HEAD_TYPE(head);
	const char *end = (const char *)record + TRACE_HEAD_BYTES(head);

	if (type == TRACE_FACT)
		return keep_fact(reader->definitions, record, end);
	if (type == TRACE_API_NAMES)
		return keep_api_names(reader->definitions, record, end);
	reader->definitions->has_shapes |= type == TRACE_SHAPES;
	if (type == TRACE_SIGNATURE || type == TRACE_SHAPES || type == TRACE_MESSAGE ||
	    type == TRACE_OCCURRENCE || type == TRACE_WINDOW)
		return trace_is_sound(record);
	if (type == TRACE_RANGE && !is_sound_range(record))
		return false;
	if (type < ARRAY_SIZE(layouts) && layouts[type].fixed_bytes)
		return keep_numbered(reader->definitions, record, end);
	reader->unknown_definitions++;
	return true;
}

static void read_definitions(struct trace_reader *reader)
{
	struct trace_scan *scan = &reader->definitions->scan;

	reader->definitions->read_at = reader->calls.refills;
	while (trace_scan_record(scan, &reader->file, reader->file.chunk_count)) {
		if (!keep_definition(reader, scan->next))
			trace_file_damaged(&reader->file, trace_scan_offset(scan),
					   "a definition makes no sense");
		scan->next += TRACE_HEAD_BYTES(trace_scan_head(scan));
	}
}

/* A definition is written before the calls that name it, so one look per block of calls will do. */
void trace_catch_up(struct trace_reader *reader)
{
	if (reader->definitions->read_at != reader->calls.refills) {
		trace_file_list_chunks(&reader->file);
		read_definitions(reader);
	}
}

bool trace_definitions_open(struct trace_reader *reader)
{
	reader->definitions = calloc(1, sizeof(*reader->definitions));
	if (!reader->definitions ||
	    !trace_scan_open(&reader->definitions->scan, TRACE_CHUNK_DEFINITIONS))
		return false;
	read_definitions(reader);
	return true;
}

void trace_definitions_close(struct trace_definitions *known)
{
	for (size_t type = 0; type < ARRAY_SIZE(known->tables); type++) {
		for (uint32_t id = 1; id <= known->tables[type].largest; id++)
			free(known->tables[type].records[id]);
		free(known->tables[type].records);
	}
	for (size_t api = 0; api < TRACE_API_COUNT; api++)
		free(known->api_names[api]);
	for (size_t at = 0; at < TRACE_MOST_FACTS; at++) {
		free(known->facts[at].key);
		free(known->facts[at].value);
	}
	trace_scan_close(&known->scan);
	free(known);
}

bool trace_has_shapes(struct trace_reader *reader)
{
	trace_catch_up(reader);
	return reader->definitions->has_shapes;
}

static const void *look_up(const struct id_table *table, uint32_t id)
{
	return id < table->capacity ? table->records[id] : NULL;
}

const void *trace_definition(struct trace_reader *reader, enum trace_type type, uint32_t id)
{
	const struct id_table *table = &reader->definitions->tables[type];

	if (id && !look_up(table, id)) {
		trace_catch_up(reader);
		if (!look_up(table, id))
			trace_file_damaged(&reader->file, trace_scan_offset(&reader->calls),
					   "something is named that is not defined");
	}
	return look_up(table, id);
}

uint32_t trace_largest_id(const struct trace_reader *reader, enum trace_type type)
{
	return reader->definitions->tables[type].largest;
}

const char *trace_api_name(struct trace_reader *reader, uint32_t api)
{
	if (!reader->definitions->api_names[api])
		trace_catch_up(reader);
	return reader->definitions->api_names[api];
}

const char *trace_nth_fact(struct trace_reader *reader, const char *key, size_t index)
{
	size_t at;

	trace_catch_up(reader);
	for (at = find_fact(reader->definitions, key, 0); index; index--)
		at = find_fact(reader->definitions, key, at + 1);
	return fact_value(reader->definitions, at);
}

const char *trace_fact(struct trace_reader *reader, const char *key)
{
	if (reader->only.number && !strcmp(key, TRACE_FACT_MODE))
		return reader->only.timed ? "time" : "record";
	if (reader->only.number && !reader->only.timed && !strcmp(key, TRACE_FACT_CACHE))
		return NULL;
	return trace_nth_fact(reader, key, 0);
}

const char *trace_label(struct trace_reader *reader, uint32_t id)
{
	const struct trace_label *label = trace_definition(reader, TRACE_LABEL, id);

	return label ? label->text : NULL;
}
