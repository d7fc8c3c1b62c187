/* Tracks, bars and arrows in Chrome's trace format, written as they come. */
#ifndef NPUINJECT_OUTPUT_CANVAS_H
#define NPUINJECT_OUTPUT_CANVAS_H

#include "base/map.h"
#include "import/walk.h"
#include "output/json.h"

struct canvas {
	struct json json;
	struct interval window; /* what lies wholly outside it is left out */
	uint64_t origin;	/* time 0; with none, times are strings, as msprof has them */
	uint64_t events;
	uint64_t arrows;
	uint32_t group;
	uint32_t tracks_made; /* in all groups: viewers take a track's number for a thread's */
	struct map tracks;
};

/* In the order in which a group shows them. */
enum track_kind {
	TRACK_NOTICES,
	TRACK_THREAD,
	TRACK_RANGES,
	TRACK_STREAM,
	TRACK_OWN_THREAD,
	TRACK_OWN_STREAM,
};

struct track {
	enum track_kind kind;
	uint32_t number;		   /* a thread's id, or a lane */
	const struct trace_stream *stream; /* in its place */
	const char *part; /* a track below the stream's own, such as "core", with `number` */
};

/* Bars on one track must nest, or not meet. `details` may be NULL; its nulls are left out. */
struct bar {
	struct track track;
	const char *category;
	const char *name;
	struct interval time;
	const struct row *details;
};

/* What follows belongs to this group. Groups are shown in the order in which they begin. */
void canvas_begin_group(struct canvas *canvas, const char *name, const char *labels);
void canvas_end_group(struct canvas *canvas);

static inline bool canvas_shows(const struct canvas *canvas, struct interval time)
{
	return time.start <= canvas->window.end && time.end >= canvas->window.start;
}

void canvas_bar(struct canvas *canvas, const struct bar *bar);
void canvas_instant(struct canvas *canvas, const struct bar *bar); /* at its start */
void canvas_arrow(struct canvas *canvas, const struct bar *from, const struct bar *to);
void canvas_counter(struct canvas *canvas, const char *name, uint64_t time, uint64_t bytes);

/* Nanoseconds as microseconds, with all their digits. */
const char *spell_exact_us(char text[static NUMBER_SIZE], uint64_t ns);

#endif
