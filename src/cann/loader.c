#include "cann/loader.h"

#include <limits.h>
#include <stdatomic.h>
#include <stddef.h>

#include "cann/walks.h"

/* The oldest version of each architecture's libdl, which every later glibc still has. */
#if defined(__x86_64__)
#define LIBDL_VERSION "GLIBC_2.2.5"
#else
#define LIBDL_VERSION "GLIBC_2.17"
#endif

/* On first use, since sanitizers and allocators call dlsym before any constructor has run. */
UNSANITIZED static void *libdl_function(void *_Atomic *cache, const char *name)
{
	if (!*cache)
		*cache = dlvsym(RTLD_NEXT, name, LIBDL_VERSION);
	return *cache;
}

UNSANITIZED dlsym_function *loader_dlsym(void)
{
	static void *_Atomic real;

	return (dlsym_function *)libdl_function(&real, "dlsym");
}

int loader_dladdr(const void *address, Dl_info *info)
{
	static void *_Atomic real;

	return ((__typeof__(dladdr) *)libdl_function(&real, "dladdr"))(address, info);
}

struct search {
	uintptr_t address;
	unsigned position;
	struct loaded_object *object;
};

bool loader_holds(const struct dl_phdr_info *object, uintptr_t address)
{
	for (int at = 0; at < object->dlpi_phnum; at++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[at];

		if (segment->p_type == PT_LOAD &&
		    address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;

	(void)size;
	search->object->path = info->dlpi_name;
	if (search->object->position == search->position || loader_holds(info, search->address))
		return true;
	search->object->position++;
	return false;
}

bool loader_object_of(const void *address, struct loaded_object *object)
{
	object->position = 0;
	return walk_objects(visit, &(struct search){ (uintptr_t)address, UINT_MAX, object });
}

bool loader_object_at(unsigned position, struct loaded_object *object)
{
	object->position = 0;
	return walk_objects(visit, &(struct search){ 0, position, object });
}

/* How many objects after ours the address lies; negative too when it lies in none. */
static int distance_from_us(const void *address)
{
	struct loaded_object us, it;

	if (!loader_object_of((const void *)visit, &us) || !loader_object_of(address, &it))
		return -1;
	return (int)it.position - (int)us.position;
}

bool loader_is_ours(const void *address)
{
	return distance_from_us(address) == 0;
}

bool loader_is_after_us(const void *address)
{
	return distance_from_us(address) > 0;
}

void *loader_open(const char *path, int flags)
{
	void *handle;

	walk_begin();
	handle = dlopen(path, RTLD_LAZY | flags);
	walk_end();
	return handle;
}

void *loader_symbol_in(const struct loaded_object *object, const char *name)
{
	void *handle = *object->path ? loader_open(object->path, RTLD_NOLOAD) : NULL;
	void *symbol = handle ? loader_dlsym()(handle, name) : NULL;

	if (handle) {
		walk_begin();
		dlclose(handle);
		walk_end();
	}
	return symbol;
}

void loader_pin(const void *address)
{
	struct loaded_object object;

	if (loader_object_of(address, &object) && *object.path)
		loader_open(object.path, RTLD_NOLOAD);
}

static int read_generation(struct dl_phdr_info *info, size_t size, void *generation)
{
	(void)size;
	*(uint64_t *)generation = info->dlpi_adds + 1;
	return true;
}

uint64_t loader_generation(void)
{
	uint64_t generation = 1;

	walk_objects(read_generation, &generation);
	return generation;
}
