/* The options of a run. One table yields the command's flags, the shim's variables and the help. */
#ifndef NPUINJECT_BASE_OPTIONS_H
#define NPUINJECT_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"

#define DEFAULT_DYNOLOG "default" /* where msmonitor listens */
#define DEFAULT_SIM_SOC "Ascend910B1"

/* What the processes of one run tell each other. Users do not set these. */
#define VARIABLE_RUN_ID "NPUINJECT_RUN_ID"
#define VARIABLE_REPETITION "NPUINJECT_REPETITION" /* which start under --runs, from 0 */
#define VARIABLE_SUPERVISED "NPUINJECT_SUPERVISED" /* the command will print the summary */
#define VARIABLE_RULES "NPUINJECT_RULES" /* of the suppression file, which is read only once */

/* How the simulator is told which chip to be. */
#define VARIABLE_SIM_SOC "NPUSIM_SOC"

enum run_mode {
	MODE_RECORD,
	MODE_TIME,
	MODE_BENCH,
	MODE_CHECK,
};

/* The bits of --checks, in the order of check_names. */
enum {
	CHECK_MEMORY = 1 << 0,
	CHECK_SYNC = 1 << 1,
	CHECK_LEAK = 1 << 2,
	CHECK_NONFINITE = 1 << 3,
	CHECK_UNINIT = 1 << 4,
	CHECK_DETERMINISM = 1 << 5,
};

enum cache_policy {
	CACHE_KEEP,
	CACHE_CLEAR,
	CACHE_BOTH,
	CACHE_UNSET, /* until options_settle() */
};

/* In order of preference. */
enum clear_method {
	CLEAR_AUTO,
	CLEAR_OWN,
	CLEAR_VENDOR,
	CLEAR_RUNTIME,
};

enum mailbox_place {
	MAILBOX_AUTO,
	MAILBOX_HOST,
	MAILBOX_DEVICE,
};

/* The names of the enumerations above, each ending in NULL. */
extern const char *const run_mode_names[];
extern const char *const check_names[];
extern const char *const cache_policy_names[];
extern const char *const clear_method_names[];
extern const char *const mailbox_place_names[];

enum hang_action {
	ON_HANG_REPORT,
	ON_HANG_ABORT,
};

/* Strings point into the arguments or the environment, and are NULL when not given. */
struct options {
	const char *output;
	const char *job;
	const char *msprof;
	const char *sim;
	const char *kernel;
	const char *symbol;
	const char *exclude;
	const char *range;
	const char *kernel_dir;
	const char *dtype;
	const char *suppressions;
	const char *step_kernel;
	const char *dynolog;
	uint64_t delay_ns;
	uint64_t duration_ns;
	uint64_t runs;
	uint64_t max_size;
	uint64_t ring;
	uint64_t hang_timeout;
	uint64_t dump_on_error;
	uint64_t skip;
	uint64_t count;
	uint64_t skip_first;
	uint64_t first;
	uint64_t wait_limit;
	uint64_t warm_up;
	uint64_t max_samples;
	uint64_t max_time_ns;
	uint64_t snapshot_limit;
	uint64_t graph_slots;
	uint64_t quarantine;
	uint64_t replays;
	unsigned checks;
	uint64_t kernel_heap;
	enum run_mode mode;
	enum cache_policy cache;
	enum clear_method clear_method;
	bool paused; /* after options_settle(): it records only in windows */
	enum mailbox_place mailbox;
	enum hang_action on_hang;
	bool overwrite;
	bool stacks;
	bool kill;
	bool wait;
	bool no_hold;
	bool graph_kernels;
	bool strict;
};

#define OPTIONS_DEFAULT                                         \
	((struct options){ .runs = 1,                           \
			   .max_size = UINT64_MAX,              \
			   .count = UINT64_MAX,                 \
			   .first = UINT64_MAX,                 \
			   .wait_limit = 10,                    \
			   .warm_up = 8,                        \
			   .max_samples = 1000,                 \
			   .max_time_ns = 2 * NS_PER_SECOND,    \
			   .snapshot_limit = UINT64_C(2) << 30, \
			   .replays = 3,                        \
			   .quarantine = 64 << 20,              \
			   .checks = CHECK_MEMORY,              \
			   .graph_slots = 1024,                 \
			   .kernel_heap = 8 << 20,              \
			   .cache = CACHE_UNSET })

enum option_type {
	OPTION_FLAG,
	OPTION_TEXT,
	OPTION_GLOBS, /* comma-separated; the command joins repeated flags */
	OPTION_CHOICE,
	OPTION_SET, /* choices parted by commas, or "all"; a bit for each */
	OPTION_NUMBER,
	OPTION_SIZE,
	OPTION_SECONDS, /* with a fraction; stored as ns */
};

struct option_spec {
	const char *name;
	const char *variable;
	const char *value_name;
	const char *help;
	const char *implied; /* the value when the flag comes without one, if it may */
	const char *const *choices;
	uint64_t minimum;
	size_t offset;
	enum option_type type;
	unsigned modes; /* a bit for each in which it has an effect; 0 for all */
	char letter;
};

/* Every option but the mode, which is the subcommand. Ends with a row that has no name. */
extern const struct option_spec option_table[];
extern const struct option_spec option_mode;

/* Those modes in words, such as "time and bench". */
struct mode_list {
	char text[48];
} option_modes(const struct option_spec *spec);

struct option_error {
	char text[512];
};

/* Digits with an optional fraction, whatever the locale. */
bool parse_seconds(const char *text, uint64_t *ns);

/* `origin` is the flag or variable that an error should name. */
bool option_set(struct options *options, const struct option_spec *spec, const char *value,
		const char *origin, struct option_error *error);

bool options_read_environment(struct options *options, struct option_error *error);

/*
 * Once the mode and all options are known: fills in what depends on the mode, and checks them
 * together.
 */
bool options_settle(struct options *options, struct option_error *error);

#endif
