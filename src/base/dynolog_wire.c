#include "base/dynolog_wire.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

enum {
	HEADER_BYTES = offsetof(struct dyno_message, payload),
	EVENTS_AND_ACTIVITIES = 3,
};

size_t dyno_encode(struct dyno_message *message, const char *type, const void *payload,
		   size_t bytes)
{
	if (bytes > DYNO_LARGEST_PAYLOAD)
		return 0;
	message->payload_bytes = bytes;
	memset(message->type, 0, sizeof(message->type));
	memcpy(message->type, type, strlen(type));
	memcpy(message->payload, payload, bytes);
	return HEADER_BYTES + bytes;
}

/* In each of these the job is 0, the only one that `dyno` asks for. */

size_t dyno_encode_context(struct dyno_message *message, int32_t npu, int32_t pid)
{
	struct {
		int32_t npu, pid;
		int64_t job;
	} payload = { npu, pid, 0 };

	return dyno_encode(message, DYNO_CONTEXT, &payload, sizeof(payload));
}

size_t dyno_encode_poll(struct dyno_message *message, const int32_t *ancestry, size_t count)
{
	struct poll {
		int32_t mask, count;
		int64_t job;
		int32_t pids[DYNO_MOST_ANCESTORS];
	} payload = { EVENTS_AND_ACTIVITIES, (int32_t)count, 0, { 0 } };

	memcpy(payload.pids, ancestry, count * sizeof(*ancestry));
	return dyno_encode(message, DYNO_POLL, &payload,
			   offsetof(struct poll, pids) + count * sizeof(*ancestry));
}

/* Daemons that listen at the abstract name expect less, and use only the state at its start. */
size_t dyno_encode_status(struct dyno_message *message, const char *type, struct dyno_status status,
			  int32_t pid)
{
	struct {
		struct dyno_status status;
		int32_t pid, padding;
		int64_t job;
	} payload = { status, pid, 0, 0 };

	return dyno_encode(message, type, &payload, sizeof(payload));
}

char *dyno_decode_config(struct dyno_message *message, size_t length)
{
	size_t bytes = length - HEADER_BYTES;

	if (length < HEADER_BYTES || bytes > DYNO_LARGEST_CONFIG ||
	    message->payload_bytes != bytes ||
	    strncmp(message->type, DYNO_POLL, sizeof(message->type)) != 0 ||
	    memchr(message->payload, '\0', bytes))
		return NULL;
	message->payload[bytes] = '\0';
	return message->payload;
}

struct address dyno_client_address(uint64_t high, uint64_t low)
{
	struct address address;
	char name[64];

	snprintf(name, sizeof(name),
		 "@dynoconfigclient%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64
		 "-%012" PRIx64,
		 high >> 32, high >> 16 & 0xffff, high & 0xffff, low >> 48, low << 16 >> 16);
	address_parse(&address, name);
	return address;
}

void dyno_data_socket(char *data, size_t size, const char *control)
{
	const char *dot = strrchr(control, '.');
	int stem = (int)(dot && !strcmp(dot, ".sock") ? (size_t)(dot - control) : strlen(control));

	snprintf(data, size, "%.*s_data%s", stem, control, control + stem);
}

const char *const activity_names[] = {
	"Kernel", "Marker", "API", "AclAPI", "RuntimeAPI", "Memory", "MemSet", "MemCpy",
};

/* Takes the text up to the next of `ends`, without the spaces round it, and steps to that end. */
static size_t take_word(const char **at, const char *ends, const char **word)
{
	size_t length;

	*word = *at + strspn(*at, " ");
	length = strcspn(*word, ends);
	*at = *word + length;
	while (length && (*word)[length - 1] == ' ')
		length--;
	return length;
}

static enum activity_kind find_kind(const char *word, size_t length)
{
	enum activity_kind kind = 0;

	while (kind < ACTIVITY_KINDS && (strlen(activity_names[kind]) != length ||
					 memcmp(activity_names[kind], word, length) != 0))
		kind++;
	return kind;
}

uint32_t activity_kinds(const char *list)
{
	uint32_t kinds = 0;

	for (const char *word; *list; list += *list == ',') {
		size_t length = take_word(&list, ",", &word);

		kinds |= length ? 1U << find_kind(word, length) : 0;
	}
	return kinds;
}

bool activity_passes(const char *filter, enum activity_kind kind, const char *name)
{
	if (!*filter || kind >= ACTIVITY_MEMORY)
		return true;
	for (const char *word; *filter; filter += *filter == ';') {
		size_t length = take_word(&filter, ":;", &word);
		bool applies = find_kind(word, length) == kind;

		while (*filter && *filter != ';') {
			filter++;
			length = take_word(&filter, ",;", &word);
			if (applies && length && memmem(name, strlen(name), word, length))
				return true;
		}
	}
	return false;
}
