#include "cli/peers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/ancestry.h"
#include "base/log.h"
#include "cli/command.h"
#include "import/run.h"

enum {
	PATIENCE_SECONDS = 5,
	GLANCE_MS = 100,
};

enum answer {
	OBEYED,
	NOT_LISTENING,
	FAILED, /* which has been said */
};

/* Any process could have taken the name, so the kernel's word on the sender decides. */
static bool take_reply(const struct endpoint *endpoint, struct peer *peer)
{
	struct control_reply reply = { 0 };
	struct sender sender;
	ssize_t length = endpoint_receive(endpoint, &reply, sizeof(reply), &sender);

	if (length < 0 || sender.pid != peer->pid)
		return false;
	if (length != sizeof(reply) || reply.version != CONTROL_VERSION)
		reply = (struct control_reply){ .refusal = "it runs another version of npuinject" };
	reply.refusal[sizeof(reply.refusal) - 1] = reply.run_id[sizeof(reply.run_id) - 1] = '\0';
	reply.window.folder[sizeof(reply.window.folder) - 1] = '\0';
	peer->reply = reply;
	return true;
}

static enum answer ask(const struct endpoint *endpoint, struct peer *peer,
		       struct control_request *request)
{
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + seconds_to_ns(PATIENCE_SECONDS);
	struct address address = control_address(peer->pid);
	bool sent = false;

	request->version = CONTROL_VERSION;
	while (clock_ns(CLOCK_MONOTONIC) < deadline) {
		/* An empty datagram only finds out whether it has exited meanwhile. */
		int status =
			endpoint_send(endpoint, &address, request, sent ? 0 : sizeof(*request));

		if (!status && kill(peer->pid, 0) && errno == EPERM) {
			log_message("process %d obeys only its own user and root", (int)peer->pid);
			return FAILED;
		}
		sent |= !status;
		poll(&(struct pollfd){ endpoint->descriptor, POLLIN, 0 }, 1,
		     status == -ECONNREFUSED ? 0 : GLANCE_MS);
		if (take_reply(endpoint, peer)) {
			if (*peer->reply.refusal)
				log_message("process %d refused: %s", (int)peer->pid,
					    peer->reply.refusal);
			return *peer->reply.refusal ? FAILED : OBEYED;
		}
		if (status == -ECONNREFUSED)
			return NOT_LISTENING;
	}
	log_message("process %d did not answer in %d s; it may be stopped, and then obeys when it "
		    "goes on",
		    (int)peer->pid, PATIENCE_SECONDS);
	return FAILED;
}

bool peers_ask(struct peers *peers, struct control_request *request)
{
	bool obeyed = true;

	foreach(peer, &peers->list) {
		enum answer answer =
			peer->gone ? NOT_LISTENING : ask(&peers->endpoint, peer, request);

		peer->gone = answer == NOT_LISTENING;
		obeyed &= answer != FAILED;
	}
	return obeyed;
}

/* With a run's id, a process that has since been given the pid is left alone. */
static bool greet(struct peers *peers, pid_t pid, const char *run_id)
{
	struct peer peer = { .pid = pid };
	enum answer answer;

	foreach(known, &peers->list)
		if (known->pid == pid)
			return true;
	answer =
		ask(&peers->endpoint, &peer, &(struct control_request){ .action = CONTROL_STATUS });
	if (answer == OBEYED && (!run_id || !strcmp(run_id, peer.reply.run_id)))
		*VECTOR_ADD(&peers->list) = peer;
	return answer != FAILED;
}

static bool greet_run(struct peers *peers, const char *path)
{
	char host[HOST_NAME_MAX + 1] = "";
	bool answered = true;
	size_t elsewhere = 0;
	struct run run;

	if (!run_open(&run, path))
		refuse("%s", run.refusal);
	gethostname(host, sizeof(run.processes.items->header.host) - 1);
	foreach(process, &run.processes) {
		if (process->header.ending != TRACE_RUNNING)
			continue;
		if (strcmp(process->header.host, host) != 0)
			elsewhere++;
		else
			answered &=
				greet(peers, (pid_t)process->header.pid, process->header.run_id);
	}
	if (elsewhere)
		log_message("processes on other hosts, which this does not reach: %zu", elsewhere);
	run_close(&run);
	return answered;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	while (pid > 1 && pid != ancestor)
		pid = parent_of(pid);
	return pid == ancestor;
}

static bool greet_family(struct peers *peers, pid_t head)
{
	bool answered = greet(peers, head, NULL);
	DIR *listing = answered && !peers->list.count ? opendir("/proc") : NULL;

	if (!listing)
		return answered;
	for (struct dirent *entry; (entry = readdir(listing));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != head && descends_from(pid, head))
			answered &= greet(peers, pid, NULL);
	}
	closedir(listing);
	return answered;
}

static int by_rank(const void *left, const void *right)
{
	const struct peer *one = left, *other = right;

	return FIRST_ORDER(ORDER_OF(one->reply.rank, other->reply.rank),
			   ORDER_OF(one->pid, other->pid));
}

bool peers_find(struct peers *peers, const char *target)
{
	bool is_pid = *target && !target[strspn(target, "0123456789")], answered;
	long pid = is_pid ? strtol(target, NULL, 10) : 0;
	int status;

	*peers = (struct peers){ 0 };
	status = endpoint_open(&peers->endpoint, NULL);
	if (status)
		refuse("cannot open a socket: %s", strerror(-status));
	if (is_pid && (!pid || pid > INT_MAX || (kill((pid_t)pid, 0) && errno == ESRCH)))
		refuse("there is no process %s; for a folder of that name, write ./%s", target,
		       target);
	answered = is_pid ? greet_family(peers, (pid_t)pid) : greet_run(peers, target);
	if (answered && !peers->list.count)
		refuse("no process of %s listens. One that was started with --paused does, from "
		       "its first runtime call",
		       target);
	VECTOR_SORT(&peers->list, by_rank);
	return answered;
}

void peers_release(struct peers *peers)
{
	endpoint_close(&peers->endpoint);
	free(peers->list.items);
}
