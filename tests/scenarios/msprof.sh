# report and compare on msprof's tables: small ones written here, and real ones where there are any.
# shellcheck shell=bash disable=SC2016 # jq has variables of its own.

unset COLUMNS
real=$SOURCE/../shared/data/msprof

# op_summary [ADD_US]
op_summary() {
	cat <<-END
		Device_id,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Block Dim,Input Shapes,Input Data Types
		0,N/A,N/A,PLACE_HOLDER_SQE,1713390712311990.125	,0.021,0,N/A,N/A
		0,aclnnAdd_Add,Add,AI_VECTOR_CORE,1713390712311991.828	,${1:-18.542},8,"""8,2048;8,2048""",FLOAT16;FLOAT16
		0,矩阵乘,MatMul,AI_CORE,1713390712312991.828	,1234.500,20,"""64,64""",FLOAT
		0,矩阵乘,MatMul,AI_CORE,1713390712322991.828	,1236.500,20,"""64,64""",FLOAT
	END
}

# expect_rows PATH FILTER
expect_rows() {
	expect_status 0 npuinject report "$1" --format json
	expect_json out "$2"
}

expect_usual_rows() {
	expect_rows "$1" '.mode == "msprof" and .launches == 3 and .calls == null and
		[.kernels[] | [.name, .op, .shapes, .types, .blocks, .launches, .median_us]] ==
		[["aclnnAdd_Add", "Add", "8,2048;8,2048", "float16;float16", 8, 1, 18.542],
		 ["矩阵乘", "MatMul", "64,64", "float", 20, 2, 1235.5]]'
}

# resave DELIMITER PYTHON: as a spreadsheet would. The expression makes a new row of `row`.
resave() {
	python3 -c 'import csv, re, sys
out = csv.writer(sys.stdout, delimiter=sys.argv[1])
for row in csv.reader(sys.stdin):
    out.writerow(eval(sys.argv[2]))' "$@"
}

test_a_table_saved_again_reads_the_same() {
	local commas='[c.replace(".", ",") for c in row]' grouped='s/123\([46]\),5/1.23\1,5/'
	op_summary >plain.csv
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.csv; } >windows.csv
	tr '\n' '\r' <plain.csv >mac.csv
	iconv -f UTF-8 -t UTF-16 plain.csv >utf16.csv
	iconv -f UTF-8 -t UTF-16BE plain.csv >utf16be.csv
	iconv -f UTF-8 -t GBK plain.csv >gbk.csv
	resave $'\t' 'row[::-1]' <plain.csv >tabs-reversed.csv
	resave ';' "$commas" <plain.csv >semicolons.csv
	resave , "$commas" <plain.csv >quoted-commas.csv
	resave ';' '[c if "\t" in c else c.replace(".", ",") for c in row]' <plain.csv >start-as-text.csv
	sed '1s/(/（/g; 1s/)/）/g' plain.csv >wide-brackets.csv
	sed "$grouped" semicolons.csv >grouped.csv
	{ printf 'Profile of "x, y\n\n' && sed 'a,,,,' plain.csv; } >title-and-gaps.csv
	sed '1s/.*/\U&/; 1s/(/ (/g' plain.csv >upper.csv
	sed '1s/Duration(us)/Duration(ms)/; s/,18.542/,0.018542/; s/,123\([46]\)\.5/,1.23\15/' \
		plain.csv >milliseconds.csv
	{ cat plain.csv && echo ',Total,,,,2489.563,,,'; } >footer.csv
	for file in *.csv; do
		expect_usual_rows "$file"
	done
}

