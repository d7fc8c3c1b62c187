#include "monitor/keeper.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "core/scope.h"
#include "core/stacks.h"
#include "core/steps.h"
#include "core/streams.h"
#include "trace/folder.h"

enum {
	SHORTEST_NAP_NS = 200000,
	LONGEST_NAP_NS = 50000000,
	/* A thread may be in a synchronize for any time. Its record is then simply late. */
	CALL_LIMIT_NS = 1000000000,
	MOST_UNDELIVERED_PIECES = 8,
};

/* Records that no new call adds to: a window that has closed, or a piece of one that goes on. */
struct stretch {
	struct window window;
	uint64_t ended_ns;	/* 0: there is none */
	uint64_t last_position; /* of its samples; 0 until its calls have returned */
};

/* Of the program's threads, only the first to call and the one that exits ever take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct keeper {
	struct keeper_setup setup;
	struct window_request request;
	const struct window_owner *owner;
	uint64_t requested_ns;
	uint64_t piece_began_ns;
	struct stretch settling;
	enum window_state announced;
	uint32_t last_number;
	unsigned pieces;
	bool has_timed;
	bool had_stacks;
	bool exited;
} keeper;

static bool is_cut_into_pieces(void)
{
	return keeper.owner && keeper.owner->piece_ns;
}

static void describe_mode(struct trace_output *annex, bool timed)
{
	trace_define_fact_in(annex, TRACE_FACT_MODE,
			     run_mode_names[timed ? MODE_TIME : MODE_RECORD]);
	if (timed)
		trace_define_fact_in(annex, TRACE_FACT_CACHE,
				     cache_policy_names[session.options.cache]);
}

/* The few names go round, so that -EEXIST says that the pieces are not being taken away. */
static int open_piece(struct trace_output **annex)
{
	char name[2 * CONTROL_ID_SIZE];
	int status;

	snprintf(name, sizeof(name), ".piece-%" PRIx64 "-%d-%u", keeper.requested_ns, (int)getpid(),
		 keeper.pieces % MOST_UNDELIVERED_PIECES);
	status = trace_annex_open(annex, keeper.setup.folder, keeper.setup.run_id, name);
	keeper.pieces += !status;
	return status;
}

static int open_annex(struct trace_output **annex)
{
	const struct window_request *request = &keeper.request;
	int status = is_cut_into_pieces() ? open_piece(annex) : run_folder_claim(request->folder, request->run_id, false)
				       ?: trace_annex_open(annex, request->folder, request->run_id, NULL);

	if (!status)
		describe_mode(*annex, request->timed);
	return status;
}

static bool samples_are_pending(uint64_t last_position)
{
	bool pending = false;

	samples_lock();
	for (const struct stream *stream = streams_first(); stream && !pending;
	     stream = stream->next)
		pending =
			stream->samples.oldest && stream->samples.oldest->position <= last_position;
	samples_unlock();
	return pending;
}

static bool has_settled(struct stretch *stretch, uint64_t now_ns)
{
	uint64_t waited = now_ns - MIN_OF(now_ns, stretch->ended_ns);

	if (!stretch->last_position) {
		if (waited < CALL_LIMIT_NS && threads_are_in_window(stretch->window.generation))
			return false;
		samples_lock();
		stretch->last_position = samples_next_position();
		samples_unlock();
	}
	return waited >= seconds_to_ns(session.options.wait_limit) ||
	       !samples_are_pending(stretch->last_position);
}

static void complete(const struct window *window)
{
	const struct window_owner *owner = keeper.owner;
	struct trace_window record = {
		.number = window->number,
		.opened = window->opened.ticks,
		.closed = window->closed.ticks,
		.timed = keeper.request.timed,
	};
	const char *path = window->annex ? trace_annex_close(window->annex) : NULL;

	if (!path)
		trace_define(TRACE_WINDOW, &record, sizeof(record), NULL, 0);
	else if (owner && owner->deliver)
		owner->deliver(path);
	if (window->state == WINDOW_CLOSING) {
		stacks_turn(keeper.had_stacks);
		window_retire();
	}
}

/* Returns when to look again. */
static uint64_t settle(uint64_t now_ns)
{
	struct stretch *stretch = &keeper.settling;

	for (;;) {
		struct window window = window_now();

		if (!stretch->ended_ns && window.state == WINDOW_CLOSING)
			*stretch = (struct stretch){ window, now_ns, 0 };
		if (!stretch->ended_ns)
			return DUTY_IDLE;
		if (!keeper.exited && !has_settled(stretch, now_ns))
			return now_ns + MIN_OF(SHORTEST_NAP_NS + now_ns - stretch->ended_ns,
					       (uint64_t)LONGEST_NAP_NS);
		if (session.listeners[LISTENER_STAMPS])
			session.listeners[LISTENER_STAMPS]->window_ends();
		complete(&stretch->window);
		stretch->ended_ns = 0;
	}
}

static void cut_piece(const struct window *window, uint64_t now_ns)
{
	struct trace_output *annex;
	int status = open_annex(&annex);

	keeper.piece_began_ns = now_ns;
	if (status) {
		log_message("stopped monitoring: %s", status == -EEXIST
							      ? "its reports are too far behind"
							      : strerror(-status));
		window_close();
		return;
	}
	window_move(annex);
	scope_repeat_open_ranges(annex);
	keeper.settling = (struct stretch){ *window, now_ns, 0 };
}

