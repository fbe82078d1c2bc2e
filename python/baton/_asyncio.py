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
from ._errors import CANCELLED, Cancelled, CommandFailed
from ._events import cancel
from ._runtime import EventSet, Runtime, runtime_of


class _Watcher:
    """Only its loop's reader and waiting tasks refer to it, so it goes when the loop closes."""

    def __init__(self, loop: asyncio.AbstractEventLoop, runtime: Runtime) -> None:
        self._loop = loop
        self._members = EventSet(runtime)
        self._futures: dict[int, asyncio.Future[None]] = {}
        loop.add_reader(self._members.fd, self._deliver)

    def is_inherited(self) -> bool:
        return self._members.is_inherited()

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
        for event in self._members.drain():
            self._futures.pop(event.int_ptr).set_result(None)


_watchers: "weakref.WeakValueDictionary[tuple[int, int], _Watcher]" = weakref.WeakValueDictionary()


def _watcher_for(runtime: Runtime) -> _Watcher:
    loop = asyncio.get_running_loop()
    key = (id(loop), runtime.platform)
    watcher = _watchers.get(key)
    if watcher is None:
        watcher = _watchers[key] = _Watcher(loop, runtime)
    return watcher


def _settling_of(event: cl.Event) -> cl.Event:
    """Returns an event that completes when this one, and all that it waited for, have ended.

    The first marker fails with the event; the second follows it only in order, which waits for
    settling. A queue of their own keeps them from waiting for anybody else's commands.
    """
    queue = cl.CommandQueue(event.context, event.context.devices[0])
    cl.enqueue_marker(queue, wait_for=[event])
    return cl.enqueue_marker(queue)


def _shield_from_anyio() -> Any:
    """anyio cancels a task again on every turn of the loop, unless it is told to hold off."""
    anyio = sys.modules.get("anyio")
    return anyio.CancelScope(shield=True) if anyio else contextlib.nullcontext()


async def _settle(watcher: _Watcher, events: Sequence[cl.Event]) -> None:
    """Puts off any cancellation of the task until it has finished."""
    markers = [_settling_of(e) for e in events if e.command_execution_status != 0]
    if not markers:
        return
    interruption = None
    with _shield_from_anyio():
        for marker in markers:
            while not watcher.is_inherited() and marker.command_execution_status > 0:
                try:
                    await watcher.until_ended(marker)
                except asyncio.CancelledError as error:
                    interruption = error
    if interruption:
        raise interruption


def _giving_up(*events: cl.Event) -> Callable[[], Awaitable[None]]:
    process = os.getpid()

    async def give_up() -> None:
        # A forked child cancels its parent's tasks as it leaves, but has none of their commands.
        if events and os.getpid() == process:
            cancel(*events)
            await _settle(_watcher_for(runtime_of(events)), events)

    return give_up


@if_cancelled_unstarted(_giving_up)
async def wait(*events: cl.Event) -> None:
    """Waits until all the events have ended. Raises Cancelled or CommandFailed if one failed.

    Cancelling the task, as a timeout does, cancels the events. However this ends, by then neither
    they nor any command that they waited for can touch memory.
    """
    if not events:
        return
    watcher = _watcher_for(runtime_of(events))
    give_up = _giving_up(*events)
    try:
        for event in events:
            await watcher.until_ended(event)
    except asyncio.CancelledError:
        await give_up()
        raise

    await _settle(watcher, events)
    for event in events:
        if (status := event.command_execution_status) < 0:
            raise Cancelled(status) if status == CANCELLED else CommandFailed(status)
