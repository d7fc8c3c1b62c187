/*
 * Binds to the runtime as one client or another does, and runs a flow.
 *
 * Usage: host [STEP...] FLOW
 *   handle LIBRARY   look functions up on that library's handle
 *   default          try RTLD_DEFAULT before the handle
 *   root             open libascendcl.so in the folder where dladdr says aclrtMalloc is
 *   plugin LIBRARY   take the flow from a plugin that is opened RTLD_LOCAL
 *   thread           run the flow on a worker thread
 *   probe NAME       say whether RTLD_DEFAULT and the handle have that function
 */
#include <dlfcn.h>
#include <err.h>
#include <libgen.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "flows.h"

static void *runtime;
static bool default_first;

static void *found(void *result)
{
	if (!result)
		errx(9, "%s", dlerror());
	return result;
}

void *look_up(const char *name)
{
	void *function = default_first ? dlsym(RTLD_DEFAULT, name) : NULL;

	return found(function ? function : dlsym(runtime, name));
}

static void *open_from_install_root(void)
{
	char path[4096], *folder;
	Dl_info info;

	if (!dladdr(found(dlsym(RTLD_DEFAULT, "aclrtMalloc")), &info))
		errx(9, "dladdr failed");
	folder = dirname(strncpy((char[4000]){ 0 }, info.dli_fname, 3999));
	snprintf(path, sizeof(path), "%s/libascendcl.so", folder);
	return found(dlopen(path, RTLD_LAZY));
}

static void probe(const char *name)
{
	void *const scopes[] = { RTLD_DEFAULT, dlopen(NULL, RTLD_LAZY), runtime };

	for (size_t at = 0; at < sizeof(scopes) / sizeof(scopes[0]); at++) {
		bool present = dlsym(scopes[at], name);

		printf("%s: %s, %s\n", name, present ? "present" : "absent",
		       dlerror() ? "an error" : "no error");
	}
}

static void *run(void *flow)
{
	((void (*)(void))flow)();
	return NULL;
}

int main(int argc, char **argv)
{
	void *flows = RTLD_DEFAULT;
	bool threaded = false;
	pthread_t worker;

	for (int at = 1; at < argc; at++) {
		const char *step = argv[at];

		if (!strcmp(step, "handle"))
			runtime = found(dlopen(argv[++at], RTLD_LAZY));
		else if (!strcmp(step, "default"))
			default_first = true;
		else if (!strcmp(step, "root"))
			runtime = open_from_install_root();
		else if (!strcmp(step, "plugin"))
			flows = found(dlopen(argv[++at], RTLD_NOW | RTLD_LOCAL));
		else if (!strcmp(step, "thread"))
			threaded = true;
		else if (!strcmp(step, "probe"))
			probe(argv[++at]);
		else if (!threaded)
			run(found(dlsym(flows, step)));
		else if (pthread_create(&worker, NULL, run, found(dlsym(flows, step))) ||
			 pthread_join(worker, NULL))
			errx(9, "cannot run a thread");
	}
	return 0;
}
