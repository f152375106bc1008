"""`status_schema`: the copy of the status tables in the warehouse."""

import contextlib
import json
import re
import sqlite3

import pytest

from harness import stays, wait_until

MERGE = "MERGE INTO"


def caught_up(hoist):
    def settled():
        return hoist.query(
            "SELECT 1 FROM mirror WHERE ready AND backfill IS NULL AND NOT EXISTS "
            "(SELECT 1 FROM mirror_changes) AND NOT EXISTS (SELECT 1 FROM tasks)"
        )

    wait_until(settled, "the mirror to catch up")


def sent(warehouse, table, after=0):
    """The rows that were merged into it, in order."""
    merges = warehouse.ledger(rf"{MERGE} \S+`{table}`", after)
    literals = [re.search(r"from_json\('(.*)', 'ARRAY", each.text)[1] for each in merges]
    return [row for text in literals for row in json.loads(re.sub(r"\\(.)", r"\1", text))]


def failures(hoist):
    return [line for line in hoist.log.splitlines() if "are out of date" in line]


def assert_same(hoist, schema, table, order):
    def as_text(value):
        return None if value is None else str(value)

    local = hoist.query(f"SELECT * FROM {table} ORDER BY {order}")
    times = ("state_since", "verified_at", "purge_after")
    columns = [
        f"date_format({name}, \"yyyy-MM-dd'T'HH:mm:ssX\")" if name in times else f"`{name}`"
        for name in local[0]
    ]
    rows = hoist.warehouse.sql(
        f"SELECT {', '.join(columns)} FROM {schema}.{table} ORDER BY {order}"
    )
    assert rows == [[as_text(value) for value in row.values()] for row in local]


@pytest.mark.spark
def test_the_mirror_holds_the_same_rows_and_a_late_statement_undoes_nothing(warehouse, hoist):
    db, schema = warehouse.db, f"{warehouse.catalog}.status"
    warehouse.seed(f"{db}.orders", f"{db}.dropped")
    message = "[PERMISSION_DENIED] It's \"odd\": \\n ${x} é'); -- SQLSTATE: 42501"
    warehouse.fail("CREATE TABLE.*orders", message)
    hoist.start().ctl("assess", db, "--wait")
    hoist.restart(daemon={"status_schema": schema})
    caught_up(hoist)
    (early,) = warehouse.ledger(rf"{MERGE} \S+`tables`")

    warehouse.sql(f"DROP TABLE {db}.dropped")
    hoist.ctl("enqueue", db, "--wait", code=1)
    caught_up(hoist)
    assert_same(hoist, schema, "databases", "database")
    assert_same(hoist, schema, "tables", "name")
    warehouse.sql(early.text)
    assert warehouse.value(f"SELECT state FROM {schema}.tables WHERE name = 'orders'") == "failed"


def test_an_idle_daemon_sends_nothing_and_a_change_sends_only_its_rows(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.customers")
    hoist.start(daemon={"status_schema": "main.status"}).ctl("assess", "sales", "--wait")
    caught_up(hoist)
    hoist.restart()
    mark, calls = warehouse.mark(), warehouse.stats()["calls"]
    stays(lambda: warehouse.stats()["calls"] == calls, "nothing was sent", seconds=2.5)

    hoist.ctl("enqueue", "sales.orders", "--wait")
    caught_up(hoist)
    assert {row["name"] for row in sent(warehouse, "tables", mark)} == {"orders"}
    assert sent(warehouse, "tables")[-1]["state"] == "done"
    assert sent(warehouse, "databases")[-1]["upgrade_status"] == 2


def test_long_copies_leave_the_mirror_a_slot(warehouse, hoist):
    def running():
        return [row for row in sent(warehouse, "tables") if row["state"] == "running"]

    warehouse.seed(*[f"sales.t{n}" for n in range(4)])
    with warehouse.hold("CREATE TABLE.*_hoist_"):
        hoist.start(daemon={"status_schema": "main.status"}, migrate={"concurrency": 2})
        hoist.ctl("enqueue", "sales")
        wait_until(running, "the mirror to show the copy")
    assert warehouse.stats()["peak"] <= 2


def test_a_row_that_changes_while_it_is_sent_is_sent_again(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start(daemon={"status_schema": "main.status"})
    with warehouse.hold(rf"{MERGE} \S+`tables`") as merge:
        hoist.ctl("assess", "sales", "--wait")
        merge.wait()
        hoist.ctl("enqueue", "sales", "--wait")
    caught_up(hoist)
    assert sent(warehouse, "tables")[-1]["state"] == "done"


def test_an_estate_from_before_the_setting_goes_in_batches(warehouse, hoist):
    names = {f"t{n}" for n in range(2100)}
    hoist.start().stop()
    with contextlib.closing(sqlite3.connect(hoist.store)) as store, store:
        rows = [[name] for name in names]
        store.executemany("INSERT INTO objects (database, name) VALUES ('sales', ?)", rows)
    hoist.start(daemon={"status_schema": "main.status"})
    caught_up(hoist)
    assert sorted(row["name"] for row in sent(warehouse, "tables")) == sorted(names)
    assert len(warehouse.ledger(rf"{MERGE} \S+`tables`")) == 3


def test_a_dropped_mirror_is_made_again_whole(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.customers")
    hoist.start(daemon={"status_schema": "main.status"}).ctl("assess", "sales", "--wait")
    caught_up(hoist)
    warehouse.sql("DROP TABLE main.status.tables")
    mark = warehouse.mark()
    hoist.ctl("enqueue", "sales.orders", "--wait")
    caught_up(hoist)
    assert "main.status.tables" in warehouse.tables()
    assert {row["name"] for row in sent(warehouse, "tables", mark)} == {"orders", "customers"}


def test_a_table_of_someone_else_is_left_alone_and_work_goes_on(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE SCHEMA main.status", "CREATE TABLE main.status.tables (theirs INT)")
    hoist.start(daemon={"status_schema": "main.status"}).ctl("enqueue", "sales", "--wait")
    assert "main.status.tables is not this workspace's" in wait_until(lambda: failures(hoist))[0]
    assert warehouse.writes(r"(DELETE FROM|MERGE INTO) \S+`tables`") == []

    hoist.configure(daemon={"status_schema": "main.other"}).ctl("reload")
    caught_up(hoist)
    assert sent(warehouse, "tables")[-1]["state"] == "done"


def test_a_refused_mirror_says_why_and_goes_on_after_a_reload(warehouse, hoist):
    with warehouse.fail("CREATE SCHEMA", "[PERMISSION_DENIED] No CREATE SCHEMA. SQLSTATE: 42501"):
        hoist.start(daemon={"status_schema": "main.status"})
        assert "No CREATE SCHEMA" in wait_until(lambda: failures(hoist))[0]
        warehouse.sql("CREATE SCHEMA main.status")
        hoist.ctl("reload")
        caught_up(hoist)
    assert "main.status.databases" in warehouse.tables()
