"""Turns a scenario into data, so that a recording does not change when the scenario does."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chaos import Trial
from harness import Reply, Warehouse
from harness.warehouse import Json

from .effects import observe, result_of
from .recording import made_general

# The warehouse's control calls that change nothing.
LOOKS = ("about", "tables", "grants", "jobs", "runs", "ledger", "requests", "stats", "hits")
NOT_INSTALLED = ("token", "hoistd.log", "hoistctl.out")


class ScriptedTrial(Trial):
    """An undisturbed run, which notes each command and each change to the warehouse as a move."""

    def __init__(self, warehouse: Warehouse, directory: Path) -> None:
        super().__init__(warehouse, directory)
        self.files: dict[str, str] = {}
        self.moves: list[Json] = []
        self.observed: Json = {}
        self._principals: list[str] = []
        self._is_noting = True
        control = warehouse.control

        def noted_control(method: str, /, **arguments: Any) -> Any:
            if self._is_noting and method not in LOOKS:
                self.moves.append({"warehouse": method, "arguments": arguments})
            return control(method, **arguments)

        warehouse.control = noted_control  # type: ignore[method-assign]

    def ctl(self, *args: object, code: int | None = 0) -> Reply:
        self.files = self.files or {
            path.name: made_general(path.read_text(), self.hoist)
            for path in sorted(self.hoist.directory.iterdir())
            if path.is_file() and path.name not in NOT_INSTALLED
        }
        reply = super().ctl(*args, code=code)
        request = self.last_request()
        with self.not_noting():
            seen = observe(self.hoist, self._principals)
        self.observed[str(len(self.moves))] = json.loads(made_general(json.dumps(seen), self.hoist))
        self._principals = seen["principals"]
        self.moves.append(
            {
                "hoistctl": list(map(str, args)),
                "code": reply.code,
                "request": request,
                "result": result_of(self.hoist, request),
            }
        )
        return reply

    @contextlib.contextmanager
    def not_noting(self) -> Iterator[None]:
        self._is_noting = False
        yield
        self._is_noting = True
