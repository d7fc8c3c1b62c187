#include "core/signature.h"

#include <string.h>

#include "core/arguments.h"
#include "core/scope.h"
#include "core/session.h"
#include "trace/writer.h"

enum {
	SEEN_WORDS = SEEN_ARGUMENT_BYTES / sizeof(uint64_t),
	/* Of all kernels together, not counting each one's first. */
	MOST_DESCRIBED = 1 << 16,
};

static struct map described; /* by kernel and signature */

/* These slots point into the runtime's own pool, which is not among the addresses that we saw. */
static void mask_patches(uint64_t *words, size_t size, const struct patch_list *patches)
{
	const uint64_t address = SOME_ADDRESS;

	for (size_t at = 0; at < patches->count; at++) {
		size_t offset = patches->pairs[2 * at];

		if (offset < size)
			memcpy((uint8_t *)words + offset, &address,
			       MIN_OF(size - offset, sizeof(address)));
	}
}

static void define(const struct kernel *kernel, uint32_t signature, uint64_t *words, size_t size)
{
	struct trace_signature record = {
		.kernel = kernel->id,
		.signature = signature,
		.argument_bytes = (uint32_t)size,
		.word_count = (uint32_t)MIN_OF(ROUND_UP(size, sizeof(*words)) / sizeof(*words),
					       (size_t)TRACE_SHOWN_ARGUMENT_WORDS),
	};

	for (uint32_t at = 0; at < record.word_count; at++)
		if (masked_word((uint8_t *)words, at, device_address_range()) == SOME_ADDRESS) {
			record.address_words |= UINT32_C(1) << at;
			words[at] = 0;
		}
	trace_define(TRACE_SIGNATURE, &record, sizeof(record), words,
		     record.word_count * sizeof(*words));
}

bool signature_is_described(const struct kernel *kernel, uint32_t signature)
{
	return signature == kernel->first_signature ||
	       (kernel->signature_count >= TRACE_SIGNATURES_PER_KERNEL &&
		kernel->counted_in == cases_begun) ||
	       map_get(&described, (uintptr_t)kernel, signature);
}

static void define_shapes(const struct kernel *kernel, uint32_t signature,
			  const struct shapes *shapes)
{
	struct trace_shapes record = { .kernel = kernel->id,
				       .signature = signature,
				       .tensor_count = shapes->tensor_count };

	if (shapes->tensor_count)
		trace_define(TRACE_SHAPES, &record, sizeof(record), shapes->values,
			     shapes->value_count * sizeof(shapes->values[0]));
}

static void describe(struct kernel *kernel, uint32_t signature, uint64_t *words, size_t size,
		     const struct shapes *shapes)
{
	registries_lock();
	if (!signature_is_described(kernel, signature)) {
		define(kernel, signature, words, size);
		define_shapes(kernel, signature, shapes);
		if (atomic_exchange(&kernel->counted_in, cases_begun) != cases_begun)
			kernel->signature_count = 0;
		kernel->signature_count++;
		if (!kernel->first_signature)
			kernel->first_signature = signature;
		else if (described.used >= MOST_DESCRIBED ||
			 !map_put(&described, (uintptr_t)kernel, signature, 1))
			kernel->signature_count = TRACE_SIGNATURES_PER_KERNEL;
	}
	registries_unlock();
}

uint32_t signature_in_full(struct kernel *kernel, const struct launch *launch)
{
	uint64_t words[SEEN_WORDS + 1];
	size_t size = arguments_read(kernel, launch, (uint8_t *)words),
	       seen = MIN_OF(size, (size_t)SEEN_ARGUMENT_BYTES);
	struct shapes shapes;
	uint32_t signature;

	if (!size)
		return 0;
	memset((uint8_t *)words + seen, 0, sizeof(words[0]));
	mask_patches(words, seen, &launch->arguments.patches[0]);
	mask_patches(words, seen, &launch->arguments.patches[1]);
	signature = signature_of_words((uint8_t *)words,
				       ROUND_UP(seen, sizeof(words[0])) / sizeof(words[0]), size);
	tensors_at(words, seen / sizeof(words[0]), &shapes);
	if (shapes.tensor_count)
		signature = (uint32_t)hash_word(
				    signature ^
				    hash_bytes(shapes.values,
					       shapes.value_count * sizeof(shapes.values[0])))
				    ?: 1;
	if (kernel->id && !signature_is_described(kernel, signature))
		describe(kernel, signature, words, size, &shapes);
	return signature;
}
