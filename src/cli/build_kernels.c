/* `npuinject build-kernels`: for a tree that was built where CANN's compiler was not. */
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "import/memory.h"

struct settings {
	const char *output;
};

static const struct option_spec flags[] = {
	FLAG(struct settings, output, "output", TEXT, .letter = 'o', .value_name = "DIR",
	     .help = "build into DIR, for --kernel-dir, and not into the installed tree"),
	{ 0 },
};

/* The script is the one that `make` uses, and says itself what it did. */
static bool build(const char *targets, const char *folder)
{
	char *script = installed_path(LIBDIR "/npuinject/kernels/src/build");
	char *compiler = installed_path(BINDIR "/npuinject-cc");
	char *words[] = { script, (char *)targets, compiler, (char *)folder, NULL };
	int error, status;
	pid_t child;

	error = posix_spawn(&child, script, NULL, NULL, words, environ);
	if (error || waitpid(child, &status, 0) < 0)
		refuse("cannot run %s: %s", script, strerror(error ? error : errno));
	free(script);
	free(compiler);
	return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static void prepare_folder(const char *folder)
{
	struct stat facts;

	if ((mkdir(folder, 0777) && errno != EEXIST) || stat(folder, &facts) ||
	    access(folder, W_OK))
		refuse("cannot write to %s: %s; choose a folder with -o", folder, strerror(errno));
	if (!S_ISDIR(facts.st_mode))
		refuse("%s is not a folder", folder);
}

static int build_kernels(const struct command *command, int argc, char **argv)
{
	struct settings settings = { 0 };
	char *folder;

	parse_arguments(command, argc, argv, &settings);
	folder = settings.output ? format_text("%s", settings.output)
				 : installed_path(LIBDIR "/npuinject/kernels");
	prepare_folder(folder);

	/* The tree has the simulator's already, and a device needs none of them. */
	if (settings.output)
		build("sim", folder);
	if (!build("device", folder))
		refuse("no device kernel was built");
	free(folder);
	return STATUS_FINE;
}

const struct command build_kernels_command = {
	.name = "build-kernels",
	.operands = "",
	.summary = "Build the injected kernels with CANN's compiler",
	.flags = flags,
	.run = build_kernels,
};
