"""Promise 4, for what a view or a function shows of the objects beneath it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ..estate import Grant, State, chain, rights, source_of, target_of
from .blind_spots import Window, once_given
from .events import Act, Command, Statement, Violation
from .history import History, Pair, denials
from .promise import Promise

Given = dict[str, set[Grant]]  # by source


class NothingShowsThrough(Promise):
    """Hive asks a view's reader for a right on whatever another owner has beneath the view. Unity
    Catalog does not, so there the grant on the view opens it all."""

    number = 4

    def __init__(self, pair: Pair, history: History, window: Window) -> None:
        super().__init__(pair, history, window)
        self.given: Given = defaultdict(set)
        self.was_fenced = False  # as the latest command began

    def began(self, command: Command) -> None:
        self.was_fenced = self.pair.committed or self.pair.is_fenced(self.history.state)

    def acted(self, act: Act) -> None:
        for source in self.history.pairs:
            self.given[source] |= once_given(act.after, source)

    def wrote(self, statement: Statement) -> Iterator[Violation]:
        pair, given, before, after = self.pair, self.given, statement.before, statement.after
        names = chain(after, pair.target)
        if statement.name not in names or statement.verb not in ("GRANT", "CREATE VIEW"):
            return
        if not all(self._is_known(name, statement) for name in names if after[name].reads):
            return
        granted = pair.granted | (after[pair.target].grants - before[pair.target].grants)
        if shown := self._shown(after, granted, given) - self._shown(before, granted, given):
            yield self.broken("showed another owner's object through a view", sorted(shown))

    def ended(self, command: Command, errors: set[str]) -> Iterator[Violation]:
        """Exception 6 ends when the view itself is refreshed, as it is before a hold."""
        history, pair, state = self.history, self.pair, self.history.state
        row = command.rows.get(pair.source, {})
        follows = command.verb == "refresh" or (command.verb == "cutover" and command.has("--hold"))
        if not follows or row.get("outcome") != "ok" or not history.is_quiet(command):
            return
        sources, targets = chain(state, pair.source), chain(state, pair.target)
        is_alike = list(map(target_of, sources)) == targets and all(state[s].type for s in sources)
        has_own_texts = all(history.pairs[s].has_hoists_text for s in sources if state[s].reads)
        if self.was_fenced or not is_alike or not has_own_texts:
            return
        given = {s: set(m.intended) - denials(m.intended) for s, m in history.moments().items()}
        if shown := self._shown(state, pair.granted, given):
            yield self.broken("left a view to a reader who has lost what it reads", sorted(shown))

    def _is_known(self, view: str, statement: Statement) -> bool:
        """Whether Hoist has every means to know what it reads."""
        is_new = statement.verb == "CREATE VIEW" and statement.name == view
        pair = self.history.pairs[source_of(view)]
        is_adopted = pair.is_true_copy and not self.history.was_restored
        return is_new or is_adopted or pair.has_hoists_text

    def _shown(self, state: State, granted: set[Grant], given: Given) -> set[tuple[str, str]]:
        """Each reader by one of these grants, with each object that Hive would keep from them."""
        held = granted & state[self.pair.target].grants
        readers = _readers({grant for grant in held if grant[1] == "SELECT"})
        shown, owners_above = set(), _owners(given[self.pair.source])
        for source in map(source_of, chain(state, self.pair.target)[1:]):
            if owners_above.isdisjoint(_owners(given[source])):
                shown |= {(user, source) for user in readers - _readers(given[source])}
            owners_above |= _owners(given[source])
        return shown


def _owners(grants: set[Grant]) -> set[str]:
    return {who for who, action in grants if action == "OWN"}


def _readers(grants: set[Grant]) -> set[str]:
    return {user for user, privilege in rights(grants) if privilege == "SELECT"}
