# The gallery: each bug is reported as its program's head comment says, and each twin is clean.
# shellcheck shell=bash source=shim.bash disable=SC2016 # The dollars in filters are jq's.
. "$SOURCE/tests/scenarios/shim.bash"

programs() {
	basename -s .c "$SOURCE"/examples/gallery/*.c
}

# The lines "Finds: CHECK KIND KEY=VALUE...", without their first word.
promises() {
	sed -n 's/^ \* Finds: //p' "$SOURCE/examples/gallery/$1.c"
}

# The line "Options: ...", for both the bug and its twin.
read_options() {
	read -ra options <<<"$(sed -n 's/^ \* Options: //p' "$SOURCE/examples/gallery/$1.c")"
}

# as_json KIND KEY=VALUE...: the members that a finding must have.
as_json() {
	jq -nc --arg kind "$1" '{kind: $kind, severity: "error"} + ([$ARGS.positional[] | split("=") |
		{key: (.[0] | sub("^size$"; "buffer_bytes")), value: (.[1] | tonumber? // .)}] | from_entries)' \
		--args "${@:2}"
}

test_there_are_enough_and_each_says_what_it_shows() {
	local name
	for name in $(programs); do
		[ -n "$(promises "$name")" ] || fail "$name.c promises no finding"
	done
	[ "$(programs | wc -l)" -ge 30 ] || fail "only $(programs | wc -l) programs"
}

test_each_bug_is_reported_and_nothing_else() {
	local name words wanted
	for name in $(programs); do
		read_options "$name"
		wanted=$(promises "$name" | while read -ra words; do as_json "${words[@]:1}"; done | jq -sc .)
		expect_status "$(jq 'if any(.severity == "error") then 1 else 0 end' <<<"$wanted")" \
			npuinject check --sim -o "$name" --checks "$(promises "$name" | cut -d' ' -f1 | paste -sd,)" \
			"${options[@]}" "$BUILD/gallery/$name"
		npuinject report "$name" --format json | jq '[.findings[] | select(.kind != "device-error")]' >"$name.json"
		expect_json "$name.json" '. as $found | length == ($wanted | length) and
			all($wanted[]; . as $one | any($found[]; . + $one == .))' --argjson wanted "$wanted"
	done
}

test_each_twin_is_clean_under_all_checks() {
	local name
	for name in $(programs); do
		read_options "$name"
		run check --checks all --strict "${options[@]}" "$BUILD/gallery/$name" fixed
		expect_json report.json '.findings == [] and .launches > 0'
	done
}
