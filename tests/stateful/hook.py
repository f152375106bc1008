"""A cutover's hook that stands still until the stage has had its turn."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path

IN_THE_FREEZE = ("lock", "copy", "repoint_writes", "repoint_reads", "deprecate", "prove")
PHASES = ("check", "prepare", *IN_THE_FREEZE, "commit", "rollback")
PROGRAM = """#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/{port}
echo "$1" >&3
read -r code <&3
exit "${{code:-1}}"
"""


class Hook:
    def __init__(self, during: Callable[[str], None]) -> None:
        """`during` gets the phase."""
        self.fails_next = False
        self._during = during
        self._server: asyncio.Server | None = None

    async def listen(self) -> None:
        self._server = await asyncio.start_server(self._answer, "127.0.0.1", 0)

    def write(self, folder: Path) -> Path:
        assert self._server
        program = folder / "hook"
        program.write_text(PROGRAM.format(port=self._server.sockets[0].getsockname()[1]))
        program.chmod(0o755)
        return program

    def close(self) -> None:
        if self._server:
            self._server.close()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if phase := (await reader.readline()).decode().strip():
            self._during(phase)
            writer.write(b"1\n" if self.fails_next else b"0\n")
            self.fails_next = False
        writer.close()
