# Each way in which real clients reach the runtime; docs/clients.md has the table.
# shellcheck shell=bash source=shim.bash
. "$SOURCE/tests/scenarios/shim.bash"

LINKED=$PROGRAMS/linked_host
LOOKING=$PROGRAMS/looking_host

# expect_seen PROGRAM...: its three launches are each recorded once and timed, in both layouts.
expect_seen() {
	local layout
	for layout in merged split; do
		NPUSIM_LAYOUT=$layout run record "$@"
		expect_equal "$(cat out)" 6
		expect_record_equals_device
		expect_equal "$(launches .signature | sort -u | wc -l)" 3

		NPUSIM_LAYOUT=$layout run time --cache clear "$@"
		expect_equal "$(cat out)" 6
		expect_record_equals_device
		expect_equal "$(launches '[.kernel, .tiling_key, .cold]' | uniq -c | xargs)" "3 [add_42,42,true]"
	done
}

test_aclnn_linked() {
	expect_seen "$LINKED" aclnn
}

test_older_torch_npu_by_handle_from_its_queue_thread() {
	expect_seen "$LOOKING" handle libascendcl.so thread aclnn
	expect_equal "$(launches 'select(.tid == .pid)')" ""
}

test_newer_torch_npu_by_default_scope_first() {
	expect_seen "$LOOKING" handle libascendcl.so default aclnn
}

test_triton_in_a_module_that_links_only_libruntime() {
	expect_seen "$LOOKING" plugin "$PROGRAMS/rt_plugin.so" triton
	expect_equal "$(records 'select(.injected) | .api' | sort -u)" '"rtKernelLaunch"'
}

test_ascend_c_stubs_that_register_before_main() {
	expect_seen "$PROGRAMS/early_host" by_key
	expect_equal "$(records '.api // empty' | sed -n '1p;$p' | xargs)" "rtRegisterAllKernel rtDevBinaryUnRegister"
}

test_triple_chevrons() {
	expect_seen "$LINKED" chevrons
}

test_llama_cpp_in_a_local_plugin() {
	expect_seen "$LOOKING" plugin "$PROGRAMS/plugin.so" aclnn
}

test_mindspore_finds_the_install_root() {
	expect_seen "$PROGRAMS/rooted_host" root aclnn
}

test_the_graph_engine_calls_the_rt_layer() {
	expect_seen "$LINKED" by_key
}

test_pypto_by_a_handle_on_libruntime() {
	expect_seen "$LOOKING" handle libruntime.so by_key
}

test_python_ctypes() {
	skip_under thread "Python lacks its runtime"
	skip_when_emulated "Python is the host's"
	expect_seen python3 "$SOURCE/tests/programs/clients/client.py"
}

test_tilelang_through_ctypes() {
	skip_under thread "Python lacks its runtime"
	skip_when_emulated "Python is the host's"
	expect_seen python3 "$SOURCE/tests/programs/clients/client.py" "$PROGRAMS/rt_plugin.so" chevrons
}

test_a_probe_does_not_find_what_this_cann_lacks() {
	local old_cann=$BUILD/tests/bench/libnull_runtime.so
	local probes=(handle "$old_cann" probe aclrtLaunchKernelWithArgsArray probe aclrtSetDevice probe rtMalloc)
	bare LD_PRELOAD="$old_cann" "$LOOKING" "${probes[@]}" >without
	expect_equal "$(uniq -c without | xargs)" "3 aclrtLaunchKernelWithArgsArray: absent, an error \
3 aclrtSetDevice: present, no error 3 rtMalloc: absent, an error"
	preloaded LD_PRELOAD="$SHIM:$old_cann" "$LOOKING" "${probes[@]}" >with
	cmp without with
}

# expect_seen_beside LIBRARY PROGRAM...: with it before the shim, and after.
expect_seen_beside() {
	local order
	for order in "$1:$SHIM" "$SHIM:$1"; do
		expect_status 0 preloaded LD_PRELOAD="$order" NPUINJECT_OVERWRITE=1 NPUINJECT_MODE=time "${@:2}"
		expect_equal "$(cat out)" 6
		expect_record_equals_device
		cat err >>errors
	done
}

library_path() {
	local path
	path=$($CC -print-file-name="$1")
	[ -e "$path" ] || skip "$1 is not installed"
	echo "$path"
}

test_vllm_with_jemalloc() {
	skip_under 'thread address' "jemalloc takes the place of its allocator"
	jemalloc=$(library_path libjemalloc.so.2) || skip "$jemalloc"
	expect_seen_beside "$jemalloc" "$LOOKING" handle libascendcl.so thread aclnn
}

test_address_sanitizer() {
	skip_under 'thread valgrind' "it brings ASan"
	skip_when_emulated "ASan does not run there"
	asan=$(CC=gcc library_path libasan.so) || skip "$asan"
	export ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0
	expect_seen_beside "$asan" NPUINJECT_STACKS=1 "$LOOKING" handle libascendcl.so aclnn
}

test_a_thread_that_gave_a_stack_ends_under_thread_sanitizer() {
	skip_when_emulated "TSan does not run there"
	skip_under 'address valgrind' "it brings TSan"
	tsan=$(CC=gcc library_path libtsan.so) || skip "$tsan"
	export TSAN_OPTIONS=report_bugs=0
	bare LD_PRELOAD="$tsan" "$LOOKING" handle libascendcl.so aclnn || skip "TSan does not run here"
	expect_status 0 preloaded LD_PRELOAD="$tsan:$SHIM" NPUINJECT_STACKS=1 \
		"$LOOKING" handle libascendcl.so thread aclnn
	expect_equal "$(launches '.stack != null' | uniq -c | xargs)" "3 true"
}

test_a_second_interposer() {
	for finds in "" INTERPOSER_FINDS=libascendcl.so; do
		expect_seen_beside "$PROGRAMS/interposer.so" $finds "$LINKED" aclnn
	done
	expect_seen_beside "$PROGRAMS/interposer.so" "$PROGRAMS/rooted_host" default aclnn
	expect_equal "$(grep -c "the interposer saw 3" errors)" 6
}

test_the_command_keeps_another_preload() {
	LD_PRELOAD=$PROGRAMS/interposer.so npuinject record --sim -o run "$LINKED" aclnn 2>err
	expect_match err "the interposer saw 3"
	expect_record_equals_device
}
