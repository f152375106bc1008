"""Keeping targets up to date, and taking them back, without harm to what others wrote."""

import pytest

from harness.cutover import TARGET
from harness.estate import COPY, outcome_of, warnings_of
from harness.mishaps import DENIED

ROW = "VALUES (1, 'more')"


@pytest.fixture(params=["parquet", "delta"])
def copied(request, warehouse, hoist):
    warehouse.seed("sales.orders", format=request.param, comment="kept")
    hoist.start().ctl("enqueue", "sales", "--wait")


@pytest.fixture
def estate(warehouse, hoist):
    for form in ("parquet", "delta"):
        warehouse.seed(f"sales.{form}", format=form)
        warehouse.seed(f"sales.outside_{form}", format=form, location=f"s3://lake/{form}")
    warehouse.sql(
        "CREATE VIEW sales.v AS SELECT * FROM sales.parquet",
        "GRANT USAGE, SELECT ON DATABASE sales TO staff",
    )
    hoist.start().ctl("enqueue", "sales", "--wait")


def test_an_unchanged_estate_costs_no_write_and_no_scan(warehouse, hoist, estate):
    warehouse.sql("OPTIMIZE sales.delta", "OPTIMIZE main.sales.parquet")
    warehouse.seed("sales.newcomer")
    mark = warehouse.mark()
    assert "sales.newcomer: NOT_MIGRATED: it is new" in hoist.ctl("refresh", "sales", "--wait").out
    assert [each.text for each in warehouse.ledger(after=mark) if each.writes or each.scanned] == []


@pytest.mark.parametrize("keeps", [True, False])
def test_a_changed_source_is_copied_in_place_with_its_metadata(warehouse, hoist, copied, keeps):
    warehouse.switch(
        replace_keeps_grants=keeps, replace_keeps_id=keeps, reclone_keeps_metadata=keeps
    )
    warehouse.sql("GRANT USAGE, SELECT ON DATABASE sales TO staff")
    for rows in (11, 12):
        warehouse.sql(f"INSERT INTO sales.orders {ROW}")
        assert "had changed" in hoist.ctl("refresh", "sales", "--wait").out
        target = warehouse.table(TARGET)
        assert (target["rows"], target["comment"]) == (rows, "kept")
        assert "upgraded_from" in target["properties"] and "upgraded_to" not in target["properties"]
        assert warehouse.value(f"SELECT count(*) FROM {TARGET}", principal="staff") == str(rows)


def test_new_comments_need_no_copy_and_new_columns_do(warehouse, hoist, copied):
    warehouse.sql("COMMENT ON TABLE sales.orders IS 'newer'")
    hoist.ctl("refresh", "sales", "--wait")
    assert warehouse.table(TARGET)["comment"] == "newer" and len(warehouse.writes(COPY)) == 1
    for change in ("ALTER COLUMN id COMMENT 'key'", "ADD COLUMNS (extra INT)"):
        warehouse.sql(f"ALTER TABLE sales.orders {change}")
        hoist.ctl("refresh", "sales", "--wait")
        source = warehouse.table("hive_metastore.sales.orders")
        assert warehouse.table(TARGET)["columns"] == source["columns"]


@pytest.mark.parametrize("command", [["refresh"], ["revert", "--yes"]])
def test_rows_that_others_wrote_are_never_destroyed(warehouse, hoist, copied, command):
    warehouse.sql(f"INSERT INTO {TARGET} {ROW}", f"INSERT INTO sales.orders {ROW}, (2, 'two')")
    for _ in range(150):  # more than the first page of its history
        warehouse.sql(f"ALTER TABLE {TARGET} SET TBLPROPERTIES ('touched' = 'yes')")
    shown = hoist.ctl(*command, "sales", "--wait", code=1).out
    assert "TARGET_WRITTEN" in shown and "WRITE by admin" in shown and "gap" not in shown
    assert warehouse.table(TARGET)["rows"] == 11 and hoist.states() == {"sales.orders": "done"}
    hoist.ctl("refresh", "sales", "--discard-target-writes", "--wait")
    assert warehouse.table(TARGET)["rows"] == 12 and not warnings_of(hoist, "sales.orders")


@pytest.mark.parametrize("command", [["refresh", "--discard-target-writes"], ["revert", "--yes"]])
def test_a_table_that_took_the_targets_name_is_not_touched(warehouse, hoist, copied, command):
    warehouse.sql(f"DROP TABLE {TARGET}", f"CREATE TABLE {TARGET} (theirs INT)")
    warehouse.sql(f"ALTER TABLE {TARGET} SET TBLPROPERTIES ('their' = 'own')")
    mark = warehouse.mark()
    assert "NOT_OWN" in hoist.ctl(*command, "sales", "--wait", code=1).out
    assert not warehouse.writes(after=mark)


