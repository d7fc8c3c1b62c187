# --dynolog, against a stand-in daemon on sockets in the scenario's own folder.
# shellcheck shell=bash source=training.bash disable=SC2119 # No job here ends with a status.
. "$SOURCE/tests/scenarios/training.bash"

STAND_IN=$SOURCE/tests/programs/windows/stand_in.py

# start_daemon [CONTROL DATA]
start_daemon() {
	: >daemon.log
	python3 -S "$STAND_IN" daemon "${1:-dynolog.sock}" "${2:-dynolog_data.sock}" 2>daemon.err &
	background+=("$!")
	DAEMON=$!
	heard 'length > 0'
}

kill_daemon() {
	kill -KILL "$DAEMON"
	wait "$DAEMON" || true
}

dyno() {
	python3 -S "$STAND_IN" dyno "$@"
}

# heard FILTER: comes to hold for the daemon's log, as an array.
heard() {
	eventually jq -es "$1" daemon.log
}

await_polls() {
	heard "[.[] | select(.type == \"req\").pid] | unique | length == ${#PID[@]}"
}

# await_states Trace|Monitor STATE...: the last that each process sent, in ascending order.
await_states() {
	heard "map(select(.type == \"npu$1Status\")) | group_by(.pid) | map(last.state) | sort ==
		[$(IFS=,; echo "${*:2}")]"
}

