"""Points the tests, and what they start, at this checkout's package and built runtime."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BATON_BUILD_DIR", ROOT / "build"))

sys.path.insert(0, str(ROOT / "python"))
os.environ.update(
    PYTHONPATH=str(ROOT / "python"),
    PYTHONDONTWRITEBYTECODE="1",
    PYOPENCL_NO_CACHE="1",
    OCL_ICD_VENDORS=str(BUILD),
    BATON_CACHE_DIR=str(BUILD / "test-cache"),
)

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
