#include "cli/child.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/log.h"
#include "cli/command.h"
#include "import/memory.h"

#define SHIM "libnpuinject.so"

static const char *const socs[] = {
#define SOC(name, ...) name,
#include "cann/socs.def"
};

void set_variable(const char *name, const char *value)
{
	if (setenv(name, value, 1))
		allocated(NULL);
}

enum end {
	FRONT,
	BACK,
};

static void add_to_list(const char *variable, enum end end, const char *item)
{
	const char *before = environment_get(variable);
	char *list = before ? format_text("%s:%s", end == FRONT ? item : before,
					  end == FRONT ? before : item)
			    : NULL;

	set_variable(variable, list ? list : item);
	free(list);
}

/* The loader has no way to quote the characters that part its lists. */
static void search_first(const char *folder)
{
	if (strpbrk(folder, ":;"))
		refuse("the dynamic loader cannot use %s, since it has a colon or a semicolon; "
		       "move the installed tree",
		       folder);
	add_to_list("LD_LIBRARY_PATH", FRONT, folder);
}

/* For `pytest -p npuinject_pytest`. Last, so that it hides nothing. */
static void offer_python_plugin(void)
{
	char *folder = installed_path(LIBDIR "/npuinject/python");

	if (!strchr(folder, ':'))
		add_to_list("PYTHONPATH", BACK, folder);
	free(folder);
}

/* Last in the list, because an ASan library there must stay first. */
void preload_shim(void)
{
	char *path = installed_path(LIBDIR "/" SHIM);

	if (access(path, R_OK))
		refuse("cannot preload %s: %s; the command runs from an installed tree", path,
		       strerror(errno));
	if (strpbrk(path, " :")) {
		*strrchr(path, '/') = '\0';
		search_first(path);
		add_to_list("LD_PRELOAD", BACK, SHIM);
	} else {
		add_to_list("LD_PRELOAD", BACK, path);
	}
	/* Or a program that links ASan as a shared library refuses any preload. */
	add_to_list("ASAN_OPTIONS", FRONT, "verify_asan_link_order=0");
	offer_python_plugin();
	free(path);
}

/* The chip's name as CANN spells it, or NULL. */
static const char *find_soc(const char *name)
{
	for (size_t at = 0; at < ARRAY_SIZE(socs); at++)
		if (!strcasecmp(name, socs[at]))
			return socs[at];
	return NULL;
}

static _Noreturn void refuse_soc(const char *name)
{
	struct obstack pool;

	pool_open(&pool);
	for (size_t at = 0; at < ARRAY_SIZE(socs); at++)
		obstack_printf(&pool, "%s%s", at ? ", " : "", socs[at]);
	refuse("bad value '%.200s' for --sim: expected one of %s", name, pool_finish_text(&pool));
}

void use_simulator(const char *name)
{
	const char *layout = environment_get("NPUSIM_LAYOUT"), *soc = find_soc(name);
	char *folder;

	if (!soc)
		refuse_soc(name);
	folder = installed_path(layout && !strcmp(layout, "split") ? LIBDIR "/npuinject/sim-split"
								   : LIBDIR "/npuinject/sim");
	/* Without it the program would run on whatever runtime it finds, perhaps a real one. */
	if (access(folder, X_OK))
		refuse("cannot use the simulator in %s: %s", folder, strerror(errno));
	search_first(folder);
	set_variable(VARIABLE_SIM_SOC, soc);
	set_variable("NPUINJECT_SIM", soc);
	free(folder);
}

void supervise(struct supervisor *supervisor)
{
	static const int relayed[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCHLD
	};
	sigset_t blocked;

	supervisor->stop_signal = 0;
	sigemptyset(&supervisor->relayed);
	for (size_t at = 0; at < ARRAY_SIZE(relayed); at++)
		sigaddset(&supervisor->relayed, relayed[at]);
	/* A closed standard error must not replace the program's status with ours. */
	blocked = supervisor->relayed;
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, &supervisor->original);
	signal(SIGCHLD, SIG_DFL);
}

static void note_signal(struct supervisor *supervisor, int number)
{
	struct sigaction action;

	if (number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2 &&
	    !sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
		supervisor->stop_signal = number;
}

bool asked_to_stop(struct supervisor *supervisor)
{
	for (int number;
	     (number = sigtimedwait(&supervisor->relayed, NULL, &(struct timespec){ 0 })) > 0;)
		note_signal(supervisor, number);
	return supervisor->stop_signal;
}

/* The terminal sends its keys to our whole process group, and twice could mean "at once". */
static bool has_reached(pid_t child, const siginfo_t *info)
{
	return info->si_pid == child || (info->si_code == SI_KERNEL && info->si_signo != SIGHUP &&
					 getpgid(child) == getpgrp());
}

static int wait_for(struct supervisor *supervisor, pid_t child)
{
	int status = 0;

	while (!waitpid(child, &status, WNOHANG)) {
		siginfo_t info;
		int number = sigwaitinfo(&supervisor->relayed, &info);

		if (number < 0 || number == SIGCHLD)
			continue;
		note_signal(supervisor, number);
		if (!has_reached(child, &info))
			kill(child, number);
	}
	return status;
}

int run_program(struct supervisor *supervisor, char **argv)
{
	posix_spawnattr_t attributes;
	int error, status;
	pid_t child;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &supervisor->original);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(&child, argv[0], NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (error)
		return -error;
	status = wait_for(supervisor, child);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	log_message("%s was ended by signal %d (%s)", argv[0], WTERMSIG(status),
		    strsignal(WTERMSIG(status)));
	return STATUS_KILLED + WTERMSIG(status);
}
