"""A stand-in for the part of Spark's JVM through which a cluster makes a managed table external."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from ..command import HIVE
from ..errors import Name
from ..lexer import Cursor, tokenize
from .model import Estate

_FIELDS = ("identifier", "tableType", "storage", "schema", "provider", "partitionColumnNames")
_DEFAULT = "copy$default$"


def _java(**results: Any) -> Any:
    """An object whose methods give these."""
    return SimpleNamespace(**{name: lambda r=result: r for name, result in results.items()})


def _option(value: Any) -> Any:
    return _java(get=value, isDefined=value is not None, isEmpty=value is None)


@dataclass(frozen=True)
class _TableType:
    text: str

    def name(self) -> str:
        return self.text


class _Identifier:
    def __init__(self, table: str, database: Any, _catalog: Any = None) -> None:
        self.name: Name = (HIVE, database.get().lower(), table.lower())


def _parse_identifier(text: str) -> _Identifier:
    *_, database, table = Cursor(tokenize(text)).parts()
    return _Identifier(table, _option(database))


class _CatalogTable:
    def __init__(self, *values: Any) -> None:
        if len(values) != len(_FIELDS):
            raise TypeError(f"Method copy with {len(values)} arguments does not exist")
        self.values = values

    def copy(self, *values: Any) -> "_CatalogTable":
        return _CatalogTable(*values)

    def productArity(self) -> int:
        return len(_FIELDS)

    def productElementName(self, index: int) -> str:
        return _FIELDS[index]

    def productElement(self, index: int) -> Any:
        return self.values[index]

    def _readers(self) -> dict[str, Any]:
        defaults = {f"{_DEFAULT}{at + 1}": value for at, value in enumerate(self.values)}
        return defaults | dict(zip(_FIELDS, self.values, strict=True))

    def getClass(self) -> Any:
        counts = dict.fromkeys(self._readers(), 0) | {"copy": len(_FIELDS)}
        methods = [_java(getName=name, getParameterCount=n) for name, n in counts.items()]
        return _java(getMethods=methods)

    def __dir__(self) -> list[str]:
        return [*self._readers(), "copy"]

    def __getattr__(self, name: str) -> Any:
        if name not in self._readers():
            raise AttributeError(f"Method {name} does not exist")
        return lambda: self._readers()[name]


class _SessionCatalog:
    def __init__(self, estate: Estate) -> None:
        self.estate = estate

    def getTableMetadata(self, identifier: _Identifier) -> _CatalogTable:
        table = self.estate.table(identifier.name)
        storage = _java(locationUri=_option(_java(toString=table.location)))
        kind, provider = _TableType(table.type), _option(table.format)
        return _CatalogTable(identifier, kind, storage, object(), provider, object())

    getTableRawMetadata = getTableMetadata

    def alterTable(self, entry: _CatalogTable) -> None:
        self.estate.stored(entry.identifier().name, "alterTable").type = entry.tableType().name()

    def refreshTable(self, identifier: _Identifier) -> None:
        self.estate.table(identifier.name)


def _packages(classes: dict[str, Any]) -> SimpleNamespace:
    root = SimpleNamespace()
    for path, value in classes.items():
        *packages, name = path.split(".")
        package = root
        for part in packages:
            package = vars(package).setdefault(part, SimpleNamespace())
        setattr(package, name, value)
    return root


def spark_session(estate: Estate) -> object:
    catalyst = "org.apache.spark.sql.catalyst"
    kinds = {kind: _TableType(kind) for kind in ("EXTERNAL", "MANAGED", "VIEW")}
    jvm = _packages(
        {
            "scala.Some": _option,
            "scala.Option.apply": _option,
            f"{catalyst}.TableIdentifier": _Identifier,
            f"{catalyst}.catalog.CatalogTableType": _java(**kinds),
        }
    )
    parser = SimpleNamespace(parseTableIdentifier=_parse_identifier)
    state = _java(catalog=_SessionCatalog(estate), sqlParser=parser)
    return SimpleNamespace(_jvm=jvm, _jsparkSession=_java(sessionState=state))
