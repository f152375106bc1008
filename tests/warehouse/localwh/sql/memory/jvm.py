"""A stand-in for the part of Spark's JVM through which a cluster makes a managed table external."""

from types import SimpleNamespace
from typing import Any

from ..command import HIVE
from ..errors import Name
from ..lexer import Cursor, tokenize
from .model import Estate

_DEFAULT = "copy$default$"


def _java(**results: Any) -> Any:
    """An object whose methods give these."""
    return SimpleNamespace(**{name: lambda r=result: r for name, result in results.items()})


def _parse_identifier(text: str) -> Name:
    *_, database, table = Cursor(tokenize(text)).parts()
    return HIVE, database.lower(), table.lower()


def _catalog_table(name: Name, kind: Any, storage: object, schema: object) -> Any:
    """A Scala case class, with the first few of its fields."""
    fields = (name, kind, storage, schema)
    defaults = {f"{_DEFAULT}{at}": value for at, value in enumerate(fields, 1)}
    methods = [_java(getName=method) for method in (*defaults, "identifier", "tableType", "copy")]
    entry = _java(identifier=name, tableType=kind, getClass=_java(getMethods=methods), **defaults)
    entry.copy = _catalog_table
    return entry


class _SessionCatalog:
    def __init__(self, estate: Estate) -> None:
        self.estate = estate

    def getTableRawMetadata(self, name: Name) -> Any:
        return _catalog_table(name, _java(name=self.estate.table(name).type), object(), object())

    def alterTable(self, entry: Any) -> None:
        self.estate.stored(entry.identifier(), "alterTable").type = entry.tableType().name()

    def refreshTable(self, name: Name) -> None:
        self.estate.table(name)


def spark_session(estate: Estate) -> object:
    jvm = _java(EXTERNAL=_java(name="EXTERNAL"))
    path = "org.apache.spark.sql.catalyst.catalog.CatalogTableType"
    for part in reversed(path.split(".")):
        jvm = SimpleNamespace(**{part: jvm})
    parser = SimpleNamespace(parseTableIdentifier=_parse_identifier)
    state = _java(catalog=_SessionCatalog(estate), sqlParser=parser)
    return SimpleNamespace(_jvm=jvm, _jsparkSession=_java(sessionState=state))
