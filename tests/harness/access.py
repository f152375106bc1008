"""What a principal can really do, found by trying it."""

from __future__ import annotations

from .warehouse import SqlFailed, Warehouse

REFUSALS = ("PERMISSION_DENIED", "INSUFFICIENT_PERMISSIONS")


def may(warehouse: Warehouse, principal: str, sql: str) -> bool:
    try:
        warehouse.sql(sql, principal=principal)
    except SqlFailed as failure:
        if failure.error_class not in REFUSALS:
            raise
        return False
    return True


def reads(warehouse: Warehouse, principal: str, table: str) -> bool:
    return may(warehouse, principal, f"SELECT count(*) FROM {table}")


def writes(warehouse: Warehouse, principal: str, table: str) -> bool:
    """Tried with a statement that changes no row and makes no commit."""
    return may(warehouse, principal, f"REPAIR TABLE {table}")


def grants_on(warehouse: Warehouse, name: str) -> set[tuple[str, str]]:
    """(principal, action) of the object itself, its owner aside."""
    rows = warehouse.grants(name)
    return {
        (row["principal"], row["action"])
        for row in rows
        if row["object"] == name and row["action"] != "OWN"
    }
