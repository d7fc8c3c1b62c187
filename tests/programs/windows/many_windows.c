/*
 * Talks to the scenario's training job as `npuinject ctl` does, without a process for each request.
 *
 * many_windows PID FIRST COUNT   windows of one step each; the even ones are runs of their own
 * many_windows PID --as UID      asks for a window as that user, and waits for no answer
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/control.h"

static struct endpoint endpoint;
static struct address job;
static struct control_request request = { .version = CONTROL_VERSION,
					  .window.first_step = NO_STEP };

static void send_request(enum control_action action)
{
	request.action = action;
	if (endpoint_send(&endpoint, &job, &request, sizeof(request)))
		err(1, "cannot send");
}

static enum window_state ask(enum control_action action)
{
	struct control_reply reply = { .refusal = "no answer" };

	send_request(action);
	poll(&(struct pollfd){ endpoint.descriptor, POLLIN, 0 }, 1, 60000);
	endpoint_receive(&endpoint, &reply, sizeof(reply), &(struct sender){ 0 });
	if (*reply.refusal)
		errx(1, "%s", reply.refusal);
	return reply.window.state;
}

static void make_windows(uint32_t first, uint32_t count)
{
	int orders = open("job.in", O_RDWR), answers = open("job.out", O_RDWR);
	char here[PATH_MAX / 2], answer[32];

	if (!getcwd(here, sizeof(here)))
		err(1, "getcwd");
	strcpy(request.window.run_id, "test");
	for (uint32_t number = first; number < first + count; number++) {
		request.window.number = number;
		request.window.timed = number % 4 < 2;
		snprintf(request.window.folder, PATH_MAX, "%s/own/%" PRIu32, here, number);
		if (number % 2)
			request.window.folder[0] = '\0';
		ask(CONTROL_START);
		if (dprintf(orders, "steps 1\n") < 0 || read(answers, answer, sizeof(answer)) <= 0)
			err(1, "the job");
		while (ask(CONTROL_STOP) != WINDOW_IDLE)
			usleep(300);
	}
}

int main(int argc, char **argv)
{
	uint32_t last;

	if (argc != 4 || endpoint_open(&endpoint, NULL))
		errx(2, "bad usage, or no socket");
	job = control_address((pid_t)strtol(argv[1], NULL, 10));
	last = (uint32_t)strtoul(argv[3], NULL, 10);
	if (strcmp(argv[2], "--as") != 0)
		make_windows((uint32_t)strtoul(argv[2], NULL, 10), last);
	else if (setuid(last))
		err(1, "setuid");
	else
		send_request(CONTROL_START);
	return 0;
}
