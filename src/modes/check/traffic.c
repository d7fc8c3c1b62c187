#include "modes/check/traffic.h"

#include <stdlib.h>

/* A stream is listed from when it gets work until that is seen to end and the news is taken. */
struct lane {
	const struct stream *stream;
	struct order_mark mark;
	bool news;
	struct lane *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lane *lanes;
static const struct stream *latest_stream;
static _Atomic uint64_t latest_change; /* the serial of the first work on that stream */

static bool others_are_idle(const struct stream *stream)
{
	for (const struct lane *lane = lanes; lane; lane = lane->next)
		if (lane->stream != stream && !order_host_has_seen(lane->mark))
			return false;
	return true;
}

bool traffic_note(struct stream *stream, struct order_mark mark, uint64_t serial)
{
	struct lane *lane;
	bool alone;

	pthread_mutex_lock(&lock);
	for (lane = lanes; lane && lane->stream != stream;)
		lane = lane->next;
	if (!lane && (lane = malloc(sizeof(*lane)))) {
		*lane = (struct lane){ .next = lanes };
		lanes = lane;
	}
	if (lane)
		*lane = (struct lane){ stream, mark, serial || lane->news, lane->next };
	if (serial && stream != latest_stream) {
		latest_change = serial;
		latest_stream = stream;
	}
	alone = others_are_idle(stream);
	pthread_mutex_unlock(&lock);
	return alone;
}

bool traffic_crossed(uint64_t serial)
{
	return latest_change > serial;
}

bool traffic_spares(const struct stream *stream)
{
	bool idle;

	pthread_mutex_lock(&lock);
	idle = others_are_idle(stream);
	pthread_mutex_unlock(&lock);
	return idle;
}

bool traffic_take_news(const struct stream *stream)
{
	bool news = false;

	pthread_mutex_lock(&lock);
	for (struct lane **link = &lanes, *lane; (lane = *link);) {
		if (!stream || lane->stream == stream) {
			news |= lane->news;
			lane->news = false;
		}
		if (lane->news || !order_host_has_seen(lane->mark)) {
			link = &lane->next;
		} else {
			*link = lane->next;
			free(lane);
		}
	}
	pthread_mutex_unlock(&lock);
	return news;
}
