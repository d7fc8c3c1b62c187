# A kernel's call to the host, between the simulator's device process and the program.
# shellcheck shell=bash disable=SC2154 # measuring.bash has the variables.

# trips WHAT MAILBOX
trips() {
	LD_LIBRARY_PATH=$PREFIX/lib/npuinject/sim TEST_KERNELS=$BUILD/tests/programs/rpc/kernels.o \
		NPUINJECT_MAILBOX=$2 recorded "$BUILD/tests/programs/rpc/trips" "$1"
}

interleave "bare=trips ping-pong host" "host=trips call host" "device=trips call device"
heading "Calls from a kernel, on the simulator"
row "bare flag ping-pong" "$(calculate %.0f "${first[bare]}") ns"
row "round trip, mailbox in host memory" "$(calculate %.0f "${first[host]}") ns" \
	"$(ratio "${first[host]}" "${first[bare]}" "the ping-pong" 3)"
row "round trip, mailbox polled by copies" "$(calculate %.0f "${first[device]}") ns" \
	"$(ratio "${first[device]}" "${first[bare]}" "the ping-pong")"
for place in host device; do
	share=$(trips idle $place | cut -d ' ' -f 1)
	row "idle server, mailbox in $place memory" "$share %" "$(ratio "$share" 1 "a hundredth of a core" 1)"
done
