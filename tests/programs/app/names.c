/* Stories that give things names: tensors, ranges and cases. */
#include <aclnn/acl_meta.h>
#include <dlfcn.h>
#include <npuinject/npuinject.h>
#include <pthread.h>

#include "app.h"
#include "mstx_client.h"

static aclTensor *tensor(uintptr_t storage, int64_t offset, aclDataType type, int64_t rows,
			 int64_t columns)
{
	const int64_t shape[] = { rows, columns };

	return aclCreateTensor(shape, 2, type, NULL, offset, 2, shape, 2, (void *)storage);
}

/* tensors: the same launch each time, while what lies at its address changes. */
STORY(tensors)
{
	aclrtStream stream = begin();
	aclrtFuncHandle spin = kernel("spin");
	uintptr_t pool = allocate(1 << 20), at = pool + 4096;
	aclTensor *first, *second;
	aclTensorList *list;

#define LOOK() MUST(LAUNCH(spin, 1, stream, 100, at, pool))
	LOOK();
	first = tensor(at, 0, ACL_FLOAT16, 8, 2048);
	LOOK();
	MUST(aclDestroyTensor(first));
	LOOK();
	first = tensor(pool, 1024, ACL_FLOAT, 3, 5);
	LOOK();

	second = tensor(at, 0, ACL_FLOAT, 5, 3);
	LOOK();
	MUST(aclSetRawTensorAddr(second, (void *)pool));
	LOOK();
	MUST(aclInitTensor(first, (int64_t[]){ 7 }, 1, ACL_INT8, NULL, 4096, 2, NULL, 0, NULL));
	LOOK();

	list = aclCreateTensorList((const aclTensor *[]){ first, second }, 2);
	aclSetDynamicInputTensorAddr(NULL, 0, 0, list, (void *)(pool + 512));
	LOOK();
	MUST(aclDestroyTensorList(list));
	LOOK();

	/* The descriptor is left behind, and the memory is handed out again. */
	first = tensor(pool, 0, ACL_FLOAT, 9, 9);
	MUST(aclrtSynchronizeStream(stream));
	MUST(aclrtFree((void *)pool));
	allocate(1 << 20);
	LOOK();
	MUST(aclDestroyTensor(first));
	end(stream);
}

/* churn COUNT: each tensor has an address of its own, and is destroyed at once. */
STORY(churn)
{
	aclrtStream stream = begin();
	uintptr_t pool = allocate(4096);

	for (uint64_t made = 0; made < number(words[0]); made++)
		MUST(aclDestroyTensor(
			tensor(pool, (int64_t)made * 16, ACL_FLOAT, 2, 1 + (int64_t)made)));
	end(stream);
}

enum {
	MODULES = 4,
	SLOTS = 6
};

static any_function *functions[MODULES][SLOTS];

static int get_table(int module, any_function ****table, unsigned *size)
{
	static any_function **places[MODULES][SLOTS];

	if (module < 1 || module >= (getenv("OLD_MSTX") ? 2 : MODULES))
		return 1;
	for (int slot = 1; slot < SLOTS; slot++)
		places[module][slot] = &functions[module][slot];
	*table = places[module];
	*size = SLOTS;
	return 0;
}

static void find_tool(void)
{
	const char *path = getenv("MSTX_INJECTION_PATH");
	__typeof__(InitInjectionMstx) *init =
		dlsym(path ? dlopen(path, RTLD_LAZY) : RTLD_DEFAULT, "InitInjectionMstx");

	if (init && init(get_table))
		errx(9, "the tool refused");
}

/* A function that no tool has filled in does nothing. */
#define MSTX(module, slot, type, parameters, ...)                                             \
	(functions[module][slot] ? ((type(*) parameters)functions[module][slot])(__VA_ARGS__) \
				 : (type)0)

#define START(text) MSTX(1, 2, uint64_t, (const char *, void *), text, NULL)
#define END(id) MSTX(1, 3, void, (uint64_t), id)

static void *launch_and_end_range(void *id)
{
	MUST(aclrtSetDevice(0));
	MUST(LAUNCH(kernel("spin"), 4, NULL, 100));
	END(*(uint64_t *)id);
	return NULL;
}

