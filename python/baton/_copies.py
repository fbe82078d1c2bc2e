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

_kept: dict[int, cl.Event] = {}
_lock = threading.RLock()


@contextlib.contextmanager
def _cerr_muted() -> Iterator[None]:
    try:
        library = ctypes.PyDLL(cl._cl.__file__)
        cerr, clear = ctypes.c_size_t.in_dll(library, _CERR), library[_IOS_CLEAR]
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
    """Takes the event of a copy that has ended without completing."""
    with _lock:
        _kept[event.int_ptr] = event


def is_kept(event: cl.Event) -> bool:
    return event.int_ptr in _kept


def _references(holder: dict[int, Any], key: int) -> int:
    return sys.getrefcount(holder[key])


def free_unused() -> None:
    with _lock:
        only_ours = _references({0: object()}, 0)
        if unused := [key for key in list(_kept) if _references(_kept, key) == only_ours]:
            with _cerr_muted():
                for key in unused:
                    del _kept[key]


@atexit.register
def _never_free() -> None:
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_kept))
