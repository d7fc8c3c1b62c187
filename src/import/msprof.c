/* msprof's tables: op_summary, kernel_details, task_time, OpBasicInfo and op_statistic. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "import/sheet.h"
#include "import/text_file.h"

#define ABSENT SIZE_MAX
#define LONGEST_US 1e12

enum {
	MOST_TITLE_LINES = 30,
	TITLE_SIZE = 32,
};

/* Those from DURATION on are times, whose titles end in a unit; from BLOCKS on, numbers. */
enum column {
	NAME,
	TYPE,
	CORE,
	SHAPES,
	DATA_TYPES,
	FORMATS,
	BLOCKS,
	COUNT,
	CLOCK,
	RATED_CLOCK,
	DURATION,
	TOTAL,
	SHORTEST,
	LONGEST,
	START,
	COLUMNS,
};

/* In lower case, and with nothing but their letters. */
static const char *const titles[COLUMNS][4] = {
	[NAME] = { "opname", "name", "kernelname" },
	[TYPE] = { "optype", "type" },
	[CORE] = { "tasktype", "acceleratorcore", "kerneltype", "coretype" },
	[SHAPES] = { "inputshapes" },
	[DATA_TYPES] = { "inputdatatypes" },
	[FORMATS] = { "inputformats" },
	[BLOCKS] = { "blockdim", "blocknum" },
	[COUNT] = { "count" },
	[CLOCK] = { "currentfreq" },
	[RATED_CLOCK] = { "ratedfreq" },
	[DURATION] = { "taskduration", "duration", "tasktime" },
	[TOTAL] = { "totaltime" },
	[SHORTEST] = { "mintime" },
	[LONGEST] = { "maxtime" },
	[START] = { "taskstarttime", "starttime", "taskstart" },
};

static const struct {
	const char *name;
	double us;
} units[] = { { "us", 1 },   { "µs", 1 },  { "μs", 1 }, { "ns", 1e-3 },
	      { "ms", 1e3 }, { "s", 1e6 }, { "", NAN } };

/* Matched anywhere in a task's type. */
static const char *const kernel_cores[] = { "AI_CORE", "AI_VECTOR", "AI_CPU", "MIX_AI",
					    "AICORE",  "AIVEC",	    "AICPU" };

static const char *const gaps[] = { "", "N/A", "NA", "#N/A", "NaN" };

static const char *const sum_labels[] = { "total", "grand total", "sum", "average",
					  "mean",  "合计",	  "总计" };

struct table {
	struct sheet sheet;
	size_t places[COLUMNS];
	double us_per_unit[COLUMNS];
	size_t width;
	size_t repeated; /* a column whose title came before */
	bool is_statistic;
	bool is_single_op; /* from `msprof op`, whose "Op Type" is the kind of core */
	bool warned_of_clock;
	uint64_t nameless;
	uint64_t timeless;
};

/* COLUMNS when the title is none of ours. */
static enum column column_titled(const char *title, double *us_per_unit)
{
	char plain[TITLE_SIZE] = "";
	size_t length = 0;

	for (; *title && length + 1 < sizeof(plain); title++)
		if (!strncmp(title, "（", 3) || !strncmp(title, "）", 3))
			title += 2;
		else if (isalnum((unsigned char)*title) || !isascii(*title))
			plain[length++] = (char)tolower((unsigned char)*title);
	for (enum column column = 0; column < COLUMNS; column++)
		for (size_t at = 0; at < ARRAY_SIZE(*titles) && titles[column][at]; at++) {
			length = strlen(titles[column][at]);
			if (strncmp(plain, titles[column][at], length) != 0)
				continue;
			for (size_t unit = 0; unit < ARRAY_SIZE(units); unit++)
				if (!strcmp(plain + length, units[unit].name) &&
				    (column >= DURATION || !plain[length])) {
					*us_per_unit = column >= DURATION ? units[unit].us : 1;
					return column;
				}
		}
	return COLUMNS;
}

static bool has(const struct table *table, enum column column)
{
	return table->places[column] != ABSENT;
}

static bool read_header(struct table *table)
{
	for (enum column column = 0; column < COLUMNS; column++)
		table->places[column] = ABSENT;
	table->repeated = ABSENT;
	table->width = table->sheet.filled;
	for (size_t at = 0; at < table->width; at++) {
		double us_per_unit;
		enum column column = column_titled(sheet_cell(&table->sheet, at), &us_per_unit);

		if (column == COLUMNS)
			continue;
		if (has(table, column))
			table->repeated = at;
		table->places[column] = at;
		table->us_per_unit[column] = us_per_unit;
	}
	table->is_statistic = !has(table, DURATION);
	table->is_single_op = !has(table, CORE) && !has(table, START) && has(table, TYPE);
	return table->is_statistic ? has(table, TYPE) && has(table, COUNT) && has(table, TOTAL)
				   : has(table, NAME);
}

