"""A parsed statement."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ..engine import Json
from .errors import Name
from .lexer import Token

HIVE = "hive_metastore"
ANY_FILE: Name = (HIVE, "<any file>", "", "")

_DEFINITIONS = ("CREATE VIEW", "ALTER VIEW", "CREATE LIKE", "CREATE FUNCTION", "DESCRIBE QUERY")
_READ_ONLY = ("SELECT", "SHOW", "DESCRIBE", "EXPLAIN", "USE", "SET", "RESET", "REFRESH")


@dataclass(slots=True)
class Ref:
    """A name in the statement's text."""

    name: Name  # in full; (format,) for a path
    start: int = 0
    end: int = 0
    spelled: int = 3  # how many parts were written
    path: str | None = None  # format.`path`
    version: int | None = None
    version_end: int = 0  # where VERSION AS OF ends


class Field(NamedTuple):
    name: str
    type: str = ""  # as DESCRIBE prints it; empty where the statement gives none
    comment: str | None = None
    default: str | None = None


@dataclass(slots=True)
class Definition:
    """The clauses of a CREATE, or what an ALTER sets."""

    columns: list[Field] = field(default_factory=list)
    format: str | None = None  # `hive` for a SerDe table
    stored_as: str = "textfile"
    serde: str | None = None
    partitioned_by: list[str] = field(default_factory=list)
    bucketed_by: list[str] = field(default_factory=list)
    buckets: int = 0
    comment: str | None = None
    properties: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    location: str | None = None
    end: int = 0  # where one more clause could be put in the text


@dataclass(slots=True)
class Function:
    parameters: list[Field] = field(default_factory=list)
    returns: str = ""
    columns: list[Field] = field(default_factory=list)  # of a table function
    comment: str | None = None
    deterministic: bool = True
    body: str = ""
    jar_class: str | None = None
    created: float = 0
    settings: dict[str, str] = field(default_factory=dict)
    spark_sql: str = ""  # what follows its name, as Spark spells that
    spark_homes: list[str] = field(default_factory=list)

    def signature(self) -> tuple[bool, list[tuple[str, str]]]:
        return bool(self.columns), [(p.name.lower(), p.type) for p in self.parameters]


@dataclass(slots=True)
class Command:
    sql: str
    tokens: list[Token]
    scope: Name  # the current catalog and schema
    principal: str
    job: Json | None = None
    verb: str = "OTHER"
    target: Ref | None = None
    other: Ref | None = None  # a source to LIKE, CLONE or SYNC from, or a new name
    reads: list[Ref] = field(default_factory=list)
    calls: list[Ref] = field(default_factory=list)  # of functions that exist
    function: Function | None = None
    query: int | None = None  # the token at which a query starts
    flags: set[str] = field(default_factory=set)  # such as OR REPLACE, IF EXISTS, VIEW
    definition: Definition = field(default_factory=Definition)
    words: list[str] = field(default_factory=list)  # privileges, property keys, a pattern
    partition: str = ""  # an INSERT's, as y=2020/m=01, if it gives every column a value
    predicate: str = ""  # of REPLACE WHERE
    grantee: str = ""
    limit: int | None = None
    understood: bool = True  # False: the rest of it is for Spark to parse

    @property
    def name(self) -> Name:
        return self.target.name if self.target else ()

    @property
    def other_name(self) -> Name:
        return self.other.name if self.other else ()

    @property
    def kind(self) -> str:
        first = self.tokens[0].key if self.verb != "SELECT" else "SELECT"
        return "DESCRIBE" if first == "DESC" else first

    @property
    def writes(self) -> bool:
        return self.kind not in _READ_ONLY and "DRY RUN" not in self.flags

    @property
    def reads_files(self) -> bool:
        """Judged from the text: whether it opens the files of the tables that it reads."""
        if self.verb in _DEFINITIONS:
            return False
        return not any(a.key == "LIMIT" and b.text == "0" for a, b in pairwise(self.tokens))

    @property
    def lists_files(self) -> bool:
        return any(token.text.lower() == "_metadata" for token in self.tokens)

    @property
    def query_text(self) -> str:
        return self.sql[self.tokens[self.query or 0].start : self.tokens[-1].end]

    def refs(self) -> list[Ref]:
        return [ref for ref in (self.target, self.other, *self.reads) if ref]
