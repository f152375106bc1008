"""Hoist leaves out calls that could tell it nothing new, and misses nothing by it."""

import pytest

from harness import wait_until
from harness.access import grants_on, reads
from harness.cutover import GO, SOURCE, TARGET, seed_orders

GROUPS = ("analysts", "engineers", "reporting")


def grant_to_groups(warehouse):
    warehouse.sql(*(f"GRANT USAGE, SELECT ON DATABASE sales TO {group}" for group in GROUPS))


def test_a_new_table_gets_all_its_grants_in_one_request(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.items", format="delta", comment="It's all there")
    warehouse.sql(f"GRANT USE CATALOG ON CATALOG {warehouse.catalog} TO analysts")
    grant_to_groups(warehouse)
    hoist.start(migrate={"concurrency": 1}).ctl("enqueue", "sales", "--wait")

    assert grants_on(warehouse, TARGET) == {(group, "SELECT") for group in GROUPS}
    assert warehouse.table(TARGET)["comment"] == "It's all there"
    assert warehouse.table(TARGET)["properties"]["upgraded_from"] == SOURCE
    assert warehouse.stats()["calls"]["permissions"] == 4  # the catalog, the schema, each table
    assert len(warehouse.ledger("SHOW GRANTS ON (CATALOG|SCHEMA)")) == 2
    assert not warehouse.ledger("SHOW GRANTS ON TABLE `main`|DESCRIBE TABLE EXTENDED `main`")
    assert not warehouse.ledger("GRANT SELECT", source=["warehouse"])


@pytest.mark.parametrize("trouble", ["no scope", "no endpoint", "server error", "empty reply"])
def test_grants_arrive_whatever_the_permissions_api_does(warehouse, hoist, trouble):
    warehouse.seed("sales.orders")
    grant_to_groups(warehouse)
    if trouble == "no scope":
        hoist.token_file.write_text(warehouse.add_token(scopes=["sql", "query-history"]))
    else:
        status = {"no endpoint": 404, "server error": 500, "empty reply": 200}[trouble]
        body = {"body": {}} if status == 200 else {}
        warehouse.fault("error_before", "permissions", status=status, times=1, **body)
    hoist.start().ctl("enqueue", "sales", "--wait")
    assert grants_on(warehouse, TARGET) == {(group, "SELECT") for group in GROUPS}
    assert reads(warehouse, "analysts", TARGET)


def test_a_large_refresh_reads_a_schemas_grants_at_once_and_still_sees_a_revoke(warehouse, hoist):
    warehouse.seed("sales.orders", *(f"sales.t{n}" for n in range(10)), format="delta")
    grant_to_groups(warehouse)
    hoist.start(migrate={"concurrency": 1}).ctl("enqueue", "sales", "--wait")
    warehouse.sql(f"REVOKE SELECT ON TABLE {TARGET} FROM analysts")

    mark = warehouse.mark()
    assert "is not granted again" in hoist.ctl("refresh", "sales", "--wait").text
    (read,) = warehouse.ledger("SHOW GRANTS ON TABLE `main`", after=mark)
    assert "`orders`" in read.text
    assert not warehouse.ledger("DESCRIBE TABLE", after=mark)
    assert not warehouse.writes(after=mark)


def test_a_refresh_that_skips_describe_sees_each_change_that_adds_no_file(warehouse, hoist):
    warehouse.seed("sales.orders", format="delta")
    hoist.start().ctl("enqueue", "sales", "--wait")
    for change in (
        f"COMMENT ON TABLE {SOURCE} IS 'new'",
        f"ALTER TABLE {SOURCE} SET TBLPROPERTIES ('team' = 'a, b=c')",
        f"ALTER TABLE {SOURCE} ALTER COLUMN s COMMENT 'text'",
        f"ALTER TABLE {SOURCE} ADD COLUMNS (extra INT)",
    ):
        hoist.ctl("refresh", "sales", "--wait")
        warehouse.sql(change)
        hoist.ctl("refresh", "sales", "--wait")
        source, target = warehouse.table(SOURCE), warehouse.table(TARGET)
        assert (target["comment"], target["columns"]) == (source["comment"], source["columns"])
        assert target["properties"].get("team") == source["properties"].get("team")


def test_a_property_that_looks_like_markers_is_read_exactly(warehouse, hoist):
    warehouse.seed("sales.orders", properties={"note": "x, upgraded_to=main.other.t"})
    hoist.start().ctl("enqueue", "sales", "--wait")
    assert warehouse.table(TARGET)["properties"]["note"] == "x, upgraded_to=main.other.t"


@pytest.mark.parametrize("kind", ["delta", "parquet"])
def test_what_changes_between_the_check_and_the_lock_reaches_the_target(warehouse, hoist, kind):
    table = seed_orders(warehouse, format=kind)
    warehouse.seed("sales.quiet", "sales.retitled", format=kind)
    hoist.start(migrate={"concurrency": 1}).ctl("enqueue", "sales", "--wait")
    for change in (
        f"INSERT INTO {SOURCE} VALUES (99, 'late')",
        "COMMENT ON TABLE hive_metastore.sales.retitled IS 'late'",
        "REVOKE SELECT ON DATABASE hive_metastore.sales FROM `ann@example.com`",
    ):
        warehouse.meanwhile("DENY MODIFY", change, at="start")
    mark = warehouse.mark()
    hoist.ctl("cutover", "sales", *GO)

    assert warehouse.table(TARGET)["rows"] == 11 == hoist.table(table)["target_rows"]
    assert warehouse.table("main.sales.retitled")["comment"] == "late"
    assert not reads(warehouse, "ann@example.com", "main.sales.quiet")
    looks = warehouse.ledger("DESCRIBE HISTORY `main`.`sales`.`quiet`", after=mark)
    assert len(looks) == 2  # in the check, and for the commit


def test_a_table_made_anew_before_the_lock_is_not_taken_for_a_quiet_one(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    hoist.start().ctl("enqueue", "sales", "--wait")
    lock = warehouse.hold("DENY MODIFY")
    hoist.ctl("cutover", "sales", "--yes")
    lock.wait()
    commits = len(warehouse.sql(f"DESCRIBE HISTORY {SOURCE}"))
    warehouse.sql(f"DROP TABLE {SOURCE}", f"CREATE TABLE {SOURCE} (id INT) USING delta")
    warehouse.sql(*[f"INSERT INTO {SOURCE} VALUES (1)"] * (commits - 1))
    mark = warehouse.mark()
    lock.release()
    wait_until(lambda: warehouse.writes("CLONE", after=mark), "the new table to be copied")


def test_a_written_target_is_refused_before_the_lock_and_by_the_dry_run(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql(f"INSERT INTO {TARGET} VALUES (99, 'early')")
    for options in (["--dry-run"], GO):
        assert "TARGET_WRITTEN" in hoist.ctl("cutover", "sales", *options, code=1).text
    assert not warehouse.writes("DENY")


def test_a_lock_that_does_not_hold_is_found_before_the_commit(warehouse, hoist):
    table = seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.answer("DENY MODIFY", [], [])
    assert "FENCE_MISMATCH" in hoist.ctl("cutover", "sales", *GO, code=1).text
    assert hoist.table(table)["cutover"] != "committed"


def test_a_held_view_loses_a_reader_who_has_lost_its_table(warehouse, hoist):
    warehouse.seed("raw.events", owner="lead@example.com")
    warehouse.database("sales")
    warehouse.sql(
        "CREATE VIEW sales.v AS SELECT * FROM raw.events",
        *(f"GRANT USAGE, SELECT ON DATABASE {db} TO analysts" for db in ("raw", "sales")),
    )
    hoist.start().ctl("enqueue", "raw", "sales", "--wait")
    assert reads(warehouse, "analysts", "main.sales.v")
    warehouse.sql("REVOKE SELECT ON DATABASE raw FROM analysts")
    hoist.ctl("cutover", "sales", "--hold", *GO)
    assert not reads(warehouse, "analysts", "main.sales.v")
