/* Feeds any bytes to the dynolog client as a datagram, and as the config in a well-formed one. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/dynolog_wire.h"
#include "base/macros.h"
#include "monitor/dynolog_config.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void complain(enum dyno_complaint complaint, const char *key, const char *value)
{
	require(complaint <= DYNO_BAD_VALUE && *value && !strchr(key, '\n') &&
		!strchr(value, '\n'));
}

static void use(struct dyno_message *message, size_t length)
{
	char *text = dyno_decode_config(message, length);
	struct dyno_config config;

	if (!text)
		return;
	/* A block of the text's own size, so that ASan sees a step past its end. */
	text = strdup(text);
	config = dyno_config_parse(text, complain);
	require(activity_kinds(config.kinds) < 2U << ACTIVITY_KINDS);
	require(dyno_config_names_rank(&config, 3) || config.has_ranks);
	for (enum activity_kind kind = 0; kind < ACTIVITY_KINDS; kind++)
		require(activity_passes(config.filter, kind, "aclnnMul") || *config.filter);
	if (config.command == DYNO_TRACE)
		require(*config.folder && config.start_step >= -1 && config.iterations >= 0 &&
			config.duration_ms > 0);
	if (config.command == DYNO_MONITOR)
		require(config.interval_s >= 0 && config.rotate_lines >= 100 &&
			(config.rotate_files == -1 || config.rotate_files >= 2));
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static struct dyno_message message;

	memcpy(&message, bytes, MIN_OF(size, sizeof(message)));
	use(&message, size);

	dyno_encode(&message, DYNO_POLL, "", 0);
	memcpy(message.payload, bytes, MIN_OF(size, sizeof(message.payload)));
	message.payload_bytes = size;
	use(&message, offsetof(struct dyno_message, payload) + size);
	return 0;
}
