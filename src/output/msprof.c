/* The tables of `msprof`. Their headers, and N/A for what we do not measure, are the vendor's. */
#include "output/msprof.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "import/profile.h"
#include "output/canvas.h"
#include "output/perfetto.h"
#include "trace/reader_graphs.h"

#define OP_SUMMARY                                                                          \
	"Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,"          \
	"Task Start Time(us),Task Duration(us),Task Wait Time(us),Block Num,Mix Block Num," \
	"HF32 Eligible,Input Shapes,Input Data Types,Input Formats,Output Shapes,"          \
	"Output Data Types,Output Formats,Context ID"
#define SPLIT_CORE_COUNTERS                                                                     \
	",aicore_time(us),aic_total_cycles,aic_mac_time(us),aic_mac_ratio,aic_scalar_time(us)," \
	"aic_scalar_ratio,aic_mte1_time(us),aic_mte1_ratio,aic_mte2_time(us),aic_mte2_ratio,"   \
	"aic_fixpipe_time(us),aic_fixpipe_ratio,aic_icache_miss_rate,aiv_time(us),"             \
	"aiv_total_cycles,aiv_vec_time(us),aiv_vec_ratio,aiv_scalar_time(us),aiv_scalar_ratio," \
	"aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte3_time(us),aiv_mte3_ratio,"                    \
	"aiv_icache_miss_rate,cube_utilization(%)"

/* The columns that a default run adds, so that a script which names one still finds it. */
static const struct {
	const char *series;
	const char *titles;
} counters[] = {
	{ "Ascend910B", SPLIT_CORE_COUNTERS },
	{ "Ascend910_93", SPLIT_CORE_COUNTERS },
	{ "Ascend310P",
	  ",aicore_time(us),total_cycles,vec_time(us),vec_ratio,mac_time(us),mac_ratio,"
	  "scalar_time(us),scalar_ratio,mte1_time(us),mte1_ratio,mte2_time(us),mte2_ratio,"
	  "mte3_time(us),mte3_ratio,icache_miss_rate,memory_bound,cube_utilization(%)" },
	{ "Ascend310B",
	  ",aicore_time(us),total_cycles,vec_exe_time(us),vec_exe_ratio,mac_exe_time(us),"
	  "mac_exe_ratio,scalar_exe_time(us),scalar_exe_ratio,mte1_exe_time(us),mte1_exe_ratio,"
	  "mte2_exe_time(us),mte2_exe_ratio,mte3_exe_time(us),mte3_exe_ratio,"
	  "fixpipe_exe_time(us),fixpipe_exe_ratio,memory_bound" },
};

#define NO_MODEL "4294967295"

struct task {
	struct interval time;
	const char *model;
	const char *name;
	const char *op;
	const struct tensors *tensors;
	const struct trace_stream *stream;
	uint32_t blocks;
};

/* Of an API's calls, or of an operator's tasks on a device. */
struct tally_of_times {
	const char *name;
	int32_t device;
	uint64_t count;
	double total;
	double min;
	double max;
	double squares; /* of the distances from the mean */
};

struct tallies {
	VECTOR(struct tally_of_times) list;
	struct map places; /* by name and device: an index, plus 1 */
};

struct tables {
	struct walk walk;
	struct obstack scratch;
	struct index names;
	VECTOR(struct task) tasks;
	struct tallies ops;
	struct tallies apis;
};

static void add_time(struct tables *tables, struct tallies *tallies, const char *name,
		     int32_t device, double us)
{
	const char *unique = index_text(&tables->names, &tables->walk.pool, name ?: "N/A");
	size_t place = map_get(&tallies->places, (uintptr_t)unique, (uint32_t)device);
	struct tally_of_times *tally;
	double earlier_mean;

	if (!place) {
		*VECTOR_ADD(&tallies->list) =
			(struct tally_of_times){ unique, device, .min = us, .max = us };
		place = tallies->list.count;
		map_put(&tallies->places, (uintptr_t)unique, (uint32_t)device, place);
	}
	tally = &tallies->list.items[place - 1];
	earlier_mean = tally->count ? tally->total / (double)tally->count : us;
	tally->total += us;
	tally->count++;
	tally->squares += (us - earlier_mean) * (us - tally->total / (double)tally->count);
	tally->min = fmin(tally->min, us);
	tally->max = fmax(tally->max, us);
}

static void add_task(struct tables *tables, const struct graph_task *task, const char *model)
{
	const struct kernel *kernel = walk_kernel(&tables->walk, task->launch.kernel);

	*VECTOR_ADD(&tables->tasks) = (struct task){
		.time = task->time,
		.model = model,
		.name = kernel->symbol ?: "N/A",
		.op = kernel->symbol ? kernel->op : "N/A",
		.tensors = walk_tensors(&tables->walk, &task->launch),
		.stream = task->stream,
		.blocks = task->launch.blocks,
	};
}

