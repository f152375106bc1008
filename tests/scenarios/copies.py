"""First copies of managed tables that are not Delta."""

from chaos import Scenario
from harness.mishaps import spoil_checksums


@Scenario(spark=True)
def plain_copies(trial):
    db = trial.warehouse.db
    trial.warehouse.seed(
        f"{db}.orders",
        {"name": f"{db}.visits", "columns": "id INT, day STRING", "partitioned_by": ["day"]},
        {"name": f"{db}.empty", "rows": 0, "format": "orc", "comment": "nothing yet"},
        {"name": f"{db}.large", "rows": 50, "bytes": 50 * 10**9},
    )
    trial.ctl("enqueue", db, "--wait")
    trial.ctl("verify", db, "--wait")
    assert set(trial.hoist.states().values()) == {"done"}


@Scenario()
def copy_through_a_twin(trial):
    trial.warehouse.seed("sales.orders")
    trial.configure(migrate={"metadata": "like"})
    trial.hoist.set_mapping("<Root>,fresh")
    trial.ctl("enqueue", "--all", "--create-catalogs", "--wait")
    trial.expect(state={"sales.orders": "done"})


@Scenario()
def failure_and_retry(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.good", "sales.taken", "sales.unreadable")
    warehouse.sql("CREATE SCHEMA main.sales", "CREATE TABLE main.sales.taken (theirs INT)")
    error = {
        "class": "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER",
        "sqlstate": "KD001",
        "message": "A bad footer.",
    }
    warehouse.alter("hive_metastore.sales.unreadable", read_error=error)
    trial.ctl("enqueue", "sales", "--wait", code=1)
    trial.expect(
        state={"sales.good": "done", "sales.taken": "failed", "sales.unreadable": "failed"},
        error_code={"sales.taken": "TARGET_EXISTS"},
    )
    warehouse.alter("hive_metastore.sales.unreadable", read_error=None)
    trial.ctl("retry", "sales.unreadable", "--wait")
    trial.expect(state={"sales.unreadable": "done"})


@Scenario()
def awkward_copies(trial):
    warehouse = trial.warehouse
    # As on Spark, DESCRIBE cuts a struct this wide short.
    fields = ", ".join(f"f{number}: INT" for number in range(30))
    warehouse.seed(
        {"name": "sales.wide", "columns": f"s STRUCT<{fields}>, t TIMESTAMP", "format": "json"},
        {"name": "sales.serde", "format": "hive", "properties": {"upgraded_to": "main.old.gone"}},
    )
    warehouse.sql("CREATE DATABASE vacant")
    warehouse.fail("binaryFile", "[INSUFFICIENT_PERMISSIONS] No ANY FILE. SQLSTATE: 42501")
    trial.configure(migrate={"max_table_size": "1TB"})
    trial.ctl("enqueue", "sales", "vacant", "--wait")
    trial.expect(state={"sales.wide": "done", "sales.serde": "done"})


@Scenario()
def copy_that_differs(trial):
    trial.warehouse.seed("sales.orders")
    spoil_checksums(trial.warehouse)
    trial.ctl("enqueue", "sales", "--wait", code=1)
    trial.expect(error_code={"sales.orders": "VERIFY_MISMATCH"})
