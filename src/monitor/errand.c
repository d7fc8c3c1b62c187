/*
 * A child of the program would send it SIGCHLD and show up in its wait(). So the command is started
 * by a go-between that ends at once, and that does neither, having no exit signal. Both share our
 * memory until then: a fork would stall the program while its page tables were copied.
 */
#include "monitor/errand.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/log.h"
#include "cann/loader.h"

static char command[PATH_MAX + sizeof(LIBDIR_TO_BINDIR "/npuinject")];
static char *environment[2]; /* without LD_PRELOAD, or anything else of the job's */

void errands_prepare(void)
{
	const char *libraries = environment_get("LD_LIBRARY_PATH");
	struct loaded_object us;

	if (!*command && loader_object_of(command, &us) && realpath(us.path, command))
		memcpy(strrchr(command, '/') + 1, LIBDIR_TO_BINDIR "/npuinject",
		       sizeof(LIBDIR_TO_BINDIR "/npuinject"));
	if (!*environment && libraries &&
	    asprintf(environment, "LD_LIBRARY_PATH=%s", libraries) < 0)
		*environment = NULL;
}

/* The command must not keep the job's devices, sockets and pipes open; it keeps standard error. */
static void close_descriptors(void)
{
	enum {
		CLOSE_RANGE = 436, /* on every architecture, since Linux 5.9 */
		MOST_TRIED = 1 << 16,
	};

	if (syscall(CLOSE_RANGE, STDERR_FILENO + 1, ~0U, 0))
		for (int descriptor = STDERR_FILENO + 1; descriptor < MOST_TRIED; descriptor++)
			close(descriptor);
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	if (open("/dev/null", O_RDWR) == STDIN_FILENO)
		dup2(STDIN_FILENO, STDOUT_FILENO);
}

/* In a group of its own, so that the Ctrl-C that ends the job leaves its last report whole. */
static int go_between(void *words)
{
	posix_spawnattr_t attributes;
	sigset_t none;
	pid_t pid;

	close_descriptors();
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_USEVFORK | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETPGROUP);
	return posix_spawn(&pid, command, NULL, &attributes, words, environment);
}

/* By this name ThreadSanitizer does not see it. It would take it for a fork, and ruin itself. */
extern __typeof__(clone) __clone;

static int start(const char *const *words)
{
	static _Alignas(16) char stack[64 << 10];
	pid_t pid =
		__clone(go_between, stack + sizeof(stack), CLONE_VM | CLONE_VFORK, (void *)words);
	int status = 0;

	/* Emulators and some sandboxes allow no other exit signal. */
	if (pid < 0 && errno == EINVAL)
		pid = __clone(go_between, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD,
			      (void *)words);
	if (pid < 0)
		return errno;
	waitpid(pid, &status, __WALL);
	return WEXITSTATUS(status);
}

bool errand_run(const char *const *words)
{
	sigset_t all, before;
	int error;

	/*
	 * At exit this is a thread of the program, whose handlers must not run in the go-between.
	 */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = access(command, X_OK) ? errno : start(words);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		log_message("cannot run %s %s: %s", command, words[1], strerror(error));
	return !error;
}
