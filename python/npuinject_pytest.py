"""Makes each test a case of its own: npuinject time pytest -p npuinject_pytest"""
import ctypes

import pytest

# Only the preloaded library has it.
_label = getattr(ctypes.CDLL(None), "npuinject_case", lambda name: None)


# Fixtures stay outside: a shared one would count towards whichever test happened to come first.
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    _label(item.nodeid.encode(errors="backslashreplace"))
    yield
    _label(None)
