#!/usr/bin/env python3
"""The counterpart of libev_server.c, with asyncio and PyOpenCL.

usage: asyncio_server.py SOCKET

A client sends the line "LIMIT MILLISECONDS", and gets the number of primes below LIMIT, or
"timeout". Hanging up cancels the request. check_server.py is a client that checks all this.
"""

import asyncio
import re
import sys

import numpy
import pyopencl as cl

import baton

SOURCE = """
kernel void count_primes(global uint *count, uint limit) {
    uint n = get_global_id(0);
    bool prime = 2 <= n && n < limit;
    for (uint divisor = 2; prime && (ulong)divisor * divisor <= n; divisor++)
        prime = n % divisor;
    if (prime)
        atomic_inc(count);
}
"""
GROUP = 64


class Server:
    def __init__(self) -> None:
        # Any platform serves, but only one with the extension can stop a kernel.
        platform = max(cl.get_platforms(), key=lambda p: "cl_ext_sched" in p.extensions.split())
        self.context = cl.Context(platform.get_devices()[:1])
        self.kernel = cl.Program(self.context, SOURCE).build().count_primes

    async def count_primes(self, limit: int) -> int:
        queue = cl.CommandQueue(self.context)  # one each gives clients equal shares
        count = numpy.zeros(1, numpy.uint32)
        buffer = cl.Buffer(self.context, cl.mem_flags.USE_HOST_PTR, hostbuf=count)
        items = (limit // GROUP + 1) * GROUP
        # If this task is cancelled, so is the kernel, and `count` stays alive until it has stopped.
        await baton.wait(self.kernel(queue, (items,), (GROUP,), buffer, numpy.uint32(limit)))
        cl.enqueue_copy(queue, count, buffer)
        return int(count[0])

    async def answer(self, reader: asyncio.StreamReader) -> str:
        request = re.fullmatch(rb"(\d{1,10}) (\d{1,9})\n", await reader.readline())
        if not request or int(request[1]) >= 2**32:
            return "bad request"
        work = asyncio.create_task(self.count_primes(int(request[1])))
        hang_up = asyncio.create_task(reader.read())
        hang_up.add_done_callback(lambda _: work.cancel())
        try:
            return str(await asyncio.wait_for(work, int(request[2]) / 1000))
        except asyncio.TimeoutError:
            return "timeout"
        except asyncio.CancelledError:
            if not hang_up.done():
                raise
            print("cancelled a request whose client hung up", flush=True)
            return "timeout"
        finally:
            hang_up.cancel()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            writer.write(f"{await self.answer(reader)}\n".encode())
        finally:
            writer.close()


async def main(path: str) -> None:
    async with await asyncio.start_unix_server(Server().serve, path) as server:
        print("listening", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
