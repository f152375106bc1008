"""DESCRIBE and SHOW, in the shapes that Spark gives."""

import json
import re
import time
from collections.abc import Callable

from ...engine import Result, Row
from .. import errors
from ..backend import SqlWorkspace, table_of, time_text
from ..command import Command, Field
from .files import key_columns
from .model import Estate, Meta, Table
from .scalars import without_lengths

_HIVE_IO = "org.apache.hadoop.hive.ql.io"
_STORAGE = {
    "parquet": (
        f"{_HIVE_IO}.parquet.serde.ParquetHiveSerDe",
        f"{_HIVE_IO}.parquet.MapredParquetInputFormat",
        f"{_HIVE_IO}.parquet.MapredParquetOutputFormat",
    ),
    "orc": tuple(f"{_HIVE_IO}.orc.Orc{part}" for part in ("Serde", "InputFormat", "OutputFormat")),
    "avro": (
        "org.apache.hadoop.hive.serde2.avro.AvroSerDe",
        f"{_HIVE_IO}.avro.AvroContainerInputFormat",
        f"{_HIVE_IO}.avro.AvroContainerOutputFormat",
    ),
}
_TEXT_STORAGE = (
    "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
    "org.apache.hadoop.mapred.TextInputFormat",
    f"{_HIVE_IO}.HiveIgnoreKeyTextOutputFormat",
)
_DETAIL = (
    "format id name description location createdAt:timestamp lastModified:timestamp "
    "partitionColumns:array<string> clusteringColumns:array<string> numFiles:bigint "
    "sizeInBytes:bigint properties:map<string,string> minReaderVersion:int minWriterVersion:int "
    "tableFeatures:array<string>"
)
_HISTORY = (
    "version:bigint timestamp:timestamp userId userName operation "
    "operationParameters:map<string,string> "
    "job:struct<jobId:string,jobName:string,jobRunId:string> "
    "notebook:struct<notebookId:string> clusterId readVersion:bigint isolationLevel "
    "isBlindAppend:boolean operationMetrics:map<string,string> userMetadata engineInfo"
)
_FIELDS_SHOWN = 25
_BLANK: Row = ["", "", ""]
_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _bracketed(values: dict[str, str] | None, separator: str = ", ") -> str | None:
    return f"[{separator.join(f'{k}={v}' for k, v in sorted(values.items()))}]" if values else None


def _protocol(meta: Meta) -> tuple[str, str]:
    if any(key.startswith("delta.feature.") for key in meta.properties):
        return "3", "7"
    return ("2", "7") if "delta.columnMapping.mode" in meta.properties else ("1", "2")


def _shown_properties(table: Table, meta: Meta) -> dict[str, str]:
    if table.format != "delta":
        return meta.properties
    keys = ("delta.minReaderVersion", "delta.minWriterVersion")
    return meta.properties | dict(zip(keys, _protocol(meta), strict=True))


def _column_rows(columns: tuple[Field, ...], table: Table) -> list[Row]:
    def shown(kind: str) -> str:
        flat = re.fullmatch(r"struct<([^<>()]*)>", kind)
        if flat and len(fields := flat[1].split(",")) > _FIELDS_SHOWN:
            left = len(fields) - _FIELDS_SHOWN
            return f"struct<{','.join(fields[:_FIELDS_SHOWN])},... {left} more fields>"
        return without_lengths(kind) if table.format == "delta" else kind

    return [[column.name, shown(column.type), column.comment] for column in columns]


