# The examples on the simulator, without the shim.
# shellcheck shell=bash

test_vector_add_gives_the_sum_on_each_series() {
	local total
	total=$(awk 'BEGIN { for (i = 0; i < 2^20; i++) t += i % 1009 + 30 * (i % 7 + 1); printf "%.0f", t }')
	for soc in Ascend910B1 Ascend310P3 Ascend950PR_9579; do
		NPUSIM_SOC=$soc expect_status 0 "$BUILD/examples/vector_add/vector_add"
		expect_equal "$(cat out err)" \
			"vector_add: 1048576 elements are right after 30 launches; they add up to $total"
	done
}

test_pipeline_gives_the_same_bytes_each_time() {
	for seed in 1 2 3; do
		NPUSIM_NOISE=50 NPUSIM_SEED=$seed expect_status 0 "$BUILD/examples/pipeline/pipeline"
		expect_equal "$(cat out err)" "pipeline: 12 batches are right; they add up to 68899518"
	done
}

test_operators_gives_the_sums_on_each_series() {
	local wanted
	wanted=$(for shape in "1 4096" "8 2048" "64 1024" "100 77"; do
		awk '{ for (i = 0; i < $1 * $2; i++) t += i % 101 * (i % 7 - 2) + 2 * (i % 3)
			printf "operators: %d x %d is right; it adds up to %d\n", $1, $2, t }' <<<"$shape"
	done)
	for soc in Ascend910B1 Ascend310P3 Ascend950PR_9579; do
		NPUSIM_SOC=$soc expect_status 0 "$BUILD/examples/operators/operators"
		expect_equal "$(cat out err)" "$wanted"
	done
	NPUSIM_FAIL=aclrtLaunchKernelWithHostArgs:2 expect_status 1 "$BUILD/examples/operators/operators"
	expect_match err "error 361001 from aclnnAdd"
}

test_a_wrong_kernel_is_noticed() {
	while read -r name edit message; do
		cp -r "$BUILD/examples/$name" .
		sed "$edit" "$SOURCE/examples/$name/kernels.c" >wrong.c
		npuinject-cc --arch sim -I "$SOURCE/examples/$name" wrong.c -o "$name/kernels.o"
		expect_status 1 "$name/$name"
		expect_match err "$message"
	done <<-'END'
		vector_add s/+=\x20addend/-=addend/ element 0 is -30, not 30
		pipeline /npu_flush/d batch 0 adds up to
	END
}

test_a_missing_kernel_object_is_named() {
	cp -r "$BUILD/examples/vector_add" .
	rm vector_add/kernels.o
	expect_status 1 vector_add/vector_add
	expect_match err "cannot read $PWD/vector_add/kernels.o"
}

test_their_kernels_have_the_right_types_for_a_device() {
	mkdir tools
	cp "$SOURCE/tests/kernels/bisheng" tools/bisheng
	cp "$SOURCE/tests/kernels/bisheng" tools/ld.lld
	for arch in dav-c220-vec dav-m200 dav-c310-vec; do
		for name in vector_add pipeline; do
			PATH=$PWD/tools:$PATH MAKEFLAGS='' make -sB -f "$SOURCE/examples/$name/Makefile" \
				ARCH=$arch kernels.o
			expect_equal "$(cat kernels.o)" $arch
		done
	done
}
