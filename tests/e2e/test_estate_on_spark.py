"""Delta tables, external tables and views on real Spark."""

import pytest

from harness import SqlFailed
from harness.estate import COPY, outcome_of, rows_of, warnings_of

pytestmark = pytest.mark.spark


def test_a_mixed_estate_ends_with_every_object_done_or_explained(warehouse, hoist):
    db, uc = warehouse.db, warehouse.catalog
    lake = f"s3://lake/{db}"
    warehouse.sql(
        f"CREATE TABLE {db}.stock (id INT NOT NULL COMMENT 'key', n INT, r STRING)"
        " USING delta PARTITIONED BY (r) COMMENT 'levels' TBLPROPERTIES ('team' = 'ops')",
        f"ALTER TABLE {db}.stock ADD CONSTRAINT pos CHECK (n >= 0)",
        f"INSERT INTO {db}.stock VALUES (1, 5, 'x')",
        f"CREATE TABLE {db}.notes USING delta AS SELECT 1 AS id, NULL AS extra",
        f"CREATE TABLE {db}.events USING delta LOCATION '{lake}/events' AS SELECT 1 AS id",
        f"CREATE TABLE {db}.raw USING parquet LOCATION '{lake}/raw' AS SELECT 2 AS id",
        f"CREATE TABLE {db}.bins STORED AS ORC LOCATION '{lake}/bins' AS SELECT 3 AS id",
        f"CREATE TABLE {db}.sample USING parquet LOCATION 'dbfs:/databricks-datasets/{db}'"
        " AS SELECT 4 AS id",
        f"CREATE VIEW {db}.ids AS SELECT id FROM {db}.stock UNION ALL SELECT id FROM {db}.raw",
    )
    # The one use of --all on Spark, whose other databases are other tests': so they are skipped.
    others = [name for (name,) in warehouse.sql("SHOW SCHEMAS") if name != db]
    hoist.set_mapping(*(f"{name},<Skip>" for name in others))
    hoist.start(migrate={"concurrency": 3}).ctl("enqueue", "--all", "--wait", code=1)

    rows = {row["name"]: row for row in hoist.tables().values() if row["database"] == db}
    assert {name: (row["strategy"], row["state"]) for name, row in rows.items()} == {
        "stock": ("clone", "done"),
        "notes": ("clone", "done"),
        "events": ("sync", "done"),
        "raw": ("sync", "done"),
        "bins": ("ctas", "done"),
        "sample": ("manual", "manual"),
        "ids": ("view", "done"),
    }
    (message,) = hoist.database(db)["upgrade_messages"]
    assert (message["table"], message["code"]) == ("sample", "MANUAL")
    assert "VOID_COLUMN" in warnings_of(hoist, f"{db}.notes")
    for name in ("stock", "events", "raw", "bins", "ids"):
        assert rows_of(warehouse, f"{uc}.{db}.{name}") == rows_of(warehouse, f"{db}.{name}")
    assert warehouse.table(f"{uc}.{db}.raw")["location"] == f"{lake}/raw"
    stock = warehouse.table(f"{uc}.{db}.stock")
    assert (stock["comment"], stock["partitioned_by"]) == ("levels", ["r"])
    assert stock["properties"]["team"] == "ops" and "upgraded_to" not in stock["properties"]
    for bad in ("NULL, 1, 'x'", "2, -1, 'x'"):
        with pytest.raises(SqlFailed, match="CONSTRAINT"):
            warehouse.sql(f"INSERT INTO {uc}.{db}.stock VALUES ({bad})")

    mark = warehouse.mark()
    hoist.ctl("refresh", db, "--wait")
    assert not warehouse.writes(after=mark)
    assert all("bins" in each.text for each in warehouse.ledger("sum.CAST.xxhash64.`", after=mark))


def test_refresh_follows_the_source_and_never_erases_rows_of_others(warehouse, hoist):
    db, uc = warehouse.db, warehouse.catalog
    warehouse.sql(
        f"CREATE TABLE {db}.live USING delta COMMENT 'moving' AS SELECT 1 AS id",
        f"CREATE TABLE {db}.flat USING parquet COMMENT 'moving' AS SELECT 1 AS id",
    )
    warehouse.meanwhile("CLONE", f"INSERT INTO hive_metastore.{db}.live VALUES (2)")
    hoist.start().ctl("enqueue", db, "--wait")
    assert "upgraded_to" not in warehouse.table(f"hive_metastore.{db}.live")["properties"]
    warehouse.sql(f"INSERT INTO {db}.flat VALUES (2)")
    hoist.ctl("verify", db, "--wait", code=1)
    assert outcome_of(hoist, f"{db}.live") == ("done", "SOURCE_CHANGED")

    hoist.ctl("refresh", db, "--wait")
    for name in ("live", "flat"):
        target = warehouse.table(f"{uc}.{db}.{name}")
        assert rows_of(warehouse, target["name"]) == ['["1"]', '["2"]']
        assert target["comment"] == "moving" and "upgraded_from" in target["properties"]
        assert outcome_of(hoist, f"{db}.{name}") == ("done", None)

    warehouse.sql(f"INSERT INTO {db}.live VALUES (4)", f"INSERT INTO {uc}.{db}.live VALUES (3)")
    mark = warehouse.mark()
    assert "TARGET_WRITTEN" in hoist.ctl("refresh", db, "--wait", code=1).out
    assert not warehouse.writes(COPY, after=mark)
    assert '["3"]' in rows_of(warehouse, f"{uc}.{db}.live")


