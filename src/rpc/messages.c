#include "rpc/messages.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"
#include "rpc/channel.h"
#include "rpc/links.h"

/* Text is never held back for its line's end, which a hung kernel would not send. */
static struct {
	const struct exchange *exchange; /* who wrote last */
	char label[MESSAGE_LABEL_SIZE];
	char bytes[4096];
	size_t used;
} echo;

static struct speaker speaker_of(const struct exchange *exchange)
{
	return link_speaker(exchange->head[NPU_HEAD_LINK], exchange->head[NPU_HEAD_LAUNCH],
			    exchange->head[NPU_HEAD_BLOCKS]);
}

static void store(const struct exchange *exchange, struct trace_message *record, const char *text)
{
	const struct channel *channel = exchange->channel;
	char kept[TRACE_LONGEST_MESSAGE];

	record->device = (uint16_t)channel->device;
	record->core = (uint8_t)(exchange - channel->exchanges);
	record->ticks = clock_ticks();
	snprintf(kept, sizeof(kept), "%s", text);
	if (trace_is_full() || !trace_add_message(record, kept, strlen(kept) + 1))
		trace_count_loss(false);
}

static void store_from(const struct exchange *exchange, struct speaker speaker,
		       enum trace_message_kind kind, uint64_t since, const char *text)
{
	uint64_t tick_ns = exchange->channel->chip.tick_ns;

	store(exchange,
	      &(struct trace_message){
		      .kind = kind,
		      .block = (uint32_t)exchange->head[NPU_HEAD_BLOCK],
		      .kernel = speaker.kernel ? kernel_id(speaker.kernel) : 0,
		      .stream = speaker.stream,
		      .launch = speaker.launch,
		      .device_start_ns = since * tick_ns,
		      .device_end_ns = exchange->head[NPU_HEAD_CLOCK] * tick_ns,
	      },
	      text);
}

void message_record(const struct exchange *exchange, enum trace_message_kind kind, uint64_t since,
		    const char *text)
{
	store_from(exchange, speaker_of(exchange), kind, since, text);
}

void message_dropped(const struct exchange *exchange, uint64_t calls)
{
	store(exchange,
	      &(struct trace_message){ .kind = MESSAGE_DROPPED,
				       .dropped = (uint32_t)MIN_OF(calls, UINT32_MAX) },
	      "");
	log_once("a kernel gave up calls that the host did not take in time; the report counts "
		 "them");
}

/* This thread blocks every signal, so a closed pipe does no harm. */
static void echo_flush(void)
{
	ssize_t written = 0;

	for (size_t done = 0; done < echo.used && written >= 0; done += (size_t)written)
		written = write(STDERR_FILENO, echo.bytes + done, echo.used - done);
	echo.used = 0;
}

static void echo_byte(char byte)
{
	bool is_control = ((unsigned char)byte < ' ' && !strchr("\n\t", byte)) || byte == '\x7f';

	if (echo.used == sizeof(echo.bytes))
		echo_flush();
	echo.bytes[echo.used++] = (char)(is_control ? '?' : byte);
}

void message_print(const struct exchange *exchange, const char *text)
{
	struct speaker speaker = speaker_of(exchange);
	char label[MESSAGE_LABEL_SIZE];
	bool in_line;

	store_from(exchange, speaker, MESSAGE_PRINT, exchange->head[NPU_HEAD_CLOCK], text);
	message_label(label, speaker.kernel ? speaker.kernel->name : NULL, speaker.launch,
		      (uint32_t)exchange->head[NPU_HEAD_BLOCK]);
	in_line = echo.exchange == exchange && !strcmp(label, echo.label) &&
		  atomic_exchange(&log_line_is_open, false);
	log_end_line();
	echo.exchange = exchange;
	memcpy(echo.label, label, sizeof(label));
	for (; *text; in_line = *text++ != '\n') {
		for (const char *at = label; !in_line && *at; at++)
			echo_byte(*at);
		echo_byte(*text);
	}
	echo_flush();
	log_line_is_open = in_line;
}

struct finding finding_of_call(const struct exchange *exchange, enum trace_finding_kind kind)
{
	struct speaker speaker = speaker_of(exchange);

	return (struct finding){ .kind = kind,
				 .kernel = speaker.kernel,
				 .launch = speaker.launch,
				 .stream = speaker.stream };
}

enum turn refuse_call(struct exchange *exchange, const char *format, ...)
{
	struct finding finding = finding_of_call(exchange, FINDING_BAD_RPC);
	char deed[512];
	va_list values;

	va_start(values, format);
	vsnprintf(deed, sizeof(deed), format, values);
	va_end(values);
	finding.identity = hash_bytes(deed, strlen(deed));
	finding_report(&finding, "block %" PRIu64 " %s", exchange->head[NPU_HEAD_BLOCK], deed);
	exchange->refused = true;
	return TURN_CLOSE;
}