static bool check_header(struct table *table)
{
	struct sheet *sheet = &table->sheet;

	if (table->repeated != ABSENT)
		return intake_refuse(sheet->intake, "the column '%s' repeats an earlier one",
				     sheet_cell(sheet, table->repeated));
	for (enum column column = DURATION; column < START; column++)
		if (has(table, column) && isnan(table->us_per_unit[column]))
			return intake_refuse(sheet->intake,
					     "the column '%s' has no unit; add (us) to its title",
					     sheet_cell(sheet, table->places[column]));
	return true;
}

/* Leaves the sheet at the first row after the header, which tells what parts the cells. */
static bool find_header(struct table *table, const char *text)
{
	struct sheet *sheet = &table->sheet;

	for (size_t line = 0; *text && line < MOST_TITLE_LINES; line++) {
		char *header = allocated(strndup(text, line_length(text)));
		const char *delimiter = ",;\t|";

		text += strlen(header);
		for (; *delimiter; delimiter++) {
			sheet_open(sheet, header, *delimiter, true);
			if (sheet_next_row(sheet) && read_header(table))
				break;
		}
		free(header);
		if (*delimiter) {
			sheet_open(sheet, text, *delimiter, false);
			sheet->line = line + 1;
			return check_header(table);
		}
	}
	return intake_refuse(sheet->intake,
			     "it is not a run, a JSON report or a table of msprof's: no header has "
			     "a name and a time, such as 'Op Name' and 'Task Duration(us)'");
}

static const char *cell(const struct table *table, enum column column)
{
	return sheet_cell(&table->sheet, table->places[column]);
}

/* NULL for a gap. */
static const char *text_in(const struct table *table, enum column column)
{
	const char *text = cell(table, column);

	for (size_t at = 0; at < ARRAY_SIZE(gaps); at++)
		if (!strcasecmp(text, gaps[at]))
			return NULL;
	return text;
}

/*
 * 1,234 has two readings, so the first time that has only one settles it for the file. Other cells
 * say less: a spreadsheet keeps a start time as text, with its point, and shapes have commas.
 */
static void find_decimal_mark(struct table *table)
{
	struct sheet *sheet = &table->sheet;
	bool in_times = false, elsewhere = false;

	while (!sheet->decimal_mark && sheet_next_row(sheet)) {
		for (enum column column = DURATION; column < START && !sheet->decimal_mark;
		     column++) {
			sheet->decimal_mark = decimal_mark_in(cell(table, column));
			in_times |= strchr(cell(table, column), ',') != NULL;
		}
		for (size_t at = 0; in_times && at < sheet->filled; at++)
			if (at == table->places[START] || *sheet_cell(sheet, at) == '0')
				elsewhere |= decimal_mark_in(sheet_cell(sheet, at)) == ',';
	}
	if (!sheet->decimal_mark && elsewhere)
		sheet->decimal_mark = ',';
}

/* NAN for a gap, and after a fault. */
static double number_in(struct table *table, enum column column)
{
	struct sheet *sheet = &table->sheet;
	const char *text = text_in(table, column);
	char mark = (char)(sheet->decimal_mark ?: '.');
	double number;

	if (!text)
		return NAN;
	if (!sheet->decimal_mark && strchr(text, ','))
		intake_refuse(
			sheet->intake,
			"line %zu: the comma in '%s' may mark decimals or thousands; save the "
			"file with decimal points, and no grouping",
			sheet->line, text);
	else if (!parse_number(text, mark, &number))
		intake_refuse(sheet->intake, "line %zu: '%s' is not a number with a decimal %s",
			      sheet->line, text, mark == '.' ? "point" : "comma");
	else if (column < DURATION ? number < 0 || number > UINT32_MAX || number != floor(number)
				   : number * table->us_per_unit[column] > LONGEST_US)
		intake_refuse(sheet->intake, "line %zu: '%s' is not a possible %s", sheet->line,
			      text, column < DURATION ? "count" : "time");
	else
		return number * table->us_per_unit[column];
	return NAN;
}

static bool is_kernel(const struct table *table, const char *name)
{
	const char *core = cell(table, CORE);

	for (size_t at = 0; at < ARRAY_SIZE(kernel_cores); at++)
		if (strcasestr(core, kernel_cores[at]))
			return true;
	return name && !strcasestr(core, "_SQE");
}

/* A row that somebody added below the table, or the header again. */
static bool is_furniture(const struct table *table, enum column name)
{
	double us_per_unit;

	if (column_titled(cell(table, name), &us_per_unit) == name)
		return true;
	if (*cell(table, table->is_single_op ? TYPE : CORE))
		return false;
	for (size_t at = 0; at < ARRAY_SIZE(sum_labels); at++)
		if (!strcasecmp(cell(table, name), sum_labels[at]) ||
		    !strcasecmp(sheet_cell(&table->sheet, 0), sum_labels[at])) {
			run_warn(&table->sheet.intake->profile->run,
				 "%s: line %zu sums up the others, and was left out.",
				 table->sheet.intake->path, table->sheet.line);
			return true;
		}
	return false;
}

/* What msprof knows of the arguments stands in for them. */
static uint32_t signature_of(const struct table *table)
{
	uint64_t hash = 0;

	for (enum column column = CORE; column <= FORMATS; column++)
		for (const char *at = text_in(table, column); at && *at; at++)
			if (*at != '"')
				hash = hash_term(hash + column, (unsigned char)*at);
	return (uint32_t)hash;
}

