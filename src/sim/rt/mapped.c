/*
 * Host memory that the program registers. To map it, its pages move into the file of device memory,
 * where both sides then see them, and they move back at the end.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/rt/allocation.h"

enum {
	MAPPED = 0x2,
	IO_MEMORY = 0x4,
	READ_ONLY = 0x8,
	PINNED = 0x10000000,
	ENGINE_TYPES = 10,
};

struct registration {
	struct range host;
	LIST_ENTRY(registration) link;
	uint64_t view; /* the device's address of its first page; 0 if it is only pinned */
};

static struct range_set by_address;
static LIST_HEAD(, registration) registrations;

static struct registration *registration_at(uint64_t address)
{
	return (struct registration *)range_set_find(&by_address, address, address + 1);
}

bool is_registered(uint64_t address, uint64_t bytes)
{
	const struct registration *registration = registration_at(address);

	return registration && bytes <= registration->host.end - address;
}

static struct range pages_of(const struct registration *registration)
{
	uint64_t page = (uint64_t)getpagesize();

	return (struct range){ registration->host.start / page * page,
			       ROUND_UP(registration->host.end, page) };
}

static void take_pages_back(const struct registration *registration)
{
	struct range pages = pages_of(registration);
	size_t bytes = pages.end - pages.start;
	void *copy = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (copy != MAP_FAILED)
		mremap(memcpy(copy, (void *)pages.start, bytes), bytes, bytes,
		       MREMAP_MAYMOVE | MREMAP_FIXED, pages.start);
}

/* Or the child would write to the parent's memory. */
static void after_fork_in_child(void)
{
	const struct registration *registration;

	LIST_FOREACH(registration, &registrations, link)
		if (registration->view)
			take_pages_back(registration);
}

static void forget(struct registration *registration)
{
	range_set_remove(&by_address, &registration->host);
	LIST_REMOVE(registration, link);
	free(registration);
}

void release_host_view(uint64_t address)
{
	struct registration *registration = LIST_FIRST(&registrations);

	while (registration && registration->view != address)
		registration = LIST_NEXT(registration, link);
	if (!registration)
		return;
	take_pages_back(registration);
	forget(registration);
}

static void unregister(struct registration *registration)
{
	if (registration->view)
		block_free(block_at(registration->view));
	else
		forget(registration);
}

void unregister_within(struct range host)
{
	for (struct range *found; (found = range_set_find(&by_address, host.start, host.end));)
		unregister((struct registration *)found);
}

static int map(struct registration *registration, struct device *device)
{
	static bool watches_forks;
	struct range pages = pages_of(registration);
	uint64_t bytes = pages.end - pages.start, view;
	bool moved;

	REQUIRE_FEATURE(HAS_MAPPED_MEMORY);
	REQUIRE(registration->host.start % SMALL_PAGE == 0);
	TRY(block_new((struct block){ .kind = BLOCK_HOST_VIEW, device, .page_bytes = SMALL_PAGE },
		      bytes, NULL, &view));
	moved = memory_write(view, (void *)pages.start, bytes) &&
		(is_broken(BROKEN_MAPPING) ||
		 mmap((void *)pages.start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		      device_memory.file, (off_t)memory_run(view, 1).offset) != MAP_FAILED);
	if (!moved) {
		runtime_block_free(view);
		return ACL_ERROR_RT_PARAM_INVALID;
	}
	registration->view = view;
	if (!watches_forks)
		watches_forks = !pthread_atfork(NULL, NULL, after_fork_in_child);
	return 0;
}

rtError_t sim_rtHostRegisterV2(void *pointer, uint64_t bytes, uint32_t flags)
{
	struct range host = { (uintptr_t)pointer, (uintptr_t)pointer + bytes };
	struct registration *registration;
	struct device *device;
	int result;

	REQUIRE(pointer && host.end > host.start && !is_device_address(host.start));
	REQUIRE(flags && !(flags & ~(MAPPED | IO_MEMORY | READ_ONLY | PINNED)));
	TRY(current_device(&device));
	REQUIRE_OR(!range_set_find(&by_address, host.start, host.end),
		   ACL_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
	if (flags & (IO_MEMORY | READ_ONLY))
		return not_modelled("mapping I/O memory, or memory to be read only,");
	registration = calloc(1, sizeof(*registration));
	REQUIRE_MEMORY(registration);
	registration->host = host;
	LIST_INSERT_HEAD(&registrations, registration, link);
	result = range_set_add(&by_address, &registration->host) ? 0
								 : ACL_ERROR_RT_MEMORY_ALLOCATION;
	if (!result && (flags & MAPPED))
		result = map(registration, device);
	if (result)
		forget(registration);
	return result;
}

rtError_t sim_rtHostGetDevicePointer(void *pointer, void **address, uint32_t flags)
{
	const struct registration *registration = registration_at((uintptr_t)pointer);

	REQUIRE(address && !flags);
	TRY(current_context(&(struct context *){ NULL }));
	REQUIRE(registration && registration->view);
	*address = (void *)(registration->view + (uintptr_t)pointer - pages_of(registration).start);
	return 0;
}

rtError_t sim_rtsHostRegister(void *pointer, uint64_t bytes, rtHostRegisterType type,
			      void **address)
{
	REQUIRE_OR(!(type & ~(IO_MEMORY | READ_ONLY)), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
	REQUIRE(address);
	TRY(sim_rtHostRegisterV2(pointer, bytes, MAPPED | (uint32_t)type));
	return sim_rtHostGetDevicePointer(pointer, address, 0);
}

rtError_t sim_rtsHostUnregister(void *pointer)
{
	struct registration *registration = registration_at((uintptr_t)pointer);

	REQUIRE(pointer);
	TRY(current_context(&(struct context *){ NULL }));
	REQUIRE_OR(registration && registration->host.start == (uintptr_t)pointer,
		   ACL_ERROR_HOST_MEMORY_NOT_REGISTERED);
	unregister(registration);
	return 0;
}

rtError_t sim_rtHostMemMapCapabilities(uint32_t id, rtHacType engine, rtHostMemMapCapability *can)
{
	REQUIRE(can && engine >= 0 && engine < ENGINE_TYPES);
	TRY(check_device_id(id));
	TRY(current_context(&(struct context *){ NULL }));
	*can = chip_has(HAS_MAPPED_MEMORY);
	return 0;
}
