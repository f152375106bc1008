"""Promise 2: Hoist drops nothing that a view or a function in use still reads."""

from __future__ import annotations

from collections.abc import Iterator

from ..estate import State, chain, target_of
from .blind_spots import Window
from .events import Act, Command, Statement, Violation
from .history import History, Pair
from .promise import Promise


class ReadersKeepTheirSource(Promise):
    number = 2

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.never_closed = set(history.pairs)  # sources that no cutover can have taken
        self.readers: set[str] = set()  # those of them that have read it since before the index

    def began(self, command: Command) -> None:
        if self.history.running == [command]:
            self.readers = self._readers(self.history.state)

    def acted(self, act: Act) -> None:
        pair = self.history.pairs.get(act.name)
        if pair and act.makes_anew and pair.purged and not self.history.running:
            self.never_closed.add(act.name)
        self.readers &= self._readers(act.after)

    def restored(self) -> None:
        self.never_closed, self.readers = set(), set()

    def _readers(self, state: State) -> set[str]:
        return {each for each in self.never_closed if state[each].reads == self.pair.source}

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        pair = self.pair
        self.never_closed.discard(statement.name)
        self.readers &= self.never_closed
        if statement.verb != "DROP" or statement.name != pair.source:
            return
        if self.history.is_waived(pair, "VIEW_READS_SOURCE"):
            return
        if all(moment.target.reads == pair.source for moment in self.window.of(pair)):
            yield self.broken("dropped a source that its target reads")
        if self.readers:
            yield self.broken("dropped a source that is read in Hive", sorted(self.readers))


class ReadersKeepTheirTarget(Promise):
    """Of a view that is cut over, Hoist knows what it read in Hive."""

    number = 2

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.needs: str | None = None  # the target that it was cut over with
        self.is_new = False  # the latest command is a cutover that found it in none

    def began(self, command: Command) -> None:
        is_in_one = self.pair.committed or self.pair.is_fenced(self.history.state)
        self.is_new = command.verb == "cutover" and not is_in_one

    def acted(self, act: Act) -> None:
        if act.name in (self.pair.source, self.pair.target):
            self.needs = None

    def restored(self) -> None:
        self.needs = None

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        pair, state = self.pair, self.history.state
        row = command.rows.get(pair.source, {})
        if self.is_new and self.history.is_quiet(command):
            is_alike = list(map(target_of, chain(state, pair.source))) == chain(state, pair.target)
            is_committed = row.get("cutover") == "committed" and row.get("outcome") == "ok"
            self.needs = state[pair.target].reads if is_alike and is_committed else None
        return iter(())

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        if self.history.is_running("rollback"):
            self.needs = None
        if statement.verb == "DROP" and statement.name == self.needs:
            yield self.broken("dropped a target that a cut-over view reads", self.needs)
