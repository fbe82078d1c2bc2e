"""The calls that need no event loop."""

import ctypes
import math
import select
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Optional

import pyopencl as cl

from ._runtime import EVENT_PROGRESS, TIMEOUT, EventSet, handles_of, runtime_of

# No signal interrupts the runtime's own wait, so only the start of a wait is spent there.
_UNINTERRUPTIBLE_SECONDS = 0.01
_LONGEST_POLL_SECONDS = 1e6


class Progress(NamedTuple):
    """Work-groups for a kernel, bytes for a transfer, and 0 or 1 of 1 for the rest."""

    done: int
    total: int


def progress(event: cl.Event) -> Progress:
    """Returns how far a command has come. `done` never falls."""
    pair = (ctypes.c_uint64 * 2)()
    runtime_of([event]).event_info(event.int_ptr, EVENT_PROGRESS, ctypes.sizeof(pair), pair, None)
    return Progress(*pair)


def cancel(*events: cl.Event) -> None:
    """Asks the events to stop, as one step, and returns at once.

    Each then ends with the status CANCELLED, unless it had run whole.
    """
    if events:
        runtime_of(events).cancel(len(events), handles_of(events))


def wait_any(events: Iterable[cl.Event], timeout: Optional[float] = None) -> Optional[cl.Event]:
    """Returns the first of the events that has ended, however it ended, as soon as there is one.

    Returns None after `timeout` seconds. Other threads run meanwhile, and Ctrl-C interrupts it.
    """
    listed = list(events)
    if not listed:
        raise ValueError("wait_any needs at least one event")
    if timeout is not None and math.isnan(timeout):
        raise ValueError("the timeout is not a number")
    seconds = math.inf if timeout is None else max(timeout, 0.0)
    deadline = time.monotonic() + seconds

    ended = _wait_in_runtime(listed, min(seconds, _UNINTERRUPTIBLE_SECONDS))
    if ended is None and seconds > _UNINTERRUPTIBLE_SECONDS:
        _sleep_until_any_ends(listed, deadline)
        ended = _wait_in_runtime(listed, 0)
    return ended


def _wait_in_runtime(events: Sequence[cl.Event], seconds: float) -> Optional[cl.Event]:
    index = ctypes.c_uint32()
    result = runtime_of(events).wait_any(
        len(events), handles_of(events), math.ceil(seconds * 1e9), ctypes.byref(index)
    )
    return None if result == TIMEOUT else events[index.value]


def _sleep_until_any_ends(events: Sequence[cl.Event], deadline: float) -> None:
    members = EventSet(runtime_of(events))
    try:
        for event in {event.int_ptr: event for event in events}.values():
            members.add(event)
        poller = select.poll()
        poller.register(members.fd, select.POLLIN)
        while (left := deadline - time.monotonic()) > 0:
            if poller.poll(1000 * min(left, _LONGEST_POLL_SECONDS)):
                return
    finally:
        members.close()
