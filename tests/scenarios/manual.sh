# The manual pages, the completion and the reference stay in step with --help.
# shellcheck shell=bash

commands() {
	npuinject --help | sed -En 's/^  ([a-z-]+)  .*/\1/p'
}

flags_of() {
	npuinject "$1" --help | sed -En 's/^ {2,6}(-., )?(--[a-z-]+).*/\2/p'
}

# offers WORD...: what bash offers for the last word.
offers() {
	local COMP_WORDS=(npuinject "$@") COMP_CWORD=$# COMPREPLY
	# shellcheck source=/dev/null
	. "$PREFIX/share/bash-completion/completions/npuinject"
	_npuinject npuinject
	echo "${COMPREPLY[*]}"
}

test_each_command_has_a_page_with_all_its_flags() {
	local pages=$PREFIX/share/man/man1 command flag program
	[ -d "$pages" ] || skip "the pages need help2man, and a build for this machine"
	for command in $(commands); do
		expect_match "$pages/npuinject.1" "^\\.BR npuinject-$command "
		sed 's/\\-/-/g' "$pages/npuinject-$command.1" >page
		expect_match page "^npuinject-$command - [a-z]"
		for flag in $(flags_of "$command"); do
			expect_match page "\\\\fB$flag(\\\\f|\\[)"
		done
	done
	for program in "$PREFIX"/bin/*; do
		expect_match "$pages/${program##*/}.1" '^\.SH SYNOPSIS'
	done
}

test_the_docs_name_every_flag() {
	local command flag
	for command in $(commands); do
		for flag in $(flags_of "$command"); do
			grep -Eq -- "$flag([^a-z-]|$)" "$SOURCE"/docs/*.md || fail "no doc has $command $flag"
		done
	done
}

test_completion_offers_commands_flags_and_choices() {
	expect_equal "$(offers c)" "check ctl compare"
	expect_equal "$(offers time --cle)" "--clear-method"
	expect_equal "$(offers time --sim --cache '')" "keep clear both"
	expect_equal "$(offers time --cache = c)" "clear"
	expect_equal "$(offers report run --format js)" "json"
	expect_equal "$(offers compare -)" "$(flags_of compare | xargs) --help"
}

test_completion_leaves_files_and_the_programs_flags_to_bash() {
	expect_equal "$(offers time -o '')" ""
	expect_equal "$(offers time -o run --ca)" "--cache"
	expect_equal "$(offers time --cache = keep --ov)" "--overwrite"
	expect_equal "$(offers time -o run ./app --ca)" ""
	expect_equal "$(offers time -- --ca)" ""
	expect_equal "$(offers nonsense --ca)" ""
}
