#include "base/log.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "npuinject: "

void (*log_listener)(const char *text);
atomic_bool log_line_is_open;

/* A closed pipe on standard error must not kill a program that never wrote there itself. */
static void write_without_sigpipe(const char *line, size_t length)
{
	sigset_t pipe_only, before;

	sigemptyset(&pipe_only);
	sigaddset(&pipe_only, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &pipe_only, &before);
	if (write(STDERR_FILENO, line, length) < 0 && errno == EPIPE &&
	    !sigismember(&before, SIGPIPE))
		sigtimedwait(&pipe_only, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void log_end_line(void)
{
	if (atomic_exchange(&log_line_is_open, false))
		write_without_sigpipe("\n", 1);
}

/* Appends to the text in `line`. Returns the whole length, which leaves room for one more byte. */
static size_t PRINTF_LIKE(3, 0)
	append_printable(char *line, size_t size, const char *format, va_list values)
{
	size_t length = strlen(line);

	vsnprintf(line + length, size - length, format, values);
	for (; line[length]; length++)
		if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
			line[length] = '?';
	return length;
}

static void PRINTF_LIKE(2, 0)
	say(void (*listener)(const char *text), const char *format, va_list values)
{
	int saved_errno = errno;
	char line[4096] = PREFIX;
	size_t length = append_printable(line, sizeof(line), format, values);

	if (listener)
		listener(line + strlen(PREFIX));
	line[length++] = '\n';
	log_end_line();
	write_without_sigpipe(line, length);
	errno = saved_errno;
}

void log_message(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	say(log_listener, format, values);
	va_end(values);
}

void log_unheard(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	say(NULL, format, values);
	va_end(values);
}

void log_progress(const char *format, ...)
{
	char line[84] = "\r\033[K";
	va_list values;
	size_t length;

	if (!isatty(STDERR_FILENO))
		return;
	va_start(values, format);
	length = append_printable(line, sizeof(line), format, values);
	va_end(values);
	write_without_sigpipe(line, length);
}
