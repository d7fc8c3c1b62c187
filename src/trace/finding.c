#include "trace/finding.h"

#include <inttypes.h>
#include <stdio.h>

const char *const finding_keys[] = {
#define X(constant, key) key,
	TRACE_FINDING_KINDS(X)
#undef X
		NULL
};

const char *const severity_keys[] = { "error", "warning", NULL };
const char *const certainty_keys[] = { "certain", "likely", "possible", NULL };

static void spell_launch(char *line, const struct trace_finding *finding, const char *kernel)
{
	const char *by = finding->certainty == BLAME_CERTAIN  ? "Kernel"
			 : finding->certainty == BLAME_LIKELY ? "Most likely kernel"
							      : "Possibly kernel";

	line += sprintf(line, "%s %.*s", by, TRACE_LONGEST_NAME, kernel);
	if (finding->launch)
		line += sprintf(line, ", launch %" PRIu64, finding->launch);
	if (finding->argument)
		sprintf(line, ", argument %" PRIu32, finding->argument);
}

static void spell_buffer(char *line, const struct trace_finding *finding)
{
	int64_t last = (int64_t)((uint64_t)finding->offset + finding->bytes - 1);

	line += sprintf(line, "%s %#" PRIx64, finding->buffer_bytes ? "Buffer" : "Address",
			finding->buffer);
	if (finding->buffer_bytes)
		line += sprintf(line, " of %" PRIu64 " bytes", finding->buffer_bytes);
	if (finding->bytes == 1)
		sprintf(line, ", at offset %" PRId64, finding->offset);
	else if (finding->bytes)
		sprintf(line, ", at offsets %" PRId64 " to %" PRId64, finding->offset, last);
}

void finding_spell_place(struct finding_place *place, const struct trace_finding *finding,
			 const char *kernel)
{
	*place->launch = *place->buffer = '\0';
	if (kernel)
		spell_launch(place->launch, finding, kernel);
	if (finding->buffer)
		spell_buffer(place->buffer, finding);
}
