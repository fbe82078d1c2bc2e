"""gdb on a kernel that was built with -g."""

import shutil
import subprocess
import sys
from pathlib import Path

import conftest  # noqa: F401
import pytest

KERNEL = """kernel void scale(global int *out, int factor)
{
    int id = get_global_id(0);
    out[id] = id * factor;
}
"""

HOST = """
import sys, numpy, pyopencl as cl
context = cl.create_some_context(False)
source = f'#line 1 "{sys.argv[1]}"\\n' + open(sys.argv[1]).read()
program = cl.Program(context, source).build("-g -cl-opt-disable")
program.scale(cl.CommandQueue(context), (1,), None, cl.Buffer(context, 0, 4), numpy.int32(7)).wait()
"""


@pytest.mark.skipif(not shutil.which("gdb"), reason="there is no gdb")
def test_gdb_stops_at_a_line_and_shows_an_argument(tmp_path: Path) -> None:
    (tmp_path / "scale.cl").write_text(KERNEL)
    commands = ["set breakpoint pending on", "break scale.cl:4", "run", "print factor"]
    output = subprocess.run(
        ["gdb", "-nx", "-batch", *(word for command in commands for word in ("-ex", command)),
         "--args", sys.executable, "-c", HOST, str(tmp_path / "scale.cl")],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120).stdout
    if "ptrace" in output:
        pytest.skip("tracing is not allowed")
    assert "out[id] = id * factor;" in output and "$1 = 7" in output, output
