"""Promise 5: damage that a `verify` has met is known, even if that `verify` then stops short."""

from __future__ import annotations

from collections.abc import Iterator

from .blind_spots import Window
from .events import MISMATCHES, Act, Command, Statement, Violation
from .history import History, Pair
from .promise import Promise


class SeenDamageIsMended(Promise):
    number = 5

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.was_shown = False  # to the command that is running
        self.is_known = False

    def began(self, command: Command) -> None:
        self.was_shown = False

    def saw_a_difference(self) -> None:
        self.was_shown = True

    def checks_lapsed(self) -> None:
        self.was_shown = False  # The answer may never have arrived.

    def restored(self) -> None:
        self.is_known = False

    def acted(self, act: Act) -> None:
        self.is_known &= act.name not in (self.pair.source, self.pair.target)

    def waive(self) -> None:
        self.is_known &= not self.history.is_waived(self.pair, *MISMATCHES)

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        self.is_known &= statement.after[self.pair.target].is_damaged
        return iter(())

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        pair, state = self.pair, self.history.state
        source, target = state[pair.source], state[pair.target]
        row = command.rows.get(pair.source, {})
        is_alone = list(command.rows) == [pair.source] and self.history.is_quiet(command)
        if command.verb == "verify" and is_alone and self.was_shown and not row["cutover"]:
            self.is_known = target.is_damaged and source.rows == target.rows
        commits = command.verb == "cutover" and row.get("cutover") == "committed"
        if self.is_known and (
            commits or (command.verb == "refresh" and row.get("outcome") == "ok")
        ):
            self.is_known = False
            yield self.broken(f"`{command.verb}` passed over damage that `verify` had met")
