"""The thread that notices ends, times and ready descriptors for platforms without the extension."""

import contextlib
import math
import os
import select
import threading
import time
from collections.abc import Callable
from typing import NamedTuple, Optional

import pyopencl as cl

from ._native import set_user_event_status
from ._time import LONGEST_SLEEP_SECONDS

Listener = Callable[[], None]

# Some vendors never call back for an event that fails, so awaited ones are also looked at.
_LOOK_SECONDS = 0.02


class _Watch(NamedTuple):
    event: cl.Event
    listeners: list[Listener]


class _Alarm(NamedTuple):
    """A user event to complete at a time, or when a descriptor is ready."""

    event: cl.UserEvent
    deadline: float
    fd: Optional[int]
    poll_events: int


class Monitor:
    """Listeners run with `lock` held, on any thread."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._watches: dict[int, _Watch] = {}
        self._alarms: dict[int, _Alarm] = {}
        self._next_look = math.inf
        self._wake_fd: Optional[int] = None

    def listen(self, event: cl.Event, listener: Listener) -> None:
        """Calls the listener once the event has ended, which may be now."""
        if (queue := event.command_queue) is not None:
            queue.flush()
        handle = event.int_ptr
        with self.lock:
            if event.command_execution_status <= 0:
                listener()
                return
            if handle not in self._watches:
                # A wrapper of our own, since dropping that of a copy would wait for the copy.
                self._watches[handle] = _Watch(cl.Event.from_int_ptr(handle), [])
                if handle not in self._alarms:
                    # PyOpenCL's, since one through ctypes would hold the driver up for the GIL.
                    event.set_callback(0, lambda _: self._look_at(handle))
            self._watches[handle].listeners.append(listener)
            if self._next_look == math.inf:
                self._next_look = time.monotonic() + _LOOK_SECONDS
                self._wake()

    def forget(self, event: cl.Event, listener: Listener) -> None:
        """The watch stays, since its callback cannot be withdrawn and the next wait can use it."""
        with self.lock:
            watch = self._watches.get(event.int_ptr)
            if watch and listener in watch.listeners:
                watch.listeners.remove(listener)

    def complete_at(self, event: cl.UserEvent, deadline: float) -> None:
        self._add(_Alarm(event, deadline, None, 0))

    def complete_when_ready(self, event: cl.UserEvent, fd: int, poll_events: int) -> None:
        self._add(_Alarm(event, math.inf, os.dup(fd), poll_events))

    def end(self, event: cl.Event, status: int) -> None:
        """Ends a user event, unless it has ended."""
        with self.lock:
            alarm = self._alarms.pop(event.int_ptr, None)
            if alarm and alarm.fd is not None:
                os.close(alarm.fd)
                self._wake()  # poll() keeps the file open
            if event.command_execution_status > 0:
                set_user_event_status(event, status)
            self._look_at(event.int_ptr)

    def _add(self, alarm: _Alarm) -> None:
        with self.lock:
            self._alarms[alarm.event.int_ptr] = alarm
            self._wake()

    def _look_at(self, handle: int) -> None:
        with self.lock:
            watch = self._watches.get(handle)
            if watch and watch.event.command_execution_status <= 0:
                del self._watches[handle]
                for listener in watch.listeners:
                    listener()

    def _wake(self) -> None:
        if self._wake_fd is None:
            woken_fd, self._wake_fd = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
            threading.Thread(
                target=self._run, args=[woken_fd], name="baton-monitor", daemon=True
            ).start()
        with contextlib.suppress(BlockingIOError):
            os.write(self._wake_fd, b"x")

    def _run(self, woken_fd: int) -> None:
        while True:
            self._sleep(woken_fd)
            with self.lock:
                self._ring_alarms()
                if time.monotonic() >= self._next_look:
                    self._look_at_all()

    def _sleep(self, woken_fd: int) -> None:
        poller = select.poll()
        poller.register(woken_fd, select.POLLIN)
        with self.lock:
            deadline = self._next_look
            for alarm in list(self._alarms.values()):
                deadline = min(deadline, alarm.deadline)
                if alarm.fd is not None:
                    poller.register(alarm.fd, alarm.poll_events)
        poller.poll(1000 * min(max(deadline - time.monotonic(), 0), LONGEST_SLEEP_SECONDS))
        with contextlib.suppress(BlockingIOError):
            os.read(woken_fd, 4096)

    def _ring_alarms(self) -> None:
        """Asks each descriptor again, since its number may have been reused during the sleep."""
        for alarm in sorted(self._alarms.values(), key=lambda alarm: alarm.deadline):
            is_ready = alarm.fd is not None and poll_now(alarm.fd, alarm.poll_events)
            if is_ready or alarm.deadline <= time.monotonic():
                self.end(alarm.event, 0)

    def _look_at_all(self) -> None:
        for handle in list(self._watches):
            self._look_at(handle)
        is_awaited = any(watch.listeners for watch in list(self._watches.values()))
        self._next_look = time.monotonic() + _LOOK_SECONDS if is_awaited else math.inf


def poll_now(fd: int, poll_events: int) -> int:
    poller = select.poll()
    poller.register(fd, poll_events)
    return sum(ready for _, ready in poller.poll(0))
