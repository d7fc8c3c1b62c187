# compare, on runs whose every time the test has chosen; then on the simulator, as CI uses it.
# shellcheck shell=bash disable=SC2016 # jq has variables of its own.

unset COLUMNS

# make_run FOLDER [LINE...]: adds a repetition. A line that starts with a capital is a launch, 30 times.
make_run() {
	local repetition
	repetition=$(find "$1" -type f ! -name 'manifest*' 2>/dev/null | wc -l) || true
	printf '%s\n' "fact mode ${MODE:-time}" "fact soc ${SOC:-Ascend910B1}" \
		"fact cache ${CACHE:-keep}" "fact simulated ${SIMULATED:-0}" "${@:2}" |
		sed -E '/^[A-Z]/{s/^[^ ]+/launch & times=30/}' |
		"$BUILD/tests/traces/write_trace" "$1" "$repetition"
}

# expect_compare STATUS FILTER [OPTIONS]: of `base` with `new`; and the same from their reports.
expect_compare() {
	npuinject report base --format json -o base.json
	npuinject report new --format json -o new.json
	expect_status "$1" npuinject compare base.json new.json --format json "${@:3}"
	mv out from-reports
	expect_status "$1" npuinject compare base new --format json "${@:3}"
	expect_equal "$(cat from-reports)" "$(cat out)"
	expect_json out 'def verdicts: .kernels | map({(.name): .verdict}) | add; '"$2"
}

test_each_verdict() {
	make_run base 'Same ns=900000' 'Slower ns=20000' 'Faster ns=20000' 'Unsure ns=20000' \
		'Removed ns=5000' 'Small ns=2500' 'Tiny ns=500'
	make_run new 'Same ns=901000' 'Slower ns=22000' 'Faster ns=10000' 'Unsure ns=20800' \
		'Added ns=5000' 'Small ns=3500' 'Tiny ns=530'
	expect_compare 1 '.verdict == "regression" and .total.verdict == "same" and
		(verdicts | del(.Tiny)) == {Same: "same", Slower: "slower", Faster: "faster",
			Unsure: "unsure", Removed: "removed", Added: "added", Small: "slower"} and
		verdicts.Tiny != "slower" and
		(.kernels[] | select(.name == "Slower") | .base_us == 20 and .new_us == 22 and
			.change_percent == 10 and .low_percent > 5 and .high_percent < 15) and
		(.kernels[] | select(.name == "Added") | .base_us == null and .change_percent == null) and
		(.kernels[] | select(.name == "Unsure") |
			.reason == "\(.more_runs) more runs a side would settle it")'
	expect_compare 0 '.verdict == "pass"' --threshold 50
	expect_compare 0 'verdicts.Slower == "same"' --min-change 3us
	expect_compare 0 'verdicts.Slower == "slower"' --fail-on none
	expect_compare 1 '.reasons == ["1 kernel is added.", "1 kernel is removed."]' \
		--fail-on added --fail-on removed
	expect_compare 0 'verdicts == {Same: "same"}' -k 'Sa*'
}

test_the_runs_that_unsure_asks_for_settle_it() {
	make_run base 'K ns=20000'
	make_run new 'K ns=20700'
	expect_compare 1 'verdicts.K == "unsure"' --fail-on unsure
	for ((more = $(jq '.kernels[0].more_runs' out); more > 0; more--)); do
		make_run base 'K ns=20000'
		make_run new 'K ns=20700'
	done
	expect_compare 0 'verdicts.K == "same"' --fail-on unsure
}

test_spread_between_runs_makes_a_large_slowdown_inconclusive() {
	for ns in 20000 17000 23000; do make_run base "K ns=$ns"; done
	for ns in 22400 19000 25800; do make_run new "K ns=$ns"; done
	expect_compare 3 '.verdict == "inconclusive" and verdicts.K == "unsure" and .base.runs == 3 and
		.kernels[0].change_percent == 12'
	expect_compare 0 '.warnings[0] | test("may be noise")' --allow unsure
}

test_warm_up_is_left_out() {
	make_run base 'K ns=5000 times=12'
	make_run new 'K ns=15000 times=4' 'K ns=5000 times=4' 'K ns=5010 times=4'
	expect_compare 0 '.kernels[0].new_us == 5.005 and verdicts.K == "same"'
}

