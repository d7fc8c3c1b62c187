#include "core/rest.h"

#include "cann/real.h"

void *_Atomic rest_shortcuts[API_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool passes[API_COUNT];
static bool resting;

void rest_after_fork_in_child(void)
{
	pthread_mutex_init(&lock, NULL);
}

/* Tensors and args handles come and go with each launch, so they are forgotten, not followed. */
static bool teaches_nothing(const struct operation *operation)
{
	switch (operation->kind) {
	case OP_LAUNCH:
		return !session.options.step_kernel;
	case OP_MEMORY:
		return operation->memory.action == TRACE_COPY ||
		       operation->memory.action == TRACE_FILL;
	case OP_SYNC:
		return operation->on_stream;
	case OP_PLAIN:
	case OP_WORK:
	case OP_ORDER:
	case OP_RECORD_EVENT:
	case OP_AWAIT_EVENT:
	case OP_SYNC_EVENT:
	case OP_QUERY:
	case OP_ELAPSED_TIME:
	case OP_DESCRIBE_LAUNCH:
	case OP_BUILD_ARGUMENTS:
	case OP_TENSOR:
		return true;
	default:
		return false;
	}
}

static void set_shortcut(enum api api)
{
	if (passes[api])
		rest_shortcuts[api] = resting ? real_functions[api] : NULL;
}

void rest_classify(enum api api, const struct operation *operation)
{
	if (passes[api] || !teaches_nothing(operation))
		return;
	pthread_mutex_lock(&lock);
	passes[api] = true;
	set_shortcut(api);
	pthread_mutex_unlock(&lock);
}

void rest_review(void)
{
	pthread_mutex_lock(&lock);
	if (resting != is_at_rest(session.watching)) {
		resting = !resting;
		for (enum api api = 0; api < API_COUNT; api++)
			set_shortcut(api);
	}
	pthread_mutex_unlock(&lock);
}
