"""Promise 1: a table that Hoist has brought up to date, or cut over, has its source's rows."""

from __future__ import annotations

from collections.abc import Iterator

from ..estate import OBJECTS
from .blind_spots import Window
from .events import MISMATCHES, Act, Command, Statement, Violation
from .history import History, Pair
from .promise import Promise

UNPROVED = "never compared with the source"  # what a cutover says of an adopted target


class Proven(Promise):
    number = 1

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        # Rows that the source had at its lock or got in a hold, and the target has lacked since.
        self.owed: frozenset[int] = frozenset()
        self.may_differ = False  # this cutover has said so, or was told to accept it

    def acted(self, act: Act) -> None:
        pair = self.pair
        if pair.is_fenced(act.after) and not pair.committed and not self.history.running:
            self.owed |= act.after[pair.source].rows - act.before[pair.source].rows
        self.owed -= act.after[pair.target].rows

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        pair = self.pair
        if statement.name == pair.source and pair.is_locked_by(statement):
            self.owed, self.may_differ = statement.before[pair.source].rows, False
        self.owed -= statement.after[pair.target].rows
        return iter(())

    def waive(self) -> None:
        self.may_differ |= self.history.is_waived(self.pair, *MISMATCHES)

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        pair, state = self.pair, self.history.state
        source, target = state[pair.source], state[pair.target]
        row = command.rows.get(pair.source, {})
        self.may_differ |= bool(row) and UNPROVED in command.output
        is_adopted = command.verb == "adopt" and row.get("outcome") == "ok"
        reads_hive = target.kind == "FUNCTION" and target.reads in OBJECTS
        if is_adopted and reads_hive and self.history.is_quiet(command):
            yield self.broken("adopted a function that still reads Hive")
        if source.kind != "TABLE" or row.get("outcome") != "ok":
            return
        # A copy may be behind a source that is being written.
        if command.verb == "refresh" and not command.was_disturbed and source.rows != target.rows:
            yield self.broken("`refresh` left other rows", sorted(source.rows ^ target.rows))
        if command.verb in ("cutover", "commit") and row["cutover"] == "committed":
            lacking, self.owed = self.owed & source.rows, frozenset()
            is_told = self.may_differ or (
                "PROOF_PENDING" in command.output and pair.source in errors
            )
            if lacking and not is_told:
                yield self.broken("committed a target that lacks rows, unsaid", sorted(lacking))
