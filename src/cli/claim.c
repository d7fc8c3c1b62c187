#include "cli/claim.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/command.h"
#include "import/run.h"

#define ASIDE ".replaced"

/* Moves a run's files and no others, or removes them when `to` is NULL. Returns an errno or 0. */
static int move_run(const char *from, const char *to)
{
	struct dirent **entries;
	int count = scandir(from, &entries, is_run_entry, NULL), error = 0;

	if (count < 0)
		return errno;
	for (int at = 0; at <= count; at++) {
		const char *name = at < count ? entries[at]->d_name : RUN_MANIFEST;
		char *source = format_text("%s/%s", from, name);
		char *target = to ? format_text("%s/%s", to, name) : NULL;

		if (!error && (to ? rename(source, target) : unlink(source)) && errno != ENOENT)
			error = errno;
		free(source);
		free(target);
	}
	while (count)
		free(entries[--count]);
	free(entries);
	return error;
}

/* What is aside already was left by a command that was killed, and had been replaced. */
static int set_aside(struct claim *claim)
{
	char *aside = format_text("%s/" ASIDE, claim->folder);
	int error = mkdir(aside, 0777) ? errno : 0;

	if (error == EEXIST)
		error = move_run(aside, NULL);
	claim->replacing = !error;
	if (!error)
		error = move_run(claim->folder, aside);
	free(aside);
	return -error;
}

/* Moves the earlier run to `to`, or removes it. */
static void empty_aside(const struct claim *claim, const char *to)
{
	char *aside = format_text("%s/" ASIDE, claim->folder);
	int error = claim->replacing ? move_run(aside, to) : 0;

	if (error && error != ENOENT)
		log_message("the earlier run is left in %s: %s", aside, strerror(error));
	else if (claim->replacing)
		rmdir(aside);
	free(aside);
}

static size_t existing_part(const char *folder)
{
	char *path = format_text("%s", folder), *slash;
	size_t length;

	while (access(path, F_OK) && (slash = strrchr(path, '/')))
		*slash = '\0';
	length = strlen(path);
	free(path);
	return length;
}

static void remove_new_folders(const struct claim *claim)
{
	char *path = format_text("%s", claim->folder);

	for (char *slash; strlen(path) > claim->existed && (slash = strrchr(path, '/'));
	     *slash = '\0')
		rmdir(path);
	free(path);
}

void claim_folder(struct claim *claim, const char *wanted, bool overwrite)
{
	int status = run_folder_path(wanted, claim->folder);

	if (status)
		refuse("cannot make the run folder: %s", strerror(-status));
	run_make_id(claim->id);
	claim->existed = existing_part(claim->folder);
	claim->replacing = false;
	status = run_folder_claim(claim->folder, claim->id, false);
	if (status == -EEXIST && overwrite) {
		status = set_aside(claim);
		if (!status)
			status = run_folder_claim(claim->folder, claim->id, false);
	}
	if (!status)
		return;

	empty_aside(claim, claim->folder);
	remove_new_folders(claim);
	wanted = wanted ? wanted : claim->folder;
	if (status == -EEXIST)
		refuse("%s holds an earlier run; choose another folder, or add --overwrite",
		       wanted);
	if (status == -EBADMSG)
		refuse("%s holds a file named " RUN_MANIFEST
		       " that is not ours; choose another folder",
		       wanted);
	refuse("cannot write the run to %s: %s", wanted, strerror(-status));
}

bool claim_has_traces(const struct claim *claim)
{
	DIR *listing = opendir(claim->folder);
	bool found = false;

	if (!listing)
		return false;
	for (struct dirent *entry; !found && (entry = readdir(listing));)
		found = is_trace_entry(entry);
	closedir(listing);
	return found;
}

void claim_keep(const struct claim *claim)
{
	empty_aside(claim, NULL);
}

void claim_withdraw(const struct claim *claim)
{
	move_run(claim->folder, NULL);
	empty_aside(claim, claim->folder);
	remove_new_folders(claim);
}
