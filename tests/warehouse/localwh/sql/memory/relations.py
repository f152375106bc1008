"""What a query yields: known rows, or only a count and a token."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ...engine import Result, Row
from .. import errors
from ..backend import result_column, time_text
from ..command import Field, Ref
from ..errors import Name
from .model import ROW_BYTES, Content, Estate, digest

_FILE = (
    Field("file_path", "string"),
    Field("file_name", "string"),
    Field("file_size", "bigint"),
    Field("file_modification_time", "timestamp"),
)
_METADATA = tuple(Field(f"_metadata.{field.name}", field.type) for field in _FILE)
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
        return Content().plus(Content(len(self.rows), len(self.rows) * ROW_BYTES, token))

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


def _files(folders: list[str], size: int, listing: int) -> list[tuple[str, str, int, str]]:
    """One in each folder. The first holds all the bytes."""
    name, modified = f"part-{listing:016x}", time_text(1_700_000_000 + listing % 10**7)
    return [(f"{f}/{name}", name, 0 if at else size, modified) for at, f in enumerate(folders)]


def listing_of(estate: Estate, name: Name) -> Relation:
    """A table's `_metadata`."""
    table = estate.table(name)
    if table.format in (None, "hive"):
        raise errors.unknown_column("_metadata")
    folder = estate.folder(name, table)
    places = [*estate.partitions(name, table).values()] or [table.location or ""]
    places = [table.borrowed[0]] if table.borrowed else places
    files = _files(places, folder.content.bytes, folder.listing) if folder.content.rows else []
    # Only a columnar file's footer tells whether it has rows.
    scans = () if table.format in ("parquet", "delta") else (Scan(name, folder.content.bytes),)
    return Relation(_METADATA, list(files), scans=scans)


def binary_files(estate: Estate, ref: Ref) -> Relation:
    path = (ref.path or "").rstrip("/")
    folder = estate.folders.get(path)
    if folder is None:
        raise errors.error("PATH_NOT_FOUND", "42K03", f"Path does not exist: {path}.")
    files = _files([path], folder.content.bytes, folder.listing) if folder.content.rows else []
    return Relation(_BINARY_FILE, [(file[0], file[3], file[2]) for file in files])
