#include "modes/check/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "modes/quiet.h"
#include "modes/repeat.h"

enum {
	/* A new value often shares some bytes with the old, so gaps under this count as written. */
	WIDEST_ELEMENT = 8,
	LOCATED_TO = 4,
};

/*
 * Zeros, which make a kernel that polls a flag wait; NaN or -1; and a large number, which a maximum
 * does not ignore. The later ones are the likelier to fault, and are used only if the earlier show
 * nothing.
 */
static const uint8_t poisons[] = { 0x00, 0xff, 0x7b };

struct poison {
	const struct intervals *set;
	struct interval within;
	uint8_t byte;
};

static const struct poison no_poison = { .set = &(const struct intervals){ 0 } };

/* By kernel, stack and kind: which of the suspects mattered last time, to spare the search. */
static struct map known_causes;

/* A workspace may hold anything, so where there are tensors only those count. */
static void find_outputs(struct trial *trial)
{
	const struct view *view = trial->view;
	bool has_tensors = false;

	for (size_t at = 0; at < view->count; at++)
		has_tensors |= view->buffers[at].bounds == BOUNDS_OF_TENSOR;
	for (const struct buffer *at = view->buffers; at < view->buffers + view->count; at++)
		if (buffer_is_usable(view, at) && (!has_tensors || at->bounds == BOUNDS_OF_TENSOR))
			intervals_add(&trial->outputs, buffer_bounds(at));
}

static void drop_images(struct trial *trial)
{
	free(trial->before);
	free(trial->after);
	free(trial->replayed);
	trial->before = trial->after = trial->replayed = NULL;
}

bool trial_watch(struct trial *trial)
{
	struct layout *layout = &trial->layout;

	if (layout->windows)
		return trial->before;
	if (layout_plan(layout, trial->view) && !layout->count)
		return false;
	if (layout->count && layout->bytes <= LARGEST_IMAGE &&
	    (trial->before = malloc(layout->bytes)) && (trial->after = malloc(layout->bytes)) &&
	    image_read(layout, trial->before))
		return true;
	drop_images(trial);
	tally(TALLY_TOO_LARGE);
	return false;
}

bool trial_prepare_replays(struct trial *trial)
{
	const struct view *view = trial->view;

	if (trial->outputs.count || !trial->before)
		return trial->replayed;
	find_outputs(trial);
	if (!trial->launch || repeat_obstacle(view->deed.kernel, trial->launch) != CAN_REPLAY ||
	    reach_has_host_memory(&view->reach))
		tally(TALLY_UNREPEATABLE);
	else if (!reach_save(&view->reach, view->stream->context->device, &trial->snapshot) ||
		 !(trial->replayed = malloc(trial->layout.bytes)))
		tally(TALLY_TOO_LARGE);
	return trial->replayed;
}

void trial_observe(struct trial *trial)
{
	if (trial->after && !image_read(&trial->layout, trial->after)) {
		drop_images(trial);
		tally(TALLY_TOO_LARGE);
	}
}

/* The first at or after `at` in which the two differ, or `end`. */
static size_t next_difference(const uint8_t *one, const uint8_t *other, size_t at, size_t end)
{
	for (size_t stride = 4096; stride; stride /= 64)
		while (at + stride <= end && !memcmp(one + at, other + at, stride))
			at += stride;
	return at;
}

/* Runs of differing bytes within bounds that lie in one window. */
static void add_differences(struct intervals *set, const struct trial *trial, const uint8_t *image,
			    struct interval bounds)
{
	size_t start = layout_offset(&trial->layout, bounds.start), end = interval_bytes(bounds);
	const uint8_t *one = image + start, *other = trial->after + start;

	for (size_t at = 0; (at = next_difference(one, other, at, end)) < end;) {
		size_t first = at, last = at;

		for (; at < end && at - last <= WIDEST_ELEMENT; at++)
			if (one[at] != other[at])
				last = at;
		intervals_add(set,
			      (struct interval){ bounds.start + first, bounds.start + last + 1 });
	}
}

