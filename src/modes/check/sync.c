/*
 * `sync`: what one stream has written must not be touched by the host or another stream until
 * something orders the two. Both halves need evidence. A launch wrote the bytes that were seen to
 * change, and it touches those that it changes, or without which its results change.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/stacks.h"
#include "modes/check/paused.h"
#include "modes/check/transfers.h"
#include "modes/quiet.h"

enum {
	MOST_WRITES = 1024,
	WORD = 4,
};

struct writer {
	struct deed deed;
	enum api api; /* of a copy or a fill */
};

/* One that the host has yet to see finished. */
struct write {
	struct writer writer;
	struct order_mark mark;
	uint64_t noted_at;
	struct intervals bytes;
	TAILQ_ENTRY(write) by_age;
};

struct conflict {
	struct writer writer;
	struct interval bytes;
};

/* The newest first. Held across no runtime call and no finding. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(write_list, write) writes = TAILQ_HEAD_INITIALIZER(writes);
static size_t write_count;

static void forget(struct write *write)
{
	TAILQ_REMOVE(&writes, write, by_age);
	write_count--;
	intervals_release(&write->bytes);
	free(write);
}

/* Takes the set. Work that is held may well run after what is queued later, so it is left out. */
static void remember(struct writer writer, struct stream *stream, struct intervals *bytes)
{
	struct write *write = bytes->count && !order_doubt(stream) ? malloc(sizeof(*write)) : NULL;

	if (!write) {
		intervals_release(bytes);
		return;
	}
	*write = (struct write){ writer, order_mark(stream), clock_ticks(), .bytes = *bytes };
	pthread_mutex_lock(&lock);
	TAILQ_INSERT_HEAD(&writes, write, by_age);
	if (++write_count > MOST_WRITES) {
		forget(TAILQ_LAST(&writes, write_list));
		tally(TALLY_FORGOTTEN);
	}
	pthread_mutex_unlock(&lock);
}

/* The next after `write`, or the first, that is in the block and not ordered before the stream. */
static struct write *next_unordered(struct write *write, const struct block *block,
				    struct stream *stream)
{
	struct write *next = write ? TAILQ_NEXT(write, by_age) : TAILQ_FIRST(&writes);

	while ((write = next)) {
		next = TAILQ_NEXT(write, by_age);
		if (order_host_has_seen(write->mark))
			forget(write);
		else if (write->noted_at > block->made_at && !order_precedes(write->mark, stream))
			break;
	}
	return write;
}

static void add_unordered(struct intervals *set, const struct buffer *buffer, struct stream *stream)
{
	pthread_mutex_lock(&lock);
	for (struct write *write = NULL; (write = next_unordered(write, buffer->block, stream));)
		intervals_add_within(set, &write->bytes, buffer_bounds(buffer));
	pthread_mutex_unlock(&lock);
}

/* With the newest write of any of the touched bytes, from the first of those to the last. */
static bool find_conflict(const struct intervals *touched, const struct block *block,
			  struct stream *stream, struct conflict *conflict)
{
	struct interval bounds = { block->start, block_reach(block, UINTPTR_MAX) };
	struct intervals common = { 0 };
	struct interval hull;
	bool found;

	pthread_mutex_lock(&lock);
	for (struct write *write = NULL;
	     !common.count && (write = next_unordered(write, block, stream));) {
		conflict->writer = write->writer;
		for (size_t at = 0; at < touched->count; at++)
			intervals_add_within(&common, &write->bytes,
					     interval_common(touched->each[at], bounds));
	}
	pthread_mutex_unlock(&lock);
	found = common.count;
	hull = intervals_hull(&common, bounds);
	/* The first and last bytes of a word often keep their values. */
	conflict->bytes = interval_common(
		bounds, (struct interval){ hull.start / WORD * WORD, ROUND_UP(hull.end, WORD) });
	intervals_release(&common);
	return found;
}

static const char *name_of(const struct writer *writer)
{
	return writer->deed.kernel ? writer->deed.kernel->name : api_name(writer->api);
}

static void report(struct finding finding, const struct writer *toucher, bool overwrites,
		   const struct writer *writer, const char *evidence)
{
	char details[512];

	snprintf(details, sizeof(details), "%s%s%s", evidence, *evidence ? "\n" : "",
		 toucher->deed.stream
			 ? "Record an event after the earlier work, and make this stream wait for "
			   "it."
			 : "This call waits for no stream. Synchronize the earlier work's first.");
	finding.details = details;
	finding.stacks[STACK_EARLIER] = writer->deed.stack;
	finding.identity = hash_word((uintptr_t)writer->deed.kernel) + overwrites;
	finding_report(&finding, "%s %s what %s writes%s, without waiting for it", name_of(toucher),
		       overwrites ? "overwrites" : "reads", name_of(writer),
		       toucher->deed.stream ? " on another stream" : "");
}

