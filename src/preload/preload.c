#include "preload/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/job.h"
#include "base/log.h"
#include "cann/real.h"
#include "core/collectives.h"
#include "core/finding.h"
#include "core/rest.h"
#include "core/selection.h"
#include "core/stacks.h"
#include "core/streams.h"
#include "core/window.h"
#include "modes/modes.h"
#include "monitor/collector.h"
#include "monitor/spare.h"
#include "monitor/watchdog.h"
#include "preload/settings.h"
#include "preload/windows.h"
#include "rpc/rpc.h"

static const struct mode record_mode;

static const struct mode *const modes[] = {
	[MODE_RECORD] = &record_mode,
	[MODE_TIME] = &time_mode,
	[MODE_BENCH] = &bench_mode,
	[MODE_CHECK] = &check_mode,
};

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum {
	NOT_STARTED,
	RECORDING,
	STANDING_ASIDE
} state;
static bool described; /* inherited across a fork, as the definitions are */

static void choose_mode(const struct mode *mode)
{
	session.mode = mode;
	session_listen(LISTENER_MODE, mode == &record_mode ? NULL : mode);
}

/* So that the line can be pasted into a shell. */
static void quote(const char *text, char *quoted)
{
	bool needed = strpbrk(text, " \t!\"#$&'()*;<>?[\\]`{|}~");

	if (needed)
		*quoted++ = '\'';
	for (; *text; text++)
		quoted = *text == '\'' ? stpcpy(quoted, "'\\''") : mempcpy(quoted, text, 1);
	stpcpy(quoted, needed ? "'" : "");
}

static void say_where_the_run_is(const struct settings *settings)
{
	static char folder[4 * PATH_MAX + 2];
	uint64_t launches = threads_count_launches();
	uint32_t findings = findings_count();
	char found[32] = "";

	quote(settings->folder, folder);
	if (session.options.paused) {
		log_message("recorded only in windows%s; see the run with: npuinject report %s",
			    session.simulated ? " on the simulator" : "", folder);
		return;
	}
	if (findings)
		snprintf(found, sizeof(found), ", with %" PRIu32 " finding%s", findings,
			 findings == 1 ? "" : "s");
	log_message("%s %" PRIu64 " launch%s%s%s; see the run with: npuinject report %s%s",
		    trace_lost_calls() ? "ran out of room while recording" : "recorded", launches,
		    launches == 1 ? "" : "es", session.simulated ? " on the simulator" : "", found,
		    folder,
		    session.options.mode == MODE_RECORD
			    ? "  (for device times, set NPUINJECT_MODE=time)"
			    : "");
}

static void leave_runtime(void)
{
	struct thread *thread;
	bool was_inside;

	if (state != RECORDING || session.exiting_thread)
		return;
	thread = this_thread != &stranger ? this_thread : preload_welcome();
	if (!thread)
		return;
	session.exiting_thread = thread;
	session.watching |= WATCH_UNUSUAL;
	/* An exit from a signal handler may have interrupted us with a lock held. */
	was_inside = thread->inside;
	call_guard(thread, true);
	if (session.mode->exiting && !was_inside)
		session.mode->exiting();
	for (size_t at = LISTENERS; !was_inside && at--;) {
		const struct mode *listener = session.listeners[at];

		if (at != LISTENER_MODE && listener && listener->exiting)
			listener->exiting();
	}
	if (session.options.paused && !was_inside)
		windows_end();
	call_guard(thread, was_inside);
}

static void at_exit(void)
{
	leave_runtime();
	if (!session.exiting_thread)
		return;
	trace_mark_exit(threads_are_launching() ? TRACE_EXITED_MID_LAUNCH : TRACE_EXITED);
	if (!settings_get()->supervised)
		say_where_the_run_is(settings_get());
}

/* For --kill. The program's exit handlers do not expect to run in the middle of a launch. */
static void end_after_last_turn(struct call *call, const struct operation *operation)
{
	(void)operation;
	if (!selection_had_last_turn())
		return;
	log_message("ending the program, as --kill asks");
	call_guard(call->thread, false);
	at_exit();
	fflush(NULL);
	_exit(0);
}

static const struct mode killer = { .on[OP_LAUNCH].after = end_after_last_turn };

static void before_fork(void)
{
	pthread_mutex_lock(&start_lock);
	registries_lock();
	trace_before_fork();
}

static void after_fork_in_parent(void)
{
	trace_after_fork_in_parent();
	registries_unlock();
	pthread_mutex_unlock(&start_lock);
}

static void after_fork_in_child(void)
{
	trace_after_fork_in_child();
	threads_after_fork_in_child();
	duties_after_fork_in_child();
	windows_after_fork_in_child();
	rest_after_fork_in_child();
	graphs_after_fork_in_child();
	session.exiting_thread = NULL;
	if (contexts_first()) {
		session.runtime_inherited = true;
		session_listen(LISTENER_RPC, NULL);
		choose_mode(&record_mode);
		session_listen(LISTENER_STAMPS, NULL);
	}
	if (state == RECORDING)
		state = NOT_STARTED;
	registries_unlock();
	pthread_mutex_unlock(&start_lock);
}

static void describe_command(void)
{
	int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	char line[1024];
	ssize_t length = file < 0 ? -1 : read(file, line, sizeof(line));

	if (file >= 0)
		close(file);
	if (length <= 0)
		return;
	for (ssize_t at = 0; at < length; at++)
		if (!line[at])
			line[at] = ' ';
	line[length - 1] = '\0';
	trace_define_fact(TRACE_FACT_COMMAND, line);
}

