#include "import/coverage.h"

#include <unistd.h>

#include "base/macros.h"

void coverage_add(struct trace_tallies *sum, const struct trace_file *file)
{
	struct trace_tallies own;

	if (file->header.header_bytes < sizeof(file->header) + sizeof(own) ||
	    pread(file->descriptor, &own, sizeof(own), sizeof(file->header)) != sizeof(own))
		return;
	sum->checks |= own.checks;
	for (size_t at = 0; at < ARRAY_SIZE(own.counts); at++)
		sum->counts[at] += own.counts[at];
	for (size_t at = 0; at < ARRAY_SIZE(own.passed_over); at++)
		sum->passed_over[at] += own.passed_over[at];
}
