"""Counts what Hoist does during a command, and tells when each interruption is due."""

from __future__ import annotations

from collections import Counter
from collections.abc import Set

from .script import Interruption


class Cues:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._awaited: tuple[Interruption, ...] = ()
        self._due: list[Interruption] = []

    def begin(self, interruptions: tuple[Interruption, ...]) -> None:
        self._awaited, self.counts = interruptions, Counter()

    def end(self) -> None:
        self._awaited = ()

    def count(self, counted: Set[str]) -> None:
        self.counts.update(counted)
        self._due += [
            each
            for each in self._awaited
            if each.counted in counted and self.counts[each.counted] == each.nth
        ]

    def take_due(self) -> list[Interruption]:
        due, self._due = self._due, []
        return due
