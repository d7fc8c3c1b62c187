/*
 * Programs that look the runtime's functions up by hand get our wrappers, and true answers about
 * them.
 */
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "cann/loader.h"
#include "cann/real.h"
#include "mstx.h"
#include "wrappers.h"

dlsym_function *dlsym_destination(void *handle, const char *name);

/* A feature probe must not find a wrapper with nothing behind it. This also sets dlerror. */
static void *not_in_this_cann(const char *name)
{
	char impossible[128];

	snprintf(impossible, sizeof(impossible), "%s (not in the loaded CANN)", name);
	return loader_dlsym()(RTLD_DEFAULT, impossible);
}

/* An interposer that we forward to would loop if it were sent back to us. */
static bool comes_from_later_interposer(const void *caller, const char *name)
{
	struct loaded_object object, definer;
	void *own;

	if (!loader_is_after_us(caller) || !loader_object_of(caller, &object))
		return false;
	own = loader_symbol_in(&object, name);
	return own && loader_object_of(own, &definer) && definer.position == object.position;
}

static bool in_same_folder(const void *one, const void *other)
{
	struct loaded_object a, b;
	size_t length;

	if (!loader_object_of(one, &a) || !loader_object_of(other, &b))
		return false;
	length = (size_t)(basename(a.path) - a.path);
	return !strncmp(a.path, b.path, length) && basename(b.path) == b.path + length;
}

/* The wrapper has one place to forward to. That must lead to the runtime which was asked. */
static bool wrapper_leads_to(enum api api, void *found)
{
	void *none = NULL, *real;

	if (!loader_dlsym()(RTLD_NEXT, api_name(api)) &&
	    atomic_compare_exchange_strong(&real_functions[api], &none, found))
		loader_pin(found);
	real = real_function(api);
	if (real == found || real == loader_dlsym()(RTLD_NEXT, api_name(api)) ||
	    in_same_folder(real, found))
		return true;
	log_once("a second runtime is loaded; calls to it through a handle are not recorded");
	return false;
}

static void *look_up_entry_point(void *handle, const char *name)
{
	const void *caller = __builtin_return_address(0);
	enum api api = api_find(name);
	void *found = loader_dlsym()(handle, name);

	if (!found)
		return NULL;
	if (found == wrappers[api] && !real_function(api))
		return not_in_this_cann(name);
	/* What comes before us reaches us by itself. */
	if (loader_is_after_us(found) && !comes_from_later_interposer(caller, name) &&
	    wrapper_leads_to(api, found))
		found = wrappers[api];
	dlerror();
	return found;
}

/* Runs before any constructor, and inside allocators, so it must not allocate. */
UNSANITIZED dlsym_function *dlsym_destination(void *handle, const char *name)
{
	if (handle == RTLD_NEXT || !name)
		return loader_dlsym();
	if (name[0] == MSTX_ENTRY[0] && !strcmp(name, MSTX_ENTRY))
		return mstx_look_up;
	return api_find(name) == API_COUNT ? loader_dlsym() : look_up_entry_point;
}

/* MindSpore finds the CANN install from the file that holds aclrtMalloc. */
__attribute__((visibility("default"))) int dladdr(const void *address, Dl_info *info)
{
	int found = loader_dladdr(address, info);
	enum api api = found && info->dli_saddr == address && info->dli_sname
			       ? api_find(info->dli_sname)
			       : API_COUNT;

	if (api != API_COUNT && address == wrappers[api] && real_function(api))
		return loader_dladdr(real_function(api), info);
	return found;
}
