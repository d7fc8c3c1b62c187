#include "base/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/datagram.h"
#include "base/dtype.h"
#include "base/environment.h"

const char *const run_mode_names[] = { "record", "time", "bench", "check", NULL };
const char *const check_names[] = { "memory", "sync",	     "leak", "nonfinite",
				    "uninit", "determinism", NULL };
const char *const cache_policy_names[] = { "keep", "clear", "both", NULL };
const char *const clear_method_names[] = { "auto", "own", "vendor", "runtime", NULL };
const char *const mailbox_place_names[] = { "auto", "host", "device", NULL };

static const char *const hang_action_names[] = { "report", "abort", NULL };

/* Each no is followed by its yes. */
static const char *const flag_words[] = {
	"0", "1", "no", "yes", "off", "on", "false", "true", NULL
};

#define OPTION(name_, variable_, type_, field, ...)                                        \
	{                                                                                  \
		.name = name_, .variable = "NPUINJECT_" variable_, .type = OPTION_##type_, \
		.offset = offsetof(struct options, field), __VA_ARGS__                     \
	}

#define IN(mode) (1U << MODE_##mode)
#define TIMING (IN(TIME) | IN(BENCH))
#define ON_DEVICE (TIMING | IN(CHECK))

const struct option_spec option_mode =
	OPTION("mode", "MODE", CHOICE, mode, .choices = run_mode_names);

