#include "cli/rotation.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/command.h"

#define PREFIX "msmonitor_%" PRIu32 "_"
#define TIME_FORMAT "%Y%m%d%H%M%S" /* then the milliseconds; in UTC, which never runs backwards */

static char *path_at(const struct rotation *rotation, uint64_t ms)
{
	time_t seconds = (time_t)(ms / 1000);
	char text[32];

	strftime(text, sizeof(text), TIME_FORMAT, gmtime(&seconds));
	return format_text("%s/" PREFIX "%s%03d_%" PRId32 ".jsonl", rotation->folder, rotation->pid,
			   text, (int)(ms % 1000), rotation->rank);
}

/* 0 for a name that is not one of this process's. */
static uint64_t time_in_name(const struct rotation *rotation, const char *name)
{
	const char *digits = strchr(name, '_') ? strchr(strchr(name, '_') + 1, '_') : NULL;
	struct tm when = { 0 };
	const char *rest = digits ? strptime(digits + 1, TIME_FORMAT, &when) : NULL;
	uint64_t ms = rest ? (uint64_t)timegm(&when) * 1000 + strtoull(rest, NULL, 10) % 1000 : 0;
	char *path = path_at(rotation, ms);

	if (strcmp(strrchr(path, '/') + 1, name) != 0)
		ms = 0;
	free(path);
	return ms;
}

static int compare_times(const void *left, const void *right)
{
	return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void open_newest(struct rotation *rotation)
{
	FILE *file;

	rotation->path = path_at(rotation, rotation->times_ms.items[rotation->times_ms.count - 1]);
	file = fopen(rotation->path, "a+");
	if (!file)
		refuse("cannot write to %s: %s", rotation->path, strerror(errno));
	rotation->lines = 0;
	for (int byte; (byte = getc_unlocked(file)) != EOF;)
		rotation->lines += byte == '\n';
	json_open(&rotation->json, file);
}

static void close_newest(struct rotation *rotation)
{
	FILE *file = rotation->json.out;

	if (!rotation->path)
		return;
	json_close(&rotation->json);
	close_output(file, rotation->path);
	free(rotation->path);
	rotation->path = NULL;
}

void rotation_open(struct rotation *rotation)
{
	DIR *listing = opendir(rotation->folder);

	if (!listing)
		refuse("cannot write to %s: %s", rotation->folder, strerror(errno));
	for (struct dirent *entry; (entry = readdir(listing));) {
		uint64_t ms = time_in_name(rotation, entry->d_name);

		if (ms && ms >= rotation->since_ms)
			*VECTOR_ADD(&rotation->times_ms) = ms;
	}
	closedir(listing);
	VECTOR_SORT(&rotation->times_ms, compare_times);
	if (rotation->times_ms.count)
		open_newest(rotation);
}

static void remove_oldest(struct rotation *rotation)
{
	uint64_t *times = rotation->times_ms.items;
	char *path = path_at(rotation, *times);

	unlink(path);
	free(path);
	memmove(times, times + 1, --rotation->times_ms.count * sizeof(*times));
}

static void rotate(struct rotation *rotation)
{
	size_t count = rotation->times_ms.count;
	uint64_t now_ms = clock_ns(CLOCK_REALTIME) / 1000000;
	uint64_t least_ms = count ? rotation->times_ms.items[count - 1] + 1 : rotation->since_ms;

	close_newest(rotation);
	*VECTOR_ADD(&rotation->times_ms) = MAX_OF(now_ms, least_ms);
	open_newest(rotation);
	while (rotation->most_files && rotation->times_ms.count > rotation->most_files)
		remove_oldest(rotation);
}

void rotation_write(struct rotation *rotation, const struct row *row)
{
	if (!rotation->path || rotation->lines >= rotation->most_lines)
		rotate(rotation);
	json_put_line(&rotation->json, row);
	rotation->lines++;
}

void rotation_close(struct rotation *rotation)
{
	close_newest(rotation);
	free(rotation->times_ms.items);
}
