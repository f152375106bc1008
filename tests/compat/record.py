"""Records a store with work in every state, its warehouse, and the public names."""

import contextlib
import json
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Hoist, RunningWarehouse, Warehouse, wait_until
from harness.estate import COPY

FOLDER = Path(__file__).parent
SETTINGS = {"concurrency": 2, "max_table_size": "1GB"}
SOURCES = ("done", "cut", "held", "adopted", "taken", "run_1", "run_2", "queued", "assessed")
VIEWS = ("databases", "tables", "events", "service")


def seed(warehouse: Warehouse) -> None:
    warehouse.seed(*(f"sales.{name}" for name in SOURCES))
    warehouse.seed(
        {"name": "sales.large", "bytes": 2 * 10**9},
        {"name": "sales.manual", "location": "dbfs:/databricks-datasets/sample"},
        {"name": "sales.skipped", "properties": {"databricks.labs.ucx.skip": "true"}},
    )
    warehouse.sql(
        "CREATE VIEW sales.waiting AS SELECT * FROM sales.assessed",
        "GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO staff",
        "CREATE SCHEMA main.sales",
        "CREATE TABLE main.sales.taken (theirs INT)",
        "CREATE TABLE main.sales.by_hand AS SELECT * FROM sales.adopted",
    )


def work(hoist: Hoist) -> None:
    """Ends with the daemon running, and two copies held at their start."""
    hoist.start(migrate=SETTINGS).ctl("assess", "sales")
    hoist.ctl("adopt", "sales.adopted", "main.sales.by_hand")
    first = ("done", "cut", "held", "taken", "large", "manual", "waiting")
    hoist.ctl("enqueue", *(f"sales.{name}" for name in first), "--wait", code=1)
    hoist.ctl("cutover", "sales.cut", "--yes", "--wait")
    hoist.ctl("cutover", "sales.held", "--hold", "--yes", "--wait")
    hold = hoist.warehouse.hold(COPY)
    hoist.ctl("enqueue", "sales.run_?")
    hold.wait(2)
    hoist.ctl("pause")
    hoist.ctl("set", "concurrency", 3)
    hoist.ctl("enqueue", "sales.queued")
    wait_until(lambda: hoist.table("sales.queued")["state"] == "queued")


def fields(value: Any, path: str) -> Iterator[str]:
    """Each path to a value. What lies below these keys is the warehouse's, or Hoist's own notes."""
    if isinstance(value, dict) and not path.endswith((".facts", ".notes", ".proof", ".options")):
        for key, member in value.items():
            yield f"{path}.{key}"
            yield from fields(member, f"{path}.{key}")
    elif isinstance(value, list):
        for member in value:
            yield from fields(member, f"{path}[]")


def public_names(hoist: Hoist) -> set[str]:
    """For a daemon in the state that `work` leaves."""
    names = set()
    for command in hoist.json("help")["commands"]:
        options = re.findall(
            r"^  (--[a-z-]+)", hoist.ctl("help", *command["name"].split()).out, re.M
        )
        names |= {f"hoistctl {command['name']} {option}".strip() for option in ["", *options]}
    names |= {f"hoistd {each}" for each in re.findall(r"--[a-z-]+", hoist.hoistd("--help").out)}
    for line in (
        "status sales",
        "show sales.taken",
        "errors",
        "report",
        "plan sales.large sales.assessed --sql --grants",
        "enqueue sales.done --wait",
        "revert sales.done --dry-run",
        "mapping show",
        "mapping check",
        "status nothing",
    ):
        names |= set(fields(hoist.json(*line.split(), code=None), f"--json {line}: "))
    for view in VIEWS:
        names |= {f"{view}.{row['name']}" for row in hoist.query(f"PRAGMA table_info({view})")}
    return names


def dump(store: Path) -> str:
    with contextlib.closing(sqlite3.connect(store)) as db:
        marks = [
            f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("application_id", "user_version")
        ]
        return "\n".join([*marks, *db.iterdump(), ""])


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        RunningWarehouse("memory", Path(scratch) / "warehouse") as warehouse,
        contextlib.closing(Hoist(warehouse, Path(scratch) / "hoist")) as hoist,
    ):
        folder = FOLDER / hoist.ctl("--version").out.split()[-1]
        if folder.exists():
            raise SystemExit(f"{folder} is recorded already: raise VERSION in the Makefile.")
        seed(warehouse)
        work(hoist)
        folder.mkdir()
        (folder / "names.txt").write_text("\n".join(sorted(public_names(hoist))) + "\n")
        hoist.kill()
        written = [each.text for each in warehouse.writes() if each.wrote]
        ids = {name: table["id"] for name, table in warehouse.tables("main.").items()}
        changes = json.dumps({"statements": written, "ids": ids}, indent=1)
        (folder / "warehouse.json").write_text(changes + "\n")
        (folder / "store.sql").write_text(dump(hoist.store).replace(scratch, "/var/lib"))


if __name__ == "__main__":
    main()
