"""What was true once is checked again: before a drop or a replace, and after a mismatch."""

import pytest

from harness.cutover import GO, TARGET
from harness.estate import LARGE, outcome_of
from harness.mishaps import spoil_checksums

ROW = "VALUES (1, 'more')"
CONFLICT = "[DELTA_CONCURRENT_APPEND] Files were added. SQLSTATE: 2D521"
THEIRS = [f"DROP TABLE {TARGET}", f"CREATE TABLE {TARGET} (theirs INT)"]


def migrate(warehouse, hoist, **table):
    warehouse.seed("sales.orders", **table)
    hoist.start().ctl("enqueue", "sales", "--wait")


def test_a_replace_that_lost_to_a_writer_is_not_sent_again(warehouse, hoist):
    migrate(warehouse, hoist)
    warehouse.sql(f"INSERT INTO sales.orders {ROW}, (2, 'two')")
    warehouse.meanwhile("CREATE OR REPLACE", f"INSERT INTO {TARGET} {ROW}", at="start")
    warehouse.fail("CREATE OR REPLACE", CONFLICT, times=1)
    assert "TARGET_WRITTEN" in hoist.ctl("refresh", "sales", "--wait", code=1).out
    assert warehouse.table(TARGET)["rows"] == 11 and hoist.states() == {"sales.orders": "done"}


def prepare(warehouse, hoist, command, **table):
    """Leaves a table for which the command would drop or replace something."""
    warehouse.seed("sales.orders", **table)
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    if command == "refresh":
        warehouse.sql(f"INSERT INTO sales.orders {ROW}, (2, 'two')")
    if command == "purge":
        hoist.ctl("cutover", "sales", *GO)
        return [command, "sales", "--accept", "UNPARSED_TEXT", *GO]
    return [command, "sales", *(["--wait"] if command == "refresh" else GO)]


@pytest.mark.parametrize(
    ("command", "table", "change", "code"),
    [
        ("refresh", {"format": "hive"}, [f"INSERT INTO {TARGET} {ROW}"], "TARGET_WRITTEN"),
        ("refresh", {"format": "hive"}, THEIRS, "NOT_OWN"),
        ("refresh", {"location": "s3://lake/orders"}, THEIRS, "NOT_OWN"),
        ("purge", {"format": "hive"}, THEIRS[:1], "TARGET_GONE"),
        ("purge", {"format": "hive"}, [], None),
    ],
)
def test_a_long_scan_repeats_the_other_checks(warehouse, hoist, command, table, change, code):
    words = prepare(warehouse, hoist, command, bytes=LARGE, **table)
    mark = warehouse.mark()
    with warehouse.hold("SELECT 'source'") as scan:
        waiting = hoist.background(*words)
        scan.wait()
        warehouse.advance(600)
        warehouse.sql(*change)
    assert (code or "1 purged") in waiting.communicate()[0]
    assert bool(warehouse.writes(after=mark)) == (code is None)
    assert len(warehouse.ledger("SELECT 'source'", after=mark)) == 1


@pytest.mark.parametrize(
    ("command", "last_before", "change", "code"),
    [
        ("refresh", "DESCRIBE HISTORY `main`", f"INSERT INTO {TARGET} {ROW}", "TARGET_WRITTEN"),
        ("refresh", "DESCRIBE HISTORY `hive", f"INSERT INTO {TARGET} {ROW}", "TARGET_WRITTEN"),
        ("revert", "DESCRIBE DETAIL `main`", "DROP TABLE sales.orders", "SOURCE_MISSING"),
    ],
)
def test_a_pause_among_the_checks_repeats_them(
    warehouse, hoist, command, last_before, change, code
):
    words = prepare(warehouse, hoist, command, format="delta")
    mark = warehouse.mark()
    with warehouse.hold(last_before, at="end", times=1) as hold:
        waiting = hoist.background(*words)
        hold.wait()
        hoist.stop()
    warehouse.advance(600)
    warehouse.sql(change)
    hoist.start()
    assert code in waiting.communicate()[0]
    assert not warehouse.writes(after=mark)


def test_a_lost_sync_of_a_moved_source_leaves_the_target_hoists_own(warehouse, hoist):
    migrate(warehouse, hoist, location="s3://lake/old")
    warehouse.sql("DROP TABLE sales.orders")
    warehouse.seed("sales.orders", location="s3://lake/new")
    warehouse.rule("close", "SYNC TABLE")
    hoist.ctl("refresh", "sales", "--wait")
    assert warehouse.table(TARGET)["location"] == "s3://lake/new"


