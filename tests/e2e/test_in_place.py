"""SYNC, conversion and views."""

import pytest

from harness.estate import COPY, outcome_of
from harness.mishaps import pretend_view_text


@pytest.mark.parametrize("status", ["NOT_EXTERNAL", "SOMETHING_NEW"])
def test_only_a_row_that_says_success_counts(warehouse, hoist, status):
    warehouse.seed("sales.raw", location="s3://lake/raw")
    warehouse.switch(sync_status=status)
    assert status in hoist.start().ctl("enqueue", "sales", "--wait", code=1).out
    assert outcome_of(hoist, "sales.raw") == ("failed", "SYNC_REFUSED")
    assert not warehouse.writes(COPY)


def test_sync_never_replaces_a_table_of_someone_else(warehouse, hoist):
    warehouse.seed("sales.raw", location="s3://lake/raw")
    warehouse.meanwhile("CREATE SCHEMA", "CREATE TABLE main.sales.raw (theirs INT)")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.raw") == ("failed", "TARGET_EXISTS")
    assert not warehouse.writes("SYNC")


def test_plan_groups_overlapping_locations(warehouse, hoist):
    places = {
        "a": "s3a://bkt/raw/t1/",
        "b": "dbfs:/mnt/raw/t1",
        "c": "s3://bkt/raw/t1/y=1",
        "d": "s3://bkt/raw/t10",
    }
    warehouse.seed(*({"name": f"lake.{name}", "location": at} for name, at in places.items()))
    warehouse.switch(mounts={"dbfs:/mnt/raw": "s3://bkt/raw"})
    hoist.start(warehouse={"cluster_id": warehouse.cluster_id})
    rows = hoist.json("plan", "lake")["objects"]
    found = {row["name"]: " ".join(each["message"] for each in row["problems"]) for row in rows}
    assert "lake.b, lake.c" in found["a"] and "lake.a, lake.c" in found["b"]
    assert "lake.a, lake.b" in found["c"] and not found["d"]

    hoist.ctl("enqueue", "lake", "--wait", code=1)
    codes = [row["error_code"] for row in hoist.tables().values()]
    assert codes.count("LOCATION_OVERLAP") == 2 and codes[-1] is None
    assert not warehouse.writes("DROP")


def test_a_streamed_delta_table_is_left_unmarked_or_unsynced(warehouse, hoist):
    warehouse.seed(
        "sales.inside", {"name": "sales.outside", "location": "s3://lake/o"}, format="delta"
    )
    for name in ("inside", "outside"):
        warehouse.alter(f"hive_metastore.sales.{name}", commit="STREAMING UPDATE")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.inside") == ("done", None)
    assert outcome_of(hoist, "sales.outside") == ("waiting", "WAITS_FOR_CUTOVER")
    assert not warehouse.writes("SYNC|ALTER TABLE `hive_metastore`")


def test_convert_needs_a_cluster_and_a_place_outside_dbfs_root(warehouse, hoist):
    warehouse.seed("sales.orders")
    assert "cluster_id" in hoist.start().ctl("enqueue", "sales", "--convert", code=1).err
    assert "DBFS root cannot be converted" in hoist.ctl("plan", "sales", "--convert").out


def test_a_broken_view_stops_only_what_reads_it(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.dropped")
    warehouse.sql(
        "CREATE VIEW sales.fine AS SELECT * FROM sales.orders",
        "CREATE VIEW sales.broken AS SELECT * FROM sales.dropped",
        "CREATE VIEW sales.by_path AS SELECT * FROM sales.orders",
        "CREATE VIEW sales.above AS SELECT * FROM sales.by_path",
        "DROP TABLE sales.dropped",
    )
    dynamic = "SELECT * FROM IDENTIFIER('sales.' || 'orders')"
    pretend_view_text(warehouse, "sales.by_path", dynamic)
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.fine") == ("done", None)
    assert outcome_of(hoist, "sales.broken") == ("failed", "SOURCE_BROKEN")
    assert outcome_of(hoist, "sales.by_path") == ("manual", "VIEW_UNSURE")
    assert hoist.table("sales.above")["error"] == "it is waiting for sales.by_path (manual)"

    hoist.ctl("adopt", "sales.by_path", "main.sales.handmade", code=1)
    warehouse.sql("CREATE VIEW main.sales.handmade AS SELECT * FROM main.sales.orders")
    hoist.ctl("adopt", "sales.by_path", "Main.Sales.Handmade")
    hoist.wait_for("sales.above", state="done", activity=None)
    assert "handmade" in warehouse.writes("CREATE VIEW .*above")[0].text
    hoist.ctl("verify", "sales.by_path", "--wait")


def test_a_view_never_replaces_one_that_someone_made_meanwhile(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.recent AS SELECT * FROM sales.orders")
    theirs = "CREATE VIEW main.sales.recent AS SELECT 1 AS theirs"
    warehouse.meanwhile("CREATE VIEW", theirs, at="start")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.recent") == ("failed", "TARGET_EXISTS")
    assert warehouse.sql("DESCRIBE main.sales.recent")[0][0] == "theirs"


def test_views_in_a_cycle_say_so(warehouse, hoist):
    warehouse.seed("sales.orders")
    for name, other in ("ab", "ba"):
        warehouse.sql(f"CREATE VIEW sales.{name} AS SELECT id FROM sales.orders")
        rows = warehouse.sql(f"DESCRIBE TABLE EXTENDED sales.{name}")
        rows = [[k, v.replace("orders", other) if v else v, note] for k, v, note in rows]
        warehouse.answer(f"DESCRIBE TABLE EXTENDED .*`{name}`", list("abc"), rows)
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert [row["error_code"] for row in hoist.tables().values()] == ["VIEW_CYCLE"] * 2 + [None]
