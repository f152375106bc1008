"""Purge and each of its refusals. Those that need real files are in test_cutover_spark.py."""

import pytest

from harness import wait_until
from harness.access import grants_on, reads
from harness.cutover import GO, OWNER, SOURCE, TARGET, cut_over, seed_orders
from harness.mishaps import DENIED
from harness.preload import Clocks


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


def test_with_no_retention_a_clock_that_is_ahead_delays_no_purge(warehouse, hoist, tmp_path):
    seed_orders(warehouse)
    clocks = Clocks(tmp_path)
    clocks.jump(3600)
    hoist.env |= clocks.env
    cut_over(hoist)
    purge(warehouse, hoist)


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
    """Even one that Hoist has never listed, over a view that is cut over."""
    seed_orders(warehouse)
    warehouse.sql("CREATE VIEW sales.z_mid AS SELECT id FROM sales.orders")
    cut_over(hoist)
    shop = warehouse.database("shop")
    warehouse.sql(f"CREATE VIEW {shop}.a_top AS SELECT (SELECT max(id) FROM sales.z_mid) AS m")
    assert refusal(warehouse, hoist, "VIEW_READS_SOURCE") == "it is read by shop.a_top"
    purge(warehouse, hoist, "--accept", "VIEW_READS_SOURCE")
    (event,) = [each for each in hoist.events("sales.orders") if each["outcome"] == "accepted"]
    assert "shop.a_top" in event["detail"]


def test_a_view_over_the_renamed_source_holds_it_too(warehouse, hoist):
    seed_orders(warehouse)
    cut_over(hoist, rename_prefix="old_")
    warehouse.sql("CREATE VIEW sales.audit AS SELECT id FROM sales.old_orders")
    assert refusal(warehouse, hoist, "VIEW_READS_SOURCE") == "it is read by sales.audit"


def test_cancel_stops_it_while_it_indexes(warehouse, hoist):
    seed_orders(warehouse)
    cut_over(hoist)
    with warehouse.hold("SHOW CATALOGS") as index:
        purging = hoist.background("purge", "sales", *GO)
        index.wait()
        mark = warehouse.mark()
        assert "1 stopped" in hoist.ctl("cancel", "sales", "--wait").out
    assert "CANCELLED" in purging.communicate()[0] and purging.returncode == 1
    wait_until(lambda: not hoist.query("SELECT 1 FROM tasks WHERE flow != 'watch'"))
    assert not warehouse.ledger(after=mark)
    purge(warehouse, hoist)


def test_a_new_cutover_during_the_index_starts_the_retention_again(warehouse, hoist):
    seed_orders(warehouse)
    cut_over(hoist, retention="30d")
    warehouse.advance(days=31)
    with warehouse.hold("SHOW SCHEMAS IN `hive_metastore`", times=1) as index:
        purging = hoist.background("purge", "sales", *GO)
        index.wait()
        hoist.ctl("rollback", "sales", *GO)
        hoist.ctl("cutover", "sales", *GO)
    assert "BUSY" in purging.communicate()[0]
    assert "RETENTION" in hoist.ctl("purge", "sales", *GO, code=1).text
    assert SOURCE in warehouse.tables()


def test_a_drop_that_keeps_failing_is_given_up(warehouse, hoist):
    seed_orders(warehouse)
    hoist.configure(migrate={"max_attempts": 3})
    cut_over(hoist)
    with warehouse.rule("cancel", "DROP TABLE", times=None) as drops:
        assert "RETRIES_EXHAUSTED" in hoist.ctl("purge", "sales", *GO, code=1).text
    assert drops.hits == 3
    hoist.ctl("rollback", "sales", *GO)


@pytest.mark.parametrize("handed_over", [True, False])
def test_hoist_keeps_reading_a_table_for_a_view_that_it_still_owns(warehouse, hoist, handed_over):
    warehouse.switch(uc_admins_pass=handed_over)
    seed_orders(warehouse)
    warehouse.sql("CREATE VIEW sales.recent AS SELECT id FROM sales.orders")
    warehouse.sql(f"ALTER VIEW sales.recent OWNER TO `{OWNER}`")
    if not handed_over:
        warehouse.fail("`recent`.* OWNER TO", DENIED)
    cut_over(hoist)
    purge(warehouse, hoist)
    kept = {action for who, action in grants_on(warehouse, TARGET) if who == "admin"}
    assert kept == (set() if handed_over else {"SELECT"})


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


