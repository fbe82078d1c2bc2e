"""`baton doctor` finds each fault that is set up for it, and says what to change."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Optional, Union

BUILD = Path(os.environ["BATON_BUILD_DIR"])
LIBRARY = BUILD / "libbaton.so"
PACKAGES = Path(__file__).parents[2] / "python"


def doctor(home: Path, library: Optional[Path] = LIBRARY,
           **variables: Union[str, Path]) -> tuple[str, str]:
    """Returns the findings, and the advice."""
    script = ("import sys, baton_command; from pathlib import PosixPath;"
              f"sys.exit(baton_command.main('1.0', {library!r}))")
    environment: dict[str, Union[str, Path]] = {
        "PYTHONPATH": PACKAGES, "HOME": home, "OCL_ICD_VENDORS": BUILD, "BATON_DEVICES": "cpu",
        **variables}
    done = subprocess.run([sys.executable, "-BS", "-c", script, "doctor"], env=environment,
                          capture_output=True, text=True)
    findings, _, advice = done.stdout.partition("What to change")
    assert (done.stderr, done.returncode) == ("", bool(advice))
    return findings, advice


def test_a_sound_installation_needs_no_change(tmp_path: Path) -> None:
    findings, advice = doctor(tmp_path, BATON_DEVICES="cpu,gpu",
                              LD_LIBRARY_PATH=BUILD / "cuda-stand-in")
    assert not advice
    devices = [line.split()[0] for line in findings.splitlines() if line.endswith("ran a kernel")]
    assert devices[:2] == ["CPU", "GPU"]
    assert "cuda-stand-in/libcuda.so.1, for CUDA" in findings
    assert f"{tmp_path}/.cache/baton: " in findings


def test_stale_icd_files_are_named_and_the_remedy_is_given(tmp_path: Path) -> None:
    (tmp_path / "baton.icd").write_text(f"{tmp_path}/moved/libbaton.so\n")
    (tmp_path / "empty.icd").touch()
    findings, advice = doctor(tmp_path, OCL_ICD_VENDORS=tmp_path)
    assert f"does not load: {tmp_path}/moved/libbaton.so" in findings
    assert "does not load: it names no library" in findings
    assert f"export OCL_ICD_VENDORS={LIBRARY}" in advice


def test_a_platform_that_comes_before_baton_is_noted(tmp_path: Path) -> None:
    (tmp_path / "baton.icd").write_text(f"{LIBRARY}\n")
    (tmp_path / "pocl.icd").write_text(Path("/etc/OpenCL/vendors/pocl.icd").read_text())
    findings, advice = doctor(tmp_path, OCL_ICD_VENDORS=tmp_path, BATON_DEVICES="gpu",
                              CUDA_VISIBLE_DEVICES="")
    assert "lists Portable Computing Language first" in findings  # it has more devices
    assert "Unset BATON_DEVICES" in advice


def test_a_library_without_its_compiler_is_told_from_the_listed_one(tmp_path: Path) -> None:
    copy = tmp_path / "libbaton.so"
    copy.write_bytes(LIBRARY.read_bytes())
    findings, advice = doctor(tmp_path, copy)
    assert "cannot start the compiler" in findings
    assert "Install Baton again" in advice and "another copy of Baton" in advice


def test_bad_settings_are_passed_on(tmp_path: Path) -> None:
    tmp_path.chmod(0o777)
    _, advice = doctor(tmp_path, BATON_CACHE_DIR=tmp_path, BATON_THREADS="many")
    assert "ignoring BATON_THREADS" in advice and "Set BATON_CACHE_DIR" in advice


def test_the_python_packages_alone_say_that_the_runtime_is_missing(tmp_path: Path) -> None:
    _, advice = doctor(tmp_path, None, OCL_ICD_VENDORS=tmp_path)
    assert "no loader lists its runtime" in advice
