"""Valgrind shows its program a processor without AVX-512, and does not follow it into baton-cc."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import conftest  # noqa: F401
import pytest

HOST = """
from ctypes import CDLL, byref, c_char_p, c_float, c_size_t, c_ulong, c_void_p
cl = CDLL("libOpenCL.so.1")

def make(name, *arguments):
    function = getattr(cl, "clCreate" + name)
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))

platform, device, out = c_void_p(), c_void_p(), (c_float * 256)()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, c_ulong(2), 1, byref(device), None)
context = make("Context", None, 1, byref(device), None, None)
queue = make("CommandQueue", context, device, c_ulong(0))
source = b"kernel void k(global float *v) { int i = get_global_id(0); v[i] = sqrt(4.f * i * i); }"
program = make("ProgramWithSource", context, 1, byref(c_char_p(source)), None)
print(cl.clBuildProgram(program, 0, None, None, None, None), end=" ")
kernel = make("Kernel", program, b"k")
buffer = make("Buffer", context, c_ulong(0), c_size_t(1024), None)
cl.clSetKernelArg(kernel, 0, c_size_t(8), byref(buffer))
cl.clEnqueueNDRangeKernel(queue, kernel, 1, None, byref(c_size_t(256)), None, 0, None, None)
cl.clEnqueueReadBuffer(queue, buffer, 1, c_size_t(0), c_size_t(1024), out, 0, None, None)
print(out[255])
"""

VALGRIND = ["valgrind", "-q", "--tool=none", "--fair-sched=yes"]

pytestmark = pytest.mark.skipif(not shutil.which("valgrind"), reason="there is no Valgrind")


def run_host(prefix: list[str], **variables: str) -> str:
    return subprocess.run([*prefix, sys.executable, "-S", "-c", HOST], env=os.environ | variables,
                          stdout=subprocess.PIPE, text=True, timeout=120, check=True).stdout


def test_code_suits_the_processor_that_the_host_sees_whatever_is_cached(tmp_path: Path) -> None:
    for is_native in (True, False, False, True):
        prefix = [] if is_native else VALGRIND
        assert run_host(prefix, BATON_CACHE_DIR=str(tmp_path)) == "0 510.0\n"


def test_a_processor_that_the_host_cannot_be_fails_the_build() -> None:
    assert run_host(VALGRIND, BATON_CPU="x86-64-v4").startswith("-11 ")
