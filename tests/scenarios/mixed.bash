# Runs tests/programs/mixed, for its scenarios and for scripts/stress. What is wrong is printed.
# shellcheck shell=bash source=shim.bash disable=SC2034 # Those use these.
. "$SOURCE/tests/scenarios/shim.bash"

MIXED=$PROGRAMS/mixed_app
MODES=(
	'time --cache clear'
	'time --graph-kernels'
	'bench --warm-up 1 --max-samples 2'
	'check --checks all --dtype float32'
	'record --hang-timeout 20'
)
export CALLING_KERNELS=$PROGRAMS/rpc/kernels.o
unset NPUSIM_LOG

# ends_right COMMAND...: with the right bytes, and with no finding. Status 3 only says that a
# failure left nothing to measure.
ends_right() {
	local status=0
	rm -rf run
	timeout -k 5 "${TIME_LIMIT:-60}" "$@" >out 2>err || status=$?
	if [[ $status = [03] && $(tail -n 1 out) = right ]] && ! grep -Eq '(ERROR|WARNING): ' err; then
		return 0
	fi
	echo "${NPUSIM_FAIL:-no failure}: status $status"
	uniq err | head -n 20 | sed 's/^/    /'
	return 1
}

# soak SECONDS MODE [OPTION...]
soak() {
	TIME_LIMIT=$(($1 + 300)) ends_right npuinject "${@:2}" --sim -o run "$MIXED" "$1"
}

# count_calls FILE: leaves out an rt name that only ever follows an ACL one, and so is its inside.
# Also those that return the last error, which have no way to fail.
count_calls() {
	awk '/LastError/ { next } { count[$1]++ } /^acl/ || previous !~ /^acl/ { outer[$1] } { previous = $1 }
		END { for (name in outer) print count[name], name }' "$1" | sort -k 2
}

# fail_each_call REGEX MODE [OPTION...]: a run for each call whose name matches, in which it fails.
# The program may see as many of a name's failures as it has calls of that name; the rest are ours.
fail_each_call() {
	local command=(npuinject "${@:2}" --sim -o run "$MIXED") name count nth code seen own runs=0 status=0
	bare NPUSIM_CALLS=own-calls "$MIXED" >out || return
	NPUSIM_CALLS=all-calls ends_right "${command[@]}" || return
	while read -r count name; do
		seen=() own=$(grep -c "^$name " own-calls || true)
		# From a synchronize, an internal error is the device's, and is rightly passed on.
		[[ $name = *Synchronize* ]] && code=107000 || code=507000
		for ((nth = 1; nth <= count; nth++)); do
			NPUSIM_FAIL=$name:$nth:$code NPUSIM_CALLS=calls ends_right "${command[@]}" || status=1
			# How often we poll varies, so the last few may not be reached.
			! grep -qv ' 0$' calls || runs=$((runs + 1))
			! grep -q '^again' out || seen+=("$nth")
		done
		if [ ${#seen[@]} -gt "$own" ]; then
			echo "$name: the program makes $own such calls, and saw these fail: ${seen[*]}"
			status=1
		fi
	done < <(count_calls all-calls | grep -E -- " ($1)")
	echo "$runs calls failed in turn"
	[ "$runs" -gt 0 ] && return "$status"
}