class Describe:
    def __init__(self, workspace: SqlWorkspace, estate: Estate, command: Command) -> None:
        self.estate, self.command, self.name = estate, command, command.name
        self.record = workspace.registry.get(command.name)

    def table(self) -> Result:
        table = self.estate.table(self.name)
        meta = self.estate.meta(self.name, table)
        if "AS JSON" in self.command.flags:
            return self._as_json(table)
        rows = _column_rows(meta.columns, table)
        if meta.partitioned_by:
            rows += [["# Partition Information", "", ""], ["# col_name", "data_type", "comment"]]
            rows += _column_rows(key_columns(meta), table)
        if "EXTENDED" in self.command.flags:
            rows += self._extended(table, meta)
        return table_of("col_name data_type comment", rows)

    def _as_json(self, table: Table) -> Result:
        """Only its name, its type and a view's settings."""
        shown: dict[str, object] = {"table_name": self.name[2], "type": table.type}
        if self.record.view:
            shown["view_creation_spark_configuration"] = self.record.view.settings
        return table_of("json_metadata", [[_json(shown)]])

    def _extended(self, table: Table, meta: Meta) -> list[Row]:
        if self.command.words:
            location = self.estate.partitions(self.name, table).get(self.command.words[0])
            if location is None:
                text = f"The partition {self.command.words[0]} cannot be found."
                raise errors.error("PARTITIONS_NOT_FOUND", "428FT", text)
            heading: Row = ["# Detailed Partition Information", "", ""]
            return [_BLANK, heading, ["Location", location, ""]]
        rows: list[Row] = [_BLANK, ["# Detailed Table Information", "", ""]]
        details = self._details(table, meta)
        rows += [[key, value, ""] for key, value in details.items() if value is not None]
        if defaults := [column for column in meta.columns if column.default]:
            rows += [_BLANK, ["# Column Default Values", "", ""]]
            rows += [[column.name, column.type, column.default] for column in defaults]
        return rows

    def _details(self, table: Table, meta: Meta) -> dict[str, str | None]:
        details: dict[str, str | None] = {
            **dict(zip(("Catalog", "Database", "Table"), self.name, strict=True)),
            "Owner": self.record.owner or "root",
            "Created Time": time.strftime("%a %b %d %H:%M:%S UTC %Y", time.gmtime(table.created)),
            "Type": table.type,
            "Provider": table.format,
            "Num Buckets": str(table.buckets[0]) if table.buckets else None,
            "Bucket Columns": f"[`{'`, `'.join(table.buckets[1])}`]" if table.buckets else None,
            "Comment": meta.comment,
        }
        if view := self.record.view:
            details |= dict.fromkeys(("View Text", "View Original Text"), view.text)
            details["View Schema Mode"] = "COMPENSATION"
            details["View Catalog and Namespace"] = view.scope_text()
            details["View Query Output Columns"] = f"[{table.output_columns}]"
        separator = "," if table.format == "delta" else ", "
        details["Table Properties"] = _bracketed(_shown_properties(table, meta), separator)
        details["Statistics"] = None if table.statistics is None else f"{table.statistics} bytes"
        details["Location"] = table.location
        if table.format not in (None, "delta"):
            storage = _STORAGE.get(table.stored_as, _TEXT_STORAGE)
            details |= zip(("Serde Library", "InputFormat", "OutputFormat"), storage, strict=True)
            details["Serde Library"] = table.serde or storage[0]
            details["Storage Properties"] = _bracketed(table.options)
            details["Partition Provider"] = "Catalog" if meta.partitioned_by else None
        return details

    def schema(self) -> Result:
        schema = self.estate.schema(self.name)
        rows: list[Row] = [["Catalog Name", self.name[0]], ["Namespace Name", self.name[1]]]
        rows += [["Comment", schema.meta.comment or ""], ["Location", schema.location]]
        rows.append(["Owner", self.record.owner or "root"])
        if "EXTENDED" in self.command.flags:
            pairs = ", ".join(f"({k},{v})" for k, v in sorted(schema.meta.properties.items()))
            rows.append(["Properties", f"({pairs})" if pairs else ""])
        return table_of("info_name info_value", rows)

    def properties(self) -> Result:
        table = self.estate.table(self.name)
        shown = _shown_properties(table, self.estate.meta(self.name, table))
        if not self.command.words:
            return table_of("key value", [[key, shown[key]] for key in sorted(shown)])
        key = self.command.words[0]
        missing = f"Table {errors.dotted(self.name)} does not have property: {key}"
        return table_of("key value", [[key, shown.get(key, missing)]])

    def columns(self) -> Result:
        meta = self.estate.meta(self.name, self.estate.table(self.name))
        return table_of("col_name", [[column.name] for column in meta.columns])

    def partitions(self) -> Result:
        table = self.estate.stored(self.name, "SHOW PARTITIONS")
        keys = self.estate.meta(self.name, table).partitioned_by
        if not keys:
            text = f"Table {errors.quoted(self.name)} is not partitioned."
            raise errors.error(
                "INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "42601", text
            )
        specs = self.estate.partitions(self.name, table)
        if table.format != "delta":
            return table_of("partition", [[spec] for spec in specs])
        rows: list[Row] = [[part.partition("=")[2] for part in spec.split("/")] for spec in specs]
        return table_of(" ".join(key.replace(" ", "_") for key in keys), rows)

    def detail(self) -> Result:
        table = self.estate.stored(self.name, "DESCRIBE DETAIL")
        meta, folder = self.estate.meta(self.name, table), self.estate.folder(self.name, table)
        row: Row = [table.format, folder.delta_id or None, errors.dotted(self.name), meta.comment]
        row += [table.location, time_text(table.created)]
        keys, properties = _json(meta.partitioned_by), _json(meta.properties)
        if table.format != "delta":
            row += [None, keys, None, None, None, properties, None, None, None]
        else:
            files = str(min(folder.content.rows, 1))
            row += [time_text(folder.commits[-1].at), keys, "[]", files, str(folder.content.bytes)]
            row += [properties, *_protocol(meta), '["appendOnly","invariants"]']
        return table_of(_DETAIL, [row])

    def history(self) -> Result:
        commits = self.estate.delta(self.name, "DESCRIBE HISTORY").commits
        rows: list[Row] = []
        for version in range(len(commits) - 1, -1, -1)[: self.command.limit]:
            at, user, operation, parameters, _, content, job = commits[version]
            row: Row = [str(version), time_text(at), None, user, operation, _json(parameters)]
            row += [_json(job) if job else None, None, None]
            row += [str(version - 1) if version else None, "Serializable"]
            appends = parameters.get("mode") == "Append"
            added = content.rows - (commits[version - 1].content.rows if appends else 0)
            writes = operation in ("WRITE", "STREAMING UPDATE") or "AS SELECT" in operation
            metrics = {"numOutputRows": str(added)} if writes else {}
            rows.append([*row, str(appends).lower(), _json(metrics), None, "Local warehouse"])
        return table_of(_HISTORY, rows)


READS: dict[str, Callable[[Describe], Result]] = {
    "DESCRIBE": Describe.table,
    "DESCRIBE SCHEMA": Describe.schema,
    "DESCRIBE DETAIL": Describe.detail,
    "DESCRIBE HISTORY": Describe.history,
    "SHOW TBLPROPERTIES": Describe.properties,
    "SHOW COLUMNS": Describe.columns,
    "SHOW PARTITIONS": Describe.partitions,
}
