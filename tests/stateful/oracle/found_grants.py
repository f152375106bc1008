"""Promise 4: a grant that Hoist has seen stand, whoever made it, is not made again once revoked."""

from __future__ import annotations

from collections.abc import Iterator

from ..estate import CONTAINERS, STAFF, Grant
from .blind_spots import Window, may_be_missed
from .events import Act, Command, Statement, Violation
from .history import History, Pair
from .promise import Promise

Placed = tuple[str, Grant]  # on a target, or on its schema or catalog


class FoundGrantsStayRevoked(Promise):
    """Hoist has seen those that it would have made, and that stood through a quiet `refresh`."""

    number = 4

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.found: set[Placed] = set()
        self.revoked: set[Placed] = set()

    def restored(self) -> None:
        self.found, self.revoked = set(), set()

    def acted(self, act: Act) -> None:
        if act.makes_anew and act.name in (self.pair.source, self.pair.target):
            self.restored()
        standing = {(name, grant) for name, thing in act.after.items() for grant in thing.grants}
        self.revoked -= standing
        if act.name in (self.pair.target, *CONTAINERS) and not may_be_missed(self.history):
            self.revoked |= self.found - standing
        self.found &= standing
        if act.before[self.pair.source].grants != act.after[self.pair.source].grants:
            self._forget(self.pair.target)  # A later word on the source outranks the revoke.

    def _forget(self, place: str) -> None:
        self.found = {each for each in self.found if each[0] != place}
        self.revoked = {each for each in self.revoked if each[0] != place}

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        if statement.name == self.pair.target and statement.verb == "DROP":
            self.restored()
        if statement.verb == "REVOKE":
            self.found -= {(statement.name, grant) for grant in statement.grants}
        made = {
            (name, grant) for name, grant in self.revoked if grant in statement.after[name].grants
        }
        self.revoked -= made
        for name, grant in sorted(made):
            place = CONTAINERS.get(name, "target").lower()
            yield self.broken(f"made again a grant that an admin had revoked on a {place}", grant)

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        pair, state = self.pair, self.history.state
        is_ok = command.rows.get(pair.source, {}).get("outcome") == "ok"
        is_quiet = self.history.is_quiet(command)
        is_copy = state[pair.source].kind == "TABLE" and not pair.target_is_theirs
        if command.verb == "refresh" and is_ok and is_quiet and is_copy:
            wanted = {(name, (STAFF, f"USE {kind}")) for name, kind in CONTAINERS.items()}
            wanted |= {(pair.target, g) for g in state[pair.source].grants if g[1] != "OWN"}
            self.found |= {(name, grant) for name, grant in wanted if grant in state[name].grants}
        return iter(())
