/* Questions for the dynamic loader, asked without passing through our own dlsym and dladdr. */
#ifndef NPUINJECT_CANN_LOADER_H
#define NPUINJECT_CANN_LOADER_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* A sanitizer calls dlsym before it is ready to check anything. */
#define UNSANITIZED __attribute__((no_sanitize_address, no_sanitize_thread))

typedef void *dlsym_function(void *handle, const char *name);

dlsym_function *loader_dlsym(void);
int loader_dladdr(const void *address, Dl_info *info);

/* A loaded object. Its path lasts as long as it stays loaded. */
struct loaded_object {
	const char *path;
	unsigned position; /* in load order, which for preloads is search order */
};

bool loader_object_of(const void *address, struct loaded_object *object);
bool loader_object_at(unsigned position, struct loaded_object *object);

bool loader_holds(const struct dl_phdr_info *object, uintptr_t address);

/* Whether the address lies in this library, or in an object that was loaded after it. */
bool loader_is_ours(const void *address);
bool loader_is_after_us(const void *address);

/* A lazy dlopen that no fork interrupts: it too locks the list of objects. */
void *loader_open(const char *path, int flags);

/* Looks in the object and its dependencies, even when it was opened RTLD_LOCAL. */
void *loader_symbol_in(const struct loaded_object *object, const char *name);

/* Keeps the object that holds the address loaded for good. */
void loader_pin(const void *address);

/* Changes whenever an object is loaded; never 0. */
uint64_t loader_generation(void);

#endif
