# npuinject inspect
# shellcheck shell=bash

make_object() {
	"$BUILD/tests/programs/make_object" "$@"
}

write_sample() {
	make_object k.o -m 0x940000 -f 3 -t 4 -s 100 -r 2 -r 3 -r 7 -r 999 mm_12_mix_aic \
		-t 4 -s 28 mm_12_mix_aiv -t 3 -e 5 -p 8 -p 4 add_1 -x unkeyed_2
}

test_json_has_each_kernel_once() {
	write_sample
	expect_status 0 npuinject inspect k.o --format json
	expect_json out '[.kernels[] | [.name, .tiling_key, .core_type, .code_bytes]] ==
		[["mm_12", 12, "mix", 128], ["add_1", 5, "vector", 64], ["unkeyed_2", null, null, 64]]'
	expect_json out '[.kernels[].roles] == ["input,output,tiling,999", null, null]'
	expect_json out '.kernels[1] | .parameters == 2 and .parameter_bytes == 12'
	expect_json out '.architecture == "dav-c220-cube" and .needs == ["printf", "ffts-address"]'
	expect_json out ".loadable and .problems == [] and .bytes == $(stat -c %s k.o)"
}

test_text_shows_the_same() {
	write_sample
	expect_status 0 npuinject inspect k.o
	expect_match out "^k.o: 3 kernels for dav-c220-cube, [0-9]+ bytes, hash \
$(npuinject inspect k.o --format json | jq -r .hash)\$"
	expect_match out '^mm_12 +12 +mix +128 B .* input,output,tiling,999$'
	expect_match out 'Needs from the runtime: printf, ffts-address$'
}

test_the_hash_follows_the_bytes() {
	make_object a.o one
	make_object b.o one
	make_object c.o two
	for object in a b c; do
		npuinject inspect $object.o --format json
	done | jq -s 'map(.hash)' >hashes
	expect_json hashes '.[0] == .[1] and .[0] != .[2] and (.[0] | test("^[0-9a-f]{16}$"))'
}

test_the_largest_key_and_an_unknown_chip_are_shown_as_they_are() {
	make_object k.o -m 0x123456 k_18446744073709551615
	expect_status 0 npuinject inspect k.o --format json
	expect_match out '"tiling_key": ?18446744073709551615,'
	expect_json out '.architecture == null and .elf_flags == 1193046'
	expect_status 0 npuinject inspect k.o
	expect_match out 'for ELF machine 0x1029 with flags 0x123456'
	expect_match out ' 18446744073709551615 '
}

test_an_object_with_no_kernel_says_so() {
	echo 'int helper(void) { return 1; }' >k.c
	npuinject-cc --arch sim k.c -o k.o
	expect_status 0 npuinject inspect k.o
	expect_match out '^k.o: 0 kernels for (x86_64|aarch64) \(host code\)'
	expect_status 0 npuinject inspect k.o --format json
	expect_json out '.kernels == []'
}

test_names_stay_text() {
	local name=$'a"\\\n\e[31m\xff'
	make_object k.o "$name" "$name"
	expect_status 0 npuinject inspect k.o --format json
	expect_json out '.kernels[0].name == "a\"\\\n\u001b[31m\\xff"'
	expect_status 0 npuinject inspect k.o
	expect_no_match out $'\e'
	expect_match out '^- a symbol repeats .*\\n\\x1b\[31m\\xff$'
}

test_a_faulty_object_gives_its_kernels_and_its_problems() {
	local repeats
	mapfile -t repeats < <(yes twice | head -n 20)
	make_object k.o good "${repeats[@]}"
	expect_status 0 npuinject inspect k.o --format json
	expect_json out '[.kernels[].name] == ["good", "twice"] and .loadable == false'
	expect_json out '(.problems | length) == 17 and .problems[16] == "and 3 more"'
	expect_status 0 npuinject inspect k.o
	expect_match out 'not fit to load'
}

test_what_cannot_be_read_is_refused_in_one_line() {
	write_sample
	head -c -1 k.o >cut.o
	: >empty.o
	truncate -s 1025M huge.o
	mkfifo pipe
	while IFS='|' read -r file message; do
		expect_status 2 npuinject inspect "$file"
		expect_match err "^npuinject: cannot read $file.*$message"
		expect_equal "$(cat out err | wc -l)" 1
	done <<-END
		gone.o|No such file
		.|not a regular file
		pipe|not a regular file
		empty.o|not an ELF file
		cut.o|cut short
		huge.o|limit of 1024 MiB
	END
}

test_host_programs_and_libraries_are_refused() {
	local flags
	echo 'int puts(const char *); int main(void) { return puts(""); }' >host.c
	for flags in '-fPIE -pie' -no-pie -c '-fPIC -shared'; do
		# shellcheck disable=SC2086 # Both may be several words.
		${CC:-cc} $flags host.c -o host
		expect_status 2 npuinject inspect host
		expect_match err 'neither for an Ascend device nor built by npuinject-cc'
	done
}
