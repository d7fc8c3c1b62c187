#include "import/run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/folder.h"

#define TOO_NEW "it was written by a newer npuinject; upgrade to read it"

void run_warn(struct run *run, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	obstack_vprintf(&run->pool, format, values);
	va_end(values);
	*VECTOR_ADD(&run->warnings) = pool_finish_text(&run->pool);
}

static bool refuse_run(struct run *run, const char *path, const char *cause)
{
	run->refusal = pool_format(&run->pool, "cannot read %s: %s", path, cause);
	return false;
}

static const char *trace_error(int status)
{
	switch (status) {
	case -ENODATA:
		return "it is empty, or its header is blank";
	case -EBADMSG:
		return "it is not a trace file";
	case -ENOMSG:
		return "its header is cut short or damaged";
	case -EPROTONOSUPPORT:
		return TOO_NEW;
	default:
		return strerror(-status);
	}
}

static void leave_out(struct run *run, const char *path, const char *cause)
{
	run->unread_files++;
	run_warn(run, "%s was left out: %s.", path, cause);
}

/* Returns as trace_header_read() does. */
static int add_process(struct run *run, const char *path, const char *id)
{
	struct process process = { .path = path };
	int status = trace_header_read(path, &process.header);

	if (status)
		leave_out(run, path, trace_error(status));
	else if (id && strcmp(process.header.run_id, id) != 0)
		leave_out(run, path, "it belongs to another run");
	else
		*VECTOR_ADD(&run->processes) = process;
	return status;
}

static int compare_processes(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(a->header.repetition, b->header.repetition),
			   ORDER_OF(a->header.started_unix_ns, b->header.started_unix_ns),
			   strcmp(a->path, b->path));
}

/* A blank file is no reason to refuse: its process may be starting at this moment. */
static bool add_processes(struct run *run, const char *folder, const char *id)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_trace_entry, versionsort);
	bool too_new = false;

	if (count < 0)
		return refuse_run(run, folder, strerror(errno));
	for (int at = 0; at < count; at++) {
		const char *path = pool_format(&run->pool, "%s/%s", folder, entries[at]->d_name);
		int status = add_process(run, path, id);

		if (status && status != -ENODATA && !too_new)
			refuse_run(run, path, trace_error(status));
		too_new |= status == -EPROTONOSUPPORT;
		free(entries[at]);
	}
	free(entries);
	if (run->processes.count && !too_new)
		run->refusal = NULL;
	return !run->refusal;
}

static bool add_run(struct run *run, const char *folder)
{
	struct run_manifest manifest;
	int status = run_manifest_read(folder, &manifest);

	if (status == -ENOENT)
		return refuse_run(run, folder, "it is not a run: it has no " RUN_MANIFEST);
	if (status == -EBADMSG)
		return refuse_run(run, folder,
				  "it is not a run, or its " RUN_MANIFEST " is damaged");
	if (status)
		return refuse_run(run, folder, strerror(-status));
	if (manifest.version > TRACE_VERSION)
		return refuse_run(run, folder, TOO_NEW);
	*VECTOR_ADD(&run->other_files) = pool_format(&run->pool, "%s/" RUN_MANIFEST, folder);
	return add_processes(run, folder, manifest.id);
}

bool is_run_folder(const char *path)
{
	struct run_manifest manifest;
	int status = run_manifest_read(path, &manifest);

	return status != -ENOENT && status != -ENOTDIR;
}

static bool is_same_rank(const struct trace_header *a, const struct trace_header *b)
{
	return a->rank == b->rank && (a->rank >= 0 || !strcmp(a->host, b->host));
}

/* Whether the processes from `first` on are further ranks of the job that began at `job`. */
static bool continues_job(const struct run *run, size_t job, size_t first)
{
	const struct process *all = run->processes.items;

	for (size_t added = first; added < run->processes.count; added++)
		for (size_t at = job; at < first; at++)
			if (strcmp(all[at].header.run_id, all[added].header.run_id) != 0 ||
			    is_same_rank(&all[at].header, &all[added].header))
				return false;
	return true;
}

