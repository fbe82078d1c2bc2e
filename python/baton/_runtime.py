"""The extension's functions, through ctypes, which releases the GIL in each call.

They are found through the platform's own dispatch table, and not through libOpenCL, since
PyOpenCL's wheels bring a private copy of that.
"""

import ctypes
import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

import pyopencl as cl

from ._errors import Error, UnsupportedPlatform

TIMEOUT = -23002
EVENT_PROGRESS = 0x5C4E10
EVENT_SET_FD = 0x5C4E20

# Positions in cl_icd_dispatch, which are part of the ICD interface.
GET_EVENT_INFO_SLOT = 42
GET_EXTENSION_FUNCTION_SLOT = 107


class Completion(ctypes.Structure):
    _fields_ = [("event", c_void_p), ("user_data", c_void_p), ("status", c_int32)]


def _dispatch_of(handle: int) -> int:
    return c_size_t.from_address(handle).value


def _check(name: str, result: int) -> int:
    if result not in (0, TIMEOUT):
        raise Error(f"{name} failed with error {result}")
    return result


class Runtime:
    """One platform's functions. Each raises Error, or returns 0 or TIMEOUT."""

    def __init__(self, platform: cl.Platform) -> None:
        if "cl_ext_sched" not in platform.extensions.split():
            raise UnsupportedPlatform(
                f"the OpenCL platform {platform.name!r} lacks cl_ext_sched: "
                "create the context on the platform 'Baton'"
            )
        self.platform: int = platform.int_ptr
        table = ctypes.cast(_dispatch_of(self.platform), POINTER(c_void_p))
        self._look_up = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p)(
            table[GET_EXTENSION_FUNCTION_SLOT]
        )

        query = (c_void_p, c_uint32, c_size_t, c_void_p, c_void_p)
        self.event_info = self._bind("clGetEventInfo", *query, address=table[GET_EVENT_INFO_SLOT])
        self.wait_any = self._bind("clWaitForAnyEvent", c_uint32, c_void_p, c_uint64, c_void_p)
        self.cancel = self._bind("clCancelEvents", c_uint32, c_void_p)
        self.create_set = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_void_p)(
            self._look_up(self.platform, b"clCreateEventSet")
        )
        self.release_set = self._bind("clReleaseEventSet", c_void_p)
        self.set_info = self._bind("clGetEventSetInfo", *query)
        self.add_to_set = self._bind("clAddToEventSet", c_void_p, c_void_p, c_void_p)
        self.wait_for_set = self._bind(
            "clWaitForEventSet", c_void_p, c_uint64, c_uint32, c_void_p, c_void_p
        )

    def _bind(self, name: str, *parameters: Any, address: int = 0) -> Callable[..., int]:
        address = address or self._look_up(self.platform, name.encode())
        function = ctypes.CFUNCTYPE(c_int32, *parameters)(address)
        return lambda *arguments: _check(name, function(*arguments))


_runtimes: dict[int, Runtime] = {}


def _runtime_of(event: cl.Event) -> Runtime:
    if not isinstance(event, cl.Event):
        raise TypeError(f"expected a pyopencl.Event, not {type(event).__name__}")
    dispatch = _dispatch_of(event.int_ptr)
    if dispatch not in _runtimes:
        _runtimes[dispatch] = Runtime(event.context.devices[0].platform)
    return _runtimes[dispatch]


def runtime_of(events: Sequence[cl.Event]) -> Runtime:
    """Checks each of some events."""
    return [_runtime_of(event) for event in events][0]


def handles_of(events: Sequence[cl.Event]) -> "ctypes.Array[c_void_p]":
    return (c_void_p * len(events))(*(event.int_ptr for event in events))


def _release_set(runtime: Runtime, handle: int, owner: int) -> None:
    if os.getpid() == owner:
        runtime.release_set(handle)


class EventSet:
    """A cl_event_set_ext. `fd` is readable while drain() has something to give."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        error, fd = c_int32(), c_int32()
        self._handle = runtime.create_set(runtime.platform, byref(error))
        _check("clCreateEventSet", error.value)
        self._owner = os.getpid()
        self.close = weakref.finalize(self, _release_set, runtime, self._handle, self._owner)
        runtime.set_info(self._handle, EVENT_SET_FD, ctypes.sizeof(fd), byref(fd), None)
        self.fd = fd.value

    def is_inherited(self) -> bool:
        """True in a forked child, where the set is invalid."""
        return os.getpid() != self._owner

    def add(self, event: cl.Event) -> None:
        self._runtime.add_to_set(self._handle, event.int_ptr, None)

    def drain(self) -> Iterator[cl.Event]:
        completions, count = (Completion * 64)(), c_uint32()
        wait = self._runtime.wait_for_set
        while wait(self._handle, 0, len(completions), completions, byref(count)) != TIMEOUT:
            handles = [completion.event for completion in completions[: count.value]]
            yield from [cl.Event.from_int_ptr(handle, retain=False) for handle in handles]
