/* Where what a kernel says goes: into the trace, to standard error, and into findings. */
#ifndef NPUINJECT_RPC_MESSAGES_H
#define NPUINJECT_RPC_MESSAGES_H

#include "core/finding.h"
#include "rpc/exchange.h"

/* `since` is a reading of the device's clock. */
void message_record(const struct exchange *exchange, enum trace_message_kind kind, uint64_t since,
		    const char *text);
void message_print(const struct exchange *exchange, const char *text);
void message_dropped(const struct exchange *exchange, uint64_t calls);

/* A finding with the caller filled in. */
struct finding finding_of_call(const struct exchange *exchange, enum trace_finding_kind kind);

/* Reports what the block did wrong, and returns the turn that ends the call. */
enum turn refuse_call(struct exchange *exchange, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
