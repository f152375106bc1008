"""What Databricks refuses and open-source Spark would allow."""

import re
import uuid

from ..engine import Session, SqlError
from . import errors
from .backend import Backend, SqlWorkspace
from .command import HIVE, Command
from .errors import Name
from .properties import check_properties
from .registry import STORAGE_ROOT

CREATES_TABLE = ("CREATE TABLE", "CREATE LIKE", "DEEP CLONE", "SHALLOW CLONE")
CREATES = (*CREATES_TABLE, "CREATE VIEW", "CREATE SCHEMA", "CREATE CATALOG")
UNITY_SCHEMES = ("s3", "abfss", "gs", "r2")
HIVE_NAME = re.compile(r"[a-z0-9_]{1,128}")
_UNITY_NAME = re.compile(r"[^. /\x00-\x1f\x7f]{1,255}")


def check_name(workspace: SqlWorkspace, name: Name) -> None:
    if name[0] != HIVE and not _UNITY_NAME.fullmatch(name[-1]):
        text = f'Invalid input: "{name[-1]}" is not a valid name.'
        raise errors.error("INVALID_PARAMETER_VALUE.INVALID_FIELD", "22023", text)
    if name[0] == HIVE and not (HIVE_NAME.fullmatch(name[-1]) or workspace.switches.hive_any_names):
        text = f"`{name[-1]}` is not a valid name for tables/schemas."
        raise errors.error("INVALID_SCHEMA_OR_RELATION_NAME", "42602", text)


def cloud_path(workspace: SqlWorkspace, location: str) -> str:
    """One spelling for each folder."""
    path = re.sub(r"^s3[an]:", "s3:", re.sub(r"^/(dbfs/)?", "dbfs:/", location)).rstrip("/")
    for mount, source in workspace.switches.mounts.items():
        if (path + "/").startswith(mount.rstrip("/") + "/"):
            return source.rstrip("/") + path[len(mount.rstrip("/")) :]
    return path


def on_dbfs_root(path: str) -> bool:
    return path.startswith("dbfs:/") and not path.startswith("dbfs:/mnt/")


def overlap_text(workspace: SqlWorkspace, path: str, claimant: Name) -> str | None:
    if (path + "/").startswith(STORAGE_ROOT + "/") or "/__unitystorage/" in path + "/":
        return f"Input path url '{path}' overlaps with managed storage."
    if other := workspace.registry.overlap(path, claimant):
        return (
            f"Input path url '{path}' overlaps with other external tables or volumes. "
            f"Conflicting tables/volumes: {errors.dotted(other)}."
        )
    return None


def check_unclaimed(workspace: SqlWorkspace, path: str, claimant: Name) -> None:
    if overlap := overlap_text(workspace, path, claimant):
        raise errors.error("INVALID_PARAMETER_VALUE.LOCATION_OVERLAP", "22023", overlap)


def _serde_error(workspace: SqlWorkspace) -> SqlError:
    kind, serde = workspace.switches.serde_error, "org.example.FeedSerDe"
    if kind == "ClassNotFoundException":
        return SqlError("", "XX000", f"java.lang.ClassNotFoundException: {serde}")
    if not kind.isupper():
        return SqlError("", "XX000", kind)
    return errors.error(kind, "42K02", f"Failed to find the data source: {serde}.")


def _storage_error(location: str) -> SqlError:
    if location.startswith("abfss:"):
        text = "Invalid configuration value detected for fs.azure.account.key"
        return SqlError("", "XX000", f"Failure to initialize configuration: {text}")
    failure = errors.error("FAILED_READ_FILE.NO_HINT", "KD001", f"Error while reading {location}.")
    cause = f"Caused by: java.nio.file.AccessDeniedException: {location}: 403 Forbidden"
    message = f"{failure.message}\n\tat org.apache.spark.sql.FileScanRDD\n{cause}"
    return SqlError(failure.error_class, failure.sqlstate, message)


