/* A row's samples, reduced to what a plot has room for. page.js reads this as JSON. */
#include <stdlib.h>
#include <string.h>

#include "output/html.h"

enum {
	FEWEST_BINS = 12,
	MOST_BINS = 48,
	MOST_STRETCHES = 200,
};

struct axis {
	double low;
	double high;
	size_t bins;
};

/* A few slow samples would squeeze all others into one bin, so they share the last. */
static void widen(struct axis *axis, const struct statistics *all)
{
	double margin = all->median / 200;

	axis->bins = MAX_OF(axis->bins, (size_t)fmin(2 * sqrt((double)all->count), MOST_BINS));
	axis->low = fmin(axis->low, fmin(all->min, all->median - margin));
	axis->high = fmax(axis->high, fmax(fmin(all->max, all->p95 + 2 * (all->p95 - all->min)),
					   all->median + margin));
}

static float *samples_in_order(const struct timing *timing, size_t *count)
{
	float *samples;

	*count = 0;
	foreach(series, &timing->series)
		*count += series->us.count;
	samples = allocate(*count, sizeof(*samples));
	*count = 0;
	foreach(series, &timing->series) {
		memcpy(samples + *count, series->us.items, series->us.count * sizeof(*samples));
		*count += series->us.count;
	}
	return samples;
}

static void write_bins(FILE *out, const float *samples, size_t count, struct axis axis)
{
	size_t bins[MOST_BINS] = { 0 };

	for (size_t at = 0; at < count; at++)
		bins[(size_t)fmin(
			fmax((double)axis.bins * (samples[at] - axis.low) / (axis.high - axis.low),
			     0),
			(double)axis.bins - 1)]++;
	fputs(",\"bins\":[", out);
	for (size_t at = 0; count && at < axis.bins; at++)
		fprintf(out, "%s%zu", at ? "," : "", bins[at]);
	fputc(']', out);
}

/* Each stretch of samples is its median, then its least and its most if those differ. */
static void write_order(FILE *out, float *samples, size_t count)
{
	size_t stretches = MIN_OF(count, (size_t)MOST_STRETCHES);

	fputs(",\"order\":[", out);
	for (size_t at = 0; at < stretches; at++) {
		size_t first = at * count / stretches, end = (at + 1) * count / stretches;
		struct statistics stretch = statistics_of(samples + first, end - first);

		fprintf(out, "%s[%.5g", at ? "," : "", stretch.median);
		if (stretch.min < stretch.max)
			fprintf(out, ",%.5g,%.5g", stretch.min, stretch.max);
		fputc(']', out);
	}
	fputc(']', out);
}

static void write_time(FILE *out, const char *key, double us)
{
	if (isfinite(us))
		fprintf(out, ",\"%s\":%.6g", key, us);
}

static void write_side(FILE *out, const struct summary_row *row, struct axis axis)
{
	const struct timing_summary *times = row->times;
	const char *separator = "";
	size_t count;
	float *samples = samples_in_order(row->timing, &count);

	fprintf(out, "{\"count\":%zu", times->all.count);
	write_time(out, "median", times->all.median);
	write_time(out, "p95", times->all.p95);
	write_time(out, "max", times->all.max);
	write_bins(out, samples, count, axis);
	write_order(out, samples, count);
	fputs(",\"runs\":[", out);
	for (size_t run = 0; run < MIN_OF(times->runs, (size_t)MOST_STRETCHES); run++)
		if (isfinite(times->run_medians[run])) {
			fprintf(out, "%s%.6g", separator, times->run_medians[run]);
			separator = ",";
		}
	fputs("]}", out);
	free(samples);
}

static bool has_plot(const struct summary_row *row)
{
	return row && row->times && isfinite(row->times->all.median);
}

void html_write_plot(FILE *out, const struct summary_row *const *rows, size_t count)
{
	struct axis axis = { INFINITY, -INFINITY, FEWEST_BINS };

	for (size_t side = 0; side < count; side++)
		if (has_plot(rows[side]))
			widen(&axis, &rows[side]->times->all);
	if (!(axis.low < axis.high))
		return;
	fprintf(out, " data-plot='{\"low\":%.6g,\"high\":%.6g,\"sides\":[", axis.low, axis.high);
	for (size_t side = 0; side < count; side++) {
		fputs(side ? "," : "", out);
		if (has_plot(rows[side]))
			write_side(out, rows[side], axis);
		else
			fputs("null", out);
	}
	fputs("]}'", out);
}
