"""Living with pyopencl.array, whose arrays remember events and wait for them ever after."""

import gc
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any, Optional

import numpy
import pyopencl as cl
from pyopencl.array import Array

from . import _copies
from ._asyncio import check_status, finish
from ._errors import CANCELLED

_LONGEST_SEARCHED = 64


async def get(array: Array, queue: Optional[cl.CommandQueue] = None) -> Any:
    """Returns the array's contents as a numpy array, and waits for the queue as finish() does.

    Unlike get_async(), it leaves no event on the array, so that requests can share one.
    """
    queue = array.queue if queue is None else queue
    if queue is None:
        raise ValueError("the array has no queue, so get needs one")
    if not array.flags.forc:
        raise ValueError("the array is not contiguous")
    _copies.free_unused()
    host = numpy.empty(array.shape, array.dtype, "C" if array.flags.c_contiguous else "F")
    if not array.size:
        return host

    copy = cl.enqueue_copy(
        queue, host, array.base_data, src_offset=array.offset, wait_for=array.events,
        is_blocking=False,
    )
    try:
        await finish(queue)
    finally:
        if copy.command_execution_status < 0:
            _copies.keep(copy)
    check_status(copy)
    return host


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


def _events_in(arrays: Iterable[Array]) -> list[cl.Event]:
    return [event for array in arrays for event in getattr(array, "events", ())]


def _is_all_there(queue: cl.CommandQueue, things: list[Any]) -> bool:
    """Whether no other array can hold a copy of the queue's. Each event retains its queue."""
    harmless = [
        event for event in _those_of(cl.Event, things)
        if not isinstance(event, cl.NannyEvent) or _copies.is_kept(event)
    ]
    events = harmless + _events_in(_those_of(Array, things))
    found = {event.int_ptr for event in events if event.command_queue == queue}
    return bool(queue.reference_count == 1 + len(found))


def mend_after(queue: cl.CommandQueue, frames: Iterable[FrameType]) -> None:
    """Takes a cancelled queue's reads off their arrays, and has its copies freed in silence.

    An array that a cancelled command was to write keeps that event, and so refuses to be read.
    PyOpenCL has no list of its arrays. The frames' variables usually account for all of the
    queue's events; otherwise the garbage collector is asked, which takes longer.
    """
    things = list(_variables_of(frames))
    if not _is_all_there(queue, things):
        things += gc.get_referrers(cl.NannyEvent, *_with_subclasses(Array))

    arrays = _those_of(Array, things)
    reads = set()
    for copy in _those_of(cl.NannyEvent, things + _events_in(arrays)):
        if copy.command_queue == queue and copy.command_execution_status == CANCELLED:
            _copies.keep(copy)
            if copy.command_type == cl.command_type.READ_BUFFER:
                reads.add(copy)
    for array in arrays:
        for read in reads.intersection(_events_in([array])):
            array.events.remove(read)  # in place, since its views share the list
