"""A queue whose work does not outlive a block."""

import asyncio
import math
import os
import sys
import threading
import traceback
from types import FrameType, TracebackType
from typing import Any, Optional

import pyopencl as cl

from . import _copies, _ctrl_c
from ._asyncio import check_marker, outlast, until_ended
from ._events import cancel, timer_at, wait_any
from ._mending import mend_after
from ._queues import Priority, create_queue
from ._runtime import runtime_of
from ._time import deadline_in

_open_frames: dict["Scope", FrameType] = {}


class Scope:
    """What scope() returns. It can be entered once."""

    def __init__(self, queue: cl.CommandQueue, timeout: Optional[float]) -> None:
        self._queue = queue
        self._runtime = runtime_of(queue, cl.CommandQueue)
        self._timeout = timeout
        self._owner: Optional[int] = None
        self._timer: Optional[cl.Event] = None
        self._lock = threading.RLock()  # Ctrl-C stops the queue from another thread
        self._is_stopped = False
        self._is_interrupted = False
        self._alarm: Optional[asyncio.TimerHandle] = None
        self._has_cancelled_task = False

    # ---- What both forms do ----

    def _begin(self, frame: FrameType) -> float:
        if self._owner is not None:
            raise RuntimeError("a scope can be entered only once")
        self._owner = os.getpid()
        _copies.free_unused()
        deadline = deadline_in(self._timeout)
        if deadline != math.inf:
            self._timer = timer_at(self._queue.context, deadline)
        if self._runtime.cancels_commands:
            self._runtime.set_cancel_trigger(self._queue, self._timer)
            _ctrl_c.watch(self._interrupt)
        _open_frames[self] = frame
        return deadline

    def _stop(self) -> None:
        """For good, since a thread of the block's may still be enqueueing."""
        with self._lock:
            if not self._is_stopped and self._runtime.cancels_commands:
                self._runtime.set_cancel_trigger(self._queue, timer_at(self._queue.context, 0))
            self._is_stopped = True

    def _interrupt(self) -> None:
        self._is_interrupted = True
        self._stop()

    def _has_expired(self) -> bool:
        return self._timer is not None and self._timer.command_execution_status == 0

    def _end(self, trace: Optional[TracebackType]) -> None:
        """For when the queue has settled. Afterwards nothing changes _has_expired()."""
        try:
            if self._timer is not None:
                cancel(self._timer)
            if self._runtime.cancels_commands and (self._is_stopped or self._has_expired()):
                frames = [each for each, _ in traceback.walk_tb(trace)]
                mend_after(self._queue, frames + list(_open_frames.values()))
        finally:
            del _open_frames[self]
            if _ctrl_c.unwatch(self._interrupt):
                raise KeyboardInterrupt from None

    def _timeout_error(self) -> TimeoutError:
        return TimeoutError(f"the scope ran out of its {self._timeout} seconds")

    def _conclude(self, marker: cl.Event, error: Optional[BaseException], is_late: bool) -> None:
        """Past the deadline any error is put down to it, as each library has errors of its own."""
        if error is None:
            if self._has_expired():
                raise self._timeout_error()
            check_marker(marker)
        elif is_late and isinstance(error, Exception):
            raise self._timeout_error() from error

    # ---- with ----

    def __enter__(self) -> cl.CommandQueue:
        self._begin(sys._getframe(1))
        return self._queue

    @_ctrl_c.uninterruptible
    def __exit__(
        self, kind: object, error: Optional[BaseException], trace: Optional[TracebackType]
    ) -> None:
        if os.getpid() != self._owner:  # a forked child has none of the commands
            return
        is_late = self._has_expired()
        try:
            if error is not None:
                self._stop()
            marker = cl.enqueue_marker(self._queue)
            try:
                wait_any([marker])
            except BaseException:  # from a signal's handler
                self._stop()
                wait_any([marker])
                raise
        finally:
            self._end(trace)

        if self._is_interrupted and (error is None or isinstance(error, Exception)):
            raise KeyboardInterrupt from None
        self._conclude(marker, error, is_late)

    # ---- async with ----

    async def __aenter__(self) -> cl.CommandQueue:
        self._task: Any = asyncio.current_task()
        self._earlier_cancels = self._task.cancelling() if sys.version_info >= (3, 11) else 0
        if (deadline := self._begin(sys._getframe(1))) != math.inf:
            # The timer stops the queue. This stops the block, which may be awaiting anything.
            loop = asyncio.get_running_loop()
            self._alarm = loop.call_later(deadline - deadline_in(0), self._cancel_task)
        return self._queue

    def _cancel_task(self) -> None:
        self._stop()
        self._has_cancelled_task = True
        self._task.cancel()

    def _take_cancel_back(self) -> bool:
        """Returns whether the deadline cancelled the task, and nothing else did."""
        if self._alarm:
            self._alarm.cancel()
        if not self._has_cancelled_task:
            return False
        return sys.version_info < (3, 11) or bool(self._task.uncancel() <= self._earlier_cancels)

    @_ctrl_c.uninterruptible
    async def __aexit__(
        self, kind: object, error: Optional[BaseException], trace: Optional[TracebackType]
    ) -> None:
        is_cancel_ours = self._take_cancel_back()
        if isinstance(error, GeneratorExit):  # a coroutine that is being closed may not await
            return self.__exit__(kind, error, trace)
        if os.getpid() != self._owner:
            return
        is_late = self._has_cancelled_task or self._has_expired()
        try:
            if error is not None:
                self._stop()
            marker = cl.enqueue_marker(self._queue)
            try:
                if error is None:
                    await until_ended(marker)
            except asyncio.CancelledError:
                self._stop()
                await outlast([marker])
                raise
            except BaseException:
                self._stop()
                wait_any([marker])
                raise
            await outlast([marker])
        finally:
            self._end(trace)

        if self._is_interrupted and (error is None or isinstance(error, Exception)):
            raise asyncio.CancelledError from None  # as asyncio.run is about to cancel every task
        if is_cancel_ours and (error is None or isinstance(error, asyncio.CancelledError)):
            raise self._timeout_error() from error
        self._conclude(marker, error, is_late)


def scope(
    context: cl.Context,
    timeout: Optional[float] = None,
    priority: Priority = "medium",
    *,
    device: Optional[cl.Device] = None,
    properties: int = 0,
) -> Scope:
    """Gives a `with` or `async with` block a queue of its own.

    Leaving the block normally waits for the queue's work. A timeout, which raises TimeoutError,
    the task's cancellation, Ctrl-C or any exception cancels that work. Either way, nothing of the
    queue's can touch host memory afterwards.
    """
    return Scope(create_queue(context, device, priority=priority, properties=properties), timeout)
