"""A small estate to cut over, the commands that do it, and what the warehouse shows of it."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .hoist import Hoist
from .warehouse import Json, Warehouse

GO = ("--yes", "--wait")
SOURCE, TARGET = "hive_metastore.sales.orders", "main.sales.orders"  # on `memory`
ANN, BOB = "ann@example.com", "bob@example.com"
ETL = "etl@example.com"
OWNER = "lead@example.com"
PHASES = [
    "check",
    "prepare",
    "lock",
    "copy",
    "repoint_writes",
    "repoint_reads",
    "deprecate",
    "prove",
    "commit",
]
SCHEDULE = {"quartz_cron_expression": "0 0 3 * * ?", "timezone_id": "UTC"}


def seed_orders(warehouse: Warehouse, **spec: Any) -> str:
    """A table that ETL writes and that analysts read by a grant on its database."""
    db = warehouse.db
    warehouse.seed(f"{db}.orders", **{"owner": OWNER, "comment": "It's all orders"} | spec)
    warehouse.sql(
        f"GRANT USAGE ON DATABASE {db} TO `{ETL}`",
        f"GRANT USAGE ON DATABASE {db} TO `{OWNER}`",
        f"GRANT USAGE, SELECT ON DATABASE {db} TO `{ANN}`",
        f"GRANT SELECT, MODIFY ON TABLE {db}.orders TO `{ETL}`",
    )
    return f"{db}.orders"


def add_writer(warehouse: Warehouse, table: str, **more: Any) -> int:
    """It has a schedule, but runs only when a test starts it or gives it `every`."""
    usual: dict[str, Any] = {
        "parameters": {"table": table, "mode": "append"},
        "run_as": ETL,
        "settings": {"schedule": SCHEDULE | {"pause_status": "UNPAUSED"}},
    }
    return warehouse.add_job("load", "INSERT INTO $table VALUES (1000 + $n, 'x')", **usual | more)


def add_reader(warehouse: Warehouse, table: str) -> int:
    arguments = {"python_file": "/r.py", "parameters": [f"--from={table}", "-v"]}
    query = {"notebook_path": "/r", "base_parameters": {"sql": f"SELECT * FROM {table} -- all"}}
    tasks = [
        {"task_key": "export", "spark_python_task": arguments},
        {"task_key": "report", "notebook_task": query},
    ]
    return warehouse.add_job("report", settings={"tasks": tasks}, run_as=ANN)


def jobs_for(warehouse: Warehouse) -> tuple[int, int, tuple[object, ...]]:
    """A writer and a reader of sales.orders, and the options that name them."""
    writer, reader = add_writer(warehouse, "sales.orders"), add_reader(warehouse, "sales.orders")
    return writer, reader, ("--writer-job", writer, "--reader-job", reader)


def pause_status(warehouse: Warehouse, job: int) -> str:
    return str(warehouse.job(job)["schedule"]["pause_status"])


def migrate(hoist: Hoist, selector: str = "sales", **cutover: object) -> None:
    """Starts the daemon, with those settings under [cutover]."""
    hoist.start(cutover=cutover).ctl("enqueue", selector, "--wait")


def cut_over(hoist: Hoist, selector: str = "sales", **cutover: object) -> None:
    """Migrates first. The sources may be purged at once, unless `retention` is given."""
    migrate(hoist, selector, **{"retention": "0", **cutover})
    hoist.ctl("cutover", selector, *GO)


def causes(report: Json) -> set[str]:
    """Why a cutover was undone."""
    return {row["detail"]["cause"]["code"] for row in report["objects"]}


def hive_side(warehouse: Warehouse) -> dict[str, Any]:
    """All that an undo must bring back."""
    prefix = f"hive_metastore.{warehouse.db}"
    tables = warehouse.tables(prefix + ".")
    return {
        "grants": warehouse.grants(prefix),
        "tables": {
            name: (table["comment"] or None, table["owner"], table["properties"])
            for name, table in tables.items()
        },
        "jobs": warehouse.jobs(),
    }


def write_hook(directory: Path, body: str = "") -> Path:
    """It logs its phase to hook.log and its input to hook.input, and then runs `body`."""
    hook = directory / "hook"
    hook.write_text(
        f'#!/bin/sh\ncd "{directory}"\necho "$1" >>hook.log\ncat >hook.input\n{body}\nexit 0\n'
    )
    hook.chmod(0o755)
    return hook
