# What every scenario can use.
# shellcheck shell=bash

set -E
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit 77
}

# expect_status STATUS COMMAND...: leaves the command's output in the files out and err.
expect_status() {
	local wanted=$1 status=0
	shift
	"$@" >out 2>err || status=$?
	[ "$status" -eq "$wanted" ] || fail "status $status, not $wanted: $*"$'\n'"$(cat out err)"
}

expect_equal() {
	[ "$1" = "$2" ] || fail "got:"$'\n'"$1"$'\n'"wanted:"$'\n'"$2"
}

# expect_match FILE REGEX
expect_match() {
	grep -Eq -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(cat "$1")"
}

expect_no_match() {
	! grep -Eq -- "$2" "$1" || fail "'$2' in $1:"$'\n'"$(cat "$1")"
}

# expect_json FILE FILTER [JQ OPTIONS]: the jq filter must give true.
expect_json() {
	[ "$(jq "${@:3}" "$2" "$1")" = true ] || fail "not true: $2"$'\n'"$(head -c 4000 "$1")"
}

# skip_when_emulated REASON: under scripts/test-aarch64, only what `make` built is aarch64 code.
skip_when_emulated() {
	[ -z "${EMULATED:-}" ] || skip "under qemu-user: $*"
}

# skip_under CHECKERS REASON: they are any of thread, address and valgrind, as in scripts/stress.
skip_under() {
	[[ " $1 " != *" ${CHECKER:-none} "* ]] || skip "under $CHECKER: ${*:2}"
}
