"""Asks OpenCL and NVIDIA's driver, in a process that may crash or hang for it.

    probe.py loader LOADER      the loader's file, and each platform that it lists
    probe.py icd LIBRARY        whether the library loads, and is one for a loader
    probe.py devices LIBRARY    each of Baton's devices, and whether a kernel runs there
    probe.py driver             the version of NVIDIA's driver

Each answer is a line of JSON. One with "error" is the last.
"""

import ctypes
import json
import os
import sys
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_uint64, c_void_p
from typing import Any

# Positions in cl_icd_dispatch. A platform's table serves with any loader, or none.
SLOTS = {
    "clGetPlatformInfo": 1, "clGetDeviceIDs": 2, "clGetDeviceInfo": 3, "clCreateContext": 4,
    "clCreateCommandQueue": 9, "clCreateBuffer": 14, "clCreateProgramWithSource": 26,
    "clBuildProgram": 30, "clGetProgramBuildInfo": 33, "clCreateKernel": 34, "clSetKernelArg": 38,
    "clEnqueueReadBuffer": 48, "clEnqueueNDRangeKernel": 59,
}
PLATFORM_VERSION, PLATFORM_NAME = 0x901, 0x902
DEVICE_TYPE, DEVICE_NAME, BUILD_LOG = 0x1000, 0x102B, 0x1183
TYPE_GPU, TYPE_ALL, READ_WRITE = 4, 0xFFFFFFFF, 1
NOT_FOUND = {-1, -1001}  # no device, no platform

SOURCE = b"kernel void squares(global int *out) { int i = get_global_id(0); out[i] = i * i; }"
COUNT = 256


class Failure(Exception):
    pass


class Platform:
    def __init__(self, handle: c_void_p) -> None:
        self.handle = handle
        self._table = ctypes.cast(handle, POINTER(POINTER(c_void_p)))[0]

    def function(self, name: str, result: Any = c_int32) -> Any:
        return ctypes.CFUNCTYPE(result)(self._table[SLOTS[name]])

    def call(self, name: str, *arguments: Any) -> None:
        if error := self.function(name)(*arguments):
            raise Failure(f"{name} failed with error {error}")

    def create(self, name: str, *arguments: Any) -> c_void_p:
        error = c_int32()
        handle = self.function(name, c_void_p)(*arguments, byref(error))
        if error.value:
            raise Failure(f"{name} failed with error {error.value}")
        return c_void_p(handle)

    def text(self, name: str, *arguments: Any) -> str:
        size = c_size_t()
        self.call(name, *arguments, c_size_t(0), None, byref(size))
        text = ctypes.create_string_buffer(size.value)
        self.call(name, *arguments, size, text, None)
        return text.value.decode(errors="replace").strip()


def say(**answer: Any) -> None:
    print(json.dumps(answer), flush=True)


def handles(function: Any, *arguments: Any) -> list[c_void_p]:
    found, count = (c_void_p * 64)(), c_int32()
    error = function(*arguments, len(found), found, byref(count))
    if error and error not in NOT_FOUND:
        raise Failure(f"listing failed with error {error}")
    return [c_void_p(handle) for handle in found[:count.value]]


def file_of(function: Any) -> str:
    info = (c_char_p * 4)()  # a Dl_info, which starts with the file's name
    ctypes.CDLL(None).dladdr(function, info)
    return os.path.realpath(os.fsdecode(info[0] or b""))


def ask_loader(name: str) -> None:
    loader = ctypes.CDLL(name)
    say(file=file_of(loader.clGetPlatformIDs))
    for handle in handles(loader.clGetPlatformIDs):
        texts = [ctypes.create_string_buffer(1024) for _ in range(2)]
        for query, text in zip((PLATFORM_NAME, PLATFORM_VERSION), texts):
            loader.clGetPlatformInfo(handle, query, c_size_t(len(text)), text, None)
        name, version = (text.value.decode(errors="replace") for text in texts)
        is_baton = name == "Baton"
        library = file_of(Platform(handle).function("clGetDeviceIDs")) if is_baton else None
        say(name=name, version=version, library=library)


def ask_icd(name: str) -> None:
    say(file=file_of(ctypes.CDLL(name).clGetExtensionFunctionAddress))


def run_kernel(platform: Platform, device: c_void_p) -> None:
    context = platform.create("clCreateContext", None, 1, byref(device), None, None)
    queue = platform.create("clCreateCommandQueue", context, device, c_uint64(0))
    source = c_char_p(SOURCE)
    program = platform.create("clCreateProgramWithSource", context, 1, byref(source), None)
    if platform.function("clBuildProgram")(program, 0, None, None, None, None):
        log = platform.text("clGetProgramBuildInfo", program, device, BUILD_LOG)
        raise Failure(f"the build failed: {log}")

    squares = (c_int32 * COUNT)()
    size = c_size_t(ctypes.sizeof(squares))
    buffer = platform.create("clCreateBuffer", context, c_uint64(READ_WRITE), size, None)
    kernel = platform.create("clCreateKernel", program, b"squares")
    platform.call("clSetKernelArg", kernel, 0, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
    platform.call("clEnqueueNDRangeKernel", queue, kernel, 1, None, byref(c_size_t(COUNT)), None,
                  0, None, None)
    platform.call("clEnqueueReadBuffer", queue, buffer, 1, c_size_t(0), size, squares,
                  0, None, None)
    if list(squares) != [i * i for i in range(COUNT)]:
        raise Failure("the kernel's results are wrong")


def ask_devices(name: str) -> None:
    look_up = ctypes.CDLL(name).clGetExtensionFunctionAddress
    look_up.restype = ctypes.CFUNCTYPE(c_int32)
    platform = Platform(handles(look_up(b"clIcdGetPlatformIDsKHR"))[0])
    for device in handles(platform.function("clGetDeviceIDs"), platform.handle, c_uint64(TYPE_ALL)):
        kind, failure = c_uint64(), None
        platform.call("clGetDeviceInfo", device, DEVICE_TYPE, c_size_t(8), byref(kind), None)
        try:
            run_kernel(platform, device)
        except Failure as error:
            failure = str(error)
        say(name=platform.text("clGetDeviceInfo", device, DEVICE_NAME),
            kind="GPU" if kind.value & TYPE_GPU else "CPU", failure=failure)


def ask_driver() -> None:
    get_version, version = ctypes.CDLL("libcuda.so.1").cuDriverGetVersion, c_int32()
    get_version(byref(version))
    say(file=file_of(get_version), cuda=f"{version.value // 1000}.{version.value % 1000 // 10}")


if __name__ == "__main__":
    try:
        globals()[f"ask_{sys.argv[1]}"](*sys.argv[2:])
    except (Failure, OSError, AttributeError) as error:  # the last is for a missing symbol
        say(error=str(error))
