#include "base/ancestry.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file begins "PID (NAME) STATE PARENT", and the name may hold anything. */
pid_t parent_of(pid_t pid)
{
	char path[32], text[256] = "";
	const char *after_name;
	int file;

	snprintf(path, sizeof(path), "/proc/%d/stat", (int)pid);
	file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return 0;
	after_name = read(file, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	close(file);
	return after_name && strlen(after_name) > strlen(") S")
		       ? (pid_t)strtol(after_name + strlen(") S"), NULL, 10)
		       : 0;
}
