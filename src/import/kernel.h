/* Kernels, and their launches gathered into rows in bounded memory. */
#ifndef NPUINJECT_IMPORT_KERNEL_H
#define NPUINJECT_IMPORT_KERNEL_H

#include "import/index.h"
#include "import/operator.h"
#include "import/sample.h"
#include "import/tensors.h"

enum {
	/*
	 * With more signatures than this, a kernel that hardly ever repeats one counts as varied.
	 */
	FEW_SIGNATURES = 64,
	MOST_ROWS_PER_KERNEL = 4 * TRACE_SIGNATURES_PER_KERNEL,
	/* Beyond each kernel's first. Past this, the kernels with the most rows count as varied. */
	MOST_FURTHER_ROWS = 200000,
	MOST_ARGUMENT_BYTES = 32 << 20,
};

struct sample_counts {
	uint64_t outcomes[OUTCOME_KINDS];
	uint64_t clear_wanted;
	uint64_t cleared;
	uint64_t cold;
	uint64_t overlapped;
	uint64_t unheld;
};

/* The times from one start of the program. */
struct series {
	uint32_t repetition;
	VECTOR(float) us;
};

/* How `bench` went for a row. Of several processes, it has the worst and the largest. */
struct bench {
	bool happened;
	uint8_t stop;	   /* an index into stop_keys */
	uint8_t snapshot;  /* enum trace_snapshot */
	uint64_t warm_ups; /* summed */
	uint64_t snapshot_bytes;
	uint64_t restored_bytes;
};

/* What a file that has no samples says of them. NAN for what it does not say. */
struct stored_run {
	uint32_t repetition;
	double count;
	double median_us;
	double steady_us; /* these two as in struct estimate */
	double error_us;
};

struct stored_times {
	double total;
	double min;
	double median;
	double p95;
	double max;
	VECTOR(struct stored_run) runs;
};

struct timing {
	struct sample_counts counts;
	struct bench bench;
	VECTOR(struct series) series; /* by repetition */
	struct stored_times *stored;  /* in their place; usually NULL */
};

void sample_counts_add(struct sample_counts *counts, const struct sample *sample);
void timing_add(struct timing *timing, const struct sample *sample, uint32_t repetition);
struct bench bench_of(const struct trace_bench *record);
void bench_merge(struct bench *into, const struct bench *from);
void timing_merge(struct timing *into, const struct timing *from);
void timing_release(struct timing *timing);

/* A row's key orders it among its kernel's rows. */
#define ROW_KEY(signature, blocks) ((uint64_t)(signature) << 32 | (blocks))
#define ROW_SIGNATURE(key) ((uint32_t)((key) >> 32))
#define ROW_BLOCKS(key) ((uint32_t)(key))

/* What an autotuner made of a candidate. */
enum choice {
	CHOICE_NO_RIVAL,
	CHOICE_CHOSEN,
	CHOICE_REJECTED,
};

/* A row as it stood at the end of a repetition. */
struct standing {
	uint64_t launches; /* that did not fail */
	uint64_t last_ns;
};

struct kernel_row {
	uint64_t key;
	uint64_t launches;
	uint64_t executions; /* inside graphs, through their replays */
	uint64_t failed;
	double host_us;
	uint64_t first_ns; /* of its launches, since 1970 */
	uint64_t last_ns;
	const void *last_process;
	uint32_t returns; /* how often that process came back to it from a rival */
	enum choice choice;
	bool once_rejected; /* by one of several reports */
	uint32_t listed;    /* its place in a JSON report, which has no arguments to sort by */
	uint64_t chosen_launches; /* of a chosen row: those of each repetition's own choice */
	VECTOR(struct standing) standings; /* by repetition, but for the last */
	struct timing *timing;		   /* NULL when no launch was up for timing */
	struct timing *warm; /* with --cache both, the half that kept L2; `timing` is the other */
	const struct trace_signature *arguments; /* NULL: not kept */
	struct tensors tensors;
	const char *variant; /* from a file that has no arguments to make one of */
};

/* The kernels of one name in one case. */
struct namesakes {
	struct kernel *first;
	const struct kernel *latest; /* to be launched */
	bool rivals;		     /* they are not all from one binary */
};

/* One name in one binary with one tiling key, in one case. */
struct kernel {
	VECTOR(struct kernel_row) rows;
	bool varied; /* it has one row, whose signature means nothing */
	bool blocks_varied;
	bool has_tiling_key;
	bool has_binary;
	uint32_t signatures;
	uint64_t first_uses; /* launches with arguments that were new to their process */
	uint64_t tiling_key;
	uint64_t binary;
	const char *symbol; /* NULL: not known */
	const char *name;
	const char *short_name; /* without the parameters */
	const char *op;		/* the operator of a prebuilt kernel, else the short name */
	const struct operator_name *prebuilt; /* NULL for any other kernel */
	const char *case_name;		      /* NULL: outside any case */
	struct namesakes *namesakes;
};

struct kernel_set {
	VECTOR(struct kernel *) list;
	struct index index;
	struct index tensor_texts;
	size_t further_rows;
	size_t argument_bytes;
	size_t ended_repetitions;
	bool has_rivals;
	bool thinned; /* MOST_FURTHER_ROWS was reached */
};

/* Either definition may be NULL, and so may the case. The kernel lives in the pool. */
struct kernel *kernel_find(struct kernel_set *set, struct obstack *pool,
			   const struct trace_kernel *definition, const struct trace_binary *binary,
			   const char *case_name);

/* By any of its names. NULL matches all. */
bool kernel_matches(const char *globs, const struct kernel *kernel);

/* The first row whose key is not smaller, or the last row. The kernel must have one. */
static inline struct kernel_row *kernel_row_near(const struct kernel *kernel, uint64_t key)
{
	struct kernel_row *row = kernel->rows.items;

	for (size_t count = kernel->rows.count; count > 1; count -= count / 2)
		row += count / 2 &
		       -(size_t)(row[count / 2 - 1].key < key); /* no branch to mispredict */
	return row;
}

struct kernel_row *kernel_add_row(struct kernel_set *set, struct kernel *kernel, uint64_t key);

/* The row that a launch belongs to. It lasts until the next launch is placed. */
static inline struct kernel_row *kernel_row(struct kernel_set *set, struct kernel *kernel,
					    uint64_t key)
{
	struct kernel_row *row;

	if (unlikely(!kernel->rows.count))
		return kernel_add_row(set, kernel, key);
	row = kernel_row_near(kernel, key);
	if (kernel->varied)
		kernel->blocks_varied |= ROW_BLOCKS(key) != ROW_BLOCKS(row->key);
	else if (unlikely(row->key != key))
		return kernel_add_row(set, kernel, key);
	return row;
}

void kernel_keep_arguments(struct kernel_set *set, struct obstack *pool, struct kernel *kernel,
			   const struct trace_signature *arguments);

void kernel_keep_tensors(struct kernel_set *set, struct obstack *pool, struct kernel *kernel,
			 const struct trace_shapes *shapes);

/* Between two repetitions. */
void kernel_set_end_repetition(struct kernel_set *set);

/* After the last launch: only then is it known which arguments never repeat. */
void kernel_set_finish(struct kernel_set *set);
void kernel_set_release(struct kernel_set *set);

#endif
