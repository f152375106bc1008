"""What needs a person: `status`, the metrics and the page's list agree, and miss nothing."""

import contextlib
import random
import re
import sqlite3

import pytest

from harness.cutover import GO, seed_orders
from harness.estate import LARGE
from harness.mishaps import DENIED, pretend_view_text
from harness.preload import Clocks
from harness.web import Web


def needs(web):
    """The count for each code, once every source is seen to agree on it."""
    status = web.hoist.json("status")
    found = status["needs_person"]
    codes = {each["code"]: each["objects"] + each["databases"] for each in found["causes"]}
    listed = web.call("causes", needs_person=True)["causes"]
    assert {each["code"]: each["count"] for each in listed} == codes
    assert sum(row["needs_person"] for row in status["databases"]) == sum(codes.values())
    assert found["count"] == sum(codes.values()) + found["cutover_count"]
    assert f"\nhoist_needs_person {found['count']}\n" in web.send("/metrics").text
    return codes


def signed_in(hoist):
    web = Web(hoist)
    web.sign_in()
    return web


def test_errors_count_whatever_the_state_until_they_are_mended(warehouse, hoist):
    warehouse.seed("sales.changed", "sales.theirs", "locked.t")
    warehouse.sql("CREATE SCHEMA main.other")
    warehouse.sql("CREATE TABLE main.other.theirs AS SELECT * FROM sales.theirs")
    warehouse.sql("INSERT INTO main.other.theirs VALUES (99, 'extra')")
    web = signed_in(hoist)
    with warehouse.fail("SHOW TABLES IN .*locked", DENIED):
        told = hoist.ctl("enqueue", "sales.changed", "locked", "--wait", code=1).out
    assert "1 migrated, 1 database not listed." in told
    hoist.ctl("assess", "sales")
    hoist.ctl("adopt", "sales.theirs", "main.other.theirs")
    warehouse.sql("INSERT INTO sales.changed VALUES (99, 'late')")
    hoist.ctl("verify", "sales", "--wait", code=1)
    assert needs(web) == {"PERMISSION_DENIED": 1, "SOURCE_CHANGED": 1, "VERIFY_MISMATCH": 1}
    shown = hoist.ctl("status").out
    assert shown.startswith("Needs a person: 3\n")
    assert "SOURCE_CHANGED (sales.changed)" in shown and "(the database locked)" in shown
    assert re.search(r"^sales +main.sales +CTAS +Full ", shown, re.M)
    selected = hoist.ctl("status", "sales").out
    assert "  2 in the selected databases, and 1 in others." in selected
    assert "locked" not in selected and "SOURCE_CHANGED" in selected

    hoist.ctl("mapping", "set", "locked", "<Skip>")
    hoist.ctl("refresh", "sales.changed", "--wait")
    assert needs(web) == {"VERIFY_MISMATCH": 1}
    assert "VERIFY_MISMATCH (sales.theirs)" in hoist.ctl("status", "sales").out


def test_a_view_counts_unless_all_that_it_awaits_is_coming(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=LARGE)
    warehouse.sql(
        "CREATE VIEW sales.near AS SELECT * FROM sales.orders",
        "CREATE VIEW sales.far AS SELECT * FROM sales.near",
    )
    web = signed_in(hoist)
    hoist.ctl("enqueue", "sales.near", "sales.far", "--wait", code=1)
    assert needs(web) == {"VIEW_WAITING": 2}
    with warehouse.hold("CREATE TABLE") as copy:
        hoist.ctl("enqueue", "sales.orders")
        copy.wait()
        assert needs(web) == {}
        assert hoist.ctl("status").out.startswith("Objects:")
        hoist.ctl("cancel", "sales.orders", "--wait")
    assert needs(web) == {"VIEW_WAITING": 2}


def test_status_leads_with_a_held_cutover_and_a_late_write(warehouse, hoist):
    orders = seed_orders(warehouse)
    web = signed_in(hoist)
    hoist.ctl("enqueue", orders, "--wait")
    hoist.ctl("cutover", orders, "--hold", *GO)
    first, cutover, hint = hoist.ctl("status").out.splitlines()[:3]
    assert first == "Needs a person: 1"
    assert re.search(rf"\({orders}\) is held. Its writers have been stopped for \d", cutover)
    assert "\nhoist_cutovers_stopped 1\n" in web.send("/metrics").text
    hoist.ctl(*re.search("`hoistctl (.*?)`", hint)[1].split(), *GO)
    assert hoist.json("status")["needs_person"]["count"] == 0

    warehouse.sql(f"INSERT INTO {orders} VALUES (99, 'late')")
    hoist.ctl("verify", orders, "--wait", code=1)
    assert f"SOURCE_WRITTEN ({orders})" in hoist.ctl("status").out.splitlines()[1]


