"""Runs each example, which checks its own result."""

import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import BUILD, POCL, ROOT


def built(name: str) -> Path:
    path = BUILD / "examples" / name
    if name in ("viewer", "fractal_demo") and not path.exists():
        pytest.skip(f"the build left out {name}")
    return path


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True, timeout=120)


@pytest.mark.parametrize(
    "name, last_words",
    [("first_steps", "was cancelled"), ("epoll_loop", "interrupted after"), ("tuner", "chose")],
)
def test_example_succeeds(name: str, last_words: str) -> None:
    assert last_words in run(built(name)).splitlines()[-1]


def test_demo_reports_both_latencies_and_writes_a_png(tmp_path: Path) -> None:
    output = run(built("fractal_demo"), tmp_path / "last frame.png")
    assert re.search(r"^waiting .* ms\ncancelling .* ms$", output, re.MULTILINE)
    assert (tmp_path / "last frame.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "server",
    [[built("libev_server")], [sys.executable, ROOT / "examples/asyncio_server.py"]],
    ids=["libev", "asyncio"],
)
def test_server_answers_times_out_and_cancels(server: list[object]) -> None:
    assert "hang-up cancelled" in run(sys.executable, ROOT / "examples/check_server.py", *server)


def test_array_server_times_out_in_silence_and_answers_the_others() -> None:
    output = run(sys.executable, ROOT / "bench/timeouts.py", "--requests", 12)
    assert "wrong answers\t0\t" in output and "standard error\t0\t" in output


@pytest.mark.skipif(not POCL.exists(), reason="there is no PoCL")
def test_asyncio_server_answers_on_pocl(tmp_path: Path) -> None:
    path = str(tmp_path / "socket")
    command = [sys.executable, str(ROOT / "examples/asyncio_server.py"), path]
    environment = {**os.environ, "OCL_ICD_VENDORS": str(POCL)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            assert server.stdout and server.stdout.readline() == "listening\n"
            for limit, count in [(100, 25), (10_000, 1229)]:
                with socket.socket(socket.AF_UNIX) as client:
                    client.connect(path)
                    client.sendall(b"%d 60000\n" % limit)
                    assert int(client.recv(100)) == count
        finally:
            server.terminate()


@pytest.fixture
def display(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """A private X server, as large as the viewer's window."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "960x600x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


@pytest.mark.usefixtures("display")
def test_viewer_pans_zooms_and_cancels_stale_frames() -> None:
    software = {"SDL_VIDEODRIVER": "x11", "SDL_RENDER_DRIVER": "software"}
    environment = {**os.environ, **software, "SDL_FRAMEBUFFER_ACCELERATION": "0"}
    command = ["timeout", "100", str(built("viewer"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as viewer:
        assert viewer.stdout
        assert viewer.stdout.readline().startswith("drew -0.7453")

        drag = " ".join(f"mousemove {480 + 10 * step} 300 sleep 0.01" for step in range(1, 11))
        script = f"mousemove 480 300 sleep 0.1 mousedown 1 {drag} mouseup 1 click 4"
        run("xdotool", *script.split())
        zoomed = next(line for line in viewer.stdout if "1.2e-05 a pixel" in line)
        assert float(zoomed.split()[1]) < -0.746

        run("xdotool", "key", "q")
        assert re.search(r"cancelled [1-9]\d* stale frames", viewer.stdout.read())
    assert viewer.returncode == 0
