#include "preload/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/job.h"
#include "cann/loader.h"
#include "trace/suppressions.h"

static struct settings settings;

static void find_kernels(void)
{
	static const char beside_us[] = "/npuinject/kernels";
	char *path = settings.kernel_dir, *slash;
	struct loaded_object us;

	if (settings.options.kernel_dir) {
		if (!realpath(settings.options.kernel_dir, path))
			snprintf(settings.error.text, sizeof(settings.error.text),
				 "cannot use the kernel folder %.300s: %s",
				 settings.options.kernel_dir, strerror(errno));
		else
			environment_set("NPUINJECT_KERNEL_DIR", path);
	} else if (loader_object_of(&settings, &us) && realpath(us.path, path) &&
		   (slash = strrchr(path, '/'))) {
		snprintf(slash, PATH_MAX - (size_t)(slash - path), "%s", beside_us);
	}
	settings.options.kernel_dir = path;
}

/* The first process of a run chooses its id and folder, even if only its children use the NPU. */
static void choose_run(void)
{
	const char *inherited = environment_get(VARIABLE_RUN_ID);
	int status = run_folder_path(settings.options.output, settings.folder);

	if (status) {
		snprintf(settings.error.text, sizeof(settings.error.text),
			 "cannot place the run folder: %s", strerror(-status));
		return;
	}
	if (inherited) {
		snprintf(settings.run_id, sizeof(settings.run_id), "%s", inherited);
	} else {
		if (!settings.options.output || job_id(NULL, settings.run_id) != JOB_ID_UNIQUE)
			run_make_id(settings.run_id);
		environment_set(VARIABLE_RUN_ID, settings.run_id);
	}
	if (!settings.options.output || *settings.options.output != '/')
		environment_set("NPUINJECT_OUTPUT", settings.folder);
}

/* Programs that set their process title write over the strings of the first environment. */
static const char *kept(const char *text)
{
	return text ? strdup(text) : NULL;
}

/* The command reads the file for us, and in more encodings. */
static void read_rules(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;
	ssize_t length = file ? getdelim(&text, &size, '\0', file) : -1;

	if (!file || !feof(file))
		snprintf(settings.error.text, sizeof(settings.error.text), "cannot read %.300s: %s",
			 path, length < 0 ? strerror(errno) : "it is not UTF-8 text");
	else if (length > 0 && suppressions_tidy(text, path, &settings.error))
		environment_set(VARIABLE_RULES, text);
	if (!*settings.error.text)
		environment_set("NPUINJECT_SUPPRESSIONS", "");
	if (file)
		fclose(file);
	free(text);
}

/* The program may change its folder, and so may its children. */
static void anchor_dynolog(void)
{
	static char path[PATH_MAX];
	const char *socket = settings.options.dynolog;

	if (socket && *socket != '@' && strcmp(socket, DEFAULT_DYNOLOG) != 0 &&
	    !run_folder_path(socket, path))
		environment_set("NPUINJECT_DYNOLOG", settings.options.dynolog = path);
}

static void read_settings(void)
{
	struct options *options = &settings.options;
	int saved_errno = errno;

	*options = OPTIONS_DEFAULT;
	fstat(STDERR_FILENO, &settings.standard_error);
	settings.supervised = environment_get(VARIABLE_SUPERVISED);
	settings.repetition = (uint32_t)environment_number(VARIABLE_REPETITION, 0);
	if (options_read_environment(options, &settings.error) &&
	    options_settle(options, &settings.error)) {
		options->range = kept(options->range);
		options->kernel = kept(options->kernel);
		options->symbol = kept(options->symbol);
		options->exclude = kept(options->exclude);
		options->step_kernel = kept(options->step_kernel);
		options->dynolog = kept(options->dynolog);
		anchor_dynolog();
		choose_run();
		if (options->suppressions)
			read_rules(options->suppressions);
		settings.suppressions = kept(environment_get(VARIABLE_RULES));
		if (options->mode != MODE_RECORD || options->paused)
			find_kernels();
		if (options->sim)
			environment_set(VARIABLE_SIM_SOC, options->sim);
	}
	errno = saved_errno;
}

/* Another library's constructor may call the runtime before ours has run. */
const struct settings *settings_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_settings);
	return &settings;
}

__attribute__((constructor)) static void read_settings_early(void)
{
	settings_get();
}
