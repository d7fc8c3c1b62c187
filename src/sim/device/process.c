#include "sim/device/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "sim/device/core.h"
#include "sim/settings.h"

struct board *board;

static __thread struct mailbox *mailbox;
static __thread pid_t process;

/* ThreadSanitizer would judge the child's own memory by what the host had at those addresses. */
extern void __tsan_ignore_thread_begin(void) __attribute__((weak, visibility("default")));
extern void __tsan_ignore_thread_end(void) __attribute__((weak, visibility("default")));

/*
 * A bare clone runs nobody's fork handlers and needs no program to execute. A child that has no
 * exit signal is also hidden from wait(). qemu-user knows no such child, and gets an ordinary one.
 */
static pid_t bare_fork(void)
{
	long child;

	if (__tsan_ignore_thread_begin)
		__tsan_ignore_thread_begin();
	child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
	if (child < 0 && errno == EINVAL)
		child = syscall(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L);
	if (child && __tsan_ignore_thread_end)
		__tsan_ignore_thread_end();
	return (pid_t)child;
}

static void *map_shared(size_t bytes)
{
	void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return shared == MAP_FAILED ? NULL : shared;
}

static bool spawn(void)
{
	pid_t child;

	if (!board)
		board = map_shared(sizeof(*board));
	if (!mailbox)
		mailbox = map_shared(sizeof(*mailbox));
	if (!board || !mailbox)
		return false;
	mailbox->turn = TURN_HOST;
	prepare_isolation(mailbox);
	child = bare_fork();
	if (!child) {
		/* The thread's variables may be on the heap, which is about to go. */
		struct mailbox *inherited = mailbox;

		isolate();
		core_main(inherited);
	}
	process = mailbox->process = MAX_OF(child, 0);
	return process;
}

struct mailbox *process_start(const struct job *job)
{
	if (!process && !spawn()) {
		say("cannot start a device process: %s", strerror(errno));
		return NULL;
	}
	mailbox->job = *job;
	mailbox->outcome = (struct outcome){ 0 };
	mailbox->access_count = 0;
	mailbox_pass(mailbox, TURN_CORE);
	return mailbox;
}

/* After a kernel that did not come to its end. */
static void free_cores(void)
{
	_Atomic pid_t *cores = board->cores[mailbox->job.device];

	for (size_t at = 0; at < MAX_CORES; at++)
		if (cores[at] == mailbox->process)
			cores[at] = 0;
}

enum turn process_wait(void)
{
	enum turn turn;

	mailbox_doze(mailbox, TURN_CORE, &(struct timespec){ .tv_nsec = 10000000 });
	if (mailbox->turn == TURN_CORE && waitpid(process, NULL, WNOHANG | __WALL)) {
		process = 0;
		mailbox->outcome.fault = FAULT_LOST;
		mailbox->turn = TURN_HOST;
	}
	turn = mailbox->turn;
	if (turn == TURN_HOST && mailbox->outcome.fault)
		free_cores();
	return turn;
}

void process_kill(void)
{
	if (!process)
		return;
	kill(process, SIGKILL);
	waitpid(process, NULL, __WALL);
	process = 0;
	free_cores();
}
