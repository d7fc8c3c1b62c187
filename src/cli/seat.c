#include "cli/seat.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/job.h"
#include "import/memory.h"
#include "trace/folder.h"

#define SEATS_LOCK ".lock"

/* A file, since NFS locks a folder for one host only. */
int seats_lock(const char *folder)
{
	char *path = format_text("%s/" SEATS_LOCK, folder);
	int lock = run_folder_make(folder);

	if (!lock && (lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
		lock = -errno;
	if (lock >= 0)
		flock(lock, LOCK_EX);
	free(path);
	return lock;
}

/* The workers that torchrun starts anew after a failure are of the same run. */
static char *seat_in(const char *folder)
{
	int32_t rank = job_place().rank,
		restart = environment_number("TORCHELASTIC_RESTART_COUNT", 0);
	char host[HOST_NAME_MAX + 1] = "";

	if (rank >= 0)
		return format_text("%s/rank%d%s%.0d" SEAT_SUFFIX, folder, rank, restart ? "-" : "",
				   restart);
	gethostname(host, sizeof(host) - 1);
	return format_text("%s/%s" SEAT_SUFFIX, folder, host);
}

static char *running_folder(const char *folder, const char *id)
{
	return format_text("%s/.running-%s", folder, id);
}

static int create_seat(const char *folder, int flags)
{
	char *path = seat_in(folder);
	int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666), error = errno;

	free(path);
	return file < 0 ? -error : close(file);
}

int seat_take(const char *folder, const char *id)
{
	char *running = running_folder(folder, id);
	int status = create_seat(folder, O_EXCL);

	if (!status && !(status = run_folder_make(running)))
		status = create_seat(running, 0);
	free(running);
	return status;
}

/* Only an empty folder can be removed, and only once. */
bool seat_finish(const char *folder, const char *id)
{
	char *running = running_folder(folder, id), *own = seat_in(running);
	int lock = seats_lock(folder);
	bool last;

	unlink(own);
	last = !rmdir(running) || (errno != ENOTEMPTY && errno != EEXIST);
	close(lock);
	free(own);
	free(running);
	return last;
}
