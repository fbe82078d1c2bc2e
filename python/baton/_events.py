"""The calls on events that need no event loop."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Optional, Protocol, Union

import pyopencl as cl

from ._errors import KERNEL_FAULT
from ._runtime import by_runtime, common_runtime, portable, runtime_of
from ._time import deadline_in


class Progress(NamedTuple):
    """Work-groups for a kernel, bytes for a transfer, and 0 or 1 of 1 for the rest."""

    done: int
    total: int


class _File(Protocol):
    def fileno(self) -> int:
        ...


def progress(event: cl.Event) -> Progress:
    """Returns how far a command has come. `done` never falls."""
    return Progress(*runtime_of(event).progress(event))


def fault_text(event: cl.Event) -> str:
    """Returns what a kernel did wrong, if its status is KERNEL_FAULT, or else an empty string."""
    if event.command_execution_status != KERNEL_FAULT:
        return ""
    return runtime_of(event).fault_text(event)


def cancel(*events: cl.Event) -> None:
    """Asks the events to stop, as one step, and returns at once.

    Each then ends with the status CANCELLED, unless it had run whole.
    """
    groups = by_runtime(events)
    portable.check_cancellable(groups.get(portable, []))
    for runtime, group in groups.items():
        runtime.cancel(group)


def cancel_on(trigger: cl.Event, *events: cl.Event) -> None:
    """Cancels the events when the trigger completes. It lapses if the trigger fails."""
    runtime_of(trigger)
    if events:
        if len(by_runtime([trigger, *events])) > 1:
            raise ValueError("the trigger and the events belong to different platforms")
        runtime_of(trigger).cancel_on(events, trigger)


def wait_any(events: Iterable[cl.Event], timeout: Optional[float] = None) -> Optional[cl.Event]:
    """Returns the first of the events that has ended, however it ended, as soon as there is one.

    Returns None after `timeout` seconds. Other threads run meanwhile, and Ctrl-C interrupts it.
    """
    listed = list(events)
    if not listed:
        raise ValueError("wait_any needs at least one event")
    return common_runtime(listed).wait_any(listed, deadline_in(timeout))


def timer(context: cl.Context, seconds: float) -> cl.Event:
    """Returns an event that completes that long from now."""
    return timer_at(context, deadline_in(seconds))


def timer_at(context: cl.Context, deadline: float) -> cl.Event:
    """Returns an event that completes when time.monotonic() reaches the deadline."""
    if math.isnan(deadline):
        raise ValueError("the deadline is not a number")
    return runtime_of(context, cl.Context).timer(context, deadline)


def fd_event(
    context: cl.Context, file: Union[int, _File], *, readable: bool = False, writable: bool = False
) -> cl.Event:
    """Returns an event that completes when the file is ready, hung up or in error.

    The file is neither read nor written, and may be closed meanwhile.
    """
    if not (readable or writable):
        raise ValueError("fd_event needs readable=True or writable=True")
    fd = file if isinstance(file, int) else file.fileno()
    return runtime_of(context, cl.Context).fd_event(context, fd, bool(readable), bool(writable))


def settled(*events: cl.Event) -> cl.Event:
    """Returns an event that completes once neither these nor any command that they waited for can
    touch memory, however each ended. Nothing cancels or fails it."""
    if not events:
        raise ValueError("settled needs at least one event")
    runtime, *others = by_runtime(events)
    if others:
        raise ValueError("the events belong to different platforms")
    return runtime.settled(events)
