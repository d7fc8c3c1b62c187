#include "core/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/peek.h"
#include "cann/calls.h"
#include "core/kernels.h"
#include "core/session.h"

struct parameters {
	size_t count;
	struct {
		size_t offset;
		size_t size;
	} each[];
};

/* The runtime refuses this only for a kernel whose launch in this form it refuses too. */
static const struct parameters *parameters_of(struct kernel *kernel, const struct kernel_ref *ref)
{
	struct parameters *parameters = kernel->parameters, *none = NULL;
	aclrtFuncHandle function = (aclrtFuncHandle)ref->handle;
	size_t count;

	if (parameters || session.runtime_inherited)
		return parameters;
	/* A launch takes a host symbol or a handle. These take a handle, and 9.1 does not check. */
	if ((kernel_by_handle(ref) && cann_function_of_symbol(ref->handle, &function)) ||
	    cann_parameter_count(function, &count))
		return NULL;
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

size_t arguments_read(struct kernel *kernel, const struct launch *launch,
		      uint8_t bytes[static SEEN_ARGUMENT_BYTES])
{
	const struct arguments *arguments = &launch->arguments;

	if (arguments->form == ARGUMENTS_BLOCK) {
		memcpy(bytes, arguments->at, MIN_OF(arguments->bytes, (size_t)SEEN_ARGUMENT_BYTES));
		return arguments->bytes;
	}
	if (arguments->form == ARGUMENTS_BUILT)
		return builder_read(arguments->at, bytes);
	if (arguments->form == ARGUMENTS_ARRAY)
		return pack_array(parameters_of(kernel, &launch->kernel), arguments->at, bytes);
	return 0;
}

static bool array_is_readable(const struct parameters *parameters, void *const *values)
{
	if (!parameters ||
	    (parameters->count && !peek_bytes(NULL, values, parameters->count * sizeof(*values))))
		return false;
	for (size_t at = 0; at < parameters->count; at++)
		if (!peek_bytes(NULL, values[at], parameters->each[at].size))
			return false;
	return true;
}

static bool patches_are_readable(const struct patch_list *patches)
{
	return !patches->count ||
	       (patches->count <= UINT16_MAX &&
		peek_bytes(NULL, patches->pairs, patches->count * 2 * sizeof(*patches->pairs)));
}

bool arguments_are_readable(struct kernel *kernel, const struct launch *launch)
{
	const struct arguments *arguments = &launch->arguments;

	if (arguments->form == ARGUMENTS_ARRAY)
		return array_is_readable(parameters_of(kernel, &launch->kernel), arguments->at);
	return arguments->form != ARGUMENTS_BLOCK ||
	       (peek_bytes(NULL, arguments->at,
			   MIN_OF(arguments->bytes, (size_t)SEEN_ARGUMENT_BYTES)) &&
		patches_are_readable(&arguments->patches[0]) &&
		patches_are_readable(&arguments->patches[1]));
}