void trial_find_writes(const struct trial *trial, struct intervals *written)
{
	for (size_t at = 0; at < trial->layout.count; at++)
		add_differences(written, trial, trial->before, trial->layout.windows[at].memory);
}

/* From the first output that the replay left different, to the last in the same buffer. */
static bool find_effect(const struct trial *trial, struct interval *effect)
{
	struct intervals differing = { 0 };

	for (size_t window = 0; window < trial->layout.count && !differing.count; window++)
		for (size_t at = 0; at < trial->outputs.count; at++)
			add_differences(&differing, trial, trial->replayed,
					interval_common(trial->outputs.each[at],
							trial->layout.windows[window].memory));
	if (!differing.count)
		return false;
	*effect = intervals_hull(&differing,
				 buffer_bounds(buffer_nearest(trial->view, differing.each->start)));
	intervals_release(&differing);
	return true;
}

/* Writes the part of each window that the poison spans: with the poison, or as it was. */
static bool paint(struct trial *trial, const struct poison *poison, bool with_poison)
{
	bool painted = true;

	for (size_t window = 0; window < trial->layout.count; window++) {
		struct interval hull = intervals_hull(
			poison->set,
			interval_common(trial->layout.windows[window].memory, poison->within));
		size_t offset;

		if (interval_is_empty(hull))
			continue;
		offset = layout_offset(&trial->layout, hull.start);
		for (size_t at = 0; with_poison && at < poison->set->count; at++) {
			struct interval part = interval_common(poison->set->each[at], hull);

			if (!at)
				memcpy(trial->replayed + offset, trial->before + offset,
				       interval_bytes(hull));
			if (!interval_is_empty(part))
				memset(trial->replayed + offset + (part.start - hull.start),
				       poison->byte, interval_bytes(part));
		}
		painted &= device_write(hull,
					(with_poison ? trial->replayed : trial->before) + offset);
	}
	return painted;
}

/* Poison that is still there, where the program's pass changed nothing either, is no output. */
static void discount_poison(struct trial *trial, const struct poison *poison)
{
	for (const struct window *window = trial->layout.windows;
	     window < trial->layout.windows + trial->layout.count; window++)
		for (size_t index = 0; index < poison->set->count; index++) {
			struct interval part =
				interval_common(interval_common(window->memory, poison->within),
						poison->set->each[index]);
			size_t at = window->offset + (part.start - window->memory.start);

			for (size_t end = at + interval_bytes(part); at < end; at++)
				if (trial->replayed[at] == poison->byte &&
				    trial->after[at] == trial->before[at])
					trial->replayed[at] = trial->after[at];
		}
}

static enum trial_state run(struct trial *trial, const struct poison *poison)
{
	int error;

	trial->disturbed = true;
	if (!snapshot_restore(&trial->snapshot) || !paint(trial, poison, true) ||
	    repeat_launch(trial->thread, trial->launch))
		return TRIAL_SPOILED;
	error = quiet_drain_replays(trial->view->stream);
	if (error)
		return quiet_may_be_running(error) ? TRIAL_STALLED : TRIAL_FAULTED;
	return image_read(&trial->layout, trial->replayed) ? TRIAL_SOUND : TRIAL_SPOILED;
}

static bool replay_differs(struct trial *trial, const struct poison *poison,
			   struct interval *effect)
{
	if (trial->state != TRIAL_SOUND)
		return false;
	trial->state = run(trial, poison);
	/* The snapshot does not hold guards. This also releases a kernel that polls the poison. */
	for (int tries = 0; tries < 2 && !paint(trial, poison, false);)
		tries++;
	if (trial->state == TRIAL_FAULTED)
		*effect = (struct interval){ 0 };
	if (trial->state != TRIAL_SOUND)
		return trial->state == TRIAL_FAULTED;
	discount_poison(trial, poison);
	return find_effect(trial, effect);
}

bool trial_differs(struct trial *trial, struct interval *effect)
{
	bool differs = replay_differs(trial, &no_poison, effect);

	if (differs && trial->state == TRIAL_SOUND)
		trial->state = TRIAL_UNSTEADY;
	return differs;
}

