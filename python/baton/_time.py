"""Deadlines, which are seconds on time.monotonic()'s clock, as the runtime's are."""

import math
import select
import time
from typing import Optional

LONGEST_SLEEP_SECONDS = 1e6


def deadline_in(seconds: Optional[float]) -> float:
    if seconds is not None and math.isnan(seconds):
        raise ValueError("the timeout is not a number")
    return math.inf if seconds is None else time.monotonic() + max(seconds, 0.0)


def until_readable(fd: int, deadline: float) -> bool:
    """Returns False once the deadline has passed. Ctrl-C interrupts it."""
    poller = select.poll()
    poller.register(fd, select.POLLIN)
    while (left := deadline - time.monotonic()) > 0:
        if poller.poll(1000 * min(left, LONGEST_SLEEP_SECONDS)):
            return True
    return False
