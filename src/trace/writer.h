/*
 * Writes this process's trace file. Calls go to a mapped chunk that one thread owns, so the usual
 * path takes no lock and makes no system call. Definitions are rare, and share chunks under a lock.
 */
#ifndef NPUINJECT_TRACE_WRITER_H
#define NPUINJECT_TRACE_WRITER_H

#include <stddef.h>

#include "base/macros.h"
#include "trace/format.h"

struct trace_identity {
	const char *folder;
	const char *run_id;
	int32_t rank;
	uint32_t repetition;
	uint64_t max_bytes;
	const char *name; /* NULL: the host, the pid and the time */
	bool tallied;
	uint64_t ring_bytes;		    /* 0: the file grows */
	bool (*is_own_kernel)(uint32_t id); /* for a ring, to count what it overwrites */
	void (*wants_spare)(void);	    /* asks for trace_prepare_spare() on another thread */
};

/* Returns 0 or a negative errno. A forked child's file starts with the definitions it needs. */
int trace_open(const struct trace_identity *identity);

/* Does the slow part of adding a large chunk ahead of time, so that a busy thread need not. */
void trace_prepare_spare(void);

/* Recording goes on afterwards: a program's destructors may still call the runtime. */
void trace_mark_exit(enum trace_ending ending);

const char *trace_path(void);
void trace_set_rank(int32_t rank);
int32_t trace_rank(void);

bool trace_is_full(void);
void trace_count_loss(bool launch);
uint64_t trace_lost_calls(void);

/* Only of a file that was opened as tallied. */
struct trace_tallies *trace_tallies(void);

/* For pthread_atfork. The child must forget its cursors and slots, and open a file of its own. */
void trace_before_fork(void);
void trace_after_fork_in_parent(void);
void trace_after_fork_in_child(void);

/* Writes `fixed`, whose head is filled in here, followed by `extra`. False when out of room. */
bool trace_define(enum trace_type type, const void *fixed, size_t fixed_bytes, const void *extra,
		  size_t extra_bytes);
bool trace_define_fact(const char *key, const char *value);

/* For one thread only. The head must be 0. False when out of room. */
bool trace_add_message(const struct trace_message *fixed, const char *text, size_t text_bytes);

/*
 * An annex is a further trace of this process, in a run of its own. It has all definitions, and the
 * calls of the cursors that are directed to it. One thread opens and closes them, at most two at a
 * time. Opening returns 0 or a negative errno; closing, the path, which lasts until the next
 * opening.
 */
struct trace_output;
int trace_annex_open(struct trace_output **annex, const char *folder, const char *run_id,
		     const char *name);
const char *trace_annex_close(struct trace_output *annex);

/* For that annex alone; with NULL, as trace_define_fact(). */
bool trace_define_fact_in(struct trace_output *annex, const char *key, const char *value);

struct trace_mapping;

/* Where one thread writes. A zeroed cursor is ready for trace_cursor_assign(). */
struct trace_cursor {
	uint8_t *next;
	size_t room;
	struct trace_mapping *mapping;
	uint32_t tid;
	uint32_t case_name;
	uint32_t range;
	uint32_t chunks;
	uint32_t window;
	bool muted;
	size_t room_when_muted;
	struct trace_output *annex;
};

/* Gives the rest of the cursor's chunk to a thread, so that short-lived threads waste no space. */
void trace_cursor_assign(struct trace_cursor *cursor, uint32_t tid);
void trace_cursor_set_scope(struct trace_cursor *cursor, uint32_t case_name, uint32_t range);
bool trace_cursor_advance(struct trace_cursor *cursor);

/* As trace_reserve(), when there is known to be room. */
static inline void *trace_take(struct trace_cursor *cursor, size_t bytes)
{
	cursor->next += bytes;
	cursor->room -= bytes;
	return cursor->next - bytes;
}

/*
 * A muted cursor has no room, which is no loss, until it is directed: to an annex, or with NULL to
 * a numbered window of the process's own trace.
 */
void trace_cursor_mute(struct trace_cursor *cursor);
void trace_cursor_direct(struct trace_cursor *cursor, struct trace_output *annex, uint32_t window);
void trace_cursor_release(struct trace_cursor *cursor);

/* Zeroed room for one record, or NULL. Publish it before reserving another on this cursor. */
static inline void *trace_reserve(struct trace_cursor *cursor, size_t bytes)
{
	if (unlikely(cursor->room < bytes) && !trace_cursor_advance(cursor))
		return NULL;
	return trace_take(cursor, bytes);
}

static inline void trace_publish(uint32_t *head, uint32_t value)
{
	__atomic_store_n(head, value, __ATOMIC_RELEASE);
}

/* A sample that any thread can complete later. Its chunk stays mapped until then. */
struct trace_slot {
	struct trace_sample *sample;
	struct trace_mapping *mapping;
};

/* `sample` lies in the record that was last reserved on the cursor. */
struct trace_slot trace_slot_open(struct trace_cursor *cursor, struct trace_sample *sample);

/* Does nothing for a zeroed slot, which is what a lost record has. */
void trace_slot_complete(struct trace_slot *slot, const struct trace_sample *value);

#endif