def test_a_finding_counts_until_it_is_disproved(warehouse, hoist, tmp_path):
    orders = seed_orders(warehouse)
    web = signed_in(hoist)
    hoist.ctl("enqueue", orders, "--wait")
    saved = hoist.backup(tmp_path / "saved")
    hoist.ctl("cutover", orders, *GO)
    hoist.restore(saved).ctl("refresh", orders, "--wait", code=1)
    assert needs(web) == {"STORE_BEHIND": 1}
    hoist.ctl("retry", "--wait", code=None)
    assert f"STORE_BEHIND ({orders})" in hoist.ctl("status").out.splitlines()[1]
    hoist.ctl("reconcile", orders, *GO)
    assert needs(web) == {}


def test_a_freeze_counts_once_it_has_passed_its_own_limit(warehouse, hoist, tmp_path):
    orders, clocks = seed_orders(warehouse), Clocks(tmp_path)
    hoist.start(clocks.env).ctl("enqueue", orders, "--wait")
    with warehouse.hold("OWNER TO") as hand_over:
        hoist.ctl("cutover", orders, "--max-freeze", "5h", "--yes")
        hand_over.wait()
        clocks.advance(4 * 3600)
        assert hoist.json("status")["needs_person"]["count"] == 0
        clocks.advance(2 * 3600)
        assert "has passed its limit, in `commit`" in hoist.ctl("status").out.splitlines()[1]


def test_status_names_a_few_held_cutovers_and_counts_them_all(warehouse, hoist):
    warehouse.seed(*(f"hr.t{n}" for n in range(7)))
    hoist.start().ctl("enqueue", "hr", "--wait")
    hoist.ctl("cutover", "hr", "--each", "--hold", *GO)
    shown = hoist.ctl("status").out
    assert shown.startswith("Needs a person: 7\n") and "And 2 more cutovers." in shown


def test_enqueue_and_status_count_in_the_same_words(warehouse, hoist):
    warehouse.seed("sales.orders", {"name": "sales.huge", "bytes": 2_000_000})
    warehouse.sql("CREATE VIEW sales.odd AS SELECT * FROM sales.orders")
    dynamic = "SELECT * FROM IDENTIFIER('sales.' || 'orders')"
    pretend_view_text(warehouse, "sales.odd", dynamic)
    hoist.start(migrate={"max_table_size": "1MB"})
    told = hoist.ctl("enqueue", "sales", "--wait", code=1).out
    assert "1 migrated, 1 too large, 1 manual." in told
    assert "1 done, 1 too_large, 1 manual" in hoist.ctl("status").out


def test_the_stored_counts_follow_any_change(hoist):
    hoist.start().stop()
    chance = random.Random(20)
    states = ["assessed", "queued", "running", "done", "skipped", "failed", *3 * ["waiting"]]
    with contextlib.closing(sqlite3.connect(hoist.store)) as store:
        store.execute("PRAGMA foreign_keys = ON")
        for _ in range(3000):
            name, other, state = *chance.choices("abcdefg", k=2), chance.choice(states)
            code = {"waiting": "VIEW_WAITING", "failed": "NOT_FOUND"}.get(state)
            of_name = f"(SELECT id FROM objects WHERE name = '{name}')"
            kind = "view" if name > "b" else "table"
            changes = {
                f"UPDATE objects SET state = :state, error_code = :code WHERE id = {of_name}": 12,
                "INSERT OR IGNORE INTO objects(database, name, kind) VALUES('d', :name, :kind)": 4,
                f"INSERT OR IGNORE INTO dependencies SELECT id, 'd', :other FROM {of_name}": 2,
                f"DELETE FROM dependencies WHERE object_id = {of_name}": 1,
                f"DELETE FROM objects WHERE id = {of_name}": 1,
            }
            (change,) = chance.choices(list(changes), list(changes.values()))
            values = {"name": name, "other": other, "state": state, "code": code, "kind": kind}
            store.execute(change, values)
            defined = sorted(store.execute("SELECT * FROM object_needs"))
            assert sorted(store.execute("SELECT * FROM needs")) == defined
            assert store.execute("SELECT total(objects) FROM need_tallies").fetchone() == (
                len(defined),
            )


@pytest.mark.parametrize("count", [3, 301])
def test_status_shows_few_databases_as_it_shows_many(warehouse, hoist, count):
    warehouse.seed("sales.orders", {"name": "sales.odd", "location": "dbfs:/databricks-datasets/x"})
    warehouse.sql(*(f"CREATE DATABASE db{n}" for n in range(count)))
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    plain, paged = (hoist.ctl("status", *how).out.split("\n\n") for how in ((), ("--all",)))
    (table,) = (each for each in plain if each.startswith("DATABASE"))
    assert table.strip() in paged and "NEEDS A PERSON" in table
    assert sum(line.startswith("db") for line in table.splitlines()) == count
