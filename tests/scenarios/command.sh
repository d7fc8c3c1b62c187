# record and time as commands: their options, the run folder, signals and exit statuses.
# shellcheck shell=bash disable=SC2016 # The programs that we start expand their own variables.

app=("$BUILD/tests/traces/two_sites" "$PREFIX/lib/npuinject/kernels/sim/empty.o")

# refused STATUS REGEX ARGUMENTS...: one line says why, and nothing is left behind.
refused() {
	local before
	touch out err
	before=$(find . | sort)
	expect_status "$1" npuinject "${@:3}"
	expect_match err "$2"
	expect_equal "$(cat out err | wc -l)" 1
	expect_equal "$(find . | sort)" "$before"
}

expect_run() {
	npuinject report "$1" --format json >run.json
	expect_json run.json "$2"
}

await() {
	for _ in {1..600}; do
		[ ! -e "$1" ] || return 0
		sleep 0.05
	done
	fail "$1 never came"
}

test_bad_usage() {
	refused 2 "'tim' is not a command" tim true
	refused 2 "no option '--cach'" time --cach clear touch ran
	refused 2 "'warm' for --cache: expected keep, clear or both" time --cache warm touch ran
	refused 2 "'0' for --runs" record --runs=0 touch ran
	refused 2 "'-1' for --skip" time --skip -1 touch ran
	refused 2 "'H100' for --sim: .*Ascend310P3, .*Ascend910B4" time --sim=H100 touch ran
	refused 2 '--output needs a value' record -o
	refused 2 '--output needs a value' record -o --sim touch ran
	refused 2 '--kernel needs a value' time -k -- touch ran
	refused 2 "'-overwrite' lacks a dash: write --overwrite" record -overwrite touch ran
	refused 2 "'-cache=clear' lacks a dash" time -cache=clear touch ran
	refused 2 'usage: .*PROGRAM' record -o run
	NPUINJECT_COUNT=many refused 2 "'many' for NPUINJECT_COUNT" time touch ran
}

test_a_bad_kernel_dir_is_refused_before_the_program_starts() {
	touch file
	refused 2 'gone for --kernel-dir: No such file' time --kernel-dir gone touch ran
	NPUINJECT_KERNEL_DIR=./file refused 2 'file for --kernel-dir: .*not a folder' bench touch ran
}

test_a_flag_wins_over_a_bad_variable() {
	NPUINJECT_CACHE=foo NPUINJECT_RUNS=0 npuinject time --sim --cache keep --runs 1 -o run "${app[@]}" 1
	expect_run run '.cache == "keep" and .samples == 2'
}

test_the_summary_names_the_selection() {
	expect_status 3 npuinject time --sim -k 'a*' -k b --range step "${app[@]}" 2
	expect_match err "3 launches .*: left out by --kernel 'a\*,b' --range 'step'\.\$"
	expect_status 3 npuinject time --sim --exclude 'typo,*_empty' "${app[@]}" 2
	expect_equal "$(grep 'matched no' err)" "--exclude 'typo' matched no kernel that was launched."
	for name in 'f<1,2>' 'f<1\,*'; do
		expect_status 3 npuinject time --exclude "$name" \
			sh -c 'echo "launch f<1,2> outcome=2" | "$BUILD/tests/traces/write_trace" "$NPUINJECT_OUTPUT"'
		expect_no_match err 'matched no'
	done
}

test_options_reach_the_program_as_variables() {
	skip_when_emulated "the program is the host's"
	mkdir own
	NPUINJECT_CACHE=keep NPUINJECT_SKIP=2 NPUINJECT_KERNEL=old NPUINJECT_RUNS=2 NPUINJECT_MODE=x \
		expect_status 3 npuinject time --cache clear -k 'a*' -kb --sim=ascend310p3 --overwrite \
		--kernel-dir own -orun env
	expect_equal "$(grep -E '^NPU' out | grep -v RUN_ID | LC_ALL=C sort -u | xargs)" \
		"NPUINJECT_CACHE=clear NPUINJECT_KERNEL=a*,b NPUINJECT_KERNEL_DIR=$PWD/own \
NPUINJECT_MODE=time NPUINJECT_OUTPUT=$PWD/run NPUINJECT_REPETITION=0 NPUINJECT_REPETITION=1 \
NPUINJECT_SIM=Ascend310P3 NPUINJECT_SKIP=2 NPUINJECT_SUPERVISED=1 NPUSIM_SOC=Ascend310P3"
	expect_match run/manifest "$(sed -n 's/^NPUINJECT_RUN_ID=/^id /p;' out | uniq)"
}

test_the_loaders_lists_are_added_to() {
	skip_under 'thread address' "it sets ASAN_OPTIONS, and runs a program that lacks the runtime"
	skip_when_emulated "the program is the host's"
	LD_PRELOAD=libm.so.6 LD_LIBRARY_PATH=/mine ASAN_OPTIONS=verbosity=0 NPUSIM_LAYOUT=split \
		expect_status 0 npuinject record --sim env
	expect_match out '^LD_PRELOAD=libm.so.6:/.*/lib/libnpuinject.so$'
	expect_match out '^LD_LIBRARY_PATH=/.*/lib/npuinject/sim-split:/mine$'
	expect_match out '^ASAN_OPTIONS=verify_asan_link_order=0:verbosity=0$'
}

test_options_stop_at_the_program() {
	expect_status 0 npuinject record --cache keep printf '%s|' --help -o 'a b' -- ''
	expect_equal "$(cat out)" '--help|-o|a b|--||'
	expect_match err '--cache has no effect in record'
}

