/* What kernels told the host, in the report and in exports. */
#ifndef NPUINJECT_OUTPUT_MESSAGES_H
#define NPUINJECT_OUTPUT_MESSAGES_H

#include "import/message.h"
#include "output/json.h"
#include "output/text.h"

void messages_write(const struct messages *messages, const struct page *page,
		    void (*write_table)(const struct table *table, FILE *out));
void messages_put(const struct messages *messages, struct json *json);

/* Every column but the kernel's name. */
void describe_message(struct row *row, struct trace_reader *reader,
		      const struct trace_message *message);

#endif
