"""Copies on real Spark. Rows are compared here, and not by Hoist's checksum."""

import pytest

from harness.estate import (
    COPY,
    folder_of,
    lose_files,
    outcome_of,
    put_file,
    rows_of,
    warnings_of,
)

pytestmark = pytest.mark.spark

FLAT = "(1, 'it''s ', 1.50), (2, NULL, NULL), (2, NULL, NULL), (3, 'größe', -7.25)"
DEEP = (
    "array(named_struct('m', map('b', array(1, NULL), 'a', array()), 's', named_struct('x', 1D)))"
)


def migrate(hoist, db, code=0):
    hoist.start(migrate={"concurrency": 3}).ctl("enqueue", db, "--wait", code=code)


def assert_same_rows(warehouse, name):
    source = rows_of(warehouse, f"hive_metastore.{warehouse.db}.{name}")
    assert rows_of(warehouse, f"{warehouse.catalog}.{warehouse.db}.{name}") == source
    return source


def test_every_format_arrives_with_its_rows_and_metadata(warehouse, hoist):
    db, formats = warehouse.db, ["parquet", "orc", "avro", "json", "csv"]
    ways = {name: f"USING {name}" for name in formats} | {"serde": "STORED AS TEXTFILE"}
    for name, way in ways.items():
        warehouse.sql(
            f"CREATE TABLE {db}.{name} (Id INT COMMENT 'the \\'key\\'', s STRING, d DECIMAL(9,2))"
            f" {way} COMMENT 'costs $\\{{x}}\\nin {name}' TBLPROPERTIES ('team' = 'a\\\\b')",
            f"INSERT INTO {db}.{name} VALUES {FLAT}",
        )
    migrate(hoist, db)
    for name in ways:
        assert len(assert_same_rows(warehouse, name)) == 4
        source = warehouse.table(f"hive_metastore.{db}.{name}")
        target = warehouse.table(f"{warehouse.catalog}.{db}.{name}")
        assert (target["format"], target["comment"]) == ("delta", f"costs ${{x}}\nin {name}")
        assert target["columns"] == source["columns"]
        assert target["properties"]["team"] == "a\\b"
        assert target["properties"]["upgraded_from"] == f"hive_metastore.{db}.{name}"
        assert source["properties"]["upgraded_to"] == target["name"]
        assert hoist.table(f"{db}.{name}")["target_rows"] == 4
    assert (hoist.database(db)["upgrade_assessment"], hoist.database(db)["upgrade_status"]) == (
        2,
        3,
    )


def test_awkward_shapes_arrive_whole(warehouse, hoist):
    db = warehouse.db
    wide = ", ".join(map(str, range(28)))
    warehouse.sql(
        f"CREATE TABLE {db}.empty (id INT) USING parquet",
        f"CREATE TABLE {db}.deep USING parquet AS SELECT {DEEP} AS t, struct({wide}) AS wide",
        f"CREATE TABLE {db}.fees (`net (eur)` INT, `größe` STRING) USING csv",
        f"INSERT INTO {db}.fees VALUES (5, 'm')",
        f"CREATE TABLE {db}.zones USING parquet PARTITIONED BY (z)"
        " AS SELECT * FROM VALUES (2, NULL), (3, 'a/b=%'), (4, '007') v(id, z)",
    )
    hoist.start()
    plan = {row["name"]: row for row in hoist.json("plan", db)["objects"]}
    assert "column mapping" in plan["fees"]["notes"][0] and not plan["deep"]["notes"]
    hoist.ctl("enqueue", db, "--wait")

    counts = {name: len(assert_same_rows(warehouse, name)) for name in plan}
    assert counts == {"empty": 0, "deep": 1, "fees": 1, "zones": 3}
    made = {name: warehouse.table(f"{warehouse.catalog}.{db}.{name}") for name in plan}
    assert made["zones"]["partitioned_by"] == ["z"]
    mapped = [name for name in made if "delta.columnMapping.mode" in made[name]["properties"]]
    assert mapped == ["fees"]
    assert warehouse.value(f"SELECT wide.col28 FROM {made['deep']['name']}") == "27"


