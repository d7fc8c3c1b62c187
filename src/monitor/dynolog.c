#include "monitor/dynolog.h"

#include <errno.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/ancestry.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/options.h"
#include "monitor/dynolog_commands.h"
#include "trace/writer.h"

enum {
	POLL_NS = 1000000000,
	/* The daemon takes a hundred messages a second, from all its clients together. */
	FIRST_RETRY_NS = 20000000,
	/*
	 * Each poll that a frozen daemon finds after we have gone would stall it for ten seconds.
	 */
	POLLS_TO_AWAIT_ANSWER = 5,
	/* For a restart that we did not notice, and another client that left the states unset. */
	POLLS_TO_REPEAT_STATES = 10,
};

/* In the order in which they are sent. */
enum letter {
	CONTEXT,
	TRACE_STATUS,
	MONITOR_STATUS,
	POLL,
	LETTERS
};

enum {
	STATUSES = 1 << TRACE_STATUS | 1 << MONITOR_STATUS,
	GREETING = 1 << CONTEXT | STATUSES,
};

static struct endpoint endpoint;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* against the exit */

static struct client {
	const char *asked_for;
	char sockets[2][sizeof(endpoint.address.un.sun_path)];
	unsigned socket_count;
	unsigned current;
	/* The daemon knows us by this list, so it must not change when a parent exits. */
	int32_t ancestry[DYNO_MOST_ANCESTORS];
	size_t ancestors;

	unsigned owed; /* a bit for each letter */
	struct dyno_states told;
	pid_t daemon;
	uint64_t next_poll_ns;
	uint64_t retry_ns;
	unsigned polls;
	unsigned unanswered; /* polls that were due since one was sent */
	bool exited;
} client;

static void add_socket(const char *folder, const char *name)
{
	char *text = client.sockets[client.socket_count];

	if (snprintf(text, sizeof(client.sockets[0]), "%s%s", folder, name) <
	    (int)sizeof(client.sockets[0]))
		client.socket_count++;
	else
		log_message("dynolog: %s%s is too long for a socket", folder, name);
}

/*
 * msmonitor goes by the password file and not by $HOME. Before late 2025 it had the abstract name.
 */
static void find_sockets(void)
{
	struct passwd entry, *found = NULL;
	char strings[4096];

	if (strcmp(client.asked_for, DEFAULT_DYNOLOG) != 0) {
		add_socket("", client.asked_for);
		return;
	}
	if (!getpwuid_r(getuid(), &entry, strings, sizeof(strings), &found) && found)
		add_socket(entry.pw_dir, "/dynolog.sock");
	add_socket("", "@dynolog");
}

static void introduce(void)
{
	pid_t pid = getpid();

	find_sockets();
	do
		client.ancestry[client.ancestors++] = pid;
	while (client.ancestors < DYNO_MOST_ANCESTORS && (pid = parent_of(pid)) > 1);
}

static bool have_endpoint(void)
{
	struct address address;
	int status;

	if (endpoint_is_open(&endpoint))
		return true;
	address = dyno_client_address(hash_word(clock_ns(CLOCK_REALTIME)),
				      hash_word(clock_ticks() + (uint64_t)getpid()));
	status = endpoint_open(&endpoint, &address);
	if (status)
		log_once("dynolog: cannot open a socket: %s", strerror(-status));
	return !status;
}

static size_t write_letter(struct dyno_message *message, enum letter letter)
{
	int32_t pid = client.ancestry[0];

	switch (letter) {
	case CONTEXT:
		/* As torch_npu does, with the rank in the place of the device. */
		return dyno_encode_context(message, MAX_OF(trace_rank(), 0), pid);
	case TRACE_STATUS:
		return dyno_encode_status(message, DYNO_TRACE_STATUS, client.told.trace, pid);
	case MONITOR_STATUS:
		return dyno_encode_status(message, DYNO_MONITOR_STATUS, client.told.monitor, pid);
	default:
		return dyno_encode_poll(message, client.ancestry, client.ancestors);
	}
}

