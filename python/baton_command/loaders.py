"""Whether programs find Baton: the ICD loaders, and the files and variables that they read."""

import importlib.util
import os
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from .report import Report, probe


@dataclass
class Loader:
    title: str
    name: str  # for dlopen()
    variables: dict[str, str] = field(default_factory=dict)
    file: Optional[Path] = None
    first_platform: Optional[str] = None
    batons: list[Path] = field(default_factory=list)  # the libraries that it lists


def pyopencl_directory() -> Optional[Path]:
    spec = importlib.util.find_spec("pyopencl")
    return Path(spec.origin).parent if spec and spec.origin else None


def find_loaders() -> list[Loader]:
    """The first is the one that this Python's programs use."""
    own = Path(sys.prefix, "lib/libOpenCL.so.1")  # conda's
    loaders = [Loader("This environment's", str(own)) if own.exists()
               else Loader("The system's", "libOpenCL.so.1")]
    if pyopencl := pyopencl_directory():
        for bundled in pyopencl.glob(".libs/libOpenCL*"):
            loaders.insert(0, Loader("PyOpenCL's", str(bundled), {"PYOPENCL_HOME": str(pyopencl)}))
    return loaders


def list_platforms(report: Report, loader: Loader) -> None:
    answer = probe("loader", loader.name, **loader.variables)
    if not answer.rows:
        report.line(f"{loader.title}: {answer.error}")
        return

    found, *platforms = answer.rows
    loader.file = Path(found["file"])
    report.line(f"{loader.title}: {loader.file}")
    for platform in platforms:
        library = f", from {platform['library']}" if platform["library"] else ""
        report.line(f"{platform['name']} ({platform['version']}){library}", 2)
    if answer.error or not platforms:
        report.line(answer.error or "lists no platform", 2)
    loader.first_platform = platforms[0]["name"] if platforms else None
    loader.batons = [Path(platform["library"]) for platform in platforms if platform["library"]]


def icd_files(loaders: list[Loader]) -> list[Path]:
    places = [os.environ.get("OCL_ICD_VENDORS"), os.environ.get("OPENCL_VENDOR_PATH"),
              "/etc/OpenCL/vendors", f"{sys.prefix}/etc/OpenCL/vendors"]
    places += [f"{home}/.libs" for loader in loaders for home in loader.variables.values()]
    files: list[Path] = []
    for place in map(Path, filter(None, places)):
        files += [place] if place.suffix == ".icd" else sorted(place.glob("*.icd"))
    return list(dict.fromkeys(files))


def check_icd_file(report: Report, file: Path) -> None:
    try:
        name = file.read_text(errors="replace").partition("\n")[0]
    except OSError as error:
        report.line(f"{file}: {error.strerror}")
        return

    # A loader also finds a bare name in its own directory: PyOpenCL's and conda's do.
    library = name.replace("$ORIGIN", str(file.parent))
    nearby = [file.parent / name, file.parent / "../../../lib" / name]
    if "/" not in name and not file.is_relative_to("/etc"):
        library = next((str(place) for place in nearby if place.is_file()), name)
    fault = probe("icd", library).error if name and "\0" not in name else "it names no library"
    report.line(f"{file}: {name}")
    if fault:
        report.line(f"does not load: {fault}", 2)


def explain_absence(loader: Loader, library: Path) -> str:
    if loader.batons:
        cause = f"It lists another copy of Baton, {loader.batons[0]}. For this one, do"
    elif vendors := os.environ.get("OCL_ICD_VENDORS"):
        cause = f"OCL_ICD_VENDORS={vendors} decides what it lists. Unset that, or do"
    else:
        cause = "No ICD file that it reads leads to Baton. Do"
    path = shlex.quote(str(library))
    return (f"{loader.title} loader does not list {library}.\n{cause} one of these:\n"
            f"  export OCL_ICD_VENDORS={path}  # with ocl-icd, which then lists no other\n"
            f"  export OCL_ICD_FILENAMES={path}  # with Khronos's loader\n"
            f"  echo {path} | sudo tee /etc/OpenCL/vendors/baton.icd  # for every user")


def advise_on(report: Report, loaders: list[Loader], library: Path) -> None:
    """A wheel must serve PyOpenCL, and any other installation programs in any language."""
    in_wheel = library.parent.name == "baton_opencl.libs"
    main = next((loader for loader in loaders if in_wheel or not loader.variables), loaders[0])
    setting = f"OCL_ICD_VENDORS={shlex.quote(str(library))}"
    for loader in loaders:
        if library.resolve() in loader.batons:
            if loader.first_platform != "Baton":
                report.note(f"{loader.title} loader lists {loader.first_platform} first. A program "
                            f"that takes the first platform needs\n{setting}")
        elif loader is main:
            report.advise(explain_absence(loader, library))
        else:
            report.note(f"{loader.title} loader does not list this Baton. A program that uses it "
                        f"needs\n{setting}")


def check_loaders(report: Report, library: Optional[Path]) -> Optional[Path]:
    """Returns the library to try: the one given, or else one that a loader lists."""
    report.section("Loaders, and the platforms that each lists")
    loaders = find_loaders()
    for loader in loaders:
        list_platforms(report, loader)

    report.section("ICD files")
    files = icd_files(loaders)
    for file in files:
        check_icd_file(report, file)
    if not files:
        report.line("none")

    library = library or next((found for loader in loaders for found in loader.batons), None)
    present = [loader for loader in loaders if loader.file]
    if not present:
        report.advise("There is no OpenCL loader. PyOpenCL's wheel has one (pip install pyopencl), "
                      "and so has\nDebian's ocl-icd-libopencl1, or ocl-icd elsewhere.")
    elif library:
        advise_on(report, present, library)
    return library
