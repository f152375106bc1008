"""What has happened to each source and its target, as the warehouse saw it."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..estate import OBJECTS, Grant, State, Thing, is_denial, source_of, target_of
from .events import Act, Command, Statement


@dataclass(frozen=True)
class Moment:
    source: Thing
    target: Thing
    target_is_theirs: bool
    intended: frozenset[Grant]  # the source's grants, had Hoist never touched them


@dataclass
class Pair:
    source: str
    target_is_theirs: bool = False
    has_hoists_text: bool = False  # the target is a view or a function, as Hoist wrote it
    is_true_copy: bool = False  # it is a function that was adopted, and reads as its source does

    # What Hoist has done to the source's grants, and has yet to take back.
    denied: set[Grant] = field(default_factory=set)
    revoked: set[Grant] = field(default_factory=set)  # an admin's denial can be among them
    ever_on_source: set[Grant] = field(default_factory=set)
    is_bare: bool = False  # a view has no lock, so its fence may be only that its grants are gone
    # And to the target's.
    granted: set[Grant] = field(default_factory=set)
    ever_granted: set[Grant] = field(default_factory=set)

    committed: bool = False  # Hoist has handed the target over, or has said that it committed
    reopened: bool = False  # it has lifted its lock, and not set it again
    purged: bool = False
    rollback_was_asked: bool = False
    is_waiting: bool = False  # a view that was asked for, and goes on once it lacks nothing

    @property
    def target(self) -> str:
        return target_of(self.source)

    def is_fenced(self, state: State) -> bool:
        return self.is_bare or bool(self.denied & state[self.source].grants)

    def _is_bared_by(self, statement: Statement) -> bool:
        before, after = statement.before[self.source], statement.after[self.source]
        taken = before.grants - after.grants
        return before.kind == "VIEW" and statement.verb == "REVOKE" and bool(taken - self.denied)

    def is_cut_over(self, state: State) -> bool:
        return self.committed and (self.purged or self.is_fenced(state))

    def is_locked_by(self, statement: Statement) -> bool:
        shuts = statement.verb == "DENY" or self._is_bared_by(statement)
        return shuts and not self.is_fenced(statement.before)

    def is_unlocked_by(self, statement: Statement) -> bool:
        before, after = statement.before[self.source], statement.after[self.source]
        if self.is_bare and statement.verb == "GRANT":
            return True
        return bool(after.type) and any(who == "users" for who, _ in before.grants - after.grants)

    def moment(self, state: State) -> Moment:
        source = state[self.source]
        intended = ((source.grants | self.revoked) - self.denied) | source.inherited
        return Moment(source, state[self.target], self.target_is_theirs, intended)

    def commit(self) -> None:
        if not self.committed:
            self.committed, self.rollback_was_asked = True, False


class History:
    def __init__(self, state: State) -> None:
        self.state = state
        self.pairs = {source: Pair(source) for source in OBJECTS}
        self.running: list[Command] = []  # those whose work may not have ended
        self.waiving: list[Command] = []  # those whose waivers may yet be used
        self.was_restored = False

    def pair_of(self, name: str) -> Pair | None:
        return self.pairs.get(source_of(name))

    def moments(self) -> dict[str, Moment]:
        return {source: pair.moment(self.state) for source, pair in self.pairs.items()}

    def is_running(self, *verbs: str) -> bool:
        return any(command.verb in verbs for command in self.running)

    def is_quiet(self, command: Command) -> bool:
        """Nothing else has happened since it began."""
        return self.running == [command] and not command.was_disturbed

    def is_waived(self, pair: Pair, *words: str) -> bool:
        return any(each.has(*words) and pair.source in each.sources for each in self.waiving)

    def note_act(self, act: Act) -> None:
        self.state = act.after
        if not (pair := self.pair_of(act.name)):
            return
        pair.ever_on_source |= act.after[pair.source].grants
        if act.makes_anew or act.verb in ("redefine", "copy"):
            pair.is_true_copy = False
            pair.has_hoists_text &= act.name != pair.target
        if act.makes_anew and act.name == pair.source:
            pair.denied, pair.revoked, pair.purged, pair.reopened = set(), set(), False, False
            pair.is_bare = False
        elif act.makes_anew:
            pair.target_is_theirs, pair.granted = bool(act.after[act.name].type), set()

    def note_statement(self, statement: Statement) -> None:
        self.state = statement.after
        if statement.verb and (pair := self.pair_of(statement.name)):
            note = self._note_on_source if statement.name == pair.source else self._note_on_target
            note(pair, statement)

    def _note_on_source(self, pair: Pair, statement: Statement) -> None:
        before, after = statement.before[pair.source], statement.after[pair.source]
        if pair.is_unlocked_by(statement):
            pair.committed, pair.reopened, pair.is_bare = False, True, False
        elif pair.is_locked_by(statement):  # The one that was cut over has been replaced.
            pair.committed, pair.reopened = False, False
            pair.is_bare = statement.verb == "REVOKE"
        if before.type and not after.type:
            pair.purged, pair.is_bare = True, False
        for grant in statement.grants:
            denial = (grant[0], f"DENIED_{grant[1]}")
            if statement.verb == "GRANT":
                pair.revoked.discard(grant)
            elif statement.verb == "DENY" and denial in pair.revoked:
                pair.revoked.discard(denial)
            elif statement.verb == "DENY":
                pair.denied.add(denial)
                pair.reopened = False
            elif denial in pair.denied:
                pair.denied.discard(denial)
                pair.revoked |= {grant} & before.grants
            else:
                pair.revoked |= ({grant} & pair.ever_on_source) | ({denial} & before.grants)

    def _note_on_target(self, pair: Pair, statement: Statement) -> None:
        before, after = statement.before[pair.target], statement.after[pair.target]
        if statement.makes_anew:
            pair.target_is_theirs, pair.has_hoists_text = False, statement.verb == "CREATE VIEW"
        given = after.grants - before.grants
        pair.granted = (pair.granted | given) & after.grants
        pair.ever_granted |= given | statement.grants
        if statement.verb == "OWNER" and any(who != "admin" for who, _ in given):
            pair.commit()

    def note_report(self, command: Command) -> None:
        for source, row in command.rows.items():
            if command.verb == "adopt" and row["outcome"] == "ok" and self.is_quiet(command):
                thing, copy = self.state[source], self.state[target_of(source)]
                is_alike = copy.reads == target_of(thing.reads or "")
                self.pairs[source].is_true_copy = thing.kind == "FUNCTION" and is_alike
            if command.verb in ("cutover", "commit") and row["cutover"] == "committed":
                self.pairs[source].commit()
            elif command.verb == "rollback" and not row["cutover"]:
                self.pairs[source].committed = False
            if command.verb in ("cutover", "commit", "rollback") and not row["cutover"]:
                self.pairs[source].is_bare = False  # There may have been nothing to give back.

    def note_rollbacks(self) -> None:
        """One rollback takes every table of a cutover, whichever it names."""
        for pair in self.pairs.values():
            pair.rollback_was_asked |= self.is_running("rollback")


def denials(grants: frozenset[Grant]) -> set[Grant]:
    return set(filter(is_denial, grants))