test_rows_are_paired_across_tuning() {
	local hash=0123456789abcdef0123456789abcdef
	make_run base 'A ns=10000 key=1 blocks=40' 'B ns=10000 arg=1' 'B ns=20000 arg=2' \
		'C ns=30000 arg=9' 'C ns=40000 arg=3' "Add_${hash}_high_performance_10 ns=50000"
	make_run new 'A ns=10000 key=2 blocks=9 binary=2' 'B ns=20000 arg=2' 'B ns=10000 arg=1' \
		'C ns=30000 arg=5' 'C ns=40000 arg=6' "Add_${hash}_high_performance_20 ns=50000"
	expect_compare 0 '(.kernels | length == 6 and all(.change_percent == 0)) and
		(.kernels[0] | .reason == "within 5%; tiling key 1 -> 2; blocks 40 -> 9" and
			.base_blocks == 40 and .new_tiling_key == "2") and
		.kernels[1].reason == "within 5%; tiling key 10 -> 20"'
}

test_other_shapes_are_another_row() {
	make_run base 'Big ns=900000' 'tensors 1:8,16' 'K ns=10000 arg=1'
	make_run new 'Big ns=900000' 'tensors 1:8,32' 'K ns=20000 arg=1'
	expect_compare 0 '[.kernels[1:][] | [.shapes, .verdict]] | sort ==
		[["8,16", "removed"], ["8,32", "added"]]'
}

test_an_autotuned_kernel_is_gated_on_its_choice() {
	make_run base 'case t' 'K binary=1 ns=50000' 'K binary=2 ns=10000'
	make_run new 'case t' 'K binary=2 ns=90000' 'K binary=1 ns=10100'
	expect_compare 0 '.kernels | length == 1 and .[0].change_percent == 1 and
		(.[0].reason | test("chose another"))'
	rm -r new
	make_run new 'case t' 'K binary=1 ns=50000' 'K binary=3 ns=10000'
	expect_compare 0 '[.kernels[].reason] == ["within 5%"]'
}

test_the_total_catches_what_no_kernel_shows() {
	make_run base 'K ns=10000' 'L ns=10000'
	make_run new 'K ns=10000' 'L ns=10000' 'Cast ns=3000'
	expect_compare 1 '.reasons == ["The total device time is slower."] and
		.total.base_us == 600 and .total.new_us == 690'
	rm -r new
	make_run new 'K ns=10000' 'L ns=10000 times=60'
	expect_compare 1 '.total.change_percent == 50 and
		.kernels[1].reason == "within 5%; launched more often, 30 -> 60"'
	rm -r base new
	make_run base 'K ns=1000 kernels=20 times=600'
	make_run new 'K ns=1095 kernels=20 times=600'
	expect_compare 1 '.total.verdict == "slower" and all(.kernels[]; .verdict != "slower")'
	expect_compare 0 '.total.threshold_percent == 20' --total-threshold 20
}

test_a_new_case_or_a_partial_baseline_is_no_slowdown() {
	make_run base 'case a' 'K ns=10000'
	make_run new 'case a' 'K ns=10000' 'case b' 'L ns=90000'
	expect_compare 0 '.total.change_percent == 0 and verdicts.L == "added"'
	make_run both 'K ns=10000' 'L ns=90000'
	npuinject report both -k K --format json -o part.json
	expect_status 0 npuinject compare part.json both
}

test_it_does_not_pass_by_seeing_nothing() {
	make_run base 'case a' 'K ns=900000' 'case b' 'L ns=1000'
	make_run new 'case a' 'K ns=900000'
	expect_compare 3 '.reasons | length == 1 and (.[0] | test("lacks the case b"))'
	expect_compare 0 '.verdict == "pass"' --allow missing
	rm -r base new
	make_run base 'K ns=30000' 'L ns=10000'
	make_run new 'K ns=30000' 'L outcome=4'
	expect_compare 3 '(.reasons[0] | test("lacks 25%")) and verdicts.L == "unsure"'
	echo '* ignore' >limits
	expect_compare 3 '.reasons[0] | test("No kernel was judged")' --thresholds limits
}

test_a_kernel_without_samples_is_no_pass() {
	local others=('K ns=900000' 'Unselected outcome=2' 'Captured outcome=4')
	make_run base "${others[@]}" 'L outcome=3'
	make_run new "${others[@]}" 'L outcome=3'
	expect_compare 3 'verdicts == {K: "same", L: "unsure"} and
		(.kernels[1].reason | test("either side.*--wait, or bench")) and
		(.warnings | length == 1 and (.[0] | test("1 kernel was not timed.*capture")))'
	expect_compare 0 '.warnings | length == 2' --allow missing
	echo 'L ignore' >limits
	expect_compare 0 '.reasons == []' --thresholds limits
	rm -r base
	make_run base "${others[@]}" 'L ns=1000'
	expect_compare 3 '.kernels[1].result == "inconclusive"'
	rm -r base
	make_run base "${others[@]}"
	expect_compare 3 'verdicts.L == "added"'
}

