import asyncio
import gc
import inspect
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from unittest.mock import patch

import anyio
import numpy
import pyopencl as cl
import pytest
from numpy.typing import NDArray

import baton

COMPLETE = cl.command_execution_status.COMPLETE


class Device:
    def __init__(self) -> None:
        platform = next(each for each in cl.get_platforms() if each.name == "Baton")
        self.context = cl.Context(platform.get_devices())
        source = "kernel void count(volatile global long *n) { for (;;) *n += 1; }"
        self.kernel = cl.Program(self.context, source).build().count

    def blocker(self) -> cl.UserEvent:
        return cl.UserEvent(self.context)

    def marker(self, *after: cl.Event) -> cl.Event:
        return cl.enqueue_marker(cl.CommandQueue(self.context), wait_for=after)

    def start_counting(self) -> tuple[cl.Event, NDArray[numpy.int64]]:
        """An endless kernel that is writing to the array that comes with it."""
        self.counter = numpy.zeros(1, numpy.int64)
        self.buffer = cl.Buffer(self.context, cl.mem_flags.USE_HOST_PTR, hostbuf=self.counter)
        event = self.kernel(cl.CommandQueue(self.context), (1,), None, self.buffer)
        while not self.counter[0]:
            assert baton.wait_any([event], 0.001) is None
        return event, self.counter


@pytest.fixture(scope="module")
def device() -> Device:
    return Device()


def test_wait_any_returns_the_first_event_that_ended_however(device: Device) -> None:
    events = [device.blocker() for _ in range(3)]
    events[2].set_status(COMPLETE)
    assert baton.wait_any(events) is events[2]
    baton.cancel(events[1])
    assert baton.wait_any(iter(events), timeout=0) is events[1]


@pytest.mark.parametrize("timeout", [-1, 0, 0.002, 0.05])
def test_wait_any_times_out_and_never_early(device: Device, timeout: float) -> None:
    blocker, start = device.blocker(), time.monotonic()
    assert baton.wait_any([blocker, blocker], timeout) is None
    assert time.monotonic() - start >= timeout


@pytest.mark.parametrize("timeout", [None, 1e300])
def test_wait_any_lets_other_threads_run(device: Device, timeout: float) -> None:
    blocker = device.blocker()
    threading.Timer(0.05, blocker.set_status, [COMPLETE]).start()
    assert baton.wait_any([blocker], timeout) is blocker


def test_ctrl_c_interrupts_wait_any(device: Device) -> None:
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    main = threading.main_thread().ident
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, signal.pthread_kill, [main, signal.SIGINT]).start()
        baton.wait_any([device.blocker()])
    signal.signal(signal.SIGINT, previous)


def test_bad_arguments_are_named(device: Device) -> None:
    with pytest.raises(ValueError, match="at least one"):
        baton.wait_any([])
    with pytest.raises(TypeError, match="not list"):
        baton.cancel([device.blocker()])


def test_cancel_stops_a_kernel_and_progress_says_how_far_it_came(device: Device) -> None:
    event, _ = device.start_counting()
    baton.cancel(event)
    assert baton.wait_any([event]) is event
    assert event.command_execution_status == baton.CANCELLED
    assert baton.progress(event) == (0, 1)

    fill = cl.enqueue_fill_buffer(cl.CommandQueue(device.context), device.buffer, b"x", 0, 8)
    fill.wait()
    assert baton.progress(fill) == baton.Progress(done=8, total=8)


def test_awaiting_a_wrong_kernel_raises_its_fault(device: Device) -> None:
    source = "kernel void k(global int *p) { p[1] = 0; }"
    kernel = cl.Program(device.context, source).build("-baton-check", cache_dir=False).k
    queue = cl.CommandQueue(device.context)
    right, wrong = (kernel(queue, (1,), None, cl.Buffer(device.context, 0, n)) for n in (8, 4))
    with pytest.raises(baton.KernelFault, match="offset 4 of `p`, which has 4$") as raised:
        asyncio.run(baton.wait(right, wrong))
    assert raised.value.status == wrong.command_execution_status == baton.KERNEL_FAULT
    assert (baton.fault_text(right), baton.fault_text(wrong)) == ("", raised.value.text)


def test_many_tasks_await_one_event_with_no_thread_and_one_descriptor(device: Device) -> None:
    async def scenario() -> None:
        blocker = device.blocker()
        descriptors = len(os.listdir("/proc/self/fd"))
        events = [blocker, blocker, *(device.marker(blocker) for _ in range(200))]
        tasks = [asyncio.create_task(baton.wait(event)) for event in events]
        await asyncio.sleep(0.01)
        assert not any(task.done() for task in tasks)
        assert threading.active_count() == threads
        assert len(os.listdir("/proc/self/fd")) == descriptors + 1
        blocker.set_status(COMPLETE)
        await asyncio.gather(*tasks)

    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        if not thread.daemon:
            thread.join()
    gc.collect()
    threads = threading.active_count()
    asyncio.run(scenario())


def test_a_failure_is_raised_with_its_status(device: Device) -> None:
    blocker = device.blocker()
    blocker.set_status(-5)
    with pytest.raises(baton.CommandFailed) as raised:
        asyncio.run(baton.wait(blocker))
    assert raised.value.status == -5


