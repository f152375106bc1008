"""The objects and people of a run, and what the warehouse holds of them at one moment."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from localwh.engine import Engine, Json, Session, SqlError

from .rows import DAMAGE, Shares, partition_of, values

HIVE = "hive_metastore."
DATABASE = "sales"
CONTAINERS = {"main": "CATALOG", f"main.{DATABASE}": "SCHEMA"}  # of the targets
STAFF = "staff"  # has USAGE on the database
ADMIN = "boss"  # not Hoist's principal
OWNER = "lead"
GROUPS = {"ann": ["analysts"], "bob": ["analysts"], "etl": [], "eve": [], OWNER: []}
PRIVILEGES = ("SELECT", "MODIFY")

# What follows CREATE for each kind. A view has no rows of its own, so its text stands for one.
KINDS = {
    "delta": "TABLE {name} (id INT, s STRING) USING delta",
    "parquet": "TABLE {name} (id INT, s STRING) USING parquet",
    "partitioned": "TABLE {name} (id INT, s STRING) USING parquet PARTITIONED BY (s)",
    "partitioned_delta": "TABLE {name} (id INT, s STRING) USING delta PARTITIONED BY (s)",
    "external_partitioned": "TABLE {name} (id INT, s STRING) USING parquet PARTITIONED BY (s)"
    " LOCATION 's3://lake/{row}'",
    "mounted_partitioned": "TABLE {name} (id INT, s STRING) USING parquet PARTITIONED BY (s)"
    " LOCATION 'dbfs:/lake/{row}'",
    "external": "TABLE {name} (id INT, s STRING) USING parquet LOCATION 's3://lake/{row}'",
    "external_delta": "TABLE {name} (id INT, s STRING) USING delta LOCATION 's3://lake/{row}'",
    "view": "VIEW {name} AS SELECT id, 'row {row}' AS s FROM {base}",
}
# An object reads only those before it. At first TOP_VIEW reads VIEW, and the others BASE.
OBJECTS = tuple(f"{DATABASE}.{name}" for name in ("a", "b", "f()", "v", "w"))
BASE, OTHER_TABLE, FUNCTION, VIEW, TOP_VIEW = OBJECTS

Grant = tuple[str, str]  # principal and action, with OWN and DENIED_* among the actions
Right = tuple[str, str]  # user and privilege


def target_of(source: str) -> str:
    return f"main.{source}"


def source_of(name: str) -> str:
    return name.removeprefix("main.").removeprefix(HIVE)


def is_function(name: str) -> bool:
    return name.endswith("()")


def as_in_hive(privilege: str) -> str:
    return "SELECT" if privilege == "EXECUTE" else privilege


def is_denial(grant: Grant) -> bool:
    return grant[1].startswith("DENIED_")


def rights(grants: Iterable[Grant]) -> set[Right]:
    """Everyone may use the database and the schema, and an owner passes every denial."""
    held, found = set(grants), set()
    for (user, groups), privilege in itertools.product(GROUPS.items(), PRIVILEGES):
        actions = {action for who, action in held if who in (user, "users", *groups)}
        if "OWN" in actions or (privilege in actions and f"DENIED_{privilege}" not in actions):
            found.add((user, privilege))
    return found


@dataclass(frozen=True)
class Thing:
    """A table, a view or a function, or the lack of one."""

    type: str | None = None  # MANAGED, EXTERNAL, VIEW or FUNCTION
    rows: frozenset[int] = frozenset()
    grants: frozenset[Grant] = frozenset()
    inherited: frozenset[Grant] = frozenset()
    comment: str = ""
    reads: str | None = None  # of a view or a function
    is_damaged: bool = False  # one of its rows has a wrong value

    @property
    def kind(self) -> str | None:
        return "TABLE" if self.type in ("MANAGED", "EXTERNAL") else self.type


State = dict[str, Thing]  # of every source and target, and of CONTAINERS


def chain(state: State, name: str) -> list[str]:
    """The object, what it reads, what that reads, and so on."""
    below = state[name].reads
    return [name, *(chain(state, below) if below else ())]


class Estate:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.numbers = itertools.count(1)  # of rows
        self.renamed: set[int] = set()  # rows that no INSERT can spell
        self._shares = Shares()
        engine.set_switches({"uc_admins_pass": True})
        engine.set_principal(ADMIN, admin=True)
        self.sql(f"CREATE DATABASE {DATABASE}")
        self.sql(f"CREATE SCHEMA {target_of(DATABASE)}")
        self.sql(f"GRANT SELECT ON DATABASE {DATABASE} TO ann")
        self.sql(f"GRANT USAGE ON DATABASE {DATABASE} TO {STAFF}")
        for user, groups in GROUPS.items():
            engine.set_principal(user, groups=[*groups, STAFF])

    def sql(self, statement: str, principal: str = ADMIN, schema: str | None = None) -> bool:
        """False if the warehouse refuses it."""
        try:
            self.engine.execute(statement, Session(principal, "hive_metastore", schema))
        except SqlError as refusal:
            assert refusal.error_class != "PARSE_SYNTAX_ERROR", statement
            return False
        return True

    def insert(self, name: str, principal: str = ADMIN) -> None:
        row, before = next(self.numbers), self._describe(name)
        if before and self.sql(f"INSERT INTO {name} VALUES {values([row])}", principal):
            token = self._describe(name)["token"]
            self._shares.inserted(source_of(name), row, token, token - before["token"])

    def rename_partition(self, name: str, row: int, partition: str) -> None:
        """That of a row which is alone in it."""
        change = f"PARTITION (s = {partition_of(row)}) RENAME TO PARTITION (s = {partition})"
        self._give_value(name, partition, change, self._shares.of(source_of(name), row))

    def share_folder(self, name: str, row: int, partition: str) -> None:
        """A new partition lies where a row is alone in its own."""
        look = f"DESCRIBE TABLE EXTENDED {name} PARTITION (s = {partition_of(row)})"
        facts = self.engine.execute(look, Session(ADMIN, "hive_metastore")).rows
        folder = next(each[1] for each in facts if each[0] == "Location")
        change = f"ADD PARTITION (s = {partition}) LOCATION '{folder}'"
        self._give_value(name, partition, change, 0)

    def _give_value(self, name: str, partition: str, change: str, lost_share: int) -> None:
        """With another partition's value, a row is another row."""
        new = next(each for each in self.numbers if partition_of(each) == partition)
        before = self._describe(name)["token"]
        if self.sql(f"ALTER TABLE {name} {change}"):
            share = self._describe(name)["token"] - before + lost_share
            self._shares.add(source_of(name), new, share)
            self.renamed.add(new)

    def damage(self, target: str) -> None:
        self.engine.alter(target, {"token": self._describe(target)["token"] + DAMAGE})

    def is_partitioned(self, name: str) -> bool:
        return bool(self._describe(name).get("partitioned_by"))

    def is_delta(self, name: str) -> bool:
        return self._describe(name).get("format") == "delta"

    def look(self) -> State:
        grants: dict[str, set[Grant]] = defaultdict(set)
        for each in self.engine.grants():
            grant = each["principal"], as_in_hive(each["action"])
            grants[each["object"].removeprefix(HIVE)].add(grant)
        inherited = frozenset(grant for grant in grants[DATABASE] if grant[1] != "OWN")
        tables = {each["name"].removeprefix(HIVE): each for each in self.engine.tables()}
        state = {name: Thing(grants=frozenset(grants[name])) for name in CONTAINERS}
        for name in (*OBJECTS, *map(target_of, OBJECTS)):
            table = tables.get(name, {})
            if is_function(name) and grants[name]:  # It has an owner if it exists.
                table = {"type": "FUNCTION", "view_text": self._body(name)}
            text = table.get("view_text", "")
            rows, is_damaged = frozenset(map(int, re.findall(r"'row (\d+)'", text))), False
            if table and not text:
                rows, is_damaged = self._shares.read(source_of(name), table["token"], table["rows"])
            state[name] = Thing(
                type=table.get("type"),
                rows=rows,
                grants=frozenset(grants[name]),
                inherited=inherited if name in OBJECTS else frozenset(),
                comment=table.get("comment") or "",
                reads=_read_by(text),
                is_damaged=is_damaged,
            )
        return state

    def _describe(self, name: str) -> Json:
        return next(iter(self.engine.tables(HIVE + name if name in OBJECTS else name)), {})

    def _body(self, function: str) -> str:
        look = f"DESCRIBE FUNCTION EXTENDED {function.removesuffix('()')}"
        return str(self.engine.execute(look, Session(ADMIN, "hive_metastore")).rows[-1][0])


def _read_by(text: str) -> str | None:
    if short := re.search(r"FROM (\w+) WHERE", text):
        return f"{DATABASE}.{short[1]}"
    found = re.search(rf"(main\.)?\b{DATABASE}\.\w+(\(\))?", text.replace("`", ""))
    return found[0] if found else None
