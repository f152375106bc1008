"""Judges Hoist by what the warehouse holds, and by what its commands print. It never opens the
store. blind_spots.py has every exception."""

from __future__ import annotations

from collections.abc import Iterable

from ..estate import State
from . import blind_spots
from .damage import SeenDamageIsMended
from .events import Act, Command, Statement, Violation
from .found_grants import FoundGrantsStayRevoked
from .history import History
from .looking_is_free import LookingIsFree
from .no_wider_access import ChangesStay, NoWiderAccess
from .nothing_lost import NothingLost
from .proven import Proven
from .readers import ReadersKeepTheirSource, ReadersKeepTheirTarget
from .rollback import RollbackGivesAllBack
from .says_what_it_knows import SaysWhatItKnows
from .through_views import NothingShowsThrough

__all__ = ["Act", "Command", "Oracle", "Statement", "Violation"]

PROMISES = (
    Proven,
    NothingLost,
    ReadersKeepTheirSource,
    ReadersKeepTheirTarget,
    NoWiderAccess,
    NothingShowsThrough,
    ChangesStay,
    FoundGrantsStayRevoked,
    RollbackGivesAllBack,
    SaysWhatItKnows,
    SeenDamageIsMended,
    LookingIsFree,
)


class Oracle:
    def __init__(self, state: State) -> None:
        self.history = History(state)
        self.window = blind_spots.Window(self.history)
        self.promises = [
            promise(pair, self.history, self.window)
            for pair in self.history.pairs.values()
            for promise in PROMISES
        ]
        self.violations: list[Violation] = []

    def began(self, command: Command) -> None:
        if not self.history.running:
            self.window.close()
        self.history.running.append(command)
        self.history.waiving.append(command)
        if len(self.history.running) > 1:
            self._disturb()
        for promise in self.promises:
            promise.began(command)
        self._take_in_orders()

    def acted(self, act: Act) -> None:
        for promise in self.promises:
            promise.acted(act)
        self.history.note_act(act)
        self.window.note(act)
        self._take_in_orders()
        self._disturb()

    def ran(self, statement: Statement, is_late: bool = False) -> None:
        """`is_late`: Hoist gave it up long ago."""
        is_excused = is_late and blind_spots.could_not_be_stopped(self.history, statement)
        for promise in self.promises if statement.verb else ():
            violations = list(promise.wrote(statement))
            self._record(() if is_excused else violations)
        for promise in self.promises if statement.shows_a_difference else ():
            promise.saw_a_difference()
        self.history.note_statement(statement)
        if statement.verb == "REVOKE" and (pair := self.history.pair_of(statement.name)):
            self.window.forgive_erased_denials(pair, statement)
        self.window.note(statement)
        if statement.verb:
            self._take_in_orders()

    def hook_began(self) -> None:
        for promise in self.promises:
            promise.hook_began()

    def hook_ended(self, phase: str) -> None:
        for promise in self.promises:
            promise.hook_ended(phase)

    def job_changed(self) -> None:
        """By a request of Hoist's that came late."""
        if not self.history.running:
            self._record([Violation(4, "changed a job after its work had ended", "")])

    def checks_lapsed(self) -> None:
        """Hoist has been restarted, or can tell that max_check_age has passed."""
        self.window.close()
        for promise in self.promises:
            promise.checks_lapsed()

    def restored(self, waiving_then: list[Command]) -> None:
        blind_spots.forget_for_restore(self.history, waiving_then)
        self.history.running.append(Command(["restore"]))
        for promise in self.promises:
            promise.restored()
        self._take_in_orders()
        self._disturb()

    def ended(self, command: Command, errors: set[str], is_idle: bool) -> None:
        """`is_idle`: Hoist has no work left that could send a statement by itself."""
        if not is_idle:
            self.history.running.append(Command(["unfinished"]))
        for promise in self.promises:
            self._record(promise.ended(command, errors))
        self.history.note_report(command)
        self._take_in_orders()
        if is_idle:
            self.fell_idle()

    def said_waiting(self, sources: set[str]) -> None:
        for source, pair in self.history.pairs.items():
            pair.is_waiting = source in sources

    def fell_idle(self) -> None:
        self.history.running, self.history.waiving = [], []

    def _take_in_orders(self) -> None:
        self.history.note_rollbacks()
        for promise in self.promises:
            promise.waive()

    def _disturb(self) -> None:
        for command in self.history.running:
            command.was_disturbed = True

    def _record(self, violations: Iterable[Violation]) -> None:
        known = {each.kind for each in self.violations}
        self.violations += [each for each in violations if each.kind not in known]
