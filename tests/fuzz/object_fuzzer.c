/* Feeds any bytes to both object readers, and looks at all that they give back. */
#include <stdlib.h>
#include <string.h>

#include "core/symbols.h"
#include "object/object.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void check_kernel(const struct object *object, const struct object_kernel *kernel)
{
	require(object_find(object, kernel->name) == kernel);
	require(!kernel->keyed || object_find_key(object, kernel->tiling_key));
	for (size_t i = 0; i < kernel->symbol_count; i++) {
		const struct kernel_symbol *symbol = &kernel->symbols[i];

		require(strlen(symbol->name) >= strlen(kernel->name));
		hash_bytes(symbol->records.bytes ? symbol->records.bytes : (const uint8_t *)"",
			   symbol->records.size);
	}
}

static void check_symbol(struct binary *binary, const char *name, uint64_t tiling_key)
{
	(void)binary, (void)tiling_key;
	require(strlen(name) < KERNEL_NAME_SIZE);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct object object;

	symbols_list(bytes, size, check_symbol, NULL);
	if (!object_read(&object, bytes, size))
		require(object.problem_count == 1 && !object.kernel_count && !object.loadable);
	require(object.loadable || object.problems[0][0]);
	for (size_t i = 0; i < object.kernel_count; i++)
		check_kernel(&object, &object.kernels[i]);
	object_release(&object);
	return 0;
}