def cut_over_at(warehouse, hoist, database, *others):
    warehouse.sql(f"CREATE DATABASE sales LOCATION '{database}'")
    seed_orders(warehouse)
    cut_over(hoist)
    for number, location in enumerate(others):
        warehouse.seed(f"other.x{number}", location=location)


AZURE = "c@a.{}.core.windows.net/db"


@pytest.mark.parametrize(
    ("database", "other"),
    [
        ("dbfs:/mnt/team/lake/db", "s3://b/db/orders"),
        ("dbfs:/mnt/team/lake/db", "s3://b/deep/db/orders/day=1"),
        ("s3://b/db", "dbfs:/mnt/team/lake/db/orders"),
        ("dbfs:/mnt/lake/db", "s3://b/db"),
        ("s3://b/db", "dbfs:/mnt/lake/db"),
        ("dbfs:/mnt/rw", "dbfs:/mnt/ro/orders"),
        ("wasbs://" + AZURE.format("blob"), "abfss://" + AZURE.format("dfs") + "/orders"),
        ("s3n://key:word@b/db", "s3a://b/db/orders"),
    ],
)
def test_one_folder_under_two_names_is_shared(warehouse, hoist, database, other):
    cut_over_at(warehouse, hoist, database, other, "s3://b/db/orders2")
    message = refusal(warehouse, hoist, "FILES_SHARED", "--accept", "MOUNT_UNKNOWN")
    assert "other.x0" in message and "other.x1" not in message
    warehouse.sql("DROP TABLE other.x0")
    purge(warehouse, hoist)


@pytest.mark.parametrize("other", ["s3://b/raw/orders", "dbfs:/mnt/team/hr/orders"])
def test_a_mere_namesake_behind_a_mount_may_be_accepted(warehouse, hoist, other):
    cut_over_at(warehouse, hoist, "dbfs:/mnt/team/lake", other)
    assert "other.x0" in refusal(warehouse, hoist, "MOUNT_UNKNOWN")
    purge(warehouse, hoist, "--accept", "MOUNT_UNKNOWN")


def test_an_adopted_target_behind_a_deep_mount_keeps_its_files(warehouse, hoist):
    warehouse.sql(
        "CREATE DATABASE sales LOCATION 'dbfs:/mnt/team/lake'", "CREATE SCHEMA main.sales"
    )
    warehouse.switch(mounts={"dbfs:/mnt/team/lake": "s3://b/db"})
    seed_orders(warehouse)
    warehouse.sql(
        f"CREATE TABLE {TARGET} (id INT, s STRING) USING parquet LOCATION 's3://b/db/orders'"
    )
    hoist.start(cutover={"retention": "0"}).ctl("adopt", "sales.orders", TARGET)
    hoist.ctl("cutover", "sales", "--carry-grants", *GO)
    waivers = ("--accept", "NOT_VERIFIED", "--accept", "MOUNT_UNKNOWN")
    assert TARGET in refusal(warehouse, hoist, "FILES_SHARED", *waivers)


def test_a_cluster_says_where_the_mounts_lead(warehouse, hoist):
    mounts = {"dbfs:/mnt/prod": "s3a://prod", "dbfs:/mnt/dev": "s3://dev"}
    warehouse.switch(mounts=mounts | {"dbfs:/mnt/alias": "s3://prod/db/orders"})
    hoist.configure(warehouse={"cluster_id": warehouse.cluster_id})
    cut_over_at(warehouse, hoist, "dbfs:/mnt/prod/db", "dbfs:/mnt/alias", "dbfs:/mnt/dev/db/orders")
    assert refusal(warehouse, hoist, "FILES_SHARED").endswith("x0 (at s3://prod/db/orders/)")
    warehouse.sql("DROP TABLE other.x0")
    with warehouse.fault("error_before", "commands.execute", status=400, times=None):
        assert "other.x1" in refusal(warehouse, hoist, "FILES_SHARED")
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
