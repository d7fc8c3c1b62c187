# npuinject-prof, and export --format msprof.
# shellcheck shell=bash disable=SC2016 # The $names are awk's, or must stay as they are.
# shellcheck disable=SC2119 # No repetition is given to trace.
# shellcheck source=shim.bash
. "$SOURCE/tests/scenarios/shim.bash"
# shellcheck source=traces.bash
. "$SOURCE/tests/scenarios/traces.bash"

OPERATORS=$BUILD/examples/operators/operators
PUBLISHED=$SOURCE/../shared/data/msprof

# table NAME: the path of the one such file.
table() {
	find . -name "$1*.csv" | sort
}

# column FILE TITLE: as Python's csv module reads it. Every row must be as wide as the header.
column() {
	python3 -c 'import csv, sys
for path in sys.argv[1].split("\n"):
    header, *rows = csv.reader(open(path))
    assert all(len(row) == len(header) for row in rows)
    for row in rows: print(row[header.index(sys.argv[2])])' "$@"
}

# op [FLAG...] PROGRAM...: leaves the folders that have an OpBasicInfo in `folders`.
op() {
	rm -rf OPPROF_*
	expect_status 0 npuinject-prof op --sim "$@"
	folders=$(table OpBasicInfo | cut -d/ -f3- | sed 's|/*OpBasicInfo.*||' | paste -sd ' ')
}

test_the_tables_have_what_the_device_did() {
	expect_status 0 npuinject-prof --sim --output='a b/c' --msproftx=on "$OPERATORS"
	expect_match out '100 x 77 is right'
	expect_equal "$(cd 'a b/c' && find . -type f -not -path '*/npuinject_run/*' | sort |
		sed -E 's/PROF_000001_[0-9]{17}_[A-Z]{16}/P/; s/_[0-9]{14}\./_T./')" \
		"$(printf './P/mindstudio_profiler_output/%s\n' SIMULATED.txt api_statistic_T.csv \
			msprof_T.json op_statistic_T.csv op_summary_T.csv task_time_T.csv | sort)"
	ln -s 'a b'/c/PROF_*/npuinject_run run
	local ran launches
	ran=$(device_kernels 'select(.kernel | test("empty") | not) | .kernel' | tr -d '"')
	launches=$(wc -l <<<"$ran")
	expect_equal "$(column "$(table op_summary)" 'Op Name')" "$ran"
	expect_equal "$(column "$(table task_time)" kernel_name)" "$ran"
	expect_equal "$(column "$(table op_summary)" 'Task Duration(us)' | jq -c '. + 0')" "$(launches .device_us)"
	expect_equal "$(column "$(table op_statistic)" Count | jq -s add)" "$launches"
	expect_equal "$(column "$(table op_statistic)" 'Ratio(%)' | jq -s 'add * 10 | round')" 1000
	expect_match "$(table api_statistic)" "^host,acl,aclrtLaunchKernelWithHostArgs,[0-9.]+,$launches,"
	expect_match "$(table op_summary)" $',Add,N/A,N/A,[0-9]{16}\\.[0-9]{3}\t,.*,"""8,2048;8,2048;8,2048""",FLOAT;FLOAT;FLOAT,'
	expect_equal "$(column "$(table op_summary)" 'aiv_time(us)' | sort -u)" N/A
	expect_equal "$(jq -r '.[] | select(.cat == "kernel") | .ts + "\t"' 'a b'/c/PROF_*/*/msprof_*.json)" \
		"$(column "$(table op_summary)" 'Task Start Time(us)')"
}

