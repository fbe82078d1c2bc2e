"""Awaiting events: one event set for each loop, which the loop watches like any descriptor."""

import asyncio
import weakref
from collections.abc import Sequence

import pyopencl as cl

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

    async def until_ended(self, event: cl.Event) -> None:
        if event.command_execution_status <= 0:
            return
        if event.int_ptr not in self._futures:
            self._members.add(event)
            self._futures[event.int_ptr] = self._loop.create_future()
        await asyncio.shield(self._futures[event.int_ptr])  # other tasks may share it

    def _deliver(self) -> None:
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


async def _settle(watcher: _Watcher, events: Sequence[cl.Event]) -> None:
    """Puts off any cancellation of the task until it has finished."""
    interruption = None
    for marker in [_settling_of(e) for e in events if e.command_execution_status != 0]:
        while marker.command_execution_status > 0:
            try:
                await watcher.until_ended(marker)
            except asyncio.CancelledError as error:
                interruption = error
    if interruption:
        raise interruption


async def wait(*events: cl.Event) -> None:
    """Waits until all the events have ended. Raises Cancelled or CommandFailed if one failed.

    Cancelling the task, as a timeout does, cancels the events. However this ends, by then neither
    they nor any command that they waited for can touch memory.
    """
    if not events:
        return
    watcher = _watcher_for(runtime_of(events))
    try:
        for event in events:
            await watcher.until_ended(event)
    except asyncio.CancelledError:
        cancel(*events)
        await _settle(watcher, events)
        raise

    await _settle(watcher, events)
    for event in events:
        if (status := event.command_execution_status) < 0:
            raise Cancelled(status) if status == CANCELLED else CommandFailed(status)
