"""Tables that need the statements which most do not, taken through each command."""

from chaos import Scenario
from harness.access import reads
from harness.cutover import GO
from harness.mishaps import spoil_checksums

# As on Spark, DESCRIBE cuts a struct this wide short.
FIELDS = ", ".join(f"f{number}: INT" for number in range(30))
WIDE = {
    "columns": f"s STRUCT<{FIELDS}>, t TIMESTAMP, day STRING",
    "partitioned_by": ["day"],
    "properties": {"team": "sales"},
    "format": "json",
}
KEEP_GRANTS = {"schema_grants": "keep"}


def double(warehouse, *tables):
    warehouse.sql(*(f"INSERT INTO {table} SELECT * FROM {table}" for table in tables))


@Scenario()
def unusual_copies(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.wide", **WIDE)
    warehouse.seed("sales.log", **WIDE | {"format": "delta", "comment": "kept"})
    warehouse.seed("sales.serde", format="hive")
    warehouse.sql("GRANT USAGE, SELECT ON DATABASE sales TO staff")
    trial.configure(migrate=KEEP_GRANTS)
    trial.ctl("plan", "sales")
    trial.ctl("enqueue", "sales", "--wait")
    double(warehouse, "sales.wide", "sales.log")
    warehouse.sql(
        "COMMENT ON TABLE sales.log IS 'newer'", "GRANT USAGE, SELECT ON DATABASE sales TO audit"
    )
    trial.ctl("refresh", "sales", "--wait")
    trial.expect(target_rows={"sales.wide": 20, "sales.log": 20, "sales.serde": 10})
    trial.ctl("verify", "sales", "--wait")
    trial.ctl("revert", "sales", *GO)
    assert not warehouse.tables("main.")


@Scenario()
def unusual_tables_in_place(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.wide", location="s3://lake/wide", **WIDE)
    warehouse.seed("sales.log", location="s3://lake/log", format="delta")
    warehouse.sql(
        "CREATE VIEW sales.v AS SELECT * FROM sales.wide",
        "GRANT USAGE, SELECT ON DATABASE sales TO staff",
    )
    trial.configure(migrate=KEEP_GRANTS)
    trial.ctl("enqueue", "sales", "--wait")
    double(warehouse, "sales.wide")
    warehouse.sql(
        "CREATE OR REPLACE VIEW sales.v AS SELECT * FROM sales.wide WHERE day = '1'",
        "GRANT USAGE, SELECT ON DATABASE sales TO audit",
    )
    trial.ctl("refresh", "sales", "--wait")
    trial.ctl("verify", "sales", "--wait")
    trial.expect(target_rows={"sales.wide": 20})


@Scenario()
def unusual_cutover(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.wide", **WIDE)
    warehouse.seed("sales.log", format="delta", owner="lead@example.com")
    warehouse.seed("sales.serde", format="hive")
    warehouse.sql(
        "CREATE TABLE main.default.wide AS SELECT * FROM sales.wide",
        "GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO staff",
    )
    trial.configure(cutover={"retention": "0", "rename_prefix": "old_"}, migrate=KEEP_GRANTS)
    trial.ctl("adopt", "sales.wide", "main.default.wide")
    trial.ctl("verify", "sales.wide", "--wait")
    trial.ctl("enqueue", "sales", "--wait")
    trial.ctl("cutover", "sales", "--carry-grants", "--accept", "FREEZE_TOO_LONG", *GO)
    trial.ctl("purge", "sales", "--accept", "UNPARSED_TEXT", *GO)
    assert not warehouse.tables("hive_metastore.")


@Scenario()
def a_new_catalog_for_each(trial):
    warehouse = trial.warehouse
    warehouse.switch(mounts={"dbfs:/mnt/lake": "s3://lake"})
    warehouse.sql(
        "CREATE DATABASE converted LOCATION 'dbfs:/mnt/lake/converted'",
        "CREATE DATABASE vacant",
        "CREATE DATABASE viewed",
        "CREATE VIEW viewed.t AS SELECT 1 AS one",
    )
    warehouse.seed("converted.t", "cloned.t", format="delta")
    warehouse.seed("synced.t", location="s3://lake/synced")
    databases = ("cloned", "converted", "synced", "vacant", "viewed")
    trial.hoist.set_mapping(*(f"{name},new_{name}" for name in databases))
    trial.configure(warehouse={"cluster_id": warehouse.cluster_id})
    trial.ctl("enqueue", *databases, "--create-catalogs", "--convert", "--wait")
    trial.expect(strategy={"cloned.t": "clone", "converted.t": "convert", "synced.t": "sync"})


@Scenario()
def copies_that_differ_later(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.orders", "sales.tampered")
    trial.ctl("enqueue", "sales", "--wait")
    warehouse.alter("main.sales.tampered", token=1)
    trial.ctl("verify", "sales.tampered", "--wait", code=1)
    warehouse.seed("sales.log", format="delta")
    double(warehouse, "sales.orders")
    spoil_checksums(warehouse)
    trial.ctl("refresh", "sales.orders", "--wait", code=1)
    trial.ctl("enqueue", "sales.log", "--wait", code=1)
    trial.expect(error_code=dict.fromkeys(trial.hoist.tables(), "VERIFY_MISMATCH"))


@Scenario()
def markers_and_grants_that_change(trial):
    warehouse = trial.warehouse
    stale = {"upgraded_to": "main.old.gone"}
    warehouse.seed("sales.log", format="delta")
    warehouse.seed("sales.raw", location="s3://lake/raw", properties=stale)
    warehouse.sql(
        "CREATE TABLE sales.buckets (id INT, n INT DEFAULT 1) USING parquet"
        " CLUSTERED BY (id) INTO 2 BUCKETS",
        "CREATE VIEW sales.v AS SELECT * FROM sales.raw",
        "GRANT USAGE ON DATABASE sales TO staff",
        "GRANT USAGE ON DATABASE sales TO audit",
        "GRANT SELECT ON TABLE sales.raw TO staff",
        "GRANT SELECT ON TABLE sales.v TO staff",
    )
    trial.ctl("enqueue", "sales", "--wait")
    warehouse.sql(
        "ALTER TABLE sales.log UNSET TBLPROPERTIES ('upgraded_to')",
        "ALTER TABLE main.sales.log UNSET TBLPROPERTIES ('upgraded_from')",
        "GRANT SELECT ON TABLE sales.raw TO audit",
        "GRANT SELECT ON TABLE sales.v TO audit",
    )
    trial.ctl("refresh", "sales", "--discard-target-writes", "--wait")
    assert reads(warehouse, "audit", "main.sales.v")
    assert "upgraded_to" in warehouse.table("hive_metastore.sales.log")["properties"]
    trial.ctl("refs", "sales.log")


@Scenario()
def held_with_grants_on_the_schema(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.orders", properties={"upgraded_to": "main.old.gone"})
    warehouse.seed("lake.log", location="s3://lake/log", format="delta")
    warehouse.sql(
        "GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO staff",
        "GRANT USAGE ON DATABASE sales TO audit",
        "GRANT SELECT, MODIFY ON TABLE sales.orders TO audit",
    )
    trial.configure(migrate=KEEP_GRANTS)
    trial.ctl("assess", "sales")
    trial.ctl("enqueue", "--all", "--wait")
    trial.ctl("cutover", "sales", "--hold", "--accept", "FREEZE_TOO_LONG", *GO)
    trial.ctl("commit", "sales", *GO)
    trial.ctl("rollback", "sales", *GO)
    assert reads(warehouse, "audit", "sales.orders")
    warehouse.alter("hive_metastore.lake.log", id="another")
    trial.ctl("refresh", "lake", "--wait")