def test_a_sync_that_would_lose_or_revive_rows_is_withdrawn(warehouse, hoist):
    db, uc = warehouse.db, warehouse.catalog
    lake = f"s3://lake/{db}"
    table = "(id INT, y INT) USING parquet PARTITIONED BY (y) LOCATION"
    warehouse.sql(
        f"CREATE TABLE {db}.hits {table} '{lake}/hits'",
        f"ALTER TABLE {db}.hits ADD PARTITION (y = 2020) LOCATION '{lake}/cold'",
        f"INSERT INTO {db}.hits VALUES (1, 2020), (2, 2024)",
        f"CREATE TABLE {db}.days {table} '{lake}/days'",
        f"INSERT INTO {db}.days VALUES (1, 1), (2, 2)",
        f"ALTER TABLE {db}.days DROP PARTITION (y = 1)",
    )
    assert "--copy" in hoist.start().ctl("enqueue", db, "--wait", code=1).out
    assert not warehouse.tables(f"{uc}.")
    for name in ("hits", "days"):
        assert outcome_of(hoist, f"{db}.{name}") == ("failed", "VERIFY_MISMATCH")
        assert "upgraded_to" not in warehouse.table(f"hive_metastore.{db}.{name}")["properties"]

    hoist.ctl("enqueue", db, "--copy", "--wait")
    assert len(rows_of(warehouse, f"{uc}.{db}.hits")) == 2
    assert len(rows_of(warehouse, f"{uc}.{db}.days")) == 1
    assert "UNREGISTERED_FILES" in warnings_of(hoist, f"{db}.days")
    assert not warehouse.ledger("REPAIR")


def test_a_converted_table_keeps_its_files_when_the_old_name_is_dropped(warehouse, hoist):
    db = warehouse.name("mounted")
    warehouse.sql(
        f"CREATE DATABASE {db} LOCATION 's3://lake/{db}'",
        f"CREATE TABLE {db}.flat USING parquet AS SELECT 1 AS id",
        f"CREATE TABLE {db}.log USING delta AS SELECT 1 AS id",
    )
    hoist.start(warehouse={"cluster_id": warehouse.cluster_id})
    hoist.ctl("enqueue", db, "--convert", "--wait")
    assert not warehouse.writes(COPY)
    for name in ("flat", "log"):
        assert hoist.table(f"{db}.{name}")["strategy"] == "convert"
        warehouse.sql(f"DROP TABLE {db}.{name}")
        assert rows_of(warehouse, f"{warehouse.catalog}.{db}.{name}") == ['["1"]']


def test_views_mean_what_they_meant(warehouse, hoist):
    shop, arch, uc = warehouse.db, warehouse.database("arch"), warehouse.catalog
    odd = (
        "SELECT /* a /* nested */ FROM shop.none */ 'FROM shop.logs' AS s, -- it's shop.logs\n"
        "  r'\\d' AS p, extract(YEAR FROM d) AS y, d IS DISTINCT FROM d AS x FROM {}"
    )
    warehouse.sql(
        f"CREATE TABLE {shop}.items USING parquet AS SELECT 1 AS a, 2 AS b",
        f"CREATE TABLE {arch}.items USING parquet AS SELECT 99 AS id, DATE'2024-05-01' AS d,"
        f" named_struct('items', 7) AS {arch}",
        f"CREATE VIEW {shop}.named (b COMMENT 'it\\'s swapped', a) AS SELECT * FROM {shop}.items",
        f"ALTER TABLE {shop}.items ADD COLUMNS (secret STRING)",
        f"CREATE VIEW {shop}.q AS SELECT {arch}.items.id FROM {arch}.items",
        f"CREATE VIEW {shop}.f AS SELECT {arch}.items AS k FROM {arch}.items o",
        f"CREATE VIEW {shop}.odd AS {odd.format(f'{arch}.items')}",
    )
    warehouse.sql(f"CREATE VIEW {shop}.z_mid AS SELECT id FROM items", schema=arch)
    warehouse.sql(f"CREATE VIEW {shop}.a_top AS SELECT (SELECT max(id) FROM {shop}.z_mid) AS m")
    hoist.set_mapping(f"{arch}.items,{uc}.{arch}.items_v2")
    hoist.start().ctl("enqueue", shop, "--wait", code=1)
    for name in ("z_mid", "a_top"):
        assert outcome_of(hoist, f"{shop}.{name}") == ("waiting", "VIEW_WAITING")
        assert f"waiting for {arch}.items" in hoist.table(f"{shop}.{name}")["error"]

    hoist.ctl("enqueue", arch, "--wait")
    for name in ("q", "f", "odd", "a_top"):
        hoist.wait_for(f"{shop}.{name}", state="done", activity=None)
    hoist.ctl("verify", f"{shop}.named", f"{shop}.a_top", "--rows", "--wait")
    warehouse.sql(f"DROP TABLE {shop}.items", f"DROP TABLE {arch}.items")

    def read(name):
        return warehouse.records(f"SELECT * FROM {uc}.{shop}.{name}")

    assert read("named") == [{"b": "1", "a": "2"}]
    assert warehouse.sql(f"DESCRIBE {uc}.{shop}.named")[0] == ["b", "int", "it's swapped"]
    assert (read("q"), read("f"), read("a_top")) == ([{"id": "99"}], [{"k": "7"}], [{"m": "99"}])
    (created,) = warehouse.writes("CREATE VIEW .*`odd`")
    assert created.text.replace("`", "").endswith(odd.format(f"{uc}.{arch}.items_v2"))
