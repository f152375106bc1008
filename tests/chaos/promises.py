"""Hoist's promises, checked from the warehouse's side at the end of a trial."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from harness import Warehouse
from harness.estate import COPY

from .trial import Trial

SCRATCH = re.compile(r"_?hoist_\w*[0-9a-f]{8,}")
COPY_OR_APPEND = COPY + r"|\bINSERT\s+INTO\b"
VARYING = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+Z?|[0-9a-f]{8}[0-9a-f-]{4,}|\d{10,}")
TABLE_FACTS = ("type", "format", "comment", "columns", "partitioned_by", "owner", "properties")
ROW_FACTS = ("state", "strategy", "target", "error_code", "cutover", "source_rows", "target_rows")


@dataclass(frozen=True)
class End:
    """How a run ended, without what differs from one run to the next."""

    lines: list[str]
    copies: int


def copies_in(warehouse: Warehouse) -> list[str]:
    writes = warehouse.writes(COPY_OR_APPEND)
    return [each.text for each in writes if each.wrote and each.scanned]


def copies_lost_to_cancels(trial: Trial) -> int:
    """A cancel throws away the tables under way, with all the parts that each has so far."""
    if not trial.cancels:
        return 0
    drops = trial.warehouse.writes("DROP TABLE")
    dropped = {name for each in drops for name in SCRATCH.findall(each.text)}
    copies = copies_in(trial.warehouse)
    further_parts = sum(max(sum(name in text for text in copies) - 1, 0) for name in dropped)
    return trial.cancels * concurrency_of(trial) + further_parts


def end_of(trial: Trial) -> End:
    warehouse = trial.warehouse
    facts: list[Any] = [
        [name, fact, table.get(fact)]
        for name, table in warehouse.tables().items()
        for fact in (*TABLE_FACTS, "rows")
    ]
    facts += warehouse.grants() + warehouse.jobs()
    for name, row in trial.hoist.tables().items():
        warnings = sorted(warning["code"] for warning in row["warnings"])
        facts.append([name, {fact: row[fact] for fact in ROW_FACTS}, warnings])
    lines = [VARYING.sub("…", json.dumps(fact, sort_keys=True)) for fact in facts]
    return End(lines, len(copies_in(trial.warehouse)))


def check_same_end(trial: Trial, undisturbed: End) -> None:
    """Nothing of the user's is lost, access is no wider, and no finished copy was made again."""
    end = end_of(trial)
    difference = "\n".join(difflib.unified_diff(undisturbed.lines, end.lines, n=0, lineterm=""))
    assert not difference, f"it did not end as an undisturbed run does:\n{difference}"
    allowed = undisturbed.copies + copies_lost_to_cancels(trial)
    assert end.copies <= allowed, f"{end.copies} copies were made, where {allowed} are enough"


def concurrency_of(trial: Trial) -> int:
    return int(trial.hoist.settings["migrate"]["concurrency"])


def content_of(trial: Trial, name: str) -> object:
    if trial.warehouse.engine == "memory":
        table = trial.warehouse.table(name)
        return table["rows"], table["token"]
    return sorted(map(repr, trial.warehouse.sql(f"SELECT * FROM {name}")))


def check_rows(trial: Trial, behind: Collection[str]) -> None:
    """No lost or doubled row. After a cutover the target moves on, so the scenario judges."""
    for name, row in trial.hoist.tables().items():
        is_copy = row["state"] == "done" and row["strategy"] in ("ctas", "clone")
        if is_copy and not row["cutover"] and not row["error_code"] and name not in behind:
            source = content_of(trial, f"hive_metastore.{name}")
            assert content_of(trial, row["target"]) == source, f"{name} and its copy differ"


def check_verified_before_published(trial: Trial) -> None:
    verified: set[str] = set()
    for statement in trial.warehouse.ledger(SCRATCH.pattern):
        names = SCRATCH.findall(statement.text)
        if statement.kind == "SELECT" and statement.state == "SUCCEEDED":
            verified.update(names)
        elif statement.wrote and re.search(r"\bRENAME\s+TO\b", statement.text):
            assert names[0] in verified, f"published without a check: {statement.text}"


def check_nothing_left_behind(trial: Trial, kept: int = 0) -> None:
    """But for as many staging tables as are `kept` for a retry."""
    warehouse = trial.warehouse
    prefixes = [""]
    if warehouse.engine == "spark":
        prefixes = [f"{warehouse.catalog}.", f"hive_metastore.{warehouse.db}."]
    for prefix in prefixes:
        left = [name for name in warehouse.tables(prefix) if SCRATCH.search(name)]
        assert len(left) <= kept, f"staging tables were left behind: {left}"


def check_accounted_for(trial: Trial) -> None:
    for name, row in trial.hoist.tables().items():
        assert row["state"] not in ("queued", "running"), f"{name} was left {row['state']}"
        assert row["cutover"] != "running", f"the cutover of {name} was left half done"
        assert row["state"] != "failed" or (row["error_code"] and row["error"]), row
    assert trial.hoist.query("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def check_bounded(trial: Trial) -> None:
    peak = trial.warehouse.stats()["peak"]
    assert peak <= concurrency_of(trial), f"{peak} statements were in flight at once"


def check_promises(trial: Trial, behind: Collection[str] = (), kept: int = 0) -> None:
    """`behind` names the sources that have been written since their last refresh."""
    check_accounted_for(trial)
    check_rows(trial, behind)
    check_verified_before_published(trial)
    check_nothing_left_behind(trial, kept)
    check_bounded(trial)
