"""`baton doctor`: why a program does not see Baton, or cannot use it."""

import os
import platform
import subprocess
from pathlib import Path
from typing import Optional

from .loaders import check_loaders
from .report import Answer, Report, probe

VARIABLES = ("BATON_", "OCL_ICD_", "OPENCL_", "PYOPENCL_", "CUDA_VISIBLE_", "LD_LIBRARY_PATH")


def list_variables(report: Report) -> None:
    report.section("Environment variables")
    settings = [f"{name}={os.environ[name]}" for name in sorted(os.environ)
                if name.startswith(VARIABLES)]
    report.line("\n".join(settings) or "none that concerns OpenCL")


def check_compiler(report: Report, library: Path) -> None:
    report.section("Runtime")
    report.line(str(library))
    try:
        done = subprocess.run([library.resolve().with_name("baton-cc"), "--version"], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        report.line(done.stdout.strip() or f"baton-cc ends with status {done.returncode}")
        works = done.returncode == 0
    except OSError as error:
        report.line(f"{error.filename}: {error.strerror}")
        works = False
    if not works:
        report.advise("Install Baton again: its compiler is missing, damaged or not executable.")


def check_devices(report: Report, library: Path) -> Answer:
    report.section("Devices")
    answer = probe("devices", str(library), BATON_LOG="1")
    for device in answer.rows:
        report.line(f"{device['kind']} {device['name']}: {device['failure'] or 'ran a kernel'}")
        if device["failure"]:
            report.advise(f"Kernels do not run on {device['name']}: {device['failure']}")
    if answer.error:
        report.line(answer.error)
        report.advise("Baton does not start. If BATON_DEVICES=cpu cures that, NVIDIA's driver is "
                      "at fault.\nIf not, install Baton again.")
    elif not answer.rows:
        report.line("none")
        only_gpus = os.environ.get("BATON_DEVICES") == "gpu"
        remedy = "Unset BATON_DEVICES." if only_gpus else "It needs a processor with SSE4.2."
        report.advise(f"Baton offers no device. {remedy}")

    for line in answer.log:
        if line.startswith("ignoring "):
            report.advise(f"Baton is {line}")
    return answer


def check_driver(report: Report, devices: Answer) -> None:
    report.section("NVIDIA's driver")
    driver = probe("driver")
    if not driver.rows:
        report.line(f"none, so no GPU: {driver.error}")
        if Path("/dev/nvidiactl").exists():
            report.advise("This machine has an NVIDIA GPU. Install the driver's libcuda.so.1, or "
                          "add its directory to LD_LIBRARY_PATH.")
        return

    report.line(f"{driver.rows[0]['file']}, for CUDA {driver.rows[0]['cuda']}")
    if os.environ.get("BATON_DEVICES") == "cpu":
        report.line("not used, because of BATON_DEVICES")
    for line in devices.log:
        if line.startswith("no GPU"):
            report.line(line)
            if "Baton needs" in line or "driver lacks" in line:
                report.advise("To use a GPU, update NVIDIA's driver.")


def cache_directory() -> Optional[Path]:
    """As src/devices/compiler/cache_directory.c chooses it."""
    if given := os.environ.get("BATON_CACHE_DIR"):
        return Path(given)
    for variable, rest in ("XDG_CACHE_HOME", "baton"), ("HOME", ".cache/baton"):
        if os.environ.get(variable, "").startswith("/"):
            return Path(os.environ[variable], rest)
    return None


def check_cache(report: Report, devices: Answer) -> None:
    report.section("Cache of compiled kernels")
    directory = cache_directory()
    refusals = [line for line in devices.log
                if line.startswith(("not using the cache", "ignoring BATON_CACHE_DIR"))]
    if os.environ.get("BATON_CACHE") == "0":
        report.line("off, because of BATON_CACHE")
    elif refusals or not directory:
        report.line(refusals[0] if refusals else "none, since HOME is not set")
        report.advise("Each run compiles its kernels again. Set BATON_CACHE_DIR to a directory "
                      "that only you can write to.")
    else:
        sizes = [entry.stat().st_size for entry in directory.glob("*") if entry.is_file()]
        report.line(f"{directory}: {len(sizes)} entries, {sum(sizes) / 2**20:.1f} MiB")


def examine(version: str, library: Optional[Path]) -> int:
    """Returns the exit status: 1 if there is something to change."""
    report = Report()
    print(f"Baton {version}, with Python {platform.python_version()} on {platform.platform()}")
    list_variables(report)
    library = check_loaders(report, library)
    if library:
        check_compiler(report, library)
        devices = check_devices(report, library)
        check_driver(report, devices)
        check_cache(report, devices)
    else:
        report.advise("Only Baton's Python part is installed, and no loader lists its runtime.\n"
                      "Install the whole wheel with pip's --force-reinstall, or set "
                      "OCL_ICD_VENDORS to a build directory.")
    return report.conclude()
