/*
 * mstx, CANN's annotation library. Each client asks one tool to fill in its tables of functions, so
 * we let the tool that it would have found go first, and pass every call on to what that stored.
 */
#include "mstx.h"

#include "cann/loader.h"
#include "core/record.h"
#include "core/scope.h"
#include "core/steps.h"
#include "core/streams.h"
#include "core/window.h"
#include "preload/preload.h"

typedef void any_function(void);
typedef int table_getter(int module, any_function ****table, unsigned *size);

__attribute__((visibility("default"))) int InitInjectionMstx(table_getter *getter);

struct address_span {
	uint32_t device;
	const void *start;
	uint64_t bytes;
};

struct heap_description {
	int usage;
	int type;
	const struct address_span *span;
};

struct region_batch {
	void *heap;
	int type;
	size_t count;
	const struct address_span *spans;
	const void **handles_out;
};

struct region_references {
	size_t count;
	const struct {
		int kind;
		const void *pointer_or_handle;
	} * each;
};

static struct {
	void (*mark)(const char *, aclrtStream);
	uint64_t (*start)(const char *, aclrtStream);
	void (*end)(uint64_t);
	void *(*create_domain)(const char *);
	void (*destroy_domain)(void *);
	void (*domain_mark)(void *, const char *, aclrtStream);
	uint64_t (*domain_start)(void *, const char *, aclrtStream);
	void (*domain_end)(void *, uint64_t);
	const void *(*register_heap)(void *, const struct heap_description *);
	void (*unregister_heap)(void *, const void *);
	void (*register_regions)(void *, const struct region_batch *);
	void (*unregister_regions)(void *, const struct region_references *);
} theirs;

static struct map domains; /* handle to label */

static struct label *domain_name(const void *domain)
{
	return (struct label *)map_get(&domains, (uintptr_t)domain, 0);
}

/* Annotations do not start a run: that is left to the first runtime call. */
static bool enter(struct call *call, enum api api, aclrtStream stream)
{
	if (!preload_is_recording() || !call_enter(call, api))
		return false;
	window_follow(call->thread);
	if (call->thread->cursor.muted) {
		call_guard(call->thread, false);
		return false;
	}
	call->start = call->end = clock_ticks();
	call->result = 0;
	call->saved_errno = *call->thread->errno_at;
	call->stream = stream ? stream_find(call->thread, stream) : NULL;
	return true;
}

static void annotate(enum api api, enum trace_annotation_action action, const void *domain,
		     struct label *name, aclrtStream stream, uint64_t range_id)
{
	struct call call;

	if (!enter(&call, api, stream))
		return;
	record_annotation(&call,
			  &(struct trace_annotation){ .action = action,
						      .name = label_id(name),
						      .domain = label_id(domain_name(domain)),
						      .range_id = range_id });
	call_leave(&call);
}

static void describe_memory(enum api api, enum trace_memory_action action, enum trace_place place,
			    const void *start, uint64_t bytes)
{
	struct operation operation = {
		.kind = OP_POOL, .memory = { action, place, .address = start, .bytes = bytes }
	};
	struct call call;

	if (!enter(&call, api, NULL))
		return;
	call_before(&call, &operation);
	call_after(&call, &operation);
}

/* The other tool's id is kept where it gave one, so that it knows the range again at its end. */
static uint64_t start_range(enum api api, void *domain, const char *text, aclrtStream stream,
			    uint64_t id)
{
	static _Atomic uint64_t own_ids = UINT64_C(1) << 62;
	/* Each step has a new name, and an idle job must not use them all up. */
	struct label *name =
		steps_note_range(text) && is_at_rest(session.watching) ? NULL : label_of(text);

	id = id ? id : ++own_ids;
	scope_open_range(domain_name(domain), id, name);
	annotate(api, TRACE_RANGE_START, domain, name, stream, id);
	return id;
}

static void end_range(enum api api, void *domain, uint64_t id)
{
	annotate(api, TRACE_RANGE_END, domain, scope_close_range(domain_name(domain), id), NULL,
		 id);
}

static uint64_t their_id(uint64_t id)
{
	return id >> 62 == 1 ? 0 : id;
}

/* A domain that the other tool declined to make has our label as its handle. */
static void *their_domain(void *domain)
{
	return domain == domain_name(domain) ? NULL : domain;
}

#define FORWARD(function, ...) (theirs.function ? theirs.function(__VA_ARGS__) : 0)
#define TELL(function, ...) (theirs.function ? theirs.function(__VA_ARGS__) : (void)0)

static void mark(const char *text, aclrtStream stream)
{
	TELL(mark, text, stream);
	annotate(API_mstxMarkA, TRACE_MARK, NULL, label_of(text), stream, 0);
}

static uint64_t start(const char *text, aclrtStream stream)
{
	return start_range(API_mstxRangeStartA, NULL, text, stream, FORWARD(start, text, stream));
}

static void end(uint64_t id)
{
	end_range(API_mstxRangeEnd, NULL, id);
	TELL(end, their_id(id));
}

static void *create_domain(const char *text)
{
	struct label *name = label_of(text);
	void *domain = FORWARD(create_domain, text) ?: name;

	registries_lock();
	map_put(&domains, (uintptr_t)domain, 0, (uintptr_t)name);
	registries_unlock();
	annotate(API_mstxDomainCreateA, TRACE_DOMAIN_CREATE, domain, name, NULL, 0);
	return domain;
}

static void destroy_domain(void *domain)
{
	annotate(API_mstxDomainDestroy, TRACE_DOMAIN_DESTROY, domain, domain_name(domain), NULL, 0);
	TELL(destroy_domain, their_domain(domain));
}

