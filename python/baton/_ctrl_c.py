"""Lets Ctrl-C stop scopes while the main thread is blocked inside PyOpenCL.

Python runs a signal's handler only when the main thread comes back, but writes the signal's number
to the wake-up descriptor at once. A thread reads that, since other signals come the same way and
must be passed on to whoever had the descriptor before, as asyncio does.
"""

import contextlib
import os
import select
import signal
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, Optional, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

_uninterruptible: set[CodeType] = set()


def uninterruptible(function: _Function) -> _Function:
    """Holds one KeyboardInterrupt back during the function, until it calls unwatch().

    When Ctrl-C makes a blocking call fail, Python raises it ahead of the first line of the next
    function to run, which is __exit__. No `try` can be in force there.
    """
    _uninterruptible.add(function.__code__)
    return function


def _ends_the_program(handler: Any) -> bool:
    """False for a handler of the program's own, which may want its work to finish."""
    module = getattr(getattr(handler, "func", None), "__module__", None)
    return handler is signal.default_int_handler or module == "asyncio.runners"


class _Relay:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._listeners: list[Callable[[], None]] = []
        self._next_fd = -1
        self._is_held_back = False
        self._read_fd, self._write_fd = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        threading.Thread(target=self._run, name="baton-ctrl-c", daemon=True).start()

    def add(self, listener: Callable[[], None]) -> None:
        with self._lock:
            if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                signal.signal(signal.SIGINT, self.handle)
            if (previous := signal.set_wakeup_fd(self._write_fd)) != self._write_fd:
                self._next_fd = previous
            self._listeners.append(listener)

    def remove(self, listener: Callable[[], None]) -> bool:
        with self._lock:
            if listener not in self._listeners:
                return False
            if len(self._listeners) == 1:
                self.restore()
            self._pass_on()
            self._listeners.remove(listener)
            was_held_back, self._is_held_back = self._is_held_back, False
            return was_held_back

    def restore(self) -> None:
        """Leaves alone whatever the program has installed meanwhile."""
        if (current := signal.set_wakeup_fd(-1)) != -1:
            with contextlib.suppress(OSError, ValueError):  # its owner may have closed it
                signal.set_wakeup_fd(self._next_fd if current == self._write_fd else current)
        if signal.getsignal(signal.SIGINT) == self.handle:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def handle(self, number: int, frame: Optional[FrameType]) -> None:
        while frame and frame.f_code not in _uninterruptible:
            frame = frame.f_back
        self._is_held_back = frame is not None and not self._is_held_back
        if not self._is_held_back:
            raise KeyboardInterrupt

    def is_wanted(self) -> bool:
        handler = signal.getsignal(signal.SIGINT)
        return handler == self.handle or _ends_the_program(handler)

    def _run(self) -> None:
        poller = select.poll()
        poller.register(self._read_fd, select.POLLIN)
        while poller.poll():
            with self._lock:
                self._pass_on()

    def _pass_on(self) -> None:
        try:
            numbers = os.read(self._read_fd, 4096)
        except BlockingIOError:
            return
        if signal.SIGINT in numbers and self.is_wanted():
            for listener in list(self._listeners):
                listener()
        if self._next_fd != -1:
            with contextlib.suppress(OSError):
                os.write(self._next_fd, numbers)


_relay: Optional[_Relay] = None


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def watch(listener: Callable[[], None]) -> None:
    """Has another thread call the listener on Ctrl-C. Only the main thread is ever interrupted."""
    global _relay
    if _is_main_thread():
        _relay = _relay or _Relay()
        _relay.add(listener)


def unwatch(listener: Callable[[], None]) -> bool:
    """Returns whether the caller has a KeyboardInterrupt to raise, which was held back."""
    return _relay is not None and _is_main_thread() and _relay.remove(listener)


def _forget_parent() -> None:
    """Otherwise a child's signals would stop its parent's scopes."""
    global _relay
    if _relay:
        _relay.restore()
        _relay = None


os.register_at_fork(after_in_child=_forget_parent)
