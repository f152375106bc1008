"""Spark has one catalog here, so every other name is spelled as one that Hive takes."""

import hashlib
import re

from .. import errors
from ..backend import SqlWorkspace
from ..command import HIVE, Command
from ..errors import Name
from ..functions import bare
from ..lexer import literal
from ..references import find_qualifiers, splice
from ..refusals import HIVE_NAME
from ..registry import STORAGE_ROOT

_ALIAS = re.compile(r"(?:(`?)spark_catalog\1\.)?(`?)(x_[0-9a-f]{16})\2")
_Edit = tuple[int, int, str]


class Names:
    def __init__(self, workspace: SqlWorkspace) -> None:
        self.workspace = workspace

    def _alias(self, name: Name) -> str:
        alias = "x_" + hashlib.sha256(repr(name).encode()).hexdigest()[:16]
        self.workspace.registry.spark_names[alias] = name
        return alias

    def database(self, name: Name) -> str:
        return (
            name[1] if name[0] == HIVE and HIVE_NAME.fullmatch(name[1]) else self._alias(name[:2])
        )

    def table(self, name: Name) -> str:
        return name[2] if HIVE_NAME.fullmatch(name[2]) else self._alias(name[2:])

    def sql(self, name: Name) -> str:
        parts = (self.database(name), self.table(name)) if name[2:] else (self.database(name),)
        return errors.quoted(parts)

    def routine(self, name: Name, of_table: bool) -> str:
        return self._alias(name) if of_table else self.sql(bare(name))

    def schema_of(self, database: str) -> Name:
        return self.workspace.registry.spark_names.get(database, (HIVE, database))

    def table_of(self, table: str) -> str:
        return self.workspace.registry.spark_names.get(table, (table,))[0]

    def restore(self, text: str) -> str:
        """Spark's words, with the names that the client knows."""

        def original(match: re.Match[str]) -> str:
            name = self.workspace.registry.spark_names.get(match[3], (match[3],))
            return errors.quoted(name) if match[2] else errors.dotted(name)

        return _ALIAS.sub(original, text).replace("spark_catalog", HIVE)

    def translate(self, command: Command, start: int = 0) -> str:
        refs = [r for r in command.refs() if r.path is None and r.spelled and r.name[1:]]
        refs = [ref for ref in refs if ref.start >= start]
        # A bare name in a query may be a temporary view's, and finds its schema by itself.
        bare = {
            r.start for r in command.reads if r.spelled == 1 and self.table(r.name) == r.name[2]
        }
        refs += find_qualifiers(command.tokens, refs, command.scope)
        edits = [(r.start, r.end, self.sql(r.name)) for r in refs if r.start not in bare]
        for call in command.calls:
            of_table = bool(self.workspace.registry.functions[call.name].columns)
            edits.append((call.start, call.end, self.routine(call.name, of_table)))
        edits += self._calls(
            command, {ref.start for ref in (*command.refs(), *refs, *command.calls)}
        )
        edits += self._placement(command)
        return splice(command.sql, edits, start, command.tokens[-1].end)

    def _placement(self, command: Command) -> list[_Edit]:
        definition, end = command.definition, command.definition.end
        if "PLACED" in command.flags and definition.location:
            return [(end, end, f" LOCATION {literal(definition.location)} ")]
        if command.verb != "CREATE SCHEMA" or command.name[0] == HIVE:
            return []
        # Hive wants a folder for each database, and must not make one on DBFS root for these.
        folder = literal(f"{STORAGE_ROOT}/schemas/{self.database(command.name)}")
        for at, token in enumerate(command.tokens):
            if token.key == "MANAGED" and command.tokens[at + 1].key == "LOCATION":
                return [(token.start, command.tokens[at + 2].end, f"LOCATION {folder}")]
        return [(end, end, f" LOCATION {folder}")]

    def _calls(self, command: Command, taken: set[int]) -> list[_Edit]:
        """Functions that know the catalog, the caller or the warehouse's clock."""
        tokens, edits = command.tokens, []
        values = self._values(command) if command.verb == "SELECT" else {}
        for at, token in enumerate(tokens[:-3]):
            after = tokens[at + 1]
            if token.text.lower() == HIVE and after.key == "." and token.start not in taken:
                edits.append((token.start, token.end, "spark_catalog"))
            elif token.key in values and after.key == "(" and tokens[at + 2].key == ")":
                edits.append((token.start, tokens[at + 2].end, values[token.key]))
            elif token.key in ("IS_MEMBER", "IS_ACCOUNT_GROUP_MEMBER") and after.key == "(":
                groups = map(
                    literal, sorted(self.workspace.principals.groups_of(command.principal))
                )
                edits.append(
                    (token.start, after.end, f"array_contains(array({', '.join(groups)}),")
                )
        return edits

    def _values(self, command: Command) -> dict[str, str]:
        values = {
            "CURRENT_CATALOG": literal(command.scope[0]),
            **dict.fromkeys(("CURRENT_SCHEMA", "CURRENT_DATABASE"), literal(command.scope[1])),
            **dict.fromkeys(("CURRENT_USER", "SESSION_USER"), literal(command.principal)),
        }
        if offset := self.workspace.clock.offset:
            later = f"(current_timestamp() + make_dt_interval(0, 0, 0, {offset:.3f}))"
            values |= dict.fromkeys(("CURRENT_TIMESTAMP", "NOW"), later)
        return values
