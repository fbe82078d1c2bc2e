"""usage: fetch.py GROUP DIRECTORY

Unpacks a group of conda-forge's packages into the directory.
"""
import asyncio
import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile

RATTLER_VERSION = "0.30.0"  # as in pyproject.toml

GROUPS = {
    # src/compiler/spirv/khronos/translator.cpp depends on the layout of a class in the first.
    "spirv": {
        "linux-64/libllvmspirv22-22.1.6-h7ef34fa_0":
            "92cf9b37f7e779c5104d70bdea96c083d856a3eb59a55ad08779b777ee66cc2b",
        "linux-64/spirv-tools-2026.4-h7148c6a_0":
            "a24d01b6ebb6050734eb305ed08ba194b40f0d6682244485bb94f9c5f3588095",
    },
    "glibc": {
        "noarch/sysroot_linux-64-2.28-h4ee821c_9":
            "c47299fe37aebb0fcf674b3be588e67e4afb86225be4b0d452c7eb75c086b851",
    },
}


def provide_rattler(directory: str) -> None:
    present = importlib.metadata.distributions(name="py-rattler")
    if RATTLER_VERSION not in (distribution.version for distribution in present):
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", directory,
                        f"py-rattler=={RATTLER_VERSION}"],
                       env={**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}, check=True)
        sys.path.insert(0, directory)


async def download(group: str, directory: str) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    for package, sha256 in GROUPS[group].items():
        url = f"{Channel('conda-forge').base_url}{package}.conda"
        await download_and_extract(Client.default_client(), url, directory, bytes.fromhex(sha256))


def main(group: str, directory: str) -> None:
    with tempfile.TemporaryDirectory() as tools, tempfile.TemporaryDirectory() as unpacked:
        provide_rattler(tools)
        asyncio.run(download(group, unpacked))
        unused = shutil.ignore_patterns("gconv", "locale", "zoneinfo")  # nine tenths of glibc
        shutil.copytree(unpacked, directory, ignore=unused, dirs_exist_ok=True)


main(*sys.argv[1:])
