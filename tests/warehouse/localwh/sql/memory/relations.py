"""What a query yields: known rows, or only a count and a token."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ...engine import Result, Row
from .. import errors
from ..backend import result_column, time_text
from ..command import Field, Ref
from ..errors import Name
from .files import file_values, files_in, partition_of, spec_values, stands_for
from .model import ROW_BYTES, Content, Estate, File, Meta, digest, spec_of
from .scalars import Node, Unknown, moment_text, value_of

_BINARY_FILE = (
    Field("path", "string"),
    Field("modificationTime", "timestamp"),
    Field("length", "bigint"),
)
_SAMPLES = {"string": "a", "boolean": "true", "date": "2024-01-01", "timestamp": time_text(0)}


class Scan(NamedTuple):
    name: Name
    bytes: int


@dataclass(slots=True)
class Relation:
    columns: tuple[Field, ...]
    rows: list[tuple[Any, ...]] | None = None
    content: Content = Content()
    scans: tuple[Scan, ...] = ()  # what reading it through costs
    counted: bool = True  # False: its count is a guess

    def whole(self) -> Content:
        if self.rows is None:
            return self.content
        token = sum(digest(*map(str, row)) for row in self.rows)
        return Content(len(self.rows), len(self.rows) * ROW_BYTES, token)

    def result(self) -> Result:
        if self.rows is not None:
            rows = [[_text(value) for value in row] for row in self.rows]
        elif self.counted and self.content.rows <= 1:
            sample: Row = [_SAMPLES.get(column.type, "1") for column in self.columns]
            rows = [sample] * self.content.rows
        else:
            raise errors.not_understood("the values in a table's rows")
        return Result([result_column(column.name, column.type) for column in self.columns], rows)


def _text(value: Any) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)


class Listing:
    """The files that a table's name leads to."""

    def __init__(self, estate: Estate, ref: Ref, now: float) -> None:
        self.table = table = estate.table(ref.name)
        self.meta, content = estate.at(ref.name, ref.version, now)
        self.files = files_in(self.meta, content, estate.stamp(ref.name, content))
        if self.files and table.partitions:
            # A partition that was added by hand has a file, if only an empty one.
            added = [partition_of(self.meta, spec_values(spec)) for spec in table.partitions]
            filled = {file.partition for file in self.files}
            self.files += tuple(
                File(each, "empty", 0, 0, 0, 0) for each in added if each not in filled
            )

    def values(self, file: File) -> dict[str, Any]:
        table, spec = self.table, spec_of(file.partition)
        folder = (table.partitions or {}).get(spec) or f"{table.location}/{spec}".rstrip("/")
        return file_values(file, table.borrowed[0] if table.borrowed else folder)


def binary_files(estate: Estate, ref: Ref) -> tuple[Relation, int]:
    """With how many real files it stands for."""
    path = (ref.path or "").rstrip("/")
    folder = estate.folders.get(path)
    if folder is None:
        raise errors.error("PATH_NOT_FOUND", "42K03", f"Path does not exist: {path}.")
    files = files_in(Meta(), folder.content, folder.listing)
    rows = [
        (
            "/".join(filter(None, (path, spec_of(f.partition), f.name))),
            moment_text(f.modified),
            f.bytes,
        )
        for f in files
    ]
    return Relation(_BINARY_FILE, list(rows)), stands_for(files)


def range_of(call: Node) -> Relation:
    bounds = [value_of(argument, {}) for argument in call.iter_expressions()]
    if call.key not in ("generateseries", "anonymous") or call.name.lower() not in ("", "range"):
        raise Unknown
    count = len(range(*bounds[:3]))
    content = Content(count, count * ROW_BYTES, digest(*bounds[:3]) if count else 0)
    return Relation((Field("id", "bigint"),), None, content)


def aliased(relation: Relation, node: Node) -> Relation:
    if names := node.alias_column_names:
        pairs = zip(relation.columns, names, strict=False)
        relation.columns = tuple(column._replace(name=name) for column, name in pairs)
    return relation


def merged(columns: tuple[Field, ...], inputs: list[Relation], text: str | None) -> Relation:
    largest = max((relation.whole() for relation in inputs), default=Content(1, ROW_BYTES))
    content = largest._replace(
        files=(), token=digest(text, *(relation.whole().token for relation in inputs))
    )
    return Relation(columns, None, content, tuple(s for relation in inputs for s in relation.scans))


def trimmed(relation: Relation, node: Node) -> Relation:
    """DISTINCT, LIMIT, and an ORDER BY of one column that has no NULL."""
    limit = node.args.get("limit")
    count = value_of(limit.expression, {}) if limit else None
    if relation.rows is not None:
        rows = list(dict.fromkeys(relation.rows)) if node.args.get("distinct") else relation.rows
        order = node.args["order"].expressions[0] if node.args.get("order") else None
        names = [column.name for column in relation.columns]
        if order and order.this.name in names:
            at = names.index(order.this.name)
            rows = sorted(rows, key=lambda row: row[at], reverse=bool(order.args.get("desc")))
        return Relation(relation.columns, rows[:count])
    if count == 0:
        return Relation(relation.columns, [])
    content = relation.content
    if count is not None and count < content.rows:
        return Relation(relation.columns, None, Content(count, count * ROW_BYTES, content.token))
    counted = relation.counted and not (node.args.get("distinct") and content.rows > 1)
    return Relation(relation.columns, None, content, relation.scans, counted)
