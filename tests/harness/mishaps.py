"""What tests have the warehouse say in place of the truth."""

from __future__ import annotations

from .warehouse import Row, Trigger, Warehouse

DENIED = "[PERMISSION_DENIED] No. SQLSTATE: 42501"
BROKEN = {"class": "FAILED_READ_FILE.NO_HINT", "sqlstate": "KD001", "message": "A bad footer."}


def spoil_checksums(warehouse: Warehouse, target_rows: int = 10, pattern: str = "") -> Trigger:
    """Each comparison of a table that was seeded as usual, with 10 rows, finds other sums."""
    count = str(target_rows)
    sums: list[Row] = [["source", "10", "1", "10", "10"], ["target", count, "2", count, count]]
    return warehouse.answer(f"SELECT 'source'{pattern}", list("abcde"), sums)


def pretend_view_text(warehouse: Warehouse, view: str, text: str) -> Trigger:
    """Describes a Hive view with a text that the warehouse could not have made."""
    described = warehouse.sql(f"DESCRIBE TABLE EXTENDED {view}")
    rows = [[key, text if key == "View Text" else value, note] for key, value, note in described]
    database, name = view.split(".")
    pattern = f"DESCRIBE TABLE EXTENDED `hive_metastore`.`{database}`.`{name}`"
    return warehouse.answer(pattern, list("abc"), rows)