def test_a_timeout_cancels_the_kernel_and_returns_once_it_has_stopped(device: Device) -> None:
    event, counter = device.start_counting()
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(baton.wait(event), 0.01))
    assert event.command_execution_status == baton.CANCELLED
    last = int(counter[0])
    time.sleep(0.01)
    assert counter[0] == last


def test_a_cancelled_task_outlasts_the_commands_that_its_own_waited_for(device: Device) -> None:
    async def scenario() -> None:
        earlier, _ = device.start_counting()
        event = device.marker(earlier)
        task = asyncio.create_task(baton.wait(event))
        for _ in range(3):
            await asyncio.sleep(0.01)
            assert task.cancel()
        assert event.command_execution_status == baton.CANCELLED
        baton.cancel(earlier)
        with pytest.raises(asyncio.CancelledError):
            await task
        assert earlier.command_execution_status == baton.CANCELLED

    asyncio.run(scenario())


def test_a_timeout_of_zero_cancels_the_kernel(device: Device) -> None:
    event, _ = device.start_counting()
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(baton.wait(event), 0))
    assert event.command_execution_status == baton.CANCELLED


def test_a_task_group_whose_body_raises_cancels_the_kernel(device: Device) -> None:
    async def scenario() -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(baton.wait(event))
            group.create_task(baton.wait())
            raise KeyError

    event, _ = device.start_counting()
    with pytest.raises(Exception, match="TaskGroup .1 sub-exception"):
        asyncio.run(scenario())
    assert event.command_execution_status == baton.CANCELLED


def test_a_task_cancelled_before_its_first_step_waits_for_settling(device: Device) -> None:
    async def scenario() -> None:
        earlier, _ = device.start_counting()
        event = device.marker(earlier)
        task = asyncio.create_task(baton.wait(event))
        for _ in range(3):
            assert task.cancel("enough")
            await asyncio.sleep(0.01)
        assert event.command_execution_status == baton.CANCELLED
        baton.cancel(earlier)
        with pytest.raises(asyncio.CancelledError, match="enough"):
            await task

    asyncio.run(scenario())


def test_wait_passes_for_a_coroutine_function(device: Device) -> None:
    async def scenario() -> None:
        task = asyncio.create_task(coroutine)
        assert "wait()" in repr(task) and task.get_stack()
        await task

    assert inspect.iscoroutinefunction(baton.wait) and asyncio.iscoroutinefunction(baton.wait)
    assert list(inspect.signature(baton.wait).parameters) == ["events"]
    coroutine = baton.wait(device.marker())
    assert inspect.iscoroutine(coroutine)
    asyncio.run(scenario())
    assert inspect.getcoroutinestate(coroutine) == inspect.CORO_CLOSED


async def time_out_in_anyio(event: cl.Event) -> None:
    with anyio.move_on_after(0.01):
        await baton.wait(event)


async def cancel_an_anyio_group(event: cl.Event) -> None:
    async with anyio.create_task_group() as group:
        group.start_soon(baton.wait, event)
        group.cancel_scope.cancel()


@pytest.mark.parametrize("give_up", [time_out_in_anyio, cancel_an_anyio_group])
def test_a_wait_that_anyio_cancels_sleeps_until_settling(
    device: Device, give_up: Callable[[cl.Event], Awaitable[None]]
) -> None:
    async def scenario() -> None:
        loop = asyncio.get_running_loop()
        loop.call_later(0.2, baton.cancel, earlier)
        with patch.object(loop, "call_soon", wraps=loop.call_soon) as call_soon:
            await give_up(event)
        assert earlier.command_execution_status == baton.CANCELLED
        assert call_soon.call_count < 100

    earlier, _ = device.start_counting()
    event = device.marker(earlier)
    anyio.run(scenario)
    assert event.command_execution_status == baton.CANCELLED


FORKING_HOST = """
import asyncio, os, sys, baton, pyopencl as cl
context = cl.create_some_context(False)
blockers = [cl.UserEvent(context) for _ in range(2)]

async def main():
    started = asyncio.create_task(baton.wait(blockers[0]))
    await asyncio.sleep(0)
    unstarted = asyncio.create_task(baton.wait(blockers[1]))
    if os.fork() == 0:
        sys.exit(0)
    assert os.wait()[1] == 0
    for blocker in blockers:
        blocker.set_status(0)
    await asyncio.gather(started, unstarted)

{run}(main())
"""


@pytest.mark.parametrize("run", ["asyncio.run", "asyncio.new_event_loop().run_until_complete"])
def test_a_forked_child_exits_without_a_traceback_and_disturbs_no_wait(run: str) -> None:
    host = subprocess.run([sys.executable, "-c", FORKING_HOST.format(run=run)],
                          capture_output=True, text=True, timeout=60)
    assert host.returncode == 0 and "Traceback" not in host.stderr, host.stderr


def test_other_tasks_learn_that_one_cancelled_their_event(device: Device) -> None:
    async def scenario() -> None:
        blocker = device.blocker()
        first, second = (asyncio.create_task(baton.wait(blocker)) for _ in range(2))
        await asyncio.sleep(0)
        first.cancel()
        with pytest.raises(baton.Cancelled):
            await second

    asyncio.run(scenario())


def test_closed_loops_leave_no_descriptor(device: Device) -> None:
    def count_after_some_loops() -> int:
        for _ in range(5):
            asyncio.run(baton.wait(device.marker()))
        gc.collect()
        return len(os.listdir("/proc/self/fd"))

    assert count_after_some_loops() == count_after_some_loops()