def test_defaults_and_long_values_survive(warehouse, hoist):
    db = warehouse.db
    warehouse.sql(
        f"CREATE TABLE {db}.stock (id INT COMMENT 'key', n INT DEFAULT 7, r STRING)"
        " USING parquet PARTITIONED BY (r) COMMENT 'levels'",
        f"INSERT INTO {db}.stock VALUES (1, 2, 'x')",
        f"CREATE TABLE {db}.codes (code VARCHAR(2)) USING csv",
    )
    put_file(folder_of(warehouse, f"{db}.codes") / "a.csv", "toolong\n")
    migrate(hoist, db)
    target = f"{warehouse.catalog}.{db}.stock"
    assert warehouse.writes(r"\bLIKE\b") and assert_same_rows(warehouse, "stock")
    assert warehouse.table(target)["comment"] == "levels"
    assert warehouse.table(target)["partitioned_by"] == ["r"]
    warehouse.sql(f"INSERT INTO {target} (id, r) VALUES (2, 'y')")
    assert warehouse.value(f"SELECT n FROM {target} WHERE id = 2") == "7"
    assert len(warehouse.tables(f"hive_metastore.{db}.")) == 2
    assert assert_same_rows(warehouse, "codes") == ['["toolong"]']
    assert "VARCHAR_WIDENED" in warnings_of(hoist, f"{db}.codes")


def test_what_a_checksum_cannot_see_is_a_warning(warehouse, hoist):
    db = warehouse.db
    warehouse.sql(
        f"CREATE TABLE {db}.ticks (d TIMESTAMP, p TIMESTAMP) USING parquet PARTITIONED BY (p)",
        f"INSERT INTO {db}.ticks SELECT t, t FROM VALUES (TIMESTAMP'2024-03-01 09:00:00') v(t)",
        f"CREATE TABLE {db}.qty (id INT, n INT) USING csv OPTIONS (mode 'DROPMALFORMED')",
        f"CREATE TABLE {db}.parts (id INT, label STRING, gone INT) ROW FORMAT DELIMITED"
        " FIELDS TERMINATED BY '|' TBLPROPERTIES ('skip.header.line.count' = '1')",
        f"CREATE TABLE {db}.notes USING json AS SELECT 1 AS id, NULL AS extra",
        f"CREATE TABLE {db}.lost (id INT, d INT) USING parquet PARTITIONED BY (d)"
        " TBLPROPERTIES ('upgraded_to' = 'main.shop.secret_santa', 'api_token' = 'x')",
        f"INSERT INTO {db}.lost VALUES (1, 1), (2, 2)",
    )
    put_file(folder_of(warehouse, f"{db}.qty") / "a.csv", "1,10\n2,ten\n3,30\n")
    put_file(folder_of(warehouse, f"{db}.parts") / "a.txt", "id|label\n1|bolt\n")
    lose_files(warehouse, f"{db}.lost", "d=1")
    migrate(hoist, db)

    assert "UTC" in warnings_of(hoist, f"{db}.ticks")["TIME_ZONE"]
    assert "dropped" in warnings_of(hoist, f"{db}.qty")["UNPARSED_TEXT"]
    assert hoist.table(f"{db}.qty")["source_rows"] == 2
    assert "HEADER_ROWS" in warnings_of(hoist, f"{db}.parts")
    assert "gone" in warnings_of(hoist, f"{db}.parts")["ALL_NULL_COLUMN"]
    assert "extra" in warnings_of(hoist, f"{db}.notes")["VOID_COLUMN"]
    assert warehouse.sql(f"SELECT * FROM {warehouse.catalog}.{db}.notes") == [["1", None]]
    lost = warnings_of(hoist, f"{db}.lost")
    assert (
        "1 of its 2" in lost["PARTITION_FILES_MISSING"] and "api_token" in lost["PROPERTY_MASKED"]
    )
    assert not warehouse.ledger("redacted")


