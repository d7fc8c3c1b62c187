# What `record` says of launches and other calls, against what the program and the device did.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

test_record_equals_the_device_log_across_threads_streams_and_devices() {
	run record "$APP" crowd
	expect_record_equals_device
	expect_json report.json '.launches == 400 and .lost == 0 and .simulated and .processes[0].complete'
	expect_equal "$(launches '[.device, .tid]' | sort -u | wc -l)" 4
	expect_equal "$(launches 'select(.start_ns > .end_ns or .device_us != null)')" ""
}

test_record_adds_no_device_work() {
	bare "$APP" reread
	jq -c '[.type, .stream, .task]' device.log >without
	run record "$APP" reread
	expect_equal "$(jq -c '[.type, .stream, .task]' device.log)" "$(cat without)"
}

# expect_routes OPTION GROUP...
expect_routes() {
	run "$@"
	expect_equal "$(launches '[.api, .kernel, .blocks]')" "$(cat out)"
	jq -r '.[0]' out >>entry_points
}

test_every_launch_entry_point_is_decoded_once_in_both_layouts() {
	"$PROGRAMS/make_object" simt.o -t 3 -T -p 8 threads_5
	for layout in merged split; do
		for mode in record time; do
			export NPUSIM_LAYOUT=$layout
			expect_routes $mode "$APP" routes handle stub key cpu raw
			expect_routes $mode --sim=Ascend950PR_9599 "$APP" routes handle 950 simt.o
		done
	done
	sed -n '/Kernel launches/,/^$/s/^ENTRY([a-zA-Z_]*, \([a-zA-Z0-9]*\),.*/\1/p' \
		"$SOURCE/src/cann/entry_points.def" | sort >wanted
	expect_equal "$(wc -l <wanted)" 33
	expect_equal "$(sort -u entry_points | comm -13 - wanted)" ""
}

test_kernels_of_every_route_are_timed_and_raw_tasks_are_not() {
	run time "$APP" routes handle stub key cpu raw
	expect_equal "$(launches '[(.kernel | test("^<(?!ai cpu)")), .skipped, .device_us != null]' | sort -u)" \
		$'[false,null,true]\n[true,"raw_task",false]'
}