static void add_graph_tasks(struct tables *tables, const struct trace_stamps *stamps)
{
	struct graph_task task;

	for (size_t at = 0; at < TRACE_ITEMS(stamps, kernels); at++)
		if (walk_graph_task(&tables->walk, stamps, at, &task))
			add_task(tables, &task, "N/A");
}

static int compare_tasks(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(a->stream->device, b->stream->device),
			   ORDER_OF(a->time.start, b->time.start),
			   ORDER_OF(a->stream->id, b->stream->id));
}

static int compare_tallies(const void *left, const void *right)
{
	const struct tally_of_times *a = left, *b = right;

	return FIRST_ORDER(ORDER_OF(b->total, a->total), ORDER_OF(a->device, b->device),
			   strcmp(a->name, b->name));
}

static void gather(struct tables *tables, struct msprof_export *export)
{
	struct moment moment;

	while (walk_next(&tables->walk, &moment)) {
		const struct trace_event *event = &moment.event;

		if (walk_is_ours(&tables->walk, event))
			continue;
		if (trace_is_call(event) && event->type != TRACE_ANNOTATION)
			add_time(tables, &tables->apis,
				 trace_api_name(tables->walk.reader, event->api), 0,
				 interval_us(moment.host));
		if (trace_is_launch(event) && moment.sample)
			add_task(tables,
				 &(struct graph_task){ *event->launch, moment.stream,
						       moment.device },
				 NO_MODEL);
		else if (trace_is_launch(event))
			export->untimed += !event->result;
		else if (event->type == TRACE_STAMPS)
			add_graph_tasks(tables, event->stamps);
		export->has_replays |= trace_is_graph_replay(event);
		export->has_stamps |= event->type == TRACE_STAMPS;
	}
	VECTOR_SORT(&tables->tasks, compare_tasks);
	foreach(task, &tables->tasks)
		add_time(tables, &tables->ops, task->op, task->stream->device,
			 interval_us(task->time));
	VECTOR_SORT(&tables->ops.list, compare_tallies);
	VECTOR_SORT(&tables->apis.list, compare_tallies);
}

static void write_name(struct tables *tables, const char *name, FILE *out)
{
	fputc(',', out);
	csv_write_text(out, &tables->scratch, name);
}

/* The tab keeps a spreadsheet from rounding it. */
static void write_timestamp(uint64_t ns, FILE *out)
{
	char text[NUMBER_SIZE];

	fprintf(out, ",%s\t", spell_exact_us(text, ns));
}

static void write_type(const char *type, size_t length, FILE *out)
{
	static const char *const others[][2] = {
		{ "float32", "FLOAT" },
		{ "float64", "DOUBLE" },
		{ "bfloat16", "DT_BF16" },
	};

	for (size_t at = 0; at < ARRAY_SIZE(others); at++)
		if (length == strlen(others[at][0]) && !strncmp(type, others[at][0], length)) {
			fputs(others[at][1], out);
			return;
		}
	while (length--)
		fputc(toupper(*type++), out);
}

/* A launch does not say which tensors are outputs, so all count as inputs. */
static void write_tensors(const struct tensors *tensors, FILE *out)
{
	if (!tensors->shapes) {
		fputs(",N/A,N/A", out);
		return;
	}
	fputs(",\"\"\"", out);
	for (const char *at = tensors->shapes; *at; at++)
		if (!strchr(SCALAR_SHAPE, *at))
			fputc(*at, out);
	fputs("\"\"\",", out);
	for (const char *type = tensors->types;; type++) {
		size_t length = strcspn(type, ";");

		write_type(type, length, out);
		type += length;
		if (!*type)
			return;
		fputc(';', out);
	}
}

static void write_op_summary(struct tables *tables, FILE *out)
{
	const char *titles = "";

	for (size_t at = 0; at < ARRAY_SIZE(counters); at++)
		if (msprof_is_series(tables->walk.reader, counters[at].series))
			titles = counters[at].titles;
	fprintf(out, OP_SUMMARY "%s\n", titles);
	foreach(task, &tables->tasks) {
		bool follows = task > tables->tasks.items &&
			       task[-1].stream->device == task->stream->device;
		struct interval wait = { follows ? task[-1].time.end : task->time.start,
					 task->time.start };

		fprintf(out, "%" PRId32 ",%s,N/A,%" PRId32, task->stream->device, task->model,
			task->stream->runtime_id);
		write_name(tables, task->name, out);
		write_name(tables, task->op, out);
		fputs(",N/A,N/A", out);
		write_timestamp(task->time.start, out);
		fprintf(out, ",%.3f,%.3f,%" PRIu32 ",N/A,N/A", interval_us(task->time),
			fmax(interval_us(wait), 0), task->blocks);
		write_tensors(task->tensors, out);
		fputs(",N/A,N/A,N/A,N/A,N/A", out);
		for (const char *title = titles; (title = strchr(title, ',')); title++)
			fputs(",N/A", out);
		fputc('\n', out);
	}
}

