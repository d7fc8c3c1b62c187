#include "import/source.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/choice.h"
#include "import/intake.h"
#include "import/text_file.h"
#include "trace/folder.h"

enum {
	DEEPEST_TABLE = 4, /* OPPROF_X/device0/KERNEL/0/OpBasicInfo.csv */
	TIMESTAMP_DIGITS = 14,
};

/* One profile has several views of the same launches. The first of these that it has is read. */
static const char *const table_names[] = { "op_summary*.csv", "kernel_details*.csv",
					   "task_time*.csv", "OpBasicInfo*.csv",
					   "op_statistic*.csv" };

static const char profile_folders[] =
	"@(PROF_*|OPPROF_*|*_ascend_pt|mindstudio_profiler_output|ASCEND_PROFILER_OUTPUT)";

enum kind {
	KIND_RUN,
	KIND_REPORT,
	KIND_MSPROF,
	KINDS,
};

struct paths {
	VECTOR(const char *) list;
	bool has_older_exports; /* which are not in the list */
};

struct listing {
	struct paths members[KINDS];
	unsigned table_kinds; /* a bit for each of table_names that lies directly in it */
};

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

static size_t table_kind(const char *name)
{
	size_t kind = 0;

	while (kind < ARRAY_SIZE(table_names) && !matches(table_names[kind], name))
		kind++;
	return kind;
}

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

/* Why a file that npuinject wrote cannot be read back; NULL for any other. */
static const char *own_format_fault(const char *text)
{
	static const char only_json[] =
		"only a JSON report can be read back; make it with npuinject report --format json";
	static const struct {
		const char *start;
		const char *cause;
	} formats[] = {
		{ "npuinject run\n", "it is a run's manifest; name the folder that holds it" },
		{ "npuinject ", only_json },
		{ "- npuinject ", only_json },
		{ "name,symbol,op,", only_json },
		{ "{\"type\":\"process\"", only_json },
		{ "<!DOCTYPE html", only_json },
		{ "<?xml", only_json },
	};

	for (size_t at = 0; at < ARRAY_SIZE(formats); at++)
		if (!strncmp(text, formats[at].start, strlen(formats[at].start)))
			return formats[at].cause;
	return NULL;
}

static void look_for_mark(struct intake *intake, const char *table)
{
	struct profile *profile = intake->profile;
	int folder = (int)(basename(table) - table);
	bool marked = !access(pool_format(&profile->run.pool, "%.*s" SIMULATED_MARK, folder, table),
			      F_OK);

	if (marked)
		intake_condition(intake, &profile->conditions.simulated, "simulated", "1");
}

static bool read_file(struct intake *intake, const char *path, bool starts_run)
{
	struct run *run = &intake->profile->run;
	struct text_file file;
	const char *cause = text_file_read(&file, path);

	intake->path = path;
	*VECTOR_ADD(&run->other_files) = pool_text(&run->pool, path);
	if (file.was_gbk)
		run_warn(run, "%s is not UTF-8, and was read as GBK.", path);
	cause = cause ?: own_format_fault(file.text);
	if (cause) {
		intake_refuse(intake, "%s", cause);
	} else if (!file.size) {
		intake_refuse(intake, "it is empty, and so not a run");
	} else if (file.text[strspn(file.text, " \t\r\n")] == '{') {
		baseline_read(intake, file.text);
	} else {
		intake->profile->stored_runs += starts_run;
		look_for_mark(intake, path);
		msprof_read(intake, file.text);
	}
	free(file.text);
	return !run->refusal;
}

