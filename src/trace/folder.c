#include "trace/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "trace/format.h"

#define MANIFEST_TITLE "npuinject run"

void run_make_id(char id[static RUN_ID_SIZE])
{
	snprintf(id, RUN_ID_SIZE, "%" PRIx64 "-%x-%08" PRIx32, clock_ns(CLOCK_REALTIME),
		 (unsigned)getpid(), (uint32_t)hash_word(clock_ticks()));
}

int run_folder_path(const char *wanted, char path[static PATH_MAX])
{
	char name[64], here[PATH_MAX] = "";

	if (!wanted) {
		time_t now = time(NULL);
		struct tm local;
		size_t used = strftime(name, sizeof(name), "npuinject-%Y%m%d-%H%M%S",
				       localtime_r(&now, &local));

		snprintf(name + used, sizeof(name) - used, "-%d", (int)getpid());
		wanted = name;
	}
	if (*wanted != '/' && !getcwd(here, sizeof(here)))
		return -errno;
	if (snprintf(path, PATH_MAX, "%s%s%s", here, *here ? "/" : "", wanted) >= PATH_MAX)
		return -ENAMETOOLONG;
	return 0;
}

static int read_manifest_at(int folder, struct run_manifest *manifest)
{
	int file = openat(folder, RUN_MANIFEST, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char text[256];
	ssize_t length;

	if (file < 0)
		return -errno;
	length = read(file, text, sizeof(text) - 1);
	close(file);
	if (length < 0)
		return -EBADMSG;
	text[length] = '\0';
	if (sscanf(text, MANIFEST_TITLE " version %9u id %63s", &manifest->version, manifest->id) !=
	    2)
		return -EBADMSG;
	return 0;
}

int run_manifest_read(const char *folder, struct run_manifest *manifest)
{
	int directory = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int status;

	if (directory < 0)
		return -errno;
	status = read_manifest_at(directory, manifest);
	close(directory);
	return status;
}

static int write_manifest_at(int folder, const char *id)
{
	int file = openat(folder, RUN_MANIFEST, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	int status = 0;

	if (file < 0)
		return -errno;
	if (dprintf(file, MANIFEST_TITLE "\nversion %d\nid %s\n", TRACE_VERSION, id) < 0) {
		status = -errno;
		unlinkat(folder, RUN_MANIFEST, 0);
	}
	close(file);
	return status;
}

static bool has_suffix(const struct dirent *entry, const char *wanted)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return suffix && !strcmp(suffix, wanted);
}

int is_trace_entry(const struct dirent *entry)
{
	return has_suffix(entry, TRACE_SUFFIX) && entry->d_name[0] != '.';
}

int is_run_entry(const struct dirent *entry)
{
	return is_trace_entry(entry) || has_suffix(entry, DUMP_SUFFIX) ||
	       has_suffix(entry, SEAT_SUFFIX);
}

static int remove_run_at(int folder)
{
	DIR *listing = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	int status = 0;

	if (!listing)
		return -errno;
	for (struct dirent *entry; !status && (entry = readdir(listing));)
		if (is_run_entry(entry) && unlinkat(folder, entry->d_name, 0))
			status = -errno;
	closedir(listing);
	if (!status && unlinkat(folder, RUN_MANIFEST, 0))
		status = -errno;
	return status;
}

int run_folder_make(const char *folder)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/", folder) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (access(path, F_OK) && mkdir(path, 0777) && errno != EEXIST)
			return -errno;
		*slash = '/';
	}
	return 0;
}

static int claim_at(int folder, const char *id, bool overwrite)
{
	struct run_manifest manifest;
	int status = read_manifest_at(folder, &manifest);

	if (status == -ENOENT)
		return write_manifest_at(folder, id);
	if (status || !strcmp(manifest.id, id))
		return status;
	if (!overwrite)
		return -EEXIST;
	status = remove_run_at(folder);
	return status ? status : write_manifest_at(folder, id);
}

int run_folder_claim(const char *folder, const char *id, bool overwrite)
{
	int status = run_folder_make(folder);
	int directory;

	if (status)
		return status;
	directory = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (directory < 0)
		return -errno;
	/*
	 * Workers arrive together. Where the file system has no locks, O_EXCL still keeps runs
	 * apart.
	 */
	flock(directory, LOCK_EX);
	status = claim_at(directory, id, overwrite);
	flock(directory, LOCK_UN);
	close(directory);
	return status;
}
