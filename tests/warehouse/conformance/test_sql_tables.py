"""Tables, copies and views behave alike on both engines, and as Databricks documents."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from databricks.sdk import WorkspaceClient
from databricks.sdk.service.compute import Language

from harness import SqlFailed

pytestmark = pytest.mark.both_engines

CHECKSUM = "SELECT count(*), sum(CAST(xxhash64(id, s) AS DECIMAL(38,0))), count(s) FROM {}"
LISTING = """
    SELECT count(*), sum(size), sum(CAST(xxhash64(path, size, modified) AS DECIMAL(38,0)))
    FROM (SELECT DISTINCT _metadata.file_path AS path, _metadata.file_size AS size,
          _metadata.file_modification_time AS modified FROM {})"""


@pytest.fixture
def hive(warehouse):
    return f"hive_metastore.{warehouse.db}"


@pytest.fixture
def unity(warehouse):
    return warehouse.schema("shop")


@pytest.fixture
def run_python(warehouse):
    client = WorkspaceClient(host=warehouse.url, token=warehouse.token).command_execution
    place = {"cluster_id": warehouse.cluster_id, "language": Language.PYTHON}
    context = client.create_and_wait(**place).id
    return lambda code: (
        client.execute_and_wait(**place, context_id=context, command=code).results.data
    )


def refusal(warehouse, sql, **how):
    with pytest.raises(SqlFailed) as caught:
        warehouse.sql(sql, **how)
    return caught.value


def details(warehouse, table):
    return {row[0]: row[1] for row in warehouse.sql(f"DESCRIBE TABLE EXTENDED {table}")}


def stored(warehouse, hive, *literals):
    """What each reads back as from a table's properties."""
    warehouse.seed(f"{warehouse.db}.t", rows=0)
    pairs = ", ".join(f"'k{at}' = {literal}" for at, literal in enumerate(literals))
    warehouse.sql(f"ALTER TABLE {hive}.t SET TBLPROPERTIES ({pairs})")
    shown = dict(warehouse.sql(f"SHOW TBLPROPERTIES {hive}.t"))
    return [shown[f"k{at}"] for at in range(len(literals))]


def test_a_copy_has_its_sources_checksum_and_a_rename_moves_no_files(warehouse, hive, unity):
    warehouse.seed(f"{warehouse.db}.t", columns="id INT COMMENT 'key', s STRING", rows=3)
    warehouse.sql(
        f"/* note */ CREATE TABLE {unity}.`_draft` USING DELTA COMMENT 'it\\'s' "
        f"TBLPROPERTIES ('a' = 'b') AS SELECT * FROM {hive}.t"
    )
    before = details(warehouse, f"{unity}._draft")
    warehouse.sql(f"ALTER TABLE {unity}._draft RENAME TO {unity}.`my-t`")
    after = details(warehouse, f"{unity}.`my-t`")
    assert after["Location"] == before["Location"]
    assert (after["Type"], after["Provider"], after["Comment"]) == ("MANAGED", "delta", "it's")
    assert (after["Catalog"], after["Database"], after["Table"]) == (*unity.split("."), "my-t")
    assert warehouse.sql(f"SHOW TABLES IN {unity}") == [["shop", "my-t", "false"]]
    assert warehouse.table(f"{unity}.my-t")["columns"][0]["comment"] == "key"

    sides = [CHECKSUM.format(f"{hive}.t"), CHECKSUM.format(f"{unity}.`my-t` VERSION AS OF 0")]
    source, target = warehouse.sql(" UNION ALL ".join(sides))
    assert source == target and source[0] == "3"

    listing = warehouse.sql(LISTING.format(f"{hive}.t"))
    assert warehouse.sql(LISTING.format(f"{hive}.t")) == listing
    warehouse.sql(f"INSERT INTO {hive}.t VALUES (9, 'new')")
    assert warehouse.sql(LISTING.format(f"{hive}.t")) != listing
    assert warehouse.sql(CHECKSUM.format(f"{hive}.t"))[0][1] != source[1]


@pytest.mark.portable
def test_an_empty_table_has_types_and_no_sum(warehouse, hive):
    warehouse.sql(f"CREATE TABLE {hive}.t (id LONG, s MAP<STRING, DECIMAL(9, 2)>) USING parquet")
    types = f"SELECT typeof(first(id)), typeof(first(s)) FROM (SELECT * FROM {hive}.t LIMIT 0)"
    assert warehouse.sql(types) == [["bigint", "map<string,decimal(9,2)>"]]
    row = warehouse.sql(f"SELECT typeof(first(struct(*))) FROM {hive}.t")
    assert row == [["struct<id:bigint,s:map<string,decimal(9,2)>>"]]
    assert warehouse.sql(f"SELECT count(*), sum(id) FROM {hive}.t") == [["0", None]]
    assert refusal(warehouse, f"SELECT sum(nope) FROM {hive}.t").sqlstate == "42703"


