"""usage: lower_libstdcxx.py LIBRARY COPY

Copies a shared library, so that the copy asks for no version of libstdc++ that manylinux_2_28
lacks. Its symbols of newer versions get an old one, and src/compat/libstdcxx.cpp defines them.
"""
import struct
import sys
from pathlib import Path

NEWEST = 24  # GLIBCXX_3.4.24
SHT_GNU_VERNEED = 0x6FFFFFFE


def needed_versions(elf: bytearray) -> dict[bytes, int]:
    """The offset of each Elf64_Vernaux, by the version's name."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count = struct.unpack_from("<HH", elf, 0x3A)
    sections = [struct.unpack_from("<4xI16xQ8xII", elf, table + i * size) for i in range(count)]
    _, need, link, libraries = next(row for row in sections if row[0] == SHT_GNU_VERNEED)
    strings = sections[link][1]

    found = {}
    for _ in range(libraries):
        versions, first, next_need = struct.unpack_from("<2xH4xII", elf, need)
        entry = need + first
        for _ in range(versions):
            name, next_entry = struct.unpack_from("<8xII", elf, entry)
            found[bytes(elf[strings + name:elf.index(0, strings + name)])] = entry
            entry += next_entry
        need += next_need
    return found


def main(library: str, copy: str) -> None:
    elf = bytearray(Path(library).read_bytes())
    versions = needed_versions(elf)
    old = versions[b"GLIBCXX_3.4"]
    for name, entry in versions.items():
        if name.startswith(b"GLIBCXX_3.4.") and int(name.rpartition(b".")[2]) > NEWEST:
            for field in 0, 8:  # the name's hash, and the name
                elf[entry + field:entry + field + 4] = elf[old + field:old + field + 4]
    Path(copy).write_bytes(elf)


main(*sys.argv[1:])