def test_a_broken_table_fails_alone_and_is_not_written_to(warehouse, hoist):
    db = warehouse.db
    schema = warehouse.directory / f"{db}.avsc"
    schema.write_text('{"type":"record","name":"r","fields":[{"name":"id","type":"int"}]}')
    warehouse.sql(
        f"CREATE TABLE {db}.good USING parquet AS SELECT 1 AS id",
        f"CREATE TABLE {db}.gone USING parquet AS SELECT 1 AS id",
        f"CREATE TABLE {db}.logless USING delta AS SELECT 1 AS id",
        f"CREATE TABLE {db}.holed USING delta PARTITIONED BY (d)"
        " AS SELECT * FROM VALUES (1, 1), (2, 2) v(id, d)",
        f"CREATE TABLE {db}.feed STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = 'file://{schema}')",
    )
    for name, below in [("gone", ""), ("logless", ""), ("holed", "d=1")]:
        lose_files(warehouse, f"{db}.{name}", below)
    schema.unlink()
    migrate(hoist, db, code=1)
    for name in ("gone", "logless", "holed", "feed"):
        assert outcome_of(hoist, f"{db}.{name}") == ("failed", "SOURCE_BROKEN"), name
    assert "avro.schema.url" in hoist.table(f"{db}.feed")["error"]
    assert list(warehouse.tables(f"{warehouse.catalog}.")) == [f"{warehouse.catalog}.{db}.good"]
    assert len(warehouse.writes("ALTER TABLE `hive_metastore`")) == 1
    assert hoist.database(db)["upgrade_status"] == 2


def test_an_empty_partition_value_that_turns_null_is_not_published(warehouse, hoist):
    db = warehouse.db
    warehouse.sql(f"CREATE TABLE {db}.zones USING parquet AS SELECT 1 AS id, '' AS z")
    # Hive itself cannot hold '' in a partition, so the fault is put into the copy.
    described = warehouse.sql(f"DESCRIBE TABLE EXTENDED {db}.zones")
    claimed = [["# Partition Information", "", ""], ["z", "string", None]]
    warehouse.answer(
        r"DESCRIBE TABLE EXTENDED `hive_metastore`",
        ["col_name", "data_type", "comment"],
        described[:2] + claimed + described[2:],
    )
    migrate(hoist, db, code=1)
    assert outcome_of(hoist, f"{db}.zones") == ("failed", "VERIFY_MISMATCH")
    assert hoist.table(f"{db}.zones")["error"].endswith("differ in: z")
    assert len(warehouse.writes(COPY)) == 1 and not warehouse.tables(f"{warehouse.catalog}.")


COLUMNS = {
    "nothing": ("''", "CAST(NULL AS STRING)"),
    "space": ("'a'", "'a '"),
    "micro": ("TIMESTAMP'2024-01-01 00:00:00.000001'", "TIMESTAMP'2024-01-01 00:00:00.000002'"),
    "in_array": ("array(1, NULL)", "array(NULL, 1)"),
    "in_struct": ("struct(1 AS a, int(NULL) AS b)", "struct(int(NULL) AS a, 1 AS b)"),
    "in_map": ("map('a', 1, 'b', 2)", "map('a', 2, 'b', 1)"),
    "zero": ("0.0D", "double('-0.0')"),
    "moved_from": ("'x'", "CAST(NULL AS STRING)"),
    "moved_to": ("CAST(NULL AS STRING)", "'x'"),
}


def row(*changed, **values):
    values = {name: pair[name in changed] for name, pair in COLUMNS.items()} | {"id": 1} | values
    return "SELECT " + ", ".join(f"{value} AS {name}" for name, value in values.items())


def test_verify_sees_each_change_and_names_the_column(warehouse, hoist):
    db, target = warehouse.db, f"{warehouse.catalog}.{warehouse.db}.t"
    warehouse.sql(f"CREATE TABLE {db}.t USING parquet AS {row()} UNION ALL {row(id=2)}")
    migrate(hoist, db)

    def verify(*rows, code=1):
        warehouse.sql(f"INSERT OVERWRITE {target} {' UNION ALL '.join(rows)}")
        hoist.ctl("verify", db, "--wait", code=code)
        return hoist.table(f"{db}.t")["error"]

    singles = [[name] for name in COLUMNS if not name.startswith("moved")]
    for changed in [*singles, ["moved_from", "moved_to"]]:
        assert verify(row(*changed), row(id=2)).endswith("differ in: " + ", ".join(changed))
    assert "the target has 3" in verify(row(), row(), row(id=2))
    assert outcome_of(hoist, f"{db}.t") == ("failed", "VERIFY_MISMATCH")
    verify(row(id=2), row(in_map="map('b', 2, 'a', 1)"), code=0)
    assert outcome_of(hoist, f"{db}.t") == ("done", None)
