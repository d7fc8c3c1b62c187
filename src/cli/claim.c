#include "cli/claim.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/job.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/seat.h"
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

static int join(const struct claim *claim)
{
	int status = run_folder_claim(claim->folder, claim->id, false);

	return status || !claim->in_job ? status : seat_take(claim->folder, claim->id);
}

static int claim_at(struct claim *claim, const char *wanted, bool overwrite)
{
	int status = run_folder_path(wanted, claim->folder), lock;

	if (status)
		refuse("cannot make the run folder: %s", strerror(-status));
	claim->existed = existing_part(claim->folder);
	lock = claim->in_job ? seats_lock(claim->folder) : 0;
	status = lock < 0 ? lock : join(claim);
	if (status == -EEXIST && overwrite)
		status = set_aside(claim) ?: join(claim);
	if (claim->in_job && lock >= 0)
		close(lock);
	return status;
}

/* Each rank comes to the same name by itself: the first that no earlier job has used. */
static int claim_for_job(struct claim *claim)
{
	int status = -EEXIST;

	for (int number = 1; status == -EEXIST; number++) {
		char *name = format_text("npuinject-%s-%d", claim->id, number);

		status = claim_at(claim, name, false);
		free(name);
	}
	return status;
}

void claim_folder(struct claim *claim, const char *wanted, const char *job, bool overwrite)
{
	int status;

	*claim = (struct claim){ 0 };
	claim->in_job = job_id(job, claim->id);
	if (!claim->in_job)
		run_make_id(claim->id);
	status = claim->in_job && !wanted ? claim_for_job(claim)
					  : claim_at(claim, wanted, overwrite);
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

void claim_keep(struct claim *claim)
{
	claim->last = !claim->in_job || seat_finish(claim->folder, claim->id);
	empty_aside(claim, NULL);
}

/* Other ranks may be starting at this moment, so a job's run stays. */
void claim_withdraw(struct claim *claim)
{
	if (claim->in_job) {
		claim_keep(claim);
		return;
	}
	move_run(claim->folder, NULL);
	empty_aside(claim, claim->folder);
	remove_new_folders(claim);
}
