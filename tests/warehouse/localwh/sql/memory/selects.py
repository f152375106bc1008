"""Parses a query, and reads from a SELECT what does not depend on its tables."""

import functools

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, TokenError

from .. import errors
from .scalars import Node

_TOTAL = "COUNT(*) OVER ()"
_PLAIN_CLAUSES = {"expressions", "from_", "where", "group", "limit", "distinct", "order", "hint"}


@functools.lru_cache(maxsize=1024)
def parse_query(template: str) -> Node:
    """Tables are placeholders, so one parse serves the same query on every table."""
    try:
        return sqlglot.parse_one(template, read="databricks")
    except (ParseError, TokenError) as failure:
        details = getattr(failure, "errors", None)
        raise errors.syntax(details[0]["highlight"] if details else "") from None


def _own_parts(*nodes: Node) -> list[Node]:
    return [p for node in nodes for p in node.walk(prune=lambda n: isinstance(n, exp.Subquery))]


def columns_in(*nodes: Node) -> set[str]:
    columns = (part for part in _own_parts(*nodes) if isinstance(part, exp.Column))
    return {column.parts[0].name.lower() for column in columns}


class Facts:
    """What one SELECT's text says, worked out once."""

    def __init__(self, node: Node) -> None:
        own = [*node.expressions, *filter(None, [node.args.get("where")])]
        parts = _own_parts(*own)
        columns = [part for part in parts if isinstance(part, exp.Column) and not part.is_star]
        local = {e.name.lower() for p in parts if isinstance(p, exp.Lambda) for e in p.expressions}
        paths = {tuple(part.name.lower() for part in column.parts) for column in columns}
        self.paths = [path for path in paths if path[0] not in local]
        self.lists_files = any(path[0] == "_metadata" for path in paths)
        self.groups = node.args["group"].expressions if node.args.get("group") else []
        self.totals = [part for part in parts if part.key == "window" and part.sql() == _TOTAL]
        self.typeofs = [part for part in parts if isinstance(part, exp.Typeof)]
        self.calls = [
            part
            for part in parts
            if isinstance(part, exp.AggFunc)
            and not isinstance(part.parent, exp.Window | exp.Typeof)
        ]
        self.aggregates = bool(
            self.calls or self.groups or any(t.find(exp.AggFunc) for t in self.typeofs)
        )
        self.plain = all(key in _PLAIN_CLAUSES for key, value in node.args.items() if value)
        nested = [
            part for part in parts if isinstance(part, exp.Window | exp.Subquery | exp.Exists)
        ]
        checks = [part for part in nested if isinstance(part.parent, exp.Is)]
        hard = len(nested) > len(checks) + len(self.totals)
        self.plain = self.plain and not (hard and node.args.get("from_"))
        self.names = [_output_name(e) for e in node.expressions]
        self.text = [e.unalias().sql() for e in node.expressions]


def _output_name(node: Node) -> str:
    named = isinstance(node, exp.Alias | exp.Column) or (isinstance(node, exp.Cast) and node.name)
    return str(node.output_name if named else node.sql("databricks", normalize_functions="lower"))


def carried_column(node: Node) -> str | None:
    """The column whose values this passes on, cast or not."""
    while isinstance(node, exp.Alias | exp.Cast | exp.Paren):
        node = node.this
    return str(node.name).lower() if isinstance(node, exp.Column) else None
