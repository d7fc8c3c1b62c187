/* One ACL program with many stories: `app STORY [WORD...]`. It knows nothing of the shim. */
#ifndef NPUINJECT_TESTS_APP_H
#define NPUINJECT_TESTS_APP_H

#include "fixture.h"

struct story {
	const char *name;
	void (*tell)(char **words);
	struct story *next;
};

extern struct story *stories;

#define STORY(name)                                                \
	static void name(char **words);                            \
	__attribute__((constructor)) static void list_##name(void) \
	{                                                          \
		static struct story story = { #name, name, NULL }; \
                                                                   \
		story.next = stories;                              \
		stories = &story;                                  \
	}                                                          \
	static void name(__attribute__((unused)) char **words)

#define LAUNCH(function, blocks, stream, ...)                                                      \
	aclrtLaunchKernelWithHostArgs(function, blocks, stream, NULL, (uint64_t[]){ __VA_ARGS__ }, \
				      sizeof((uint64_t[]){ __VA_ARGS__ }), NULL, 0)

/* Initializes, sets device 0, and returns a new stream. */
aclrtStream begin(void);
void end(aclrtStream stream);

aclrtBinHandle load(const rtDevBinary_t *object);
aclrtStream new_stream(void);

/* From the test object, on the current device. */
aclrtFuncHandle kernel(const char *name);

/* Zeroed device memory. */
uintptr_t allocate(size_t bytes);
uint64_t read_word(uintptr_t address);
uint64_t number(const char *word);

#endif