/* ranges: launches are told apart by their block counts. */
STORY(ranges)
{
	uint64_t outer, inner;
	aclrtStream stream;
	pthread_t thread;
	void *domain;

	find_tool();
	outer = START("step <1>");
	stream = begin();
	MUST(LAUNCH(kernel("spin"), 1, stream, 100));
	MSTX(1, 1, void, (const char *, void *), "here", stream);

	domain = MSTX(2, 1, void *, (const char *), "model");
	inner = MSTX(2, 4, uint64_t, (void *, const char *, void *), domain, "attention", stream);
	MUST(LAUNCH(kernel("spin"), 2, stream, 100));
	MSTX(2, 5, void, (void *, uint64_t), domain, inner);
	MSTX(2, 2, void, (void *), domain);
	MUST(LAUNCH(kernel("spin"), 3, stream, 100));

	pthread_create(&thread, NULL, launch_and_end_range, &outer);
	pthread_join(thread, NULL);
	MUST(LAUNCH(kernel("spin"), 5, stream, 100));
	end(stream);
}

/* regions: a pool and two parts of it. */
STORY(regions)
{
	aclrtStream stream = begin();
	const char *pool = (const char *)allocate(4096);
	const struct mstx_span whole = { 0, pool, 4096 },
			       parts[] = { { 0, pool, 100 }, { 0, pool + 512, 200 } };
	const struct {
		int usage, type;
		const struct mstx_span *span;
	} description = { 0, 0, &whole };
	void *heap, *handles[2] = { 0 };

	find_tool();
	heap = MSTX(3, 1, void *, (void *, const void *), NULL, &description);
	MSTX(3, 3, void, (void *, const void *), NULL,
	     &(struct mstx_regions){ heap, 0, 2, parts, handles });
	MSTX(3, 4, void, (void *, const void *), NULL,
	     &(struct mstx_references){
		     2, (struct mstx_reference[]){ { 0, pool }, { 1, handles[1] } } });
	MSTX(3, 2, void, (void *, void *), NULL, heap);
	end(stream);
}

static void *launch_once(void *unused)
{
	MUST(aclrtSetDevice(0));
	MUST(LAUNCH(kernel("spin"), 1, NULL, 100));
	return unused;
}

/* cases NAME...: one launch in each, on a thread of its own, and then one in no case. */
STORY(cases)
{
	pthread_t thread;

	for (; *words; words++) {
		npuinject_case(*words);
		pthread_create(&thread, NULL, launch_once, NULL);
		pthread_join(thread, NULL);
	}
	npuinject_case(NULL);
	launch_once(NULL);
}

/* own_timing around|beside: reads the time between its own events, with a launch between them or
 * not. */
STORY(own_timing)
{
	aclrtStream stream = begin();
	aclrtEvent events[2];
	float ms;

	for (int round = 0; round < 3; round++) {
		for (int at = 0; at < 2; at++) {
			if (at == !strcmp(words[0], "around"))
				MUST(LAUNCH(kernel("spin"), 1, stream, 100));
			MUST(aclrtCreateEventWithFlag(&events[at], ACL_EVENT_TIME_LINE));
			MUST(aclrtRecordEvent(events[at], stream));
		}
		MUST(aclrtSynchronizeStream(stream));
		MUST(aclrtEventElapsedTime(&ms, events[0], events[1]));
	}
}

/* many_cases COUNT: one kernel, with a shape of its own in each case. */
STORY(many_cases)
{
	aclrtStream stream = begin();
	uintptr_t buffer = allocate(1 << 20);

	for (int rows = 1; rows <= (int)number(words[0]); rows++) {
		aclTensor *input = tensor(buffer, 0, ACL_FLOAT, rows, 2);
		char name[16];

		snprintf(name, sizeof(name), "%d", rows);
		npuinject_case(name);
		MUST(LAUNCH(kernel("spin"), 1, stream, 100, buffer));
		MUST(aclDestroyTensor(input));
	}
	end(stream);
}
