"""Which implementation serves an object: its platform's own, or the portable one."""

from collections.abc import Sequence
from typing import Any, Union

import pyopencl as cl

from ._native import Native, dispatch_of
from ._portable import Portable

Runtime = Union[Native, Portable]

portable = Portable()
_runtimes: dict[int, Runtime] = {}


def platform_of(thing: Any) -> cl.Platform:
    if isinstance(thing, cl.Platform):
        return thing
    context = thing if isinstance(thing, cl.Context) else thing.context
    return context.devices[0].platform


def runtime_of(thing: Any, kind: type = cl.Event) -> Runtime:
    """Checks that the thing is of that kind, since its handle is about to be trusted."""
    if not isinstance(thing, kind):
        raise TypeError(f"expected a pyopencl.{kind.__name__}, not {type(thing).__name__}")
    dispatch = dispatch_of(getattr(thing, "int_ptr"))
    if dispatch not in _runtimes:
        platform = platform_of(thing)
        has_extension = "cl_ext_sched" in platform.extensions.split()
        _runtimes.setdefault(dispatch, Native(platform) if has_extension else portable)
    return _runtimes[dispatch]


def by_runtime(events: Sequence[cl.Event]) -> dict[Runtime, list[cl.Event]]:
    groups: dict[Runtime, list[cl.Event]] = {}
    for event in events:
        groups.setdefault(runtime_of(event), []).append(event)
    return groups


def common_runtime(events: Sequence[cl.Event]) -> Runtime:
    first, *others = by_runtime(events)
    return portable if others else first
