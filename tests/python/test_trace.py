"""The timeline that BATON_TRACE writes, from small programs in processes of their own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import conftest  # noqa: F401
import pytest

Entry = dict[str, Any]

PRELUDE = """
import baton, ctypes, locale, os, resource, subprocess, sys, threading, time, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void spin(void) { for (;;) {} } kernel void nop(void) {}")
program.build(['-D', 'QUOTED="text"'])
spin, nop = program.spin, program.nop
def start_spinning(queue):
    event = spin(queue, (1,), None)
    while event.command_execution_status > cl.command_execution_status.RUNNING:
        time.sleep(0.001)
    return event
"""


def run(script: str, path: Path, **settings: str) -> str:
    environment = {**os.environ, "BATON_TRACE": str(path), "BATON_THREADS": "2", **settings}
    return subprocess.run([sys.executable, "-c", PRELUDE + script], env=environment, timeout=60,
                          check=True, stderr=subprocess.PIPE, text=True).stderr


def trace_of(script: str, tmp_path: Path, **settings: str) -> list[Entry]:
    assert run(script, tmp_path / "trace.json", **settings) == ""
    entries: list[Entry] = json.loads((tmp_path / "trace.json").read_text("utf-8"))
    return entries


def spans(trace: list[Entry], track_prefix: str) -> list[Entry]:
    names = {e["tid"]: e["args"]["name"] for e in trace if e["name"] == "thread_name"}
    return [e for e in trace if e["ph"] == "X" and names[e["tid"]].startswith(track_prefix)]


def span_under(trace: list[Entry], point: Entry) -> str:
    (span,) = (e for e in spans(trace, "") if e["tid"] == point["tid"]
               and e["ts"] <= point["ts"] <= e["ts"] + e["dur"] + 1e-6)
    return str(span["name"])


def test_queues_workers_and_the_compiler_have_tracks(tmp_path: Path) -> None:
    trace = trace_of("nop(queue, (1 << 16,), (64,)); nop(cl.CommandQueue(context), (1,), None)"
                     ".wait(); queue.finish()", tmp_path, BATON_CACHE="0")
    for track in ("Queue 1", "Queue 2"):
        assert [(s["name"], s["args"]["status"]) for s in spans(trace, track)] == [
            ("nop", "CL_COMPLETE")]
    assert sum(s["args"]["units"] for s in spans(trace, "baton-work")
               if s["args"]["event"] == 1) == 1024
    assert "generate nop" in {s["name"] for s in spans(trace, "baton-compile")}
    (build,) = (s for s in spans(trace, "") if s["name"] == "build program")
    assert not build["args"]["cached"] and 'QUOTED="text"' in build["args"]["options"]


def test_arrows_lead_from_what_was_waited_for(tmp_path: Path) -> None:
    trace = trace_of("""
blocker = cl.UserEvent(context)
first = nop(queue, (1,), None, wait_for=[blocker])
blocker.set_status(0)
first.wait()
cl.enqueue_marker(cl.CommandQueue(context), wait_for=[first]).wait()
""", tmp_path)
    ends = {(e["id"], e["ph"]): span_under(trace, e) for e in trace if e["ph"] in "sf"}
    assert ends == {(1, "s"): "USER", (1, "f"): "nop", (2, "s"): "nop", (2, "f"): "MARKER"}


def test_cancellations_name_their_cause(tmp_path: Path) -> None:
    trace = trace_of("""
endless = start_spinning(queue)
nop(queue, (1,), None, wait_for=[endless])
baton.cancel(endless)
queue.finish()
""", tmp_path)
    assert [(s["name"], s["args"]["cause"]) for s in spans(trace, "Queue")] == [
        ("spin (cancelled)", "clCancelEvent"),
        ("nop (cancelled)", "it waited for spin (event 1), which was cancelled"),
    ]


def test_commands_that_overlap_get_rows_and_those_left_at_exit_appear(tmp_path: Path) -> None:
    trace = trace_of("""
unordered = cl.CommandQueue(context, properties=1)
kept = [start_spinning(unordered), start_spinning(unordered)]
""", tmp_path)
    left = spans(trace, "Queue 1")
    assert [s["args"]["status"] for s in left] == ["unfinished at exit"] * 2
    assert left[0]["tid"] != left[1]["tid"]


def test_names_and_locales_cannot_break_the_file(tmp_path: Path) -> None:
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de"], check=True)
    trace = trace_of(r"""
locale.setlocale(locale.LC_NUMERIC, "de")
other = cl.Program(context, "kernel void gr\u00f6\u00dfe(void) {}")
def build():
    ctypes.CDLL(None).prctl(15, b'a"b\\\n\xff\xc3\xa9')
    other.build()
builder = threading.Thread(target=build)
builder.start()
builder.join()
kernel, = other.all_kernels()
cl.enqueue_nd_range_kernel(queue, kernel, (1,), None).wait()
""", tmp_path, LOCPATH=str(tmp_path))
    assert [s["name"] for s in spans(trace, "Queue")] == ["gr\u00f6\u00dfe"]
    assert spans(trace, 'a"b\\\n\ufffd\u00e9')


def test_children_leave_the_file_to_their_parent(tmp_path: Path) -> None:
    trace = trace_of("""
nop(queue, (1,), None).wait()
if os.fork() == 0:
    nop(cl.CommandQueue(context), (1,), None).wait()
    ctypes.CDLL(None).exit(0)
assert os.wait()[1] == 0
subprocess.run([sys.executable, "-c", "import pyopencl; pyopencl.create_some_context(False)"])
""", tmp_path)
    assert len(spans(trace, "Queue")) == 1
    (other,) = tmp_path.glob("trace.json.*")
    assert not spans(json.loads(other.read_text()), "")


@pytest.mark.parametrize("path, reason", [("missing/trace.json", "No such file"),
                                          ("/dev/null", "not a regular file")])
def test_a_bad_path_is_reported(path: str, reason: str, tmp_path: Path) -> None:
    complaint = run("nop(queue, (1,), None).wait()", tmp_path / path)
    assert complaint.startswith("baton: ignoring BATON_TRACE=") and reason in complaint


@pytest.mark.parametrize("ending, culprit", [
    ("start_spinning(queue); time.sleep(0.1); os.kill(os.getpid(), 9)", "spin"),
    ("crash(queue, (1,), None, None).wait()", "crash"),
])
def test_a_process_that_dies_leaves_what_was_running(ending: str, culprit: str,
                                                     tmp_path: Path) -> None:
    with pytest.raises(subprocess.CalledProcessError):
        run("""
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
crash = cl.Program(context, "kernel void crash(global int *p) { *p = 1; }").build().crash
nop(queue, (1,), None).wait()
""" + ending, tmp_path / "trace.json")
    trace = json.loads((tmp_path / "trace.json").read_text() + "]")
    assert [s["name"] for s in spans(trace, "Queue")] == ["nop"]
    assert [e["name"] for e in trace if e["ph"] == "B"] == [culprit]
