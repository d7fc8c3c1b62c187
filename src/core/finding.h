/* The one way to report that something is wrong with the program. */
#ifndef NPUINJECT_CORE_FINDING_H
#define NPUINJECT_CORE_FINDING_H

#include "core/binaries.h"

/* Leave out what is not known, or does not apply. */
struct finding {
	enum trace_finding_kind kind;
	enum trace_severity severity;
	enum trace_certainty certainty; /* that it was this launch */
	struct kernel *kernel;
	uint64_t launch;   /* which of that kernel's, from 1 */
	uint32_t argument; /* which 8-byte word of its arguments, from 1 */
	uint32_t stream;   /* its id in the trace */
	uint64_t buffer;   /* the address that the program knows it by */
	uint64_t buffer_bytes;
	int64_t offset; /* from `buffer`, of the first bad byte */
	uint64_t bytes; /* from there to the last */
	uint32_t stacks[STACK_ROLES];
	const char *details; /* more lines, parted by \n */
	uint32_t times;	     /* when it stands for several, as a group of leaks does */
	/* Findings alike in kind, severity, kernel, argument, stacks and this are one, repeated. */
	uint64_t identity;
};

/*
 * Stores it, and says it at once unless it is a repeat or suppressed. The message says what
 * happened, in a line. For any thread, in any mode; not with the registries locked.
 */
void finding_report(const struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

/* The rules of --suppressions go in the trace too, since only the command can name frames. */
void findings_prepare(const char *suppressions, bool summary_follows);

/* Without repeats, and without those that a rule suppresses by their kernel. */
uint32_t findings_count(void);

#endif
