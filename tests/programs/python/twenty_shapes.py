"""What clients/operators.c does."""
from ctypes import byref, c_int32, c_int64, c_uint64

from binding import call, create, download, obtain, stream, upload

LENGTH, INT32, ND = 5040, 3, 2
TOTALS, ONES, SUM = range(3)

cells = (c_int32 * (3 * LENGTH))(*[0] * LENGTH, *[1] * 2 * LENGTH)
pool = upload(cells)


def view(slot, *dims):
    return create("aclCreateTensor", (c_int64 * len(dims))(*dims), c_uint64(len(dims)), INT32, None,
                  c_int64(slot * LENGTH), ND, byref(c_int64(len(cells))), c_uint64(1), pool)


def run(name, *arguments):
    workspace = c_uint64()
    executor = obtain(f"{name}GetWorkspaceSize", *arguments, byref(workspace))
    call(name, None, workspace, executor, stream)


alpha = create("aclCreateScalar", byref(c_int32(1)), INT32)
for rows in [rows for rows in range(1, LENGTH) if LENGTH % rows == 0][:20] * 2:
    totals, ones = (view(slot, rows, LENGTH // rows) for slot in (TOTALS, ONES))
    run("aclnnAdd", totals, ones, alpha, totals)
    call("aclDestroyTensor", ones)
    call("aclDestroyTensor", totals)
run("aclnnReduceSum", view(TOTALS, LENGTH), create("aclCreateIntArray", None, c_uint64(0)), True,
    INT32, view(SUM, 1))
print(download(cells, pool)[SUM * LENGTH])
