"""As much of the extension as standard calls can give, for other vendors' platforms."""

import functools
import os
import select
import threading
import time
from collections.abc import Sequence
from typing import NoReturn, Optional

import pyopencl as cl

from ._errors import CANCELLED, Error, UnsupportedPlatform
from ._monitor import Listener, Monitor, poll_now
from ._time import LONGEST_SLEEP_SECONDS


def refuse(context: cl.Context, action: str) -> NoReturn:
    raise UnsupportedPlatform(
        f"the OpenCL platform {context.devices[0].platform.name!r} lacks cl_ext_sched, and cannot "
        f"{action}: create the context on the platform 'Baton'"
    )


class Portable:
    """Serves all such platforms, and lists that mix platforms. Its events are user events."""

    cancels_commands = False

    def __init__(self) -> None:
        self.monitor = Monitor()
        self._settling: set[int] = set()  # user events that stand for settled events

    def progress(self, event: cl.Event) -> tuple[int, int]:
        refuse(event.context, "report progress")

    def fault_text(self, event: cl.Event) -> str:
        return ""

    def can_cancel(self, event: cl.Event) -> bool:
        return bool(event.command_type == cl.command_type.USER)

    def check_cancellable(self, events: Sequence[cl.Event]) -> None:
        for event in events:
            if not self.can_cancel(event):
                refuse(event.context, "cancel a command")

    def cancel(self, events: Sequence[cl.Event]) -> None:
        self.check_cancellable(events)
        with self.monitor.lock:
            for event in events:
                if event.int_ptr not in self._settling:
                    self.monitor.end(event, CANCELLED)

    def cancel_on(self, events: Sequence[cl.Event], trigger: cl.Event) -> None:
        def fire() -> None:
            if trigger.command_execution_status == 0:
                self.cancel(events)

        self.check_cancellable(events)
        self.monitor.listen(trigger, fire)

    def cancel_queue(self, queue: cl.CommandQueue) -> None:
        refuse(queue.context, "cancel a queue")

    def set_cancel_trigger(self, queue: cl.CommandQueue, trigger: Optional[cl.Event]) -> None:
        refuse(queue.context, "cancel a queue")

    def timer(self, context: cl.Context, deadline: float) -> cl.Event:
        event = cl.UserEvent(context)
        if deadline <= time.monotonic():
            event.set_status(0)
        else:
            self.monitor.complete_at(event, deadline)
        return cl.Event.from_int_ptr(event.int_ptr)

    def fd_event(self, context: cl.Context, fd: int, readable: bool, writable: bool) -> cl.Event:
        poll_events = select.POLLIN * readable | select.POLLOUT * writable
        ready = poll_now(fd, poll_events) if fd >= 0 else select.POLLNVAL
        if ready & select.POLLNVAL:
            raise Error(f"{fd} is not an open descriptor")
        event = cl.UserEvent(context)
        if ready:
            event.set_status(0)
        else:
            self.monitor.complete_when_ready(event, fd, poll_events)
        return cl.Event.from_int_ptr(event.int_ptr)

    def settled(self, events: Sequence[cl.Event]) -> cl.Event:
        settled = cl.UserEvent(events[0].context)
        left = len(events)

        def count_down() -> None:
            nonlocal left
            left -= 1
            if not left:
                self._settling.remove(settled.int_ptr)
                self.monitor.end(settled, 0)

        def on_end(event: cl.Event) -> None:
            # A command can fail while those ahead of it still run.
            if event.command_execution_status < 0 and event.command_queue is not None:
                self.monitor.listen(cl.enqueue_marker(event.command_queue), count_down)
            else:
                count_down()

        self._settling.add(settled.int_ptr)
        for event in events:
            self.monitor.listen(event, functools.partial(on_end, event))
        return cl.Event.from_int_ptr(settled.int_ptr)

    def new_set(self) -> "PortableSet":
        return PortableSet(self)

    def wait_any(self, events: Sequence[cl.Event], deadline: float) -> Optional[cl.Event]:
        has_ended = threading.Event()
        try:
            for event in events:
                self.monitor.listen(event, has_ended.set)
            while (left := deadline - time.monotonic()) > 0:
                if has_ended.wait(min(left, LONGEST_SLEEP_SECONDS)):
                    break
        finally:
            for event in events:
                self.monitor.forget(event, has_ended.set)
        return next((event for event in events if event.command_execution_status <= 0), None)


class PortableSet:
    """`fd` is a pipe, which holds one byte while drain() has something to give."""

    def __init__(self, runtime: Portable) -> None:
        self._runtime = runtime
        self._monitor = runtime.monitor
        self._pending: dict[int, tuple[cl.Event, Listener]] = {}
        self._ready: dict[int, cl.Event] = {}
        self.fd, self._write_fd = os.pipe()

    def add(self, event: cl.Event) -> None:
        listener = functools.partial(self._make_ready, event)
        with self._monitor.lock:
            self._pending[event.int_ptr] = (event, listener)
            self._monitor.listen(event, listener)

    def _make_ready(self, event: cl.Event) -> None:
        if self._pending.pop(event.int_ptr, None):
            if not self._ready:
                os.write(self._write_fd, b"x")
            self._ready[event.int_ptr] = event

    def remove(self, event: cl.Event) -> None:
        with self._monitor.lock:
            if event.int_ptr in self._pending:
                self._monitor.forget(*self._pending.pop(event.int_ptr))
                return
            del self._ready[event.int_ptr]
            if not self._ready:
                os.read(self.fd, 1)

    def cancel(self) -> None:
        with self._monitor.lock:
            self._runtime.cancel([event for event, _ in self._pending.values()])

    def drain(self) -> list[cl.Event]:
        with self._monitor.lock:
            events = list(self._ready.values())
            for event in events:
                self.remove(event)
            return events

    def close(self) -> None:
        with self._monitor.lock:
            while self._pending:
                self._monitor.forget(*self._pending.popitem()[1])
            os.close(self.fd)
            os.close(self._write_fd)
