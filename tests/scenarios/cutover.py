"""A cutover that is undone, one that is rolled back after its commit, and one that is purged."""

from chaos import Scenario
from harness import wait_until
from harness.access import grants_on, writes
from harness.cutover import (
    ETL,
    GO,
    add_reader,
    add_writer,
    hive_side,
    pause_status,
    seed_orders,
    write_hook,
)

# How long a copy took, with the kills in it, says nothing of the next one.
ANY_FREEZE = ("--accept", "FREEZE_TOO_LONG")


@Scenario()
def cutover_undone(trial):
    warehouse = trial.warehouse
    seed_orders(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    hook = write_hook(trial.hoist.directory, '[ "$1" = prove ] && exit 1')
    trial.configure(cutover={"hook": hook, "rename_prefix": "old_"})
    before = hive_side(warehouse)
    trial.ctl("assess", "sales", "--wait")
    trial.ctl("cutover", "sales", "--writer-job", writer, *ANY_FREEZE, *GO, code=1)
    trial.expect(cutover={"sales.orders": None}, error_code={"sales.orders": "HOOK_FAILED"})
    assert hive_side(warehouse) == before


@Scenario()
def cutover_rolled_back(trial):
    warehouse = trial.warehouse
    seed_orders(warehouse, format="delta")
    reader = add_reader(warehouse, "sales.orders")  # before any run can take an id
    task = {"task_key": "main", "existing_cluster_id": warehouse.cluster_id}
    always = {"continuous": {"pause_status": "UNPAUSED"}, "tasks": [task]}
    writer = warehouse.add_job(
        "stream", parameters={"to": "sales.orders"}, run_as=ETL, settings=always, seconds=3600
    )
    jobs = ("--writer-job", writer, "--reader-job", reader)
    trial.configure(cutover={"hook": write_hook(trial.hoist.directory)})
    trial.ctl("enqueue", "sales", "--wait")
    before = hive_side(warehouse)
    wait_until(lambda: warehouse.runs(writer), "the continuous job to start")
    trial.ctl("cutover", "sales", *jobs, "--stop-runs", "--hold", *ANY_FREEZE, *GO)
    trial.ctl("commit", "sales", *GO)
    assert writes(warehouse, ETL, "main.sales.orders")
    trial.ctl("rollback", "sales", "--stop-runs", *GO)
    trial.expect(cutover={"sales.orders": None})
    assert hive_side(warehouse) == before
    assert not writes(warehouse, ETL, "main.sales.orders")


@Scenario()
def cutover_and_purge(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.orders", "sales.theirs")
    warehouse.seed("other.days", partitioned_by=["s"])
    warehouse.sql(
        "CREATE TABLE other.text (id INT) PARTITIONED BY (day STRING) STORED AS TEXTFILE",
        "ALTER TABLE other.text ADD PARTITION (day = '1')",
        "CREATE TABLE main.default.theirs AS SELECT * FROM sales.theirs",
    )
    trial.configure(cutover={"retention": "0"})
    trial.ctl("enqueue", "sales.orders", "--wait")
    trial.ctl("adopt", "sales.theirs", "main.default.theirs")
    trial.ctl("refs", "sales.orders")
    warehouse.sql("INSERT INTO sales.orders VALUES (11, 'new')")
    trial.ctl("cutover", "sales", *ANY_FREEZE, *GO)
    trial.ctl("purge", "sales.orders", *GO)
    trial.expect(cutover={"sales.orders": "purged", "sales.theirs": "committed"})
    assert warehouse.table("main.sales.orders")["rows"] == 11
    assert "hive_metastore.sales.orders" not in warehouse.tables()


@Scenario()
def cutover_of_a_read_only_source(trial):
    warehouse = trial.warehouse
    seed_orders(warehouse, format="delta")
    trial.configure(migrate={"mark_sources": "cutover"})
    trial.ctl("enqueue", "sales", "--wait")
    before = hive_side(warehouse)
    for change in ("ALTER TABLE `hive_metastore`", "COMMENT ON TABLE `hive_metastore`"):
        with warehouse.fail(change, "[PERMISSION_DENIED] Read-only. SQLSTATE: 42501"):
            trial.ctl("cutover", "sales", *ANY_FREEZE, *GO, code=1)
    trial.expect(cutover={"sales.orders": None})
    assert hive_side(warehouse) == before


@Scenario()
def cutover_that_carries_grants_to_an_adopted_clone(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.orders", format="delta")
    warehouse.sql(f"GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO `{ETL}`")
    warehouse.alter("hive_metastore.sales.orders", commit="STREAMING UPDATE")
    warehouse.sql("CREATE TABLE main.default.t DEEP CLONE sales.orders")
    trial.ctl("adopt", "sales.orders", "main.default.t")
    trial.ctl("cutover", "sales", "--carry-grants", "--accept", "STREAM_RUNNING", *ANY_FREEZE, *GO)
    assert grants_on(warehouse, "main.default.t") == {(ETL, "SELECT"), (ETL, "MODIFY")}
    trial.ctl("rollback", "sales", *GO)
    trial.expect(cutover={"sales.orders": None})
    assert grants_on(warehouse, "main.default.t") == set()


@Scenario()
def cutover_that_finds_a_target_to_adopt(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.orders")
    trial.ctl("assess", "sales")
    warehouse.sql(
        "CREATE SCHEMA main.sales",
        "CREATE TABLE main.sales.orders TBLPROPERTIES"
        " ('upgraded_from' = 'hive_metastore.sales.orders') AS SELECT * FROM sales.orders",
    )
    trial.ctl("cutover", "sales", *ANY_FREEZE, *GO)
    trial.expect(state={"sales.orders": "adopted"}, cutover={"sales.orders": "committed"})


@Scenario()
def cutover_of_a_mounted_table_copied_by_hand(trial):
    warehouse = trial.warehouse
    warehouse.switch(mounts={"dbfs:/mnt/lake": "s3://lake"})
    warehouse.seed("sales.orders", location="dbfs:/mnt/lake/orders")
    warehouse.sql(
        "CREATE TABLE main.default.t USING parquet LOCATION 's3://new/t'"
        " AS SELECT * FROM sales.orders"
    )
    trial.configure(warehouse={"cluster_id": warehouse.cluster_id}, cutover={"retention": "0"})
    trial.ctl("adopt", "sales.orders", "main.default.t")
    trial.ctl("cutover", "sales", *ANY_FREEZE, *GO)
    trial.ctl("rollback", "sales", *GO)
    trial.ctl("cutover", "sales", *ANY_FREEZE, *GO)
    trial.ctl("purge", "sales", "--accept", "NOT_VERIFIED", *GO)
    trial.expect(cutover={"sales.orders": "purged"})


@Scenario()
def cutover_of_a_quiet_clone(trial):
    seed_orders(trial.warehouse, format="delta")
    trial.ctl("enqueue", "sales", "--wait")
    trial.ctl("cutover", "sales", *ANY_FREEZE, *GO)
    trial.expect(cutover={"sales.orders": "committed"})
    assert writes(trial.warehouse, ETL, "main.sales.orders")


@Scenario()
def cutover_of_a_shared_log_whose_job_resumes_late(trial):
    warehouse = trial.warehouse
    seed_orders(warehouse, format="delta", location="s3://lake/orders")
    writer = add_writer(warehouse, "sales.orders")
    trial.ctl("enqueue", "sales", "--wait")
    warehouse.fault("error_before", "jobs.update", "UNPAUSED", status=400, times=2)
    trial.ctl("cutover", "sales", "--writer-job", writer, *ANY_FREEZE, *GO)
    trial.expect(cutover={"sales.orders": "committed"})
    assert pause_status(warehouse, writer) == "UNPAUSED"
