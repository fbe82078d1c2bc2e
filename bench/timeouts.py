#!/usr/bin/env python3
"""Sends examples/array_server.py requests of which every other one times out at 0.1 s.

Lateness is measured in the server, from the scope's deadline to its TimeoutError, and at the
client, from 0.1 s after it sent the request. The exit status says only whether every answer was
right and the server's standard error stayed empty.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SIZE = 4096
SHORT_STEPS, ENDLESS_STEPS = 100, 999_999_999
TIMEOUT_MS, PATIENT_MS = 100, 60_000


def expected(seed: int) -> int:
    """The steps amount to one affine map."""
    factor, offset = 1, 0
    for _ in range(SHORT_STEPS):
        factor, offset = factor * 1664525 % 2**32, (offset * 1664525 + 1013904223) % 2**32
    indices, squares = SIZE * (SIZE - 1) // 2, SIZE * (SIZE - 1) * (2 * SIZE - 1) // 6
    return (factor * squares + (factor * seed + offset) * indices) % 2**32


class Load:
    def __init__(self, path: str, server: int, requests: int) -> None:
        self.path, self.server = path, server
        self.seeds = iter(range(requests))
        self.wrong = 0
        self.late_ms: dict[str, list[float]] = {"in the server": [], "at the client": []}
        self.resident_mib: list[float] = []

    async def client(self) -> None:
        reader, writer = await asyncio.open_unix_connection(self.path)
        for seed in self.seeds:
            steps, limit = (ENDLESS_STEPS, TIMEOUT_MS) if seed % 2 else (SHORT_STEPS, PATIENT_MS)
            start = time.monotonic()
            writer.write(f"{seed} {steps} {limit}\n".encode())
            answer, _, took_ms = (await reader.readline()).decode().strip().partition(" ")
            if answer == "timeout":
                self.late_ms["in the server"].append(float(took_ms) - limit)
                self.late_ms["at the client"].append(1000 * (time.monotonic() - start) - limit)
            self.wrong += answer != ("timeout" if seed % 2 else str(expected(seed)))
            pages = int(Path(f"/proc/{self.server}/statm").read_text().split()[1])
            self.resident_mib.append(pages * os.sysconf("SC_PAGESIZE") / 2**20)
        writer.close()

    async def run(self, clients: int) -> None:
        await asyncio.gather(*(self.client() for _ in range(clients)))

    def report(self) -> None:
        for place, late in self.late_ms.items():
            late.sort()
            print(f"lateness {place}, median\t{statistics.median(late):.1f}\tms")
            print(f"lateness {place}, 99th percentile\t{late[len(late) * 99 // 100]:.1f}\tms")
            print(f"lateness {place}, worst\t{late[-1]:.1f}\tms")
            print(f"over 10 ms late {place}\t{sum(each > 10 for each in late)}\trequests")
        print(f"wrong answers\t{self.wrong}\trequests")
        print(f"resident after a fifth\t{self.resident_mib[len(self.resident_mib) // 5]:.2f}\tMiB")
        print(f"resident at the end\t{self.resident_mib[-1]:.2f}\tMiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--clients", type=int, default=4)
    options = parser.parse_args()
    if options.requests < 2 or options.clients < 1:
        parser.error("it takes at least two requests and one client")

    with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, str(ROOT / "examples/array_server.py"), f"{directory}/socket"]
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=environment) as host:
            try:
                assert host.stdout
                load = Load(command[-1], host.pid, options.requests)
                if is_listening := bool(host.stdout.readline()):
                    asyncio.run(load.run(options.clients))
                    load.report()
            finally:
                host.terminate()
        log.seek(0)
        complaints = log.read()
    print(f"standard error\t{len(complaints.splitlines())}\tlines")
    if complaints or load.wrong or not is_listening:
        sys.exit(complaints or "the server did not answer as it should")


if __name__ == "__main__":
    main()
