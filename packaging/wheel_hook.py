"""Builds the runtime with CMake, and puts it into the wheel.

BATON_BUILD_DIR names a build directory to use and keep. CMAKE_ARGS has options for a new one.
"""
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Union

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RUNTIME = "baton_opencl.libs"

# PyOpenCL's wheel has a loader of its own, which also reads the ICD files beside itself. It hands
# their text to dlopen(), for which $ORIGIN is that directory.
ICD_FILE = "pyopencl/.libs/baton.icd"
ICD_TEXT = f"$ORIGIN/../../{RUNTIME}/libbaton.so\n"


def cmake(*arguments: Union[str, Path]) -> None:
    """CMake says itself what is wrong, and a traceback would bury that."""
    if subprocess.run(["cmake", *arguments]).returncode != 0:
        sys.exit(1)


def has_recent_cmake() -> bool:
    said = subprocess.getoutput("cmake --version")
    version = re.match(r"cmake version (\d+)\.(\d+)", said)
    return version is not None and (int(version[1]), int(version[2])) >= (3, 25)


def configure(source: str, build: Path) -> None:
    compilers = [os.environ.get("CC") or "cc", os.environ.get("CXX") or "c++"]
    if missing := [name for name in compilers if not shutil.which(shlex.split(name)[0])]:
        sys.exit(f"Baton cannot be built without {' and '.join(missing)}, nor without the other "
                 "packages that docs/installing.md lists. On Debian 12, `./dev build` in a "
                 "checkout installs them all.")
    cmake("-S", source, "-B", build, "-G", "Ninja", "--log-level=WARNING", "-DBATON_TESTS=OFF",
          "-DBATON_EXAMPLES=OFF", "-DCMAKE_BUILD_TYPE=RelWithDebInfo", f"-DPYTHON={sys.executable}",
          *shlex.split(os.environ.get("CMAKE_ARGS", "")))


class RuntimeHook(BuildHookInterface):  # type: ignore
    def dependencies(self) -> list[str]:
        present = {"cmake>=3.25": has_recent_cmake(), "ninja": shutil.which("ninja")}
        return [tool for tool in present if not present[tool]]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        work = Path(self.scratch.name)
        build = Path(os.environ.get("BATON_BUILD_DIR") or work / "build")
        if not (build / "cmake_install.cmake").exists():
            configure(self.root, build)
        cmake("--build", build, "--target", "portable")
        tree = work / "tree"
        for component in "common", "portable":
            cmake("--install", build, "--component", component, "--prefix", tree, "--strip")

        runtime = next(tree.glob("**/baton/libbaton.so")).parent
        binaries = [runtime / "baton-cc", *runtime.glob("lib*")]
        (work / "baton.icd").write_text(ICD_TEXT)
        build_data["force_include"] = {
            **{str(file): f"{RUNTIME}/{file.name}" for file in binaries},
            str(work / "baton.icd"): ICD_FILE,
        }
        build_data["extra_metadata"] = {str(tree / "share/doc/baton/licences"): "licences"}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + (build / "portable/platform.txt").read_text()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
