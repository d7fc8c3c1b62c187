#include "core/tensors.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/hash.h"
#include "base/log.h"
#include "core/memory.h"
#include "core/session.h"

enum {
	HIGHEST_RANK = 25, /* the operator library's own limit */
	MOST_DESCRIPTORS = 1 << 20,
};

/* The tensors that begin at one address. As a search key it can be a longer range. */
struct site {
	uintptr_t start;
	uintptr_t end;
	LIST_HEAD(, descriptor) tensors;
	/* All have one shape when their hashes add up to that many times the first's. */
	uint64_t count;
	uint64_t hash_sum;
};

/* A tensor, or a list of them. */
struct descriptor {
	const void *handle;
	uint64_t noted_at;
	bool is_list;
	struct site *site; /* NULL when it is empty or has no memory */
	LIST_ENTRY(descriptor) at_site;
	const void *storage;
	int64_t offset_bytes;
	uint64_t bytes; /* from its first element to the end of its last */
	uint64_t hash;	/* of the type and the dimensions */
	int64_t type;
	size_t count;
	int64_t items[]; /* the dimensions, or the handles of a list's tensors */
};

atomic_size_t tensors_placed;

/* Trees, since handles come and go by the million and a map would keep a slot for each. */
static void *descriptors, *sites;
static size_t descriptor_count;

