"""The extension's calls from Python: on Baton, and as far as they go on PoCL."""

import asyncio
import ctypes
import ctypes.util
import os
import select
import shutil
import tempfile
import time
from collections.abc import Iterator
from unittest.mock import patch

import numpy
import pyopencl as cl
import pytest
from conftest import BUILD, POCL

import baton


@pytest.fixture(scope="module")
def platforms() -> dict[str, cl.Platform]:
    """The loader reads its directory once, so PoCL is there only if this module runs first."""
    with tempfile.TemporaryDirectory() as vendors:
        for icd in filter(os.path.exists, [BUILD / "baton.icd", POCL]):
            shutil.copy(icd, vendors)
        with patch.dict(os.environ, OCL_ICD_VENDORS=vendors):
            return {platform.name: platform for platform in cl.get_platforms()}


@pytest.fixture(scope="module")
def native(platforms: dict[str, cl.Platform]) -> cl.Context:
    return cl.Context(platforms["Baton"].get_devices()[:1])


@pytest.fixture(scope="module")
def foreign(platforms: dict[str, cl.Platform]) -> cl.Context:
    if "Portable Computing Language" not in platforms:
        pytest.skip("there is no PoCL")
    return cl.Context(platforms["Portable Computing Language"].get_devices()[:1])


@pytest.fixture(params=["native", "foreign"])
def context(request: pytest.FixtureRequest) -> cl.Context:
    return request.getfixturevalue(request.param)


@pytest.fixture
def pipe() -> Iterator[tuple[int, int]]:
    ends = os.pipe()
    yield ends
    for end in ends:
        os.close(end)


def command_after(event: cl.Event, queue: cl.CommandQueue = None) -> cl.Event:
    return cl.enqueue_marker(queue or cl.CommandQueue(event.context), wait_for=[event])


def outcome(event: cl.Event) -> int:
    assert baton.wait_any([event], 60) is event
    return int(event.command_execution_status)


def is_pending(event: cl.Event) -> bool:
    return baton.wait_any([event], 0.005) is None


def is_readable(members: baton.EventSet, seconds: float = 0) -> bool:
    return bool(select.select([members], [], [], seconds)[0])


# ---- On every platform ----


def test_wait_any_returns_the_command_that_ended(context: cl.Context) -> None:
    gate = cl.UserEvent(context)
    events = [command_after(gate), command_after(baton.timer(context, 0.01))]
    assert baton.wait_any(events) is events[1]
    assert is_pending(events[0])
    gate.set_status(0)
    assert outcome(events[0]) == 0


def test_timers_are_never_early(context: cl.Context) -> None:
    start = time.monotonic()
    later, sooner = baton.timer_at(context, start + 0.02), baton.timer(context, 0.01)
    assert outcome(sooner) == 0 and time.monotonic() >= start + 0.01
    assert outcome(later) == 0 and time.monotonic() >= start + 0.02
    assert baton.timer(context, -1).command_execution_status == 0


def test_fd_events_complete_when_ready(context: cl.Context, pipe: tuple[int, int]) -> None:
    with open(os.dup(pipe[0])) as file:
        event = baton.fd_event(context, file, readable=True)
    assert is_pending(event)
    assert baton.fd_event(context, pipe[1], writable=True).command_execution_status == 0
    os.write(pipe[1], b"x")
    assert outcome(event) == 0 and os.read(pipe[0], 2) == b"x"
    with pytest.raises(baton.Error):
        baton.fd_event(context, -1, readable=True)
    with pytest.raises(ValueError, match="readable=True"):
        baton.fd_event(context, pipe[0])


def test_user_timer_and_fd_events_are_cancelled(context: cl.Context, pipe: tuple[int, int]) -> None:
    events = [
        cl.UserEvent(context),
        baton.timer(context, float("inf")),
        baton.fd_event(context, pipe[0], readable=True),
    ]
    for _ in range(2):
        baton.cancel(*events)
        assert [event.command_execution_status for event in events] == [baton.CANCELLED] * 3


