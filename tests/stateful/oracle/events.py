"""What the oracle is told: who changed the warehouse, and what was asked of Hoist."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..estate import DATABASE, OBJECTS, Grant, State

MISMATCHES = {"VERIFY_MISMATCH", "SCHEMA_MISMATCH", "VIEW_ROWS_DIFFER"}


@dataclass(frozen=True)
class Act:
    """Of the world. `name` is a source, a target or the database."""

    verb: str
    name: str
    words: list[str]
    before: State
    after: State

    @property
    def makes_anew(self) -> bool:
        changed = self.before.get(self.name) != self.after.get(self.name)
        return changed and self.verb in ("create", "copy", "drop")


@dataclass(frozen=True)
class Statement:
    """Of Hoist's, once it has ended. The verb is empty unless it wrote."""

    verb: str
    name: str
    grants: frozenset[Grant]  # that a GRANT, DENY or REVOKE spells out
    before: State
    after: State
    shows_a_difference: bool = False  # between the two sides of a partition

    @property
    def makes_anew(self) -> bool:
        """Whatever had the name is gone, even if the new object has the same rows."""
        has_other_type = self.name in self.after and (
            self.before[self.name].type != self.after[self.name].type
        )
        return has_other_type or self.verb in ("CREATE TABLE", "DEEP CLONE", "CREATE VIEW")


@dataclass(eq=False)
class Command:
    words: list[str]
    was_disturbed: bool = False  # the world changed the warehouse, or other work ran, meanwhile
    output: str = ""
    rows: dict[str, dict[str, Any]] = field(default_factory=dict)  # its report, by source

    @property
    def verb(self) -> str:
        """Empty for a dry run, which waives nothing and asks for nothing."""
        return "" if "--dry-run" in self.words else self.words[0]

    @property
    def sources(self) -> list[str]:
        return [each for each in OBJECTS if {each, DATABASE, "--all"} & set(self.words)]

    def has(self, *words: str) -> bool:
        return bool(self.verb) and not set(words).isdisjoint(self.words)


@dataclass(frozen=True)
class Violation:
    promise: int  # 0: the daemon crashed, or a command never ended
    kind: str  # the same for each case of one fault
    detail: str

    def __str__(self) -> str:
        return f"promise {self.promise}: {self.kind} ({self.detail})"
