"""Runs commands on Spark."""

import json
import pickle
import shutil
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors.exceptions.captured import CapturedException
from pyspark.sql import DataFrame, types

from ...engine import ADMIN, Json, Result, Session
from .. import errors
from ..backend import SqlWorkspace, TableInfo, Work
from ..command import HIVE, Command, Function
from ..errors import Name
from ..parser import parse
from . import results
from .catalog import Catalog
from .clone import Clone, read_log
from .launch import start_spark
from .names import Names
from .routines import Routines
from .seeding import seed_statements
from .sessions import Sessions
from .storage import Storage, buckets_in

_OWN_FEATURE = "spark.databricks.delta.properties.defaults.enableDeletionVectors"


class Spark:
    name = "spark"
    blocking = True

    def __init__(self, workspace: SqlWorkspace, directory: Path) -> None:
        self.workspace, self.storage, self.aliases = workspace, Storage(directory), Names(workspace)
        self.saved = directory / "spark" / "registry.pickle"
        if self.saved.exists():
            workspace.registry = pickle.loads(self.saved.read_bytes())
        self.mounted = set(self.storage.roots())
        self.spark = start_spark(directory, dict(map(self.storage.mount, self.mounted)))
        self.catalog = Catalog(self.spark, self.aliases)
        self.sessions = Sessions(workspace, self.spark)
        self.routines = Routines(self.aliases)
        self.lock = threading.Lock()
        self.bytes_cloned = 0

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except (CapturedException, Py4JJavaError) as failure:
            raise results.sql_error(failure, self.aliases) from None

    def _mount(self, text: str) -> None:
        for root in buckets_in(text) - self.mounted:
            settings = self.spark.sparkContext._jsc.hadoopConfiguration()
            settings.set(*self.storage.mount(root))
            # Hive has its own copy of the settings, but shares Hadoop's cache of file systems.
            self.catalog.jvm.org.apache.hadoop.fs.Path(root + "/").getFileSystem(settings)
            self.mounted.add(root)

    def start(self, command: Command, session: Session) -> Work:
        group, context = str(uuid.uuid4()), self.spark.sparkContext._jsc.sc()

        def run() -> Result:
            with self._translated_errors():
                self._mount(f"{command.sql} {command.definition.location}")
                if command.verb == "DEEP CLONE":
                    return self._clone(command)
                context.setJobGroup(group, "statement", False)
                return self._run(command, session)

        return Work(run, 0, _scanned(command), lambda: context.cancelJobGroupAndFutureJobs(group))

    def _run(self, command: Command, session: Session) -> Result:
        listing = command.verb == "SHOW TABLE EXTENDED"
        database = self.aliases.database(command.name if listing else command.scope)
        adds = self.workspace.switches.adds_properties and "PLACED" in command.flags
        spoils = adds or command.verb in ("SET", "OTHER")
        with self.sessions.lease(session, database, spoils) as spark:
            if adds:
                spark.conf.set(_OWN_FEATURE, "true")
            calls = [call.name for call in command.calls]
            self.routines.prepare(calls, database, spark._jsparkSession.sql)
            frame = DataFrame(spark._jsparkSession.sql(self.aliases.translate(command)), spark)
            return results.restore(results.collect(frame), command, self.aliases)

    def _clone(self, command: Command) -> Result:
        source, target, name = self.info(command.other_name), self.info(command.name), command.name
        if not source:
            raise errors.not_found(command.other_name)
        if source.format != "delta" or not source.location:
            raise errors.cannot_clone(command.other_name)
        if not self.has_schema(name[:2]):
            raise errors.not_found(name[:2])
        if target and "IF NOT EXISTS" in command.flags:
            return Result()
        if target and (target.format != "delta" or "OR REPLACE" not in command.flags):
            raise errors.already_exists(name)
        given = target.location if target else command.definition.location
        location = given or self.catalog.default_location(name)
        result = Clone(command, self.storage, source.location, location).run(
            self.workspace.switches
        )
        with self.lock:
            self.bytes_cloned += int(result.rows[0][-1] or 0)
        if not target:
            self.catalog.create_like(command.other_name, name, location, managed=not given)
        return result

    def schemas(self, catalog: str) -> list[str]:
        return [name[1] for name in self.catalog.schemas() if name[0] == catalog]

    def has_schema(self, schema: Name) -> bool:
        return self.catalog.has_schema(schema)

    def names(self, schema: Name) -> list[str]:
        if not self.has_schema(schema):
            raise errors.not_found(schema)
        return self.catalog.tables(schema)

    def info(self, table: Name) -> TableInfo | None:
        with self._translated_errors():
            return self.catalog.info(table) if len(table) == 3 else None

    def _delta_metadata(self, table: Name) -> Json | None:
        info = self.info(table)
        if not info or info.format != "delta" or not info.location:
            return None
        return read_log(self.storage.local(info.location)).metadata

    def properties(self, table: Name) -> Mapping[str, str]:
        delta = self._delta_metadata(table)
        return self.catalog.properties(table) if delta is None else delta.get("configuration", {})

    def inspect(self, table: Name) -> Json:
        if delta := self._delta_metadata(table):
            schema, comment = delta["schemaString"], delta.get("description")
            keys = delta["partitionColumns"]
        else:
            entry = self.catalog.table(table)
            schema, comment = entry.schema().json(), entry.comment()
            comment = comment.get() if comment.isDefined() else None
            keys = list(entry.partitionSchema().fieldNames())
        columns = [
            {
                "name": f.name,
                "type": f.dataType.simpleString(),
                "comment": f.metadata.get("comment"),
            }
            for f in types.StructType.fromJson(json.loads(schema)).fields
        ]
        properties = dict(self.properties(table))
        return {
            "comment": comment,
            "properties": properties,
            "columns": columns,
            "partitioned_by": keys,
        }

    def register(self, source: Name, target: Name) -> None:
        with self._translated_errors():
            self.catalog.forget(target)
            self.catalog.create_like(source, target, None, managed=False)

    def create_function(self, command: Command, function: Function, session: Session) -> None:
        database = self.aliases.database(command.scope)
        with self._translated_errors(), self.sessions.lease(session, database, False) as spark:
            self.routines.create(command, function, database, spark._jsparkSession.sql)
        # A session keeps each function that it has called.
        self.sessions.idle.clear()

    def drop_function(self, name: Name) -> None:
        with self._translated_errors():
            self.routines.drop(name, self.spark._jsparkSession.sql)
        self.sessions.idle.clear()

    def delete_files(self, location: str) -> None:
        shutil.rmtree(self.storage.local(location), ignore_errors=True)

    def seed(self, name: Name, spec: Mapping[str, Any]) -> None:
        for sql in seed_statements(name, spec):
            self.start(parse(sql, (HIVE, "default"), ADMIN), Session()).run()

    def alter(self, table: Name, changes: Mapping[str, Any]) -> None:
        raise ValueError(f"only the memory engine can change {', '.join(changes)}")

    def bytes_read(self) -> int:
        statistics = self.catalog.jvm.org.apache.hadoop.fs.FileSystem.getAllStatistics()
        by_spark = sum(each.getBytesRead() for each in statistics if each.getScheme() == "file")
        return int(by_spark) + self.bytes_cloned

    def spark_object(self, session: Session) -> object:
        return self.sessions.of_cluster(session).spark

    def written(self) -> None:
        with self.lock:
            partial = self.saved.with_suffix(".new")
            partial.write_bytes(pickle.dumps(self.workspace.registry.snapshot()))
            partial.replace(self.saved)

    def reset(self) -> None:
        """Tables stay: tests that share one Spark each have databases of their own."""

    def close(self) -> None:
        self.spark.stop()


def _scanned(command: Command) -> list[Name]:
    if command.verb == "DEEP CLONE":
        return [command.other_name]
    if command.lists_files or not command.reads_files:
        return []
    return [ref.name for ref in command.reads if ref.path is None]
