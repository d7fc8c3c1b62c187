#include "base/peek.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"

/*
 * The kernel answers EFAULT where we would crash. A pipe works where seccomp and emulators refuse
 * process_vm_readv, and the raw call keeps a sanitizer from judging the pointer.
 */
static bool copy_pages(char *to, const char *from, size_t bytes, bool stop_at_nul)
{
	int saved_errno = errno, ends[2];
	char discarded[SMALLEST_PAGE];
	bool readable = true, ended = false;

	if (!from || pipe2(ends, O_CLOEXEC | O_NONBLOCK)) {
		errno = saved_errno;
		return false;
	}
	for (size_t at = 0, step; readable && !ended && at < bytes; at += step) {
		step = MIN_OF(bytes - at, SMALLEST_PAGE - ((uintptr_t)from + at) % SMALLEST_PAGE);
		readable = syscall(SYS_write, ends[1], from + at, step) == (long)step &&
			   read(ends[0], to ? to + at : discarded, step) == (ssize_t)step;
		ended = readable && stop_at_nul && memchr(to + at, '\0', step);
	}
	close(ends[0]);
	close(ends[1]);
	errno = saved_errno;
	return readable;
}

bool peek_bytes(void *to, const void *from, size_t bytes)
{
	return copy_pages(to, from, bytes, false);
}

bool peek_string(char *to, const char *from, size_t size)
{
	to[size - 1] = '\0';
	return copy_pages(to, from, size - 1, true);
}
