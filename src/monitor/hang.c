#include "monitor/hang.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "core/entry.h"
#include "core/finding.h"
#include "trace/folder.h"
#include "trace/roll_call.h"
#include "trace/standing_words.h"

enum {
	/* Every rank that hangs reads all the files. */
	MOST_FILES_READ = 64,
};

static void call_the_roll(struct roll *roll)
{
	char folder[PATH_MAX], path[PATH_MAX + sizeof(((struct dirent *)0)->d_name)];
	struct dirent **entries;
	struct standing standing;
	int count;

	snprintf(folder, sizeof(folder), "%.*s", (int)(basename(trace_path()) - trace_path()),
		 trace_path());
	count = scandir(folder, &entries, is_trace_entry, NULL);
	if (count > MOST_FILES_READ)
		log_unheard("  For the ranks that are missing, see: npuinject report %s", folder);
	for (int at = 0; at < count; at++) {
		snprintf(path, sizeof(path), "%s%s", folder, entries[at]->d_name);
		if (count <= MOST_FILES_READ &&
		    standing_read(&standing, path, (struct standing_query){ 0 })) {
			roll_add(roll, &standing);
			standing_release(&standing);
		}
		free(entries[at]);
	}
	if (count >= 0)
		free(entries);
}

/* It is not stored: the report works it out again, from files that are complete by then. */
static void say_who_is_missing(struct standing *own)
{
	struct roll roll = { 0 };

	if (own->communicator_count > 1)
		call_the_roll(&roll);
	for (uint32_t id = 1; id < own->communicator_count; id++) {
		char *text = roll_find_absent(&roll, own, id);

		for (char *rest = text; rest && *rest;)
			log_unheard("  %s", strsep(&rest, "\n"));
		free(text);
	}
	free(roll.members);
}

static char *explain(struct standing *standing, struct finding *finding)
{
	bool *stuck = calloc(standing->lane_count, sizeof(*stuck));
	struct trace_finding blamed = { .stream = finding->stream };
	char *details = NULL;
	size_t size;
	FILE *out = stuck ? open_memstream(&details, &size) : NULL;

	if (out) {
		for (const struct stream *stream = streams_first(); stream; stream = stream->next)
			if (stream->watch.stuck && stream->id < standing->lane_count)
				stuck[stream->id] = true;
		write_standstill(out, standing, stuck, &blamed);
		fclose(out);
	}
	free(stuck);
	finding->kernel = kernel_with_id(blamed.kernel);
	finding->launch = blamed.launch;
	finding->certainty = blamed.certainty;
	finding->stream = blamed.stream;
	memcpy(finding->stacks, blamed.stacks, sizeof(finding->stacks));
	return details;
}

void hang_report(const struct stream *first)
{
	static uint64_t hangs;
	struct finding finding = { .kind = FINDING_HANG,
				   .stream = first ? first->id : 0,
				   .identity = ++hangs };
	struct standing standing;
	bool has_standing = trace_has_latest_calls() &&
			    standing_read(&standing, trace_path(), (struct standing_query){ 0 });
	char *details = has_standing ? explain(&standing, &finding) : NULL;

	finding.details = details ?: "The trace lacks its latest calls, so no more can be said";
	for (const struct stream *stream = streams_first(); first && stream; stream = stream->next)
		if (stream->watch.stuck && stream->id == finding.stream)
			first = stream;
	if (first)
		finding_report(&finding,
			       "device %" PRId32 " stream %" PRId32
			       " has shown no progress for %" PRIu64 " s",
			       first->context->device, first->runtime_id,
			       session.options.hang_timeout);
	else
		finding_report(&finding, "a call has not returned for %" PRIu64 " s",
			       session.options.hang_timeout);
	free(details);
	if (has_standing) {
		say_who_is_missing(&standing);
		standing_release(&standing);
	}
}
