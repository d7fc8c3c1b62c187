#include "monitor/control.h"

#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "monitor/keeper.h"

static struct endpoint endpoint;
static const char *own_run_id;

static bool is_sound(const struct control_request *request, ssize_t length)
{
	const struct window_request *window = &request->window;

	return length == sizeof(*request) && request->version == CONTROL_VERSION &&
	       memchr(window->run_id, '\0', sizeof(window->run_id)) &&
	       memchr(window->folder, '\0', sizeof(window->folder));
}

static void answer(const struct control_request *request, ssize_t length,
		   const struct sender *sender)
{
	struct control_reply reply = { .version = CONTROL_VERSION };
	struct option_error refusal = { "" };

	if (is_sound(request, length)) {
		if (request->action == CONTROL_START)
			keeper_start(&request->window, NULL, &refusal);
		else if (request->action == CONTROL_STOP)
			keeper_stop();
		keeper_status(&reply.window);
		reply.rank = trace_rank();
		reply.mode = session.options.mode;
		snprintf(reply.run_id, sizeof(reply.run_id), "%s", own_run_id);
	} else {
		strcpy(refusal.text, "it runs another version of npuinject");
	}
	snprintf(reply.refusal, sizeof(reply.refusal), "%s", refusal.text);
	endpoint_send(&endpoint, &sender->address, &reply, sizeof(reply));
}

static bool have_endpoint(void)
{
	struct address address;
	int status;

	if (endpoint_is_open(&endpoint))
		return true;
	address = control_address(getpid());
	status = endpoint_open(&endpoint, &address);
	if (status)
		log_once("npuinject ctl cannot reach this process: %s", strerror(-status));
	return !status;
}

/* One request at a time: the monitor comes back while there are more. */
static uint64_t serve(uint64_t now_ns)
{
	struct control_request request;
	struct sender sender;
	ssize_t length;

	if (!have_endpoint())
		return now_ns + 10 * NS_PER_SECOND;
	length = endpoint_receive(&endpoint, &request, sizeof(request), &sender);
	if (length > 0 && sender_is_trusted(&sender))
		answer(&request, length, &sender);
	return DUTY_IDLE;
}

void control_listen(const char *run_id)
{
	static struct duty duty = { .run = serve, .endpoint = &endpoint };

	own_run_id = run_id;
	/* Now, so that the process can be reached once its first call has returned. */
	have_endpoint();
	duty_start(&duty);
}
