# The parts of scripts/stress that run the scenarios under a checker.
# shellcheck shell=bash disable=SC2034,SC2154 # It reads BUILD, and sets lib, scratch and scenario_files.

# Each NAME_options REPORT sets up that checker to write its reports to REPORT.PID.
thread_options() {
	export TSAN_OPTIONS="log_path=$1 suppressions=$lib/thread.supp atexit_sleep_ms=0"
}

address_options() {
	export UBSAN_OPTIONS="log_path=$1 print_stacktrace=1"
	# The simulator catches a kernel's bad access itself, and what is alive at exit is no fault.
	export ASAN_OPTIONS="log_path=$1 handle_segv=0 detect_leaks=0 verify_asan_link_order=0"
}

valgrind_options() {
	# The device process maps its memory when it faults, and goes on: that needs exact registers, and
	# would be reported but for the silence of forked children.
	export VALGRIND_OPTS="-q --fair-sched=yes --child-silent-after-fork=yes --vgdb=no --read-inline-info=no
		--px-default=allregs-at-mem-access --log-file=$1.%p --suppressions=$lib/valgrind.supp"
}

# checked TITLE COMMAND...: runs it in a folder of its own, and prints one line, or all that it knows
# of a failure. A report counts even when it came from a process whose status nobody looked at.
checked() (
	folder=$(mktemp -d -p "$scratch") && cd "$folder" || exit
	"${CHECKER}_options" "$folder/report"
	started=$SECONDS verdict=passed
	"${@:2}" >log 2>&1 || verdict=FAILED
	reason=$(sed -n 's/^ok .* # SKIP/:/p' log)
	[ -z "$reason" ] || verdict=skipped
	! grep -q '^not ok' log || verdict=FAILED
	# ASan's notice about the simulator's switching between blocks is no report.
	! cat report.* 2>/dev/null | grep -v "ASan doesn't fully support makecontext" >>log || verdict=FAILED
	echo "$verdict $1 ($((SECONDS - started)) s)$reason" >result
	[ $verdict != FAILED ] || sed 's/^/    /' log >>result
	cat result
	rm -rf "$folder"
)

# on_a_free_core COMMAND...
on_a_free_core() {
	while [ "$(jobs -pr | wc -l)" -ge "$(nproc)" ]; do
		wait -n
	done
	"$@" &
}

start_soak() {
	on_a_free_core checked "soak ${*:2}" soak "$@"
}

start_cases() {
	local name
	for name in $("$SOURCE/tests/scenarios/run" --list "$1"); do
		on_a_free_core checked "$(basename "$1" .sh) $name" "$SOURCE/tests/scenarios/run" "$1" "$name"
	done
}

# under_checker NAME SECONDS: a soak of that length in each mode, and the scenarios.
under_checker() {
	local file
	export CHECKER=$1 CC=gcc CASE_SECONDS=${CASE_SECONDS:-600}
	{
		in_each_mode start_soak "$2"
		for file in "${scenario_files[@]}"; do
			start_cases "$file"
		done
		wait
	} | tee results
	awk '{ count[$1]++ } END {
		printf "%d passed, %d failed, %d skipped\n", count["passed"], count["FAILED"], count["skipped"]
		exit count["FAILED"] > 0 }' <(grep -v '^ ' results)
}

# build_for CHECKER COMPILER_FLAG...
build_for() {
	BUILD=$SOURCE/build-$1
	configure_build CC=gcc "CFLAGS=-g ${*:2}" && prepare test-programs
}

part_thread() {
	build_for thread -O1 -fsanitize=thread && under_checker thread 5
}

part_address() {
	build_for address -O1 -fsanitize=address,undefined && under_checker address 5
}

part_valgrind() {
	need_packages valgrind && build_for valgrind -O2 || return
	# Debian's `valgrind` is a script that adds to the program's environment.
	# shellcheck disable=SC2016 # For the launcher.
	printf '#!/bin/sh\nexec %s "$(realpath "$0").guest" "$@"\n' \
		"$(command -v valgrind.bin || command -v valgrind)" >launcher
	chmod +x launcher
	install_launchers launcher
	under_checker valgrind 0
}