test_what_cannot_be_read_safely_is_named() {
	while IFS='|' read -r edit message; do
		op_summary | sed "$edit" >bad.csv
		expect_status 2 npuinject report bad.csv
		expect_match err "cannot read bad.csv: .*$message"
	done <<-'END'
		s/18.542/18,542/|line 3 has 10 cells, but the header has 9
		$s/6.500.*//|line 5 has 6 cells
		$s/64""",FLOAT//|ends inside quotes
		s/18.542/fast/|line 3: 'fast' is not a number
		s/1236.500/"1236,5"/|line 5: '1236,5' is not a number with a decimal point
		s/18.542/1e300/|not a possible time
		s/,8,"/,-8,"/|not a possible count
		1s/Duration(us)/Duration/|'Task Duration' has no unit
		1s/Block Dim/Name/|'Name' repeats
		1d|no header has
		d|it is empty
		1s/^/PK\x03\x04/|workbook
	END
	printf 'Name;Duration(us)\nadd;1,234\n' >bad.csv
	expect_status 2 npuinject report bad.csv
	expect_match err "line 2: the comma in '1,234' may mark decimals or thousands"
	printf 'Name;Duration(us);mac_ratio\nadd;1,234;0,106\n' >good.csv
	expect_rows good.csv '.kernels[0].median_us == 1.234'
}

test_each_kind_of_table() {
	printf '%s\n' 'Device_id,kernel_name,kernel_type,stream_id,task_id,task_time(us),task_start(us)' \
		'0,N/A,EVENT_RECORD,1,0,0.02,1.5' '0,add,AI_CORE,1,1,2.5,2.5' '0,add,AI_CORE,1,2,N/A,9' >a.csv
	expect_rows a.csv '[.kernels[] | [.name, .launches, .samples, .median_us, .blocks]] ==
		[["add", 2, 1, 2.5, null]] and (.warnings[0] | test("no time: 1"))'
	printf '%s\n' 'Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Num' \
		'add,Add,AI_CORE,1.5,2.5,4' >a.csv
	expect_rows a.csv '.mode == "msprof" and (.kernels[0] | .op == "Add" and .blocks == 4)'
	printf '%s\n' 'Op Name,Op Type,Task Duration(us),Block Dim,Current Freq,Rated Freq,' \
		'add,vector,2.500000,4,800,1800,' >a.csv
	expect_rows a.csv '.mode == "msprof-op" and .kernels[0].op == "add" and
		(.warnings[0] | test("800 of its 1800 MHz"))'
	printf '%s\n' 'Device_id,OP Type,Core Type,Count,Total Time(us),Min Time(us),Max Time(us)' \
		'0,Cast,AI_CORE,100,200,1,3' '1,Cast,AI_CORE,300,1000,2,5' '0,Cast,AI_CPU,2,500,240,260' >a.csv
	expect_rows a.csv '[.kernels[] | [.variant, .launches, .median_us, .mean_us, .run_steady_us]] |
		sort == [["AI_CORE", 400, null, 3, [3]], ["AI_CPU", 2, null, 250, [250]]]'
	mv out a.json
	sed s/,1000,/,2000,/ a.csv >b.csv
	expect_status 1 npuinject compare a.json b.csv
	op_summary >c.csv
	expect_status 3 npuinject compare a.csv c.csv
	expect_match out 'mode differs'
}

test_folders() {
	local output=PROF_1/mindstudio_profiler_output launch
	mkdir -p $output PROF_2/device_0 runs
	op_summary 99 >$output/op_summary_20250101000000.csv
	op_summary >$output/op_summary_20250101000001.csv
	echo 'not read' | tee $output/{op_statistic_1.csv,api_statistic_1.csv} >$output/msprof_1.json
	expect_usual_rows PROF_1
	cp -r $output renamed
	expect_usual_rows renamed
	expect_status 2 npuinject report PROF_2
	expect_match err 'msprof --export=on'

	cp -r PROF_1 runs
	op_summary 20 >runs/second.csv
	expect_rows runs '.runs == 2 and .kernels[0].run_medians_us == [18.542, 20]'

	for launch in add/0:2 add/1:4 mul/0:9; do
		mkdir -p "OPPROF_1/device0/${launch%:*}"
		printf 'Op Name,Op Type,Task Duration(us),\n%s,vector,%s,\n' "${launch%/*}" "${launch#*:}" \
			>"OPPROF_1/device0/${launch%:*}/OpBasicInfo_20250101000000.csv"
	done
	expect_rows OPPROF_1 '.runs == 1 and [.kernels[] | [.name, .median_us]] == [["add", 3], ["mul", 9]]'
}

test_gathered_tables_are_never_pooled() {
	mkdir -p runs/day sliced
	op_summary | tee runs/day/op_summary_{1,2}.csv sliced/op_summary_slice_{0,1}.csv >/dev/null
	expect_rows runs/day '.runs == 2'
	echo 'not read' | tee {runs/day,sliced}/op_statistic_1.csv >/dev/null
	for folder in runs/day runs/day/ runs; do
		expect_status 2 npuinject report $folder
		expect_match err 'op_summary_1.csv and 1 more like it may be of one run or of several'
	done
	expect_rows sliced '.runs == 1 and .launches == 6'
}

test_real_tables_give_their_known_values() {
	local file name rows median note checked=0
	[ -d "$real" ] || skip "there are no real tables in $real"
	while IFS=$'\t' read -r file name rows median note; do
		expect_status 0 npuinject report "$real/$file" --format json
		[[ $note =~ mean\ ([0-9.]+)\ us\;\ (.*) ]] || true
		# A name may have a row for each of its shapes, and their medians lie around its own.
		expect_json out '[.kernels[] | select((.symbol // "N/A") == $name and
				($core == "" or .variant == $core))] |
			(map(.launches) | add // 0) == $rows and (length == 0 or
			(map(.median_us // .mean_us) |
				(0.0011 + $us * 1e-7) as $slack | min - $slack <= $us and $us <= max + $slack))' \
			--arg name "$name" --argjson rows "$rows" --arg core "${BASH_REMATCH[2]:-}" \
			--argjson us "${BASH_REMATCH[1]:-${median/NA/0}}"
		checked=$((checked + 1))
	done < <(tail -n +2 "$real/EXPECTED.tsv")
	[ "$checked" -gt 30 ]
}

test_real_repeats_pass_and_a_real_change_is_caught() {
	[ -d "$real" ] || skip "there are no real tables in $real"
	for first in "$real"/*_aa1.csv; do
		expect_status 0 npuinject compare "$first" "${first/%1.csv/2.csv}" --fail-on slower,unsure,faster
	done
	expect_status 1 npuinject compare "$real"/op_summary_910b4_concat_{after_aa1,before}.csv
	expect_match out '^ConcatCustom .* slower$'
	expect_match out '^    beyond the noise and 5%; blocks 9 -> 40$'
}
