"""Promise 5: a known problem stands until something disproves it or a person waives it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..estate import State, chain
from .blind_spots import Window
from .events import MISMATCHES, Act, Command, Statement, Violation
from .history import History, Pair
from .promise import Promise


class SaysWhatItKnows(Promise):
    """A mismatch that `verify` reports cannot be disproved while both sides stay as they are."""

    number = 5

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.mismatch: str | None = None
        self.was_accepted = False  # by a cutover, which `commit` may finish later

    def _compared(self, state: State) -> list[str]:
        return chain(state, self.pair.source) + chain(state, self.pair.target)

    def _forget_if_changed(self, event: Act | Statement) -> None:
        for name in self._compared(event.before):
            is_remade = name == event.name and event.verb in ("copy", "CREATE VIEW", "SYNC")
            before, after = event.before[name], event.after[name]
            if is_remade or (before.rows, before.is_damaged) != (after.rows, after.is_damaged):
                self.mismatch = None

    def acted(self, act: Act) -> None:
        self._forget_if_changed(act)

    def restored(self) -> None:
        self.mismatch = None

    def waive(self) -> None:
        self.was_accepted |= self.history.is_waived(self.pair, *MISMATCHES)

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        is_purged = statement.verb == "DROP" and statement.name == self.pair.source
        if self.mismatch and is_purged and not self.history.is_waived(self.pair, self.mismatch):
            yield self.broken("purged over a known mismatch", self.mismatch)
        self._forget_if_changed(statement)

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        pair, row = self.pair, command.rows.get(self.pair.source, {})
        if command.verb == "mapping" and pair.source in command.sources:
            self.mismatch = None  # To skip an object is to waive it.
        if command.verb == "verify" and row and not command.was_disturbed:
            yield from self._verified(row)
        commits = command.verb in ("cutover", "commit") and row.get("cutover") == "committed"
        if self.mismatch and commits and not pair.committed and not self.was_accepted:
            yield self.broken("committed over a known mismatch", self.mismatch)
        if self.mismatch and pair.source not in errors:
            yield self.broken("`errors` hides a known mismatch", self.mismatch)

    def _verified(self, row: dict[str, Any]) -> Iterator[Violation]:
        pair, state = self.pair, self.history.state
        outcome, code = row["outcome"], (row["detail"] or {}).get("code")
        source, target = state[pair.source], state[pair.target]
        if code in MISMATCHES and not pair.committed:
            self.mismatch, self.was_accepted = code, False
        # Of a table that it calls committed, `verify` claims only that the source has not changed.
        is_in_cutover = pair.committed or pair.is_fenced(state) or row["cutover"] == "committed"
        compares_rows = source.kind == "TABLE" and not is_in_cutover
        if outcome == "ok" and compares_rows and (source.rows != target.rows or target.is_damaged):
            yield self.broken("`verify` passed a table whose rows differ")
