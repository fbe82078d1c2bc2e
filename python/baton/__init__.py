"""Wait-any, cancellation and asyncio for PyOpenCL, through the cl_ext_sched extension.

    event = kernel(queue, shape, None, buffer)
    await asyncio.wait_for(baton.wait(event), timeout=0.1)  # a timeout cancels the kernel
"""

from ._asyncio import wait
from ._errors import CANCELLED, Cancelled, CommandFailed, Error, UnsupportedPlatform
from ._events import Progress, cancel, progress, wait_any

__all__ = [
    "CANCELLED",
    "Cancelled",
    "CommandFailed",
    "Error",
    "Progress",
    "UnsupportedPlatform",
    "cancel",
    "progress",
    "wait",
    "wait_any",
]
