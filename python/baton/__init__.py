"""Cancellation, deadlines, wait-any and asyncio for PyOpenCL, through the cl_ext_sched extension.

    async with baton.scope(context, timeout=0.1) as queue:  # a timeout cancels the queue's work
        x = pyopencl.array.to_device(queue, data)
        y = await baton.get(x * x + 1)
"""

from ._arrays import get
from ._asyncio import finish, wait
from ._errors import (
    CANCELLED,
    KERNEL_FAULT,
    Cancelled,
    CommandFailed,
    Error,
    KernelFault,
    UnsupportedPlatform,
)
from ._event_set import Completion, EventSet
from ._events import (
    Progress,
    cancel,
    cancel_on,
    fault_text,
    fd_event,
    progress,
    settled,
    timer,
    timer_at,
    wait_any,
)
from ._queues import Priority, cancel_queue, create_queue, set_cancel_trigger
from ._scope import Scope, scope
from ._version import __version__

__all__ = [
    "CANCELLED",
    "KERNEL_FAULT",
    "Cancelled",
    "CommandFailed",
    "Completion",
    "Error",
    "EventSet",
    "KernelFault",
    "Priority",
    "Progress",
    "Scope",
    "UnsupportedPlatform",
    "__version__",
    "cancel",
    "cancel_on",
    "cancel_queue",
    "create_queue",
    "fault_text",
    "fd_event",
    "finish",
    "get",
    "progress",
    "scope",
    "set_cancel_trigger",
    "settled",
    "timer",
    "timer_at",
    "wait",
    "wait_any",
]
