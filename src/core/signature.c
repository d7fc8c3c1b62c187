#include "core/signature.h"

#include <stdlib.h>
#include <string.h>

#include "cann/calls.h"
#include "core/builders.h"
#include "core/memory.h"
#include "core/session.h"
#include "trace/writer.h"

/* Stands for any device address, and so differs from a null pointer. */
#define SOME_ADDRESS UINT64_C(0xadd2e55add2e55ad)

enum {
	SEEN_WORDS = SEEN_ARGUMENT_BYTES / sizeof(uint64_t),
	/* Of all kernels together, not counting each one's first. */
	MOST_DESCRIBED = 1 << 16,
};

struct parameters {
	size_t count;
	struct {
		size_t offset;
		size_t size;
	} each[];
};

static struct map described; /* by kernel and signature */

/* The runtime has just packed these arguments, so it has the layout and will not refuse. */
static const struct parameters *parameters_of(struct kernel *kernel, const void *function)
{
	struct parameters *parameters = kernel->parameters, *none = NULL;
	size_t count;

	if (parameters || session.runtime_inherited || cann_parameter_count(function, &count))
		return parameters;
	parameters = malloc(sizeof(*parameters) + count * sizeof(parameters->each[0]));
	if (!parameters)
		return NULL;
	parameters->count = 0;
	for (size_t at = 0; at < count; at++)
		if (!cann_parameter(function, at, &parameters->each[at].offset,
				    &parameters->each[at].size) &&
		    parameters->count == at)
			parameters->count++;
	if (!atomic_compare_exchange_strong(&kernel->parameters, &none, parameters))
		free(parameters);
	return kernel->parameters;
}

static size_t pack_array(const struct parameters *parameters, void *const *values, uint8_t *bytes)
{
	size_t size = 0;

	for (size_t at = 0; parameters && at < parameters->count; at++) {
		size_t offset = parameters->each[at].offset,
		       end = offset + parameters->each[at].size;

		if (end > SEEN_ARGUMENT_BYTES)
			break;
		if (offset > size)
			memset(bytes + size, 0, offset - size);
		memcpy(bytes + offset, values[at], end - offset);
		size = MAX_OF(size, end);
	}
	return size;
}

static size_t gather(struct kernel *kernel, const struct launch *launch, uint8_t *bytes)
{
	const struct arguments *arguments = &launch->arguments;

	if (arguments->form == ARGUMENTS_BUILT)
		return builder_read(arguments->at, bytes);
	if (arguments->form == ARGUMENTS_ARRAY)
		return pack_array(parameters_of(kernel, launch->kernel.handle), arguments->at,
				  bytes);
	return 0;
}

/* Hashes the words, and leaves them masked in `words`, which `from` may be. */
ALWAYS_INLINE uint64_t mask_addresses(uint64_t *words, const uint8_t *from, size_t size)
{
	struct address_range range = device_address_range();
	size_t count = size / sizeof(uint64_t);
	uint64_t word, sum = 0;

	for (size_t at = 0; at < count; at++) {
		memcpy(&word, from + at * sizeof(word), sizeof(word));
		word = range_holds(range, word) ? SOME_ADDRESS : word;
		sum += hash_term(words[at] = word, at);
	}
	if (unlikely(size % sizeof(word))) {
		word = 0;
		for (size_t at = size; at > count * sizeof(word); at--)
			word = word << 8 | from[at - 1];
		sum += hash_term(words[count] = word, count);
	}
	return sum;
}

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
		if (words[at] == SOME_ADDRESS) {
			record.address_words |= UINT32_C(1) << at;
			words[at] = 0;
		}
	trace_define(TRACE_SIGNATURE, &record, sizeof(record), words,
		     record.word_count * sizeof(*words));
}

ALWAYS_INLINE bool needs_describing(const struct kernel *kernel, uint32_t signature)
{
	return signature != kernel->first_signature &&
	       kernel->signature_count < TRACE_SIGNATURES_PER_KERNEL &&
	       !map_get(&described, (uintptr_t)kernel, signature);
}

static void describe(struct kernel *kernel, uint32_t signature, uint64_t *words, size_t size)
{
	registries_lock();
	if (needs_describing(kernel, signature)) {
		define(kernel, signature, words, size);
		if (!kernel->signature_count++)
			kernel->first_signature = signature;
		else if (described.used >= MOST_DESCRIBED ||
			 !map_put(&described, (uintptr_t)kernel, signature, 1))
			kernel->signature_count = TRACE_SIGNATURES_PER_KERNEL;
	}
	registries_unlock();
}

uint32_t signature_of(struct kernel *kernel, const struct launch *launch)
{
	const struct arguments *arguments = &launch->arguments;
	const uint8_t *from = arguments->at;
	size_t size = arguments->bytes, seen;
	uint64_t words[SEEN_WORDS], sum;
	uint32_t signature;

	if (unlikely(arguments->form != ARGUMENTS_BLOCK)) {
		size = gather(kernel, launch, (uint8_t *)words);
		from = (uint8_t *)words;
	}
	if (unlikely(!size))
		return 0;
	seen = MIN_OF(size, sizeof(words));
	if (arguments->patches[0].count | arguments->patches[1].count) {
		from = memmove(words, from, seen);
		mask_patches(words, seen, &arguments->patches[0]);
		mask_patches(words, seen, &arguments->patches[1]);
	}
	sum = size + mask_addresses(words, from, seen);
	signature = (uint32_t)(sum ^ sum >> 32);
	signature += !signature;

	if (unlikely(needs_describing(kernel, signature)) && kernel->id)
		describe(kernel, signature, words, size);
	return signature;
}