const struct option_spec option_table[] = {
	OPTION("output", "OUTPUT", TEXT, output, .letter = 'o', .value_name = "DIR",
	       .help = "the run folder (default: a new npuinject-<date>-<time>-<pid>)"),
	OPTION("overwrite", "OVERWRITE", FLAG, overwrite,
	       .help = "replace an earlier run in that folder"),
	OPTION("job", "JOB", TEXT, job, .value_name = "NAME",
	       .help = "make one run with the commands that have this name, on other hosts"),
	OPTION("msprof", "MSPROF", TEXT, msprof, .value_name = "DIR",
	       .help = "then write msprof's folders in DIR, and exit as the program did"),
	OPTION("sim", "SIM", TEXT, sim, .value_name = "SOC", .implied = DEFAULT_SIM_SOC,
	       .help = "run on the simulator (default: " DEFAULT_SIM_SOC ")"),
	OPTION("runs", "RUNS", NUMBER, runs, .value_name = "N", .minimum = 1,
	       .help = "start the program N times into one run folder"),
	OPTION("stacks", "STACKS", FLAG, stacks, .help = "record host call stacks"),
	OPTION("max-size", "MAX_SIZE", SIZE, max_size, .value_name = "SIZE", .minimum = 256 << 10,
	       .help = "stop recording a process when its trace reaches SIZE, such as 500M"),
	OPTION("ring", "RING", SIZE, ring, .value_name = "SIZE", .minimum = 256 << 10,
	       .help = "keep only a process's newest calls, in a trace of SIZE"),
	OPTION("hang-timeout", "HANG_TIMEOUT", NUMBER, hang_timeout, .value_name = "SECONDS",
	       .minimum = 1, .help = "report a stream that shows no progress for this long"),
	OPTION("on-hang", "ON_HANG", CHOICE, on_hang, .choices = hang_action_names,
	       .help = "what to do about a hang (default: report)"),
	OPTION("dump-on-error", "DUMP_ON_ERROR", SIZE, dump_on_error, .value_name = "SIZE",
	       .implied = "256M", .minimum = 64 << 10,
	       .help = "save a failed launch's arguments and buffers, up to SIZE (default: 256M)"),
	OPTION("paused", "PAUSED", FLAG, paused, .help = "start idle, and wait for npuinject ctl"),
	OPTION("dynolog", "DYNOLOG", TEXT, dynolog, .value_name = "SOCKET",
	       .implied = DEFAULT_DYNOLOG,
	       .help = "start idle, and also obey the dynolog daemon (default: msmonitor's "
		       "socket)"),
	OPTION("delay", "DELAY", SECONDS, delay_ns, .value_name = "SECONDS",
	       .help = "stay idle for this long after the first runtime call"),
	OPTION("duration", "DURATION", SECONDS, duration_ns, .value_name = "SECONDS", .minimum = 1,
	       .help = "go idle after recording for this long"),
	OPTION("step-kernel", "STEP_KERNEL", GLOBS, step_kernel, .value_name = "GLOB",
	       .help = "for windows by steps: each launch of this kernel begins one"),
	OPTION("suppressions", "SUPPRESSIONS", TEXT, suppressions, .value_name = "FILE",
	       .help = "accept the findings that match a line KIND:GLOB of FILE"),
	OPTION("wait-limit", "WAIT_LIMIT", NUMBER, wait_limit, .value_name = "SECONDS",
	       .minimum = 1,
	       .help = "give up on a sample, or a kernel's call, that takes longer (default: 10)"),
	OPTION("mailbox", "MAILBOX", CHOICE, mailbox, .choices = mailbox_place_names,
	       .help = "whose memory kernels call the host through (default: the host's)"),
	OPTION("kernel-heap", "KERNEL_HEAP", SIZE, kernel_heap, .value_name = "SIZE",
	       .help = "the pool of npu_malloc on each device (default: 8M)"),
	OPTION("kernel", "KERNEL", GLOBS, kernel, .letter = 'k', .value_name = "GLOB",
	       .modes = ON_DEVICE, .help = "select only kernels that match; may be repeated"),
	OPTION("symbol", "SYMBOL", GLOBS, symbol, .value_name = "GLOB", .modes = ON_DEVICE,
	       .help = "likewise, but by the symbol alone"),
	OPTION("exclude", "EXCLUDE", GLOBS, exclude, .value_name = "GLOB", .modes = ON_DEVICE,
	       .help = "leave out kernels that match; may be repeated"),
	OPTION("range", "RANGE", GLOBS, range, .value_name = "NAME", .modes = ON_DEVICE,
	       .help = "select only launches inside an mstx range that matches; may be repeated"),
	OPTION("skip", "SKIP", NUMBER, skip, .value_name = "N", .modes = ON_DEVICE,
	       .help = "leave out the first N launches of each kernel"),
	OPTION("count", "COUNT", NUMBER, count, .value_name = "N", .minimum = 1, .modes = ON_DEVICE,
	       .help = "select at most N launches of each kernel"),
	OPTION("skip-first", "SKIP_FIRST", NUMBER, skip_first, .value_name = "N",
	       .modes = ON_DEVICE, .help = "leave out the first N launches, of whatever kernel"),
	OPTION("first", "FIRST", NUMBER, first, .value_name = "N", .minimum = 1, .modes = ON_DEVICE,
	       .help = "select at most N launches on each device; bench replays each, alike or "
		       "not"),
	OPTION("kill", "KILL", FLAG, kill, .modes = ON_DEVICE,
	       .help = "end the program, with status 0, after the last launch of --first"),
	OPTION("wait", "WAIT", FLAG, wait, .modes = ON_DEVICE,
	       .help = "wait for room instead of skipping a sample when the host is far ahead"),
	OPTION("kernel-dir", "KERNEL_DIR", TEXT, kernel_dir, .value_name = "DIR",
	       .modes = ON_DEVICE, .help = "take our kernels from DIR, as filled by build-kernels"),
	OPTION("snapshot-limit", "SNAPSHOT_LIMIT", SIZE, snapshot_limit, .value_name = "SIZE",
	       .modes = ON_DEVICE,
	       .help = "above this, a replay saves only what the arguments reach (default: 2G)"),
	OPTION("cache", "CACHE", CHOICE, cache, .choices = cache_policy_names, .modes = TIMING,
	       .help = "what to do with L2 before each sample (time keeps, bench clears)"),
	OPTION("clear-method", "CLEAR_METHOD", CHOICE, clear_method, .choices = clear_method_names,
	       .modes = TIMING, .help = "how to clear L2 (default: the first that works)"),
	OPTION("no-hold", "NO_HOLD", FLAG, no_hold, .modes = TIMING,
	       .help = "do not hold the stream; times then include the host's launch cost"),
	OPTION("graph-kernels", "GRAPH_KERNELS", FLAG, graph_kernels, .modes = TIMING,
	       .help = "time the kernels inside graphs, by capturing stamps around them"),
	OPTION("graph-slots", "GRAPH_SLOTS", NUMBER, graph_slots, .value_name = "N", .minimum = 2,
	       .modes = TIMING,
	       .help = "keep the stamps of N replays until they are read (default: 1024)"),
	OPTION("warm-up", "WARM_UP", NUMBER, warm_up, .value_name = "N", .modes = IN(BENCH),
	       .help = "drop the first N samples of each row (default: 8)"),
	OPTION("max-samples", "MAX_SAMPLES", NUMBER, max_samples, .value_name = "N", .minimum = 1,
	       .modes = IN(BENCH), .help = "take at most N samples of each row (default: 1000)"),
	OPTION("max-time", "MAX_TIME", SECONDS, max_time_ns, .value_name = "SECONDS", .minimum = 1,
	       .modes = IN(BENCH),
	       .help = "spend at most about this long on each row (default: 2)"),
	OPTION("checks", "CHECKS", SET, checks, .value_name = "LIST", .choices = check_names,
	       .modes = IN(CHECK),
	       .help = "any of memory (the default), sync, leak, nonfinite, uninit, determinism; "
		       "or all"),
	OPTION("strict", "STRICT", FLAG, strict, .modes = IN(CHECK),
	       .help = "make the warnings about padding and half-written buffers errors"),
	OPTION("dtype", "DTYPE", GLOBS, dtype, .value_name = "[GLOB=]TYPE", .modes = IN(CHECK),
	       .help = "what those kernels' buffers hold, such as float16; may be repeated"),
	OPTION("replays", "REPLAYS", NUMBER, replays, .value_name = "N", .minimum = 1,
	       .modes = IN(CHECK),
	       .help = "how often determinism runs each launch again (default: 3)"),
	OPTION("quarantine", "QUARANTINE", SIZE, quarantine, .value_name = "SIZE",
	       .modes = IN(CHECK),
	       .help = "keep this much freed memory, to see writes to it (default: 64M)"),
	{ 0 },
};

