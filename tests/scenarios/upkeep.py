"""Clones, synced tables and views: made, refreshed, verified and reverted."""

from chaos import Scenario
from harness.mishaps import spoil_checksums

ROW = "VALUES (1, 'more')"


@Scenario(spark=True)
def clone_and_refresh(trial):
    warehouse, db = trial.warehouse, trial.warehouse.db
    warehouse.seed(f"{db}.log", format="delta", comment="kept")
    warehouse.seed(f"{db}.flat")
    trial.ctl("enqueue", db, "--wait")
    warehouse.sql(f"INSERT INTO {db}.log {ROW}", f"INSERT INTO {db}.flat {ROW}")
    trial.ctl("refresh", db, "--wait")
    trial.expect(target_rows={f"{db}.log": 11, f"{db}.flat": 11})


@Scenario()
def in_place_and_back(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.raw", location="s3://lake/raw")
    warehouse.seed("sales.log", location="s3://lake/log", format="delta")
    warehouse.seed("sales.serde", format="hive")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.raw")
    trial.ctl("enqueue", "sales", "--wait")
    warehouse.sql(
        f"INSERT INTO sales.raw {ROW}", "CREATE OR REPLACE VIEW sales.v AS SELECT * FROM sales.log"
    )
    trial.ctl("refresh", "sales", "--wait")
    trial.ctl("verify", "sales", "--rows", "--wait")
    trial.ctl("revert", "sales", "--yes", "--wait")
    assert not warehouse.tables("main.")


@Scenario()
def convert_and_adopt(trial):
    warehouse = trial.warehouse
    warehouse.switch(mounts={"dbfs:/mnt/lake": "s3://lake"})
    warehouse.sql("CREATE DATABASE sales LOCATION 'dbfs:/mnt/lake/sales'", "CREATE SCHEMA main.old")
    warehouse.seed("sales.orders", "sales.by_hand")
    warehouse.sql("CREATE TABLE main.old.t AS SELECT * FROM sales.by_hand")
    trial.configure(warehouse={"cluster_id": warehouse.cluster_id})
    trial.ctl("plan", "sales", "--convert")
    trial.ctl("adopt", "sales.by_hand", "main.old.t")
    trial.ctl("enqueue", "sales", "--convert", "--wait")
    trial.expect(strategy={"sales.orders": "convert"}, state={"sales.by_hand": "adopted"})


@Scenario()
def sync_that_differs(trial):
    trial.warehouse.seed("sales.raw", location="s3://lake/raw")
    spoil_checksums(trial.warehouse, target_rows=9)
    trial.ctl("enqueue", "sales", "--wait", code=1)
    assert not trial.warehouse.tables("main.")