/* As our reports spell it: in lower case, and without the second pair of quotes. */
static const char *plain_text(struct table *table, enum column column)
{
	char *text = (char *)text_in(table, column), *out = text;

	for (const char *at = text; at && *at; at++)
		if (*at != '"')
			*out++ = (char)tolower((unsigned char)*at);
	if (out)
		*out = '\0';
	return text && *text ? text : NULL;
}

static struct kernel_row *find_row(struct table *table, const char *name)
{
	uint32_t blocks = (uint32_t)fmax(0, number_in(table, BLOCKS));
	struct row_identity identity = {
		.symbol = name,
		.op = table->is_single_op ? NULL : text_in(table, TYPE),
		.key = ROW_KEY(signature_of(table), blocks),
	};
	struct kernel_row *row;

	identity.tensors.shapes = plain_text(table, SHAPES);
	identity.tensors.types = plain_text(table, DATA_TYPES);
	row = intake_row(table->sheet.intake, &identity);
	if (row)
		row->host_us = NAN;
	return row;
}

static void add_launch(struct table *table, struct kernel_row *row)
{
	struct profile *profile = table->sheet.intake->profile;
	double us = number_in(table, DURATION), clock = number_in(table, CLOCK);
	double rated = number_in(table, RATED_CLOCK);
	struct sample sample = { .outcome = OUTCOME_MEASURED, .device_us = (float)us };

	if (clock < rated && !table->warned_of_clock) {
		run_warn(&profile->run, "%s: the chip ran at %.0f of its %.0f MHz.",
			 table->sheet.intake->path, clock, rated);
		table->warned_of_clock = true;
	}
	profile->launches++;
	if (row)
		row->launches++;
	if (!(us > 0)) {
		table->timeless++;
		return;
	}
	sample_counts_add(&profile->counts, &sample);
	if (row)
		timing_add(row->timing, &sample, profile->stored_runs - 1);
}

/* Each device has a line of its own, and they make one run together. */
static void add_statistic(struct table *table, struct kernel_row *row)
{
	struct intake *intake = table->sheet.intake;
	struct stored_times times = { .median = NAN, .p95 = NAN }, *stored;
	uint32_t repetition = intake->profile->stored_runs - 1;
	double count = number_in(table, COUNT);
	struct stored_run *run;

	times.total = number_in(table, TOTAL);
	times.min = number_in(table, SHORTEST);
	times.max = number_in(table, LONGEST);
	if (!(count > 0 && times.total >= 0)) {
		intake_refuse(intake, "line %zu has no count or no total time", table->sheet.line);
		return;
	}
	intake->profile->launches += (uint64_t)count;
	intake->profile->counts.outcomes[OUTCOME_MEASURED] += (uint64_t)count;
	if (!row)
		return;
	row->launches += (uint64_t)count;
	row->variant = intake_text(intake, text_in(table, CORE));
	row->timing->counts.outcomes[OUTCOME_MEASURED] += (uint64_t)count;
	stored = timing_store(row->timing, &times);
	if (!stored->runs.count ||
	    stored->runs.items[stored->runs.count - 1].repetition != repetition)
		*VECTOR_ADD(&stored->runs) = (struct stored_run){ .repetition = repetition,
								  .median_us = NAN,
								  .error_us = NAN };
	run = &stored->runs.items[stored->runs.count - 1];
	run->steady_us = (run->steady_us * run->count + times.total) / (run->count + count);
	run->count += count;
}

static void read_row(struct table *table)
{
	struct sheet *sheet = &table->sheet;
	enum column named_by = table->is_statistic ? TYPE : NAME;
	const char *name = text_in(table, named_by);

	if (is_furniture(table, named_by))
		return;
	if (sheet->cells.count < table->width || sheet->filled > table->width) {
		intake_refuse(sheet->intake, "line %zu has %zu cells, but the header has %zu",
			      sheet->line, sheet->cells.count, table->width);
	} else if (is_kernel(table, name)) {
		table->nameless += !name;
		(table->is_statistic ? add_statistic : add_launch)(table, find_row(table, name));
	}
}

bool msprof_read(struct intake *intake, const char *text)
{
	struct table table = { .sheet.intake = intake };
	struct profile *profile = intake->profile;

	if (find_header(&table, text)) {
		find_decimal_mark(&table);
		find_header(&table, text);
		intake_condition(intake, &profile->conditions.mode, "mode",
				 table.is_statistic   ? "msprof-statistic"
				 : table.is_single_op ? "msprof-op"
						      : "msprof");
		while (sheet_next_row(&table.sheet))
			read_row(&table);
	}
	sheet_close(&table.sheet);
	if (table.nameless)
		run_warn(&profile->run,
			 "%s: kernels with no name: %llu. They cannot be told apart.", intake->path,
			 (unsigned long long)table.nameless);
	if (table.timeless)
		run_warn(&profile->run, "%s: kernels with no time: %llu.", intake->path,
			 (unsigned long long)table.timeless);
	return !profile->run.refusal;
}
