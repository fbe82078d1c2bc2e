"""Awaiting events: one event set for each loop, which the loop watches like any descriptor."""

import asyncio
import contextlib
import os
import sys
import weakref
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import pyopencl as cl

from ._coroutine import if_cancelled_unstarted
from ._errors import CANCELLED, Cancelled, CommandFailed, KernelFault
from ._event_set import EventSet
from ._events import fault_text
from ._runtime import by_runtime, platform_of, runtime_of


class _Watcher:
    """Only its loop's reader and waiting tasks refer to it, so it goes when the loop closes."""

    def __init__(self, loop: asyncio.AbstractEventLoop, platform: cl.Platform) -> None:
        self._loop = loop
        self._owner = os.getpid()
        self._members = EventSet(platform)
        self._futures: dict[int, asyncio.Future[None]] = {}
        loop.add_reader(self._members.fileno(), self._deliver)

    def is_inherited(self) -> bool:
        """True in a forked child, where the set is invalid."""
        return os.getpid() != self._owner

    async def until_ended(self, event: cl.Event) -> None:
        if event.command_execution_status <= 0:
            return
        if event.int_ptr not in self._futures:
            self._members.add(event)
            self._futures[event.int_ptr] = self._loop.create_future()
        await asyncio.shield(self._futures[event.int_ptr])  # other tasks may share it

    def _deliver(self) -> None:
        if self.is_inherited():
            return
        for completion in self._members.wait(0):
            self._futures.pop(completion.event.int_ptr).set_result(None)


_watchers: "weakref.WeakValueDictionary[tuple[int, int], _Watcher]" = weakref.WeakValueDictionary()


def _watcher_for(event: cl.Event) -> _Watcher:
    loop = asyncio.get_running_loop()
    key = (id(loop), id(runtime_of(event)))
    watcher = _watchers.get(key)
    if watcher is None:
        watcher = _watchers[key] = _Watcher(loop, platform_of(event))
    return watcher


async def until_ended(event: cl.Event) -> None:
    """Cancelling the task leaves the event alone."""
    await _watcher_for(event).until_ended(event)


def _shield_from_anyio() -> Any:
    """anyio cancels a task again on every turn of the loop, unless it is told to hold off."""
    anyio = sys.modules.get("anyio")
    return anyio.CancelScope(shield=True) if anyio else contextlib.nullcontext()


async def outlast(events: Sequence[cl.Event]) -> None:
    """Puts off any cancellation of the task until the events have ended."""
    if not events:
        return
    interruption = None
    with _shield_from_anyio():
        for event in events:
            watcher = _watcher_for(event)
            while not watcher.is_inherited() and event.command_execution_status > 0:
                try:
                    await watcher.until_ended(event)
                except asyncio.CancelledError as error:
                    interruption = error
    if interruption:
        raise interruption


async def _settle(events: Sequence[cl.Event]) -> None:
    groups = by_runtime([event for event in events if event.command_execution_status != 0])
    await outlast([runtime.settled(group) for runtime, group in groups.items()])


def check_status(event: cl.Event) -> None:
    if (status := event.command_execution_status) < 0:
        if text := fault_text(event):
            raise KernelFault(text)
        raise Cancelled(status) if status == CANCELLED else CommandFailed(status)


def _giving_up(*events: cl.Event) -> Callable[[], Awaitable[None]]:
    process = os.getpid()

    async def give_up() -> None:
        # A forked child cancels its parent's tasks as it leaves, but has none of their commands.
        if os.getpid() == process:
            for runtime, group in by_runtime(events).items():
                if cancellable := [event for event in group if runtime.can_cancel(event)]:
                    runtime.cancel(cancellable)
            await _settle(events)

    return give_up


@if_cancelled_unstarted(_giving_up)
async def wait(*events: cl.Event) -> None:
    """Waits until all the events have ended. Raises Cancelled or CommandFailed if one failed.

    Cancelling the task, as a timeout does, cancels the events. However this ends, by then neither
    they nor any command that they waited for can touch memory.
    """
    watchers = [_watcher_for(event) for event in events]
    give_up = _giving_up(*events)
    try:
        for watcher, event in zip(watchers, events):
            await watcher.until_ended(event)
    except asyncio.CancelledError:
        await give_up()
        raise

    await _settle(events)
    for event in events:
        check_status(event)


def check_marker(marker: cl.Event) -> None:
    """Raises if the queue was cancelled, or has a failure to report, when the marker has ended."""
    check_status(marker)
    try:
        marker.wait()
    except cl.Error as error:
        raise CommandFailed(error.code) from None


def _giving_up_queue(queue: cl.CommandQueue) -> Callable[[], Awaitable[None]]:
    process = os.getpid()

    async def give_up() -> None:
        if os.getpid() == process:
            runtime = runtime_of(queue, cl.CommandQueue)
            if runtime.cancels_commands:
                runtime.cancel_queue(queue)
            await outlast([cl.enqueue_marker(queue)])

    return give_up


@if_cancelled_unstarted(_giving_up_queue)
async def finish(queue: cl.CommandQueue) -> None:
    """Waits for all that the queue has been given. Raises Cancelled if the queue is cancelled.

    Cancelling the task cancels the queue's commands. However this ends, by then none of them can
    touch memory.
    """
    runtime_of(queue, cl.CommandQueue)
    give_up = _giving_up_queue(queue)
    marker = cl.enqueue_marker(queue)
    try:
        await until_ended(marker)
    except asyncio.CancelledError:
        await give_up()
        raise
    check_marker(marker)
