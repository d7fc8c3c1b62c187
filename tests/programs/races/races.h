/* What the stories of races.sh share. */
#ifndef NPUINJECT_TESTS_RACES_H
#define NPUINJECT_TESTS_RACES_H

#include <stdbool.h>

#include "app/app.h"

enum {
	WORDS = 256,
	BYTES = 4 * WORDS,
};

#define RUN(name, stream, ...) MUST(LAUNCH(kernel(name), 1, stream, __VA_ARGS__))

static inline bool is(const char *word, const char *wanted)
{
	return word && !strcmp(word, wanted);
}

static inline uintptr_t unwritten(size_t bytes)
{
	void *memory;

	MUST(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
	return (uintptr_t)memory;
}

static inline void *pinned(size_t bytes)
{
	void *memory = NULL;

	MUST(aclrtMallocHost(&memory, bytes));
	return memory;
}

static inline void upload(uintptr_t to, const void *from, size_t bytes)
{
	MUST(aclrtMemcpy((void *)to, bytes, from, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
}

static inline aclrtEvent recorded(aclrtStream stream)
{
	aclrtEvent event;

	MUST(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE));
	MUST(aclrtRecordEvent(event, stream));
	return event;
}

static inline void print_word(uintptr_t address)
{
	uint32_t word;

	MUST(aclrtMemcpy(&word, sizeof(word), (void *)address, sizeof(word),
			 ACL_MEMCPY_DEVICE_TO_HOST));
	printf("%" PRIu32 "\n", word);
}

#endif
