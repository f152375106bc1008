"""Purge and each of its refusals. The field reports that need real files are in
test_cutover_spark.py."""

import pytest

from harness.access import reads
from harness.cutover import seed_orders

SOURCE = "hive_metastore.sales.orders"
TARGET = "main.sales.orders"
GO = ("--yes", "--wait")
DENIED = "[PERMISSION_DENIED] Not yours. SQLSTATE: 42501"


def cut_over(hoist, selector="sales", **cutover):
    hoist.start(cutover={"retention": "0"} | cutover)
    hoist.ctl("enqueue", selector, "--wait")
    hoist.ctl("cutover", selector, *GO)


def refusal(warehouse, hoist, code, *options, table="sales.orders"):
    """Purges the table, which must be refused for that reason alone. Returns the message."""
    (row,) = hoist.json("purge", table, *options, *GO, code=1)["objects"]
    detail = row["detail"]
    assert {each["code"] for each in [detail, *detail.get("problems", [])]} == {code}, detail
    assert detail["hint"] and not warehouse.writes("DROP .*`hive_metastore`")
    return detail["message"]


def purge(warehouse, hoist, *options):
    hoist.ctl("purge", "sales.orders", *options, *GO)
    assert SOURCE not in warehouse.tables()
    assert hoist.table("sales.orders")["cutover"] == "purged"


