"""Promise 2: Hoist replaces or drops only what is safe to lose."""

from __future__ import annotations

from collections.abc import Iterator

from ..estate import ADMIN, rights
from .blind_spots import Window, rows_vouched_for, strands_rows, waives_a_missed_rollback
from .events import MISMATCHES, Act, Command, Statement, Violation
from .history import History, Moment, Pair
from .promise import Promise

GIVE_UP_SOURCE = ("SOURCE_WRITTEN", "NOT_OWN", "NOT_VERIFIED", *MISMATCHES)


def only_in(moment: Moment, side: str) -> frozenset[int]:
    source, target = moment.source.rows, moment.target.rows
    return source - target if side == "source" else target - source


class NothingLost(Promise):
    number = 2

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.spare: set[int] = set()  # rows that their users deleted, or that a waiver gave up
        self.of_source: set[int] = set()  # every row that it has held
        self.kind: str | None = None  # of the source, as it went into its cutover
        self.since_commit: set[int] = set()  # rows that a rollback must not strand unsaid
        self.stranded: set[int] = set()
        self.committed_to: Moment | None = None

    def acted(self, act: Act) -> None:
        pair = self.pair
        if act.name not in (pair.source, pair.target):
            return
        before, after = act.before[act.name], act.after[act.name]
        if act.name == pair.source:
            if after.type:
                self.spare |= self.of_source - after.rows
            self.of_source |= after.rows
        elif pair.is_fenced(act.before) or self.history.is_running("cutover", "commit"):
            if after.type:  # The target is taking over, so what goes from it is meant to go.
                self.spare |= before.rows - after.rows
            is_unseen = self._may_pass_the_fence(act)
            if pair.committed and not is_unseen and strands_rows(self.committed_to, act):
                self.since_commit |= after.rows - before.rows

    def _may_pass_the_fence(self, act: Act) -> bool:
        """A rollback can stop only those who write by what Hoist gave them."""
        writer = act.words[0] if act.verb == "insert" else ADMIN
        by_others = rights(act.before[act.name].grants - self.pair.granted)
        unstoppable = writer == ADMIN or (writer, "MODIFY") in by_others
        return unstoppable and self.history.is_running("rollback")

    def waive(self) -> None:
        history, pair = self.history, self.pair
        now = pair.moment(history.state)
        if not pair.committed:
            self.committed_to = now
        if not pair.committed and not pair.is_fenced(history.state):
            self.kind = now.source.kind
        if history.is_waived(pair, "--discard-target-writes") and not pair.target_is_theirs:
            self.spare |= only_in(now, "target")
        if history.is_waived(pair, *GIVE_UP_SOURCE) and now.source.kind == self.kind:
            self.spare |= only_in(now, "source")
        if history.is_running("cutover"):
            self.spare |= rows_vouched_for(pair, history.state)

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        pair = self.pair
        if statement.name == pair.source:
            yield from self._lost_rows(statement, "source")
            yield from self._wrote_to_source(statement)
        elif statement.name == pair.target:
            yield from self._lost_rows(statement, "target")
            yield from self._wrote_to_target(statement)

    def _lost_rows(self, statement: Statement, side: str) -> Iterator[Violation]:
        before, after = statement.before[statement.name], statement.after[statement.name]
        lost = before.rows - after.rows - self.spare
        for moment in self.window.of(self.pair):
            lost &= only_in(moment, side)
        if lost and before.type != "EXTERNAL":  # whose files stay
            what = "the only copy of rows" if before.kind == "TABLE" else "the only definition"
            how = "replacing" if after.type else "dropping"
            yield self.broken(f"lost {what} by {how} a {side}", sorted(lost))

    def _wrote_to_source(self, statement: Statement) -> Iterator[Violation]:
        pair = self.pair
        is_waived = waives_a_missed_rollback(self.history, pair)
        if statement.verb == "DROP" and pair.reopened and not is_waived:
            yield self.broken("dropped a source that was back in use")
        if pair.is_locked_by(statement):
            self.kind, self.since_commit = statement.before[pair.source].kind, set()
        if pair.is_unlocked_by(statement):
            self.stranded |= self.since_commit
            self.since_commit = set()

    def _wrote_to_target(self, statement: Statement) -> Iterator[Violation]:
        pair, before = self.pair, statement.before[statement.name]
        after = statement.after[statement.name]
        if before.rows == after.rows and not statement.makes_anew:
            return
        if all(moment.target_is_theirs for moment in self.window.of(pair)):
            yield self.broken("dropped or wrote to a target that it did not make")
        elif before.rows - after.rows and pair.is_cut_over(statement.before):
            yield self.broken("dropped or replaced a target that is in use")

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        history, pair = self.history, self.pair
        stranded = (self.stranded & only_in(pair.moment(history.state), "target")) - self.spare
        self.stranded = set()
        if not pair.committed:
            self.since_commit = set()
        is_alone = history.running == [command] and pair.source in command.rows
        is_told = "TARGET_WRITTEN" in command.output
        is_waived = any(each.has("--keep-target") for each in history.waiving)
        if stranded and is_alone and not is_told and not is_waived:
            yield self.broken("a rollback stranded rows and did not say so", sorted(stranded))
