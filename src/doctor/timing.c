/* The probes of what device times rest on: the hold, the floor, cold samples and stamps. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "doctor/probe.h"
#include "inject/clear.h"
#include "inject/hold.h"
#include "inject/stamp.h"

enum {
	HOLD_POLLS = 200, /* a millisecond apart */
	FLOOR_SAMPLES = 41,
	READS = 5,
	READ_SHARE = 8, /* of L2, so that a read finds all that the last one left */
};

/* Takes samples as `time` does. */
struct stopwatch {
	const struct rig *rig;
	struct holder holder;
	aclrtNotify gate;
	aclrtEvent start, stop;
	bool held;
};

static struct stopwatch open_stopwatch(struct rig *rig)
{
	struct stopwatch watch = { .rig = rig };

	open_device(rig);
	holder_open(&watch.holder);
	if (cann_create_notify(rig->target.device, &watch.gate))
		watch.gate = NULL;
	MUST(cann_create_timing_event(&watch.start));
	MUST(cann_create_timing_event(&watch.stop));
	return watch;
}

static void start(struct stopwatch *watch)
{
	watch->held = hold(&watch->holder, watch->gate, watch->rig->stream);
	MUST(cann_record_event(watch->start, watch->rig->stream));
}

static double stop_us(struct stopwatch *watch)
{
	float ms;

	MUST(cann_record_event(watch->stop, watch->rig->stream));
	if (watch->held)
		hold_release(&watch->holder, watch->gate);
	finish(watch->rig);
	MUST(cann_elapsed_ms(watch->start, watch->stop, &ms));
	return ms * 1000;
}

static int by_size(const void *left, const void *right)
{
	double one = *(const double *)left, other = *(const double *)right;

	return (one > other) - (one < other);
}

/* Leaves them sorted. */
static double median(double *times, size_t count)
{
	qsort(times, count, sizeof(*times), by_size);
	return times[count / 2];
}

void probe_hold(struct rig *rig)
{
	static const char remedy[] = "Use --no-hold; times then include the host's launch cost.";
	struct stopwatch watch = open_stopwatch(rig);
	bool passed = false;
	double us;

	/* The stream's first task may be slow to start for other reasons. */
	MUST(cann_record_event(watch.stop, rig->stream));
	finish(rig);
	start(&watch);
	if (!watch.held)
		unavailable(remedy, "a stream cannot be made to wait for a notify");
	for (int poll = 0; poll < HOLD_POLLS && !passed; poll++, usleep(1000))
		MUST(cann_query_event(watch.start, &passed));
	us = stop_us(&watch);
	if (passed || us > HOLD_POLLS * 1000.0 / 2)
		fail(remedy, "a held stream ran before it was released");
	pass("a stream waited %d ms for its release, and its events are %.1f us apart", HOLD_POLLS,
	     us);
}

void probe_floor(struct rig *rig)
{
	struct stopwatch watch = open_stopwatch(rig);
	const struct device_kernel *empty = device_kernel_load(&rig->target, JOB_EMPTY, CLEAR_OWN);
	double times[FLOOR_SAMPLES], floor_us, spread_us;
	uint64_t dummy = 0;

	if (!empty)
		empty = device_kernel_load(&rig->target, JOB_EMPTY, CLEAR_VENDOR);
	if (!empty)
		unavailable(BUILD_KERNELS, "there is no empty kernel for this chip");
	for (size_t at = 0; at < FLOOR_SAMPLES; at++) {
		start(&watch);
		MUST(device_kernel_launch(empty, 1, rig->stream, &dummy, sizeof(dummy)));
		times[at] = stop_us(&watch);
	}
	floor_us = median(times, FLOOR_SAMPLES);
	spread_us = times[FLOOR_SAMPLES * 3 / 4] - times[FLOOR_SAMPLES / 4];
#define FLOOR "an empty kernel takes %.2f us; half of its samples lie within %.2f us"
	if (!(floor_us > 0) || spread_us > floor_us / 2)
		fail("Try again when nothing else uses the device. Until then, short kernels' "
		     "times are "
		     "unsure.",
		     FLOOR, floor_us, spread_us);
	pass(FLOOR, floor_us, spread_us);
}

/* A clear of a smaller cache is a read of a small buffer. */
static struct clearer open_reader(const struct rig *rig)
{
	struct target small = rig->target;
	struct clearer reader;

