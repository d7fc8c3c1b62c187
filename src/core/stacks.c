#include "core/stacks.h"

#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/map.h"
#include "cann/loader.h"
#include "cann/walks.h"
#include "core/session.h"
#include "trace/writer.h"

enum {
	OUR_DEEPEST_FRAMES = 16, /* with room for a build that inlines nothing */
	MOST_STACKS = 1 << 20,
};

typedef int unwinder(void **frames, int most);

#ifdef HAVE_LIBUNWIND
#define UNW_LOCAL_ONLY
#include <libunwind.h>
_Static_assert(__builtin_types_compatible_p(unwinder, __typeof__(unw_backtrace)),
	       "unw_backtrace has changed");
#endif

static unwinder *_Atomic unwind = backtrace;
static struct map stacks;  /* by depth and the hash of the frames */
static struct map modules; /* by the hash of the path and of the build id */

extern void __tsan_init(void) __attribute__((weak, visibility("default")));

/* Linked, libunwind would take over the host's C++ unwinding, so it is opened privately. */
static unwinder *open_libunwind(void)
{
	void *library = loader_open("libunwind.so.8", RTLD_LOCAL);
	unwinder *found = library ? (unwinder *)loader_dlsym()(library, "unw_backtrace") : NULL;

	if (!found)
		log_once("%s; stacks come from the C library, which is much slower", dlerror());
	return found ?: backtrace;
}

/* libunwind locks a mutex as late as it can in a thread's exit, which crashes ThreadSanitizer. */
void stacks_prepare(void)
{
	if (!__tsan_init)
		unwind = open_libunwind();
}

struct module_search {
	uintptr_t address;
	uintptr_t bias;
	char path[PATH_MAX];
	struct trace_module record;
};

static void read_build_id(struct trace_module *record, const uint8_t *notes,
			  const ElfW(Phdr) * segment)
{
	size_t align = segment->p_align == 8 ? 8 : 4;

	for (size_t at = 0, next; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz; at = next) {
		const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
		size_t body = ROUND_UP(at + sizeof(*note) + note->n_namesz, align);

		next = ROUND_UP(body + note->n_descsz, align);
		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof("GNU") &&
		    note->n_descsz <= sizeof(record->build_id) && next <= segment->p_memsz) {
			record->build_id_bytes = note->n_descsz;
			memcpy(record->build_id, notes + body, note->n_descsz);
		}
	}
}

static int find_module(struct dl_phdr_info *info, size_t size, void *data)
{
	struct module_search *search = data;

	(void)size;
	if (!loader_holds(info, search->address))
		return false;
	for (int at = 0; at < info->dlpi_phnum; at++)
		if (info->dlpi_phdr[at].p_type == PT_NOTE)
			read_build_id(
				&search->record,
				(const uint8_t *)(info->dlpi_addr + info->dlpi_phdr[at].p_vaddr),
				&info->dlpi_phdr[at]);
	search->bias = info->dlpi_addr;
	if (!realpath(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", search->path))
		strncpy(search->path, info->dlpi_name, sizeof(search->path) - 1);
	return true;
}

static uint32_t module_id(struct module_search *module)
{
	static uint32_t defined;
	size_t length = strlen(module->path);
	uint64_t key = hash_bytes(module->path, length) | 1;
	uint64_t subkey = hash_bytes(module->record.build_id, module->record.build_id_bytes);
	uint32_t id;

	registries_lock();
	id = (uint32_t)map_get(&modules, key, subkey);
	module->record.id = defined + 1;
	if (!id && defined < UINT16_MAX &&
	    trace_define(TRACE_MODULE, &module->record, sizeof(module->record), module->path,
			 length + 1))
		map_put(&modules, key, subkey, id = ++defined);
	registries_unlock();
	return id;
}

static uint64_t describe_frame(const void *address)
{
	struct module_search module = { .address = (uintptr_t)address };
	uint32_t id = walk_objects(find_module, &module) ? module_id(&module) : 0;

	return TRACE_FRAME(id, TRACE_FRAME_ADDRESS(module.address - module.bias));
}

static uint32_t define_stack(void *const *addresses, int depth, uint64_t hash)
{
	static _Atomic uint32_t defined;
	uint64_t frames[TRACE_DEEPEST_STACK];
	struct trace_stack record = { 0 };
	size_t count = 0;
	int at = 0;

	if (defined >= MOST_STACKS) {
		log_once("more than %d distinct stacks; further ones are not recorded",
			 MOST_STACKS);
		return 0;
	}
	/* A sanitizer's wrapper of the unwinder may come before our frames. */
	for (int frame = 0; frame < MIN_OF(depth, (int)OUR_DEEPEST_FRAMES); frame++)
		if (loader_is_ours(addresses[frame]))
			at = frame + 1;
		else if (at)
			break;
	while (at < depth && count < ARRAY_SIZE(frames))
		frames[count++] = describe_frame(addresses[at++]);

	registries_lock();
	record.id = (uint32_t)map_get(&stacks, (uint64_t)depth, hash);
	if (!record.id) {
		record.id = defined + 1;
		if (trace_define(TRACE_STACK, &record, sizeof(record), frames,
				 count * sizeof(frames[0])))
			map_put(&stacks, (uint64_t)depth, hash, ++defined);
		else
			record.id = 0;
	}
	registries_unlock();
	return record.id;
}

uint32_t stack_capture(void)
{
	void *addresses[OUR_DEEPEST_FRAMES + TRACE_DEEPEST_STACK];
	uint64_t hash;
	uint32_t id;
	int depth;

	walk_begin();
	depth = unwind(addresses, ARRAY_SIZE(addresses));
	walk_end();
	if (depth <= 0)
		return 0;
	hash = hash_bytes(addresses, (size_t)depth * sizeof(addresses[0]));
	id = (uint32_t)map_get(&stacks, (uint64_t)depth, hash);
	return id ? id : define_stack(addresses, depth, hash);
}
