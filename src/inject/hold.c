#include "inject/hold.h"

#include "base/log.h"
#include "cann/calls.h"

enum {
	/* Running out fails the program's stream, so this only ends what would be a hang. */
	HOLD_LIMIT_SECONDS = 15 * 60
};

void holder_open(struct holder *holder)
{
	int error = cann_create_stream(&holder->side_stream);

	holder->works = !error;
	if (!error)
		return;
	holder->side_stream = NULL;
	log_once("cannot create a side stream (error %d); samples are taken without the hold, and "
		 "may "
		 "include the host's launch cost",
		 error);
}

void holder_close(struct holder *holder)
{
	if (holder->side_stream)
		cann_destroy_stream(holder->side_stream);
	holder->side_stream = NULL;
}

bool hold(const struct holder *holder, aclrtNotify gate, aclrtStream stream)
{
	return gate && holder->works && !cann_wait_notify(gate, stream, HOLD_LIMIT_SECONDS);
}

void hold_release(struct holder *holder, aclrtNotify gate)
{
	aclrtStream spare;
	int error = cann_record_notify(gate, holder->side_stream);

	if (!error)
		return;
	/* The program's stream depends on this, so try another way, and take no more such risks. */
	holder->works = false;
	if (!cann_create_stream(&spare)) {
		error = cann_record_notify(gate, spare);
		cann_destroy_stream(spare);
	} else {
		error = cann_record_notify(gate, holder->side_stream);
	}
	if (error)
		log_message(
			"cannot release a stream that we held (error %d); it will fail within %d "
			"minutes. --no-hold avoids this",
			error, HOLD_LIMIT_SECONDS / 60);
}
