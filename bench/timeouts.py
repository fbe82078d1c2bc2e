#!/usr/bin/env python3
"""Sends examples/array_server.py requests of which every other one times out at 0.1 s.

Lateness is measured at the client, from 0.1 s after it sent the request. The exit status says only
whether every answer was right and the server's standard error stayed empty.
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
        self.late_ms: list[float] = []
        self.resident_mib: list[float] = []

    async def client(self) -> None:
        reader, writer = await asyncio.open_unix_connection(self.path)
        for seed in self.seeds:
            steps, limit = (ENDLESS_STEPS, TIMEOUT_MS) if seed % 2 else (SHORT_STEPS, PATIENT_MS)
            start = time.monotonic()
            writer.write(f"{seed} {steps} {limit}\n".encode())
            answer = (await reader.readline()).decode().strip()
            if seed % 2:
                self.late_ms.append(1000 * (time.monotonic() - start) - TIMEOUT_MS)
            self.wrong += answer != ("timeout" if seed % 2 else str(expected(seed)))
            pages = int(Path(f"/proc/{self.server}/statm").read_text().split()[1])
            self.resident_mib.append(pages * os.sysconf("SC_PAGESIZE") / 2**20)
        writer.close()

    async def run(self, clients: int) -> None:
        await asyncio.gather(*(self.client() for _ in range(clients)))

    def report(self) -> None:
        late, resident = sorted(self.late_ms), self.resident_mib
        for name, value, unit in [
            ("lateness, median", statistics.median(late), "ms"),
            ("lateness, 99th percentile", late[len(late) * 99 // 100], "ms"),
            ("lateness, worst", late[-1], "ms"),
            ("later than 10 ms", sum(each > 10 for each in late), "requests"),
            ("wrong answers", self.wrong, "requests"),
            ("resident after a fifth", resident[len(resident) // 5], "MiB"),
            ("resident at the end", resident[-1], "MiB"),
        ]:
            print(f"{name}\t{value:.4g}\t{unit}")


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
