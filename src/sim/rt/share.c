#include "sim/rt/share.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "sim/device/memory.h"

_Static_assert(sizeof(struct shared_page) <= DEVICE_PAGE, "an export takes one frame");

/* The serial number tells an export from earlier ones in the same frame. */
union key {
	uint64_t word;
	struct {
		uint64_t frame : 24, process : 22, serial : 18;
	};
};

static LIST_HEAD(, share) shares;

static uint64_t offset_of(uint64_t key)
{
	return (union key){ key }.frame * DEVICE_PAGE;
}

static int map_page(struct share wanted, struct share **share)
{
	wanted.page = mmap(NULL, DEVICE_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, wanted.file,
			   (off_t)offset_of(wanted.key));
	REQUIRE_MEMORY(wanted.page != MAP_FAILED);
	*share = malloc(sizeof(**share));
	if (!*share) {
		munmap(wanted.page, DEVICE_PAGE);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	**share = wanted;
	(*share)->references = 1;
	(*share)->page->holders++;
	LIST_INSERT_HEAD(&shares, *share, link);
	engine_kick(); /* waits that have begun must now look again too */
	return 0;
}

int share_export(enum export_kind kind, const struct device *device, bool open_to_all,
		 struct share **share)
{
	static unsigned serial;
	uint64_t offset = frames_take(DEVICE_PAGE);
	union key key = { .frame = offset / DEVICE_PAGE, .process = getpid(), .serial = serial++ };
	struct shared_page *page;

	REQUIRE_MEMORY(offset != NO_RANGE);
	if (map_page((struct share){ .key = key.word, .file = device_memory.file }, share)) {
		frames_give(offset, DEVICE_PAGE);
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	}
	page = (*share)->page;
	page->kind = kind;
	page->device = device->id;
	page->open_to_all = open_to_all;
	page->key = key.word;
	return 0;
}

/* Negative when the process has no memory file that we may open. */
static int open_memory_of(int process)
{
	char pattern[32], wanted[64], target[64];
	glob_t files;
	int file = -1;

	snprintf(pattern, sizeof(pattern), "/proc/%d/fd/*", process);
	snprintf(wanted, sizeof(wanted), "/memfd:" MEMORY_FILE_NAME " (deleted)", process);
	if (glob(pattern, GLOB_NOSORT, NULL, &files))
		return -1;
	for (size_t at = 0; at < files.gl_pathc && file < 0; at++) {
		ssize_t length = readlink(files.gl_pathv[at], target, sizeof(target));

		if (length == (ssize_t)strlen(wanted) && !memcmp(target, wanted, length))
			file = open(files.gl_pathv[at], O_RDWR | O_CLOEXEC);
	}
	globfree(&files);
	return file;
}

static int admit(enum export_kind kind, uint64_t key, int file)
{
	struct shared_page page;

	REQUIRE(pread(file, &page, sizeof(page), (off_t)offset_of(key)) == sizeof(page));
	REQUIRE(page.key == key && page.kind == kind && !check_device_id(page.device));
	for (uint32_t at = 0; at < MIN_OF(page.importer_count, MAX_IMPORTERS); at++)
		if (page.importers[at] == getpid())
			return 0;
	return page.open_to_all ? 0 : ACL_ERROR_RT_DRV_INTERNAL_ERROR;
}

int share_import(enum export_kind kind, uint64_t key, struct share **share)
{
	int file = open_memory_of((union key){ key }.process), result;

	REQUIRE(file >= 0);
	result = admit(kind, key, file);
	if (!result)
		result = map_page((struct share){ .key = key, file, .imported = true }, share);
	if (result)
		close(file);
	return result;
}

struct share *share_hold(struct share *share)
{
	share->references++;
	return share;
}

/* A page that an importer outlives its exporter with is never used again. */
bool share_drop(struct share *share)
{
	bool last;

	if (!share || --share->references)
		return !share;
	if (!share->imported)
		share->page->key = 0;
	last = !--share->page->holders;
	munmap(share->page, DEVICE_PAGE);
	if (share->imported)
		close(share->file);
	else if (last)
		frames_give(offset_of(share->key), DEVICE_PAGE);
	LIST_REMOVE(share, link);
	free(share);
	return last;
}

struct share *share_exported_as(uint64_t key)
{
	struct share *share = LIST_FIRST(&shares);

	while (share && (share->imported || share->key != key))
		share = LIST_NEXT(share, link);
	return share;
}

int share_allow(struct share *share, const int32_t *importers, int64_t count)
{
	struct shared_page *page;

	REQUIRE(share && !share->imported && importers && count > 0);
	page = share->page;
	REQUIRE(page->importer_count + count <= MAX_IMPORTERS);
	memcpy(page->importers + page->importer_count, importers, count * sizeof(*importers));
	page->importer_count += count;
	return 0;
}

uint64_t next_look(uint64_t deadline)
{
	uint64_t soon = LIST_EMPTY(&shares) ? NEVER : clock_ns(CLOCK_MONOTONIC) + NS_PER_MS;

	return MIN_OF(soon, deadline);
}

void key_write(char text[static KEY_BYTES], uint64_t key)
{
	snprintf(text, KEY_BYTES, "%016" PRIx64, key);
}

uint64_t key_read(const char *text)
{
	char *rest;
	uint64_t key = strtoull(text, &rest, 16);

	return *rest ? 0 : key;
}
