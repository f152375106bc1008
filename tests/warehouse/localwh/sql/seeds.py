"""What both engines read from a table to seed."""

import functools
from collections.abc import Mapping
from typing import Any

from . import definitions
from .command import Field
from .lexer import Cursor, tokenize


@functools.lru_cache(maxsize=256)
def _parse(columns: str, keys: tuple[str, ...]) -> tuple[Field, ...]:
    fields = Cursor(tokenize(f"({columns})")).listed(definitions.column)
    if not set(keys) <= {field.name for field in fields}:
        raise ValueError(f"partitioned_by names a column that is not in: {columns}")
    return tuple(sorted(fields, key=lambda f: keys.index(f.name) if f.name in keys else -1))


def seed_columns(spec: Mapping[str, Any]) -> tuple[Field, ...]:
    """With the partition columns last."""
    return _parse(spec.get("columns", "id INT, s STRING"), tuple(spec.get("partitioned_by", ())))
