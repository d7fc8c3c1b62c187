/* A job that runs for as long as it is told to, through the pipes NAME.in and NAME.out. */
#include <dlfcn.h>
#include <npuinject/npuinject.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app.h"
#include "mstx_client.h"

static aclrtStream stream;
static aclrtFuncHandle spin, add;
static uintptr_t total;
static uint64_t step, added;
static const char *step_sign;
static any_function *mstx[4];

static int get_table(int module, any_function ****table, unsigned *size)
{
	static any_function **places[] = { &mstx[0], &mstx[1], &mstx[2], &mstx[3] };

	*table = places;
	*size = COUNT_OF(places);
	return module != 1;
}

static uint64_t start_range(const char *name)
{
	return mstx[2] ? ((uint64_t(*)(const char *, void *))mstx[2])(name, NULL) : 0;
}

static void end_range(uint64_t id)
{
	if (mstx[3])
		((void (*)(uint64_t))mstx[3])(id);
}

/* Step N is a spin of 20 us and two adds, each on N + 1 blocks, and a copy. */
static void run_steps(uint64_t count)
{
	for (; count--; step++) {
		uint32_t blocks = (uint32_t)(step % 1000 + 1);
		uint64_t range;
		char name[32];

		snprintf(name, sizeof(name),
			 strcmp(step_sign, "ranges") ? "forward" : "step %" PRIu64, step);
		range = start_range(name);
		MUST(LAUNCH(spin, blocks, stream, 20000));
		MUST(LAUNCH(add, blocks, stream, total, 1));
		MUST(LAUNCH(add, blocks, stream, total, 1));
		MUST(aclrtSynchronizeStream(stream));
		if (read_word(total) != (added += 2))
			errx(9, "step %" PRIu64 " has the wrong result", step);
		end_range(range);
		if (!strcmp(step_sign, "calls"))
			npuinject_step();
	}
}

static pthread_t workers[3];
static atomic_bool busy;

/* On one stream for all, so that a `before` with no `after` would leave its lock taken. */
static void *work(void *launches)
{
	aclrtEvent event;

	MUST(aclrtSetDevice(0));
	MUST(aclrtCreateEvent(&event));
	do {
		MUST(LAUNCH(add, 1, stream, total, 1));
		++*(_Atomic uint64_t *)launches;
		MUST(aclrtRecordEvent(event, stream));
		MUST(*(_Atomic uint64_t *)launches % 4 ? aclrtSynchronizeStream(stream)
						       : aclrtSynchronizeDevice());
	} while (busy);
	MUST(aclrtDestroyEvent(event));
	MUST(aclrtResetDevice(0));
	return NULL;
}

static void set_busy(uint64_t on)
{
	static _Atomic uint64_t launches;

	busy = on;
	for (size_t at = 0; at < COUNT_OF(workers); at++)
		MUST(on ? pthread_create(&workers[at], NULL, work, (void *)&launches)
			: pthread_join(workers[at], NULL));
	if (!on)
		added += atomic_exchange(&launches, 0);
}

static aclmdlRI graph;

static void capture(uint64_t kernels)
{
	MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
	while (kernels--)
		MUST(LAUNCH(spin, 1, stream, 30000));
	MUST(aclmdlRICaptureEnd(stream, &graph));
}

static void replay(uint64_t times)
{
	while (times--)
		MUST(aclmdlRIExecuteAsync(graph, stream));
	MUST(aclrtSynchronizeStream(stream));
}

/* Gives the total's address to a new tensor of that length; with 0, to none. */
static void reshape(uint64_t length)
{
	static aclTensor *tensor;

	if (tensor)
		MUST(aclDestroyTensor(tensor));
	tensor = length ? aclCreateTensor((int64_t[]){ (int64_t)length }, 1, ACL_FLOAT, NULL, 0, 2,
					  NULL, 0, (void *)total)
			: NULL;
}

static void hold_range(uint64_t on)
{
	static uint64_t id;

	if (on)
		id = start_range("epoch \"1\"");
	else
		end_range(id);
}

/* As a program does that takes a descriptor's number for a file of its own. */
static void take_descriptor(uint64_t number)
{
	FILE *file = fopen("taken", "ae");

	if (!file || dup2(fileno(file), (int)number) < 0)
		err(9, "taken");
	fclose(file);
}

static void obey(const char *name);

/* The child has no device, but can ask the runtime this much. */
static void fork_child(uint64_t unused)
{
	(void)unused;
	if (fork())
		return;
	aclrtGetSocName();
	obey("child");
	_exit(0);
}

static void *keep_stepping(void *unused)
{
	while (busy)
		npuinject_step();
	return unused;
}

static void fork_while_stepping(uint64_t times)
{
	pthread_t thread;
	int status = 0;

	busy = true;
	MUST(pthread_create(&thread, NULL, keep_stepping, NULL));
	while (times-- && !status) {
		pid_t child = fork();

		if (!child) {
			alarm(20);
			npuinject_step();
			_exit(0);
		}
		waitpid(child, &status, 0);
	}
	busy = false;
	MUST(pthread_join(thread, NULL));
	MUST(status);
}

static void call_plainly(uint64_t times)
{
	while (times--)
		aclrtGetSocName();
}

static const struct {
	const char *word;
	void (*act)(uint64_t number);
} orders[] = {
	{ "steps", run_steps },	     { "busy", set_busy },
	{ "capture", capture },	     { "replay", replay },
	{ "shape", reshape },	     { "range", hold_range },
	{ "take", take_descriptor }, { "fork", fork_child },
	{ "call", call_plainly },    { "race", fork_while_stepping },
};

static FILE *open_pipe(const char *name, const char *end)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "%s.%s", name, end);
	file = fopen(path, "r+e");
	if (!file)
		err(9, "%s", path);
	return file;
}

/* Says its pid when it is ready, and after each order. */
static void obey(const char *name)
{
	FILE *in = open_pipe(name, "in"), *out = open_pipe(name, "out");
	char word[16], value[24];

	while (dprintf(fileno(out), "%d\n", (int)getpid()) > 0 &&
	       fscanf(in, "%15s %23s", word, value) == 2 && strcmp(word, "quit") != 0)
		for (size_t at = 0; at < COUNT_OF(orders); at++)
			if (!strcmp(word, orders[at].word))
				orders[at].act(number(value));
	fclose(in);
	fclose(out);
}

/* training NAME calls|ranges|none: how it marks its steps. */
STORY(training)
{
	__typeof__(InitInjectionMstx) *init = dlsym(RTLD_DEFAULT, "InitInjectionMstx");

	if (init)
		init(get_table);
	step_sign = words[1];
	stream = begin();
	spin = kernel("spin");
	add = kernel("add");
	total = allocate(4096);
	obey(words[0]);
	end(stream);
}