# command_all LINE...: returns when every process has been given it, and has answered.
command_all() {
	local lines
	lines=$(wc -l <daemon.log)
	expect_equal "$(dyno config 100 "$@")" effective
	heard ".[$lines:] | map(select(.pid)) | group_by(.pid) | length == ${#PID[@]} and
		all(.[map(.delivered) | index(true) // length:] | any(.type == \"npuMonitorStatus\"))"
}

nputrace() {
	command_all "ACTIVITIES_LOG_FILE=$PWD/$1" PROFILE_START_ITERATION=0 "PROFILE_START_STEP=$2" \
		"ACTIVITIES_ITERATIONS=$3" "${@:4}"
}

# npu_monitor start|update|stop [LINE...]
npu_monitor() {
	local start=false stop=false
	[ "$1" = update ] || printf -v "$1" true
	command_all "NPU_MONITOR_START=$start" "NPU_MONITOR_STOP=$stop" "${@:2}"
}

no_piece_is_left() {
	! compgen -G 'run/.piece*'
}

test_bytes_match_those_captured_from_the_real_code() {
	local vectors=$SOURCE/../shared/reference/dynolog-vectors.tsv name hex
	[ -e "$vectors" ] || skip "the captured bytes are not here"
	cut -f 1,3 "$vectors" >captured
	"$PROGRAMS/dynolog_codec" >encoded
	expect_equal "$(grep -cFxf encoded captured)" 10
	while read -r name hex; do
		[[ $name != *reply* ]] || "$PROGRAMS/dynolog_codec" "$hex"
	done <captured >decoded
	expect_equal "$(cat decoded)" "no config
no command
trace /data/prof from 10 for 2 CPU,NPU stacks 0 rank 1
monitor start 1 stop 0 every 30 for 0 Marker,Kernel [Kernel:Mul] []
monitor start 0 stop 1 every 60 for 0 Marker [] []"
}

test_nputrace_gives_a_run_and_timelines_of_the_listed_ranks() {
	local timeline
	start_daemon
	expect_equal "$(dyno config 3 ACTIVITIES_LOG_FILE=early)" ineffective
	start_ranks 3 record --dynolog=dynolog.sock
	await_polls
	heard "map(select(.pid == ${PID[2]}))[:4] | map(.type) == [\"ctxt\", \"npuTraceStatus\", \"npuMonitorStatus\", \"req\"]
		and .[0].npu == 2 and .[3].mask == 3 and .[3].pids[2:4] == [$LAUNCHER, $$]"

	tell_all steps 7
	nputrace 'the trace' 10 3 PROFILE_WITH_STACK=true PROFILE_IS_RANK=true PROFILE_RANK_LIST=0,2 \
		PROFILE_AIC_METRICS=Memory PROFILE_WITH_FLOPS=false
	await_states Trace 0 2 2
	heard 'any(.state == 2 and [.step, .start, .stop] == [7, 10, 13])'
	tell_all steps 4
	await_states Trace 0 1 1
	tell_all steps 4
	await_states Trace 0 0 0
	expect_equal "$(launches_of 'the trace')" "$(launches_in_steps 10 12; launches_in_steps 10 12)"
	expect_report 'the trace' '([.processes[] | select(.complete).rank] | sort) == [0, 2] and
		([.kernels[].samples] | add) == 18'
	npuinject report 'the trace' --by site >out
	expect_match out 'training\.c'
	for timeline in 'the trace'/*.trace; do
		eventually jq -e 'any(.traceEvents[]; .name == "spin")' "${timeline%.trace}.json"
	done

	nputrace 'the trace' -1 1 PROFILE_ACTIVITIES=CPU PROFILE_AIC_METRICS=Memory PROFILE_IS_RANK=true PROFILE_RANK_LIST=2
	tell_all steps 3
	await_states Trace 0 0 0
	expect_equal "$(launches_of 'the trace/run-2')" "$(launches_in_steps 16 16)"
	expect_report 'the trace/run-2' '.mode == "record"'
	expect_report 'the trace' '.launches == 18'
	eventually jq -e .traceEvents 'the trace'/run-2/*.json
	end_job
	expect_equal "$(grep -c 'cannot honour' job.err):$(grep -c 'honour PROFILE_AIC_METRICS=Memory' job.err)" 3:3
}

# data KIND: the durations of that kind's messages, as a jq array.
data() {
	echo "[.[] | select(.kind == \"$1\").duration]"
}

test_npu_monitor_sends_sums_and_ranges_and_can_be_updated() {
	local events
	start_daemon
	start_ranks 2 record --dynolog=dynolog.sock
	await_polls
	tell_all steps 3
	npu_monitor start REPORT_INTERVAL_S=1 MSPTI_ACTIVITY_KIND=Kernel,Marker,AclAPI,MemCpy,NodeAPI \
		'NPU_MONITOR_FILTER=Kernel:pi;Marker:ward,epoch;AclAPI:Launch'
	await_states Monitor 1 1
	expect_equal "$(dyno config 3 ACTIVITIES_LOG_FILE=meanwhile)" ineffective
	tell 0 range 1
	tell_all steps 5
	heard "($(data Marker) | length) == 10 and ($(data Kernel) | add) > 200000"
	tell 0 range 0
	heard 'any(.name == "epoch \"1\"" and .domain == "default")'
	# Ten spins of 20 us, each with the simulator's floor of under 3 us.
	heard "($(data Kernel) | add) < 230000 and ($(data MemCpy) | add) > 0 and ($(data AclAPI) | add) > 0"
	jq -r 'select(.type == "data").text' daemon.log | sed -E 's/("duration"|"timestamp"):[0-9]+/\1:N/g' | sort -u >forms
	expect_equal "$(cat forms)" "$(sort <<-'END'
		{"deviceId":0,"duration":N,"kind":"Kernel","timestamp":N}
		{"deviceId":0,"duration":N,"kind":"MemCpy","timestamp":N}
		{"deviceId":-1,"duration":N,"kind":"AclAPI","timestamp":N}
		{"deviceId":4294967295,"domain":"default","duration":N,"kind":"Marker","name":"forward","timestamp":N}
		{"deviceId":4294967295,"domain":"default","duration":N,"kind":"Marker","name":"epoch \"1\"","timestamp":N}
	END
	)"
	heard 'all(.[] | select(.type == "data"); .timestamp / 1e9 - now | fabs < 300)'

	npu_monitor update REPORT_INTERVAL_S=600 MSPTI_ACTIVITY_KIND=API
	eventually all_are open
	events=$(grep -c event_record device-0.log)
	tell_all steps 1
	expect_equal "$(grep -c event_record device-0.log)" "$events"
	npu_monitor stop
	await_states Monitor 0 0
	heard "($(data API) | length) == 2 and ($(data Marker) | length) == 11"
	eventually no_piece_is_left
	end_job
	expect_report run '.launches == 0'
	expect_equal "$(grep -c 'cannot honour MSPTI_ACTIVITY_KIND' job.err)" 2
}

lines_are() {
	[ "$(cat logs/* | wc -l)" -eq "$1" ]
}

test_npu_monitor_writes_files_that_rotate() {
	start_daemon
	start_job calls record --dynolog=dynolog.sock
	await_polls
	mkdir logs
	touch "logs/msmonitor_${PID[job]}_20200101000000000_-1.jsonl"
	npu_monitor start REPORT_INTERVAL_S=1 MSPTI_ACTIVITY_KIND=Kernel,Marker "NPU_MONITOR_LOG_FILE=$PWD/logs" \
		NPU_MONITOR_EXPORT_TYPE=Jsonl JSONL_ROTATE_LOG_LINES=100 JSONL_ROTATE_LOG_FILES=2
	tell job steps 30
	eventually lines_are 120
	tell job steps 30
	end_job
	eventually no_piece_is_left
	expect_equal "$(wc -l logs/* | awk '{ print $1 }' | xargs)" "0 100 40 140"
	cat logs/* | jq -s . >all.json
	expect_json all.json '.[-4:] | map(.name) == ["spin", "add", "add", "forward"] and
		(.[0] | keys == ["correlationId", "deviceId", "endNs", "kind", "name", "startNs", "streamId"] and
			.endNs - .startNs > 19000) and (.[3] | .sourceKind == "Host" and .endNs > .startNs)'
	await_states Monitor 0
	heard 'all(.type != "data" and .state != -1)'
}

test_idle_follows_the_end_of_a_duration() {
	start_daemon
	start_job calls record --dynolog=dynolog.sock
	await_polls
	npu_monitor start DURATION=0.2
	heard 'map(select(.type == "npuMonitorStatus").state) | any(. == 1) and last == 0'
	command_all "ACTIVITIES_LOG_FILE=$PWD/timed" PROFILE_START_TIME=0 ACTIVITIES_DURATION_MSECS=600000
	await_states Trace 1
	expect_equal "$(dyno config 3 NPU_MONITOR_START=true)" ineffective
	tell job steps 1
	end_job
	await_states Trace 0
	expect_equal "$(launches_of timed)" "$(launches_in_steps 0 0)"
	eventually jq -e .traceEvents timed/*.json
}

test_a_daemon_may_be_late_frozen_stale_and_restarted() {
	start_ranks 2 record --dynolog=dynolog.sock
	tell_all steps 1
	start_daemon
	await_polls
	npu_monitor start REPORT_INTERVAL_S=600
	kill -STOP "$DAEMON"
	python3 -Sc 'import socket
filler = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
while True: filler.sendto(b"", "dynolog.sock")' 2>err || expect_match err BlockingIOError
	tell_all steps 1
	expect_status 0 npuinject ctl "${PID[0]}" stop
	kill_daemon
	tell_all steps 1
	expect_status 0 npuinject ctl run status

	start_daemon
	await_states Monitor 0 1
	await_states Trace 0 0
	await_polls
	npu_monitor stop
	await_states Monitor 0 0
	nputrace after -1 1
	tell_all steps 3
	await_states Trace 0 0
	expect_equal "$(launches_of after)" "$(launches_in_steps 4 4; launches_in_steps 4 4)"
	end_job
}

test_rubbish_and_other_users_are_ignored() {
	start_daemon
	start_job calls record --dynolog=dynolog.sock
	await_polls
	dyno rubbish
	[ "$(id -u)" -ne 0 ] || expect_equal "$(dyno as 54321 NPU_MONITOR_START=true)" sent
	nputrace bad 1 none
	tell job steps 2
	nputrace past 1 1
	heard 'all((.state // 0) == 0)'
	expect_match job.err 'bad value in ACTIVITIES_ITERATIONS=none'
	expect_match job.err 'refused nputrace to .*past: step 1 has begun already'
	[[ ! -e bad && ! -e past ]] || fail "a refused command made its folder"
	dyno as "$(id -u)" NPU_MONITOR_START=true
	await_states Monitor 1
	end_job
}

test_a_forked_child_registers_too() {
	skip_under thread "the child of a process with threads may not start one"
	skip_when_emulated "it aborts when the child of a process with threads starts one"
	start_daemon
	start_job calls record --dynolog=dynolog.sock
	mkfifo child.in child.out
	tell job fork 0
	await_answer child
	await_polls
	heard "any(.pids[:2] == [${PID[child]}, ${PID[job]}])"
	expect_match "$(dirname "$(grep -lx npuinject "/proc/${PID[child]}"/task/*/comm)")/status" 'SigBlk:.*ffff..'
	end_job
}

test_it_is_off_unless_asked_for() {
	start_job calls record --paused
	expect_equal "$(find "/proc/${PID[job]}/fd" -lname 'socket:*' -name '5??' | wc -l)" 1
	end_job
}

# With a home folder and a network of its own, so that no daemon of this machine is reached.
default_sockets() {
	echo "root:x:0:0::$PWD:/bin/sh" >passwd
	mount --bind passwd /etc/passwd
	[ "$(getent passwd 0 | cut -d : -f 6)" = "$PWD" ] || skip "the home folder is not from /etc/passwd"
	HOME=/nowhere start_job calls record --dynolog
	start_daemon @dynolog @dynolog_data
	await_polls
	npu_monitor start REPORT_INTERVAL_S=1
	tell job steps 1
	heard 'any(.kind == "Marker")'
	kill_daemon
	start_daemon
	await_states Monitor 1
	end_job
}

test_the_default_is_the_home_folder_or_the_abstract_name() {
	unshare --map-root-user --mount --net true 2>/dev/null || skip "no private namespaces here"
	# shellcheck disable=SC2016 # The inner shell expands these.
	unshare --map-root-user --mount --net bash -c 'set -euo pipefail; . "$1"; . "$2"; default_sockets' - \
		"$SOURCE/tests/scenarios/helpers.bash" "$SOURCE/tests/scenarios/dynolog.sh"
}
