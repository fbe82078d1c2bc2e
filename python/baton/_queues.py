"""Making and cancelling queues."""

from typing import Literal, Optional

import pyopencl as cl

from ._runtime import runtime_of

Priority = Literal["high", "medium", "low"]

_QUEUE_PROPERTIES = 0x1093
_QUEUE_PRIORITY = 0x1096
_PRIORITIES = {"high": 1, "medium": 2, "low": 4}


def create_queue(
    context: cl.Context,
    device: Optional[cl.Device] = None,
    *,
    priority: Priority = "medium",
    properties: int = 0,
) -> cl.CommandQueue:
    """Returns a queue with a priority, which a device without cl_khr_priority_hints ignores."""
    if priority not in _PRIORITIES:
        raise ValueError(f"the priority is 'high', 'medium' or 'low', not {priority!r}")
    runtime_of(context, cl.Context)
    device = context.devices[0] if device is None else device
    if priority == "medium" or "cl_khr_priority_hints" not in device.extensions.split():
        return cl.CommandQueue(context, device, properties)
    pairs = [_QUEUE_PROPERTIES, properties, _QUEUE_PRIORITY, _PRIORITIES[priority]]
    return cl.CommandQueue(context, device, pairs)


def cancel_queue(queue: cl.CommandQueue) -> None:
    """Cancels every command enqueued so far, and returns at once."""
    runtime_of(queue, cl.CommandQueue).cancel_queue(queue)


def set_cancel_trigger(queue: cl.CommandQueue, trigger: Optional[cl.Event]) -> None:
    """Once the trigger completes, the queue is cancelled, and so is all that it is given later.

    Another trigger, or None, makes it take work again.
    """
    if trigger is not None:
        runtime_of(trigger)
    runtime_of(queue, cl.CommandQueue).set_cancel_trigger(queue, trigger)
