"""gdb on a program that was not written to be debugged."""

import os
import re
import shutil
import subprocess
import sys

import conftest  # noqa: F401
import pytest

KERNEL = """typedef struct { int add; float unused; } options;
global int total = 5;
float twice(float x)
{
    float y = 2 * x;
    return y;
}
kernel void scale(global float *out, int factor, options given)
{
    local int tile[4];
    int id = get_global_id(0), dead = id + 100;
    int row[2] = {id, 2};
    tile[get_local_id(0)] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = row[0];
    sum = twice(sum) + given.add;
    out[id] = sum * factor + total;
}
"""

HOST = """
import sys, numpy, pyopencl as cl
context = cl.create_some_context(False)
program = cl.Program(context, sys.argv[1]).build("-cl-std=CL3.0")
program.scale(cl.CommandQueue(context), (8,), (4,), cl.Buffer(context, 0, 32), numpy.int32(7),
              numpy.int32([3, 0]).tobytes()).wait()
"""

SESSION = [
    ("set breakpoint pending on", None), ("break scale", None), ("run", None),
    ("print factor", "7"), ("delete", None),
    ("break 15 if __global_id[0] == 6", None), ("continue", None),
    ("print __local_id", "{2, 0, 0}"), ("print __group_id[0]", "1"),
    ("print dead", "106"), ("print row", "{6, 2}"), ("print tile", "{4, 5, 6, 7}"),
    ("print given.add", "3"), ("print total", "5"),
    ("next", None), ("print sum", "6"),
    ("step", None), ("print x", "6"), ("print __global_id[0]", "6"),
    ("advance 17", None), ("print sum", "15"),
]


@pytest.mark.skipif(not shutil.which("gdb"), reason="there is no gdb")
def test_gdb_stops_in_one_work_item_steps_and_shows_its_variables() -> None:
    settings = {"BATON_BUILD_OPTIONS": "-g -cl-opt-disable", "BATON_THREADS": "1",
                "PYOPENCL_NO_CACHE": "1"}
    output = subprocess.run(
        ["gdb", "-nx", "-batch", *(word for command, _ in SESSION for word in ("-ex", command)),
         "--args", sys.executable, "-c", HOST, KERNEL], env={**os.environ, **settings},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120).stdout
    if "ptrace" in output:
        pytest.skip("tracing is not allowed")
    assert "float sum = row[0];" in output, output
    printed = re.findall(r"^\$\d+ = (.*)$", output, re.MULTILINE)
    assert printed == [value for _, value in SESSION if value], output
