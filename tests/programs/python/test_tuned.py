"""Tests of a kernel that a toy autotuner picks from the objects in candidates/, as Triton's does."""
import glob
import os
from ctypes import byref, c_float, c_size_t, c_uint64

import pytest
from binding import call, download, obtain, stream, upload


def launch(function, total, length):
    call("aclrtLaunchKernelWithHostArgs", function, 1, stream, None,
         (c_uint64 * 2)(total.value, length), c_size_t(16), None, c_size_t(0))


def time_of(function, length):
    start, stop = obtain("aclrtCreateEvent"), obtain("aclrtCreateEvent")
    scratch, elapsed = upload((c_uint64 * 1)()), c_float()
    call("aclrtRecordEvent", start, stream)
    launch(function, scratch, length)
    call("aclrtRecordEvent", stop, stream)
    call("aclrtSynchronizeEvent", stop)
    call("aclrtEventElapsedTime", byref(elapsed), start, stop)
    return elapsed.value


@pytest.fixture(scope="session")
def candidates():
    binaries = [obtain("aclrtBinaryLoadFromFile", os.fsencode(path), None)
                for path in sorted(glob.glob("candidates/*.o"))]
    functions = [obtain("aclrtBinaryGetFunction", binary, b"count_up") for binary in binaries]
    time_of(functions[0], 0)
    return functions


@pytest.mark.parametrize("length", [64, 4096], ids=["short", "<long> & slow"])
def test_count(candidates, length):
    best = min(candidates, key=lambda function: time_of(function, length))
    total = upload((c_uint64 * 1)())
    for _ in range(3):
        launch(best, total, length)
    assert download((c_uint64 * 1)(), total)[0] == 3 * length


@pytest.mark.xfail(strict=True)
def test_that_fails(candidates):
    launch(candidates[0], upload((c_uint64 * 1)()), 1)
    raise AssertionError


def test_without_kernels():
    assert stream