static void domain_mark(void *domain, const char *text, aclrtStream stream)
{
	TELL(domain_mark, their_domain(domain), text, stream);
	annotate(API_mstxDomainMarkA, TRACE_MARK, domain, label_of(text), stream, 0);
}

static uint64_t domain_start(void *domain, const char *text, aclrtStream stream)
{
	return start_range(API_mstxDomainRangeStartA, domain, text, stream,
			   FORWARD(domain_start, their_domain(domain), text, stream));
}

static void domain_end(void *domain, uint64_t id)
{
	end_range(API_mstxDomainRangeEnd, domain, id);
	TELL(domain_end, their_domain(domain), their_id(id));
}

/* With no other tool, the handle of a heap or a region is its address. */
static const void *register_heap(void *domain, const struct heap_description *heap)
{
	const struct address_span *span = heap && !heap->type ? heap->span : NULL;

	if (span)
		describe_memory(API_mstxMemHeapRegister, TRACE_ALLOCATE, PLACE_HEAP, span->start,
				span->bytes);
	if (theirs.register_heap)
		return theirs.register_heap(their_domain(domain), heap);
	return span ? span->start : NULL;
}

static void unregister_heap(void *domain, const void *heap)
{
	describe_memory(API_mstxMemHeapUnregister, TRACE_FREE, PLACE_HEAP,
			theirs.register_heap ? NULL : heap, 0);
	TELL(unregister_heap, their_domain(domain), heap);
}

static void register_regions(void *domain, const struct region_batch *batch)
{
	for (size_t at = 0; batch && !batch->type && batch->spans && at < batch->count; at++) {
		const struct address_span *span = &batch->spans[at];

		describe_memory(API_mstxMemRegionsRegister, TRACE_ALLOCATE, PLACE_REGION,
				span->start, span->bytes);
		if (batch->handles_out && !theirs.register_regions)
			batch->handles_out[at] = span->start;
	}
	TELL(register_regions, their_domain(domain), batch);
}

static void unregister_regions(void *domain, const struct region_references *batch)
{
	for (size_t at = 0; batch && batch->each && at < batch->count; at++) {
		bool their_handle = batch->each[at].kind && theirs.register_regions;

		describe_memory(API_mstxMemRegionsUnregister, TRACE_FREE, PLACE_REGION,
				their_handle ? NULL : batch->each[at].pointer_or_handle, 0);
	}
	TELL(unregister_regions, their_domain(domain), batch);
}

enum {
	CORE = 1,
	DOMAIN,
	MEMORY
};

#define SLOT(module, index, name)                                                  \
	{                                                                          \
		module, index, (any_function *)name, (any_function **)&theirs.name \
	}

static const struct slot {
	int module;
	unsigned index;
	any_function *ours;
	any_function **theirs;
} slots[] = {
	SLOT(CORE, 1, mark),
	SLOT(CORE, 2, start),
	SLOT(CORE, 3, end),
	SLOT(DOMAIN, 1, create_domain),
	SLOT(DOMAIN, 2, destroy_domain),
	SLOT(DOMAIN, 3, domain_mark),
	SLOT(DOMAIN, 4, domain_start),
	SLOT(DOMAIN, 5, domain_end),
	SLOT(MEMORY, 1, register_heap),
	SLOT(MEMORY, 2, unregister_heap),
	SLOT(MEMORY, 3, register_regions),
	SLOT(MEMORY, 4, unregister_regions),
};

static __typeof__(InitInjectionMstx) *_Atomic other_tool;

/* Older clients have shorter tables, and fewer of them. */
static any_function **place_of(table_getter *getter, const struct slot *slot)
{
	any_function ***table = NULL;
	unsigned size = 0;

	return !getter(slot->module, &table, &size) && table && slot->index < size
		       ? table[slot->index]
		       : NULL;
}

int InitInjectionMstx(table_getter *getter)
{
	static __thread bool in_other_tool;
	__typeof__(InitInjectionMstx) *other = other_tool;
	any_function **places[ARRAY_SIZE(slots)];
	bool listening;

	if (!getter)
		return 1;
	if (!other || in_other_tool)
		other = (__typeof__(other))loader_dlsym()(RTLD_NEXT, MSTX_ENTRY);
	dlerror();
	/*
	 * A tool that comes before us may pass the request down the chain. We take our turn after
	 * it.
	 */
	if (in_other_tool)
		return other && other != other_tool ? other(getter) : 0;

	for (size_t at = 0; at < ARRAY_SIZE(slots); at++)
		if ((places[at] = place_of(getter, &slots[at])))
			*places[at] = NULL;
	in_other_tool = true;
	listening = other && !other(getter);
	in_other_tool = false;
	for (size_t at = 0; at < ARRAY_SIZE(slots); at++) {
		if (places[at] && listening)
			*slots[at].theirs = *places[at];
		if (places[at])
			*places[at] = slots[at].ours;
	}
	return 0;
}

void *mstx_look_up(void *handle, const char *name)
{
	void *found = loader_dlsym()(handle, name);
	struct loaded_object caller;

	if (!found)
		return NULL;
	/* We hide a tool that only the client's own scope has. */
	if (loader_is_ours(found) && loader_object_of(__builtin_return_address(0), &caller))
		found = loader_symbol_in(&caller, name);
	if (found && !loader_is_ours(found))
		other_tool = (__typeof__(InitInjectionMstx) *)found;
	dlerror();
	return (void *)InitInjectionMstx;
}
