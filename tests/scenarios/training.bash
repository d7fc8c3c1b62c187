# A job that stays up while a scenario talks to it; see tests/programs/app/training.c.
# shellcheck shell=bash source=shim.bash disable=SC2034 # The scenarios use these.
. "$SOURCE/tests/scenarios/shim.bash"

declare -A PID
background=()
trap 'kill -KILL "${background[@]}" "${PID[@]}" 2>/dev/null || true' EXIT

# eventually COMMAND...: must succeed within a minute.
eventually() {
	local deadline=$((SECONDS + 60))
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || fail "never true: $*"$'\n'"$("$@" 2>&1)"$'\n'"$(tail ./*.err)"
		sleep 0.25
	done
}

await_answer() {
	read -r -t 60 "PID[$1]" <>"$1.out" || fail "$1 did not answer:"$'\n'"$(tail ./*.err)"
}

# tell NAME ORDER NUMBER: returns when it is done.
tell() {
	echo "$2 $3" 1<>"$1.in"
	await_answer "$1"
}

# start_job calls|ranges|none MODE [OPTION...]: one process, named job, in ./run.
start_job() {
	mkfifo job.in job.out
	npuinject "$2" --sim -o run "${@:3}" "$APP" training job "$1" 2>job.err &
	background+=("$!")
	LAUNCHER=$!
	await_answer job
}

# start_ranks COUNT MODE [OPTION...]: processes named 0, 1 and so on, which call npuinject_step().
# The last starts first, so that their pids are not in the order of their ranks.
start_ranks() {
	local rank
	for ((rank = $1 - 1; rank >= 0; rank--)); do
		mkfifo "$rank.in" "$rank.out"
		echo "RANK=$rank NPUSIM_LOG=device-$rank.log '$APP' training $rank calls &"
	done >ranks
	echo wait >>ranks
	npuinject "$2" --sim -o run "${@:3}" sh ranks 2>job.err &
	background+=("$!")
	LAUNCHER=$!
	for ((rank = 0; rank < $1; rank++)); do
		await_answer "$rank"
	done
}

tell_all() {
	local name
	for name in "${!PID[@]}"; do
		tell "$name" "$@"
	done
}

# end_job [STATUS]
end_job() {
	local name status=0
	for name in "${!PID[@]}"; do
		echo "quit 0" 1<>"$name.in"
	done
	wait "$LAUNCHER" || status=$?
	PID=()
	[ "$status" -eq "${1:-0}" ] || fail "the job ended with $status:"$'\n'"$(cat job.err)"
}

# all_are STATE
all_are() {
	npuinject ctl run status --format json | jq -e "all(.processes[]; .state == \"$1\")"
}

# launches_of RUN: each as KERNEL:STEP, on one line for each process.
launches_of() {
	npuinject export "$1" --format jsonl | jq -rs 'map(select(.type == "launch" and (.injected | not))) |
		group_by(.pid)[] | map("\(.kernel):\(.blocks - 1)") | join(" ")'
}

# launches_in_steps FIRST LAST
launches_in_steps() {
	seq "$1" "$2" | sed 's/.*/spin:& add:& add:&/' | xargs
}

# expect_report RUN FILTER
expect_report() {
	npuinject report "$1" --format json >report.json
	expect_json report.json "$2"
}
