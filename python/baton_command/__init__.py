"""The `baton` command. It needs only the standard library, so it works where PyOpenCL does not."""

import argparse
import importlib.metadata
import sys
from pathlib import Path
from typing import Optional

from . import doctor


def own_library() -> Optional[Path]:
    """The runtime that came with this package, in a wheel or a conda package."""
    places = [Path(entry, "baton_opencl.libs") for entry in sys.path if entry]
    places.append(Path(sys.prefix, "lib/baton"))
    libraries = (place / "libbaton.so" for place in places)
    return next((library for library in libraries if library.exists()), None)


def main(version: Optional[str] = None, library: Optional[Path] = None) -> int:
    """An installation by CMake gives its version and its library."""
    version = version or importlib.metadata.version("baton-opencl")
    library = library or own_library()

    parser = argparse.ArgumentParser(prog="baton", description="The Baton OpenCL runtime.")
    parser.add_argument("--version", action="version", version=f"baton {version}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("doctor", help="check that programs can find and use Baton")
    commands.add_parser("library", help="print the path of libbaton.so, for OCL_ICD_VENDORS")

    if parser.parse_args().command == "doctor":
        return doctor.examine(version, library)
    if not library:
        sys.exit("baton: this installation has only the Python packages, and no runtime")
    print(library)
    return 0