test_an_autotuner_may_choose_anew_in_each_run() {
	local trials=('launch K binary=1 ns=10000 times=3' 'launch K binary=2 ns=10020 times=3') runs=0
	mkdir reports
	for choice in 'binary=1 ns=10000' 'binary=1 ns=10000' 'binary=2 ns=10020'; do
		make_run base "${trials[@]}" "K $choice"
		make_run new "${trials[@]}" 'K binary=1 ns=10000'
		make_run "run$((++runs))" "${trials[@]}" "K $choice"
		npuinject report "run$runs" --format json -o "reports/$runs.json"
	done
	expect_compare 0 '.total.change_percent == 0 and
		[.kernels[] | [.base_launches, .new_launches, .reason]] == [[33, 33, "within 5%"]]'
	expect_status 0 npuinject compare reports new --format json
	expect_equal "$(cat out)" "$(cat from-reports)"
}

test_a_kernel_that_is_varied_on_one_side_is_paired() {
	make_run base 'Big ns=900000' 'K ns=3000 arg=1 args=64 times=64'
	make_run new 'Big ns=900000' 'K ns=4020 arg=1 args=65 times=65'
	expect_compare 1 '.kernels | length == 2 and (.[1] | .verdict == "slower" and
		.variant == "varied" and .change_percent == 34 and .base_launches == 64)'
	mv base old && mv new base && mv old new
	expect_compare 0 '.kernels | length == 2 and (.[1] | .verdict == "faster" and .new_us == 3)'
}

test_names_that_are_not_utf8_pair_with_their_report() {
	make_run base 'case a%ff%0a' 'K%c3 ns=10000' 'case b' 'K ns=10000'
	npuinject report base --format json -o base.json
	expect_status 0 npuinject compare base.json base --format json
	expect_json out '[.kernels[].reason] == ["within 5%", "within 5%"]'
}

test_a_wrong_side_is_called_what_it_is() {
	SIMULATED=1 make_run base 'K ns=10000'
	"$BUILD/tests/traces/write_trace" new </dev/null
	expect_compare 3 '.reasons[:-1] == ["The new run is empty: it has no launch."]'
	for format in text markdown csv; do
		npuinject report base --format $format -o $format
		expect_status 2 npuinject compare $format base
		expect_match err 'report --format json'
	done
}

test_text_and_markdown_are_easy_to_read() {
	make_run base 'Huge ns=1000' 'Gone ns=1000 times=1' 'Unsure ns=20000'
	make_run new 'Huge ns=2000000 times=31 blocks=9' 'Gone ns=10 times=1' 'Unsure ns=20800'
	COLUMNS=80 expect_status 0 npuinject compare base new --fail-on none
	expect_match out '^Huge .* 2000x .* slower$'
	expect_match out '^    beyond the noise and 0.1 us; launched more often, 30 -> 31; blocks 8 -> 9$'
	expect_match out '^Gone .* -100.0% to '
	expect_match out '^Verdict: pass, but [12] kernels? (is|are) unsure$'
	expect_status 0 npuinject compare base new --fail-on none --format markdown
	expect_match out '^\| `Huge` \| 1.000 us \| 2.000 ms \| 2000x \| [0-9x to]+ \| slower \| beyond the '
	expect_match out '^### Kernel times: pass, but '
}

# expect_refusal REGEX FORCED_STATUS
expect_refusal() {
	expect_compare 3 '.refused and .verdict == "inconclusive" and .kernels == []'
	expect_match err "$1"
	expect_compare "$2" '.refused == false and any(.warnings[]; startswith("Forced"))' --force
	rm -r new
}

test_refusals() {
	local same=('fact cann_version 8.5' 'fact clear_method own' 'K ns=10000')
	make_run base "${same[@]}" 'fact card one'
	SOC=Ascend310P3 make_run new "${same[@]}"
	expect_refusal 'chip differs: Ascend910B1 in the baseline, Ascend310P3' 0
	MODE=bench make_run new "${same[@]}"
	expect_refusal 'mode differs' 0
	CACHE=clear make_run new "${same[@]}"
	expect_refusal 'cache setting differs' 0
	SIMULATED=1 make_run new "${same[@]}"
	expect_refusal 'new run is simulated' 0
	make_run new "${same[@]/8.5/9.0}"
	expect_refusal 'CANN version differs' 0
	make_run new "${same[@]/own/vendor}"
	expect_refusal 'clear method differs' 0
	make_run new "${same[@]}" die
	expect_refusal 'new run is incomplete' 0
	make_run new "${same[@]}"
	SOC=Ascend310P3 make_run new "${same[@]}"
	expect_refusal 'mixes different conditions' 0
	make_run new "${same[@]:0:2}"
	expect_refusal 'new run is empty' 3
	make_run new "${same[@]:0:2}" K
	expect_refusal 'new run has no timed kernel' 3
	make_run new "${same[@]/K/L}"
	expect_refusal 'no timed kernel in common' 3
	make_run new "${same[@]}" 'fact card two'
	expect_compare 0 '.warnings[0] | test("different cards")'
}