static void add_rows(struct intervals *set, const struct side *side)
{
	for (uint64_t row = 0; side->start && row < side->rows; row++) {
		uintptr_t start = side->start + row * side->pitch;

		intervals_add(set, (struct interval){ start, start + side->width });
	}
}

static void check_side(const struct call *call, const struct side *side, bool is_target)
{
	struct writer copier = { { .stream = call->stream ? call->stream->id : 0 }, call->api };
	struct intervals touched = { 0 };
	struct conflict conflict;
	struct buffer buffer;

	if (!buffer_at(side->start, &buffer))
		return;
	add_rows(&touched, side);
	if (find_conflict(&touched, buffer.block, call->stream, &conflict)) {
		struct finding finding =
			finding_in(FINDING_MISSING_SYNC, &buffer, &conflict.writer.deed);

		finding.argument = conflict.writer.deed.argument;
		finding.offset = (int64_t)(conflict.bytes.start - buffer.start);
		finding.bytes = interval_bytes(conflict.bytes);
		finding.stacks[STACK_CULPRIT] = stack_capture();
		report(finding, &copier, is_target, &conflict.writer, "");
	}
	intervals_release(&touched);
	block_let_go(buffer.block);
}

static void after_memory(struct call *call, const struct operation *operation)
{
	struct stream *stream = call->stream;
	struct intervals written = { 0 };
	struct transfer transfer;

	if (call->result || (operation->on_stream && (!stream || stream_defers(stream))))
		return;
	for (size_t index = 0; transfer_at(&operation->memory, index, &transfer); index++) {
		if (stream && !index && order_doubt(stream))
			tally(TALLY_UNAWAITED);
		check_side(call, &transfer.from, false);
		check_side(call, &transfer.to, true);
		if (stream && !quiet_copy_is_pageable(operation))
			add_rows(&written, &transfer.to);
	}
	if (stream && written.count)
		remember((struct writer){ { .stream = stream->id, .stack = stack_capture() },
					  call->api },
			 stream, &written);
}

const struct mode sync_hooks = { .on = { [OP_MEMORY] = { NULL, after_memory } } };

/* What the launch in progress could reach of others' unordered writes. */
static struct intervals suspects;

static bool prepare(struct trial *trial)
{
	const struct view *view = trial->view;

	/* Another process's writes would be taken for this launch's. */
	if (quiet_memory_is_shared()) {
		tally(TALLY_SHARED);
		return false;
	}
	if (!trial_watch(trial))
		return false;
	for (const struct buffer *at = view->buffers; at < view->buffers + view->count; at++)
		if (buffer_is_usable(view, at))
			add_unordered(&suspects, at, view->stream);
	if (suspects.count)
		trial_prepare_replays(trial);
	return true;
}

static bool report_launch(const struct view *view, const struct intervals *touched,
			  const struct block *block, bool overwrites, const char *evidence)
{
	struct conflict conflict;

	if (!find_conflict(touched, block, view->stream, &conflict))
		return false;
	report(finding_at(FINDING_MISSING_SYNC, view, conflict.bytes),
	       &(struct writer){ .deed = view->deed }, overwrites, &conflict.writer, evidence);
	return true;
}

static void find_conflicts(struct trial *trial, const struct intervals *written)
{
	const struct view *view = trial->view;
	struct dependence dependence;
	char evidence[160];

	if (trial->replayed && trial_depends(trial, FINDING_MISSING_SYNC, &suspects, &dependence)) {
		trial_describe(trial, &dependence, evidence, sizeof(evidence));
		report_launch(view, &(struct intervals){ &dependence.cause, 1 },
			      buffer_nearest(view, dependence.cause.start)->block, false, evidence);
		return;
	}
	/* One that stalled waits for those bytes by itself. */
	for (size_t at = 0; trial->state != TRIAL_STALLED && at < view->count; at++)
		if (buffer_is_usable(view, &view->buffers[at]) &&
		    report_launch(view, written, view->buffers[at].block, true, ""))
			return;
}

/* Apart for each buffer, so that a finding can say through which argument it was written. */
static void remember_launch(const struct view *view, const struct intervals *written)
{
	for (size_t at = 0; at < written->count;) {
		const struct buffer *buffer = buffer_nearest(view, written->each[at].start);
		struct writer writer = { .deed = view->deed };
		struct intervals part = { 0 };

		do
			intervals_add(&part, written->each[at++]);
		while (at < written->count &&
		       buffer_nearest(view, written->each[at].start) == buffer);
		writer.deed.argument = buffer->argument;
		remember(writer, view->stream, &part);
	}
}

static void judge(struct trial *trial)
{
	struct intervals written = { 0 };

	if (!trial->after)
		return;
	trial_find_writes(trial, &written);
	if (suspects.count)
		find_conflicts(trial, &written);
	if (trial->state != TRIAL_STALLED) {
		remember_launch(trial->view, &written);
		tally(TALLY_WATCHED);
	}
	intervals_release(&written);
}

static void release(void)
{
	intervals_release(&suspects);
}

const struct paused_check sync_check = { CHECK_SYNC, prepare, judge, release };
