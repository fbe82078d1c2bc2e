"""Clearing up after cancelled copies, which pyopencl.array remembers and waits for ever after.

PyOpenCL has no list of its arrays, and asking the garbage collector takes milliseconds. So the
likely places come first, and usually hold every copy's event that exists.
"""

import gc
import sys
import weakref
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

import pyopencl as cl
from pyopencl.array import Array

from . import _copies
from ._errors import CANCELLED

_LONGEST_SEARCHED = 64


def _references_to_class() -> int:
    """Each event of a copy holds one."""
    return sys.getrefcount(cl.NannyEvent)


_references_without_copies = _references_to_class()
_found_last_time: list["weakref.ref[Array]"] = []


def _variables_of(frames: Iterable[FrameType]) -> Iterator[Any]:
    for frame in frames:
        for value in list(frame.f_locals.values()):
            is_short_list = type(value) in (tuple, list) and len(value) <= _LONGEST_SEARCHED
            yield from value if is_short_list else [value]


def _with_subclasses(kind: type) -> list[type]:
    return [kind, *(each for child in kind.__subclasses__() for each in _with_subclasses(child))]


def _those_of(kind: type, things: Iterable[Any]) -> list[Any]:
    """Unlike isinstance(), runs none of a proxy's code."""
    return [thing for thing in things if issubclass(type(thing), kind)]


def _copies_on(array: Array) -> list[cl.Event]:
    return _those_of(cl.NannyEvent, getattr(array, "events", ()))


class _Findings:
    """The arrays and copies among some things."""

    def __init__(self, things: list[Any], queue: cl.CommandQueue) -> None:
        self.arrays = [array for array in _those_of(Array, things) if _copies_on(array)]
        on_arrays = {copy for array in self.arrays for copy in _copies_on(array)}
        copies = on_arrays.union(_those_of(cl.NannyEvent, things))
        self.cancelled = {
            copy for copy in copies
            if copy.command_queue == queue and copy.command_execution_status == CANCELLED
        }
        self.reads = {
            copy for copy in self.cancelled if copy.command_type == cl.command_type.READ_BUFFER
        }
        kept = _copies.kept()
        self.has_stray_read = bool(self.reads - on_arrays - kept)
        self.other_references = _references_to_class() - len(copies | kept)


def _search(queue: cl.CommandQueue, frames: Iterable[FrameType]) -> _Findings:
    global _references_without_copies
    things = [*_variables_of(frames), *(array() for array in _found_last_time)]
    found = _Findings(things, queue)
    if found.has_stray_read or found.other_references != _references_without_copies:
        things += gc.get_referrers(cl.NannyEvent, *_with_subclasses(Array))
        found = _Findings(things, queue)
        _references_without_copies = min(_references_without_copies, found.other_references)
    _found_last_time[:] = {id(array): weakref.ref(array) for array in found.arrays}.values()
    return found


def mend_after(queue: cl.CommandQueue, frames: Iterable[FrameType]) -> None:
    """Takes a cancelled queue's reads off their arrays, and has its copies freed in silence.

    An array that a cancelled command was to write keeps that event, and so refuses to be read.
    """
    found = _search(queue, frames)
    for copy in found.cancelled:
        _copies.keep(copy)
    for array in found.arrays:
        for read in found.reads.intersection(array.events):
            array.events.remove(read)  # in place, since its views share the list
