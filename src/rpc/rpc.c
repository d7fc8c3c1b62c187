/* What the program's own calls mean for the server. */
#include "rpc/rpc.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/log.h"
#include "core/kernels.h"
#include "rpc/channel.h"
#include "rpc/links.h"
#include "rpc/server.h"

enum {
	ENDING_NAP_US = 1000
};

/* By function handle or host symbol. The same bytes, loaded twice, are two objects on a device. */
static struct map objects;
static atomic_bool has_exited;
static __thread struct lane *launching;

static void *object_of(const struct kernel_ref *ref)
{
	return ref->route == ROUTE_KEYED ? (void *)ref->handle
					 : (void *)map_get(&objects, (uintptr_t)ref->handle, 0);
}

static void after_naming(struct call *call, const struct operation *operation)
{
	const struct naming_operation *naming = &operation->naming;

	if (call->result || !kernel_calls_host(kernel_find(&naming->ref)))
		return;
	registries_lock();
	map_put(&objects, (uintptr_t)naming->ref.handle, 0,
		(uintptr_t)(operation->kind == OP_NAME ? naming->binary
						       : object_of(&naming->known_as)));
	registries_unlock();
}

static struct link *connected_link(struct context *context, const struct kernel *kernel,
				   const struct kernel_ref *ref)
{
	enum link_state loose = LINK_LOOSE;
	struct link *link;

	/* For these the runtime makes a copy of the object for itself, during the first launch. */
	if (ref->route == ROUTE_STUB || ref->route == ROUTE_KEYED || !object_of(ref)) {
		log_once("the calls of %s to the host will do nothing: only launches through a "
			 "function handle can be served, and not those by stub or tiling key",
			 kernel->name);
		return NULL;
	}
	link = link_for(object_of(ref), kernel->binary, context->device);
	if (!link)
		return NULL;
	if (link->state == LINK_LOOSE) {
		link->context = context;
		atomic_compare_exchange_strong(&link->state, &loose, LINK_WANTED);
	}
	if (link->state == LINK_WANTED)
		server_catch_up();
	return link->state == LINK_CONNECTED ? link : NULL;
}

static bool runs_once_and_now(const struct stream *stream, const struct thread *thread)
{
	return stream && stream->context == thread->context && !thread->collective_depth &&
	       !stream->origin_unknown && !stream->detached && !stream->bound &&
	       !stream->updating && !stream->capturing;
}

static void before_launch(struct call *call, const struct operation *operation)
{
	const struct launch *launch = &operation->launch;
	struct kernel *kernel = kernel_find(&launch->kernel);
	struct context *context =
		kernel_calls_host(kernel) && !has_exited ? context_learn(call->thread) : NULL;
	struct link *link = context ? connected_link(context, kernel, &launch->kernel) : NULL;
	struct stream *stream = link ? stream_find(call->thread, operation->stream) : NULL;

	launching =
		link ? link_launch_begin(link, kernel,
					 runs_once_and_now(stream, call->thread) ? stream : NULL,
					 launch->blocks)
		     : NULL;
	/* Already now, since a mode may wait for the kernel before we hear of it again. */
	if (launching)
		server_rouse();
}

static void after_launch(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	if (launching)
		link_launch_end(launching);
}

/* Also when the wait failed: the last words of a kernel that crashed or hangs matter most. */
static bool catch_up(const struct call *call)
{
	return links_are_busy() && server_catch_up() && !call->result;
}

static void after_sync(struct call *call, const struct operation *operation)
{
	if (!catch_up(call))
		return;
	if (!operation->on_stream)
		links_note_idle(NULL, context_of(call->thread), call->start);
	else if (call->stream)
		links_note_idle(call->stream, NULL, call->start);
}

static void after_event(struct call *call, const struct operation *operation)
{
	(void)operation;
	catch_up(call);
}

static void after_query(struct call *call, const struct operation *operation)
{
	if (operation->query.complete)
		(operation->on_stream ? after_sync : after_event)(call, operation);
}

