#!/usr/bin/env python3
"""pyopencl.array in an asyncio server, with a deadline for each whole request.

usage: array_server.py SOCKET

A client sends lines "SEED STEPS MILLISECONDS". For each, the server advances 4096 random number
generators by STEPS, and answers with their weighted sum, or with "timeout MILLISECONDS".
"""

import asyncio
import re
import sys
import time

import numpy
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.elementwise import ElementwiseKernel

import baton

SIZE = 4096


class Server:
    def __init__(self) -> None:
        platform = max(cl.get_platforms(), key=lambda p: "cl_ext_sched" in p.extensions.split())
        self.context = cl.Context(platform.get_devices()[:1])
        self.advance = ElementwiseKernel(
            self.context,
            "uint *state, uint steps",
            "uint s = state[i]; for (uint k = 0; k < steps; k++) s = s * 1664525 + 1013904223;"
            "state[i] = s",
        )
        # All requests read it, and it outlives those that time out.
        self.weights = cl_array.arange(cl.CommandQueue(self.context), SIZE, dtype=numpy.uint32)

    async def compute(self, seed: int, steps: int, seconds: float) -> int:
        async with baton.scope(self.context, timeout=seconds) as queue:
            seeds = numpy.arange(SIZE, dtype=numpy.uint32) + seed
            state = cl_array.to_device(queue, seeds, async_=True)  # or the loop waits for a worker
            self.advance(state, steps)
            total = cl_array.sum(state * self.weights.with_queue(queue))
            return int(await baton.get(total))

    async def answer(self, line: bytes) -> str:
        request = re.fullmatch(rb"(\d{1,9}) (\d{1,9}) (\d{1,9})\n", line)
        if not request:
            return "bad request"
        start = time.monotonic()
        try:
            return str(await self.compute(int(request[1]), int(request[2]), int(request[3]) / 1000))
        except TimeoutError:
            return f"timeout {1000 * (time.monotonic() - start):.3f}"

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async for line in reader:
                writer.write(f"{await self.answer(line)}\n".encode())
                await writer.drain()
        except ConnectionError:
            pass
        finally:
            writer.close()


async def main(path: str) -> None:
    server = Server()
    await server.compute(0, 1, seconds=600)  # builds the kernels, which would block the loop later
    async with await asyncio.start_unix_server(server.serve, path) as listener:
        print("listening", flush=True)
        await listener.serve_forever()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
