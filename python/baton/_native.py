"""The extension's functions, through ctypes, which releases the GIL in each call.

They are found through the platform's own dispatch table, and not through libOpenCL, since
PyOpenCL's wheels bring a private copy of that.
"""

import ctypes
import math
import os
import time
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, Optional

import pyopencl as cl

from ._errors import Error, UnsupportedPlatform
from ._time import until_readable

TIMEOUT = -23002
EVENT_PROGRESS = 0x5C4E10
EVENT_FAULT_TEXT = 0x5C4E11
EVENT_SET_FD = 0x5C4E20
TIMER_ABSOLUTE = 1
FD_READABLE = 1
FD_WRITABLE = 2

# Positions in cl_icd_dispatch, which are part of the ICD interface.
GET_EVENT_INFO_SLOT = 42
SET_USER_EVENT_STATUS_SLOT = 85
GET_EXTENSION_FUNCTION_SLOT = 107

# No signal interrupts the runtime's own wait, so only the start of a wait is spent there.
_UNINTERRUPTIBLE_SECONDS = 0.01
_LATEST_NS = 2**64 - 1

_QUERY = (c_void_p, c_uint32, c_size_t, c_void_p, c_void_p)
_PARAMETERS: dict[str, tuple[Any, ...]] = {
    "clGetEventInfo": _QUERY,
    "clWaitForAnyEvent": (c_uint32, c_void_p, c_uint64, c_void_p),
    "clCancelEvents": (c_uint32, c_void_p),
    "clCancelEventsOn": (c_uint32, c_void_p, c_void_p),
    "clCancelCommandQueue": (c_void_p,),
    "clSetCommandQueueCancelTrigger": (c_void_p, c_void_p),
    "clCreateSettledEvent": (c_void_p, c_uint32, c_void_p, c_void_p),
    "clCreateTimerEvent": (c_void_p, c_uint64, c_uint64, c_void_p),
    "clCreateFdEvent": (c_void_p, c_int32, c_uint64, c_void_p),
    "clCreateEventSet": (c_void_p, c_void_p),
    "clReleaseEventSet": (c_void_p,),
    "clAddToEventSet": (c_void_p, c_void_p, c_void_p),
    "clRemoveFromEventSet": (c_void_p, c_void_p),
    "clCancelEventSet": (c_void_p,),
    "clWaitForEventSet": (c_void_p, c_uint64, c_uint32, c_void_p, c_void_p),
    "clGetEventSetInfo": _QUERY,
}


class _Completion(ctypes.Structure):
    _fields_ = [("event", c_void_p), ("user_data", c_void_p), ("status", c_int32)]


def dispatch_of(handle: int) -> int:
    """The address of the table that all of a platform's objects share."""
    return c_size_t.from_address(handle).value


def set_user_event_status(event: cl.Event, status: int) -> None:
    """On any platform, and whichever class wraps the event. One that has been set stays so."""
    table = ctypes.cast(dispatch_of(event.int_ptr), POINTER(c_void_p))
    function = ctypes.CFUNCTYPE(c_int32, c_void_p, c_int32)(table[SET_USER_EVENT_STATUS_SLOT])
    if (result := function(event.int_ptr, status)) != cl.status_code.INVALID_OPERATION:
        _check("clSetUserEventStatus", result)


def _check(name: str, result: int) -> int:
    if result not in (0, TIMEOUT):
        raise Error(f"{name} failed with error {result}")
    return result


def _list_of(events: Sequence[cl.Event]) -> tuple[int, Any]:
    return len(events), (c_void_p * len(events))(*(event.int_ptr for event in events))


def _adopt(handle: int) -> cl.Event:
    return cl.Event.from_int_ptr(handle, retain=False)


