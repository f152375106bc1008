"""The Hive metastore, reached through the JVM: far quicker than SQL, and able to do more."""

from typing import Any, cast

from pyspark.sql import SparkSession

from ..backend import TableInfo
from ..errors import Name
from .names import Names


def _items(sequence: Any) -> list[str]:
    text: str = sequence.mkString("\n")
    return text.split("\n") if text else []


def _optional(option: Any) -> Any:
    return option.get() if option.isDefined() else None


class Catalog:
    def __init__(self, spark: SparkSession, names: Names) -> None:
        self.names = names
        self.jvm = cast(Any, spark._jvm)
        self.hive = spark._jsparkSession.sessionState().catalog()
        catalyst = self.jvm.org.apache.spark.sql.catalyst
        self._identifier, self._types = catalyst.TableIdentifier, catalyst.catalog.CatalogTableType
        self._option = self.jvm.scala.Option

    def identifier(self, name: Name) -> Any:
        database = self._option.apply(self.names.database(name))
        return self._identifier(self.names.table(name), database)

    def schemas(self) -> list[Name]:
        return [self.names.schema_of(database) for database in _items(self.hive.listDatabases())]

    def has_schema(self, schema: Name) -> bool:
        return bool(self.hive.databaseExists(self.names.database(schema)))

    def tables(self, schema: Name) -> list[str]:
        found = self.hive.externalCatalog().listTables(self.names.database(schema))
        return [self.names.table_of(table) for table in _items(found)]

    def table(self, name: Name) -> Any:
        identifier = self.identifier(name)
        return (
            self.hive.getTableRawMetadata(identifier) if self.hive.tableExists(identifier) else None
        )

    def info(self, name: Name) -> TableInfo | None:
        if (table := self.table(name)) is None:
            return None
        provider, uri = _optional(table.provider()), _optional(table.storage().locationUri())
        managed = self.names.workspace.registry.get(name).managed
        return TableInfo(
            "MANAGED" if managed else table.tableType().name(),
            provider and provider.lower(),
            self._location(uri) if uri is not None else None,
            table.bucketSpec().isDefined(),
        )

    def _location(self, uri: Any) -> str:
        return str(self.jvm.org.apache.hadoop.fs.Path(uri).toString())

    def default_location(self, name: Name) -> str:
        return self._location(self.hive.defaultTablePath(self.identifier(name)))

    def properties(self, name: Name) -> dict[str, str]:
        converters = self.jvm.scala.jdk.javaapi.CollectionConverters
        return dict(converters.asJava(self.table(name).properties()))

    def create_like(self, source: Name, target: Name, location: str | None, managed: bool) -> None:
        """A new entry with the source's format and columns, over files that are there already."""
        table = self.table(source)
        changes = {
            "identifier": self.identifier(target),
            "tableType": self._types.MANAGED() if managed else self._types.EXTERNAL(),
            "stats": self._option.empty(),
            # Unity Catalog finds partitions by their folders.
            "tracksPartitionsInCatalog": False,
        }
        if location:
            uri = self._option.apply(self.jvm.org.apache.hadoop.fs.Path(location).toUri())
            nothing = table.properties().empty()
            changes["storage"] = _copy(table.storage(), locationUri=uri, properties=nothing)
            changes |= {"comment": self._option.empty(), "properties": nothing}
        self.hive.createTable(_copy(table, **changes), False, False)

    def forget(self, name: Name) -> None:
        self.hive.dropTable(self.identifier(name), True, False)


def _copy(value: Any, **changes: Any) -> Any:
    """A Scala case class, with some fields changed."""
    fields = _items(value.productElementNames())
    return value.copy(
        *(changes[f] if f in changes else value.productElement(at) for at, f in enumerate(fields))
    )