static void after_memory(struct call *call, const struct operation *operation)
{
	if (operation->memory.syncs_context)
		after_sync(call, operation);
}

static void before_graph(struct call *call, const struct operation *operation)
{
	(void)call, (void)operation;
	if (links_are_busy())
		server_rouse();
}

static void after_graph(struct call *call, const struct operation *operation)
{
	if (!operation->on_stream)
		catch_up(call);
}

/* Before, since the handle may be another thread's as soon as it is free. */
static void before_unloading(struct call *call, const struct operation *operation)
{
	(void)call;
	for (struct link *link = links_first(); link; link = link->next) {
		if (link->handle != operation->binary.handle)
			continue;
		if (links_are_busy())
			server_catch_up();
		link_loosen(link);
		link->handle = NULL;
	}
}

static bool is_abrupt(const struct operation *operation)
{
	return operation->kind == OP_FINALIZE ||
	       (operation->kind == OP_RESET && operation->reset.forced);
}

/* A context that is sure to keep the device open. */
static struct context *survivor(const struct operation *operation, int32_t device)
{
	struct context *context = contexts_first();

	while (context && !(context->device == device && context_survives(operation, context)))
		context = context->next;
	return context;
}

/* Of two threads' orders, the sterner stands. */
static bool give_order(struct channel *channel, enum channel_order order)
{
	enum channel_order given = CHANNEL_STAY;

	while (given < order && !atomic_compare_exchange_weak(&channel->order, &given, order))
		;
	return server_catch_up();
}

/* The runtime is about to wait for the kernels too, and they may be waiting for us. */
static void close_when_idle(struct channel *channel)
{
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + seconds_to_ns(session.options.wait_limit);

	while (give_order(channel, CHANNEL_CLOSE_IF_IDLE) && channel->context) {
		if (clock_ns(CLOCK_MONOTONIC) > deadline) {
			log_message("device %d is still busy after %" PRIu64 " s, and its kernels "
				    "are no longer served; --wait-limit changes that wait",
				    channel->device, session.options.wait_limit);
			return;
		}
		usleep(ENDING_NAP_US);
	}
}

static void before_ending(struct call *call, const struct operation *operation)
{
	(void)call;
	for (struct channel *channel = channels_first(); channel; channel = channel->next) {
		struct context *context = channel->context, *other;

		if (!context || !operation_ends(operation, context))
			continue;
		other = survivor(operation, channel->device);
		if (other) {
			/* Another thread's reset may have closed it since we looked. */
			atomic_compare_exchange_strong(&channel->context, &context, other);
			server_catch_up();
			continue;
		}
		if (!is_abrupt(operation))
			close_when_idle(channel);
		if (channel->context)
			give_order(channel, CHANNEL_CLOSE);
	}
}

/* The server must not be in the runtime when that is torn down. */
static void exiting(void)
{
	has_exited = true;
	for (struct channel *channel = channels_first(); channel; channel = channel->next)
		if (channel->context)
			give_order(channel, CHANNEL_CLOSE);
}

const struct mode rpc_listener = {
	.exiting = exiting,
	.on = {
		[OP_NAME] = { NULL, after_naming },
		[OP_ALIAS] = { NULL, after_naming },
		[OP_LAUNCH] = { before_launch, after_launch },
		[OP_SYNC] = { NULL, after_sync },
		[OP_SYNC_EVENT] = { NULL, after_event },
		[OP_QUERY] = { NULL, after_query },
		[OP_RUN_GRAPH] = { before_graph, after_graph },
		[OP_MEMORY] = { NULL, after_memory },
		[OP_DESTROY_STREAM] = { NULL, after_sync },
		[OP_UNLOAD] = { before_unloading, NULL },
		[OP_DESTROY_CONTEXT] = { before_ending, NULL },
		[OP_RESET] = { before_ending, NULL },
		[OP_FINALIZE] = { before_ending, NULL },
	},
};
