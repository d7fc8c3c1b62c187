# The docs, the manual pages and the completion stay in step with the command.
# shellcheck shell=bash disable=SC2016 # The backticks are Markdown's.

PAGES=("$SOURCE"/{README.md,docs/*.md,examples/template/README.md})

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
		expect_match "$pages/$(basename "$program" .guest).1" '^\.SH SYNOPSIS'
	done
}

test_the_reference_has_each_flag_under_its_command() {
	local command flag
	for command in $(commands); do
		awk -v command="$command" '/^## / { on = $0 ~ " " command "(,| |$)" } on' \
			"$SOURCE/docs/commands.md" >section
		expect_match <(flags_of "$command") .
		for flag in $(flags_of "$command"); do
			grep -Eq -- "[\` ]${flag}[\`[ ]" section || fail "commands.md lacks $command $flag"
		done
	done
}

# The flags of each command line, up to its program or its end; and any that is named alone.
test_the_flags_in_the_docs_exist() {
	local command flag
	for command in $(commands); do
		flags_of "$command" | sed "s/^/$command /"
	done >known
	grep -Eho "npuinject ($(commands | paste -sd'|')) [^\`#|]*" "${PAGES[@]}" |
		awk '{ for (i = 3; i <= NF && $i !~ /^(\.\/|python|pytest|torchrun)/; i++)
			if (match($i, /^--[a-z-]+/)) print $2, substr($i, 1, RLENGTH) }' >used
	expect_match used '^time --cache$'
	expect_equal "$(grep -vxFf known used)" ""

	# The other pages name flags of other tools.
	{ cut -d' ' -f2 known && npuinject-cc --help && echo --help --with-cann; } | grep -Eo -- '--[a-z-]+' >known_flags
	grep -Eho --exclude={msprof,vendor-tools,dynolog}.md '`--[a-z-]+' "${PAGES[@]}" | tr -d '`' >named
	expect_equal "$(grep -vxFf known_flags named)" ""
}

# anchors_of PAGE: as GitHub makes them of headings.
anchors_of() {
	sed -En '/^```/,/^```/d; s/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

links_of() {
	grep -Eo '\]\([^)]+\)' "$1" | sed -E 's/^..(.*).$/\1/; /^https?:/d'
}

test_links_and_anchors_resolve() {
	local page link target
	for page in "${PAGES[@]}"; do
		for link in $(links_of "$page"); do
			target=${page%/*}/${link%%#*}
			[[ $link != \#* ]] || target=$page
			[ -e "$target" ] || fail "$page: there is no $link"
			[[ $link != *#* ]] || grep -qxF "${link#*#}" <(anchors_of "$target") ||
				fail "$page: no heading for $link"
		done
	done
}

test_the_readme_leads_to_every_page() {
	local page
	for page in "$SOURCE"/docs/*.md; do
		expect_match "$SOURCE/README.md" "\\(docs/${page##*/}[#)]"
	done
}

# Lines without their numbers and their padding. Stacks vary with the compiler.
wording() {
	sed -E '/^ *(\.\.\.|#[0-9].*)?$/d; s/0x[0-9a-f]+|[0-9][0-9.]*/N/g; s/ +/ /g'
}

test_the_output_shown_is_what_is_printed() {
	local page line words shown=0
	ln -s "$BUILD/examples/vector_add/vector_add" "$BUILD/gallery/last_tile" .
	for page in "${PAGES[@]}"; do
		while IFS=: read -r line words; do
			read -ra words <<<"${words#\$ }"
			"${words[@]}" 2>&1 </dev/null | wording >printed || true
			sed -n "$((line + 1)),\$ { /^\`\`\`/q; p }" "$page" | wording >wanted
			expect_equal "$(grep -vxFf printed wanted)" ""
			shown=$((shown + 1))
		done < <(grep -En '^\$ npuinject (time|check) --sim ' "$page")
	done
	[ "$shown" -ge 4 ] || fail "only $shown examples were found"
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