def test_a_deep_clone_starts_a_history_and_outlives_its_source(warehouse, hive, unity):
    warehouse.sql(
        f"CREATE TABLE {hive}.t USING DELTA COMMENT 'old' TBLPROPERTIES ('a' = '1') "
        "AS SELECT 1 AS id, 'x' AS s",
        f"INSERT INTO {hive}.t VALUES (2, 'y')",
        f"CREATE TABLE {unity}.t DEEP CLONE {hive}.t VERSION AS OF 0 TBLPROPERTIES ('b' = '2')",
    )
    clone = warehouse.table(f"{unity}.t")
    assert (clone["comment"], clone["properties"]) == (None, {"a": "1", "b": "2"})
    assert warehouse.value(f"SELECT count(*) FROM {unity}.t") == "1"
    (first,) = warehouse.records(f"DESCRIBE DETAIL {unity}.t")

    warehouse.sql(f"CREATE OR REPLACE TABLE {unity}.t DEEP CLONE {hive}.t", f"DROP TABLE {hive}.t")
    history = warehouse.records(f"DESCRIBE HISTORY {unity}.t")
    assert [(c["version"], c["operation"], c["userName"]) for c in history] == [
        ("1", "CLONE", "admin"),
        ("0", "CLONE", "admin"),
    ]
    assert json.loads(history[0]["operationParameters"])["sourceVersion"] == "1"
    assert warehouse.records(f"DESCRIBE DETAIL {unity}.t")[0]["id"] == first["id"]
    assert warehouse.sql(CHECKSUM.format(f"{unity}.t"))[0][0] == "2"


def test_sync_answers_with_a_row_and_shares_the_files(warehouse, hive, unity):
    folder = f"s3://lake/{warehouse.db}/t"
    warehouse.seed({"name": f"{warehouse.db}.t", "location": folder}, rows=2)
    warehouse.seed(
        {"name": f"{warehouse.db}.inner", "location": f"{folder}/_y"},
        f"{warehouse.db}.root",
        rows=0,
    )

    def sync(target, source, more=""):
        return warehouse.records(f"SYNC TABLE {unity}.{target} FROM {hive}.{source} {more}")[0]

    assert sync("t", "t", "DRY RUN")["status_code"] == "DRY_RUN_SUCCESS"
    assert not warehouse.tables(unity)
    assert sync("t", "t")["status_code"] == "SUCCESS"
    assert warehouse.table(f"{hive}.t")["properties"]["upgraded_to"] == f"{unity}.t"
    assert sync("other", "t")["status_code"] == "MULTIPLE_TARGET_TABLE"
    assert sync("inner", "inner")["status_code"] == "LOCATION_OVERLAP"
    assert sync("root", "root")["status_code"] == "DBFS_ROOT_LOCATION"
    warehouse.sql(f"INSERT INTO {hive}.t VALUES (7, 'x')", f"DROP TABLE {hive}.t")
    assert warehouse.value(f"SELECT count(*) FROM {unity}.t") == "3"


def test_of_syncs_that_race_for_a_path_one_wins(warehouse, hive, unity):
    warehouse.seed(*(f"{warehouse.db}.{n}" for n in "abc"), location=f"s3://lake/{hive}", rows=0)
    syncs = [f"SYNC TABLE {unity}.{name} FROM {hive}.{name}" for name in "abc"]
    with ThreadPoolExecutor() as pool:
        codes = [row["status_code"] for (row,) in pool.map(warehouse.records, syncs)]
    assert sorted(codes) == ["LOCATION_OVERLAP", "LOCATION_OVERLAP", "SUCCESS"]


@pytest.mark.parametrize("harm", ["DROP TABLE {0}", "ALTER TABLE {0} RENAME TO {0}_old"])
def test_a_managed_table_takes_the_files_of_others_with_it(warehouse, hive, harm):
    warehouse.seed(f"{warehouse.db}.t", format="delta", rows=2)
    inside = warehouse.table(f"{hive}.t")["location"] + "/inner"
    warehouse.seed(f"{warehouse.db}.inner", location=inside, rows=2)
    warehouse.sql(f"CREATE TABLE {hive}.twin SHALLOW CLONE {hive}.t")
    for name in ("inner", "twin"):
        assert warehouse.value(CHECKSUM.format(f"{hive}.{name}")) == "2"
    warehouse.sql(harm.format(f"{hive}.t"))
    assert warehouse.value(CHECKSUM.format(f"{hive}.inner")) == "0"
    assert refusal(warehouse, CHECKSUM.format(f"{hive}.twin")).sqlstate == "KD001"


