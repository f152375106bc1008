"""A proxy before the workspace, which keeps a request, drops the connection, and passes the
request on later."""

from __future__ import annotations

import asyncio

from localwh.rules import Fault
from localwh.workspace import Workspace

# The calls, and the patterns, of what it can be told to keep.
KEPT = {
    "rows": ("submit", r"(OR REPLACE TABLE|INSERT (INTO|OVERWRITE)) `main`\.`\w+`\.`(?!_hoist)"),
    "grant": ("permissions", None),
    "job": ("jobs.update", None),
}


class Proxy:
    """For either statements or the other calls."""

    def __init__(self, workspace: Workspace, is_for_statements: bool) -> None:
        self.is_delivering = False
        self._workspace, self._is_for_statements = workspace, is_for_statements
        self._faults: list[int] = []
        self._held: set[asyncio.Task[None]] = set()

    @property
    def holds(self) -> bool:
        return any(not each.done() for each in self._held)

    def keep_next(self, kind: str) -> None:
        call, pattern = KEPT[kind]
        fault = Fault(kind="late_twin", call=call, pattern=pattern)
        self._faults.append(self._workspace.faults.add(fault))

    def note(self, path: str, twins: set[asyncio.Task[None]]) -> None:
        """`twins` is what the workspace has kept of a request to that path."""
        if ("/sql/" in path) == self._is_for_statements:
            self._held |= twins

    async def deliver(self) -> None:
        held, self._held = self._held, set()
        if held:
            for number in self._faults:
                if self._workspace.faults.every[number].hits:
                    self._workspace.faults.release(number)
            self.is_delivering = True
            await asyncio.wait(held)
            self.is_delivering = False

    def discard(self) -> None:
        held, self._held = self._held, set()
        for each in held:
            each.cancel()