/* Opens, cuts and closes by the clock. Returns when that is next due. */
static uint64_t keep_time(uint64_t now_ns)
{
	const struct window_request *request = &keeper.request;
	uint64_t opens = keeper.requested_ns + request->delay_ns, closes = DUTY_IDLE,
		 cut = DUTY_IDLE;
	struct window window = window_now();

	if (window.state == WINDOW_ARMED && request->first_step == NO_STEP) {
		if (now_ns < opens)
			return opens;
		window_open();
		window = window_now();
	}
	if (window.state != WINDOW_OPEN)
		return DUTY_IDLE;
	if (request->duration_ns)
		closes = window.opened.ns + request->duration_ns;
	if (is_cut_into_pieces() && !keeper.settling.ended_ns)
		cut = MAX_OF(window.opened.ns, keeper.piece_began_ns) + keeper.owner->piece_ns;
	if (closes <= now_ns)
		window_close();
	else if (cut <= now_ns)
		cut_piece(&window, now_ns);
	return MIN_OF(closes, cut);
}

static uint64_t keep(uint64_t now_ns)
{
	uint64_t settling, timing;
	enum window_state state;

	pthread_mutex_lock(&lock);
	settling = settle(now_ns);
	timing = keep_time(now_ns);
	state = window_now().state;
	if (state != keeper.announced && keeper.owner)
		duty_wake(keeper.owner->duty);
	keeper.announced = state;
	pthread_mutex_unlock(&lock);
	return MIN_OF(settling, timing);
}

static struct duty duty = { .run = keep };

void keeper_prepare(const struct keeper_setup *setup)
{
	static bool stacks_asked_for, prepared;

	/* In a forked child, these are as the parent's window left them. */
	pthread_mutex_init(&lock, NULL);
	if (!prepared)
		stacks_asked_for = session.options.stacks;
	prepared = true;
	stacks_turn(stacks_asked_for);
	keeper = (struct keeper){ .setup = *setup, .had_stacks = stacks_asked_for };
	windows_prepare(setup->standby, &duty);
	steps_prepare();
}

#define REFUSE(...) (snprintf(refusal->text, sizeof(refusal->text), __VA_ARGS__), false)

bool keeper_can_start(const struct window_request *request, struct option_error *refusal)
{
	int64_t step = steps_current();

	if (keeper.exited)
		return REFUSE("it is exiting");
	if (window_now().state != WINDOW_IDLE)
		return REFUSE("it has a window already");
	if (request->timed && !keeper.setup.time)
		return REFUSE(
			"it was forked from a process that had a device, so it can only record");
	if (request->first_step >= 0 && request->first_step <= step)
		return REFUSE("step %" PRId64 " has begun already: it is in step %" PRId64,
			      request->first_step, step);
	return duty_start(&duty) || REFUSE("it cannot start a thread");
}

static bool start(const struct window_request *request, const struct window_owner *owner,
		  struct option_error *refusal)
{
	struct window window = {
		.mode = request->timed ? keeper.setup.time : keeper.setup.standby,
		.first_step = request->first_step,
		.steps = request->steps,
	};
	int status = 0;

	keeper.request = *request;
	if (request->steps && request->first_step == NO_STEP)
		keeper.request.first_step = window.first_step = NEXT_STEP;
	keeper.owner = owner;
	keeper.requested_ns = clock_ns(CLOCK_MONOTONIC);
	if (*request->folder || is_cut_into_pieces()) {
		status = open_annex(&window.annex);
	} else {
		window.number = keeper.last_number =
			MAX_OF(request->number, keeper.last_number + 1);
		if (!keeper.has_timed)
			describe_mode(NULL, keeper.has_timed = request->timed);
	}
	if (status)
		return REFUSE("it cannot write to %.300s: %s",
			      *request->folder ? request->folder : keeper.setup.folder,
			      status == -EEXIST ? "that holds another run" : strerror(-status));
	stacks_turn(keeper.had_stacks || request->stacks);
	window_arm(&window);
	keep_time(keeper.requested_ns);
	duty_wake(&duty);
	return true;
}

bool keeper_start(const struct window_request *request, const struct window_owner *owner,
		  struct option_error *refusal)
{
	bool started;

	if (request->stacks)
		stacks_prepare();
	pthread_mutex_lock(&lock);
	started = keeper_can_start(request, refusal) && start(request, owner, refusal);
	pthread_mutex_unlock(&lock);
	return started;
}

void keeper_stop(void)
{
	window_close();
}

void keeper_wake(void)
{
	duty_wake(&duty);
}

const struct window_owner *keeper_status(struct window_status *status)
{
	const struct window_owner *owner;
	struct window window;

	pthread_mutex_lock(&lock);
	window = window_now();
	*status = (struct window_status){
		.state = window.state,
		.number = window.number,
		.last_number = keeper.last_number,
		.timed = keeper.request.timed,
		.step = steps_current(),
		.first_step = MAX_OF(window.first_step, NO_STEP),
		.end_step = window.steps && window.first_step >= 0
				    ? (int64_t)((uint64_t)window.first_step + window.steps)
				    : NO_STEP,
	};
	snprintf(status->folder, sizeof(status->folder), "%s",
		 window.number ? keeper.setup.folder : keeper.request.folder);
	owner = window.state == WINDOW_IDLE ? NULL : keeper.owner;
	pthread_mutex_unlock(&lock);
	return owner;
}

void keeper_exit(void)
{
	pthread_mutex_lock(&lock);
	keeper.exited = true;
	window_close();
	settle(clock_ns(CLOCK_MONOTONIC));
	pthread_mutex_unlock(&lock);
}
