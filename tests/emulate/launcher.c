/*
 * Takes the place of an aarch64 program, and runs PROGRAM.guest under qemu-user. So a scenario, the
 * command, or a guest itself can start it as usual, with no binfmt handler.
 *
 * It is linked statically, so that LD_PRELOAD does not act on it, and it hands the loader's
 * variables to the guest alone. EMULATOR and SYSROOT come from scripts/test-aarch64.
 */
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef EMULATOR
#define EMULATOR "/usr/bin/qemu-aarch64"
#define SYSROOT "/usr/aarch64-linux-gnu"
#endif

int main(int argc, char **argv, char **variables)
{
	char guest[PATH_MAX] = "";
	size_t variable_count = 0, kept = 0;
	char **words, **word;
	ssize_t length = readlink("/proc/self/exe", guest, sizeof(guest) - sizeof(".guest"));

	while (variables[variable_count])
		variable_count++;
	word = words = calloc((size_t)argc + 2 * variable_count + 6, sizeof(*words));
	if (length < 0 || !words)
		err(126, "cannot start the emulator");
	memcpy(guest + length, ".guest", sizeof(".guest"));

	*word++ = EMULATOR;
	*word++ = "-L";
	*word++ = SYSROOT;
	*word++ = "-0";
	*word++ = argv[0];
	for (size_t i = 0; i < variable_count; i++) {
		if (strncmp(variables[i], "LD_", 3) != 0) {
			variables[kept++] = variables[i];
			continue;
		}
		*word++ = "-E";
		*word++ = variables[i];
	}
	variables[kept] = NULL;
	*word++ = guest;
	memcpy(word, argv + 1, ((size_t)argc - 1) * sizeof(*words));

	execve(EMULATOR, words, variables);
	err(126, EMULATOR);
}
