/* Messages for the user: one line each, on standard error, prefixed with our name. */
#ifndef NPUINJECT_BASE_LOG_H
#define NPUINJECT_BASE_LOG_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/macros.h"

/* Keeps errno, uses no stdio stream, and replaces control characters. */
void log_message(const char *format, ...) PRINTF_LIKE(1, 2);

/* Set after writing a kernel's text that did not end its line. Our next message does. */
extern atomic_bool log_line_is_open;
void log_end_line(void);

/* If set, it is also given the text of each message. */
extern void (*log_listener)(const char *text);

/* A message that the listener need not hear, since the run holds it already. */
void log_unheard(const char *format, ...) PRINTF_LIKE(1, 2);

/* Rewrites one line, if standard error is a terminal. An empty text removes it. */
void log_progress(const char *format, ...) PRINTF_LIKE(1, 2);

#define log_once(...)                                       \
	do {                                                \
		static atomic_flag said = ATOMIC_FLAG_INIT; \
		if (!atomic_flag_test_and_set(&said))       \
			log_message(__VA_ARGS__);           \
	} while (0)

#endif
