/*
 * What a program can tell npuinject. There is nothing to link: without the shim these do nothing.
 *
 * void npuinject_case(const char *name)
 *	Labels the launches that follow, on every thread, until the next call. NULL or "" ends the
 *case.
 *
 * void npuinject_step(void)
 *	Ends a step and begins the next, for windows that go by steps. The first call ends step 0.
 */
#ifndef NPUINJECT_NPUINJECT_H
#define NPUINJECT_NPUINJECT_H

#ifdef __cplusplus
extern "C" {
#endif

extern void npuinject_weak_case(const char *name) __asm__("npuinject_case") __attribute__((weak));
extern void npuinject_weak_step(void) __asm__("npuinject_step") __attribute__((weak));
extern void *npuinject_weak_dlsym(void *handle, const char *name) __asm__("dlsym")
	__attribute__((weak));

static inline void npuinject_call_case(const char *name)
{
	void (*function)(const char *) = npuinject_weak_case;

	/* The linker settles weak references at once in an executable that is not
	 * position-independent. */
	if (!function && npuinject_weak_dlsym)
		*(void **)&function = npuinject_weak_dlsym((void *)0, "npuinject_case");
	if (function)
		function(name);
}

static inline void npuinject_call_step(void)
{
	void (*function)(void) = npuinject_weak_step;

	if (!function && npuinject_weak_dlsym)
		*(void **)&function = npuinject_weak_dlsym((void *)0, "npuinject_step");
	if (function)
		function();
}

#define npuinject_case(name) npuinject_call_case(name)
#define npuinject_step() npuinject_call_step()

#ifdef __cplusplus
}
#endif

#endif
