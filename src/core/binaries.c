#include "core/binaries.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "core/session.h"
#include "core/symbols.h"
#include "trace/writer.h"

/* The runtime copies an object up to this size, which proves that its length is true. */
#define LARGEST_BINARY INT32_MAX

static struct map binaries; /* by size and hash */
static struct map by_name;  /* by owner and the hash of the name */
static struct map by_key;   /* by binary and tiling key */

/* Kernels without a binary are kept apart by their role. */
static uint64_t owner(const struct binary *binary, enum trace_kernel_role role)
{
	return binary ? (uintptr_t)binary : 1 + (uint64_t)role;
}

static struct kernel *add_kernel(const struct binary *binary, const char *name, size_t length,
				 enum trace_kernel_role role)
{
	struct kernel *kernel = calloc(1, sizeof(*kernel) + length + 1);

	if (!kernel)
		return NULL;
	kernel->binary = binary;
	kernel->role = (uint8_t)role;
	memcpy(kernel->name, name, length);
	if (map_put(&by_name, owner(binary, role), hash_bytes(name, length), (uintptr_t)kernel))
		return kernel;
	free(kernel);
	return NULL;
}

static struct kernel *find_kernel(const struct binary *binary, const char *name, size_t length,
				  enum trace_kernel_role role)
{
	return (struct kernel *)map_get(&by_name, owner(binary, role), hash_bytes(name, length));
}

struct kernel *kernel_named(const struct binary *binary, const char *name,
			    enum trace_kernel_role role)
{
	size_t length = strnlen(name, TRACE_LONGEST_NAME - 1);
	struct kernel *kernel = find_kernel(binary, name, length, role);

	if (kernel)
		return kernel;
	registries_lock();
	kernel = find_kernel(binary, name, length, role);
	if (!kernel)
		kernel = add_kernel(binary, name, length, role);
	registries_unlock();
	return kernel;
}

struct kernel *kernel_keyed(const struct binary *binary, uint64_t tiling_key)
{
	return (struct kernel *)map_get(&by_key, (uintptr_t)binary, tiling_key);
}

static void add_symbol(struct binary *binary, const char *name, uint64_t tiling_key)
{
	size_t length = strlen(name);
	struct kernel *kernel;

	if (find_kernel(binary, name, length, TRACE_ROLE_PROGRAM))
		return;
	kernel = add_kernel(binary, name, length, TRACE_ROLE_PROGRAM);
	if (!kernel)
		return;
	kernel->tiling_key = tiling_key;
	kernel->has_tiling_key = true;
	if (!kernel_keyed(binary, tiling_key))
		map_put(&by_key, (uintptr_t)binary, tiling_key, (uintptr_t)kernel);
	if (!binary->first_kernel)
		binary->first_kernel = kernel;
}

static struct binary *add_binary(struct trace_binary *record, const void *data, const char *path)
{
	static uint32_t defined;
	struct binary *binary = calloc(1, sizeof(*binary));

	if (!binary || !map_put(&binaries, record->bytes, record->hash, (uintptr_t)binary)) {
		free(binary);
		return NULL;
	}
	record->id = defined + 1;
	if (trace_define(TRACE_BINARY, record, sizeof(*record), path, strlen(path) + 1))
		binary->id = ++defined;
	binary->link_offset = symbols_list(data, record->bytes, add_symbol, binary);
	return binary;
}

struct binary *binary_from_data(const void *data, uint64_t bytes, const char *path)
{
	struct trace_binary record = { .bytes = bytes };
	struct binary *binary;

	if (!data || !bytes || bytes > LARGEST_BINARY)
		return NULL;
	record.hash = hash_bytes(data, bytes);

	registries_lock();
	binary = (struct binary *)map_get(&binaries, bytes, record.hash);
	if (!binary)
		binary = add_binary(&record, data, path);
	registries_unlock();
	return binary;
}

struct binary *binary_from_file(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct binary *binary = NULL;
	void *data = MAP_FAILED;
	char absolute[PATH_MAX];
	struct stat status;

	if (file < 0)
		return NULL;
	if (!fstat(file, &status))
		data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	close(file);
	if (data != MAP_FAILED) {
		binary = binary_from_data(data, (uint64_t)status.st_size,
					  realpath(path, absolute) ? absolute : path);
		munmap(data, (size_t)status.st_size);
	}
	return binary;
}

static struct map kernels_by_id;

struct kernel *kernel_with_id(uint32_t id)
{
	return (struct kernel *)map_get(&kernels_by_id, id, 0);
}

uint32_t kernel_define(struct kernel *kernel)
{
	static uint32_t defined;
	struct trace_kernel record = {
		.tiling_key = kernel->tiling_key,
		.has_tiling_key = kernel->has_tiling_key,
		.binary = kernel->binary ? kernel->binary->id : 0,
		.role = kernel->role,
	};

	registries_lock();
	record.id = defined + 1;
	if (!kernel->id && trace_define(TRACE_KERNEL, &record, sizeof(record), kernel->name,
					strlen(kernel->name) + 1)) {
		kernel->id = ++defined;
		map_put(&kernels_by_id, defined, 0, (uintptr_t)kernel);
	}
	registries_unlock();
	return kernel->id;
}
