/*
 * A link is one loaded object on one device. It keeps track of the launches that may be running,
 * since a core knows its block but not whose block it is.
 */
#ifndef NPUINJECT_RPC_LINKS_H
#define NPUINJECT_RPC_LINKS_H

#include "core/binaries.h"
#include "core/streams.h"

enum link_state {
	LINK_LOOSE,
	LINK_WANTED, /* the server is to connect it, in `context` */
	LINK_CONNECTED,
	LINK_FAILED,
};

/* Never freed. The list only grows, at the front. */
struct link {
	uint64_t id;
	void *_Atomic handle; /* the object's; NULL once it is unloaded */
	const struct binary *binary;
	int32_t device;
	_Atomic enum link_state state;
	struct context *_Atomic context;
	uint64_t *address;
	atomic_bool stampable; /* a stream can write into it */
	struct launches *launches;
	struct link *next;
};

/* What is certain of the launch behind a call. The rest is 0. */
struct speaker {
	struct kernel *kernel;
	uint64_t launch;
	uint32_t stream;
};

struct link *links_first(void);

/* Adds it when it is new. NULL when there is no memory. */
struct link *link_for(void *handle, const struct binary *binary, int32_t device);

/*
 * Around each launch; the stream is NULL when the launch may run at any later time, as in a graph.
 * The first has the stream write the launch's number into the link, where the kernel will find it.
 */
struct lane *link_launch_begin(struct link *link, struct kernel *kernel, struct stream *stream,
			       uint32_t blocks);
void link_launch_end(struct lane *lane);

/* What was launched before then has ended: on the stream if there is one, else in the context. */
void links_note_idle(const struct stream *stream, const struct context *context, uint64_t ticks);

/* Nothing of the link runs any more, or can call. */
void link_loosen(struct link *link);

bool links_are_busy(void);

/* From the head of a call, which may hold anything. */
struct speaker link_speaker(uint64_t id, uint64_t stamp, uint64_t blocks);

#endif