test_a_program_that_cannot_start() {
	skip_when_emulated "posix_spawn cannot say why it failed"
	skip_under valgrind "posix_spawn cannot say why it failed"
	touch plain
	refused 127 'cannot run missing: No such file' time -o new/run missing
	refused 126 'cannot run ./plain: Permission denied' record ./plain
	refused 127 'write --sim=SOC' time --sim Ascend910B4 ./plain
	refused 127 'write --dump-on-error=SIZE' time --dump-on-error 1G ./plain
	refused 127 'as separate words' time 'touch ran'
	refused 127 'set variables before npuinject' time RANK=1 ./plain
	refused 127 'put \./ before it' time plain

	npuinject record --sim -o run "${app[@]}" 4
	refused 127 'cannot run missing' record --overwrite -o run missing
	expect_status 127 npuinject record --overwrite -o run sh -c missing
	expect_match err 'could not start.*add --sim'
	expect_run run '.launches == 5'
}

test_a_folder_that_cannot_be_had() {
	mkdir theirs
	echo 'not ours' >theirs/manifest
	refused 2 'cannot write the run to /proc/run' record -o /proc/run touch ran
	refused 2 'Not a directory' record -o theirs/manifest/run touch ran
	refused 2 'manifest that is not ours' record --overwrite -o theirs touch ran
}

test_overwrite_replaces_the_run_and_nothing_else() {
	npuinject record --sim -o run "${app[@]}" 4
	touch run/notes
	refused 2 'earlier run.*--overwrite' record -o run touch ran
	npuinject record --sim -o run --overwrite "${app[@]}" 1
	expect_run run '.launches == 2 and .warnings == []'
	expect_equal "$(find run -mindepth 1 ! -name '*.trace' | sort | xargs)" 'run/manifest run/notes'
}

test_the_summary_follows_on_standard_error() {
	expect_status 0 npuinject time --sim -o "it's here" "${app[@]}" 9
	expect_equal "$(cat out)" ''
	expect_match err '^npuinject time on a simulated Ascend910B1: 10 launches'
	expect_match err '^npuinject_empty +1 +10 +10 +[0-9.]+ us'
	expect_match err '^Floor: [0-9.]+ us'
	eval "$(sed -n 's/.*to see the run again: //p' err)" >again
	expect_match again '^npuinject_empty'
}

test_no_answer_is_status_3() {
	expect_status 0 npuinject record true
	expect_match err 'No kernel launch was recorded'
	expect_status 3 npuinject time true
	expect_match err 'dropped LD_PRELOAD'
	expect_status 3 npuinject time --sim -k other "${app[@]}" 2
	expect_match err 'no launch was selected'
	expect_status 7 npuinject time sh -c 'exit 7'
	expect_status 137 npuinject time sh -c 'kill -9 $$'
}

# timed STATUS CACHE LAUNCH: what `time` makes of a process that recorded this.
timed() {
	printf 'fact cache %s\nlaunch k %s\n' "$2" "$3" >script
	expect_status "$1" npuinject time --cache "$2" \
		sh -c '"$BUILD/tests/traces/write_trace" "$NPUINJECT_OUTPUT" <script'
}

test_status_3_follows_the_samples() {
	timed 3 keep outcome=4
	expect_match err 'no launch could be timed'
	timed 3 clear $'ns=5000 flags=1\nlaunch k ns=5000'
	expect_match err 'could not be cleared for 1 sample,'
	# Cleared, though not cold.
	timed 0 clear 'ns=5000 flags=5'
}

test_runs() {
	expect_status 0 npuinject time --sim --runs 3 -o run "${app[@]}" 1
	expect_match err ': 6 launches .*, summed over 3 runs$'
	expect_run run '[.processes[].repetition] == [0, 1, 2] and
		[.kernels[] | .launches, (.run_medians_us | length)] == [6, 3]'
	expect_status 5 npuinject record --runs 3 sh -c 'echo; exit $((NPUINJECT_REPETITION * 5))'
	expect_equal "$(wc -l <out)" 2
	expect_match err 'stopped after 2 of 3 runs'
}

test_signals_reach_the_program() {
	local signal status
	for signal in INT TERM; do
		rm -f ready
		env --default-signal npuinject time --sim --runs 2 "${app[@]}" 2 linger >out 2>err &
		await ready
		kill -s "$signal" $!
		wait $! && status=0 || status=$?
		expect_equal "$status $(cat out)" "$((128 + $(kill -l $signal))) signal $(kill -l $signal)"
		expect_match err '^npuinject_empty +1 +3 +3 '
	done
}

# The command is held back for a moment, or a second SIGINT would merge with the first.
test_ctrl_c_arrives_once() {
	command -v script >/dev/null || skip "no script(1) to make a terminal"
	printf 'echo $$ >pid; exec npuinject time --sim %s 2 linger' "${app[*]@Q}" >start
	{
		await ready
		kill -STOP "$(cat pid)"
		printf '\003'
		sleep 0.1
		kill -CONT "$(cat pid)"
		await finished
	} | {
		SHELL=$BASH script -qec 'trap : INT; bash start; exit' /dev/null >out
		touch finished
	}
	expect_equal "$(grep -c 'signal 2' out)" 1
	expect_match out 'npuinject_empty +1 +3 +3 '
}

test_a_moved_tree() {
	cp -a "$PREFIX" 'my tools'
	'my tools/bin/npuinject' time --sim --cache clear -o run "${app[@]}" 1
	expect_run run '.samples == 2 and (.clear_object | contains("/my tools/lib/"))'
	mv 'my tools' a:b
	PATH=/bin:/usr/bin expect_status 2 a:b/bin/npuinject record true
	expect_match err 'cannot use .*a:b.*colon'
}