static int find_word(const char *const *words, const char *text)
{
	for (int at = 0; words[at]; at++)
		if (!strcasecmp(words[at], text))
			return at;
	return -1;
}

/* Digits and, for a size, a binary unit: K, KB and KiB are all 1024. */
static bool parse_number(const char *text, bool with_unit, uint64_t *number)
{
	static const char units[] = "KMGT";
	const char *unit;
	unsigned shift = 0;
	char *rest;

	if (!isdigit((unsigned char)*text))
		return false;
	errno = 0;
	*number = strtoull(text, &rest, 10);
	if (with_unit) {
		rest += strspn(rest, " ");
		unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
		if (unit) {
			shift = 10 * (unsigned)(unit - units + 1);
			rest += 1 + (rest[1] == 'i');
		}
		rest += toupper((unsigned char)*rest) == 'B';
	}
	if (errno || *rest || *number > UINT64_MAX >> shift)
		return false;
	*number <<= shift;
	return true;
}

static bool parse_set(const char *const *words, const char *text, unsigned *set)
{
	static const char separators[] = ", ";
	unsigned chosen = 0;
	size_t length;

	for (; (length = strcspn(text += strspn(text, separators), separators)); text += length) {
		unsigned named = 0;
		char word[32];

		snprintf(word, sizeof(word), "%.*s", (int)length, text);
		for (unsigned at = 0; words[at]; at++)
			if (!strcasecmp(word, words[at]) || !strcasecmp(word, "all"))
				named |= 1U << at;
		if (!named)
			return false;
		chosen |= named;
	}
	*set = chosen;
	return chosen;
}

bool parse_seconds(const char *text, uint64_t *ns)
{
	static const char digits[] = "0123456789";
	const char *point = text + strspn(text, digits), *fraction = point + (*point == '.');

	if ((point == text && !*fraction) || fraction[strspn(fraction, digits)])
		return false;
	*ns = seconds_to_ns(strtoull(text, NULL, 10));
	for (uint64_t unit = NS_PER_SECOND / 10; *fraction; unit /= 10)
		*ns += unit * (uint64_t)(*fraction++ - '0');
	return true;
}

static bool store(void *field, const struct option_spec *spec, const char *value)
{
	uint64_t number;
	int word;

	switch (spec->type) {
	case OPTION_FLAG:
		word = find_word(flag_words, value);
		if (word >= 0)
			*(bool *)field = word % 2;
		return word >= 0;
	case OPTION_CHOICE:
		word = find_word(spec->choices, value);
		if (word >= 0)
			*(unsigned *)field = (unsigned)word;
		return word >= 0;
	case OPTION_SET:
		return parse_set(spec->choices, value, field);
	case OPTION_NUMBER:
	case OPTION_SIZE:
	case OPTION_SECONDS:
		if (spec->implied && (word = find_word(flag_words, value)) >= 0) {
			*(uint64_t *)field = 0;
			return word % 2 == 0 || parse_number(spec->implied, true, field);
		}
		if (!(spec->type == OPTION_SECONDS
			      ? parse_seconds(value, &number)
			      : parse_number(value, spec->type == OPTION_SIZE, &number)) ||
		    number < spec->minimum)
			return false;
		*(uint64_t *)field = number;
		return true;
	case OPTION_TEXT:
	case OPTION_GLOBS:
		if (spec->implied && find_word(flag_words, value) >= 0)
			*(const char **)field =
				find_word(flag_words, value) % 2 ? spec->implied : NULL;
		else if (*value)
			*(const char **)field = value;
		return *value;
	}
	return false;
}

