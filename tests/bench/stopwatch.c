/*
 * Runs a command several times with its output thrown away. Prints the mean wall time in ms, and
 * the peak resident memory in KiB. Usage: stopwatch TIMES COMMAND...
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

int main(int argc, char **argv)
{
	long times = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
	uint64_t started = clock_ns(CLOCK_MONOTONIC);
	posix_spawn_file_actions_t quiet;
	struct rusage usage;

	if (times < 1)
		return 2;
	posix_spawn_file_actions_init(&quiet);
	posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	for (long run = 0; run < times; run++) {
		int status;
		pid_t child;

		if (posix_spawnp(&child, argv[2], &quiet, NULL, argv + 2, environ) ||
		    waitpid(child, &status, 0) < 0 || status) {
			fprintf(stderr, "stopwatch: %s failed\n", argv[2]);
			return 1;
		}
	}
	getrusage(RUSAGE_CHILDREN, &usage);
	printf("%.3f %ld\n", (double)(clock_ns(CLOCK_MONOTONIC) - started) / 1e6 / (double)times,
	       usage.ru_maxrss);
	return 0;
}
