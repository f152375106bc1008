"""Serves Databricks' HTTP APIs on loopback, and prints `ready URL` when it does."""

from __future__ import annotations

import argparse
import asyncio
import gc
import os
import signal
import sys
from pathlib import Path

import uvloop

from .engine import make_engine
from .server import Server


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/warehouse/run", description=__doc__)
    parser.add_argument("--engine", choices=["spark", "memory"], required=True)
    parser.add_argument("--dir", type=Path, required=True, help="where data and logs are kept")
    parser.add_argument("--port", type=int, default=0, help="0 picks a free one")
    parser.add_argument("--token", required=True, help="the admin's access token")
    parser.add_argument(
        "--stop-with-input", action="store_true", help="stop when the standard input closes"
    )
    return parser.parse_args()


async def serve(server: Server, arguments: argparse.Namespace) -> None:
    loop = asyncio.get_running_loop()
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    if arguments.stop_with_input:
        loop.add_reader(0, lambda: None if os.read(0, 4096) else stop.set())
    try:
        url = await server.start(arguments.port)
    except OSError as error:
        sys.exit(f"cannot listen on port {arguments.port}: {error.strerror}")
    print("ready", url, flush=True)
    await stop.wait()
    await server.stop()


def main() -> None:
    arguments = parse_arguments()
    directory = arguments.dir.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    engine = make_engine(arguments.engine, directory)
    # A large estate is millions of long-lived objects, which full collections would rescan.
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    try:
        uvloop.run(serve(Server(engine, directory, arguments.token), arguments))
    finally:
        engine.close()


if __name__ == "__main__":
    main()
