/*
 * What running kernels tell the host. Each is written as it arrives: as a definition, or in a ring
 * among the calls.
 */
#ifndef NPUINJECT_TRACE_FORMAT_MESSAGES_H
#define NPUINJECT_TRACE_FORMAT_MESSAGES_H

#include <inttypes.h>
#include <stdio.h>

enum {
	TRACE_LONGEST_MESSAGE = 16 << 10, /* with the NUL */
	MESSAGE_LABEL_SIZE = 192,
};

enum trace_message_kind {
	MESSAGE_PRINT,
	MESSAGE_MARK,
	MESSAGE_SPAN,
	MESSAGE_DROPPED, /* has only a device, a core and a count */
	MESSAGE_KINDS
};

/* The kernel, the stream and the launch are each 0 unless certain. */
struct trace_message {
	uint32_t head;
	uint8_t kind;
	uint8_t core;
	uint16_t device;
	uint32_t block;
	uint32_t kernel;
	uint32_t stream;
	uint32_t dropped; /* calls that the core gave up since its last such record */
	uint64_t launch;  /* which of that kernel's, from 1 */
	uint64_t ticks;	  /* when it arrived; one from before the file's start is a parent's */
	/* By the device's counter; 0 on a chip that has none. They differ only for a span. */
	uint64_t device_start_ns;
	uint64_t device_end_ns;
	char text[]; /* what was printed, or the name */
};

/* What goes before a printed line, as it is printed and in the report. */
static inline void message_label(char label[static MESSAGE_LABEL_SIZE], const char *kernel,
				 uint64_t launch, uint32_t block)
{
	char which[24] = "";

	if (launch)
		snprintf(which, sizeof(which), " #%" PRIu64, launch);
	snprintf(label, MESSAGE_LABEL_SIZE, "[%.120s%s%sblock %" PRIu32 "] ", kernel ?: "", which,
		 kernel ? ", " : "", block);
}

#endif