static void write_task_time(struct tables *tables, FILE *out)
{
	fputs("Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us),"
	      "task_stop(us)\n",
	      out);
	foreach(task, &tables->tasks) {
		fprintf(out, "%" PRId32, task->stream->device);
		write_name(tables, task->name, out);
		fprintf(out, ",N/A,%" PRId32 ",N/A,%.3f", task->stream->runtime_id,
			interval_us(task->time));
		write_timestamp(task->time.start, out);
		write_timestamp(task->time.end, out);
		fputc('\n', out);
	}
}

static void write_op_statistic(struct tables *tables, FILE *out)
{
	fputs("Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),"
	      "Max Time(us),Ratio(%)\n",
	      out);
	foreach(op, &tables->ops.list) {
		double device_total = 0;

		foreach(other, &tables->ops.list)
			device_total += other->device == op->device ? other->total : 0;
		fprintf(out, "%" PRId32, op->device);
		write_name(tables, op->name, out);
		fprintf(out, ",N/A,%" PRIu64 ",%.3f,%.3f,%.3f,%.3f,%.3f\n", op->count, op->total,
			op->min, op->total / (double)op->count, op->max,
			op->total ? 100 * op->total / device_total : 0);
	}
}

static const char *level_of(const char *api)
{
	if (!strncmp(api, "Hccl", strlen("Hccl")))
		return "communication";
	return strncmp(api, "rt", strlen("rt")) ? "acl" : "runtime";
}

static void write_api_statistic(struct tables *tables, FILE *out)
{
	fputs("Device_id,Level,API Name,Time(us),Count,Avg(us),Min(us),Max(us),Variance\n", out);
	foreach(api, &tables->apis.list) {
		double count = (double)api->count;

		fprintf(out, "host,%s", level_of(api->name));
		write_name(tables, api->name, out);
		fprintf(out, ",%.3f,%" PRIu64 ",%.3f,%.3f,%.3f,%.3f\n", api->total, api->count,
			api->total / count, api->min, api->max, api->squares / count);
	}
}

static const struct {
	const char *name;
	void (*write)(struct tables *tables, FILE *out);
} files[] = {
	{ "op_summary", write_op_summary },
	{ "op_statistic", write_op_statistic },
	{ "api_statistic", write_api_statistic },
	{ "task_time", write_task_time },
};

static void release_tables(struct tables *tables)
{
	free(tables->tasks.items);
	free(tables->ops.list.items);
	free(tables->apis.list.items);
	map_release(&tables->ops.places);
	map_release(&tables->apis.places);
	index_release(&tables->names);
	pool_close(&tables->scratch);
	walk_close(&tables->walk);
}

static void export_process(struct msprof_export *export, struct process *process,
			   struct trace_reader *reader)
{
	struct obstack *pool = &export->run->pool;
	const char *folder =
		pool_format(pool, "%s/mindstudio_profiler_output",
			    msprof_add_folder(export, "PROF_000001", STAMP_SIZE, &process->header));
	struct tables tables = { 0 };
	char stamp[STAMP_SIZE];
	FILE *out;

	export->simulated = condition_is(trace_fact(reader, TRACE_FACT_SIMULATED), "1");
	msprof_spell_stamp(stamp, process->header.started_unix_ns);
	stamp[STAMP_SECONDS] = '\0';
	pool_open(&tables.scratch);
	walk_open(&tables.walk, reader);
	gather(&tables, export);
	for (size_t at = 0; at < ARRAY_SIZE(files); at++) {
		out = msprof_create(export, folder,
				    pool_format(pool, "%s_%s.csv", files[at].name, stamp));
		if (out) {
			files[at].write(&tables, out);
			msprof_close(export, out);
		}
	}
	release_tables(&tables);
	out = msprof_create(export, folder, pool_format(pool, "msprof_%s.json", stamp));
	if (out) {
		export_process_timeline(export->run, process, reader, out);
		msprof_close(export, out);
	}
}

void export_msprof(struct msprof_export *export)
{
	struct trace_reader reader;

	foreach(process, &export->run->processes)
		if (!export->fault && process_open(export->run, process, &reader)) {
			export_process(export, process, &reader);
			process_close(export->run, process, &reader);
		}
}
