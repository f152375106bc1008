"""Stores and programs made for earlier releases go on working."""

import contextlib
import json
import sqlite3

import pytest

from compat import record
from harness.access import writes

RELEASES = [path.parent for path in sorted(record.FOLDER.glob("*/store.sql"))]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_there_is_a_release():
    assert RELEASES


@each_release
def test_every_public_name_is_still_there(warehouse, hoist, release):
    record.seed(warehouse)
    record.work(hoist)
    assert (
        set((release / "names.txt").read_text().splitlines()) - record.public_names(hoist) == set()
    )


def restore(warehouse, hoist, release, change=""):
    record.seed(warehouse)
    changes = json.loads((release / "warehouse.json").read_text())
    warehouse.sql(*changes["statements"])
    for name, delta_id in changes["ids"].items():
        warehouse.alter(name, id=delta_id)
    with contextlib.closing(sqlite3.connect(hoist.store)) as store:
        store.executescript((release / "store.sql").read_text() + change)


@each_release
def test_a_store_opens_whole_and_its_work_is_finished(warehouse, hoist, release):
    restore(warehouse, hoist, release)
    assert len(set(hoist.states().values())) == 10

    hoist.start(migrate=record.SETTINGS).ctl("resume")
    for name in ("run_1", "run_2", "queued"):
        hoist.wait_for(f"sales.{name}", state="done", activity=None)
    hoist.ctl("commit", "sales.held", "--yes", "--wait")
    assert writes(warehouse, "staff", "main.sales.held")
    hoist.ctl("rollback", "sales.cut", "--yes", "--wait")
    assert writes(warehouse, "staff", "sales.cut")

    warehouse.sql("DROP TABLE main.sales.taken", "INSERT INTO sales.done VALUES (1, 'late')")
    hoist.ctl("refresh", "sales.done", "--wait")
    hoist.ctl("enqueue", "sales", "--any-size", "--wait", code=1)
    left = {name: state for name, state in hoist.states().items() if state != "done"}
    assert left == {f"sales.{state}": state for state in ("adopted", "manual", "skipped")}
    assert warehouse.table("main.sales.done")["rows"] == 11


def test_a_mismatch_in_a_store_of_format_8_still_needs_a_comparison(warehouse, hoist):
    mismatch = "state = 'failed', error_code = 'VERIFY_MISMATCH' WHERE name = 'done'"
    restore(warehouse, hoist, record.FOLDER / "0.1.0", f"UPDATE objects SET {mismatch};")
    warehouse.alter("main.sales.done", rows=9)
    hoist.start(migrate=record.SETTINGS).ctl("resume")
    hoist.ctl("retry", "sales.done", "--wait")
    assert warehouse.table("main.sales.done")["rows"] == 10
