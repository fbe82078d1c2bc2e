#!/usr/bin/env python3
"""Starts one of the example servers on a socket of its own, and checks it with many clients.

usage: check_server.py build/examples/libev_server
       check_server.py python3 examples/asyncio_server.py
"""

import socket
import subprocess
import sys
import tempfile
from typing import IO

PRIMES_BELOW = {0: 0, 3: 1, 100: 25, 10_000: 1229, 100_000: 9592}
TAKES_HOURS = 4_000_000_000
MINUTE = 60_000


def ask(path: str, request: str) -> socket.socket:
    client = socket.socket(socket.AF_UNIX)
    client.connect(path)
    client.settimeout(60)
    client.sendall(f"{request}\n".encode())
    return client


def expect(source: IO[str], line: str) -> None:
    if (got := source.readline().strip()) != line:
        sys.exit(f"expected {line!r}, got {got!r}")


def expect_reply(client: socket.socket, line: str) -> None:
    with client, client.makefile() as reply:
        expect(reply, line)


def check(path: str, log: IO[str]) -> None:
    expect(log, "listening")
    patient = ask(path, f"{TAKES_HOURS} {MINUTE}")
    hasty = ask(path, f"{TAKES_HOURS} 50")
    clients = [(ask(path, f"{limit} {MINUTE}"), n) for limit, n in [*PRIMES_BELOW.items()] * 4]
    for client, count in clients:
        expect_reply(client, str(count))
    print(f"{len(clients)} clients were answered beside a long request")

    expect_reply(hasty, "timeout")
    print("a request ran into its deadline")

    patient.close()
    expect(log, "cancelled a request whose client hung up")
    print("a hang-up cancelled the long request")

    expect_reply(ask(path, "many"), "bad request")


def main(command: list[str]) -> None:
    with tempfile.TemporaryDirectory() as directory:
        path = f"{directory}/socket"
        with subprocess.Popen([*command, path], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                check(path, server.stdout)
            finally:
                server.terminate()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
