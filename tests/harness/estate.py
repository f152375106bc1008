"""Looking at tables from the warehouse's side, without Hoist's checksum."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from .hoist import Hoist
from .warehouse import Warehouse

COPY = r"\bAS\s+SELECT\b|\bCLONE\b|\bINSERT\s+OVERWRITE\b"
CTAS = r"CREATE .*\bAS\s+SELECT\b"
LARGE = 50 * 10**9  # Bytes. Such a copy is submitted with no wait, and polled.


def rows_of(warehouse: Warehouse, table: str) -> list[str]:
    return sorted(map(json.dumps, warehouse.sql(f"SELECT * FROM {table}")))


def ids_of(warehouse: Warehouse, table: str) -> list[int]:
    return sorted(int(str(row[0])) for row in warehouse.sql(f"SELECT id FROM {table}"))


def add_row(warehouse: Warehouse, table: str, row_id: int = 0) -> None:
    """To a table with the columns that a seeded one usually has."""
    warehouse.sql(f"INSERT INTO {table} VALUES ({row_id}, 'late')")


def folder(warehouse: Warehouse, location: str) -> Path:
    """Where Spark keeps a dbfs:/ or s3:// location."""
    scheme, _, path = location.partition(":")
    return warehouse.directory / scheme / path.lstrip("/")


def folder_of(warehouse: Warehouse, table: str) -> Path:
    return folder(warehouse, warehouse.table(f"hive_metastore.{table}")["location"])


def put_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def lose_files(warehouse: Warehouse, table: str, below: str = "") -> None:
    shutil.rmtree(folder_of(warehouse, table) / below)


def warnings_of(hoist: Hoist, name: str) -> dict[str, str]:
    return {each["code"]: each["message"] for each in hoist.table(name)["warnings"]}


def outcome_of(hoist: Hoist, name: str) -> tuple[str, str | None]:
    row = hoist.table(name)
    return row["state"], row["error_code"]
