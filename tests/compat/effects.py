"""What a command came to, seen from outside: the same whichever statements brought it about.

A recording holds all that `observe` saw. What a later build may do otherwise is left out only in
`comparable`, so that it can be changed without recording again.
"""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable
from typing import Any

from chaos.promises import ROW_FACTS, TABLE_FACTS, VARYING, copies_in
from harness import Hoist, SqlFailed, Warehouse, wait_until
from harness.access import reads, writes
from harness.warehouse import Json

OUTSIDER = "outsider@example.com"  # who is granted nothing, but is in `users`
HIVE = "hive_metastore"
STATUS_SCHEMA = "main.status"


def result_of(hoist: Hoist, request_id: int) -> Json:
    """Waits for the request's end, and returns what decides `hoistctl`'s exit code and report."""

    def report_if_finished() -> Json | None:
        report = hoist.request("request", request_id=request_id, wait_ms=1000)["result"]
        return dict(report) if report["finished"] else None

    report = wait_until(report_if_finished, f"request {request_id} to end")
    objects = hoist.request("request_objects", request_id=request_id)["result"]["objects"]
    return {
        "error_code": report.get("error_code"),
        "objects": {
            f"{row['database']}.{row['name']}": " ".join(
                filter(None, [row["outcome"], (row.get("detail") or {}).get("code")])
            )
            for row in objects
        },
    }


def abilities(warehouse: Warehouse, principal: str, table: Json) -> list[str]:
    found = []
    for attempt in (reads,) if table["type"] == "VIEW" else (reads, writes):
        try:
            allowed = attempt(warehouse, principal, table["name"])
        except SqlFailed:  # It was let in, and the table is broken.
            allowed = True
        found += [attempt.__name__] * allowed
    return found


def observe(hoist: Hoist, principals: Iterable[str] = ()) -> Json:
    """Tries each table as `principals`, as all who hold a grant, and as an outsider."""
    warehouse = hoist.warehouse
    grants = warehouse.grants()
    everyone = sorted({*principals, OUTSIDER, *(grant["principal"] for grant in grants)})
    tables = warehouse.tables()
    return {
        "tables": tables,
        "grants": grants,
        "principals": everyone,
        "access": {
            name: {who: can for who in everyone if (can := abilities(warehouse, who, table))}
            for name, table in tables.items()
        },
        "jobs": warehouse.jobs(),
        "states": hoist.tables(),
        "copies": len(copies_in(warehouse)),
    }


def sources_in_a_cutover(seen: Json) -> set[str]:
    """A source that was renamed is known by its marker."""
    rows = {f"{HIVE}.{name}": row for name, row in seen["states"].items() if row["cutover"]}
    targets = {row["target"] for row in rows.values()}
    return set(rows) | {
        name
        for name, table in seen["tables"].items()
        if name.startswith(HIVE) and table["properties"].get("upgraded_to") in targets
    }


def comparable(seen: Json, after_undo: bool) -> list[str]:
    """Left out: Hoist's own properties, the status tables' copy, a view's row counts, and how a
    cutover words a source's comment and shuts it. Access to a target is compared by trying it, and
    after an undo by its grants too."""
    shut = sources_in_a_cutover(seen)
    tables = {n: t for n, t in seen["tables"].items() if not n.startswith(STATUS_SCHEMA)}
    facts: list[Any] = []
    for name, table in tables.items():
        properties = {k: v for k, v in table["properties"].items() if not k.startswith("hoist.")}
        kept = table | {"properties": properties} | ({"comment": None} if name in shut else {})
        facts += [[name, fact, kept.get(fact)] for fact in (*TABLE_FACTS, "view_text", "rows")]
        twins = [other for other, each in tables.items() if each["token"] == table["token"]]
        facts.append([name, "has the same rows as", twins])
        facts += [[name, who, can] for who, can in seen["access"][name].items()]
    for grant in seen["grants"]:
        name = grant["object"]
        is_exact = name.startswith(HIVE) or (after_undo and name in tables)
        facts += [grant] * (is_exact and name not in shut)
    facts += seen["jobs"]
    for name, row in seen["states"].items():
        counts = ("source_rows", "target_rows") if row["kind"] == "view" else ()
        facts += [[name, fact, row[fact]] for fact in ROW_FACTS if fact not in counts]
    return [VARYING.sub("…", json.dumps(fact, sort_keys=True)) for fact in facts]


def warnings_in(seen: Json) -> set[tuple[str, str]]:
    return {
        (name, each["code"]) for name, row in seen["states"].items() for each in row["warnings"]
    }


def check_same_effects(seen: Json, released: Json, after_undo: bool) -> None:
    lines = difflib.unified_diff(
        comparable(released, after_undo),
        comparable(seen, after_undo),
        fromfile="the release",
        tofile="this build",
        n=0,
        lineterm="",
    )
    difference = "\n".join(line for line in lines if not line.startswith("@@"))
    assert not difference, f"it did not end as the release does:\n{difference}"
    lost = warnings_in(released) - warnings_in(seen)
    assert not lost, f"the release also warns of {lost}"
    assert seen["copies"] <= released["copies"], (
        f"{seen['copies']} copies were made, where the release makes {released['copies']}"
    )
