#include <errno.h>
#include <string.h>
#include <time.h>

#include "base/hash.h"
#include "import/source.h"
#include "output/compare.h"
#include "output/msprof.h"
#include "trace/folder.h"

void msprof_spell_stamp(char stamp[static STAMP_SIZE], uint64_t unix_ns)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_SECOND);
	struct tm local;

	strftime(stamp, STAMP_SIZE, "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
	snprintf(stamp + STAMP_SECONDS, sizeof("mmm"), "%03u",
		 (unsigned)(unix_ns / 1000000 % 1000));
}

const char *msprof_add_folder(struct msprof_export *export, const char *prefix, int stamp_digits,
			      const struct trace_header *header)
{
	uint64_t hash = hash_bytes(header->host, strlen(header->host)) +
			hash_term(header->started_unix_ns, header->pid);
	char stamp[STAMP_SIZE], letters[17] = "";

	msprof_spell_stamp(stamp, header->started_unix_ns);
	for (size_t at = 0; at + 1 < sizeof(letters); at++, hash >>= 4)
		letters[at] = (char)('A' + hash % 16);
	return *VECTOR_ADD(&export->folders) =
		       pool_format(&export->run->pool, "%s/%s_%.*s_%s", export->parent, prefix,
				   stamp_digits, stamp, letters);
}

static void note_fault(struct msprof_export *export, const char *path, int error)
{
	if (!export->fault)
		export->fault = pool_format(&export->run->pool, "cannot write %s: %s", path,
					    strerror(error));
}

static FILE *create(struct msprof_export *export, const char *folder, const char *name)
{
	const char *path = pool_format(&export->run->pool, "%s/%s", folder, name);
	int error = -run_folder_make(folder);
	FILE *file = error || export->fault ? NULL : fopen(path, "we");

	if (!file)
		note_fault(export, path, error ?: errno);
	return file;
}

FILE *msprof_create(struct msprof_export *export, const char *folder, const char *name)
{
	FILE *mark = export->simulated ? create(export, folder, SIMULATED_MARK) : NULL;

	if (mark) {
		fputs(SIMULATED_NOTE "\n", mark);
		msprof_close(export, mark);
	}
	return create(export, folder, name);
}

void msprof_close(struct msprof_export *export, FILE *file)
{
	bool failed = ferror(file);

	if (fclose(file) || failed)
		note_fault(export, export->folders.items[export->folders.count - 1], errno);
}

bool msprof_is_series(struct trace_reader *reader, const char *series)
{
	const char *soc = trace_fact(reader, TRACE_FACT_SOC) ?: "";

	return !strncmp(soc, series, strlen(series)) && soc[strlen(series)];
}
