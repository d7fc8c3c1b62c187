"""The runtime and the operators through ctypes."""
import ctypes
from ctypes import byref, c_size_t, c_void_p

HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2

# Its handle also reaches the libraries that it needs.
library = ctypes.CDLL("libopapi.so")


def call(name, *arguments):
    code = getattr(library, name)(*arguments)
    if code:
        raise RuntimeError(f"{name} gave {code}")


def create(name, *arguments):
    """For the functions that return what they make."""
    function = getattr(library, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def obtain(name, *arguments):
    """For those that put it in their last parameter."""
    result = c_void_p()
    call(name, *arguments, byref(result))
    return result


def upload(array):
    memory, size = c_void_p(), c_size_t(ctypes.sizeof(array))
    call("aclrtMalloc", byref(memory), size, 0)
    call("aclrtMemcpy", memory, size, array, size, HOST_TO_DEVICE)
    return memory


def download(array, memory):
    size = c_size_t(ctypes.sizeof(array))
    call("aclrtSynchronizeStream", stream)
    call("aclrtMemcpy", array, size, memory, size, DEVICE_TO_HOST)
    return array


call("aclrtSetDevice", 0)
stream = obtain("aclrtCreateStream")