class Native:
    """A platform that has the extension."""

    cancels_commands = True

    def __init__(self, platform: cl.Platform) -> None:
        self.platform: int = platform.int_ptr
        table = ctypes.cast(dispatch_of(self.platform), POINTER(c_void_p))
        look_up = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p)(table[GET_EXTENSION_FUNCTION_SLOT])

        self._functions: dict[str, Callable[..., int]] = {}
        for name, parameters in _PARAMETERS.items():
            is_standard = name == "clGetEventInfo"
            address = (
                table[GET_EVENT_INFO_SLOT] if is_standard else look_up(self.platform, name.encode())
            )
            if not address:
                raise UnsupportedPlatform(
                    f"the OpenCL platform {platform.name!r} lacks {name}, of cl_ext_sched 1.1"
                )
            result = c_void_p if name.startswith("clCreate") else c_int32
            self._functions[name] = ctypes.CFUNCTYPE(result, *parameters)(address)

    def call(self, name: str, *arguments: Any) -> int:
        """Raises Error, or returns 0 or TIMEOUT."""
        return _check(name, self._functions[name](*arguments))

    def create(self, name: str, *arguments: Any) -> int:
        error = c_int32()
        handle = self._functions[name](*arguments, byref(error))
        _check(name, error.value)
        return handle

    def progress(self, event: cl.Event) -> tuple[int, int]:
        pair = (c_uint64 * 2)()
        self.call("clGetEventInfo", event.int_ptr, EVENT_PROGRESS, ctypes.sizeof(pair), pair, None)
        return pair[0], pair[1]

    def fault_text(self, event: cl.Event) -> str:
        size = c_size_t()
        self.call("clGetEventInfo", event.int_ptr, EVENT_FAULT_TEXT, 0, None, byref(size))
        text = ctypes.create_string_buffer(size.value)
        self.call("clGetEventInfo", event.int_ptr, EVENT_FAULT_TEXT, size.value, text, None)
        return text.value.decode(errors="replace")

    def can_cancel(self, event: cl.Event) -> bool:
        return True

    def cancel(self, events: Sequence[cl.Event]) -> None:
        self.call("clCancelEvents", *_list_of(events))

    def cancel_on(self, events: Sequence[cl.Event], trigger: cl.Event) -> None:
        self.call("clCancelEventsOn", *_list_of(events), trigger.int_ptr)

    def cancel_queue(self, queue: cl.CommandQueue) -> None:
        self.call("clCancelCommandQueue", queue.int_ptr)

    def set_cancel_trigger(self, queue: cl.CommandQueue, trigger: Optional[cl.Event]) -> None:
        handle = None if trigger is None else trigger.int_ptr
        self.call("clSetCommandQueueCancelTrigger", queue.int_ptr, handle)

    def timer(self, context: cl.Context, deadline: float) -> cl.Event:
        nanoseconds = math.ceil(min(max(deadline * 1e9, 0), _LATEST_NS))
        return _adopt(
            self.create("clCreateTimerEvent", context.int_ptr, TIMER_ABSOLUTE, nanoseconds)
        )

    def fd_event(self, context: cl.Context, fd: int, readable: bool, writable: bool) -> cl.Event:
        flags = FD_READABLE * readable | FD_WRITABLE * writable
        return _adopt(self.create("clCreateFdEvent", context.int_ptr, fd, flags))

    def settled(self, events: Sequence[cl.Event]) -> cl.Event:
        context = events[0].context
        return _adopt(self.create("clCreateSettledEvent", context.int_ptr, *_list_of(events)))

    def new_set(self) -> "NativeSet":
        return NativeSet(self)

    def wait_any(self, events: Sequence[cl.Event], deadline: float) -> Optional[cl.Event]:
        seconds = max(deadline - time.monotonic(), 0)
        ended = self._wait_in_runtime(events, min(seconds, _UNINTERRUPTIBLE_SECONDS))
        if ended is not None or seconds <= _UNINTERRUPTIBLE_SECONDS:
            return ended

        members = self.new_set()
        try:
            for event in {event.int_ptr: event for event in events}.values():
                members.add(event)
            until_readable(members.fd, deadline)
        finally:
            members.close()
        return self._wait_in_runtime(events, 0)

    def _wait_in_runtime(self, events: Sequence[cl.Event], seconds: float) -> Optional[cl.Event]:
        index, nanoseconds = c_uint32(), math.ceil(seconds * 1e9)
        result = self.call("clWaitForAnyEvent", *_list_of(events), nanoseconds, byref(index))
        return None if result == TIMEOUT else events[index.value]


class NativeSet:
    """A cl_event_set_ext. `fd` is readable while drain() has something to give."""

    def __init__(self, runtime: Native) -> None:
        self._call = runtime.call
        self._handle = runtime.create("clCreateEventSet", runtime.platform)
        self._owner = os.getpid()
        fd = c_int32()
        try:
            self._call("clGetEventSetInfo", self._handle, EVENT_SET_FD, 4, byref(fd), None)
        except Error:
            self.close()
            raise
        self.fd = fd.value

    def add(self, event: cl.Event) -> None:
        self._call("clAddToEventSet", self._handle, event.int_ptr, None)

    def remove(self, event: cl.Event) -> None:
        self._call("clRemoveFromEventSet", self._handle, event.int_ptr)

    def cancel(self) -> None:
        self._call("clCancelEventSet", self._handle)

    def drain(self) -> list[cl.Event]:
        events: list[cl.Event] = []
        completions, count = (_Completion * 64)(), c_uint32()
        arguments = (self._handle, 0, len(completions), completions, byref(count))
        while self._call("clWaitForEventSet", *arguments) != TIMEOUT:
            events += [_adopt(completion.event) for completion in completions[: count.value]]
        return events

    def close(self) -> None:
        if os.getpid() == self._owner:  # in a forked child the set is invalid
            self._call("clReleaseEventSet", self._handle)
