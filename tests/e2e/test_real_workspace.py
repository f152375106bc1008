"""Where Databricks and Delta are stricter than Spark, or may be."""

import re

import pytest

from harness import SqlFailed
from harness.cutover import BOB, GO, SOURCE, TARGET, cut_over, seed_orders
from harness.mishaps import DENIED

ROW = "VALUES (1, 'x')"


def problems(hoist, *words):
    rows = hoist.json("plan", *words, code=None)["objects"]
    return {row["name"]: [each["code"] for each in row["problems"]] for row in rows}


def test_plan_sees_the_types_and_names_that_would_be_refused(warehouse, hoist):
    warehouse.seed("sales.span", columns="id INT, took INTERVAL DAY TO SECOND")
    warehouse.seed("sales.deep", columns="a ARRAY<STRUCT<n: INTERVAL YEAR>>")
    warehouse.seed("sales.synced", columns="took INTERVAL DAY", location="s3://lake/t")
    warehouse.seed("sales.a b", "sales.fine", columns="interval_id INT")
    assert problems(hoist.start(), "sales") == {
        "span": ["MANUAL"],
        "deep": ["MANUAL"],
        "a b": ["TARGET_NAME"],
        "synced": [],
        "fine": [],
    }
    assert problems(hoist, "sales.synced", "--copy") == {"synced": ["MANUAL"]}
    text = hoist.ctl("enqueue", "sales", "--wait", code=1).text
    assert "`took`" in text and "`a b`" in text and len(warehouse.writes("CREATE TABLE")) == 1

    hoist.ctl("mapping", "set", "sales.`a b`", "main.sales.a_b")
    hoist.restart().ctl("retry", "sales", "--wait", code=None)
    assert "main.sales.a_b" in warehouse.tables()


def test_plan_prints_the_external_locations_that_are_missing(warehouse, hoist):
    warehouse.switch(locations_exist=False)
    folders = {"a": "s3a://raw/a", "b": "s3://raw/b", "c": "s3://lake/in2/c", "d": "s3://lake/in/d"}
    warehouse.seed(
        "sales.copied", *({"name": f"sales.{n}", "location": at} for n, at in folders.items())
    )
    warehouse.sql("CREATE EXTERNAL LOCATION old URL 's3://lake/in' WITH (STORAGE CREDENTIAL c)")
    hoist.start(migrate={"concurrency": 1, "max_attempts": 1})

    out = hoist.ctl("plan", "sales", code=None).out

    assert len(warehouse.ledger("SHOW EXTERNAL")) == 1 and not warehouse.writes()
    assert re.findall(r"covers (\S+)", out) == [folders[name] for name in "abc"]
    statements = re.findall(r"CREATE EXTERNAL LOCATION .*", out)
    assert [each.split("'")[1] for each in statements] == ["s3://raw", "s3://lake/in2"]
    assert "STORAGE_REFUSED" in hoist.ctl("enqueue", "sales.a", "--wait", code=1).text
    warehouse.sql(*statements)
    assert not any(problems(hoist, "sales").values())
    hoist.ctl("enqueue", "sales", "--wait")


def test_storage_that_refuses_the_warehouse_has_a_code_of_its_own(warehouse, hoist):
    warehouse.seed("sales.s3", location="s3://raw/x")
    warehouse.seed("sales.azure", location="abfss://in@acme.dfs.core.windows.net/y")
    warehouse.switch(closed_storage=["s3://raw/", "abfss://in@"])
    text = hoist.start(migrate={"max_attempts": 1}).ctl("enqueue", "sales", "--wait", code=1).text
    assert {row["error_code"] for row in hoist.tables().values()} == {"STORAGE_REFUSED"}
    assert "instance profile" in text


@pytest.mark.parametrize("command", ["enqueue", "refresh", "verify"])
def test_one_commit_to_an_idle_table_ends_the_pin_on_its_version(warehouse, hoist, command):
    warehouse.seed("sales.orders", format="delta")
    hoist.start()
    if command != "enqueue":
        hoist.ctl("enqueue", "sales", "--wait")
    if command == "refresh":
        warehouse.sql(f"INSERT INTO {SOURCE} {ROW}")
    warehouse.advance(days=8)
    warehouse.meanwhile("DESCRIBE HISTORY `hive_metastore`", f"OPTIMIZE {SOURCE}", times=1)
    hoist.ctl(command, "sales", "--wait")
    assert [each for each in warehouse.ledger("VERSION AS OF") if each.state == "FAILED"]
    assert warehouse.table(TARGET)["rows"] == warehouse.table(SOURCE)["rows"]


