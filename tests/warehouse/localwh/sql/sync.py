"""SYNC: an external Unity Catalog table over a Hive table's files. A refusal is a row."""

from collections.abc import Callable

from ..engine import Result, Row
from . import errors, locations
from .access import Access
from .backend import Backend, SqlWorkspace, TableInfo, table_of, time_text
from .command import HIVE, Command
from .errors import Name
from .lexer import literal
from .refusals import UNITY_SCHEMES, check_name, cloud_path, on_dbfs_root, overlap_text
from .registry import Record

_HEADER = (
    "source_schema source_name source_type target_catalog target_schema target_name "
    "status_code description"
)
_FORMATS = ("delta", "parquet", "csv", "json", "orc", "text", "avro")


class Sync:
    def __init__(
        self,
        workspace: SqlWorkspace,
        backend: Backend,
        command: Command,
        run: Callable[[str], Result],
    ) -> None:
        self.workspace, self.backend, self.command, self.run = workspace, backend, command, run

    def result(self) -> Result:
        source, target = self.command.other_name, self.command.name
        if source[0] != HIVE or target[0] == HIVE:
            raise errors.not_in_unity("SYNC goes from the Hive metastore to Unity Catalog.")
        if not self.backend.has_schema(target[:2]):
            raise errors.not_found(target[:2])
        with self.workspace.claiming:
            return table_of(_HEADER, [self._table(source, target)])

    def _table(self, source: Name, target: Name) -> Row:
        info = self.backend.info(source)
        if not info:
            raise errors.not_found(source)
        check_name(self.workspace, target)
        path = cloud_path(self.workspace, info.location or "")
        status = self._source_refusal(info, path) or self._target_refusal(source, target, path)
        if not status:
            locations.check_covered(self.workspace, path)
        if not status and "DRY RUN" in self.command.flags:
            status = "DRY_RUN_SUCCESS", "The table can be synced."
        if not status:
            self._upgrade(source, target, path)
            status = "SUCCESS", ""
        return [*source[1:], info.type.lower(), *target, *status]

    def _source_refusal(self, info: TableInfo, path: str) -> tuple[str, str] | None:
        if forced := self.workspace.switches.sync_status:
            return forced, "The table was not synced."
        if info.type == "VIEW":
            return "VIEWS_NOT_SUPPORTED", "Views cannot be synced."
        if on_dbfs_root(path):
            return "DBFS_ROOT_LOCATION", "The table is stored in DBFS root."
        if info.type == "MANAGED" and "AS EXTERNAL" not in self.command.flags:
            return "NOT_EXTERNAL", "The table is not an external table."
        if info.format == "hive":
            return "HIVE_SERDE", "Hive SerDe tables are not supported."
        if info.format not in _FORMATS:
            return "INVALID_DATASOURCE_FORMAT", f"The format {info.format} is not supported."
        if info.bucketed:
            return "BUCKETED_TABLE", "Bucketed tables are not supported."
        if path.split(":")[0] not in (*UNITY_SCHEMES, "dbfs"):
            return "UNSUPPORTED_FILE_SCHEME", f"The file scheme of {path} is not supported."
        return None

    def _target_refusal(self, source: Name, target: Name, path: str) -> tuple[str, str] | None:
        existing = self.backend.info(target)
        owned = Access(self.workspace, self.command.principal).owns(target)
        if existing and (existing.type == "VIEW" or not owned):
            return "TABLE_ALREADY_EXISTS", f"{errors.dotted(target)} already exists."
        marker = self.backend.properties(source).get("upgraded_to")
        if marker and marker.lower() != errors.dotted(target):
            return "MULTIPLE_TARGET_TABLE", f"The table was synced to {marker}; unset upgraded_to."
        overlap = overlap_text(self.workspace, path, target)
        return ("LOCATION_OVERLAP", overlap) if overlap else None

    def _upgrade(self, source: Name, target: Name, path: str) -> None:
        registry, command = self.workspace.registry, self.command
        self.backend.register(source, target)
        kept = self.workspace.switches.replace_keeps_grants
        grants = registry.get(target).grants if kept else frozenset()
        registry.put(target, Record(command.principal, grants, claim=path))
        marks = {
            "upgraded_to": errors.dotted(target),
            "upgraded_by": command.principal,
            "upgraded_at": time_text(self.workspace.clock.now()),
        }
        pairs = ", ".join(f"{literal(key)} = {literal(value)}" for key, value in marks.items())
        self.run(f"ALTER TABLE {errors.quoted(source)} SET TBLPROPERTIES ({pairs})")
