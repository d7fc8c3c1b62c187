/* The folder of `msprof op`. Its header, its NA and the comma that ends a line are the vendor's. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "output/msprof.h"
#include "output/report.h"

enum {
	LONGEST_FOLDER_NAME = 255
};

/* One launch of the program. */
struct op {
	const char *name; /* NULL: there is none yet */
	int32_t device;
	uint32_t blocks;
	uint32_t pid;
	uint64_t started;
	double us;
	bool has_mix_column;
};

struct ops {
	VECTOR(struct op) list;
	struct op latest;
	VECTOR(float) samples; /* of that one */
};

static void finish_op(struct ops *ops)
{
	if (ops->latest.name && ops->samples.count) {
		ops->latest.us = quantile(ops->samples.items, ops->samples.count, 0.5);
		*VECTOR_ADD(&ops->list) = ops->latest;
	}
	ops->latest.name = NULL;
	ops->samples.count = 0;
}

/* Replays follow their launch, and no other launch comes between. */
static void gather(struct ops *ops, struct msprof_export *export, struct trace_reader *reader)
{
	bool has_halves = condition_is(trace_fact(reader, TRACE_FACT_CACHE), "both");
	bool has_mix_column = !msprof_is_series(reader, "Ascend310P");
	struct moment moment;
	struct walk walk;

	walk_open(&walk, reader);
	while (walk_next(&walk, &moment)) {
		const struct trace_timed_launch *timed = moment.event.timed_launch;
		bool begins = moment.event.type == TRACE_TIMED_LAUNCH && moment.stream &&
			      !walk_is_ours(&walk, &moment.event) &&
			      (moment.sample || timed->sample.outcome == OUTCOME_REPLAYED);

		if (begins) {
			finish_op(ops);
			ops->latest = (struct op){
				.name = pool_text(&export->run->pool,
						  walk_kernel(&walk, timed->launch.kernel)->symbol
							  ?: "NA"),
				.device = moment.stream->device,
				.blocks = timed->launch.blocks,
				.pid = reader->file.header.pid,
				.started = moment.host.start,
				.has_mix_column = has_mix_column,
			};
		}
		if (moment.sample &&
		    (begins || (moment.event.type == TRACE_REPLAY &&
				(!has_halves || moment.sample->flags & SAMPLE_CLEAR_WANTED))))
			*VECTOR_ADD(&ops->samples) = moment.sample->device_us;
	}
	finish_op(ops);
	walk_close(&walk);
}

static void write_op(struct msprof_export *export, const struct op *op, const char *folder,
		     const char *name)
{
	FILE *out = msprof_create(export, folder, name);

	if (!out)
		return;
	fprintf(out,
		"Op Name,Op Type,Task Duration(us),Block Dim,%sDevice Id,Pid,Current Freq,"
		"Rated Freq,\n",
		op->has_mix_column ? "Mix Block Dim," : "");
	csv_write_text(out, &export->run->pool, op->name);
	fprintf(out, ",NA,%.6f,%" PRIu32 ",%s%" PRId32 ",%" PRIu32 ",NA,NA,\n", op->us, op->blocks,
		op->has_mix_column ? "NA," : "", op->device, op->pid);
	msprof_close(export, out);
}

/* A kernel's name must not lead out of the folder, or be taken for one of our files. */
static const char *folder_name(struct obstack *pool, const char *name)
{
	for (size_t at = 0; name[at] && at < LONGEST_FOLDER_NAME; at++)
		obstack_1grow(pool, isalnum((unsigned char)name[at]) ? name[at] : '_');
	return pool_finish_text(pool);
}

static void write_ops(struct msprof_export *export, const struct ops *ops, const char *root)
{
	struct obstack *pool = &export->run->pool;
	bool has_devices = false;
	struct index counts = { 0 };

	foreach(op, &ops->list)
		has_devices |= op->device != ops->list.items->device;
	foreach(op, &ops->list) {
		const char *device = pool_format(pool, "/device%" PRId32, op->device);
		const char *name = folder_name(pool, op->name);
		const char *kernel =
			pool_format(pool, "%s%s/%s", root, has_devices ? device : "", name);
		uint64_t *count = index_count(&counts, pool, kernel);
		char stamp[STAMP_SIZE];

		msprof_spell_stamp(stamp, op->started);
		if (ops->list.count == 1)
			write_op(export, op, root, "OpBasicInfo.csv");
		else
			write_op(export, op, pool_format(pool, "%s/%" PRIu64, kernel, (*count)++),
				 pool_format(pool, "OpBasicInfo_%s.csv", stamp));
	}
	index_release(&counts);
}

static void write_statistics(struct msprof_export *export, const char *root)
{
	static const struct {
		const char *name;
		void (*write)(const struct summary *summary, FILE *out);
	} reports[] = { { "npuinject.json", report_write_json },
			{ "npuinject.csv", report_write_csv } };
	struct profile profile;
	struct summary summary;

	profile_load(&profile, export->run->path, BY_KERNEL, NULL);
	summary_make(&summary, &profile);
	for (size_t at = 0; at < ARRAY_SIZE(reports); at++) {
		FILE *out = msprof_create(export, root, reports[at].name);

		if (out) {
			reports[at].write(&summary, out);
			msprof_close(export, out);
		}
	}
	summary_release(&summary);
	profile_release(&profile);
}

void export_msprof_op(struct msprof_export *export)
{
	struct run *run = export->run;
	struct trace_reader reader;
	struct ops ops = { 0 };
	const char *root;

	if (!run->processes.count)
		return;
	foreach(process, &run->processes)
		if (process_open(run, process, &reader)) {
			export->simulated |=
				condition_is(trace_fact(&reader, TRACE_FACT_SIMULATED), "1");
			gather(&ops, export, &reader);
			process_close(run, process, &reader);
		}
	root = msprof_add_folder(export, "OPPROF", STAMP_SECONDS, &run->processes.items->header);
	write_ops(export, &ops, root);
	write_statistics(export, root);
	free(ops.list.items);
	free(ops.samples.items);
}