test_statistics_and_waits() {
	trace <<-END
		machine here
		launch k host=9 at=1000 ns=10000 ticks=1000
		launch k host=20 at=1030 ns=20000 ticks=3000 stream=2
		launch other host=40 at=1040 ns=70000 ticks=5000
		launch k outcome=3 ticks=3000
	END
	expect_status 0 npuinject export run --format msprof
	expect_match err 'not in the tables: 1$'
	expect_equal "$(tail -n +2 "$(table op_statistic)")" \
		$'0,other,N/A,1,70.000,70.000,70.000,70.000,70.000\n0,k,N/A,2,30.000,10.000,15.000,20.000,30.000'
	expect_equal "$(tail -n +2 "$(table api_statistic)")" \
		'host,acl,aclrtLaunchKernel,12.000,4,3.000,1.000,5.000,2.000'
	expect_equal "$(column "$(table op_summary)" 'Task Wait Time(us)' | jq -sc 'map(round)')" '[0,20,0]'
}

test_headers_are_those_of_published_files() {
	[ -d "$PUBLISHED" ] || skip "no published files in $PUBLISHED"
	expect_status 0 npuinject-prof --sim "$APP" spin 1 1000
	op "$APP" spin 1 1000
	while read -r ours theirs; do
		cmp <(head -n 1 "$(table "$ours")") <(head -n 1 "$PUBLISHED/$theirs.csv")
	done <<-END
		op_summary op_summary_910b_add_warmup
		op_statistic op_statistic_310p_llm
		OpBasicInfo OpBasicInfo_9col_mix
	END
}

test_simulated_tables_are_not_taken_for_a_chips() {
	expect_status 0 npuinject-prof --sim "$APP" spin 3 1000
	npuinject report PROF_* --format json >report.json
	expect_json report.json '.simulated and .kernels[0].name == "spin" and .kernels[0].samples == 3'
}

test_words_and_the_status_are_the_programs() {
	mkdir "it's here"
	printf '#!/bin/sh\nprintf "[%%s]" "$@" "$A" "$value"; cat; exit 3\n' >"it's here/my app"
	chmod +x "it's here/my app"
	expect_status 3 npuinject-prof --environment='A=x y;value=$B;' \
		--application="\"./it's here/my app\" 'a \"b' \$HOME '' *" <<<in
	expect_equal "$(cat out)" '[a "b][$HOME][][*][x y][$B]in'
	expect_status 3 npuinject-prof op --output "it's here" "./it's here/my app" --output=x 'a b'
	expect_equal "$(cat out)" '[--output=x][a b][][]'
	expect_status 3 npuinject-prof --application="./it's here/my app"
	expect_status 0 npuinject-prof op --sim --kernel-name=none "$APP" spin 1 1000
	expect_match err 'no launch was selected'
	expect_status 127 npuinject-prof ./absent
}

test_a_flag_that_cannot_be_honoured_gets_one_line() {
	expect_status 0 npuinject-prof --sim --aic-metrics=Memory --ai-core=off --sys-hardware-mem=on \
		--runtime-api=on --task-time=l1 "$APP" spin 1 1000
	expect_equal "$(grep ^npuinject-prof: err | cut -d' ' -f2 | xargs)" '--aic-metrics --sys-hardware-mem'
	expect_status 0 npuinject-prof --export=on --output=.
	op --aic-metrics=Roofline "$APP" spin 1 1000
	expect_match err '^npuinject-prof: --aic-metrics is ignored: hardware counters'
}

test_bad_usage_runs_nothing() {
	while IFS=: read -r flags message; do
		# shellcheck disable=SC2086 # They are words.
		expect_status 2 npuinject-prof $flags touch ran
		expect_match err "$message"
	done <<-'END'
		--outptu=x:no flag --outptu
		--kernel-name=a:no flag --kernel-name
		--application='a:quote that is not closed
		--environment=A:not NAME=VALUE
		op --launch-count=5001:from 1 to 5000
		op --warm-up=-1:from 0 to 500
		op --kernel-name=a,b:joined by
		op --kill=yes:one of. on off
		op --mstx-include=a:needs --mstx=on
		op --replay-mode=range:needs --mstx=on
	END
	[ ! -e ran ]
}

