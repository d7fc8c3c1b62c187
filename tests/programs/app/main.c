#include <pthread.h>

#include "app.h"

struct story *stories;

aclrtStream new_stream(void)
{
	aclrtStream stream;

	MUST(aclrtCreateStream(&stream));
	return stream;
}

aclrtStream begin(void)
{
	MUST(aclInit(NULL));
	MUST(aclrtSetDevice(0));
	return new_stream();
}

void end(aclrtStream stream)
{
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclrtDestroyStream(stream));
	MUST(aclrtResetDevice(0));
	MUST(aclFinalize());
}

aclrtBinHandle load(const rtDevBinary_t *object)
{
	aclrtBinaryLoadOption magic = { ACL_RT_BINARY_LOAD_OPT_MAGIC, { .magic = object->magic } };
	aclrtBinHandle binary;

	MUST(aclrtBinaryLoadFromData(object->data, object->length,
				     &(aclrtBinaryLoadOptions){ &magic, 1 }, &binary));
	return binary;
}

static aclrtBinHandle test_binary;

static void load_test_binary(void)
{
	test_binary = load(test_object());
}

aclrtFuncHandle kernel(const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	aclrtFuncHandle function;

	pthread_once(&once, load_test_binary);
	MUST(aclrtBinaryGetFunction(test_binary, name, &function));
	return function;
}

uintptr_t allocate(size_t bytes)
{
	void *memory;

	MUST(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
	MUST(aclrtMemset(memory, bytes, 0, bytes));
	return (uintptr_t)memory;
}

uint64_t read_word(uintptr_t address)
{
	uint64_t word;

	MUST(aclrtMemcpy(&word, sizeof(word), (void *)address, sizeof(word),
			 ACL_MEMCPY_DEVICE_TO_HOST));
	return word;
}

uint64_t number(const char *word)
{
	if (!word)
		errx(9, "the story needs a number");
	return strtoull(word, NULL, 0);
}

int main(int argc, char **argv)
{
	for (const struct story *story = stories; story && argc > 1; story = story->next)
		if (!strcmp(story->name, argv[1])) {
			story->tell(argv + 2);
			return 0;
		}
	errx(9, "no such story");
}
