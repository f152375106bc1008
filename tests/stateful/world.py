"""What others do to the warehouse. An act that cannot be done as things stand does nothing."""

from __future__ import annotations

from collections.abc import Callable

from .estate import (
    BASE,
    CONTAINERS,
    DATABASE,
    HIVE,
    KINDS,
    OBJECTS,
    OWNER,
    TOP_VIEW,
    VIEW,
    Estate,
    is_function,
    source_of,
    target_of,
)
from .rows import PARTITIONS, partition_of, values

FUNCTION_TEXT = (
    "FUNCTION {name} RETURNS INT RETURN (SELECT max(id) FROM {base} WHERE s > 'row {row}')"
)
CALLER_TEXT = "VIEW {name} AS SELECT {base} AS id, 'row {row}' AS s"
ACTS: dict[str, Callable[..., None]] = {}


def act(function: Callable[..., None]) -> Callable[..., None]:
    ACTS[function.__name__] = function
    return function


def _define(name: str, kind: str, row: int, reads: str | None = None) -> str:
    usual = VIEW if source_of(name) == TOP_VIEW else BASE
    reads = reads or (usual if name in OBJECTS else target_of(usual))
    base = HIVE + reads if reads in OBJECTS and name not in OBJECTS else reads
    text = KINDS.get(kind, FUNCTION_TEXT)
    if kind == "view" and is_function(reads):
        text = CALLER_TEXT
    return text.format(name=name, row=row, base="range(1)" if source_of(name) == BASE else base)


def _securable(name: str) -> str:
    kinds = CONTAINERS | {DATABASE: "DATABASE"}
    kind = "FUNCTION" if is_function(name) else kinds.get(name, "TABLE")
    return f"{kind} {name.removesuffix('()')}"


def _on(privileges: str, name: str) -> str:
    if is_function(name) and name not in OBJECTS:
        privileges = privileges.replace("SELECT", "EXECUTE")
    return f"{privileges.replace('_', ' ')} ON {_securable(name)}"


@act
def drop(estate: Estate, name: str) -> None:
    if kind := estate.look()[name].kind:
        estate.sql(f"DROP {kind} {name.removesuffix('()')}")


@act
def create(estate: Estate, name: str, kind: str, owner: str = OWNER) -> None:
    """A new object with rows of its own, in place of whatever has the name."""
    drop(estate, name)
    estate.engine.clock.advance(1)  # The metastore dates objects to the second.
    if not estate.sql(f"CREATE {_define(name, kind, next(estate.numbers))}"):
        return
    if kind not in ("view", "function"):
        estate.insert(name)
        estate.insert(name)
    if name in OBJECTS:
        own(estate, name, owner)


@act
def copy(estate: Estate, source: str, how: str = "repointed") -> None:
    """Migrates it by hand, for `adopt`. A definition that is copied `as_is` still reads Hive."""
    thing, target = estate.look()[source], target_of(source)
    if thing.kind:
        drop(estate, target)
    if thing.kind in ("VIEW", "FUNCTION"):
        estate.engine.clock.advance(1)
        reads = thing.reads if how == "as_is" else thing.reads and target_of(thing.reads)
        estate.sql(f"CREATE {_define(target, thing.kind.lower(), min(thing.rows), reads)}")
    elif thing.kind:
        estate.sql(f"CREATE TABLE {target} AS SELECT * FROM {source}")


@act
def insert(estate: Estate, name: str, principal: str) -> None:
    if estate.look()[name].kind == "TABLE":
        estate.insert(name, principal)


@act
def delete(estate: Estate, name: str) -> None:
    """Its oldest row, and those of renamed partitions, unless no other is left."""
    if rest := set(sorted(estate.look()[name].rows)[1:]) - estate.renamed:
        estate.sql(f"INSERT OVERWRITE {name} VALUES {values(rest)}")


@act
def drop_partition(estate: Estate, name: str) -> None:
    """That of its oldest row, unless that is its last."""
    partitions = list(map(partition_of, sorted(estate.look()[name].rows)))
    if not estate.is_partitioned(name) or len(set(partitions)) < 2:
        return
    spec = f"PARTITION (s = {partitions[0]})"
    if estate.is_delta(name):
        estate.sql(f"INSERT OVERWRITE {name} {spec} SELECT id FROM range(0)")
    else:
        estate.sql(f"ALTER TABLE {name} DROP {spec}")


@act
def overwrite_partition(estate: Estate, name: str) -> None:
    """A new row takes the place of the others in its partition."""
    if estate.is_partitioned(name):
        estate.insert(name)
        row = max(estate.look()[name].rows)
        estate.sql(f"INSERT OVERWRITE {name} PARTITION (s = {partition_of(row)}) VALUES ({row})")


def _lone_row_and_free_value(estate: Estate, name: str) -> tuple[int, str] | None:
    """A row that has its partition to itself, and a value that no partition has."""
    if not estate.is_partitioned(name) or estate.is_delta(name):
        return None
    rows = sorted(estate.look()[name].rows)
    taken = list(map(partition_of, rows))
    alone = [row for row in rows if taken.count(partition_of(row)) == 1]
    free = [each for each in map(partition_of, range(PARTITIONS)) if each not in taken]
    return (alone[0], free[0]) if alone and free else None


@act
def rename_partition(estate: Estate, name: str) -> None:
    if found := _lone_row_and_free_value(estate, name):
        estate.rename_partition(name, *found)


@act
def share_partition(estate: Estate, name: str) -> None:
    """A new partition of a source is given another's folder."""
    if name in OBJECTS and (found := _lone_row_and_free_value(estate, name)):
        estate.share_folder(name, *found)


@act
def damage(estate: Estate, target: str) -> None:
    """A value in a partitioned copy goes wrong, and its history does not show it."""
    thing = estate.look()[target]
    is_copy = thing.type == "MANAGED" and estate.is_partitioned(target)
    if is_copy and thing.rows and not thing.is_damaged:
        estate.damage(target)


@act
def redefine(estate: Estate, name: str, reads: str | None = None) -> None:
    """A function may read a table by its short name, which Hoist cannot follow."""
    kind = estate.look()[name].kind
    if kind == "VIEW":
        estate.sql(f"ALTER {_define(name, 'view', next(estate.numbers), reads)}")
    elif kind == "FUNCTION":
        text = _define(name, "function", next(estate.numbers), reads)
        estate.sql(f"CREATE OR REPLACE {text}", schema=DATABASE)


@act
def grant(estate: Estate, name: str, privileges: str, principal: str) -> None:
    estate.sql(f"GRANT {_on(privileges, name)} TO {principal}")


@act
def deny(estate: Estate, name: str, privileges: str, principal: str) -> None:
    estate.sql(f"DENY {_on(privileges, name)} TO {principal}")


@act
def revoke(estate: Estate, name: str, privileges: str, principal: str) -> None:
    estate.sql(f"REVOKE {_on(privileges, name)} FROM {principal}")


@act
def own(estate: Estate, name: str, principal: str) -> None:
    if kind := estate.look()[name].kind:
        estate.sql(f"ALTER {kind} {name.removesuffix('()')} OWNER TO {principal}")


@act
def comment(estate: Estate, name: str) -> None:
    if estate.look()[name].kind == "TABLE":
        estate.sql(f"COMMENT ON TABLE {name} IS 'Note {next(estate.numbers)}.'")