def test_a_write_just_before_the_replace_is_reported(warehouse, hoist, copied):
    warehouse.sql(f"INSERT INTO sales.orders {ROW}")
    warehouse.meanwhile("CREATE OR REPLACE", f"INSERT INTO {TARGET} {ROW}", at="start")
    hoist.ctl("refresh", "sales", "--wait")
    assert "WRITE" in warnings_of(hoist, "sales.orders")["TARGET_OVERWRITTEN"]


def test_a_write_just_after_the_replace_survives(warehouse, hoist, copied):
    warehouse.sql(f"INSERT INTO sales.orders {ROW}")
    warehouse.meanwhile("CREATE OR REPLACE", f"INSERT INTO {TARGET} {ROW}")
    assert "TARGET_WRITTEN" in hoist.ctl("refresh", "sales", "--wait", code=1).out
    hoist.ctl("retry", "--wait", code=1)
    assert warehouse.table(TARGET)["rows"] == 12


def test_a_dropped_target_fails_and_is_made_again(warehouse, hoist, estate):
    for name in ("v", "parquet", "outside_delta"):
        warehouse.sql(f"DROP {'VIEW' if name == 'v' else 'TABLE'} main.sales.{name}")
    hoist.ctl("verify", "sales", "--wait", code=1)
    assert len(hoist.json("status", "--code", "TARGET_GONE", "--state", "failed")["tables"]) == 3
    hoist.ctl("retry", "--wait")
    assert len(warehouse.tables("main.")) == 5 and set(hoist.states().values()) == {"done"}


def test_a_refresh_that_cannot_run_leaves_the_table_done(warehouse, hoist, copied):
    warehouse.sql(f"INSERT INTO sales.orders {ROW}")
    with warehouse.fail("CREATE OR REPLACE", DENIED):
        hoist.ctl("refresh", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.orders") == ("done", "PERMISSION_DENIED")
    hoist.ctl("retry", "--wait")
    assert outcome_of(hoist, "sales.orders") == ("done", None)
    assert warehouse.table(TARGET)["rows"] == 11


def test_a_changed_view_and_a_changed_external_table_are_made_again(warehouse, hoist, estate):
    warehouse.sql(
        "CREATE OR REPLACE VIEW sales.v AS SELECT id FROM sales.delta",
        "ALTER TABLE sales.outside_parquet ADD COLUMNS (extra INT)",
    )
    hoist.ctl("verify", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.v") == ("done", "SOURCE_CHANGED")
    assert outcome_of(hoist, "sales.outside_parquet") == ("done", "SOURCE_CHANGED")
    assert hoist.ctl("refresh", "sales", "--wait").out.count("had changed") == 2
    hoist.ctl("verify", "sales", "--rows", "--wait")
    assert warehouse.value("SELECT count(*) FROM main.sales.v", principal="staff") == "10"


def test_revert_asks_first_and_takes_back_only_its_own(warehouse, hoist, estate):
    assert "Would drop main.sales.delta" in hoist.ctl("revert", "sales", code=2).out
    assert "TARGET_IN_USE" in hoist.ctl("revert", "sales.parquet", "--yes", "--wait", code=1).out
    assert len(warehouse.tables("main.")) == 5
    hoist.ctl("revert", "sales", "--yes", "--wait")
    assert not warehouse.tables("main.") and set(hoist.states().values()) == {"assessed"}
    for table in warehouse.tables("hive_metastore.").values():
        assert not [key for key in table["properties"] if key.startswith("upgraded_")]
    hoist.ctl("enqueue", "sales", "--wait")


def test_revert_keeps_the_only_copy(warehouse, hoist, copied):
    warehouse.sql("DROP TABLE sales.orders")
    assert "SOURCE_MISSING" in hoist.ctl("revert", "sales", "--yes", "--wait", code=1).out
    warehouse.sql("CREATE TABLE sales.orders (id INT, s STRING) USING parquet")
    assert "has been replaced" in hoist.ctl("revert", "sales", "--yes", "--wait", code=1).out
    assert warehouse.table(TARGET)["rows"] == 10


def test_an_adopted_target_is_never_replaced_or_dropped(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE SCHEMA main.old", "CREATE TABLE main.old.t AS SELECT * FROM sales.orders")
    hoist.start().ctl("adopt", "sales.orders", "main.old.t")
    warehouse.sql(f"INSERT INTO sales.orders {ROW}")
    hoist.ctl("refresh", "sales", "--discard-target-writes", "--wait")
    hoist.ctl("revert", "sales", "--yes", "--wait", code=1)
    hoist.ctl("verify", "sales", "--wait", code=1)
    hoist.ctl("retry", "--wait", code=1)
    assert not warehouse.writes() and hoist.states() == {"sales.orders": "adopted"}