def test_the_version_for_a_stream_exists_or_is_said_not_to(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.adopted", format="delta")
    warehouse.sql("CREATE SCHEMA main.old", "CREATE TABLE main.old.t DEEP CLONE sales.adopted")
    hoist.start().ctl("adopt", "sales.adopted", "main.old.t")
    hoist.ctl("enqueue", "sales", "--wait")
    out = hoist.ctl("cutover", "sales", *GO).out
    (version,) = map(int, re.findall(r"startingVersion (\d+)", out))
    history = {
        int(c["version"]): c["operation"] for c in warehouse.records(f"DESCRIBE HISTORY {TARGET}")
    }
    assert version in history and all(
        history[n] == "SET TBLPROPERTIES" for n in history if n >= version
    )
    assert re.search(r"main.old.t .* next write has made version 1\b", out)


def test_the_comment_is_the_one_that_the_editor_knows(warehouse, hoist):
    seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")
    for earlier_release in False, True:
        hoist.ctl("cutover", "sales", *GO)
        comment = warehouse.table(SOURCE)["comment"]
        assert comment == f"This table is deprecated. Please use {TARGET} instead of {SOURCE}."
        if earlier_release:
            warehouse.sql(
                f'COMMENT ON TABLE {SOURCE} IS "Deprecated: use {TARGET}. It\'s all orders"'
            )
        hoist.ctl("rollback", "sales", *GO)
        assert warehouse.table(SOURCE)["comment"] == "It's all orders"


def test_lineage_is_not_asked_table_by_table_unless_it_has_answered(warehouse, hoist):
    warehouse.seed(*(f"sales.t{n}" for n in range(8)))
    warehouse.switch(history_text=False)
    hoist.start().ctl("assess", "sales", "--wait")
    text = hoist.ctl("refs", "sales").text
    assert len(warehouse.requests("lineage")) == 3
    assert "keeps none for Hive tables" in text and "databricks_pii_access" in text

    warehouse.add_lineage("hive_metastore.sales.t7", 42)
    hoist.ctl("refs", "sales.t7")
    hoist.ctl("refs", "sales")
    assert len(warehouse.requests("lineage")) == 3 + 1 + 8


@pytest.mark.parametrize("token", ["refused", "ignored"])
def test_refs_reads_the_whole_history_where_a_page_token_takes_no_filters(warehouse, hoist, token):
    seed_orders(warehouse)
    warehouse.set_principal(BOB, admin=True)
    warehouse.sql(f"INSERT INTO {SOURCE} {ROW}", principal=BOB, history=True)
    warehouse.switch(history_token_with_filters=token, history_rows=4)
    hoist.start().ctl("assess", "sales", "--wait")
    (row,) = hoist.json("refs", "sales.orders")["objects"]
    assert BOB in [use["id"] for use in row["detail"]["uses"]]
    assert "query history" not in [gap["origin"] for gap in row["detail"]["unknown"]]


@pytest.mark.parametrize(
    "words",
    [
        "MetaException(message:Cannot validate serde: org.example.FeedSerDe)",
        "Only csv, json and delta data source(s) are allowed to run DML on Databricks SQL",
    ],
)
def test_a_serde_refusal_with_no_class_sends_the_table_to_the_cluster(warehouse, hoist, words):
    warehouse.seed("sales.feed", format="hive", cluster_only=True)
    warehouse.switch(serde_error=words)
    hoist.start(migrate={"max_attempts": 1}).ctl("enqueue", "sales", "--wait", code=1)
    assert hoist.table("sales.feed")["error_code"] == "SERDE_MISSING"
    hoist.restart(warehouse={"cluster_id": warehouse.cluster_id}).ctl("retry", "sales", "--wait")
    assert warehouse.table("main.sales.feed")["rows"] == 10


@pytest.mark.parametrize("form", ["parquet", "hive"])
def test_the_result_cache_cannot_hide_new_files(warehouse, hoist, form):
    warehouse.switch(result_cache=True)
    warehouse.seed("sales.orders", format=form)
    hoist.start(migrate={"mark_sources": "cutover"}).ctl("enqueue", "sales", "--wait")
    hoist.ctl("refresh", "sales", "--wait")
    count = f"SELECT count(*) FROM {SOURCE}"
    assert warehouse.value(count) == "10"
    warehouse.sql(f"INSERT INTO {SOURCE} {ROW}", cluster=True)
    assert warehouse.value(count) == "10"
    hoist.ctl("refresh", "sales", "--wait")
    assert warehouse.table(TARGET)["rows"] == 11


def test_a_table_that_a_denial_hides_is_neither_forgotten_nor_purged_over(warehouse, hoist):
    warehouse.switch(deny_hides_tables=True)
    warehouse.seed("sales.orders", "sales.dropped")
    folder = warehouse.table(SOURCE)["location"]
    warehouse.sql(f"CREATE TABLE sales.alias (id INT) USING PARQUET LOCATION '{folder}'")
    cut_over(hoist, "sales.orders")
    warehouse.sql("DENY SELECT ON TABLE sales.alias TO `users`", "DROP TABLE sales.dropped")
    assert not [row for row in warehouse.sql("SHOW TABLES IN sales") if row[1] == "alias"]

    hoist.ctl("assess", "sales", "--wait")

    assert hoist.tables().keys() == {"sales.orders", "sales.alias"}
    text = hoist.ctl("purge", "sales.orders", *GO, code=1).text
    assert "FILES_SHARED" in text and "sales.alias" in text


def share_the_metastore(warehouse):
    warehouse.set_principal(BOB, admin=True)
    warehouse.sql(
        "CREATE CATALOG theirs",
        "CREATE TABLE theirs.default.managed AS SELECT 1 AS id",
        "CREATE TABLE theirs.default.outside LOCATION 's3://theirs/t' AS SELECT 1 AS id",
        "CREATE VIEW theirs.default.v AS SELECT 1 AS id",
        principal=BOB,
    )
    with pytest.raises(SqlFailed, match="PERMISSION_DENIED"):
        warehouse.sql("DESCRIBE TABLE theirs.default.managed", principal="admin")


def test_others_unreadable_tables_do_not_stop_a_purge(warehouse, hoist):
    warehouse.seed("sales.orders")
    share_the_metastore(warehouse)
    cut_over(hoist, "sales")
    hoist.ctl("purge", "sales", *GO)
    assert SOURCE not in warehouse.tables() and not warehouse.ledger("`theirs`.*`(managed|v)`")


@pytest.mark.parametrize(
    ("how", "code"),
    [
        ("USING PARQUET LOCATION 's3://lake/sales/orders/old'", "FILES_SHARED"),
        ("SHALLOW CLONE theirs.default.outside LOCATION 's3://theirs/clone'", "ESTATE_UNREADABLE"),
    ],
)
def test_an_unreadable_table_that_may_use_the_files_still_does(warehouse, hoist, how, code):
    warehouse.sql("CREATE DATABASE sales LOCATION 's3://lake/sales'")
    warehouse.seed("sales.orders")
    share_the_metastore(warehouse)
    warehouse.sql(f"CREATE TABLE theirs.default.user {how}", principal=BOB)
    cut_over(hoist, "sales")
    text = hoist.ctl("purge", "sales", *GO, code=1).text
    assert code in text and "theirs.default.user" in text and SOURCE in warehouse.tables()


def test_a_table_past_the_first_10000_of_a_catalog_is_seen(warehouse, hoist):
    warehouse.sql("CREATE DATABASE sales LOCATION 's3://lake/sales'", "CREATE CATALOG theirs")
    warehouse.seed("sales.orders")
    first_page = [[f"a.t{n:04}", "a", f"t{n:04}", "MANAGED", None] for n in range(10_000)]
    warehouse.answer("table_catalog = 'theirs'.* > ''", list("abcde"), first_page)
    warehouse.sql(
        "CREATE SCHEMA theirs.z",
        "CREATE TABLE theirs.z.last USING PARQUET LOCATION 's3://lake/sales/orders/old'",
    )
    cut_over(hoist, "sales")
    text = hoist.ctl("purge", "sales", *GO, code=1).text
    assert "FILES_SHARED" in text and "theirs.z.last" in text and SOURCE in warehouse.tables(SOURCE)


def test_without_the_information_schema_each_table_is_read(warehouse, hoist):
    warehouse.seed("sales.orders")
    share_the_metastore(warehouse)
    cut_over(hoist, "sales")
    warehouse.fail("information_schema", DENIED)
    assert "ESTATE_UNREADABLE" in hoist.ctl("purge", "sales", *GO, code=1).text
