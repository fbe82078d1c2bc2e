"""Event sets, which are to events what epoll is to descriptors."""

import threading
import weakref
from typing import Any, NamedTuple, Optional

import pyopencl as cl

from ._runtime import runtime_of
from ._time import deadline_in, until_readable


class Completion(NamedTuple):
    event: cl.Event
    data: Any
    status: int


class EventSet:
    """Delivers each of a platform's events once, after it has ended. Threads may share it."""

    def __init__(self, platform: cl.Platform) -> None:
        self._set = runtime_of(platform, cl.Platform).new_set()
        self._release = weakref.finalize(self, self._set.close)
        self._members: dict[int, tuple[cl.Event, Any]] = {}
        self._lock = threading.RLock()

    def __enter__(self) -> "EventSet":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        """Counts the events that have been added and not yet delivered."""
        return len(self._members)

    def _check_open(self) -> None:
        if not self._release.alive:
            raise ValueError("the event set is closed")

    def fileno(self) -> int:
        """Returns a descriptor that is readable exactly while events await delivery."""
        self._check_open()
        return self._set.fd

    def add(self, event: cl.Event, data: Any = None) -> None:
        runtime_of(event)
        with self._lock:
            self._check_open()
            if event.int_ptr in self._members:
                raise ValueError("the event is in the set already")
            self._set.add(event)
            self._members[event.int_ptr] = (event, data)

    def remove(self, event: cl.Event) -> None:
        runtime_of(event)
        with self._lock:
            self._check_open()
            if event.int_ptr not in self._members:
                raise ValueError("the event is not in the set")
            self._set.remove(event)
            del self._members[event.int_ptr]

    def cancel(self) -> None:
        """Cancels the undelivered events, which are then delivered as usual."""
        with self._lock:
            self._check_open()
            self._set.cancel()

    def wait(self, timeout: Optional[float] = None) -> list[Completion]:
        """Returns those that have ended, oldest first, or none after `timeout` seconds."""
        deadline = deadline_in(timeout)
        while not (completions := self._take()) and until_readable(self.fileno(), deadline):
            pass
        return completions

    def _take(self) -> list[Completion]:
        with self._lock:
            self._check_open()
            ended = [self._members.pop(event.int_ptr) for event in self._set.drain()]
        return [Completion(event, data, event.command_execution_status) for event, data in ended]

    def close(self) -> None:
        """Drops the members without cancelling them."""
        with self._lock:
            self._release()
            self._members.clear()
