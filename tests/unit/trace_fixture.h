/* A trace in a temporary folder, open in the real writer, with a cursor for each of three threads.
 */
#ifndef NPUINJECT_TESTS_TRACE_FIXTURE_H
#define NPUINJECT_TESTS_TRACE_FIXTURE_H

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/writer.h"
#include "unit.h"

enum {
	THREADS = 3
};

static char path[PATH_MAX];
static int descriptor;
static struct trace_cursor cursors[THREADS];
static unsigned spares_wanted;

static void count_spare(void)
{
	spares_wanted++;
}

/* Each test runs in a process of its own, and so has a writer of its own. */
static void begin_trace(void)
{
	char folder[] = "/tmp/reader_test-XXXXXX";
	glob_t found;

	ck_assert(mkdtemp(folder));
	ck_assert(!trace_open(&(struct trace_identity){ .folder = folder,
							.run_id = "id",
							.rank = -1,
							.max_bytes = UINT64_MAX,
							.wants_spare = count_spare }));
	snprintf(path, sizeof(path), "%s/*", folder);
	ck_assert(!glob(path, 0, NULL, &found));
	descriptor = open(found.gl_pathv[0], O_RDWR);
	snprintf(path, sizeof(path), "%s", found.gl_pathv[0]);
	globfree(&found);
	for (uint32_t thread = 0; thread < THREADS; thread++)
		trace_cursor_assign(&cursors[thread], 100 + thread);
}

static void remove_trace(void)
{
	unlink(path);
	*strrchr(path, '/') = '\0';
	rmdir(path);
}

#endif