static void describe_valid_values(const struct option_spec *spec, char *text, size_t size)
{
	const char *const *choices = spec->choices;

	if (spec->type == OPTION_FLAG)
		snprintf(text, size, "1 or 0");
	else if (spec->type == OPTION_NUMBER)
		snprintf(text, size, "a whole number, %" PRIu64 " or more", spec->minimum);
	else if (spec->type == OPTION_SIZE)
		snprintf(text, size, "a size such as 500M or 2G, %" PRIu64 "K or more",
			 spec->minimum >> 10);
	else if (spec->type == OPTION_SECONDS)
		snprintf(text, size, "seconds such as 10 or 0.5%s",
			 spec->minimum ? ", above 0" : "");
	else if (!choices)
		snprintf(text, size, "a %s that is not empty", spec->value_name);

	for (size_t at = 0, used = 0; choices && choices[at] && used < size; at++)
		used += (size_t)snprintf(text + used, size - used, "%s%s",
					 !at ? "" : (choices[at + 1] ? ", " : " or "), choices[at]);
}

struct mode_list option_modes(const struct option_spec *spec)
{
	struct mode_list list = { "" };
	char *end = list.text;

	for (unsigned mode = 0, left = spec->modes; left; mode++) {
		if (!(left & 1U << mode))
			continue;
		left &= ~(1U << mode);
		end = stpcpy(end, end == list.text ? "" : left ? ", " : " and ");
		end = stpcpy(end, run_mode_names[mode]);
	}
	return list;
}

bool option_set(struct options *options, const struct option_spec *spec, const char *value,
		const char *origin, struct option_error *error)
{
	char valid[128];

	if (store((char *)options + spec->offset, spec, value))
		return true;
	describe_valid_values(spec, valid, sizeof(valid));
	snprintf(error->text, sizeof(error->text), "bad value '%.200s' for %s: expected %s%s",
		 value, origin, spec->type == OPTION_SET ? "all, or a list of " : "", valid);
	return false;
}

static bool read_variable(struct options *options, const struct option_spec *spec,
			  struct option_error *error)
{
	const char *value = environment_get(spec->variable);

	return !value || option_set(options, spec, value, spec->variable, error);
}

bool options_read_environment(struct options *options, struct option_error *error)
{
	for (const struct option_spec *spec = option_table; spec->name; spec++)
		if (!read_variable(options, spec, error))
			return false;
	return read_variable(options, &option_mode, error);
}

bool options_settle(struct options *options, struct option_error *error)
{
	char fault[256];

	if (options->dtype && !dtype_rules_are_valid(options->dtype, fault, sizeof(fault))) {
		snprintf(error->text, sizeof(error->text), "bad value '%.200s' for --dtype: %s",
			 options->dtype, fault);
		return false;
	}
	options->stacks |= options->mode == MODE_CHECK;
	options->paused |= options->dynolog || options->delay_ns || options->duration_ns;
	if (options->paused && options->mode != MODE_RECORD && options->mode != MODE_TIME) {
		snprintf(error->text, sizeof(error->text),
			 "%s must see every call, so --paused, --dynolog, --delay and --duration "
			 "are only for record and time",
			 run_mode_names[options->mode]);
		return false;
	}
	if (options->dynolog && !address_parse(&(struct address){ 0 }, options->dynolog)) {
		snprintf(error->text, sizeof(error->text),
			 "'%.200s' is too long for the socket of --dynolog", options->dynolog);
		return false;
	}
	options->graph_kernels &=
		options->mode == MODE_TIME || options->mode == MODE_BENCH || options->paused;
	if (options->cache == CACHE_UNSET)
		options->cache = options->mode == MODE_BENCH ? CACHE_CLEAR : CACHE_KEEP;
	if (options->on_hang == ON_HANG_ABORT && !options->hang_timeout) {
		snprintf(error->text, sizeof(error->text),
			 "--on-hang abort needs --hang-timeout, to know what a hang is");
		return false;
	}
	if (options->ring > options->max_size) {
		snprintf(error->text, sizeof(error->text),
			 "--max-size would stop the recording before --ring had turned once");
		return false;
	}
	if (options->kill && options->first == UINT64_MAX) {
		snprintf(error->text, sizeof(error->text), "--kill needs --first, to know when");
		return false;
	}
	if (options->cache != CACHE_BOTH || (options->mode != MODE_TIME && !options->paused))
		return true;
	snprintf(error->text, sizeof(error->text),
		 "the cache setting 'both' needs bench, since time runs each launch once: expected "
		 "keep or clear");
	return false;
}
