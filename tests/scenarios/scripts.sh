# What scripts/demo, scripts/test and CI are made of. Package managers are mocks.
# shellcheck shell=bash

# mock NAME SCRIPT: a program that also adds its command line to the file `calls`.
mock() {
	mkdir -p bin
	printf '#!/bin/bash\necho "%s $*" >>calls\n%s\n' "$1" "$2" >"bin/$1"
	chmod +x "bin/$1"
}

# A Debian that has the gcc program and the libelf-dev package, and whose user has the given id.
# shellcheck disable=SC2016 # The mocks expand these.
mock_debian() {
	mock id "echo $1"
	mock gcc ''
	mock apt-get ''
	mock dpkg-query 'case $4 in
		libelf-dev) echo install ok installed ;;
		check) echo unknown ok not-installed ;;
		*) exit 1 ;;
		esac'
	ln -s "$(command -v env)" bin/env
}

# Only the mocks are on its PATH.
need_packages() {
	# shellcheck disable=SC2016 # The inner shell expands these.
	env PATH="$PWD/bin" "$BASH" -c '. "$0"; need_packages "$@"' \
		"$SOURCE/scripts/lib/packages.bash" "$@"
}

test_only_missing_packages_are_named_and_installed() {
	mock_debian 0
	expect_status 0 need_packages gcc libelf-dev
	expect_no_match calls apt-get
	expect_status 0 need_packages gcc jq libelf-dev check
	expect_match err 'missing packages: jq check$'
	expect_match calls '^apt-get .*install --no-install-recommends jq check$'
	mock apt-get 'exit 100'
	expect_status 1 need_packages jq
	expect_match err 'Could not install: jq'
}

test_a_user_installs_through_sudo_or_is_told_how() {
	mock_debian 1000
	expect_status 1 need_packages jq
	expect_match err 'As root, run: apt-get install jq$'
	expect_no_match calls apt-get
	mock sudo ''
	expect_status 0 need_packages jq
	expect_match calls '^sudo .*apt-get .*install .* jq$'
}

test_a_dnf_system_is_told_its_own_names() {
	mock dnf ''
	# shellcheck disable=SC2016 # The mock expands it.
	mock rpm '[ "$3" = elfutils-libelf-devel ]'
	expect_status 1 need_packages libelf-dev g++ libunwind-dev
	expect_match err 'dnf install gcc-c\+\+ libunwind-devel$'
	expect_no_match calls '^dnf'
	expect_status 0 need_packages libelf-dev
}

test_totals_count_what_crashed_or_never_ran() {
	# shellcheck source=../../scripts/lib/results.bash
	. "$SOURCE/scripts/lib/results.bash"
	printf ':test-result: %s\n' PASS PASS >good.trs
	printf ':test-result: %s\n' PASS SKIP >skips.trs
	printf ':test-result: %s\n' PASS FAIL ERROR >crash.trs
	while IFS='|' read -r arguments status totals; do
		read -ra arguments <<<"$arguments"
		expect_status "$status" summarize "${arguments[@]}"
		expect_equal "$(tail -n 1 out)" "$totals"
	done <<-END
		0 good.trs|0|2 passed, 0 failed
		0 good.trs skips.trs|0|3 passed, 0 failed, 1 skipped
		2 good.trs crash.trs|1|3 passed, 2 failed
		2 good.trs unbuilt.trs unbuilt_too.trs|1|2 passed, 2 failed
		2 good.trs|1|2 passed, 1 failed
		0|1|0 passed, 1 failed
	END
}

test_includes_must_follow_the_table() {
	mkdir -p src/{base,core,object,modes,new} hooks
	touch src/base/log.h src/object/{naming,object}.h src/modes/time.h hooks/table.h
	printf '#include %s\n' '<stdio.h>' '"base/log.h"' '"object/naming.h"' >src/core/a.c
	printf '#include %s\n' '"table.h"' '"modes/time.h"' '"base/log.h"' >hooks/a.c
	expect_status 0 "$SOURCE/scripts/check-includes" .
	while IFS='|' read -r file include message; do
		echo "#include $include" >"$file"
		expect_status 1 "$SOURCE/scripts/check-includes" .
		expect_match err "^$file:1: $message"
		rm "$file"
	done <<-END
		src/core/b.c|"object/object.h"|src/core may not use src/object/object.h
		src/core/b.h|<modes/time.h>|src/core may not use src/modes/time.h
		src/base/b.c|"../modes/time.h"|src/base may not use src/modes/time.h
		src/modes/b.c|"hooks/table.h"|src/modes may not use hooks/table.h
		src/new/b.c|<stdio.h>|src/new is not in the table
	END
}
