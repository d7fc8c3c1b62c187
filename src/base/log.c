#include "base/log.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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

void log_message(const char *format, ...)
{
	int saved_errno = errno;
	char line[4096] = "npuinject: ";
	size_t length = strlen(line);
	va_list values;

	va_start(values, format);
	vsnprintf(line + length, sizeof(line) - length, format, values);
	va_end(values);

	for (; line[length]; length++)
		if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
			line[length] = '?';
	line[length++] = '\n';
	write_without_sigpipe(line, length);
	errno = saved_errno;
}
