#include "core/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "base/peek.h"
#include "cann/calls.h"
#include "core/cooperation.h"
#include "core/session.h"
#include "object/naming.h"

struct binding {
	struct kernel_ref ref;
	const struct kernel *kernel;
	struct binding *next;
};

/* A binary handle. Its bindings end with it, since the runtime reuses their handles. */
struct load {
	const struct binary *binary;
	struct binding *bindings;
	uint64_t loaded_at;
};

struct map kernels_by_route[ROUTE_NAME];

static struct map loads;
/* Owns the handles whose binary we did not see. Any unload may have been theirs. */
static struct load strays;

static struct load *load_of(const void *handle)
{
	struct load *load = (struct load *)map_get(&loads, (uintptr_t)handle, 0);

	return load ? load : &strays;
}

static struct kernel *bound_kernel(const struct kernel_ref *ref)
{
	return (struct kernel *)map_get(&kernels_by_route[ref->route], (uintptr_t)ref->handle,
					ref->key);
}

static void set_kernel(const struct kernel_ref *ref, const struct kernel *kernel)
{
	map_put(&kernels_by_route[ref->route], (uintptr_t)ref->handle, ref->key, (uintptr_t)kernel);
}

static struct kernel *bind_ref(struct load *load, const struct kernel_ref *ref,
			       struct kernel *kernel)
{
	struct binding *binding;

	if (bound_kernel(ref) == kernel)
		return kernel;
	binding = kernel ? malloc(sizeof(*binding)) : NULL;
	registries_lock();
	set_kernel(ref, binding ? kernel : NULL);
	if (binding) {
		*binding = (struct binding){ *ref, kernel, load->bindings };
		load->bindings = binding;
	}
	registries_unlock();
	return kernel;
}

static void unbind_all(struct load *load)
{
	for (struct binding *binding; (binding = load->bindings); free(binding)) {
		load->bindings = binding->next;
		if (bound_kernel(&binding->ref) == binding->kernel)
			set_kernel(&binding->ref, NULL);
	}
}

static struct kernel *kernel_of_string(const struct kernel_ref *ref)
{
	char copy[TRACE_LONGEST_NAME];

	if (!ref->unchecked)
		return kernel_named(NULL, ref->handle, TRACE_ROLE_PROGRAM);
	if (!peek_string(copy, ref->handle, sizeof(copy)))
		return NULL;
	return kernel_named(NULL, copy, TRACE_ROLE_PROGRAM);
}

struct kernel *kernel_search(const struct kernel_ref *ref)
{
	struct load *load;

	switch (ref->route) {
	case ROUTE_SYMBOL:
		return bound_kernel(
			&(struct kernel_ref){ .handle = ref->handle, .route = ROUTE_FUNCTION });
	case ROUTE_KEYED:
		load = load_of(ref->handle);
		return bind_ref(load, ref, kernel_keyed(load->binary, ref->key));
	case ROUTE_NAME:
		return kernel_of_string(ref);
	default:
		return NULL;
	}
}

static struct kernel *ask_for_name(const struct load *load, const void *function)
{
	char name[KERNEL_NAME_SIZE];

	if (session.runtime_inherited ||
	    cann_function_name((aclrtFuncHandle)function, name, sizeof(name)))
		return NULL;
	return kernel_named(load->binary, name, TRACE_ROLE_PROGRAM);
}

struct kernel *kernel_learn(const struct kernel_ref *ref)
{
	if (ref->route != ROUTE_FUNCTION)
		return NULL;
	return bind_ref(&strays, ref, ask_for_name(&strays, ref->handle));
}

struct kernel *kernel_in_binary(const void *handle, const char *symbol)
{
	char name[KERNEL_NAME_SIZE] = "";

	strncpy(name, symbol, sizeof(name) - 1);
	strip_mix_marker(name);
	return kernel_named(load_of(handle)->binary, name, TRACE_ROLE_PROGRAM);
}

static void note_load(const struct binary_operation *operation)
{
	const struct binary *binary =
		operation->path ? binary_from_file(operation->path)
				: binary_from_data(operation->data, operation->bytes, "");
	struct load *load;

	if (binary && binary->link_offset && !session.runtime_inherited)
		session_listen(LISTENER_RPC, session.rpc);
	registries_lock();
	load = load_of(operation->handle);
	if (load == &strays && (load = calloc(1, sizeof(*load))))
		map_put(&loads, (uintptr_t)operation->handle, 0, (uintptr_t)load);
	if (load) {
		unbind_all(load);
		load->binary = binary;
		load->loaded_at = clock_ticks();
	}
	registries_unlock();
}

static void note_unload(const void *handle, uint64_t started)
{
	struct load *load;

	registries_lock();
	load = load_of(handle);
	/* Another thread may have been given the handle already. */
	if (load->loaded_at < started) {
		unbind_all(load);
		load->binary = NULL;
	}
	unbind_all(&strays);
	registries_unlock();
}

static void note_name(const struct naming_operation *naming)
{
	struct load *load = load_of(naming->binary);
	struct kernel *kernel = load->binary ? load->binary->first_kernel : NULL;
	char name[KERNEL_NAME_SIZE] = "";

	/*
	 * A stub's name may be left out for the first kernel, and is an offset when the binary is
	 * not ELF.
	 */
	if (naming->ref.route != ROUTE_STUB)
		strncpy(name, naming->name, sizeof(name) - 1);
	else if (!peek_string(name, naming->name, sizeof(name)))
		*name = '\0';
	strip_mix_marker(name);
	if (!strcmp(name, PYPTO_FUNCTION))
		cooperation_expect();
	if (*name)
		kernel = kernel_named(load->binary, name, TRACE_ROLE_PROGRAM);
	bind_ref(load, &naming->ref, kernel);
}

static void note_alias(const struct naming_operation *naming)
{
	bool keyed = naming->known_as.route == ROUTE_KEYED;
	struct load *load = keyed ? load_of(naming->known_as.handle) : &strays;
	struct kernel *kernel = kernel_find(&naming->known_as);

	/* Frameworks fetch a function again and again; the handle is the same each time. */
	if (kernel && kernel == bound_kernel(&naming->ref))
		return;
	if (!kernel)
		kernel = ask_for_name(load, naming->ref.handle);
	bind_ref(load, &naming->ref, kernel);
}

void kernels_observe(const struct operation *operation, uint64_t started)
{
	if (operation->kind == OP_LOAD)
		note_load(&operation->binary);
	else if (operation->kind == OP_UNLOAD)
		note_unload(operation->binary.handle, started);
	else if (operation->kind == OP_NAME)
		note_name(&operation->naming);
	else
		note_alias(&operation->naming);
}
