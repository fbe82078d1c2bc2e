"""baton.scope, and what it does about pyopencl.array."""

import asyncio
import contextlib
import gc
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import anyio
import numpy
import pyopencl as cl
import pyopencl.array as cl_array
import pytest

import baton

DATA = numpy.arange(64, dtype=numpy.float32)
SOON = 0.02


class Device:
    def __init__(self) -> None:
        platform = next(each for each in cl.get_platforms() if each.name == "Baton")
        self.context = cl.Context(platform.get_devices()[:1])
        source = "kernel void count(volatile global long *n) { for (;;) *n += 1; }"
        self.kernel = cl.Program(self.context, source).build().count
        self.counter = numpy.zeros(1, numpy.int64)
        self.buffer = cl.Buffer(self.context, cl.mem_flags.USE_HOST_PTR, hostbuf=self.counter)
        self.shared = cl_array.to_device(cl.CommandQueue(self.context), DATA)
        warm = self.shared * self.shared + 1
        warm += 1
        warm.finish()
        with pytest.raises(KeyError), baton.scope(self.context) as queue:
            self.start_counting(queue)
            raise KeyError

    def spin(self, queue: cl.CommandQueue) -> None:
        """Enqueues an endless kernel, which writes to host memory."""
        self.event = self.kernel(queue, (1,), None, self.buffer)

    def start_counting(self, queue: cl.CommandQueue) -> None:
        self.counter[0] = 0
        self.spin(queue)
        while not self.counter[0]:
            assert baton.wait_any([self.event], 0.001) is None

    def assert_stopped(self) -> None:
        last = int(self.counter[0])
        assert self.event.command_execution_status == baton.CANCELLED
        time.sleep(0.002)
        assert self.counter[0] == last


@pytest.fixture(scope="module")
def device() -> Device:
    return Device()