test_op_replays_the_first_launch() {
	op "$APP" spin 3 20000
	expect_match <(echo OPPROF_*) '^OPPROF_[0-9]{14}_[A-Z]{16}$'
	expect_match OPPROF_*/OpBasicInfo.csv '^spin,NA,2[0-9]\.[0-9]{6},1,NA,0,[0-9]+,NA,NA,$'
	expect_json OPPROF_*/npuinject.json '.kernels[0] | .warm_ups == 5 and .samples >= 32 and
		.cache == "clear" and .skipped.not_selected == 2 and (.median_us - $us | fabs) < 0.001' \
		--argjson us "$(column OPPROF_*/OpBasicInfo.csv 'Task Duration(us)')"
	op --sim=Ascend310P3 --replay-mode=application "$APP" spin 3 20000
	expect_equal "$(head -n 1 OPPROF_*/OpBasicInfo.csv)" \
		'Op Name,Op Type,Task Duration(us),Block Dim,Device Id,Pid,Current Freq,Rated Freq,'
	expect_json OPPROF_*/npuinject.json '.mode == "time" and .samples == 1'
}

# The story launches read_a and read_b by turns.
test_op_chooses_as_the_vendor_does() {
	while IFS=: read -r flags wanted; do
		# shellcheck disable=SC2086 # They are words.
		op --replay-mode=application $flags "$APP" in_order read_a read_b
		expect_equal "$folders" "$wanted"
	done <<-'END'
		--launch-count=3:read_a/0 read_a/1 read_b/0
		--launch-count=3 --launch-skip-before-match=1:read_a/0 read_b/0 read_b/1
		--launch-count=9 --launch-skip-before-match=6 --kernel-name=read_a:read_a/0 read_a/1
		--launch-count=2 --kernel-name=none|rea:read_a/0 read_b/0
		--launch-count=2 --kernel-name=*_b:read_b/0 read_b/1
		--launch-count=2 --kernel-name=read_b_mix_aic:read_b/0 read_b/1
		--launch-count=2 --kernel-name=r*d|ead|READ:
	END
	op --launch-count=2 "$APP" spin 3 1000
	expect_equal "$folders" 'spin/0 spin/1'
}

# The story tells its launches apart by their blocks.
test_op_keeps_to_mstx_ranges() {
	op --mstx=on --launch-count=9 --launch-skip-before-match=1 "$APP" ranges
	expect_equal "$(column "$(table OpBasicInfo)" 'Block Dim' | xargs)" '2 3'
	op --mstx=on --mstx-include='attention|other' --launch-count=9 "$APP" ranges
	expect_equal "$(column "$(table OpBasicInfo)" 'Block Dim')" 2
}

test_op_can_end_the_program() {
	for replay in kernel application; do
		op --kill=on --launch-count=2 --replay-mode=$replay "$APP" spin 1000000000 1000
		expect_equal "$folders" 'spin/0 spin/1'
		expect_json OPPROF_*/npuinject.json '.launches == 2 and .complete'
	done
}

test_names_stay_in_their_cell_and_folder() {
	trace <<<$'fact mode bench\nlaunch ../../up ns=1000\nlaunch =a,%22b%0a ns=1000 device=1'
	expect_status 0 npuinject export run --format msprof -o tables
	expect_equal "$(table OpBasicInfo | cut -d/ -f4-6 | xargs)" 'device0/______up/0 device1/_a__b_/0'
	expect_equal "$(column "$(table OpBasicInfo)" 'Op Name')" $'../../up\n\'=a,"b\\n'
	touch file
	expect_status 2 npuinject export run --format msprof -o file
	expect_match err 'cannot write file/.*: Not a directory'
}

test_a_window_is_passed_on() {
	expect_status 0 npuinject-prof --sim --delay=600 --duration=1 "$APP" spin 2 1000
	expect_equal "$(column "$(table op_summary)" 'Op Name')" ''
	rm -r PROF_*
	expect_status 0 npuinject-prof --sim --duration=600 "$APP" spin 2 1000
	expect_equal "$(column "$(table op_summary)" 'Op Name' | xargs)" 'spin spin'
}
