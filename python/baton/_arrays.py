"""Reading a pyopencl.array without blocking."""

from typing import Any, Optional

import numpy
import pyopencl as cl
from pyopencl.array import Array

from . import _copies
from ._asyncio import check_status, finish


async def get(array: Array, queue: Optional[cl.CommandQueue] = None) -> Any:
    """Returns the array's contents as a numpy array, and waits for the queue as finish() does.

    Unlike get_async(), it leaves no event on the array, so that requests can share one.
    """
    queue = array.queue if queue is None else queue
    if queue is None:
        raise ValueError("the array has no queue, so get needs one")
    if not array.flags.forc:
        raise ValueError("the array is not contiguous")
    host = numpy.empty(array.shape, array.dtype, "C" if array.flags.c_contiguous else "F")
    if not array.size:
        return host

    copy = cl.enqueue_copy(
        queue, host, array.base_data, src_offset=array.offset, wait_for=array.events,
        is_blocking=False,
    )
    _copies.keep(copy)
    try:
        await finish(queue)
        check_status(copy)
    finally:
        del copy
        _copies.free_unused()
    return host
