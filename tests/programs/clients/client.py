"""Launches through ctypes: by hand, or in a compiled library, as TileLang does."""
import ctypes
import os
import sys


def by_hand():
    acl = ctypes.CDLL("libascendcl.so")
    stream, total, binary, function = (ctypes.c_void_p() for _ in range(4))
    size, result = ctypes.c_size_t, ctypes.c_uint64()
    ref = ctypes.byref

    def call(name, *arguments):
        code = getattr(acl, name)(*arguments)
        if code:
            sys.exit(f"{name} gave {code}")

    call("aclInit", None)
    call("aclrtSetDevice", 0)
    call("aclrtCreateStream", ref(stream))
    call("aclrtMalloc", ref(total), size(64), 0)
    call("aclrtMemset", total, size(64), 0, size(64))
    call("aclrtBinaryLoadFromFile", os.environb[b"TEST_KERNELS"], None, ref(binary))
    call("aclrtBinaryGetFunction", binary, b"add_42", ref(function))
    for amount in 1, 2, 3:
        block = (ctypes.c_uint64 * 2)(total.value, amount)
        call("aclrtLaunchKernelWithHostArgs",
             function, 5, stream, None, block, size(16), None, size(0))
    call("aclrtSynchronizeStream", stream)
    call("aclrtMemcpy", ref(result), size(8), total, size(8), 2)
    print(result.value)


if len(sys.argv) > 1:
    getattr(ctypes.CDLL(sys.argv[1]), sys.argv[2])()
else:
    by_hand()