def test_a_sync_is_not_sent_again_over_a_table_of_someone_else(warehouse, hoist):
    migrate(warehouse, hoist, location="s3://lake/orders")
    warehouse.sql(f"INSERT INTO sales.orders {ROW}")
    for statement in THEIRS:
        warehouse.meanwhile("SYNC TABLE", statement, at="start")
    warehouse.fail("SYNC TABLE", "[INTERNAL_ERROR] No. SQLSTATE: XX000", times=1)
    mark = warehouse.mark()
    assert "NOT_OWN" in hoist.ctl("refresh", "sales", "--wait", code=1).out
    assert len(warehouse.writes(after=mark)) == 1


def test_a_table_that_took_the_name_during_the_first_check_is_not_withdrawn(warehouse, hoist):
    warehouse.seed("sales.orders", location="s3://lake/orders")
    for statement in THEIRS:
        warehouse.meanwhile("SELECT 'source'", statement, at="start")
    spoil_checksums(warehouse, target_rows=9)
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.orders") == ("failed", "NOT_OWN")
    assert not warehouse.writes("DROP")


def test_a_folder_of_the_same_name_is_not_taken_for_a_mounts(warehouse, hoist):
    warehouse.switch(mounts={"dbfs:/mnt/lake": "s3://lake"})
    migrate(warehouse, hoist, location="dbfs:/mnt/lake/orders")
    warehouse.sql(THEIRS[0], f"{THEIRS[1]} USING parquet LOCATION 's3://other/orders'")
    assert "NOT_OWN" in hoist.ctl("revert", "sales", "--yes", "--wait", code=1).out
    assert not warehouse.writes("DROP")


def test_a_synced_delta_table_follows_its_source_to_another_folder(warehouse, hoist):
    migrate(warehouse, hoist, format="delta", location="s3://lake/old")
    delta_id = warehouse.table(TARGET)["id"]
    warehouse.sql("DROP TABLE sales.orders")
    warehouse.seed("sales.orders", format="delta", location="s3://lake/new")
    warehouse.alter("hive_metastore.sales.orders", id=delta_id)  # as a copy of the folder has
    hoist.ctl("refresh", "sales", "--wait")
    assert warehouse.table(TARGET)["location"] == "s3://lake/new"


def test_refresh_does_not_sync_under_a_stream(warehouse, hoist):
    migrate(warehouse, hoist, format="delta", location="s3://lake/old")
    warehouse.sql("DROP TABLE sales.orders")
    warehouse.seed("sales.orders", format="delta", location="s3://lake/new")
    warehouse.alter("hive_metastore.sales.orders", commit="STREAMING UPDATE")
    mark = warehouse.mark()
    assert "WAITS_FOR_CUTOVER" in hoist.ctl("refresh", "sales", "--wait", code=1).out
    assert not warehouse.writes(after=mark)


@pytest.mark.parametrize("command", ["retry", "refresh"])
@pytest.mark.parametrize("kind", ["copy", "sync", "view"])
def test_only_a_comparison_clears_a_mismatch(warehouse, hoist, kind, command):
    warehouse.seed("sales.orders", **({"location": "s3://lake/o"} if kind == "sync" else {}))
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    name = "sales.v" if kind == "view" else "sales.orders"
    if kind == "copy":
        warehouse.alter(TARGET, rows=9)
    elif kind == "sync":
        warehouse.sql(f"ALTER TABLE {TARGET} ADD COLUMNS (extra INT)")
    else:
        warehouse.sql(f"ALTER VIEW main.sales.v AS SELECT id FROM {TARGET}")
    hoist.ctl("verify", name, "--wait", code=1)
    assert hoist.table(name)["state"] == "failed"
    if kind == "view":  # the change is an admin's, and goes only on their word
        assert "TARGET_WRITTEN" in hoist.ctl(command, name, "--wait", code=1).text
        hoist.ctl("refresh", name, "--discard-target-writes", "--wait")
    else:
        hoist.ctl(command, name, "--wait")
    hoist.ctl("verify", name, "--wait")
    mark = warehouse.mark()
    hoist.ctl("refresh", name, "--wait")
    assert hoist.table(name)["state"] == "done" and not warehouse.writes(after=mark)