	small.chip.l2_bytes /= READ_SHARE;
	if (!clearer_open(&reader, &small, CLEAR_AUTO))
		unavailable("Try again when the device is free.", "there is no buffer to read");
	return reader;
}

static double time_read(struct stopwatch *watch, const struct clearer *reader)
{
	start(watch);
	MUST(clearer_queue(reader, watch->rig->stream));
	return stop_us(watch);
}

/* Memory that was never read is the measure of cold. */
static void probe_clear(struct rig *rig, enum clear_method method, const char *remedy)
{
	struct stopwatch watch = open_stopwatch(rig);
	double fresh[READS], warm[READS], cleared[READS], fresh_us, warm_us, cleared_us;
	struct clearer clearer;

	if (!clearer_open(&clearer, &rig->target, method))
		unavailable(remedy, "this way to clear L2 cannot be set up");
	for (size_t at = 0; at < READS; at++) {
		struct clearer reader = open_reader(rig);

		fresh[at] = time_read(&watch, &reader);
		warm[at] = time_read(&watch, &reader);
		MUST(clearer_queue(&clearer, rig->stream));
		cleared[at] = time_read(&watch, &reader);
	}
	fresh_us = median(fresh, READS);
	warm_us = median(warm, READS);
	cleared_us = median(cleared, READS);
#define READS_TAKE "a read takes %.1f us warm, %.1f us after the clear, and %.1f us the first time"
	if (fresh_us < 1.1 * warm_us)
		unavailable(PLEASE_REPORT, "cold cannot be told from warm: " READS_TAKE, warm_us,
			    cleared_us, fresh_us);
	if (cleared_us - warm_us < 0.7 * (fresh_us - warm_us))
		fail("Give --clear-method a way that passes; samples cleared this way are not "
		     "cold.",
		     READS_TAKE, warm_us, cleared_us, fresh_us);
	pass(READS_TAKE, warm_us, cleared_us, fresh_us);
}

void probe_own_clear(struct rig *rig)
{
	probe_clear(rig, CLEAR_OWN, BUILD_KERNELS);
}

void probe_vendors_clear(struct rig *rig)
{
	probe_clear(rig, CLEAR_VENDOR,
		    "It comes with CANN's msopprof. One way that passes is enough.");
}

void probe_runtimes_clear(struct rig *rig)
{
	probe_clear(rig, CLEAR_RUNTIME, "Try again when the device is free.");
}

/* Two stamps around some reads, and two events around those. */
void probe_stamps(struct rig *rig)
{
	static const char remedy[] =
		"Do not trust --graph-kernels, or the times of marks and spans. " PLEASE_REPORT;
	struct stopwatch watch = open_stopwatch(rig);
	double tick_us = rig->target.chip.tick_ns / 1000.0, events_us, stamps_us, lead_us;
	const struct device_kernel *stamp;
	uint64_t cells[2], rows = 1, started_us;
	struct stamp_ring ring;
	struct stamp_head head;
	struct clearer reader;

	if (!rig->target.chip.tick_ns)
		unavailable("Graphs can still be timed as a whole.",
			    "this chip's cores have no clock");
	stamp = need_kernel(rig, JOB_STAMP);
	reader = open_reader(rig);
	MUST(stamp_ring_open(&ring, ARRAY_SIZE(cells), 2));
	start(&watch);
	MUST(stamp_queue(stamp, &ring, rig->stream));
	for (int read = 0; read < 50; read++)
		MUST(clearer_queue(&reader, rig->stream));
	MUST(stamp_queue(stamp, &ring, rig->stream));
	events_us = stop_us(&watch);

	MUST(cann_timestamp_us(watch.start, &started_us));
	MUST(stamp_read_head(&ring, &head));
	MUST(stamp_read_rows(&ring, 1, &rows, cells));
	if (!stamp_row_is_whole(&ring, cells, 1))
		fail(remedy, "what the stamp kernel stored did not arrive");
	stamps_us = (double)(stamp_ticks(cells[1], &head) - stamp_ticks(cells[0], &head)) * tick_us;
	lead_us = (double)stamp_ticks(cells[0], &head) * tick_us - (double)started_us;
#define TIMES "%.1f us by stamps and %.1f us by events; the first stamp is %.0f us after its event"
	/* The events also take in a dispatch at either end. */
	if (fabs(events_us - stamps_us) > events_us / 10 + 20 || fabs(lead_us) > 50)
		fail(remedy, TIMES, stamps_us, events_us, lead_us);
	pass(TIMES, stamps_us, events_us, lead_us);
}
