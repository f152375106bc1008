"""A warehouse or a cluster, as far as starting and stopping go."""

from __future__ import annotations

import asyncio

from .switches import Switches


class Compute:
    def __init__(self, switches: Switches, stopped: str, starting: str) -> None:
        self.stopped = stopped
        self.starting = starting
        self.state = "RUNNING"
        self._switches = switches
        self._running = asyncio.Event()
        self._running.set()
        self._timer: asyncio.TimerHandle | None = None

    def set_state(self, state: str) -> None:
        """It stays so, unless it is stopped and something starts it."""
        if self._timer:
            self._timer.cancel()
        self.state = state
        if state == "RUNNING":
            self._running.set()
        else:
            self._running.clear()

    def start(self) -> None:
        if self.state == self.stopped:
            self.set_state(self.starting)
            self._timer = asyncio.get_running_loop().call_later(
                self._switches.start_seconds, self.set_state, "RUNNING"
            )

    async def until_running(self) -> None:
        self.start()
        await self._running.wait()
