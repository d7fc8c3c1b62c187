#include "rpc/links.h"

#include <stdlib.h>

#include "cann/calls.h"
#include "rpc/protocol.h"

enum {
	/* More than one stream can have queued. */
	KEPT_LAUNCHES = 4096
};

/* One launch, or what several have in common. */
struct candidate {
	struct speaker speaker;
	uint32_t blocks;
};

/* A link's launches on one stream that are not known to have ended. */
struct lane {
	struct stream *stream;
	uint64_t first_stamp; /* 0 when there is none */
	struct candidate common;
	bool in_stamp_order;
	uint32_t launching; /* threads */
	uint64_t launched_at;
	struct lane *next;
};

struct launches {
	struct lane *lanes;
	uint64_t stamps;
	struct stamped {
		uint64_t stamp;
		const struct lane *lane;
		struct candidate launch;
	} recent[KEPT_LAUNCHES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link *_Atomic links;
static struct map by_id, by_handle, launch_counts;
static atomic_uint busy_lanes;

struct link *links_first(void)
{
	return links;
}

bool links_are_busy(void)
{
	return busy_lanes;
}

static struct link *add_link(void *handle, const struct binary *binary, int32_t device)
{
	struct link *link = calloc(1, sizeof(*link));
	struct launches *launches = calloc(1, sizeof(*launches));
	uint64_t id = links ? links->id + 1 : 1;

	if (!link || !launches) {
		free(link);
		free(launches);
		return NULL;
	}
	*link = (struct link){ id, handle, binary, device, .launches = launches, .next = links };
	map_put(&by_id, id, 0, (uintptr_t)link);
	map_put(&by_handle, (uintptr_t)handle, (uint64_t)device, (uintptr_t)link);
	links = link;
	return link;
}

struct link *link_for(void *handle, const struct binary *binary, int32_t device)
{
	struct link *link;

	pthread_mutex_lock(&lock);
	link = (struct link *)map_get(&by_handle, (uintptr_t)handle, (uint64_t)device);
	if (!link || link->binary != binary)
		link = add_link(handle, binary, device);
	else
		link->handle = handle;
	pthread_mutex_unlock(&lock);
	return link;
}

static struct candidate in_common(struct candidate one, struct candidate other)
{
#define SHARED(field) .field = one.field == other.field ? one.field : 0
	return (struct candidate){ SHARED(speaker.kernel), SHARED(speaker.stream), SHARED(blocks) };
#undef SHARED
}

static struct lane *lane_for(struct launches *launches, struct stream *stream)
{
	struct lane *lane = launches->lanes;

	while (lane && lane->stream != stream)
		lane = lane->next;
	if (!lane && (lane = malloc(sizeof(*lane)))) {
		*lane = (struct lane){ .stream = stream, .next = launches->lanes };
		launches->lanes = lane;
	}
	return lane;
}

static uint64_t note_launch(struct launches *launches, struct lane *lane, struct kernel *kernel,
			    uint32_t blocks)
{
	uint64_t stamp = ++launches->stamps,
		 count = map_get(&launch_counts, (uintptr_t)kernel, 0) + 1;
	struct candidate launch = { .speaker.kernel = kernel, .blocks = blocks };

	map_put(&launch_counts, (uintptr_t)kernel, 0, count);
	if (lane->stream)
		launch.speaker = (struct speaker){ kernel, count, lane->stream->id };
	launches->recent[stamp % KEPT_LAUNCHES] = (struct stamped){ stamp, lane, launch };
	if (lane->first_stamp) {
		lane->common = in_common(lane->common, launch);
	} else {
		lane->first_stamp = stamp;
		lane->common = launch;
		lane->in_stamp_order = true;
		busy_lanes++;
	}
	/* Two threads' stamps and launches could be queued in any order. */
	lane->in_stamp_order &= !lane->launching++;
	return stamp;
}

/* This is the program's thread, so a refusal must not stay as its last error. */
static bool queue_stamp(const struct link *link, uint64_t stamp, const struct stream *stream)
{
	int before = cann_last_error(false);

	if (!cann_write_value(&link->address[NPU_LINK_LAUNCH], stamp, stream->handle))
		return true;
	if (!before)
		cann_last_error(true);
	return false;
}

struct lane *link_launch_begin(struct link *link, struct kernel *kernel, struct stream *stream,
			       uint32_t blocks)
{
	struct lane *lane;
	uint64_t stamp;

	pthread_mutex_lock(&lock);
	lane = lane_for(link->launches, stream);
	stamp = lane ? note_launch(link->launches, lane, kernel, blocks) : 0;
	pthread_mutex_unlock(&lock);
	if (!lane || !stream)
		return lane;
	if (link->stampable && queue_stamp(link, stamp, stream))
		return lane;
	link->stampable = false;
	pthread_mutex_lock(&lock);
	lane->in_stamp_order = false;
	pthread_mutex_unlock(&lock);
	return lane;
}

void link_launch_end(struct lane *lane)
{
	pthread_mutex_lock(&lock);
	lane->launching--;
	lane->launched_at = clock_ticks();
	pthread_mutex_unlock(&lock);
}

static void clear_lane(struct lane *lane)
{
	busy_lanes -= lane->first_stamp != 0;
	lane->first_stamp = 0;
}

void links_note_idle(const struct stream *stream, const struct context *context, uint64_t ticks)
{
	pthread_mutex_lock(&lock);
	for (struct link *link = links; link; link = link->next)
		for (struct lane *lane = link->launches->lanes; lane; lane = lane->next)
			if (lane->stream && !lane->launching && lane->launched_at < ticks &&
			    (stream ? lane->stream == stream : lane->stream->context == context))
				clear_lane(lane);
	pthread_mutex_unlock(&lock);
}

void link_loosen(struct link *link)
{
	pthread_mutex_lock(&lock);
	link->state = LINK_LOOSE;
	for (struct lane *lane = link->launches->lanes; lane; lane = lane->next)
		clear_lane(lane);
	pthread_mutex_unlock(&lock);
}

/*
 * Streams share the word that they stamp, so it tells only of the one that wrote last: that one had
 * reached the stamped launch, and not the next. On the others, any unended launch could be running.
 */
static struct speaker find_speaker(const struct launches *launches, uint64_t stamp, uint64_t blocks)
{
	const struct stamped *stamped = &launches->recent[stamp % KEPT_LAUNCHES];
	struct candidate found = { 0 };
	bool any = false;

	for (const struct lane *lane = launches->lanes; lane; lane = lane->next) {
		bool is_stamped = lane->in_stamp_order && stamped->lane == lane &&
				  stamped->stamp == stamp && stamp >= lane->first_stamp;
		struct candidate candidate = is_stamped ? stamped->launch : lane->common;

		if (!lane->first_stamp || (candidate.blocks && candidate.blocks != blocks))
			continue;
		found = any ? in_common(found, candidate) : candidate;
		any = true;
	}
	return found.speaker;
}

struct speaker link_speaker(uint64_t id, uint64_t stamp, uint64_t blocks)
{
	struct speaker speaker = { 0 };
	const struct link *link;

	pthread_mutex_lock(&lock);
	link = (const struct link *)map_get(&by_id, id, 0);
	if (link)
		speaker = find_speaker(link->launches, stamp, blocks);
	pthread_mutex_unlock(&lock);
	return speaker;
}
