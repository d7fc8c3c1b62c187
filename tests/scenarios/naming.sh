# What the shim learns of tensors, ranges and cases.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

test_shapes_follow_the_tensors_at_an_address() {
	run record "$APP" tensors
	expect_equal "$(launches '[.shapes, .types]')" '[null,null]
["8,2048","float16"]
[null,null]
["3,5","float32"]
["",""]
["3,5;5,3","float32;float32"]
["7;5,3","int8;float32"]
["5,3","float32"]
[null,null]
[null,null]'
}

test_a_tensors_bounds_inside_its_pool_are_recorded() {
	run record "$APP" tensors
	records 'select(.api == "aclrtMalloc" or .api == "aclCreateTensor") | [.address, .bytes]' | head -n 3 |
		tr -d '[]"' | tr , ' ' >bounds
	{
		read -r pool _
		read -r first first_bytes
		read -r second second_bytes
	} <bounds
	expect_equal "$((16#$first - 16#$pool)) $first_bytes $((16#$second - 16#$pool)) $second_bytes" "4096 32768 4096 60"
}

RANGES='[1,"step <1>"]
[2,"step <1>/model:attention"]
[3,"step <1>"]
[4,null]
[5,null]'

test_launches_belong_to_the_ranges_that_their_thread_opened() {
	run record "$APP" ranges
	expect_equal "$(launches '[.blocks, .range]' | sort)" "$RANGES"
	expect_equal "$(records 'select(.type == "annotation") | [.api, .name, .domain]' | sort)" \
		'["mstxDomainCreateA","model","model"]
["mstxDomainDestroy","model","model"]
["mstxDomainRangeEnd","attention","model"]
["mstxDomainRangeStartA","attention","model"]
["mstxMarkA","here",null]
["mstxRangeEnd","step <1>",null]'
}

test_an_old_client_without_domains_is_served() {
	OLD_MSTX=1 run record "$APP" ranges
	expect_equal "$(launches 'select(.range) | .blocks' | xargs)" "1 2 3"
}

test_range_selects_what_is_timed() {
	run time --range 'step*' "$APP" ranges
	expect_equal "$(launches 'select(.device_us) | .blocks' | xargs)" "1 2 3"
	for name in attention 'step <1>/model:attention'; do
		run time --range "$name" "$APP" ranges
		expect_equal "$(launches 'select(.device_us) | .blocks' | xargs)" 2
	done
	expect_status 3 npuinject time --sim --range nowhere "$APP" ranges
}

test_another_listener_hears_the_same_with_us() {
	local tool=$PROGRAMS/mstx_tool.so
	bare MSTX_INJECTION_PATH="$tool" "$APP" ranges >without
	expect_equal "$(xargs <without)" "start step <1> domain model start attention in its own handle end 77"
	for way in "MSTX_INJECTION_PATH=$tool" "LD_PRELOAD=$tool:$SHIM" "LD_PRELOAD=$SHIM:$tool"; do
		preloaded NPUINJECT_OVERWRITE=1 "$way" "$APP" ranges >with
		cmp without with
		expect_equal "$(launches '[.blocks, .range]' | sort)" "$RANGES"
	done
}

test_memory_regions_are_recorded() {
	run record "$APP" regions
	expect_equal "$(records 'select(.api // "" | test("mstx")) | [.action, .place, .bytes // 0, .address != null]')" \
		'["allocate","heap",4096,true]
["allocate","region",100,true]
["allocate","region",200,true]
["free","region",0,true]
["free","region",0,true]
["free","heap",0,true]'
}

test_a_case_labels_every_thread_until_the_next() {
	bare "$APP" cases harmless
	run record "$APP" cases first 'test_x[<a>, "b"]' first
	expect_equal "$(launches .case)" '"first"
"test_x[<a>, \"b\"]"
"first"
null'
}

test_the_header_works_in_cxx_and_without_position_independence() {
	skip_when_emulated "it compiles a program"
	printf '%s\n' '#include <acl/acl.h>' '#include <npuinject/npuinject.h>' 'int main(void) {
		npuinject_case("fixed"); aclrtSetDevice(0); rtKernelLaunchEx(0, 0, 0, 0); return 0; }' >main.c
	for compiler in "gcc -std=c99 -fno-pie -no-pie" "g++ -x c++"; do
		$compiler -Wall -Werror main.c -I"$PREFIX/include" -I"$SIM/include" -L"$SIM" -lascendcl -lruntime
		bare ./a.out
		run record ./a.out
		expect_equal "$(launches .case)" '"fixed"'
	done
}

test_a_program_that_times_itself_across_our_work_is_told_once() {
	run time "$APP" own_timing around
	expect_equal "$(grep -c "its timings include ours" err)" 1
	run time "$APP" own_timing beside
	expect_no_match err "include ours"
	run record "$APP" own_timing around
	expect_no_match err "include ours"
}

test_late_cases_keep_their_shapes() {
	run record "$APP" many_cases 1500
	expect_json report.json '(.kernels | length) == 1500 and all(.kernels[]; .shapes == "\(.case),2")'
}
