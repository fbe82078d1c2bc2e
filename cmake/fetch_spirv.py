"""Unpacks the SPIR-V packages of conda-forge into the directory given."""
import asyncio
import shutil
import sys
import tempfile

from rattler import Channel, Client
from rattler.package_streaming import download_and_extract

# src/compiler/spirv/khronos/translator.cpp depends on the layout of a class in the first.
PACKAGES = {
    "libllvmspirv22-22.1.6-h7ef34fa_0":
        "92cf9b37f7e779c5104d70bdea96c083d856a3eb59a55ad08779b777ee66cc2b",
    "spirv-tools-2026.4-h7148c6a_0":
        "a24d01b6ebb6050734eb305ed08ba194b40f0d6682244485bb94f9c5f3588095",
}


async def fetch(prefix: str) -> None:
    with tempfile.TemporaryDirectory() as unpacked:
        for package, sha256 in PACKAGES.items():
            url = f"{Channel('conda-forge').base_url}linux-64/{package}.conda"
            await download_and_extract(Client.default_client(), url, unpacked,
                                       bytes.fromhex(sha256))
        shutil.copytree(unpacked, prefix, dirs_exist_ok=True)


asyncio.run(fetch(sys.argv[1]))