static void describe_apis(void)
{
	char names[4096];

	for (enum api api = 0; api < API_NAME_COUNT;) {
		struct trace_api_names record = { .first = (uint16_t)api };
		size_t used = 0;

		for (; api < API_NAME_COUNT && used + strlen(api_name(api)) < sizeof(names);
		     api++, record.count++)
			used = (size_t)(stpcpy(names + used, api_name(api)) + 1 - names);
		trace_define(TRACE_API_NAMES, &record, sizeof(record), names, used);
	}
}

static void describe_session(void)
{
	describe_apis();
	describe_command();
	if (session.options.ring)
		trace_define_fact(TRACE_FACT_RING, "1");
	/* Otherwise its windows say, so that a rank that was left idle differs from none. */
	if (!session.options.paused)
		trace_define_fact(TRACE_FACT_MODE, run_mode_names[session.options.mode]);
	trace_define_fact(TRACE_FACT_SIMULATED, session.simulated ? "1" : "0");
	if (session.mode->takes_samples && !session.options.paused)
		trace_define_fact(TRACE_FACT_CACHE, cache_policy_names[session.options.cache]);
}

static bool is_own_kernel(uint32_t id)
{
	const struct kernel *kernel = kernel_with_id(id);

	return kernel && kernel->role != TRACE_ROLE_PROGRAM;
}

static bool open_trace(const struct settings *settings)
{
	int status =
		run_folder_claim(settings->folder, settings->run_id, settings->options.overwrite);
	const char *cause =
		status == -EEXIST    ? "it holds another run; NPUINJECT_OVERWRITE=1 replaces that"
		: status == -EBADMSG ? "it has a file named " RUN_MANIFEST " that is not ours"
				     : NULL;

	if (!status)
		status = trace_open(&(struct trace_identity){
			.folder = settings->folder,
			.run_id = settings->run_id,
			.rank = job_place().rank,
			.repetition = settings->repetition,
			.tallied = settings->options.mode == MODE_CHECK,
			.max_bytes = settings->options.max_size,
			.ring_bytes = settings->options.ring,
			.is_own_kernel = is_own_kernel,
			.wants_spare = spare_order,
		});
	if (status)
		log_message("not recording: cannot write to %s: %s", settings->folder,
			    cause ? cause : strerror(-status));
	return !status;
}

/*
 * pytest and its like point standard error at a file that they throw away. The report repeats
 * these.
 */
static void keep_message_if_captured(const char *text)
{
	enum {
		MOST_NOTES = 32
	};
	static atomic_uint kept;
	const struct stat *first = &settings_get()->standard_error;
	struct stat now;

	if (trace_is_full() || session.exiting_thread ||
	    (!fstat(STDERR_FILENO, &now) && now.st_dev == first->st_dev &&
	     now.st_ino == first->st_ino))
		return;
	if (kept++ < MOST_NOTES)
		trace_define_fact(TRACE_FACT_NOTE, text);
}

static bool start(const struct settings *settings, bool simulated)
{
	if (*settings->error.text) {
		log_message("not recording: %s", settings->error.text);
		return false;
	}
	if (!open_trace(settings))
		return false;
	collectives_prepare(job_place().rank, job_place().ranks);
	if (described) {
		watchdog_start();
		return true;
	}

	if (settings->options.sim && !simulated)
		log_message(
			"the simulator was asked for, but the program has loaded another runtime");
	if (settings->options.runs > 1)
		log_message("NPUINJECT_RUNS needs the npuinject command; the program runs once");
	session.options = settings->options;
	session.simulated = simulated;
	session.rpc = &rpc_listener;
	session.leave_runtime = leave_runtime;
	choose_mode(modes[session.options.mode]);
	if (session.options.stacks)
		session.watching |= WATCH_UNUSUAL;
	if (session.options.graph_kernels)
		session_listen(LISTENER_STAMPS, &stamps_listener);
	if (session.options.kill)
		session_listen(LISTENER_KILL, &killer);
	samples_set_collector(&collector_duty);
	describe_session();
	findings_prepare(settings->suppressions, settings->supervised);
	watchdog_start();
	log_listener = keep_message_if_captured;
	described = true;

	/*
	 * Now, and not in a constructor: only a handler that is newer than the runtime runs before
	 * it ends.
	 */
	atexit(at_exit);
	return true;
}

static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/*
 * The loader is asked before the lock is taken: a constructor inside dlopen may be waiting for it.
 */
static void start_once(void)
{
	static pthread_once_t forks_watched = PTHREAD_ONCE_INIT;
	const struct settings *settings = settings_get();
	bool simulated = real_symbol("npusim_marker");

	if (settings->options.stacks)
		stacks_prepare();
	pthread_once(&forks_watched, watch_forks);
	pthread_mutex_lock(&start_lock);
	if (state == NOT_STARTED) {
		bool started = start(settings, simulated);

		if (started && settings->options.paused)
			windows_begin(settings);
		state = started ? RECORDING : STANDING_ASIDE;
	}
	pthread_mutex_unlock(&start_lock);
}

struct thread *preload_welcome(void)
{
	int saved_errno = errno;
	struct thread *thread = NULL;

	thread_silence();
	if (state == NOT_STARTED)
		start_once();
	if (state == RECORDING)
		thread = thread_attach();
	errno = saved_errno;
	return thread;
}

bool preload_is_recording(void)
{
	return state == RECORDING;
}