test_a_thresholds_file() {
	make_run base 'Loose ns=900000' 'Noisy ns=10000' 'Tight ns=10000' 'case a[x%20y]' 'K ns=10000'
	make_run new 'Loose ns=990000' 'Noisy ns=900000' 'Tight ns=11000' 'case a[x%20y]' 'K ns=20000'
	printf '%s\r\n' $'\xef\xbb\xbf# Limits' '' 'L*,T*  20%  # both' $'Noisy\tignore' \
		'case:a[x y] 11us' 'Gone 1%' >limits
	expect_compare 0 'verdicts == {Loose: "same", Noisy: "slower", Tight: "same", K: "same"} and
		.warnings == ["limits: line 6 matches nothing: Gone"]' --thresholds limits
	echo 'Tight 2.5% 0.2us' >>limits
	expect_compare 1 '[.kernels[] | select(.result != "pass").name] == ["Tight"]' --thresholds limits
	for line in 'K' 'K 10' 'K 2,5%' 'K -1%' 'K L 5%' 'K 5 %' '5%'; do
		printf '\n%s\n' "$line" >limits
		expect_status 2 npuinject compare base new --thresholds limits
		expect_match err "limits: line 2, at '"
	done
}

test_formats_keep_names_as_text_and_say_simulated() {
	SIMULATED=1 make_run base 'case <a>&' 'K|`x ns=10000' 'L ns=10000' 'case b' 'M ns=900000' \
		'case gone' 'M ns=1000'
	SIMULATED=1 make_run new 'case <a>&' 'K|`x ns=20000' 'L ns=10000' 'case b' 'M ns=900000'
	for format in text markdown json junit; do
		expect_status 1 npuinject compare base new --format $format -o $format
		expect_match $format 'from the simulator|"simulated": true'
	done
	expect_match text '^<a>& +K\|`x +10.00 us +20.00 us +\+100.0% .* slower '
	expect_equal "$(tail -n 1 text)" "Verdict: regression"
	expect_match markdown '^\| `<a>&` \| `` K\\\|`x `` \| 10.00 us '
	python3 - >entries <<-'END'
		import xml.etree.ElementTree as tree
		suite = tree.parse("junit").find("testsuite")
		print(*(suite.get(key) for key in ("tests", "failures", "errors")))
		for case in suite:
		    print(case.get("name"), case[0].tag)
	END
	expect_equal "$(cat entries)" "$(printf '%s\n' '5 1 1' '<a>& failure' 'b system-out' \
		'gone error' 'total device time system-out' 'comparison system-out')"
}

test_the_format_follows_the_extension() {
	local pair
	make_run base 'Same ns=20000'
	for pair in json:json MD:markdown xml:junit csv:text; do
		npuinject compare base base -o "saved.${pair%:*}"
		npuinject compare base base --format "${pair#*:}" | cmp - "saved.${pair%:*}"
	done
	npuinject compare base base --format text -o saved.json
	cmp saved.csv saved.json
}

test_a_folder_of_runs_or_of_reports_is_repeated_runs() {
	mkdir runs reports
	for ns in 10000 10100 10200; do
		make_run base "K ns=$ns"
		make_run "runs/$ns" "K ns=$ns"
		npuinject report "runs/$ns" --format json -o "reports/$ns.json"
	done
	make_run new 'K ns=12000'
	expect_compare 1 '.base.runs == 3 and .kernels[0].base_us == 10.1'
	for side in runs reports <(cat base.json); do
		expect_status 1 npuinject compare "$side" new --format json
		expect_equal "$(cat out)" "$(cat from-reports)"
	done
	cp base.json runs
	expect_status 2 npuinject compare runs new
	expect_match err 'must be of one kind'
}

test_a_report_read_back_is_the_same_report() {
	MODE=bench CACHE=both make_run base 'fact clear_method own' 'case t' 'tensors 1:8,16' \
		'launch K outcome=14 key=18446744073709551615' \
		'replay K ns=9000 times=9 key=18446744073709551615' \
		'replay K ns=19000 times=9 flags=9 key=18446744073709551615' \
		'bench K key=18446744073709551615' 'L ns=1000 arg=1 flags=9' 'L ns=2000 arg=2 flags=9'
	npuinject report base --format json -o base.json
	npuinject report base.json --format json -o again.json
	expect_equal "$(cat again.json)" "$(cat base.json)"
	expect_status 2 npuinject report base.json --by api
	expect_match err 'needs a run folder'
}

