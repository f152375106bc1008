"""Promise 4: access never widens without the admin's word, and an admin's change is not undone."""

from __future__ import annotations

from collections.abc import Iterator

from ..estate import DATABASE, Grant, Right, Thing, rights
from . import blind_spots
from .blind_spots import Window
from .events import Act, Command, Statement, Violation
from .history import History, Pair, denials
from .promise import Promise


def rights_on(thing: Thing) -> set[Right]:
    return rights(thing.grants | thing.inherited) if thing.type else set()


class NoWiderAccess(Promise):
    number = 4

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.waived: set[Grant] = set()
        self.ever_waived: set[Grant] = set()
        self.at_closing: set[Right] = set()  # what the source allowed when Hoist shut it

    def waive(self) -> None:
        if self.history.is_waived(self.pair, "--ignore-deny"):
            self.waived |= denials(self.pair.moment(self.history.state).intended)
            self.ever_waived |= self.waived

    def restored(self) -> None:
        self.waived = set(self.ever_waived)

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        pair = self.pair
        if statement.name == pair.source:
            yield from self._wrote_to_source(statement)
        before, after = statement.before[pair.target], statement.after[pair.target]
        if gained := rights_on(after) - rights_on(before):
            yield from self._gave_on_target(gained)
        if before.type and not after.type and self.history.is_running("revert"):
            self.waived = set()

    def _allowed_on_target(self) -> set[Right]:
        moments = self.window.of(self.pair)
        return set().union(*(rights(moment.intended - self.waived) for moment in moments))

    def _gave_on_target(self, gained: set[Right]) -> Iterator[Violation]:
        moments = self.window.of(self.pair)
        if all(moment.target_is_theirs for moment in moments):
            yield self.broken("gave access to a target that it did not make", sorted(gained))
        elif wider := gained - self._allowed_on_target() - self.at_closing:
            intended = moments[-1].intended
            why = "denies" if wider & rights(intended - denials(intended)) else "does not give"
            yield self.broken(f"gave access to a target that its source {why}", sorted(wider))

    def _wrote_to_source(self, statement: Statement) -> Iterator[Violation]:
        pair, moments = self.pair, self.window.of(self.pair)
        before, after = statement.before[pair.source], statement.after[pair.source]
        granted = after.grants - before.grants if statement.verb == "GRANT" else frozenset()
        gained = rights_on(after) - rights_on(before)
        for moment in moments:
            granted, gained = granted - moment.intended, gained - rights(moment.intended)
        if granted or gained:
            yield self.broken("widened access to a source", sorted(granted or gained))

        if pair.is_unlocked_by(statement):
            self.at_closing = set()
            if pair.is_cut_over(statement.before) and not pair.rollback_was_asked:
                yield self.broken("opened a cut-over source, though nobody asked for a rollback")
        elif statement.verb in ("DENY", "REVOKE") and ("users", "MODIFY") not in statement.grants:
            self.at_closing |= self._allowed_on_target()


class ChangesStay(Promise):
    number = 4

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        # Each grant that the admin has changed, and whether they left it standing.
        self.changes: dict[str, dict[Grant, bool]] = {pair.source: {}, pair.target: {}}
        self.comment = ""
        # Changes to the source that Hoist may miss, unless it has to look again before it writes.
        self.racing: dict[Grant, bool] = {}
        self.racing_comment = ""
        self.in_hook: list[Act] = []

    def restored(self) -> None:
        for changes in self.changes.values():
            changes.clear()
        self.comment, self.racing, self.racing_comment = "", {}, ""

    def checks_lapsed(self) -> None:
        self.changes[self.pair.source] |= self.racing
        self.comment = self.racing_comment or self.comment
        self.racing, self.racing_comment = {}, ""

    def hook_began(self) -> None:
        self.in_hook = []

    def hook_ended(self, phase: str) -> None:
        acts = [act for act in self.in_hook if act.name == self.pair.source]
        for act in acts if phase in blind_spots.HOOKS_BEFORE_A_LOOK else ():
            if act.makes_anew:
                self.checks_lapsed()
            elif act.verb == "comment":
                self.comment = self.racing_comment or self.comment

    def acted(self, act: Act) -> None:
        self.in_hook.append(act)
        pair, may_be_missed = self.pair, blind_spots.may_be_missed(self.history)
        if act.name in (pair.source, DATABASE) and act.verb in ("grant", "revoke", "own", "create"):
            # A later word on the source outranks what was taken away on the target.
            kept = self.changes[pair.target].items()
            self.changes[pair.target] = {g: s for g, s in kept if s and g[1] != "OWN"}
        if act.name == pair.target and act.verb == "revoke":
            # And the other way about: a rollback does not give the source that grant back.
            for grant in pair.granted - act.after[act.name].grants:
                self.changes[pair.source].pop(grant, None)
                self.racing.pop(grant, None)
        before, after = act.before[pair.source], act.after[pair.source]
        if before.comment != after.comment:
            self.comment = "" if may_be_missed else after.comment
            self.racing_comment = after.comment if may_be_missed else ""
        if act.name not in self.changes:
            return

        before, after = act.before[act.name], act.after[act.name]
        changed = after.grants if act.makes_anew else before.grants ^ after.grants
        concerned = {who for who, _ in changed}
        kept = {}.items() if act.makes_anew else self.changes[act.name].items()
        self.changes[act.name] = {g: s for g, s in kept if g[0] not in concerned}
        if act.name == pair.source:
            kept = {}.items() if act.makes_anew else self.racing.items()
            self.racing = {g: s for g, s in kept if g[0] not in concerned}
        elif may_be_missed:
            return
        noted = self.racing if may_be_missed else self.changes[act.name]
        for grant in changed:
            stands = grant in after.grants
            if act.makes_anew or not blind_spots.is_like_hoists_own(pair, act.name, grant, stands):
                noted[grant] = stands

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        if statement.name == self.pair.source:
            self.racing, self.racing_comment = {}, ""
        changes = self.changes.get(statement.name, {})
        if statement.verb == "DROP":
            changes.clear()
        elif blind_spots.drops_others_grants(statement):
            for grant in [grant for grant, stands in changes.items() if stands]:
                del changes[grant]
        if statement.verb == "DROP" and statement.name == self.pair.source:
            self.comment = ""
        return iter(())

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        """Only now, since a fence may take away for a while what it later gives back."""
        pair, state = self.pair, self.history.state
        if self.history.running != [command] or not command.rows:
            return
        if self.comment not in state[pair.source].comment and not pair.is_fenced(state):
            yield self.broken("undid an admin's comment", repr(self.comment))
            self.comment = ""
        for name in [pair.target] if pair.is_fenced(state) else [pair.source, pair.target]:
            side = "source" if name == pair.source else "target"
            for grant, stands in list(self.changes[name].items()):
                if (grant in state[name].grants) != stands:
                    del self.changes[name][grant]
                    yield self.broken(f"undid an admin's {_word(grant, stands)} on a {side}", grant)


def _word(grant: Grant, stands: bool) -> str:
    if grant[1] == "OWN":
        return "change of owner"
    return "REVOKE" if not stands else "DENY" if denials(frozenset([grant])) else "GRANT"