@pytest.fixture
def ctrl_c() -> Iterator[Callable[[], None]]:
    """Gives a function that has Ctrl-C pressed soon."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: threading.Timer(SOON, os.kill, [os.getpid(), signal.SIGINT]).start()
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    assert signal.set_wakeup_fd(-1) == -1


def test_each_scope_has_a_queue_of_its_own_with_its_priority(device: Device) -> None:
    with baton.scope(device.context) as outer:
        gate = cl.UserEvent(device.context)
        bystander = cl.enqueue_marker(outer, wait_for=[gate])
        with pytest.raises(TimeoutError), baton.scope(device.context, 0, "high") as inner:
            assert inner != outer
        gate.set_status(0)
    assert bystander.command_execution_status == 0

    with patch("baton._scope.create_queue", wraps=baton.create_queue) as create_queue:
        baton.scope(device.context, priority="low")
    assert create_queue.call_args.kwargs["priority"] == "low"


def test_arrays_compute_in_a_scope_and_outlive_its_deadline(device: Device) -> None:
    async def scenario(timeout: float) -> bool:
        with contextlib.suppress(TimeoutError):
            async with baton.scope(device.context, timeout=timeout, priority="high") as queue:
                x = cl_array.to_device(queue, DATA)
                y, _ = (x * x + 1).get_async()
                await baton.finish(queue)
                assert (y == DATA * DATA + 1).all()
            await asyncio.sleep(timeout)
            assert (await baton.get(x) == DATA).all()
            return True
        return False

    assert any(asyncio.run(scenario(timeout)) for timeout in (0.05, 0.5, 5, 50))  # for busy hosts


@pytest.mark.parametrize("is_async", [False, True])
def test_leaving_normally_waits(device: Device, is_async: bool) -> None:
    def enqueue(queue: cl.CommandQueue) -> cl.Event:
        return cl.enqueue_marker(queue, wait_for=[baton.timer(device.context, SOON)])

    async def scenario() -> int:
        if is_async:
            async with baton.scope(device.context) as queue:
                event = enqueue(queue)
        else:
            with baton.scope(device.context) as queue:
                event = enqueue(queue)
        return int(event.command_execution_status)

    assert asyncio.run(scenario()) == 0


BLOCKING_CALLS: dict[str, Callable[[Any], object]] = {
    "leaving": lambda array: None,
    "finish": lambda array: array.queue.finish(),
    "get": lambda array: array.get(),
    "in place": lambda array: [array.__iadd__(1) for _ in range(20)],
}
blocking_calls = pytest.mark.parametrize("block", BLOCKING_CALLS.values(), ids=list(BLOCKING_CALLS))


@blocking_calls
def test_a_timeout_ends_a_blocking_call(device: Device, block: Callable[[Any], object]) -> None:
    def work(queue: cl.CommandQueue) -> None:
        device.spin(queue)
        block(cl_array.empty(queue, DATA.shape, DATA.dtype))

    async def scenario() -> None:
        async with baton.scope(device.context, timeout=SOON) as queue:
            work(queue)

    start = time.monotonic()
    with pytest.raises(TimeoutError), baton.scope(device.context, timeout=SOON) as queue:
        work(queue)
    assert time.monotonic() - start >= SOON
    device.assert_stopped()

    with pytest.raises(TimeoutError):
        asyncio.run(scenario())
    device.assert_stopped()


@pytest.mark.parametrize("pause", [baton.finish, lambda _: asyncio.sleep(1000)])
def test_a_timeout_ends_any_await_and_leaves_the_task_alive(device: Device, pause: Any) -> None:
    async def scenario() -> None:
        with pytest.raises(TimeoutError):
            async with baton.scope(device.context, timeout=SOON) as queue:
                device.spin(queue)
                await pause(queue)
        device.assert_stopped()
        await asyncio.sleep(0.001)

    asyncio.run(scenario())


def test_an_outer_timeout_passes_through_an_inner_scope(device: Device) -> None:
    async def scenario() -> None:
        async with baton.scope(device.context, timeout=SOON):
            async with baton.scope(device.context, timeout=1000) as queue:
                device.spin(queue)

    with pytest.raises(TimeoutError, match=f"{SOON} seconds"):
        asyncio.run(scenario())
    device.assert_stopped()


@pytest.mark.parametrize("seconds", [0, 1000], ids=["while leaving", "inside"])
def test_cancelling_the_task_cancels_the_work(device: Device, seconds: int) -> None:
    async def request() -> None:
        async with baton.scope(device.context, timeout=1000) as queue:
            device.start_counting(queue)
            await asyncio.sleep(seconds)

    async def scenario() -> None:
        task = asyncio.create_task(request())
        await asyncio.sleep(0.005)
        while task.cancel():
            await asyncio.sleep(0)
        assert task.cancelled()
        device.assert_stopped()

        with anyio.move_on_after(0.005):
            await request()
        device.assert_stopped()

    asyncio.run(scenario())


def test_an_exception_cancels_the_work_and_all_that_comes_later(device: Device) -> None:
    async def scenario() -> None:
        async with baton.scope(device.context) as queue:
            device.start_counting(queue)
            raise KeyError

    with pytest.raises(KeyError):
        asyncio.run(scenario())
    device.assert_stopped()

    with pytest.raises(KeyError), baton.scope(device.context) as queue:
        device.start_counting(queue)
        raise KeyError
    device.assert_stopped()
    device.spin(queue)
    device.assert_stopped()


def test_a_thread_keeps_blocking_calls_off_the_loop(device: Device) -> None:
    async def request() -> None:
        async with baton.scope(device.context) as queue:
            device.spin(queue)
            array = cl_array.empty(queue, DATA.shape, DATA.dtype)
            await asyncio.to_thread(BLOCKING_CALLS["in place"], array)

    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(request(), SOON))
    device.assert_stopped()


@blocking_calls
def test_ctrl_c_ends_a_blocking_call(
    device: Device, ctrl_c: Callable[[], None], block: Callable[[Any], object]
) -> None:
    def work(queue: cl.CommandQueue) -> None:
        device.start_counting(queue)
        ctrl_c()
        block(cl_array.empty(queue, DATA.shape, DATA.dtype))

    async def scenario() -> None:
        async with baton.scope(device.context, timeout=1000) as queue:
            work(queue)

    with pytest.raises(KeyboardInterrupt), baton.scope(device.context) as queue:
        work(queue)
    device.assert_stopped()

    with pytest.raises(KeyboardInterrupt):
        asyncio.run(scenario())
    device.assert_stopped()


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGINT])
def test_the_loops_own_signal_handlers_run_and_cancel_nothing(device: Device, number: int) -> None:
    async def scenario() -> None:
        handled = asyncio.Semaphore(0)
        asyncio.get_running_loop().add_signal_handler(number, handled.release)
        async with baton.scope(device.context) as queue:
            signal.raise_signal(number)
            await handled.acquire()
            await baton.finish(queue)
        signal.raise_signal(number)
        await handled.acquire()

    asyncio.run(asyncio.wait_for(scenario(), 60))


def test_a_scope_works_in_another_thread(device: Device) -> None:
    def request() -> None:
        with baton.scope(device.context, timeout=SOON) as queue:
            device.spin(queue)

    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.to_thread(request))
    device.assert_stopped()


def test_arrays_that_were_only_read_stay_usable(device: Device) -> None:
    with pytest.raises(TimeoutError), baton.scope(device.context, timeout=SOON) as queue:
        device.spin(queue)
        device.shared.with_queue(queue) * device.shared.with_queue(queue)
        device.shared.get_async(queue)
        device.shared[:8].with_queue(queue).get_async()
    assert ((device.shared + 1).get() == DATA + 1).all()


def test_a_timeout_searches_the_heap_only_for_a_missing_copy(device: Device) -> None:
    async def request() -> None:
        async with baton.scope(device.context, timeout=SOON) as queue:
            x = cl_array.to_device(queue, DATA)
            device.spin(queue)
            await baton.get(x)

    async def scenario() -> int:
        with patch("gc.get_referrers", wraps=gc.get_referrers) as search:
            await asyncio.gather(request(), request(), return_exceptions=True)
        return search.call_count

    gc.collect()
    asyncio.run(scenario())
    gc.collect()
    assert asyncio.run(scenario()) == 0


def test_an_array_that_was_to_be_written_refuses_to_be_read(device: Device) -> None:
    array = device.shared.copy()
    with pytest.raises(TimeoutError), baton.scope(device.context, timeout=SOON) as queue:
        device.spin(queue)
        view = array.with_queue(queue)
        view += 1
        view.get_async()
    with pytest.raises(baton.Cancelled):
        asyncio.run(baton.get(array))


def test_a_timeout_in_get_spares_those_who_share_the_array(device: Device) -> None:
    async def request(is_endless: bool) -> Any:
        async with baton.scope(device.context, SOON if is_endless else None) as queue:
            if is_endless:
                device.spin(queue)
            return await baton.get(device.shared, queue)

    async def scenario() -> None:
        late, prompt = await asyncio.gather(request(True), request(False), return_exceptions=True)
        assert isinstance(late, TimeoutError) and (prompt == DATA).all()

    asyncio.run(scenario())


def test_get_takes_any_contiguous_array(device: Device) -> None:
    views = [(a[3:9], a.reshape(4, 16).T, a[:0]) for a in (device.shared, DATA)]
    for array, expected in zip(*views):
        assert numpy.array_equal(asyncio.run(baton.get(array)), expected)
    with pytest.raises(ValueError, match="contiguous"):
        asyncio.run(baton.get(device.shared[::2]))


def test_cancelled_copies_are_freed_in_silence(
    device: Device, capfd: pytest.CaptureFixture[str]
) -> None:
    async def request(host: Any) -> None:
        async with baton.scope(device.context, timeout=SOON) as queue:
            device.spin(queue)
            x = device.shared.with_queue(queue)
            copies = [cl.enqueue_copy(queue, host, x.data, is_blocking=False)]
            y = (x * x + 1).get_async()
            await baton.get(x)
            pytest.fail(f"{copies} and {y} were not cancelled")

    host = numpy.empty_like(DATA)
    references = sys.getrefcount(host)
    with pytest.raises(TimeoutError):
        asyncio.run(request(host))
    gc.collect()
    with baton.scope(device.context):
        assert sys.getrefcount(host) == references
    assert capfd.readouterr().err == ""


EXITING_HOST = """
import baton, numpy, os, pyopencl as cl, pyopencl.array, signal
context = cl.create_some_context(False)
signal.signal(signal.SIGINT, signal.default_int_handler)
with baton.scope(context) as queue:
    x = pyopencl.array.to_device(queue, numpy.zeros(4))
    if os.fork() == 0:
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            os._exit(0)
    os.wait()
try:
    with baton.scope(context, timeout=0) as queue:
        y = x.get_async(queue)
except TimeoutError:
    print("timeout")
"""


def test_a_childs_ctrl_c_is_its_own_and_the_exit_is_silent() -> None:
    host = subprocess.run([sys.executable, "-W", "ignore::DeprecationWarning", "-c", EXITING_HOST],
                          capture_output=True, text=True, timeout=60)
    assert (host.returncode, host.stdout, host.stderr) == (0, "timeout\n", "")


def test_misuse_is_named(device: Device) -> None:
    with pytest.raises(ValueError, match="'urgent'"):
        baton.scope(device.context, priority="urgent")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="pyopencl.Context"):
        baton.scope(device.shared.queue)
    with pytest.raises(ValueError, match="not a number"), baton.scope(device.context, numpy.nan):
        pass
    scope = baton.scope(device.context)
    with scope, pytest.raises(RuntimeError, match="only once"), scope:
        pass
