/*
 * MindStudio Insight reads less than Perfetto does: no begin and end pairs, and only the capital I
 * for an instant. It also cuts a file at the brace after a "ph", so that key comes last.
 */
#include "output/canvas.h"

#include <inttypes.h>

enum {
	TRACK_NAME_SIZE = 96,
	/* Of the order within a kind of track. */
	PLACE_BITS = 26,
	PART_BITS = 10,
};

const char *spell_exact_us(char text[static NUMBER_SIZE], uint64_t ns)
{
	snprintf(text, NUMBER_SIZE, "%" PRIu64 ".%03u", ns / 1000, (unsigned)(ns % 1000));
	return text;
}

static void begin_event(struct row *event, const char *name, const char *category)
{
	event->count = 0;
	row_add(event, "name", NULL, TEXT_VALUE(name ?: "(unknown)"));
	if (category)
		row_add(event, "cat", NULL, TEXT_VALUE(category));
}

static void add_time(const struct canvas *canvas, struct row *event, uint64_t time)
{
	static char text[NUMBER_SIZE];
	struct interval since = { canvas->origin, MAX_OF(time, canvas->origin) };

	row_add(event, "ts", NULL,
		canvas->origin ? TIME_VALUE(interval_us(since))
			       : TEXT_VALUE(spell_exact_us(text, time)));
}

static void end_event(struct canvas *canvas, struct row *event, uint32_t track, const char *phase)
{
	row_add(event, "pid", NULL, COUNT_VALUE(canvas->group));
	row_add(event, "tid", NULL, COUNT_VALUE(track));
	row_add(event, "ph", NULL, TEXT_VALUE(phase));
	json_put_element(&canvas->json, canvas->events++, event);
}

static void describe(struct canvas *canvas, uint32_t track, const char *what, const char *key,
		     struct value value)
{
	struct row event, details;

	details.count = 0;
	row_add(&details, key, NULL, value);
	begin_event(&event, what, NULL);
	row_add(&event, "args", NULL, DETAILS_VALUE(&details));
	end_event(canvas, &event, track, "M");
}

void canvas_begin_group(struct canvas *canvas, const char *name, const char *labels)
{
	canvas->group = ++canvas->tracks_made;
	describe(canvas, 0, "process_name", "name", TEXT_VALUE(name));
	describe(canvas, 0, "process_labels", "labels", TEXT_VALUE(labels));
	describe(canvas, 0, "process_sort_index", "sort_index", COUNT_VALUE(canvas->group));
}

void canvas_end_group(struct canvas *canvas)
{
	map_release(&canvas->tracks);
}

static void name_track(char name[static TRACK_NAME_SIZE], const struct track *track)
{
	const char *whose = track->kind >= TRACK_OWN_THREAD ? "npuinject on " : "";
	const struct trace_stream *stream = track->stream;
	int used;

	if (track->kind == TRACK_NOTICES) {
		snprintf(name, TRACK_NAME_SIZE, "%s", track->part);
	} else if (!stream) {
		snprintf(name, TRACK_NAME_SIZE, "%s%s %" PRIu32, whose,
			 track->kind == TRACK_RANGES ? "ranges" : "thread", track->number);
	} else {
		used = snprintf(name, TRACK_NAME_SIZE, "%sdevice %" PRId32, whose, stream->device);
		if (stream->runtime_id >= 0)
			used += snprintf(name + used, (size_t)(TRACK_NAME_SIZE - used),
					 " stream %" PRId32, stream->runtime_id);
		if (track->part)
			snprintf(name + used, (size_t)(TRACK_NAME_SIZE - used), " %s %" PRIu32,
				 track->part, track->number);
	}
}

/* A track is announced when something is first drawn on it. */
static uint32_t track_number(struct canvas *canvas, const struct track *track)
{
	uint64_t key = (uint64_t)(track->kind + 1) << 32 | (track->stream ? track->stream->id : 0);
	uint64_t subkey = (uint64_t)(track->part ? *track->part : 0) << 32 | track->number;
	uint32_t number = (uint32_t)map_get(&canvas->tracks, key, subkey), place = track->number;
	char name[TRACK_NAME_SIZE];

	if (number)
		return number;
	number = ++canvas->tracks_made;
	map_put(&canvas->tracks, key, subkey, number);
	if (track->stream)
		place = (track->stream->id << PART_BITS) + (track->part ? 1 + track->number : 0);
	name_track(name, track);
	describe(canvas, number, "thread_name", "name", TEXT_VALUE(name));
	describe(canvas, number, "thread_sort_index", "sort_index",
		 COUNT_VALUE((uint32_t)track->kind << PLACE_BITS | place % (1U << PLACE_BITS)));
	return number;
}

static void draw(struct canvas *canvas, const struct bar *bar, bool lasts)
{
	struct row event;
	uint32_t track;

	if (!canvas_shows(canvas, bar->time))
		return;
	track = track_number(canvas, &bar->track);
	begin_event(&event, bar->name, bar->category);
	add_time(canvas, &event, bar->time.start);
	if (lasts)
		row_add(&event, "dur", NULL, TIME_VALUE(fmax(interval_us(bar->time), 0)));
	else
		row_add(&event, "s", NULL, TEXT_VALUE("t"));
	if (bar->details)
		row_add(&event, "args", NULL, DETAILS_VALUE(bar->details));
	end_event(canvas, &event, track, lasts ? "X" : "I");
}

void canvas_bar(struct canvas *canvas, const struct bar *bar)
{
	draw(canvas, bar, true);
}

void canvas_instant(struct canvas *canvas, const struct bar *bar)
{
	draw(canvas, bar, false);
}

void canvas_arrow(struct canvas *canvas, const struct bar *from, const struct bar *to)
{
	const struct bar *ends[] = { from, to };

	if (!canvas_shows(canvas, from->time) || !canvas_shows(canvas, to->time))
		return;
	canvas->arrows++;
	for (size_t head = 0; head < ARRAY_SIZE(ends); head++) {
		uint32_t track = track_number(canvas, &ends[head]->track);
		struct row event;

		begin_event(&event, "launch", "HostToDevice");
		row_add(&event, "id", NULL, COUNT_VALUE(canvas->arrows));
		add_time(canvas, &event, ends[head]->time.start);
		if (head)
			row_add(&event, "bp", NULL, TEXT_VALUE("e"));
		end_event(canvas, &event, track, head ? "f" : "s");
	}
}

void canvas_counter(struct canvas *canvas, const char *name, uint64_t time, uint64_t bytes)
{
	struct row event, details;

	details.count = 0;
	row_add(&details, "bytes", NULL, COUNT_VALUE(bytes));
	begin_event(&event, name, NULL);
	add_time(canvas, &event, time);
	row_add(&event, "args", NULL, DETAILS_VALUE(&details));
	end_event(canvas, &event, 0, "C");
}