/* A kernel with a race differs by itself, and not always. */
static bool poison_is_to_blame(struct trial *trial, const struct poison *poison)
{
	struct interval effect;

	for (int control = 0; control < 3; control++)
		if (trial_differs(trial, &effect))
			return false;
	return replay_differs(trial, poison, &effect);
}

static bool matters(struct trial *trial, struct poison poison, uintptr_t start, uintptr_t end)
{
	struct interval effect;

	poison.within = (struct interval){ start, end };
	return replay_differs(trial, &poison, &effect);
}

/* Narrows bounds that matter to the first bytes in them that do, or to the last. */
static struct interval bisect(struct trial *trial, struct poison poison, struct interval bounds,
			      bool to_first)
{
	struct interval left = intervals_hull(poison.set, bounds);

	while (trial->state == TRIAL_SOUND) {
		uintptr_t middle = ROUND_UP(left.start + interval_bytes(left) / 2, LOCATED_TO);
		bool goes_low;

		middle -= middle >= left.end ? LOCATED_TO : 0;
		if (middle <= left.start)
			break;
		goes_low = to_first ? matters(trial, poison, bounds.start, middle)
				    : !matters(trial, poison, middle, bounds.end);
		left = intervals_hull(poison.set, goes_low ? (struct interval){ left.start, middle }
							   : (struct interval){ middle, left.end });
	}
	return left;
}

static struct interval locate(struct trial *trial, enum trace_finding_kind kind,
			      struct poison poison)
{
	const struct deed *deed = &trial->view->deed;
	uint64_t question = (uint64_t)deed->stack * FINDING_KINDS + kind;
	uintptr_t known = map_get(&known_causes, (uintptr_t)deed->kernel, question);
	struct interval first, bounds;

	/* The same place in the same list of suspects, which may lie elsewhere by now. */
	if (known && known - 1 < poison.set->count) {
		first = poison.set->each[known - 1];
		if (matters(trial, poison, first.start, first.end))
			return first;
	}
	first = bisect(trial, poison, poison.within, true);
	for (known = 0; poison.set->each[known].end <= first.start;)
		known++;
	map_put(&known_causes, (uintptr_t)deed->kernel, question, known + 1);
	bounds = (struct interval){ first.start, poison.set->each[known].end };
	return (struct interval){ first.start, bisect(trial, poison, bounds, false).end };
}

bool trial_depends(struct trial *trial, enum trace_finding_kind kind,
		   const struct intervals *suspects, struct dependence *dependence)
{
	for (size_t at = 0; suspects->count && at < ARRAY_SIZE(poisons); at++) {
		struct poison poison = { suspects, { 0, UINTPTR_MAX }, poisons[at] };

		if (!replay_differs(trial, &poison, &dependence->effect))
			continue;
		if (trial->state != TRIAL_FAULTED && !poison_is_to_blame(trial, &poison))
			return false;
		dependence->cause = locate(trial, kind, poison);
		return true;
	}
	return false;
}

void trial_describe(const struct trial *trial, const struct dependence *dependence, char *text,
		    size_t size)
{
	struct finding effect;

	if (interval_is_empty(dependence->effect)) {
		snprintf(text, size, "Replayed with other bytes there, it failed on the device.");
		return;
	}
	effect = finding_at(FINDING_UNINIT, trial->view, dependence->effect);
	snprintf(text, size,
		 "Replayed with other bytes there, it left argument %" PRIu32
		 " different from offset %" PRId64 " on.",
		 effect.argument, effect.offset);
}

/* A replay may have written where the first pass did not, so the program gets a pass of its own. */
void trial_end(struct trial *trial)
{
	struct stream *stream = trial->view->stream;
	bool idle =
		trial->state != TRIAL_STALLED || !quiet_may_be_running(quiet_drain_replays(stream));

	if (trial->disturbed &&
	    (!idle || !snapshot_restore(&trial->snapshot) ||
	     !repeat_for_program(trial->thread, trial->launch) || quiet_drain_stream(stream)))
		repeat_warn_unrestored(trial->view->deed.kernel->name);
	snapshot_release(&trial->snapshot, true);
	drop_images(trial);
	intervals_release(&trial->outputs);
	layout_release(&trial->layout);
}
