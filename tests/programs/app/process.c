/* Stories of how processes begin and end. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"

static void launch_some(aclrtStream stream, uint64_t count, uint32_t blocks)
{
	aclrtFuncHandle spin = kernel("spin");

	while (count--)
		MUST(LAUNCH(spin, blocks, stream, 100));
}

/* launches COUNT BLOCKS */
STORY(launches)
{
	aclrtStream stream = begin();

	launch_some(stream, number(words[0]), (uint32_t)number(words[1]));
	end(stream);
	puts("done");
}

static atomic_int launching;

static void *launch_for_ever(void *stream)
{
	aclrtFuncHandle spin;

	MUST(aclrtSetDevice(0));
	spin = kernel("spin");
	launching++;
	while (!LAUNCH(spin, 2, stream, 100))
		;
	return NULL;
}

/* ends_by kill|crash|_exit|threads: after 5,000 launches. */
STORY(ends_by)
{
	aclrtStream stream = begin();
	aclrtNotify never;
	pthread_t thread;

	launch_some(stream, 5000, 1);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (!strcmp(words[0], "kill"))
		raise(SIGKILL);
	if (!strcmp(words[0], "crash"))
		abort();
	if (!strcmp(words[0], "_exit"))
		_exit(0);

	/* The queue fills, so the thread is sure to be inside a launch at the exit. */
	MUST(aclrtCreateNotify(&never, 0));
	MUST(aclrtWaitAndResetNotify(never, stream, 0));
	pthread_create(&thread, NULL, launch_for_ever, stream);
	while (!launching)
		usleep(1000);
	usleep(300000);
}

/* pauses: launches, says so, and waits for a line before it launches again. */
STORY(pauses)
{
	aclrtStream stream = begin();

	launch_some(stream, 7, 1);
	puts("paused");
	fflush(stdout);
	getchar();
	launch_some(stream, 2, 1);
	end(stream);
}

static void reap(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) != child || status)
		errx(9, "a child failed");
}

/* fork_after_graphs COUNT: the child tries to replay the last, and then the parent does. */
STORY(fork_after_graphs)
{
	aclrtStream stream = begin();
	aclmdlRI graph = NULL;
	pid_t child;

	for (uint64_t left = number(words[0]); left; left--) {
		if (graph)
			MUST(aclmdlRIDestroy(graph));
		MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
		launch_some(stream, 2, 1);
		MUST(aclmdlRICaptureEnd(stream, &graph));
	}
	child = fork();
	if (!child)
		exit(!aclmdlRIExecuteAsync(graph, stream));
	reap(child);
	MUST(aclmdlRIExecuteAsync(graph, stream));
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclmdlRIDestroy(graph));
	end(stream);
}

static atomic_bool forks_are_over;

static void *look_up_until_told(void *unused)
{
	while (!forks_are_over)
		MUST(!dlsym(RTLD_DEFAULT, "aclrtGetDevice"));
	return unused;
}

/* forks_beside_lookups: each child loads a library, as a worker's import would. */
STORY(forks_beside_lookups)
{
	pthread_t thread;

	MUST(aclInit(NULL));
	pthread_create(&thread, NULL, look_up_until_told, NULL);
	for (int at = 0; at < 200; at++) {
		pid_t child = fork();

		if (!child) {
			alarm(20);
			_exit(!dlopen("libresolv.so.2", RTLD_LAZY));
		}
		reap(child);
	}
	forks_are_over = true;
	pthread_join(thread, NULL);
	MUST(aclFinalize());
}

/* family SELF: workers by fork, spawn and exec. Each launches with a block count of its own. */
STORY(family)
{
	static char stub;
	aclrtStream stream;
	void *binary;
	pid_t child;

	/* Before the fork, as a constructor would: the child must still know the kernel's name. */
	MUST(rtDevBinaryRegister(test_object(), &binary));
	MUST(rtFunctionRegister(binary, &stub, "stub", "Op_1a2b_7", 0));
	child = fork();
	if (!child) {
		stream = begin();
		MUST(rtKernelLaunch(&stub, 1, &(uint64_t){ 0 }, 8, NULL, stream));
		end(stream);
		exit(0);
	}
	reap(child);

	if (chdir("/") || posix_spawn(&child, words[0], NULL, NULL,
				      (char *[]){ "app", "launches", "1", "2", NULL }, environ))
		err(9, "cannot spawn");
	reap(child);

	stream = begin();
	launch_some(stream, 1, 3);
	/* A child that inherits a device and leaves it alone, as a data loader does. */
	child = fork();
	if (!child)
		_exit(0);
	reap(child);
	launch_some(stream, 1, 3);
	end(stream);
	execl(words[0], "app", "launches", "1", "4", NULL);
	err(9, "cannot exec");
}

static void *ask_once(void *unused)
{
	MUST(aclrtGetDeviceCount(&(uint32_t){ 0 }));
	return unused;
}

/* brief_threads COUNT: one after another, with a call each. */
STORY(brief_threads)
{
	for (uint64_t left = number(words[0]); left; left--) {
		pthread_t thread;

		pthread_create(&thread, NULL, ask_once, NULL);
		pthread_join(thread, NULL);
	}
}

__attribute__((noinline)) static void first_site(aclrtFuncHandle spin, aclrtStream stream)
{
	MUST(LAUNCH(spin, 1, stream, 100)); /* the first site */
}

__attribute__((noinline)) static void second_site(aclrtFuncHandle spin, aclrtStream stream)
{
	MUST(LAUNCH(spin, 2, stream, 100)); /* the second site */
}

/* sites COUNT: launches from two places. */
STORY(sites)
{
	aclrtStream stream = begin();
	aclrtFuncHandle spin = kernel("spin");

	for (uint64_t left = number(words[0]); left; left--) {
		first_site(spin, stream);
		second_site(spin, stream);
	}
	end(stream);
}