test_a_report_can_come_from_standard_input() {
	make_run base 'K ns=10000'
	npuinject report base --format json | expect_status 0 npuinject compare - base
	expect_match out '^K +10.00 us +10.00 us'
}

test_an_extension_that_is_not_written_is_said() {
	make_run base 'K ns=10000'
	expect_status 0 npuinject compare base base -o verdict.csv
	expect_match err 'verdict.csv gets text, as this command writes no csv'
}

test_our_other_files_are_known_and_refused() {
	make_run base 'K ns=10000'
	npuinject export base -o saved.jsonl
	for extension in txt md csv html xml; do
		npuinject report base -o "saved.$extension"
	done
	for file in saved.*; do
		expect_status 2 npuinject compare "$file" base
		expect_match err 'only a JSON report can be read back'
	done
	expect_status 2 npuinject compare base/manifest base
	expect_match err 'name the folder'
}

test_a_stored_baseline_of_schema_1_still_compares() {
	for _ in 1 2; do
		make_run new 'case test_add' 'tensors 1:8,2048' 'Add ns=24000' 'case' 'tensors' 'Scale ns=5000'
	done
	expect_status 1 npuinject compare "$SOURCE/tests/scenarios/baseline-1.json" new --format json
	expect_json out '.base.runs == 2 and [.kernels[] | [.name, .case, .base_us, .verdict]] ==
		[["Scale", null, 5, "same"], ["Add", "test_add", 20.05, "slower"]]'
}

test_bad_input_is_named() {
	make_run base 'K ns=10000'
	npuinject report base --format json -o good.json
	npuinject compare base base --format json -o verdict.json
	while IFS='|' read -r edit message; do
		sed "$edit" good.json >bad.json
		expect_status 2 npuinject compare bad.json base
		expect_match err "cannot read bad.json: .*$message"
	done <<-'END'
		s/"schema": 1/"schema": 2/|newer npuinject
		3i<<<<<<< HEAD|line 3 is not valid JSON: a merge conflict
		$d|not valid JSON: it may be cut short
		s/"run_steady_us":\[10.0/"run_steady_us":[-1/|"run_steady_us" must be a number
		s/"name":"K"/"name":7/|"name" must be text
		s/"runs": 1/"runs": 1e12/|over 100000 runs
	END
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # Several words.
		expect_status 2 npuinject compare $arguments
		expect_match err "$message"
	done <<-'END'
		base nowhere|nowhere: No such file
		verdict.json base|not from npuinject report
		base base --threshold five|'five' is not a number
		base base --fail-on slow|'slow' is not one of slower, unsure
		base base --allow all|'all' is not one of missing, unsure, none
		good.json base -o good.json|will not be written over
	END
}

# The lines of an example job's script, which is the only block of shell in each.
script_of() {
	sed -n '/^ *\(- run: |\|script:\)$/,/^ \{0,6\}\(- [a-z]*:\|[a-z_]*:$\)/p' "$1" |
		sed -En '/^ *(- [a-z]+:|[a-z_]+:$)/d; s/^ *(- )?//p'
}

test_the_example_jobs_catch_a_slowdown() {
	skip_under thread "it builds a program that lacks the runtime"
	skip_when_emulated "the template is built with the host's compiler"
	export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig GITHUB_STEP_SUMMARY=summary.md MAKEFLAGS='' ARCH=sim
	cp -r "$SOURCE/examples/template/." .
	make -s baseline 2>/dev/null
	for job in github gitlab; do
		script_of "$SOURCE/examples/ci/$job.yml" >$job.sh
	done
	expect_status 0 bash -e github.sh
	expect_match summary.md 'Kernel times: pass'
	sed -i 's|npu_work_ns(.*);|npu_work_ns(TILE);|' kernel.c
	expect_status 1 bash -e github.sh
	expect_match summary.md 'relu.*slower'
	expect_status 1 bash -e gitlab.sh
	expect_match kernel-times.xml '<failure .*relu'
}

test_the_calibration_counts_alarms() {
	"$BUILD/tests/bench/calibrate" 0 20 1 >counts
	awk 'NR == 1 { quiet = $1 <= 1 && $4 > 10 } NR == 2 { keen = $1 >= 17 } END { exit !(quiet && keen) }' \
		counts || fail "$(cat counts)"
}
