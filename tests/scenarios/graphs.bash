# What the scenarios of graphs, FFTS+ tasks and cooperating launches share.
# shellcheck shell=bash source=shim.bash disable=SC2034 # The scenarios use these.
. "$SOURCE/tests/scenarios/shim.bash"

APP=$PROGRAMS/graph_app
TEST_KERNELS=$PROGRAMS/graph_kernels.o

# expect_log FILTER [JQ OPTIONS]: the filter gets the list of all that the device ran.
expect_log() {
	expect_json device.log "$1" -s --slurpfile report report.json "${@:2}"
}

# What ran inside graphs, in an order that does not depend on time.
graph_tasks() {
	jq -c 'select(.model) | [.type, .kernel, .blocks]' device.log | sort | uniq -c
}
