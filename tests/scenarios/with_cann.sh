# The check behind --with-cann, on mock headers.
# shellcheck shell=bash

write_mocks() {
	command -v "${CXX:-c++}" >/dev/null || skip "needs a C++ compiler"
	mkdir -p cann/include ours
	cat >cann/include/acl_rt.h <<-'END'
		#include <stdint.h>
		#define FLAG 0x80000000U
		#define LIMIT 4
		static const int SUCCESS = 0;
		typedef void *Stream;
		typedef enum Kind { KIND_A, KIND_B, KIND_C } Kind;
		typedef enum { MODE_A } Mode;
		typedef struct { int hidden; } Opaque;
		typedef void (*Callback)(Mode mode, void *data);
		typedef struct { uint32_t x; uint16_t y; uint16_t z; Mode mode; char tail[4]; } Pair;
		typedef union { uint32_t blocks; char other[8]; } Value;
		int launch(Stream stream, uint32_t blocks, const Pair *pair, Opaque *opaque);
	END
	cat >ours/abi.h <<-'END'
		#include <stdint.h>
		#define LIMIT (2 + 2)
		typedef int cann_enum;
		enum { SUCCESS, FLAG = 0x80000000, };
		typedef void *Stream;
		typedef enum { KIND_B = 1, KIND_C } Kind;
		typedef cann_enum Mode;
		typedef struct Opaque Opaque;
		typedef void (*Callback)(Mode, void *);
		typedef struct {
			uint32_t x; /* a comment; with a semicolon */
			uint16_t y;
			uint16_t z;
			cann_enum mode;
			char tail[4];
		} Pair;
		typedef union { uint32_t blocks; uint32_t padding[2]; } Value;
		int launch(Stream, uint32_t, const Pair *, Opaque *);
	END
}

check() {
	"$SOURCE/tests/cann/check" cann "${1:-ours/abi.h}"
}

test_headers_that_agree_pass_and_are_counted() {
	write_mocks
	expect_status 0 check
	expect_match out '^ok 3 - 1 functions, 7 types, 6 fields and 5 constants agree$'
	expect_no_match out SKIP
}

test_each_planted_disagreement_is_named() {
	write_mocks
	cp cann/include/acl_rt.h sound.h
	while IFS='|' read -r edit message; do
		sed "$edit" sound.h >cann/include/acl_rt.h
		expect_status 1 check
		expect_match out '^not ok 3'
		expect_match out "$message"
	done <<-'END'
		s/0x80000000U/(int)0x80000000U/|FLAG: value
		s/LIMIT 4/LIMIT 5/|LIMIT: value
		s/KIND_C/KIND_NEW, KIND_C/|KIND_C: value
		s/void \*Stream/int Stream/|Stream: type
		s/enum { MODE_A }/enum : char { MODE_A }/|Mode: type
		s/enum { MODE_A }/int/|Pair.mode: type
		s/struct { int hidden; }/int/|Opaque: not a structure
		s/Mode mode, void/void/|Callback: type
		s/y; uint16_t z/z; uint16_t y/|Pair.y: offset
		s/uint16_t z/int16_t z/|Pair.z: type
		s/uint16_t z/uint16_t renamed/|no member named .z.
		s/other\[8\]/other[12]/|Value: size
		s/char other\[8\]/double other/|Value: alignment
		s/uint32_t blocks, const/uint64_t blocks, const/|launch: signature
		s/const Pair/Pair/|launch: signature
		s/int launch/void launch/|launch: signature
	END
}

test_names_that_the_release_lacks_are_listed() {
	write_mocks
	sed -i '/launch/d; /Opaque/d; s/, KIND_C//' cann/include/acl_rt.h
	expect_status 0 check
	expect_match out '0 functions, 6 types, 6 fields and 4 constants agree'
	expect_equal "$(sed -n 's/.* - \(.*\) # SKIP not in this release$/\1/p' out | xargs)" \
		"constant KIND_C type Opaque function launch"
}

test_packing_must_agree() {
	write_mocks
	sed -i '1a #pragma pack(1)' cann/include/acl_rt.h
	sed -i /Value/d ours/abi.h
	expect_status 1 check
	expect_match out 'Pair: alignment'
	sed -i 's/typedef struct {/typedef struct __attribute__((packed)) {/' ours/abi.h
	expect_status 0 check
}

test_a_declaration_of_unknown_form_is_an_error() {
	write_mocks
	echo 'static const int LATER = 1;' >>ours/abi.h
	expect_status 1 check
	expect_match out 'cannot check this declaration: static const int LATER'
}

test_every_entry_point_of_ours_gets_a_verdict() {
	write_mocks
	echo 'int aclInit(const char *path);' >cann/include/acl_rt.h
	expect_status 0 check "$SOURCE/src/cann/abi.h"
	expect_match out '^ok 3 - 1 functions'
	expect_equal "$(($(grep -c ' - function .* SKIP' out) + 1))" \
		"$(cat "$SOURCE"/src/cann/*_points.def | grep -Ec '^(ENTRY|PROCEDURE)\(')"
}

test_headers_that_prove_nothing_fail() {
	write_mocks
	: >cann/include/acl_rt.h
	expect_status 1 check
	expect_match out 'cannot find any of our names'
	rm cann/include/acl_rt.h
	expect_status 1 check
	expect_match out "cannot find CANN's headers"
}

test_configure_refuses_a_folder_without_headers() {
	mkdir empty
	# Configure does not run beside a build in the source tree.
	[ ! -e "$SOURCE/config.status" ] || skip "the build is in the source tree"
	expect_status 1 "$SOURCE/configure" --with-cann=empty
	expect_match err "neither acl_rt.h nor rt.h is under 'empty'"
}

test_aclnn_is_proved_when_its_headers_are_there() {
	write_mocks
	mkdir cann/include/aclnn
	cat >cann/include/aclnn/acl_meta.h <<-'END'
		#include <cstdint>
		typedef int32_t aclnnStatus;
		typedef struct aclTensor aclTensor;
		aclnnStatus aclSetRawTensorAddr(aclTensor *tensor, void *addr);
		aclnnStatus aclGetRawTensorAddr(const aclTensor *tensor, void **addr);
	END
	expect_status 0 "$SOURCE/tests/cann/check" cann
	expect_match out '^ok 3 - 2 functions, 2 types'
	expect_match out 'operators/main.c compiles # SKIP'
	sed -i 's/void \*/const &/' cann/include/aclnn/acl_meta.h
	expect_status 1 "$SOURCE/tests/cann/check" cann
	expect_match out 'aclSetRawTensorAddr: signature'
	expect_match out 'aclGetRawTensorAddr: signature'
}