def test_cancel_on_acts_when_its_trigger_completes(context: cl.Context) -> None:
    doomed, spared, failing = (cl.UserEvent(context) for _ in range(3))
    baton.cancel_on(failing, spared)
    baton.cancel(failing)
    baton.cancel_on(baton.timer(context, 0.01), doomed)
    assert outcome(doomed) == baton.CANCELLED and is_pending(spared)


def test_a_settled_event_completes_however_its_events_end(context: cl.Context) -> None:
    gates = [cl.UserEvent(context) for _ in range(2)]
    commands = [command_after(gate) for gate in gates]
    settled = baton.settled(*commands)
    gates[0].set_status(-5)
    baton.cancel(settled)
    assert is_pending(settled)
    gates[1].set_status(0)
    assert outcome(settled) == 0


def test_a_set_delivers_each_event_once_with_its_data(context: cl.Context) -> None:
    first, second, dropped = (cl.UserEvent(context) for _ in range(3))
    command = command_after(second)
    with baton.EventSet(context.devices[0].platform) as members:
        for event, data in [(first, "first"), (command, "command"), (dropped, None)]:
            members.add(event, data)
        with pytest.raises(ValueError, match="already"):
            members.add(first)
        assert len(members) == 3 and not is_readable(members) and members.wait(0.005) == []

        second.set_status(0)
        assert members.wait() == [(command, "command", 0)]
        dropped.set_status(0)
        assert is_readable(members, 60)
        members.remove(dropped)
        assert not is_readable(members)

        members.cancel()
        assert members.wait() == [(first, "first", baton.CANCELLED)]
        assert len(members) == 0 and not is_readable(members)
    with pytest.raises(ValueError, match="closed"):
        members.wait()


def test_awaiting_reports_ends_and_failures(context: cl.Context) -> None:
    async def scenario() -> None:
        queue = cl.CommandQueue(context)
        command = command_after(baton.timer(context, 0.005), queue)
        await baton.finish(queue)
        assert command.command_execution_status == 0
        await baton.wait(command_after(baton.timer(context, 0.005)))

        gate = cl.UserEvent(context)
        asyncio.get_running_loop().call_later(0.005, gate.set_status, -5)
        with pytest.raises(baton.CommandFailed):
            await baton.wait(command_after(gate))

        timer = baton.timer(context, 1000)
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(baton.wait(timer), 0.005)
        assert timer.command_execution_status == baton.CANCELLED

    asyncio.run(scenario())


# ---- Without the extension ----


def test_a_foreign_command_cannot_be_cancelled(foreign: cl.Context) -> None:
    gate, queue = cl.UserEvent(foreign), cl.CommandQueue(foreign)
    command = command_after(gate, queue)
    members = baton.EventSet(foreign.devices[0].platform)
    members.add(command)
    refusal = pytest.raises(baton.UnsupportedPlatform, match="'Portable.*' lacks cl_ext_sched")
    with refusal:
        baton.cancel(gate, command)
    with refusal:
        baton.cancel_on(gate, command)
    with refusal:
        baton.cancel_queue(queue)
    with refusal:
        baton.set_cancel_trigger(queue, gate)
    with refusal:
        members.cancel()
    gate.set_status(0)
    assert outcome(command) == 0


def test_a_timeout_outlasts_a_foreign_command(foreign: cl.Context) -> None:
    async def scenario() -> None:
        command = command_after(baton.timer(foreign, 0.03))
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(baton.wait(command), 0)
        assert command.command_execution_status == 0

        with pytest.raises(TimeoutError):
            async with baton.scope(foreign, timeout=0.005, priority="high") as queue:
                command = command_after(baton.timer(foreign, 0.03), queue)
                await baton.finish(queue)
        assert command.command_execution_status == 0

    asyncio.run(scenario())


