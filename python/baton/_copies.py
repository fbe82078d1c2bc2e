"""Freeing the events of cancelled copies in silence.

The destructor of a pyopencl.NannyEvent waits for its copy, and complains on std::cerr if that did
not complete. So such events are kept until nothing else refers to them, and are then dropped with
that stream switched off. Python's own standard error is not involved.
"""

import atexit
import contextlib
import ctypes
import sys
import threading
from collections.abc import Iterator
from typing import Any

import pyopencl as cl

_CERR = "_ZSt4cerr"
_IOS_CLEAR = "_ZNSt9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate"
_GOOD, _BAD = 0, 1

_pyopencl = ctypes.PyDLL(cl._cl.__file__)
_kept: dict[int, cl.Event] = {}
_lock = threading.RLock()


@contextlib.contextmanager
def _cerr_muted() -> Iterator[None]:
    try:
        cerr, clear = ctypes.c_size_t.in_dll(_pyopencl, _CERR), getattr(_pyopencl, _IOS_CLEAR)
    except (AttributeError, ValueError):  # PyOpenCL was not built on libstdc++
        cerr = ctypes.c_size_t()
    if not cerr.value:
        yield
        return

    # The C++ ABI puts the offset of a virtual base, here std::ios, three words before the vtable.
    offset = ctypes.c_ssize_t.from_address(cerr.value - 3 * ctypes.sizeof(cerr)).value
    ios = ctypes.byref(cerr, offset)
    clear(ios, _BAD)
    try:
        yield
    finally:
        clear(ios, _GOOD)


def keep(event: cl.Event) -> None:
    """Takes the event of a copy that has been cancelled, or may be."""
    with _lock:
        _kept[event.int_ptr] = event


def kept() -> set[cl.Event]:
    with _lock:
        return set(_kept.values())


def _references(holder: dict[int, Any], key: int) -> int:
    return sys.getrefcount(holder[key])


def free_unused() -> None:
    with _lock:
        only_ours = _references({0: object()}, 0)
        for key in [key for key in list(_kept) if _references(_kept, key) == only_ours]:
            status = _kept[key].command_execution_status
            if status == 0:
                del _kept[key]
            elif status < 0:
                with _cerr_muted():
                    del _kept[key]


@atexit.register
def _never_free() -> None:
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_kept))
