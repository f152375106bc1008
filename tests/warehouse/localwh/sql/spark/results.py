"""Spark's rows and errors, as Databricks would give them."""

import base64
import json
import math
import re
import struct
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors.exceptions.captured import CapturedException
from pyspark.sql import DataFrame, types

from ...engine import Result, Row, SqlError
from ..backend import result_column, timestamp_text
from ..command import Command
from ..registry import Record
from .names import Names

USER_MARK = "principal:"  # Open-source Delta records no user, so userMetadata carries it.
_CLASS = re.compile(r"\[([A-Z][A-Z0-9_.]+)\]")


def _float_text(value: float, single: bool) -> str:
    if not math.isfinite(value):
        return json.dumps(value)
    if single:
        exact = struct.pack("f", value)
        shorter = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next(
            (v for v in shorter if abs(v) < 3.4e38 and struct.pack("f", v) == exact), value
        )
    return repr(value)


def _plain(value: Any, kind: types.DataType) -> Any:
    """Strings in lists and dicts."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(kind, types.StructType):
        return {f.name: _plain(v, f.dataType) for f, v in zip(kind.fields, value, strict=True)}
    if isinstance(kind, types.ArrayType):
        return [_plain(item, kind.elementType) for item in value]
    if isinstance(kind, types.MapType):
        return {_cell(k, kind.keyType): _plain(v, kind.valueType) for k, v in value.items()}
    if isinstance(value, datetime):
        return timestamp_text(value.astimezone(UTC) if kind == types.TimestampType() else value)
    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    if isinstance(value, float):
        return _float_text(value, kind == types.FloatType())
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _cell(value: Any, kind: types.DataType) -> str | None:
    plain = _plain(value, kind)
    if plain is None or isinstance(plain, str):
        return plain
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":"))


def collect(frame: DataFrame) -> Result:
    fields = frame.schema.fields
    if not fields:
        return Result()
    columns = [result_column(field.name, field.dataType.simpleString()) for field in fields]
    rows = [
        [_cell(value, field.dataType) for field, value in zip(fields, row, strict=True)]
        for row in frame.collect()
    ]
    return Result(columns, rows)


def sql_error(failure: CapturedException | Py4JJavaError, names: Names) -> SqlError:
    if isinstance(failure, CapturedException):
        text, sqlstate = str(failure._desc), failure.getSqlState()
        cause = failure._origin.getCause() if failure._origin is not None else None
    else:
        text, sqlstate = failure.java_exception.toString(), None
        cause = failure.java_exception.getCause()
    if cause is not None and (reason := cause.toString().split("\n")[0]) not in text:
        text += f"\nCaused by: {reason}"
    text = re.sub(r"\n\s+at [\w.$/]+\(.*", "", re.sub(r"^[\w.]+Exception: (?=\[)", "", text))
    found, stated = _CLASS.match(text), re.search(r"SQLSTATE: (\w{5})", text)
    sqlstate = sqlstate or (stated[1] if stated else "XX000")
    return SqlError(found[1] if found else "", sqlstate, names.restore(text))


def _restore_details(rows: list[Row], command: Command, record: Record) -> list[Row]:
    """DESCRIBE EXTENDED's rows about the table itself."""
    catalog, database, table = command.name
    own: dict[str | None, str | None] = {"Catalog": catalog, "Database": database, "Table": table}
    own |= {"Owner": record.owner or "root"}
    if record.managed:
        own["Type"] = "MANAGED"
    if record.view:
        own |= dict.fromkeys(("View Text", "View Original Text"), record.view.text)
        own["View Catalog and Namespace"] = record.view.scope_text()
    restored: list[Row] = []
    for key, value, comment in rows:
        if key == "Name":
            restored += [[part, own[part], ""] for part in ("Catalog", "Database", "Table")]
        else:
            restored.append([key, own.get(key, value), comment])
    return restored


def restore(result: Result, command: Command, names: Names) -> Result:
    """Puts back the names, owners and view text in what describes an object."""
    record, rows = names.workspace.registry.get(command.name), result.rows
    if command.verb == "DESCRIBE" and len(result.columns) == 3 and len(command.name) == 3:
        heading = ["# Detailed Table Information", "", ""]
        start = next((at for at, row in enumerate(rows) if row == heading), len(rows))
        rows[start:] = _restore_details(rows[start:], command, record)
    elif command.verb == "DESCRIBE SCHEMA":
        own = {"Catalog Name": command.name[0], "Namespace Name": command.name[1]}
        own["Owner"] = record.owner or "root"
        rows[:] = [[key, own.get(key or "", value)] for key, value in rows]
    elif command.verb == "DESCRIBE HISTORY":
        header = [column.name for column in result.columns]
        user, note = header.index("userName"), header.index("userMetadata")
        for row in rows:
            if (text := row[note] or "").startswith(USER_MARK):
                row[user], row[note] = text.removeprefix(USER_MARK), None
    elif command.verb == "SHOW CREATE TABLE" and record.view and rows:
        head = (rows[0][0] or "").partition("\nAS ")[0]
        rows[0][0] = f"{names.restore(head)}\nAS {record.view.text}\n"
    elif command.verb in ("DESCRIBE DETAIL", "SHOW TABLE EXTENDED", "SHOW CREATE TABLE"):
        rows[:] = [[cell and names.restore(cell) for cell in row] for row in rows]
    return result
