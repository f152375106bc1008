"""Every exception to the promises: what Hoist cannot know, and is therefore not blamed for.

1. What happened after a check that is still fresh. A row can pass the lock just before a drop, and
   a denial can land just before a grant. So a statement is right if it would have been right at any
   moment of `Window`. An admin's change that lands while Hoist works need not be kept, unless it
   is to a source, and the window closes before Hoist next writes to that. A hook closes it for a
   source's comment, and for which object has its name.
2. What a restored store never saw, and left no trace of who did it: which grants are Hoist's, what
   was revoked behind its fence, that a waiver has ended, that a mismatch was found.
3. An admin's change that is the same as Hoist's own, or that leaves a grant as Hoist set it.
4. Whether a view that was made by hand means what its source does. Adopting it says so.
5. Not a matter of knowing, but a limit that docs/views.md states: a view that is replaced loses the
   grants that others made on it. And a rollback leaves a view as it is, and need not say that its
   query is new, or that it stands where a synced table or another view did.
6. Another stated limit: a view's grants lag behind the rights and the texts beneath it.
7. When a write that it gave up will run. All it can do is not to cut that target over.
8. Damage to a target that no history shows, until a comparison has met it.
"""

from __future__ import annotations

from ..estate import Grant, State, is_denial
from .events import Act, Command, Statement
from .history import History, Moment, Pair, denials

# Exception 1. After any other hook, Hoist takes no new comment or grants from a source.
HOOKS_BEFORE_A_LOOK = ("check", "prepare", "lock", "copy", "repoint_writes", "repoint_reads")


class Window:
    """Exception 1. It opens with the first statement after a new command, a restart or a wait of
    over max_check_age: any check that Hoist may still rely on was made since."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._moments: list[dict[str, Moment]] = []

    def close(self) -> None:
        self._moments = []

    def note(self, event: Act | Statement) -> None:
        if self._moments or isinstance(event, Statement):
            is_new = not self._moments or isinstance(event, Act) or event.verb
            self._moments += [self._history.moments()] if is_new else []

    def of(self, pair: Pair) -> list[Moment]:
        """It ends with the present."""
        return [*(each[pair.source] for each in self._moments), pair.moment(self._history.state)]

    def forgive_erased_denials(self, pair: Pair, statement: Statement) -> None:
        """A REVOKE takes with it a denial that has only just landed, and nothing shows that."""
        erased = denials(statement.before[pair.source].grants - statement.after[pair.source].grants)
        for moment in self._moments:
            pair.revoked -= erased - moment[pair.source].source.grants


def may_be_missed(history: History) -> bool:
    """Exception 1, for an admin's change that is made now."""
    return bool(history.running)


def forget_for_restore(history: History, waiving_then: list[Command]) -> None:
    """Exception 2. Each promise also forgets what it has noted, in its `restored`."""
    history.waiving += waiving_then
    history.was_restored = True
    for pair in history.pairs.values():
        pair.granted = set()
        if pair.is_fenced(history.state):
            held = frozenset(pair.ever_on_source)
            pair.revoked = {grant for grant in held - denials(held) if grant[1] != "OWN"}


def waives_a_missed_rollback(history: History, pair: Pair) -> bool:
    """Exception 2. To such a store the source has only lost its lock, which can be accepted."""
    return history.was_restored and history.is_waived(pair, "SOURCE_WRITTEN")


def is_like_hoists_own(pair: Pair, name: str, grant: Grant, added: bool) -> bool:
    """Exception 3. `Pair.moment` allows for it too: what Hoist revoked counts as granted, and what
    it denied as not denied, until Hoist itself takes that back."""
    if name == pair.source:
        return grant in pair.revoked | pair.denied
    return grant in pair.ever_granted if added else grant not in pair.granted


def rows_vouched_for(pair: Pair, state: State) -> frozenset[int]:
    """Exception 4, during a cutover. A `commit` after a hold vouches for nothing new."""
    source = state[pair.source]
    return source.rows if source.kind == "VIEW" and pair.target_is_theirs else frozenset()


def drops_others_grants(statement: Statement) -> bool:
    """Exception 5."""
    return statement.verb == "CREATE VIEW"


def strands_rows(at_commit: Moment | None, act: Act) -> bool:
    """Exception 5, for an act on a target that is cut over."""
    was_no_copy = at_commit and (
        at_commit.target.type in ("EXTERNAL", "VIEW") or at_commit.source.kind == "VIEW"
    )
    return act.verb != "redefine" and not (was_no_copy and act.after[act.name].kind == "VIEW")


def once_given(state: State, source: str) -> set[Grant]:
    """Exception 6: what a source has now counts for ever, under a view, and no denial does."""
    thing = state[source]
    return {grant for grant in thing.grants | thing.inherited if not is_denial(grant)}


def could_not_be_stopped(history: History, late: Statement) -> bool:
    """Exception 7."""
    pair = history.pair_of(late.name)
    return not (pair and pair.is_cut_over(late.before))