/* Stops at the first that cannot be sent, and returns why. */
static int send_owed(void)
{
	struct dyno_message message;
	struct address daemon;

	address_parse(&daemon, client.sockets[client.current]);
	for (enum letter letter = 0; letter < LETTERS; letter++) {
		int status = client.owed & 1U << letter
				     ? endpoint_send(&endpoint, &daemon, &message,
						     write_letter(&message, letter))
				     : 0;

		if (status)
			return status;
		client.unanswered += client.owed & 1U << letter && letter == POLL;
		client.owed &= ~(1U << letter);
	}
	return 0;
}

/* True when the daemon's queue is full. With no daemon, the next poll tries again. */
static bool send_to_any(void)
{
	for (unsigned tried = 0; tried < client.socket_count; tried++) {
		int status = send_owed();

		if (!status || status == -EAGAIN)
			return status;
		client.owed |= GREETING;
		client.daemon = 0;
		client.unanswered = 0;
		client.current = (client.current + 1) % client.socket_count;
	}
	return false;
}

/* One at a time: the monitor comes back while there are more. */
static void receive(void)
{
	struct dyno_message message;
	struct sender sender;
	ssize_t length = endpoint_receive(&endpoint, &message, sizeof(message), &sender);
	char *config = length > 0 && sender_is_trusted(&sender)
			       ? dyno_decode_config(&message, (size_t)length)
			       : NULL;

	if (!config)
		return;
	if (client.daemon && sender.pid != client.daemon)
		client.owed |= GREETING;
	client.daemon = sender.pid;
	client.unanswered = 0;
	if (!*config)
		return;
	dyno_obey(config, client.sockets[client.current]);
	client.owed |= STATUSES;
}

/* The daemon has one state for all its clients, so one that is busy says so more often. */
static void note_states(bool polling)
{
	struct dyno_states now = dyno_states();

	if (now.trace.state != client.told.trace.state || (polling && now.trace.state != DYNO_IDLE))
		client.owed |= 1 << TRACE_STATUS;
	if (now.monitor.state != client.told.monitor.state ||
	    (polling && now.monitor.state != DYNO_IDLE))
		client.owed |= 1 << MONITOR_STATUS;
	client.told = now;
}

static bool poll_is_due(uint64_t now_ns)
{
	if (now_ns < client.next_poll_ns)
		return false;
	client.next_poll_ns = now_ns + POLL_NS;
	if (client.unanswered && client.unanswered++ < POLLS_TO_AWAIT_ANSWER)
		return false;
	client.unanswered = 0;
	client.owed |= 1 << POLL | (++client.polls % POLLS_TO_REPEAT_STATES ? 0 : STATUSES);
	return true;
}

static uint64_t converse(uint64_t now_ns)
{
	bool polling = poll_is_due(now_ns);

	if (!client.ancestors)
		introduce();
	if (!have_endpoint())
		return client.next_poll_ns;
	receive();
	dyno_resume();
	note_states(polling);
	if (!send_to_any()) {
		client.retry_ns = 0;
		return client.next_poll_ns;
	}
	client.retry_ns = MIN_OF(2 * client.retry_ns + FIRST_RETRY_NS, (uint64_t)POLL_NS);
	return MIN_OF(now_ns + client.retry_ns, client.next_poll_ns);
}

static uint64_t run(uint64_t now_ns)
{
	uint64_t next = DUTY_IDLE;

	pthread_mutex_lock(&lock);
	if (client.exited)
		endpoint_close(&endpoint);
	else
		next = converse(now_ns);
	pthread_mutex_unlock(&lock);
	return next;
}

void dynolog_connect(const char *socket)
{
	static struct duty duty = { .run = run, .endpoint = &endpoint };

	pthread_mutex_init(&lock, NULL);
	client = (struct client){ .asked_for = socket, .owed = GREETING };
	dyno_commands_prepare(&duty);
	duty_start(&duty);
}

/* It leaves Idle behind. Uninitialized would have the daemon refuse commands for all other jobs. */
void dynolog_exit(void)
{
	pthread_mutex_lock(&lock);
	client.exited = true;
	if (client.socket_count && endpoint_is_open(&endpoint)) {
		note_states(false);
		client.owed &= STATUSES;
		send_owed();
	}
	pthread_mutex_unlock(&lock);
}
