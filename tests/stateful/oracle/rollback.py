"""Promise 4: a rollback gives a source the grants that it had, if nobody has changed any since."""

from __future__ import annotations

from collections.abc import Iterator

from ..estate import Grant
from .blind_spots import Window
from .events import Act, Command, Violation
from .history import History, Pair
from .promise import Promise


class RollbackGivesAllBack(Promise):
    """What was revoked on the target before the cutover takes nothing from the source."""

    number = 4

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.had: frozenset[Grant] | None = None  # as its cutover began

    def began(self, command: Command) -> None:
        pair, state = self.pair, self.history.state
        is_free = not pair.committed and not pair.is_fenced(state)
        if is_free and not self.history.was_restored and self.history.running == [command]:
            self.had = state[pair.source].grants if command.verb == "cutover" else None

    def acted(self, act: Act) -> None:
        is_of_rows = act.verb in ("insert", "delete") or act.verb.endswith("_partition")
        is_of_another = self.history.pair_of(act.name) not in (self.pair, None)
        if not is_of_rows and not is_of_another:
            self.had = None

    def restored(self) -> None:
        self.had = None

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        row = command.rows.get(self.pair.source, {})
        is_undone = command.verb == "rollback" and row.get("outcome") == "ok" and not row["cutover"]
        if self.had is not None and is_undone and self.history.running == [command]:
            if changed := self.had ^ self.history.state[self.pair.source].grants:
                yield self.broken("a rollback left a source other grants", sorted(changed))
            self.had = None