class Refusals:
    def __init__(self, workspace: SqlWorkspace, backend: Backend) -> None:
        self.workspace, self.backend = workspace, backend

    def check(self, command: Command, session: Session) -> None:
        verb, name = command.verb, command.name
        for ref in command.refs():
            known = ref.path is not None or ref.name[0] in self.workspace.registry.catalogs
            if not known and verb not in ("CREATE CATALOG", "DROP CATALOG"):
                raise errors.not_found(ref.name[:1])
        self._check_sources(command, session)
        if not command.target or command.target.path is not None:
            return
        if "AS JSON" in command.flags and not self.workspace.switches.describe_json:
            raise errors.syntax("AS")
        if verb in CREATES:
            check_name(self.workspace, name)
        if verb in CREATES_TABLE:
            self._check_table(command)
        elif verb == "RENAME":
            self._check_rename(command)
        elif verb in ("CREATE VIEW", "ALTER VIEW", "CREATE FUNCTION"):
            self._check_view(command)
        elif (
            verb in ("SHOW VIEWS", "SHOW TABLE EXTENDED", "SHOW FUNCTIONS")
            and name[0] != command.scope[0]
        ):
            text = f"Cross catalog schema reference is not supported. Run USE CATALOG {name[0]}."
            raise errors.error("CROSS_CATALOG_SCHEMA_REFERENCE_NOT_SUPPORTED", "0AKD0", text)

    def _check_sources(self, command: Command, session: Session) -> None:
        registry, switches = self.workspace.registry, self.workspace.switches
        read = [ref.name for ref in command.reads]
        if command.verb in CREATES_TABLE and command.other:
            read.append(command.other.name)
        described = switches.serde_describe_fails and command.verb == "DESCRIBE"
        if described and registry.get(command.name).cluster_only and not session.cluster:
            raise _serde_error(self.workspace)
        opens = command.reads_files
        for name in read:  # It grows by what the views in it read.
            record = registry.get(name)
            if record.cluster_only and not session.cluster:
                raise _serde_error(self.workspace)
            if opens:
                record.check_readable()
                self._check_storage(name, session)
            if record.view:
                read += [table for table in record.view.reads if table not in read]
        hidden = not switches.metadata_column and any(name[0] == HIVE for name in read)
        if hidden and command.lists_files:
            raise errors.unknown_column("_metadata")

    def _check_storage(self, name: Name, session: Session) -> None:
        """A warehouse reads Hive's tables with its own credentials, and a cluster with others."""
        closed = tuple(self.workspace.switches.closed_storage)
        info = self.backend.info(name) if closed and name[0] == HIVE else None
        if info and info.location and info.location.startswith(closed) and not session.cluster:
            raise _storage_error(info.location)

    def _check_table(self, command: Command) -> None:
        name, definition = command.name, command.definition
        if command.verb.endswith("CLONE"):
            check_properties(definition.properties, delta=True)
            self._check_mapping_mode(command)
        if command.verb == "CREATE LIKE" and (name[0] == HIVE) != (command.other_name[0] == HIVE):
            raise errors.not_in_unity(
                "CREATE TABLE LIKE needs both tables in Unity Catalog, or both outside it."
            )
        if name[0] == HIVE:
            return
        if definition.format == "hive" or definition.buckets:
            raise errors.not_in_unity(
                "Hive SerDes and bucketing are not supported in Unity Catalog."
            )
        if definition.location:
            self._check_external(name, cloud_path(self.workspace, definition.location))
            return
        if definition.format not in (None, "delta"):
            text = "Only Delta is supported for managed tables."
            raise errors.error("MANAGED_TABLE_FORMAT", "0A000", text)
        self._place(command)

    def _check_mapping_mode(self, command: Command) -> None:
        names = command.name, command.other_name
        if "OR REPLACE" not in command.flags or not all(map(self.backend.info, names)):
            return
        old, new = (
            self.backend.properties(name).get("delta.columnMapping.mode", "none") for name in names
        )
        if old != new:
            text = f"Changing column mapping mode from '{old}' to '{new}' is not supported."
            raise errors.error("DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE", "0AKDC", text)

    def _check_external(self, name: Name, path: str) -> None:
        if path.split(":")[0] not in UNITY_SCHEMES:
            text = (
                f"Creating table in Unity Catalog with the file scheme of {path} is not supported."
            )
            raise errors.error("UC_FILE_SCHEME_FOR_TABLE_CREATION_NOT_SUPPORTED", "0AKUC", text)
        check_unclaimed(self.workspace, path, name)

    def _place(self, command: Command) -> None:
        """A managed table's folder owes nothing to its name, so a rename moves no files."""
        registry, name = self.workspace.registry, command.name
        old = self.backend.info(name) if "OR REPLACE" in command.flags else None
        root = registry.get(name[:2]).storage or registry.get(name[:1]).storage or STORAGE_ROOT
        fresh = f"{root.rstrip('/')}/__unitystorage/tables/{uuid.uuid4()}"
        command.definition.location = (old and old.location) or fresh
        command.flags.add("PLACED")

    def _check_rename(self, command: Command) -> None:
        old, new, switches = command.name, command.other_name, self.workspace.switches
        check_name(self.workspace, new)
        within = 2 if old[0] == HIVE or "VIEW" in command.flags else 1
        if old[:within] != new[:within]:
            text = (
                f"Cannot rename {errors.quoted(old)} to {errors.quoted(new)}, which is elsewhere."
            )
            raise errors.error("UNSUPPORTED_FEATURE.RENAME_ACROSS_NAMESPACES", "0A000", text)
        if old[0] != HIVE:
            return
        if switches.hive_rename_refused:
            raise SqlError(
                "", "XX000", "UnsupportedOperationException: Table rename is not supported"
            )
        info = self.backend.info(old) if switches.managed_rename_refused else None
        if info and info.type == "MANAGED" and info.format == "delta":
            text = "ALTER TABLE RENAME TO is not allowed for managed Delta tables on S3."
            raise errors.error("DELTA_ALTER_TABLE_RENAME_NOT_ALLOWED", "42000", text)

    def _check_view(self, command: Command) -> None:
        switches, in_hive = self.workspace.switches, command.name[0] == HIVE
        allowed = switches.hive_view_reads_uc if in_hive else switches.uc_view_reads_hive
        used = [ref for ref in (*command.reads, *command.calls) if not ref.path]
        if not allowed and any((ref.name[0] == HIVE) != in_hive for ref in used):
            raise errors.not_in_unity(
                "A view cannot reference both Unity Catalog and Hive metastore objects."
            )