def test_a_file_that_cannot_be_read_fails_only_what_opens_it(warehouse, hive):
    warehouse.seed(f"{warehouse.db}.t", rows=0)
    warehouse.alter(f"{hive}.t", read_error={"class": "FAILED_READ_FILE.NO_HINT"})
    warehouse.sql(
        f"SELECT typeof(first(id)) FROM (SELECT * FROM {hive}.t LIMIT 0)",
        f"DESCRIBE QUERY SELECT * FROM {hive}.t",
    )
    assert refusal(warehouse, CHECKSUM.format(f"{hive}.t")).error_class.startswith("FAILED_READ")


def test_columns_and_details_are_shown_under_the_names_that_the_client_knows(warehouse, unity):
    warehouse.sql(f"CREATE TABLE {unity}.t (id INT)")
    assert warehouse.sql(f"SHOW COLUMNS IN {unity}.t") == [["id"]]
    if warehouse.engine == "spark":
        show = f"SHOW TABLE EXTENDED IN {unity} LIKE 't'"
        assert warehouse.sql(show, catalog=warehouse.catalog)[0][:2] == [unity, "t"]
        assert refusal(warehouse, show).error_class.startswith("CROSS_CATALOG")


def test_a_cluster_makes_a_managed_table_external(warehouse, hive, unity, run_python):
    name = warehouse.name("mounted")
    warehouse.sql(f"CREATE SCHEMA {name} LOCATION 's3://{name.replace('_', '-')}/db'")
    warehouse.seed(f"{name}.t", rows=2)
    sync = f"SYNC TABLE {unity}.t FROM {name}.t"
    assert warehouse.records(sync)[0]["status_code"] == "NOT_EXTERNAL"
    assert (
        run_python(f"""
spark.sql("USE CATALOG hive_metastore")
state = spark._jsparkSession.sessionState()
name = state.sqlParser().parseTableIdentifier("{name}.t")
table = state.catalog().getTableRawMetadata(name)
count = sum(m.getName().startswith("copy$default$") for m in table.getClass().getMethods())
values = [getattr(table, f"copy$default${{n + 1}}")() for n in range(count)]
values[1] = spark._jvm.org.apache.spark.sql.catalyst.catalog.CatalogTableType.EXTERNAL()
state.catalog().alterTable(table.copy(*values))
dbutils.notebook.exit(state.catalog().getTableRawMetadata(name).tableType().name())
""")
        == "EXTERNAL"
    )
    assert warehouse.records(sync)[0]["status_code"] == "SUCCESS"
    warehouse.sql(f"DROP TABLE {name}.t")
    assert warehouse.value(f"SELECT count(*) FROM {unity}.t") == "2"


@pytest.mark.portable
def test_a_view_keeps_its_text_and_the_schema_it_was_made_in(warehouse, hive, unity):
    warehouse.seed(f"{warehouse.db}.t", rows=2)
    text = f"SELECT {hive}.t.id, 'FROM x' /* FROM y */ FROM t"
    warehouse.sql(f"CREATE VIEW {unity}.v (a COMMENT 'c', b) AS {text}", schema=warehouse.db)
    view = details(warehouse, f"{unity}.v")
    assert (view["View Text"], view["View Catalog and Namespace"]) == (text, hive)
    assert (view["Type"], view["a"], view["b"]) == ("VIEW", "int", "string")
    assert warehouse.value(f"SELECT count(*) FROM {unity}.v") == "2"
    assert refusal(warehouse, f"DROP TABLE {unity}.v").sqlstate == "42809"
    warehouse.sql(f"DROP TABLE {hive}.t")
    assert refusal(warehouse, f"SELECT * FROM {unity}.v LIMIT 0").sqlstate == "42P01"


def test_a_short_name_belongs_to_the_current_catalog(warehouse, unity):
    warehouse.seed(f"{warehouse.db}.t", rows=0)
    assert warehouse.value("SELECT current_catalog()", catalog=None) == "main"
    failure = refusal(warehouse, f"SELECT count(*) FROM {warehouse.db}.t", catalog=None)
    assert failure.error_class == "TABLE_OR_VIEW_NOT_FOUND"
    assert f"`main`.`{warehouse.db}`.`t`" in str(failure)
    assert ["shop"] in warehouse.sql("SHOW SCHEMAS", catalog=warehouse.catalog)


