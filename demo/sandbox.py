"""Leaves the estate and a daemon running until interrupted, and says what to type next."""

import contextlib
import signal

from .estate import local_estate


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), local_estate() as hoist:
        hoist.start(daemon={"listen": "127.0.0.1:0"}).ctl("assess", "--all")
        print(
            f"""
The sandbox is running. In another terminal:

  export HOIST_SOCKET={hoist.socket} PATH={hoist.build}:$PATH
  hoistctl plan --all --create-catalogs
  hoistctl enqueue --all --create-catalogs --wait
  hoistctl errors

The web page, through a link that works once (`hoistctl ui` prints another):

  {hoist.json("ui")["url"]}

The settings, the mapping and the log are in {hoist.directory}.
The warehouse is at {hoist.warehouse.url}, with the token {hoist.warehouse.token}.
Ctrl-C stops everything and removes it.""",
            flush=True,
        )
        signal.pause()


if __name__ == "__main__":
    main()
