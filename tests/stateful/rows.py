"""The memory engine keeps only a *token*, a sum over a table's rows. Knowing each row's share of
it, this tells which rows a table holds."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable

PARTITIONS = 3
MODULUS = 1 << 63
DAMAGE = 1  # what a spoiled value adds to a token


def partition_of(row: int) -> str:
    """They come round again, so most new rows are late ones, in a partition that was copied."""
    return f"'p{row % PARTITIONS}'"


def values(rows: Iterable[int]) -> str:
    return ", ".join(f"({row}, {partition_of(row)})" for row in sorted(rows))


class Shares:
    """A source and its target have their rows in common."""

    def __init__(self) -> None:
        self._shares: dict[str, dict[int, int]] = defaultdict(dict)  # by source, then by row
        self._sums: dict[int, frozenset[int]] = {0: frozenset()}

    def of(self, source: str, row: int) -> int:
        return self._shares[source][row]

    def add(self, source: str, row: int, share: int) -> None:
        """A row that comes a second time keeps its first number."""
        if share % MODULUS not in self._shares[source].values():
            self._shares[source][row] = share % MODULUS

    def inserted(self, source: str, row: int, token: int, change: int) -> None:
        """Spares the search for the usual case."""
        self.add(source, row, change)
        if (rows := self._sums.get((token - change) % MODULUS)) is not None:
            self._sums[token] = rows | {row}

    def read(self, source: str, token: int, count: int) -> tuple[frozenset[int], bool]:
        """The rows, and whether one of them is damaged."""
        shares, undamaged = self._shares[source], (token - DAMAGE) % MODULUS
        if token not in self._sums and undamaged not in self._sums:
            for rows in itertools.combinations(shares, count):
                self._sums[sum(shares[row] for row in rows) % MODULUS] = frozenset(rows)
        is_damaged = token not in self._sums
        return self._sums[undamaged if is_damaged else token], is_damaged