def test_it_waits_for_the_warehouses_clock_and_says_what_it_deletes(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.logs", location="s3://lake/logs")
    warehouse.seed("sales.events", location="s3://lake/events", format="delta")
    warehouse.sql("CREATE VIEW sales.recent AS SELECT * FROM sales.orders")
    warehouse.seed("other.logs2", location="s3://lake/logs2")
    folder = warehouse.table(SOURCE)["location"]
    cut_over(hoist, retention="30d", rename_prefix="old_")
    warehouse.advance(days=29)
    assert hoist.table("sales.orders")["purge_after"] in refusal(warehouse, hoist, "RETENTION")
    hoist.ctl("purge", "sales", "--accept", "RETENTION", *GO, code=2)
    warehouse.advance(days=1.01)

    mark = warehouse.mark()
    asked = hoist.ctl("purge", "sales", code=2).out
    assert f"Would drop sales.orders, DELETING its files in {folder[:-6]}old_orders" in asked
    assert "Would drop sales.logs, leaving its files in s3://lake/logs" in asked
    assert hoist.ctl("purge", "sales", "--dry-run").out == asked
    assert not warehouse.writes(after=mark)

    mark = warehouse.mark()
    assert "4 purged" in hoist.ctl("purge", "sales", *GO).out
    assert len(warehouse.ledger("DESCRIBE.*`logs2`", after=mark)) == 1
    assert not warehouse.tables("hive_metastore.sales.")
    assert [warehouse.table(f"main.sales.{n}")["rows"] for n in ("orders", "logs")] == [10, 10]
    assert reads(warehouse, "ann@example.com", TARGET)
    assert "PURGE_BEGUN" in hoist.ctl("rollback", "sales", *GO, code=1).text
    assert "4 done before" in hoist.ctl("purge", "sales", *GO).out
    assert hoist.query("SELECT * FROM estate_folders") == []


def test_a_source_in_use_is_refused(warehouse, hoist):
    seed_orders(warehouse)
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    refusal(warehouse, hoist, "NOT_CUT_OVER")
    hoist.ctl("cutover", "sales", "--hold", *GO)
    refusal(warehouse, hoist, "NOT_CUT_OVER")


def test_a_rollback_under_way_stops_the_drop(warehouse, hoist):
    seed_orders(warehouse)
    cut_over(hoist)
    with warehouse.hold("DESCRIBE DETAIL `main`", times=1) as last_look:
        purging = hoist.background("purge", "sales", *GO)
        last_look.wait()
        hoist.ctl("rollback", "sales", "--yes")
    assert "BUSY" in purging.communicate()[0]
    hoist.wait_for("sales.orders", cutover=None)
    assert reads(warehouse, "ann@example.com", SOURCE)


def test_one_purged_table_bars_the_rollback_of_its_group(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.items")
    cut_over(hoist)
    purge(warehouse, hoist)
    assert "sales.orders, of the same" in hoist.ctl("rollback", "sales.items", *GO, code=1).text


@pytest.mark.parametrize("location", [None, "s3://lake/orders"])
def test_a_missing_target_is_never_accepted_and_a_replaced_one_may_be(warehouse, hoist, location):
    seed_orders(warehouse, **{"location": location} if location else {})
    cut_over(hoist)
    warehouse.sql(f"DROP TABLE {TARGET}")
    assert TARGET in refusal(warehouse, hoist, "TARGET_GONE", "--accept", "NOT_OWN")
    hoist.ctl("purge", "sales", "--accept", "TARGET_GONE", *GO, code=2)
    warehouse.sql(f"CREATE TABLE {TARGET} (id INT)")
    assert TARGET in refusal(warehouse, hoist, "NOT_OWN")
    purge(warehouse, hoist, "--accept", "NOT_OWN")


def test_a_hive_view_anywhere_holds_its_table(warehouse, hoist):
    """Field report 20, with a view that Hoist has never listed over one that is cut over."""
    seed_orders(warehouse)
    warehouse.sql("CREATE VIEW sales.z_mid AS SELECT id FROM sales.orders")
    cut_over(hoist)
    shop = warehouse.database("shop")
    warehouse.sql(f"CREATE VIEW {shop}.a_top AS SELECT (SELECT max(id) FROM sales.z_mid) AS m")
    assert refusal(warehouse, hoist, "VIEW_READS_SOURCE") == "it is read by shop.a_top"
    purge(warehouse, hoist, "--accept", "VIEW_READS_SOURCE")
    (event,) = [each for each in hoist.events("sales.orders") if each["outcome"] == "accepted"]
    assert "shop.a_top" in event["detail"]


def test_each_warning_must_be_accepted(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.set_principal("local", workspace_local=True)
    warehouse.sql("GRANT SELECT ON TABLE sales.orders TO `local`")
    cut_over(hoist)
    assert "local" in refusal(warehouse, hoist, "PRINCIPAL_UNMAPPED", "--accept", "NO_OWNER")
    purge(warehouse, hoist, "--accept", "PRINCIPAL_UNMAPPED")


@pytest.mark.parametrize("format", ["parquet", "delta"])
def test_a_write_since_the_cutover_is_seen_without_the_watch(warehouse, hoist, format):
    seed_orders(warehouse, format=format)
    cut_over(hoist)
    warehouse.sql("INSERT INTO sales.orders VALUES (0, 'late')")
    refusal(warehouse, hoist, "SOURCE_WRITTEN")
    assert hoist.table("sales.orders")["error_code"] == "SOURCE_WRITTEN"
    purge(warehouse, hoist, "--accept", "SOURCE_WRITTEN")


PARTITIONED = "CREATE TABLE other.x (id INT, day STRING) USING parquet PARTITIONED BY (day)"
SHARERS = {
    "the same folder": ["CREATE TABLE other.x (id INT, s STRING) USING parquet LOCATION '{}/'"],
    "a folder inside": ["CREATE TABLE other.x (id INT) USING parquet LOCATION '{}/y=1'"],
    "the folder above": ["CREATE TABLE other.x (id INT) USING parquet LOCATION 's3a://lake/s'"],
    "a mount": ["CREATE TABLE other.x (id INT) USING parquet LOCATION 'dbfs:/mnt/l/s/orders'"],
    "Unity Catalog": [
        "CREATE SCHEMA main.other",
        "CREATE TABLE main.other.x (id INT, s STRING) USING parquet LOCATION '{}'",
    ],
    "a partition": [
        PARTITIONED,
        "INSERT INTO other.x VALUES (1, '1')",
        "ALTER TABLE other.x ADD PARTITION (day = '2') LOCATION '{}'",
    ],
    "a SerDe table's partition": [
        "CREATE TABLE other.x (id INT) PARTITIONED BY (day STRING) STORED AS TEXTFILE",
        "ALTER TABLE other.x ADD PARTITION (day = '2') LOCATION '{}'",
    ],
    "a shallow clone": ["CREATE TABLE other.x SHALLOW CLONE sales.orders"],
}


@pytest.mark.parametrize("sharer", SHARERS)
def test_files_that_another_table_uses_are_never_deleted(warehouse, hoist, sharer):
    warehouse.sql("CREATE DATABASE sales LOCATION 's3://lake/s'", "CREATE DATABASE other")
    seed_orders(warehouse, format="delta" if "clone" in sharer else "parquet")
    warehouse.seed("other.near", location="s3://lake/s/orders2")
    cut_over(hoist)
    warehouse.sql(*(sql.format("s3://lake/s/orders") for sql in SHARERS[sharer]))
    message = refusal(warehouse, hoist, "FILES_SHARED")
    assert "other.x" in message and "near" not in message
    hoist.ctl("purge", "sales", "--accept", "FILES_SHARED", *GO, code=2)
    warehouse.sql(f"DROP TABLE {'main.' * ('Unity' in sharer)}other.x")
    purge(warehouse, hoist)


def test_a_sources_own_partition_elsewhere_counts_as_its_folder(warehouse, hoist):
    seed_orders(warehouse, partitioned_by=["s"])
    warehouse.seed("other.x", location="s3://lake/shared")
    warehouse.sql("ALTER TABLE sales.orders ADD PARTITION (s = '2') LOCATION 's3://lake/shared'")
    cut_over(hoist)
    assert "other.x" in refusal(warehouse, hoist, "FILES_SHARED")


def test_an_external_table_that_purges_its_files_would_take_its_targets(warehouse, hoist):
    seed_orders(warehouse, location="s3://lake/orders")
    cut_over(hoist)
    warehouse.sql("ALTER TABLE sales.orders SET TBLPROPERTIES ('external.table.purge' = 'true')")
    assert TARGET in refusal(warehouse, hoist, "FILES_SHARED")


def test_what_cannot_be_read_is_not_taken_for_harmless(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("secret.x")
    cut_over(hoist)
    with warehouse.fail("SHOW CATALOGS", DENIED):
        refusal(warehouse, hoist, "PERMISSION_DENIED")
    warehouse.fail("`secret`", DENIED)
    assert "hive_metastore.secret" in refusal(warehouse, hoist, "ESTATE_UNREADABLE")
    purge(warehouse, hoist, "--accept", "ESTATE_UNREADABLE")
