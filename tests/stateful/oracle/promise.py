"""The shape of a promise's checks. Each is called before the history has noted the event."""

from __future__ import annotations

from collections.abc import Iterator

from .blind_spots import Window
from .events import Act, Command, Statement, Violation
from .history import History, Pair


class Promise:
    """For one source and its target."""

    number: int

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        self.pair, self.history, self.window = pair, history, window

    def broken(self, kind: str, detail: object = "") -> Violation:
        return Violation(self.number, kind, f"{self.pair.source} {detail}".strip())

    def acted(self, act: Act) -> None:
        """The world has changed something, of this pair or another."""

    def waive(self) -> None:
        """Takes in the waivers of `history.waiving`, for what stands now."""

    def checks_lapsed(self) -> None:
        """Hoist must look again before it relies on anything that it has read."""

    def began(self, command: Command) -> None:
        """The history has noted it already."""

    def hook_began(self) -> None:
        """Whatever the world does until `hook_ended` happens while the hook runs."""

    def hook_ended(self, phase: str) -> None:
        """However short it was, Hoist knows that an admin may have used the time."""

    def saw_a_difference(self) -> None:
        """An answer shows that a partition differs, of this pair or another."""

    def restored(self) -> None:
        """The store has been put back to an earlier copy."""

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        """Hoist has written, to this pair or another."""
        return iter(())

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        """`errors` has the sources that `hoistctl errors` lists."""
        return iter(())
