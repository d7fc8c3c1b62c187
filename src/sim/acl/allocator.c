/*
 * The allocator that a program names for a stream. The runtime only keeps it, for libraries to ask.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "sim/acl/layer.h"

struct description {
	aclrtAllocator object;
	aclrtAllocatorAllocFunc allocate;
	aclrtAllocatorFreeFunc release;
	aclrtAllocatorAllocAdviseFunc advise;
	aclrtAllocatorGetAddrFromBlockFunc address;
};

struct choice {
	LIST_ENTRY(choice) link;
	aclrtStream stream;
	aclrtAllocatorDesc original;
	struct description copy;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, choice) choices;

static struct choice *choice_for(aclrtStream stream)
{
	struct choice *choice = LIST_FIRST(&choices);

	while (choice && choice->stream != stream)
		choice = LIST_NEXT(choice, link);
	return choice;
}

static int replace(aclrtStream stream, struct choice *new)
{
	struct choice *old;

	pthread_mutex_lock(&lock);
	old = choice_for(stream);
	if (old)
		LIST_REMOVE(old, link);
	if (new)
		LIST_INSERT_HEAD(&choices, new, link);
	pthread_mutex_unlock(&lock);
	free(old);
	return 0;
}

aclError sim_aclrtAllocatorRegister(aclrtStream stream, aclrtAllocatorDesc handle)
{
	const struct description *wanted = handle;
	struct choice *choice;

	EXPECT(stream && wanted && wanted->object && wanted->allocate && wanted->release &&
	       wanted->address);
	choice = malloc(sizeof(*choice));
	if (!choice)
		return ACL_ERROR_RT_MEMORY_ALLOCATION;
	*choice = (struct choice){ .stream = stream, handle, *wanted };
	return replace(stream, choice);
}

aclError sim_aclrtAllocatorGetByStream(aclrtStream stream, aclrtAllocatorDesc *original,
				       aclrtAllocator *object, aclrtAllocatorAllocFunc *allocate,
				       aclrtAllocatorFreeFunc *release,
				       aclrtAllocatorAllocAdviseFunc *advise,
				       aclrtAllocatorGetAddrFromBlockFunc *address)
{
	struct choice found = { 0 };

	pthread_mutex_lock(&lock);
	if (choice_for(stream))
		found = *choice_for(stream);
	pthread_mutex_unlock(&lock);
	EXPECT(original && found.stream);
	*original = found.original;
	if (object)
		*object = found.copy.object;
	if (allocate)
		*allocate = found.copy.allocate;
	if (release)
		*release = found.copy.release;
	if (advise)
		*advise = found.copy.advise;
	if (address)
		*address = found.copy.address;
	return 0;
}

#define SETTER(name, field) FORWARD(name, a0 &&a1, (((struct description *)a0)->field = a1, 0))

MODEL(aclrtAllocatorCreateDesc, calloc(1, sizeof(struct description)))
FORWARD(aclrtAllocatorDestroyDesc, a0, (free(a0), 0))
FORWARD(aclrtAllocatorUnregister, a0, replace(a0, NULL))
SETTER(aclrtAllocatorSetObjToDesc, object)
SETTER(aclrtAllocatorSetAllocFuncToDesc, allocate)
SETTER(aclrtAllocatorSetFreeFuncToDesc, release)
SETTER(aclrtAllocatorSetAllocAdviseFuncToDesc, advise)
SETTER(aclrtAllocatorSetGetAddrFromBlockFuncToDesc, address)
