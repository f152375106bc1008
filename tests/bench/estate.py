"""The estates that are migrated, and the least time that the model allows for one."""

import math
import random
from statistics import NormalDist

from harness.warehouse import Json

SLOTS = 10
COLUMNS = "id BIGINT, customer STRING, amount DOUBLE, day DATE"
MB = 10**6


def skewed(count: int, median: float, cut: float, seed: int) -> list[int]:
    """The evenly spaced quantiles of a log-normal with sigma 2.5, shuffled."""
    spread = NormalDist(math.log(median), 2.5)
    values = [min(cut, math.exp(spread.inv_cdf((n + 0.5) / count))) for n in range(count)]
    random.Random(seed).shuffle(values)
    return [max(1, round(value)) for value in values]


def names(count: int, databases: int, stem: str = "db") -> list[str]:
    """In name order."""
    return [f"{stem}{n * databases // count:03}.t{n:06}" for n in range(count)]


def model(count: int, seed: int) -> list[Json]:
    sizes = skewed(count, 50 * MB, 40_000 * MB, seed)
    return [
        {"name": name, "columns": COLUMNS, "bytes": size, "rows": size // 100 + 1}
        for name, size in zip(names(count, 10), sizes, strict=True)
    ]


def on_spark(count: int, median_rows: int, stem: str) -> list[Json]:
    rows = skewed(count, median_rows, 80 * median_rows, seed=1)
    return [
        {"name": name, "columns": COLUMNS, "rows": number}
        for name, number in zip(names(count, 2, stem), rows, strict=True)
    ]


def bound(tables: list[Json]) -> float:
    """Each table gets one copy, one query that scans both sides, and 8 metadata statements."""
    sizes: list[int] = [table["bytes"] for table in tables]
    own = [(1.5 + size / (100 * MB)) + (0.5 + 2 * size / (400 * MB)) + 8 * 0.3 for size in sizes]
    return max(*own, sum(own) / SLOTS)