def test_what_databricks_refuses_is_refused(warehouse, hive, unity):
    warehouse.seed(f"{warehouse.db}.t", columns="id INT, `a b` STRING", rows=0)
    warehouse.seed(f"{warehouse.db}.d", format="delta", rows=0)
    clone = f"CREATE TABLE {unity}.t DEEP CLONE {hive}.d"
    for sql, error_class in {
        f"CREATE TABLE {unity}.t LIKE {hive}.t": "UC_COMMAND_NOT_SUPPORTED",
        f"CREATE TABLE {unity}.t (id INT) USING parquet": "MANAGED_TABLE_FORMAT",
        f"CREATE TABLE {unity}.`a b` (id INT)": "INVALID_PARAMETER_VALUE",
        f"CREATE TABLE {unity}.t (id INT) LOCATION 'dbfs:/x'": "UC_FILE_SCHEME",
        f"CREATE TABLE {unity}.t AS SELECT * FROM {hive}.t": "DELTA_INVALID_CHARACTERS",
        f"CREATE TABLE {unity}.t (a INT) TBLPROPERTIES ('delta.x' = '1')": "DELTA_UNKNOWN_CONF",
        f"CREATE TABLE {unity}.t DEEP CLONE {hive}.t": "DELTA_CLONE_UNSUPPORTED_SOURCE",
        f"CREATE TABLE {unity}.t DEEP CLONE {hive}.t COMMENT 'c'": "PARSE_SYNTAX_ERROR",
        f"{clone} TBLPROPERTIES ('a' = 'b') PARTITIONED BY (id)": "PARSE_SYNTAX_ERROR",
        f"{clone} TBLPROPERTIES ('owner' = 'ann')": "UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY",
        f"{clone} TBLPROPERTIES ('delta.columnMapping.maxColumnId' = '3')": "DELTA_UNKNOWN_CONF",
        f"CREATE OR REPLACE TABLE IF NOT EXISTS {unity}.t DEEP CLONE {hive}.d": "PARSE_SYNTAX",
        f"CREATE TABLE {hive}.t (id INT) USING parquet": "TABLE_OR_VIEW_ALREADY_EXISTS",
        f"CREATE TABLE {hive}.`a-b` (id INT)": "INVALID_SCHEMA_OR_RELATION_NAME",
        f"ALTER TABLE {hive}.t RENAME TO {unity}.t": "UNSUPPORTED_FEATURE",
        f"DESCRIBE HISTORY {hive}.t": "DELTA_ONLY_OPERATION",
        f"SHOW TABLES IN {warehouse.catalog}.nope": "SCHEMA_NOT_FOUND",
        "SHOW SCHEMAS IN nope": "NO_SUCH_CATALOG_EXCEPTION",
        f"SELECT 1; DROP TABLE {hive}.t": "PARSE_SYNTAX_ERROR",
    }.items():
        assert refusal(warehouse, sql).error_class.startswith(error_class), sql
    assert not warehouse.tables(unity)


@pytest.mark.portable
def test_literals_are_unescaped(warehouse, hive):
    assert stored(warehouse, hive, r"'x\'\\\n\%'", r"'$\{x}'") == ["x'\\\n\\%", "${x}"]


def test_by_default_variables_vanish_and_secrets_are_masked(warehouse, hive):
    assert stored(warehouse, hive, "'<${x}>'", "'my secret'") == ["<>", "*********(redacted)"]


def test_only_a_cluster_reads_a_table_that_needs_a_jar(warehouse, hive):
    warehouse.seed(f"{warehouse.db}.t", rows=0, cluster_only=True)
    assert "ClassNotFoundException" in str(refusal(warehouse, f"SELECT * FROM {hive}.t LIMIT 0"))
    assert warehouse.value(f"SELECT count(*) FROM {hive}.t", cluster=True) == "0"


@pytest.mark.portable
def test_a_time_zone_does_not_outlive_its_statement(warehouse):
    assert warehouse.sql("SET TIME ZONE 'Asia/Tokyo'", "SELECT current_timezone()") == [["UTC"]]


def test_a_delta_tables_description_and_history_show_what_was_set(warehouse, hive):
    warehouse.seed(f"{warehouse.db}.t", format="delta", rows=0)
    warehouse.sql(f"ALTER TABLE {hive}.t SET TBLPROPERTIES ('a' = 'b c', 'b' = 'd')")
    assert details(warehouse, f"{hive}.t")["Table Properties"].startswith("[a=b c,b=d,")
    (latest,) = warehouse.records(f"DESCRIBE HISTORY {hive}.t LIMIT 1")
    assert latest["operation"] == "SET TBLPROPERTIES"
    settings = json.loads(latest["operationParameters"])["properties"]
    assert json.loads(settings) == {"a": "b c", "b": "d"}