static int compare_handles(const void *left, const void *right)
{
	const struct descriptor *a = left, *b = right;

	return (a->handle > b->handle) - (a->handle < b->handle);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct descriptor *find_descriptor(const void *handle)
{
	struct descriptor **node =
		tfind(&(struct descriptor){ .handle = handle }, &descriptors, compare_handles);

	return node ? *node : NULL;
}

static struct site *find_site(uintptr_t start, uintptr_t end)
{
	struct site **node =
		tfind(&(struct site){ .start = start, .end = end }, &sites, compare_sites);

	return node ? *node : NULL;
}

static void displace(struct descriptor *tensor)
{
	struct site *site = tensor->site;

	if (!site)
		return;
	LIST_REMOVE(tensor, at_site);
	site->count--;
	site->hash_sum -= tensor->hash;
	tensor->site = NULL;
	tensors_placed--;
	if (LIST_EMPTY(&site->tensors)) {
		tdelete(site, &sites, compare_sites);
		free(site);
	}
}

static void place(struct descriptor *tensor, const void *storage)
{
	uintptr_t start = (uintptr_t)storage + (uintptr_t)tensor->offset_bytes;
	struct site *site;

	displace(tensor);
	tensor->storage = storage;
	if (!storage || !tensor->bytes)
		return;
	site = find_site(start, start + 1);
	if (!site && (site = malloc(sizeof(*site)))) {
		*site = (struct site){ .start = start, .end = start + 1 };
		if (!tsearch(site, &sites, compare_sites)) {
			free(site);
			return;
		}
	}
	if (!site)
		return;
	LIST_INSERT_HEAD(&site->tensors, tensor, at_site);
	site->count++;
	site->hash_sum += tensor->hash;
	tensor->site = site;
	tensors_placed++;
}

void tensors_displace(uintptr_t start, uintptr_t end)
{
	for (const struct site *site; (site = find_site(start, end));)
		displace(LIST_FIRST(&site->tensors));
}

/* Leaves one that another thread has made under the same handle since the destroy began. */
static void forget(struct descriptor *descriptor, uint64_t started)
{
	if (!descriptor || descriptor->noted_at > started)
		return;
	displace(descriptor);
	tdelete(descriptor, &descriptors, compare_handles);
	descriptor_count--;
	free(descriptor);
}

/* With the lock held. During a rest, tensors are moved and destroyed unseen. */
static void forget_all_if_stale(void)
{
	static uint32_t rests;

	if (rests == session.rests)
		return;
	rests = session.rests;
	while (descriptors)
		forget(*(struct descriptor **)descriptors, UINT64_MAX);
}

static struct descriptor *add(const struct tensor_operation *operation)
{
	struct descriptor *descriptor = NULL;
	size_t item_bytes = operation->count * sizeof(descriptor->items[0]);

	if (descriptor_count < MOST_DESCRIPTORS)
		descriptor = calloc(1, sizeof(*descriptor) + item_bytes);
	if (descriptor)
		descriptor->handle = operation->handle;
	if (!descriptor || !tsearch(descriptor, &descriptors, compare_handles)) {
		log_once("no room to follow more than %d tensors at once; some shapes are missing",
			 MOST_DESCRIPTORS);
		free(descriptor);
		return NULL;
	}
	descriptor->noted_at = clock_ticks();
	descriptor->count = operation->count;
	if (item_bytes)
		memcpy(descriptor->items, operation->items, item_bytes);
	descriptor_count++;
	return descriptor;
}

static uint64_t bits_of(aclDataType type)
{
	static const uint8_t bits[] = {
#define DATA_TYPE(constant, name, size) [constant] = size,
#include "cann/data_types.def"
	};

	return (size_t)type < ARRAY_SIZE(bits) ? bits[type] : 0;
}

/* In the others, such as NZ and 5HD, elements lie in padded tiles, wherever the strides point. */
static bool is_plain(aclFormat format)
{
	enum {
		UNDEFINED = -1,
		NCHW,
		NHWC,
		ND,
		HWCN = 16,
		NDHWC = 27,
		NCDHW = 30,
		NC = 35,
		NCL = 47
	};
	static const int plain[] = { UNDEFINED, NCHW, NHWC, ND, HWCN, NDHWC, NCDHW, NC, NCL };

	for (size_t at = 0; at < ARRAY_SIZE(plain); at++)
		if ((int)format == plain[at])
			return true;
	return false;
}

/* From its offset to the end of its tiles, or 0. */
static uint64_t tiled_elements(const struct tensor_operation *operation)
{
	uint64_t elements = 1;

	if (is_plain(operation->format) || operation->stored_rank > HIGHEST_RANK)
		return 0;
	for (size_t at = 0; at < operation->stored_rank; at++)
		elements *= (uint64_t)MAX_OF(operation->stored[at], 0);
	return elements - MIN_OF(elements, (uint64_t)operation->offset);
}

/* 0 for an empty tensor, and for one whose bounds make no sense. */
static uint64_t extent_bytes(const struct tensor_operation *operation)
{
	const int64_t *dimensions = operation->items;
	uint64_t last = 0, packed = 1;

	for (size_t at = operation->count; at--;) {
		if (dimensions[at] <= 0 || (operation->strides && operation->strides[at] < 0))
			return 0;
		last += ((uint64_t)dimensions[at] - 1) *
			(operation->strides ? (uint64_t)operation->strides[at] : packed);
		packed *= (uint64_t)dimensions[at];
	}
	return ROUND_UP(MAX_OF(last + 1, tiled_elements(operation)) * bits_of(operation->type), 8) /
	       8;
}

static struct descriptor *describe(const struct tensor_operation *operation)
{
	struct descriptor *tensor = operation->count <= HIGHEST_RANK ? add(operation) : NULL;

	if (!tensor)
		return NULL;
	tensor->type = operation->type;
	tensor->hash =
		hash_word(hash_bytes(tensor->items, tensor->count * sizeof(tensor->items[0])) +
			  (uint64_t)tensor->type);
	tensor->bytes = extent_bytes(operation);
	tensor->offset_bytes =
		(int64_t)(ROUND_UP((uint64_t)operation->offset * bits_of(operation->type), 8) / 8);
	place(tensor, operation->storage);
	return tensor;
}

static struct descriptor *redescribe(struct descriptor *old, struct tensor_operation operation)
{
	int64_t dimensions[HIGHEST_RANK];

	if (!old || old->is_list)
		return NULL;
	if (!operation.count) {
		operation.items =
			memcpy(dimensions, old->items, old->count * sizeof(dimensions[0]));
		operation.count = old->count;
		operation.strides = NULL;
	}
	if (!operation.storage)
		operation.storage = old->storage;
	forget(old, UINT64_MAX);
	return describe(&operation);
}

static struct descriptor *member_of(const struct descriptor *list, size_t index)
{
	return list && list->is_list && index < list->count
		       ? find_descriptor((const void *)list->items[index])
		       : NULL;
}

static struct memory_operation bounds_of(const struct descriptor *tensor,
					 enum trace_memory_action action)
{
	struct memory_operation bounds = { .action = action, .place = PLACE_TENSOR };

	if (tensor && tensor->site) {
		bounds.address = (const void *)tensor->site->start;
		bounds.bytes = action == TRACE_ALLOCATE ? tensor->bytes : 0;
	}
	return bounds;
}

static struct memory_operation apply(const struct tensor_operation *operation, uint64_t started)
{
	struct descriptor *known = find_descriptor(operation->handle);
	struct memory_operation bounds = bounds_of(known, TRACE_FREE);

	switch (operation->step) {
	case TENSOR_DESCRIBE:
		forget(known, UINT64_MAX);
		return bounds_of(describe(operation), TRACE_ALLOCATE);
	case TENSOR_REDESCRIBE:
		return bounds_of(redescribe(known, *operation), TRACE_ALLOCATE);
	case TENSOR_LIST:
		forget(known, UINT64_MAX);
		if ((known = add(operation)))
			known->is_list = true;
		return bounds_of(NULL, TRACE_ALLOCATE);
	case TENSOR_MOVE:
	case TENSOR_MOVE_LISTED:
		if (operation->step == TENSOR_MOVE_LISTED)
			known = member_of(known, operation->count);
		if (known)
			place(known, operation->storage);
		return bounds_of(known, TRACE_ALLOCATE);
	case TENSOR_DESTROY:
		for (size_t at = 0; known && known->is_list && at < known->count; at++)
			if (member_of(known, at) != known)
				forget(member_of(known, at), started);
		forget(known, started);
		break;
	}
	return bounds;
}

struct memory_operation tensors_observe(const struct tensor_operation *operation, uint64_t started)
{
	struct memory_operation bounds =
		bounds_of(NULL, operation->step == TENSOR_DESTROY ? TRACE_FREE : TRACE_ALLOCATE);

	if (operation->handle) {
		registries_lock();
		forget_all_if_stale();
		bounds = apply(operation, started);
		registries_unlock();
	}
	return bounds;
}

/* Views of one buffer are alive together, and nothing says which of them a kernel was given. */
static const struct descriptor *only_shape_at(const struct site *site)
{
	const struct descriptor *first = LIST_FIRST(&site->tensors);

	return site->hash_sum == site->count * first->hash ? first : NULL;
}

static void append_shape(struct shapes *shapes, const struct descriptor *tensor)
{
	int64_t *values = shapes->values + shapes->value_count;

	values[0] = tensor ? tensor->type : TRACE_TENSOR_UNKNOWN;
	values[1] = tensor ? (int64_t)tensor->count : TRACE_TENSOR_UNKNOWN;
	if (tensor)
		memcpy(values + 2, tensor->items, tensor->count * sizeof(*values));
	shapes->value_count += 2 + (tensor ? (uint32_t)tensor->count : 0);
	shapes->tensor_count++;
}

void tensors_at(const uint64_t *words, size_t count, struct shapes *shapes)
{
	struct address_range range = device_address_range();

	shapes->tensor_count = shapes->value_count = 0;
	if (!tensors_placed)
		return;
	registries_lock();
	forget_all_if_stale();
	for (size_t at = 0;
	     at < count && shapes->value_count + 2 + HIGHEST_RANK <= ARRAY_SIZE(shapes->values);
	     at++) {
		const struct site *site =
			range_holds(range, words[at]) ? find_site(words[at], words[at] + 1) : NULL;

		if (site)
			append_shape(shapes, only_shape_at(site));
	}
	registries_unlock();
}

bool tensor_at(uintptr_t address, uint64_t *bytes, aclDataType *type)
{
	const struct descriptor *tensor;
	const struct site *site;

	if (!tensors_placed)
		return false;
	registries_lock();
	forget_all_if_stale();
	site = find_site(address, address + 1);
	if (site) {
		*bytes = 0;
		*type = (aclDataType)LIST_FIRST(&site->tensors)->type;
		LIST_FOREACH(tensor, &site->tensors, at_site) {
			*bytes = MAX_OF(*bytes, tensor->bytes);
			*type = tensor->type == *type ? *type : ACL_DT_UNDEFINED;
		}
	}
	registries_unlock();
	return site;
}