static int by_version(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

/* Exporting a profile again writes each table anew, beside the old one and with a later time. */
static bool is_same_table(const char *a, const char *b)
{
	size_t length = strlen(a), ending = TIMESTAMP_DIGITS + strlen(".csv");

	return length == strlen(b) && length > ending && !strncmp(a, b, length - ending) &&
	       strspn(a + length - ending, "0123456789") == TIMESTAMP_DIGITS;
}

static struct paths find_tables(struct obstack *pool, const char *folder)
{
	FTS *tree =
		allocated(fts_open((char *[]){ (char *)folder, NULL }, FTS_LOGICAL, by_version));
	size_t best = ARRAY_SIZE(table_names) - 1;
	struct paths tables = { 0 };

	for (FTSENT *entry; (entry = fts_read(tree));) {
		size_t kind = table_kind(entry->fts_name);

		if (entry->fts_level >= DEEPEST_TABLE)
			fts_set(tree, entry, FTS_SKIP);
		if (entry->fts_info != FTS_F || kind > best)
			continue;
		if (kind < best) {
			tables.list.count = 0;
			tables.has_older_exports = false;
		}
		best = kind;
		if (tables.list.count &&
		    is_same_table(tables.list.items[tables.list.count - 1], entry->fts_path)) {
			tables.list.count--;
			tables.has_older_exports = true;
		}
		*VECTOR_ADD(&tables.list) = pool_text(pool, entry->fts_path);
	}
	fts_close(tree);
	return tables;
}

/* By its name or its contents, it is a folder that msprof made. */
static bool is_msprofs_own(const char *folder)
{
	char *real = realpath(folder, NULL);
	bool is_own = real && !fnmatch(profile_folders, basename(real), FNM_EXTMATCH);
	DIR *entries = opendir(folder);

	for (struct dirent *entry; entries && !is_own && (entry = readdir(entries));)
		is_own = matches("@(*_profiler_output|visualize_data.bin)", entry->d_name);
	if (entries)
		closedir(entries);
	free(real);
	return is_own;
}

/* Tables that somebody gathered may be of several runs, and as one their launches would add up. */
static void check_one_run(struct intake *intake, const char *folder, const struct paths *tables)
{
	if (tables->has_older_exports)
		run_warn(&intake->profile->run,
			 "%s was taken for one run, and only the latest export in it was read.",
			 folder);
	foreach(table, &tables->list) {
		const char *name = *table + strlen(folder);

		name += strspn(name, "/");
		if (tables->list.count > 1 && !strchr(name, '/') && !matches("*_slice_*", name))
			intake_refuse(intake,
				      "%s and %zu more like it may be of one run or of several; "
				      "put repeated runs in a folder with one kind of table and "
				      "nothing else",
				      name, tables->list.count - 1);
	}
}

static bool read_profile_folder(struct intake *intake, const char *folder)
{
	struct paths tables = find_tables(&intake->profile->run.pool, folder);

	intake->path = folder;
	if (!tables.list.count)
		intake_refuse(intake,
			      "it has no table of kernels; make them with msprof --export=on");
	else if (!is_msprofs_own(folder))
		check_one_run(intake, folder, &tables);
	foreach(table, &tables.list)
		if (intake->profile->run.refusal ||
		    !read_file(intake, *table, table == tables.list.items))
			break;
	free(tables.list.items);
	return !intake->profile->run.refusal;
}

/* KINDS for what is none of ours. */
static enum kind kind_of(struct obstack *pool, const char *path, const char *name)
{
	struct paths tables;

	if (*name == '.')
		return KINDS;
	if (!is_folder(path) && matches("*.json", name))
		return KIND_REPORT;
	if (!is_folder(path))
		return matches("*.@(csv|tsv)", name) ? KIND_MSPROF : KINDS;
	if (is_run_folder(path))
		return KIND_RUN;
	tables = find_tables(pool, path);
	free(tables.list.items);
	return tables.list.count || matches(profile_folders, name) ? KIND_MSPROF : KINDS;
}

static void list_folder(struct obstack *pool, const char *folder, struct listing *listing)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, versionsort);

	for (int at = 0; at < count; at++) {
		const char *name = entries[at]->d_name;
		const char *path = pool_format(pool, "%s/%s", folder, name);
		enum kind kind = kind_of(pool, path, name);

		if (kind < KINDS)
			*VECTOR_ADD(&listing->members[kind].list) = path;
		if (table_kind(name) < ARRAY_SIZE(table_names))
			listing->table_kinds |= 1U << table_kind(name);
		free(entries[at]);
	}
	if (count >= 0)
		free(entries);
}

/* False when the folder is for profile_load(), to read or to refuse. */
static bool read_folder(struct intake *intake, const char *folder)
{
	struct listing listing = { 0 };
	const struct paths *members = NULL;
	size_t kinds = 0;
	bool is_profile;

	list_folder(&intake->profile->run.pool, folder, &listing);
	for (enum kind kind = 0; kind < KINDS; kind++)
		if (listing.members[kind].list.count) {
			members = kind == KIND_RUN ? NULL : &listing.members[kind];
			kinds++;
		}
	is_profile = __builtin_popcount(listing.table_kinds) > 1 || is_msprofs_own(folder);
	if (is_profile)
		read_profile_folder(intake, folder);
	else if (kinds > 1)
		intake_refuse(intake, "it holds more than one of runs, JSON reports and msprof's "
				      "tables; repeated runs must be of one kind");
	else if (members)
		foreach(path, &members->list)
			if (!(is_folder(*path) ? read_profile_folder(intake, *path)
					       : read_file(intake, *path, true)))
				break;
	for (enum kind kind = 0; kind < KINDS; kind++)
		free(listing.members[kind].list.items);
	return members || is_profile;
}

/* A pipe is never a trace, and what was read from it to find that out would be gone. */
static bool is_trace(const char *path)
{
	struct trace_header header;
	struct stat status;
	int error;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	error = trace_header_read(path, &header);
	return matches("*" TRACE_SUFFIX, path) || (error != -EBADMSG && error != -ENODATA);
}

bool source_load(struct profile *profile, const char *path, enum grouping grouping,
		 const char *globs)
{
	struct intake intake;
	bool taken = true;

	if (!path || is_run_folder(path) || window_in_path(path) || is_trace(path))
		return profile_load(profile, path, grouping, globs);
	intake_open(&intake, profile, path, globs);
	profile->grouping = grouping;
	if (is_folder(path))
		taken = read_folder(&intake, path);
	else
		read_file(&intake, path, true);
	intake_close(&intake);
	reconcile_choices(&profile->kernels);
	if (taken)
		return !profile->run.refusal;
	profile_release(profile);
	return profile_load(profile, path, grouping, globs);
}

uint32_t profile_runs(const struct profile *profile)
{
	const struct run *run = &profile->run;
	uint32_t runs = 0;

	foreach(process, &run->processes)
		runs += process == run->processes.items ||
			process->header.repetition != process[-1].header.repetition;
	return profile->stored_runs ?: runs;
}