test_every_entry_point_gives_one_record_and_the_runtimes_answer() {
	# The three that are left out take a large structure by value.
	mapfile -t names < <(sed -n 's/^ENTRY(\(aclError\|rtError_t\), \([a-zA-Z0-9]*\),.*/\2/p' \
		"$SOURCE/src/cann/entry_points.def" | grep -v 'AddCondTask\|IpcOpenEventHandle')
	[ ${#names[@]} -gt 750 ]
	for layout in sim sim-split; do
		SIM=$PREFIX/lib/npuinject/$layout
		rm -rf run
		bare "$APP" with_zeros "${names[@]}" >without 2>/dev/null
		preloaded "$APP" with_zeros "${names[@]}" >with 2>/dev/null
		cmp without with
		expect_equal "$(records 'select(.api) | "\(.api) \(.result)"' | tail -n +4 | tr -d '"')" "$(cat with)"
	done
}

test_calls_from_a_callback_are_the_programs_own() {
	for layout in merged split; do
		NPUSIM_LAYOUT=$layout run record "$APP" callback
		expect_equal "$(records '.api // empty | select(test("ProcessReport|DeviceCount"))')" \
			$'"aclrtGetDeviceCount"\n"aclrtProcessReport"'
	done
}

test_a_reused_handle_gets_its_new_name() {
	"$PROGRAMS/make_object" first.o -t 3 first_1
	"$PROGRAMS/make_object" second.o -t 3 -e 1 keyed_by_metadata_9
	"$PROGRAMS/make_object" third.o -t 3 -s 128 first_1
	run record "$APP" reload first.o second.o third.o first.o
	expect_record_equals_device
	expect_json report.json '[.kernels[] | select(.name == "first_1") | .binary] | unique | length == 2'
	expect_row keyed_by_metadata_9 ".binary == $(npuinject inspect second.o --format json | jq .hash)"
}

test_signatures_see_scalars_and_inline_data_but_not_addresses() {
	run record "$APP" signatures
	expect_json report.json '[.kernels[] | [.name, .launches]] | sort ==
		[["add", 6], ["add", 12], ["spin", 2], ["spin", 4]]'
}

test_arguments_are_seen_in_a_launch_by_host_symbol() {
	run record "$APP" by_symbol
	expect_json report.json '[.kernels[].launches] == [1, 1]'
	run bench "$APP" by_symbol
	expect_json report.json '[.kernels[].samples] == [32, 32]'
}

test_allocations_and_copies_have_sizes_and_directions() {
	run record "$APP" memory
	expect_equal "$(records 'select(.bytes > 0) | [.api, .bytes, .direction // .place]')" \
		'["aclrtMalloc",4096,"device"]
["aclrtMallocHost",2048,"host"]
["aclrtMemcpy",1,"host_to_device"]
["aclrtMemcpy",2,"device_to_host"]
["aclrtMemcpyAsync",3,"device_to_device"]
["rtMemcpyAsync",4,"device_to_host"]
["aclrtMemcpy2d",15,"host_to_device"]
["aclrtMemsetAsync",6,null]'
}

test_stacks_name_the_lines_that_launched() {
	local story=$SOURCE/tests/programs/app/process.c
	run record --stacks "$APP" sites 1000
	npuinject report run --by site >sites
	for site in first second; do
		expect_match sites "${site}_site.*process.c:$(grep -n "the $site site" "$story" | cut -d: -f1) .*1,000"
	done
	# Stored with each launch, even ten frames would be 160,000 bytes more than this allows.
	expect_equal "$(tr -d '\0' <run/*.trace | wc -c | awk '{ print $1 < 100000 }')" 1
}

test_the_bare_preload_says_where_the_run_is_and_how_to_get_times() {
	expect_status 0 bare LD_PRELOAD="$SHIM" "$APP" launches 3 1
	expect_equal "$(cat out)" "done"
	expect_equal "$(wc -l <err)" 1
	expect_match err "recorded 3 launches on the simulator.*npuinject report $PWD/npuinject-[0-9-]+ .*NPUINJECT_MODE=time"
	npuinject report --format json >report.json
	expect_json report.json '.launches == 3 and .mode == "record"'
}

test_the_closing_line_can_be_pasted_into_a_shell() {
	expect_status 0 preloaded NPUINJECT_OUTPUT="a b'c" NPUINJECT_MODE=time "$APP" launches 1 1
	bash -c "$(sed 's/.*with: //' err)" >report
	expect_match report "1 launch"
}

test_the_bare_preload_takes_options_from_variables() {
	preloaded NPUINJECT_MODE=time NPUINJECT_CACHE=clear NPUINJECT_SIM=Ascend310P3 "$APP" reread
	npuinject report run --format json >report.json
	expect_json report.json '.soc == "Ascend310P3" and .clear_method == "own" and .kernels[0].samples == 5'
}

test_the_bare_preload_stays_out_of_the_way_of_a_bad_value_or_folder() {
	expect_status 0 preloaded NPUINJECT_CACHE=cold "$APP" launches 3 1
	expect_equal "$(cat out err)" "done
npuinject: not recording: bad value 'cold' for NPUINJECT_CACHE: expected keep, clear or both"
	[ ! -e run ]

	touch file
	expect_status 0 preloaded NPUINJECT_OUTPUT=file/run "$APP" launches 3 1
	expect_match err "^npuinject: not recording: cannot write to .*/file/run: Not a directory$"
}

test_the_bare_preload_never_mixes_runs() {
	preloaded "$APP" launches 3 1
	expect_status 0 preloaded "$APP" launches 4 1
	expect_match err "holds another run"
	expect_equal "$(launches . | wc -l)" 3
	preloaded NPUINJECT_OVERWRITE=1 "$APP" launches 5 1
	expect_equal "$(launches . | wc -l)" 5
}

test_a_process_that_never_calls_the_runtime_leaves_nothing() {
	expect_status 0 preloaded NPUINJECT_CACHE=cold "$PROGRAMS/linked_host"
	expect_status 0 preloaded "$PROGRAMS/linked_host"
	expect_equal "$(cat out err; ls)" $'err\nout'
}

test_the_library_needs_only_the_c_library_and_exports_only_the_table() {
	skip_under 'thread address' "the library links its runtime"
	expect_equal "$(readelf -d "$SHIM" | grep NEEDED | grep -Ev 'lib(c|dl|m|pthread)\.so|ld-linux' || true)" ""
	expect_equal "$(readelf -W --dyn-syms "$SHIM" | awk '$5 == "GLOBAL" && $7 == "UND" && $8 !~ /@GLIBC/')" ""
	expect_equal "$(readelf -W --dyn-syms "$SHIM" | awk '$5 == "GLOBAL" && $7 != "UND" { print $8 }' | sort)" \
		"$({
			sed -n 's/^ENTRY([^,]*, \([a-zA-Z0-9]*\),.*/\1/p; s/^PROCEDURE(\([a-zA-Z0-9]*\),.*/\1/p' \
				"$SOURCE"/src/cann/*_points.def
			printf '%s\n' dladdr dlsym InitInjectionMstx npuinject_case npuinject_step
		} | sort)"
}

# These are older than their versions, which they got when they moved into libc.so.
test_the_library_uses_nothing_that_glibc_2_17_lacks() {
	skip_under 'thread address' "the library links its runtime"
	local moved='dl(close|error|open|vsym)|f?stat|pthread_(create|detach|once|sigmask|setname_np|'
	moved+='key_create|setspecific|condattr_setclock|mutex_(timed|try)lock|rwlock_(rd|timedwr|un)lock)'
	readelf -W --dyn-syms "$SHIM" | sed -En 's/.* UND ([^@]+)@GLIBC_2\.([0-9]+).*/\2 \1/p' >versions
	expect_match versions ' mmap$'
	expect_equal "$(awk '$1 > 17 { print $2 }' versions | grep -Evx "$moved" || true)" ""
}
