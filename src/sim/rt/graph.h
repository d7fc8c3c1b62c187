/*
 * Models: streams that hold their tasks, and run them each time the model is executed. A capture
 * builds one from streams of its own, and sends there what is put on the program's.
 */
#ifndef NPUINJECT_SIM_RT_GRAPH_H
#define NPUINJECT_SIM_RT_GRAPH_H

#include "sim/rt/stream.h"

struct capture {
	aclmdlRICaptureStatus status;
	aclmdlRICaptureMode mode;
	int tid;
	bool caches_op_info;
	struct task_group *open_group;
	int group_error;
	SLIST_HEAD(, task_group) groups;
};

/* A stream that was added to a capture. Each replay is ordered with its other work. */
struct added_stream {
	SLIST_ENTRY(added_stream) link;
	rtStream_t stream;
	rtNotify_t before, after, joined;
};

struct external_event {
	SLIST_ENTRY(external_event) link;
	rtEvent_t event;
	bool recorded; /* or else waited for */
};

struct model {
	struct context *context;
	LIST_ENTRY(model) link;
	uint32_t id;
	char name[128];
	bool captured, has_end, complete;
	struct capture capture;
	struct model *parent; /* of a branch */
	SLIST_HEAD(, condition) conditions;
	SLIST_HEAD(, added_stream) added;
	SLIST_HEAD(, external_event) externals;
	SLIST_HEAD(, destroy_callback) destroy_callbacks;

	unsigned users; /* queued tasks that refer to it */
	uint64_t replays, ended_ns;
	const struct stream *replaying_on;
	unsigned busy_streams; /* with those of its branches */
	struct stream *failed_stream;
	uint32_t failed_at;
};

/* Counts only streams that still belong to the model when their turn comes. */
#define FOR_MODEL_STREAMS(stream, of)                                                          \
	for (struct stream *stream = TAILQ_FIRST(&(of)->context->device->streams), *following; \
	     stream && (following = TAILQ_NEXT(stream, link), true); stream = following)       \
		if (stream->model == (of))

/* model.c */
int model_create(struct context *context, struct model **model);
void model_destroy(struct model *model);
void destroy_models(const struct context *context);
int own_model(const struct model *model);

/* The same, for the calls that refuse a branch. */
int whole_model(const struct model *model);

/* replay.c */
void model_start(struct model *model, uint64_t ns);
int submit_activation(struct stream *stream, struct stream *target);
int add_external_event(struct stream *stream, rtEvent_t event, bool recorded);
void finish_held_task(struct task *task);

/* condition.c */
bool branches_are_complete(const struct model *model);
void reset_conditions(const struct model *model);
void destroy_conditions(struct model *model);

/* capture.c */
/* Changes the stream to the one that takes the task for it. */
int capture_redirect(struct stream **stream, struct task *task);
int capture_join(struct stream *stream, struct model *model);
void capture_invalidate(struct model *model);
void capture_close(struct model *model);

/* Refuses a synchronous copy or fill, where an open capture's mode says so. */
int check_capture_mode(const struct context *context);

static inline struct model *capture_of(const struct stream *stream)
{
	return stream->capture ? stream->capture->model : NULL;
}

/* group.c */
int group_admit(struct stream *stream, struct task *task);

/* Changes the task to one that puts it in the place of the next in the group. */
int group_update(struct stream *stream, struct task **task);
void destroy_groups(struct model *model);

#endif