/* Each job's repetitions follow those of the jobs before it. False when there is no run. */
static bool add_runs_within(struct run *run)
{
	struct dirent **entries = NULL;
	int count = scandir(run->path, &entries, NULL, versionsort);
	uint32_t next = 0, offset = 0;
	size_t job = 0;

	for (int at = 0; at < count; at++) {
		const char *path = pool_format(&run->pool, "%s/%s", run->path, entries[at]->d_name);
		size_t first = run->processes.count;

		if (*entries[at]->d_name != '.' && !run->refusal && is_run_folder(path) &&
		    add_run(run, path) && first == run->processes.count)
			leave_out(run, path, "no process of it called the runtime");
		if (!continues_job(run, job, first)) {
			job = first;
			offset = next;
		}
		for (; first < run->processes.count; first++) {
			uint32_t repetition = run->processes.items[first].header.repetition +=
				offset;

			next = MAX_OF(next, repetition + 1);
		}
		free(entries[at]);
	}
	free(entries);
	return run->other_files.count || run->refusal;
}

static bool open_folder(struct run *run)
{
	if (is_run_folder(run->path) || !add_runs_within(run))
		add_run(run, run->path);
	VECTOR_SORT(&run->processes, compare_processes);
	return !run->refusal;
}

static bool open_file(struct run *run)
{
	int status = add_process(run, run->path, NULL);

	if (status == -EBADMSG || status == -ENODATA)
		return refuse_run(run, run->path, "it is not a run folder or a trace file");
	return !status || refuse_run(run, run->path, trace_error(status));
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* A manifest is written once, as its run begins. */
static const char *find_newest(struct run *run)
{
	DIR *listing = opendir(".");
	struct timespec newest_time = { 0 };
	const char *newest = NULL;

	for (struct dirent *entry; listing && (entry = readdir(listing));) {
		char path[NAME_MAX + sizeof("/" RUN_MANIFEST)];
		struct run_manifest manifest;
		struct stat status;

		snprintf(path, sizeof(path), "%s/" RUN_MANIFEST, entry->d_name);
		if (strcmp(entry->d_name, "..") != 0 &&
		    !run_manifest_read(entry->d_name, &manifest) && !stat(path, &status) &&
		    (!newest || is_later(status.st_mtim, newest_time))) {
			newest = pool_text(&run->pool, entry->d_name);
			newest_time = status.st_mtim;
		}
	}
	if (listing)
		closedir(listing);
	return newest;
}

uint32_t window_in_path(const char *path)
{
	const char *at = path ? strrchr(path, '@') : NULL;
	size_t digits = at ? strspn(at + 1, "0123456789") : 0;

	if (!digits || digits > 9 || at[1 + digits] || !access(path, F_OK))
		return 0;
	return (uint32_t)strtoul(at + 1, NULL, 10);
}

static bool has_window(const struct process *process, uint32_t number)
{
	struct trace_reader reader;
	bool found;

	if (trace_reader_open(&reader, process->path))
		return false;
	found = trace_reader_choose_window(&reader, number);
	trace_reader_close(&reader);
	return found;
}

static bool open_path(struct run *run)
{
	struct stat status;

	if (stat(run->path, &status))
		return refuse_run(run, run->path, strerror(errno));
	return S_ISDIR(status.st_mode) ? open_folder(run) : open_file(run);
}

static bool open_window(struct run *run)
{
	const char *whole = run->path;
	size_t kept = 0;

	run->path = pool_format(&run->pool, "%.*s", (int)(strrchr(whole, '@') - whole), whole);
	if (!open_path(run))
		return false;
	run->path = whole;
	foreach(process, &run->processes)
		if (has_window(process, run->window))
			run->processes.items[kept++] = *process;
	run->processes.count = kept;
	return kept || refuse_run(run, whole, "the run has no such window, or it has yet to close");
}

bool run_open(struct run *run, const char *path)
{
	memset(run, 0, sizeof(*run));
	pool_open(&run->pool);
	run->path = path ? pool_text(&run->pool, path) : find_newest(run);
	if (!run->path) {
		run->refusal = "there is no run in the current folder; name one, or make one with "
			       "npuinject record or time";
		return false;
	}
	run->window = window_in_path(path);
	return run->window ? open_window(run) : open_path(run);
}

void run_close(struct run *run)
{
	free(run->processes.items);
	free(run->warnings.items);
	free(run->other_files.items);
	pool_close(&run->pool);
}

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;

	return !stat(path, &other) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool run_holds_file(const struct run *run, const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return false;
	foreach(process, &run->processes)
		if (is_same_file(&file, process->path))
			return true;
	foreach(other, &run->other_files)
		if (is_same_file(&file, *other))
			return true;
	return false;
}

uint64_t run_started_ns(const struct run *run)
{
	uint64_t started = run->processes.count ? UINT64_MAX : 0;

	foreach(process, &run->processes)
		started = MIN_OF(started, process->header.started_unix_ns);
	return started;
}

bool run_is_complete(const struct run *run)
{
	foreach(process, &run->processes)
		if (!process->complete || process->header.lost)
			return false;
	return !run->unread_files && !run->said_incomplete;
}

bool process_open(struct run *run, struct process *process, struct trace_reader *reader)
{
	int status = trace_reader_open(reader, process->path);

	if (status) {
		leave_out(run, process->path, trace_error(status));
		return false;
	}
	reader->file.header.repetition = process->header.repetition; /* among several runs */
	process->header = reader->file.header;
	/* A window that has closed is whole, whatever becomes of its process. */
	if (run->window && trace_reader_choose_window(reader, run->window))
		process->header.ending = TRACE_EXITED;
	process->command = pool_text(&run->pool, trace_fact(reader, TRACE_FACT_COMMAND));
	process->complete = process->header.ending == TRACE_EXITED && !reader->file.damage;
	return true;
}

bool process_reopen(const struct run *run, const struct process *process,
		    struct trace_reader *reader)
{
	if (trace_reader_open(reader, process->path))
		return false;
	if (run->window)
		trace_reader_choose_window(reader, run->window);
	return true;
}

void process_close(struct run *run, struct process *process, struct trace_reader *reader)
{
	const struct trace_header *header = &process->header;
	uint64_t unknown = reader->unknown_definitions + reader->unknown_calls;

	if (header->ending != TRACE_EXITED)
		run_warn(run, "Process %" PRIu32 " is incomplete: %s.", header->pid,
			 header->ending == TRACE_EXITED_MID_LAUNCH
				 ? "it exited while other threads were still launching"
				 : "it is still running, or was killed, crashed, or left through "
				   "_exit or exec");
	if (reader->file.damage) {
		process->complete = false;
		run->damaged_files++;
		run_warn(run,
			 "Process %" PRIu32 " is incomplete: %s is damaged at byte %" PRIu64
			 " (%s). What could be read is shown.",
			 header->pid, process->path, reader->file.damage_offset,
			 reader->file.damage);
	}
	if (header->lost)
		run_warn(run,
			 "Process %" PRIu32 " lost %" PRIu64 " call%s (launches: %" PRIu64
			 "): the disk was full, or --max-size was reached.",
			 header->pid, header->lost, header->lost == 1 ? "" : "s",
			 header->lost_launches);
	if (reader->overwritten.calls)
		run_warn(run,
			 "Process %" PRIu32 " kept only its newest calls: --ring overwrote %" PRIu64
			 " (launches: %" PRIu64 ").",
			 header->pid, reader->overwritten.calls, reader->overwritten.launches);
	if (unknown)
		run_warn(run, "%s: records of an unknown kind were skipped: %" PRIu64 ".",
			 process->path, unknown);
	trace_reader_close(reader);
}

const char *process_ending(const struct process *process)
{
	if (process->header.ending == TRACE_EXITED_MID_LAUNCH)
		return "exited_mid_launch";
	return process->header.ending == TRACE_EXITED ? "exited" : "unknown";
}