def test_a_failure_is_noticed_without_a_callback(foreign: cl.Context) -> None:
    gate = cl.UserEvent(foreign)
    with baton.EventSet(foreign.devices[0].platform) as members:
        with patch.object(cl.Event, "set_callback"):
            members.add(gate)
        gate.set_status(-5)
        assert members.wait(60) == [(gate, None, -5)]


def test_waits_mix_platforms(native: cl.Context, foreign: cl.Context) -> None:
    for slow, quick in [(native, foreign), (foreign, native)]:
        events = [baton.timer(slow, 1000), baton.timer(quick, 0.005)]
        assert baton.wait_any(events) is events[1]
        baton.cancel(*events)
        with pytest.raises(baton.Cancelled):
            asyncio.run(baton.wait(*events))


# ---- With the extension ----


def test_a_cancelled_queue_takes_work_again(native: cl.Context) -> None:
    queue = cl.CommandQueue(native)
    command = command_after(cl.UserEvent(native), queue)
    baton.cancel_queue(queue)
    assert outcome(command) == baton.CANCELLED
    assert outcome(cl.enqueue_marker(queue)) == 0


def test_a_trigger_cancels_a_queue_until_it_is_removed(native: cl.Context) -> None:
    queue, token = cl.CommandQueue(native), cl.UserEvent(native)
    baton.set_cancel_trigger(queue, token)
    command = command_after(cl.UserEvent(native), queue)
    assert is_pending(command)
    token.set_status(0)
    assert outcome(command) == baton.CANCELLED
    with pytest.raises(baton.Cancelled):
        asyncio.run(baton.finish(queue))
    baton.set_cancel_trigger(queue, None)
    asyncio.run(baton.finish(queue=queue))


@pytest.mark.parametrize("timeout", [0, 0.005])
def test_a_timeout_in_finish_cancels_the_queue(native: cl.Context, timeout: float) -> None:
    queue = cl.CommandQueue(native)
    command = command_after(cl.UserEvent(native), queue)
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(baton.finish(queue), timeout))
    assert command.command_execution_status == baton.CANCELLED


def test_a_queue_has_its_priority(native: cl.Context) -> None:
    profiling = cl.command_queue_properties.PROFILING_ENABLE
    queue = baton.create_queue(native, priority="low", properties=profiling)
    listed = queue.get_info(cl.command_queue_info.PROPERTIES_ARRAY)
    assert dict(zip(listed[::2], listed[1::2])) == {0x1093: profiling, 0x1096: 4}


@pytest.mark.skipif(not ctypes.util.find_library("clblast"), reason="there is no CLBlast")
def test_clblast_returns_at_a_deadline_and_its_queue_works_again(native: cl.Context) -> None:
    queue, size, count = cl.CommandQueue(native), ctypes.c_size_t, 1 << 21
    host = numpy.ones(count, numpy.float32)
    x, y = (cl.Buffer(native, cl.mem_flags.COPY_HOST_PTR, hostbuf=host) for _ in range(2))
    clblast = ctypes.CDLL(ctypes.util.find_library("clblast"))

    def add_x_to_y(times: int) -> int:
        """Returns the call's error, or else its kernel's status."""
        factors, offsets, event = (ctypes.c_float * times)(1), (size * times)(), size()
        error: int = clblast.CLBlastSaxpyBatched(
            size(count), factors, size(x.int_ptr), offsets, size(1), size(y.int_ptr), offsets,
            size(1), size(times), ctypes.byref(size(queue.int_ptr)), ctypes.byref(event))
        queue.finish()
        return error or outcome(cl.Event.from_int_ptr(event.value, retain=False))

    assert add_x_to_y(1) == 0
    baton.set_cancel_trigger(queue, baton.timer(native, 0.05))
    assert add_x_to_y(60_000) == baton.CANCELLED

    baton.set_cancel_trigger(queue, None)
    cl.enqueue_copy(queue, y, host)
    assert add_x_to_y(1) == 0
    cl.enqueue_copy(queue, host, y)
    assert (host == 2).all()
