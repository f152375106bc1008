"""Statements that make tables and views or change rows. Each reads now and takes effect later."""

from collections.abc import Callable

from ...engine import Result
from .. import errors
from ..backend import CLONE_HEADER, SqlWorkspace, Work, table_of
from ..command import Command, Field
from ..properties import check_properties
from . import costs
from .alter import Change, default_location, location_of
from .checks import check_columns
from .files import files_in, named_partitions, of_row, partition_of, spec_values, written
from .model import ROW_BYTES, Content, Estate, File, Folder, Meta, Partition, Table, digest
from .query import Query
from .relations import Relation, Scan
from .scalars import Unknown, Values
from .selects import parse_query

_OWN_PROPERTIES = {"delta.enableDeletionVectors": "true"}


def _bytes_in_common(old: Content, new: Content) -> int:
    if old.files and new.files:
        return sum(file.bytes for file in set(old.files) & set(new.files))
    return old.bytes if old.bytes <= new.bytes else 0


class Write(Change):
    def __init__(
        self, workspace: SqlWorkspace, estate: Estate, command: Command, zone: str
    ) -> None:
        super().__init__(workspace, estate, command)
        self.query = Query(workspace, estate, command, zone)

    def _copy(self, run: Callable[[], Result], scans: tuple[Scan, ...], size: int) -> Work:
        def run_and_count() -> Result:
            result = run()
            self.estate.folder(self.name, self.estate.table(self.name)).written += size
            return result

        checked = sum(scan.bytes for scan in self.query.scans)
        seconds = costs.copy(self.command, size) + costs.reading(checked, self.query.listed)
        read = checked + sum(scan.bytes for scan in scans)
        return Work(run_and_count, seconds, [scan.name for scan in scans], bytes_read=read)

    def _new_files(self, meta: Meta, source: Relation, names: list[str]) -> list[File]:
        """`names` are the table's columns that the source fills, in its order."""
        fixed = spec_values(self.command.partition)
        parts: list[tuple[Values, Content]]
        if source.rows is not None:
            rows = [dict(zip(names, row, strict=False)) | fixed for row in source.rows]
            parts = [(row, of_row(row)) for row in rows]
        elif source.content.files and not fixed:
            parts = [(dict(f.partition), Content(*f[3:])) for f in source.content.files]
        else:
            content = source.content._replace(files=())
            parts = [(fixed, content.changed(fixed) if fixed else content)]
        return written(meta, parts, self.estate.next_moment(self.workspace.clock.now()))

    def _existing(self, kind: str) -> Table | None:
        """What this statement would replace or keep."""
        self.estate.check_room(self.name, self.workspace.switches.tables_per_schema)
        old = self.estate.find(self.name)
        if old and "IF NOT EXISTS" not in self.flags:
            if "OR REPLACE" not in self.flags:
                raise errors.already_exists(self.name)
            if (old.format or "view") != kind:
                text = f"{errors.quoted(self.name)} cannot be replaced by a {kind} table or view."
                raise errors.error("UNSUPPORTED_FEATURE.TABLE_OPERATION", "0A000", text)
        return old

    def _new_table(self, kind: str, meta: Meta) -> Table:
        definition = self.definition
        managed = "PLACED" in self.flags or not definition.location
        location = location_of(definition.location or default_location(self.estate, self.name))
        now = self.workspace.clock.now()
        table = Table("MANAGED" if managed else "EXTERNAL", kind, location, meta, now)
        table.serde, table.options = definition.serde, definition.options or None
        table.stored_as = definition.stored_as if kind == "hive" else kind
        table.buckets = (definition.buckets, definition.bucketed_by) if definition.buckets else None
        return table

    def _create(
        self, kind: str, meta: Meta, content: Content | None, operation: str
    ) -> Table | None:
        """With no content, the table takes the files that its location holds."""
        old = self._existing(kind)
        if old and "IF NOT EXISTS" in self.flags:
            return None
        table = old or self._new_table(kind, meta)
        table.borrowed = None
        folder = self.estate.folders.setdefault(table.location or "", Folder())
        self.estate.schema(self.name).tables[self.name[2]] = table
        if kind != "delta":
            if content is not None:
                folder.write(content)
        elif old or content is not None or not folder.commits:
            if old and operation != "CLONE" and not self.workspace.switches.replace_keeps_id:
                folder.delta_id = ""
            if "PLACED" in self.flags and self.workspace.switches.adds_properties:
                meta = meta._replace(properties=_OWN_PROPERTIES | meta.properties)
            self.commit(folder, operation, meta, content or Content(), **self._parameters())
        return table

    def _parameters(self) -> dict[str, str]:
        source = self.command.other
        if not source or self.command.verb == "CREATE LIKE":
            return {}
        shallow = str(self.command.verb == "SHALLOW CLONE").lower()
        name, version = errors.dotted(source.name), str(source.version)
        return {"source": name, "sourceVersion": version, "isShallow": shallow}

    def _defined(self, kind: str, meta: Meta, content: Content | None) -> Callable[[], Result]:
        self._existing(kind)
        check_properties(self.definition.properties, kind == "delta")
        check_columns(meta, kind == "delta")
        if kind == "delta" and self.definition.buckets:
            text = "Bucketing is not supported for Delta tables."
            raise errors.error("DELTA_OPERATION_NOT_ALLOWED", "0AKDC", text)
        if kind != "delta":
            keys = [key.lower() for key in meta.partitioned_by]
            last = sorted(meta.columns, key=lambda c: [c.name.lower(), *keys].count(c.name.lower()))
            meta = meta._replace(columns=tuple(last))
        operation = "CREATE OR REPLACE TABLE" if "OR REPLACE" in self.flags else "CREATE TABLE"
        operation += " AS SELECT" if content is not None else ""

        def run() -> Result:
            self._create(kind, meta, content, operation)
            return Result()

        return run

    def create_table(self) -> Work:
        definition, kind = self.definition, self.definition.format or "delta"
        keys = tuple(definition.partitioned_by)
        meta = Meta(tuple(definition.columns), keys, definition.comment, definition.properties)
        if self.command.query is None:
            return Work(self._defined(kind, meta, None))
        if definition.columns:
            raise errors.syntax("AS")
        source = self.query.evaluate()
        columns = tuple(column._replace(default=None) for column in source.columns)
        meta, content = meta._replace(columns=columns), source.whole()
        check_columns(meta, kind == "delta")
        if content.files or (keys and source.rows):
            content = Content.of(self._new_files(meta, source, [c.name.lower() for c in columns]))
        return self._copy(self._defined(kind, meta, content), source.scans, content.bytes)

    def create_like(self) -> Work:
        source = self.estate.table(self.command.other_name)
        old = self.estate.meta(self.command.other_name, source)
        meta = old._replace(properties=self.definition.properties)
        return Work(self._defined(self.definition.format or source.format or "delta", meta, None))

    def clone(self) -> Work:
        ref, switches = self.command.other, self.workspace.switches
        if ref is None or (source := self.estate.table(ref.name)).format != "delta":
            raise errors.cannot_clone(self.command.other_name)
        meta, content = self.estate.at(ref.name, ref.version, self.workspace.clock.now())
        if ref.version is None:
            ref.version = len(self.estate.folder(ref.name, source).commits) - 1
        old, before = self.estate.at(self.name, None) if self._existing("delta") else (Meta(), None)
        old = old if switches.reclone_keeps_metadata else Meta()
        properties = old.properties | meta.properties | self.definition.properties
        meta = meta._replace(comment=old.comment, properties=properties)
        shallow = self.command.verb == "SHALLOW CLONE"
        kept = (
            _bytes_in_common(before, content) if before and switches.reclone_is_incremental else 0
        )
        size = 0 if shallow else content.bytes - kept
        files = source.borrowed or (source.location or "", self.estate.folder(ref.name, source))

        def run() -> Result:
            if (table := self._create("delta", meta, content, "CLONE")) and shallow:
                table.borrowed = files
            figures = (content.bytes, min(content.rows, 1), 0, min(size, 1), 0, size)
            return table_of(CLONE_HEADER, [[str(figure) for figure in figures]])

        return self._copy(run, () if shallow else (Scan(ref.name, size),), size)

    def _view_columns(self, source: Relation) -> tuple[Field, ...]:
        given = self.definition.columns
        if not given:
            return tuple(column._replace(default=None) for column in source.columns)
        if len(given) != len(source.columns):
            more = "TOO_MANY" if len(source.columns) > len(given) else "NOT_ENOUGH"
            text = f"Cannot create view {errors.quoted(self.name)}: its columns do not match."
            raise errors.error(
                f"CREATE_VIEW_COLUMN_ARITY_MISMATCH.{more}_DATA_COLUMNS", "21S01", text
            )
        return tuple(
            new._replace(type=c.type) for new, c in zip(given, source.columns, strict=True)
        )

    def define_view(self) -> Work:
        source, definition = self.query.evaluate(), self.definition
        meta = Meta(self._view_columns(source), (), definition.comment, definition.properties)
        check_columns(meta, delta=False)
        view = Table("VIEW", None, None, meta, self.workspace.clock.now())
        view.output_columns = ", ".join(f"`{column.name}`" for column in source.columns)

        def run() -> Result:
            if self.command.verb == "ALTER VIEW":
                old = self.estate.table(self.name)
                if old.type != "VIEW":
                    text = f"ALTER VIEW expects a view but {errors.quoted(self.name)} is a table."
                    raise errors.error("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", "42809", text)
                view.meta, view.created = old.meta._replace(columns=meta.columns), old.created
            elif self._existing("view") and "IF NOT EXISTS" in self.flags:
                return Result()
            self.estate.schema(self.name).tables[self.name[2]] = view
            return Result()

        return Work(run)

    def _rows(self, operation: str, change: Callable[[Content], Content], **mode: str) -> Work:
        table = self.estate.stored(self.name, self.command.verb)
        meta = self.estate.meta(self.name, table)
        if operation not in ("WRITE", "TRUNCATE"):
            self.estate.delta(self.name, operation)

        def run() -> Result:
            folder = self.estate.folder(self.name, table)
            if table.format != "delta":
                folder.write(change(folder.content))
            elif folder.commits[-1].meta is meta:
                self.commit(folder, operation, meta, change(folder.content), **mode)
            else:
                text = "The metadata of the Delta table has been changed by a concurrent update."
                raise errors.error("DELTA_METADATA_CHANGED", "2D521", text)
            return Result()

        return Work(run, costs.copy(self.command, 0))

    def insert(self) -> Work:
        source, table = self.query.evaluate(), self.estate.stored(self.name, "INSERT")
        meta, fixed = self.estate.meta(self.name, table), spec_values(self.command.partition)
        names = [name.lower() for name in self.command.words or [c.name for c in meta.columns]]
        wanted = len(names)
        if len(source.columns) != wanted and self.flags.isdisjoint(("SOME COLUMNS", "BY NAME")):
            more = "TOO_MANY" if len(source.columns) > wanted else "NOT_ENOUGH"
            text = f"Cannot write to {errors.quoted(self.name)}: it takes {wanted} columns."
            raise errors.error(f"INSERT_COLUMN_ARITY_MISMATCH.{more}_DATA_COLUMNS", "21S01", text)
        names = [name for name in names if name not in fixed]
        gone = self._replaced(meta)
        if self.command.predicate and any(
            not gone(file.partition) for file in self._new_files(meta, source, names)
        ):
            text = "Written data does not conform to the predicate."
            raise errors.error("DELTA_REPLACE_WHERE_MISMATCH", "44000", text)

        def change(old: Content) -> Content:
            files = files_in(meta, old, self.estate.stamp(self.name, old))
            kept = [file for file in files if not gone(file.partition)]
            return Content.of(kept + self._new_files(meta, source, names))

        overwrites = self.command.predicate or "OVERWRITE" in self.flags
        how = {"predicate": self.command.predicate} if self.command.predicate else {}
        work = self._rows("WRITE", change, mode="Overwrite" if overwrites else "Append", **how)
        return self._copy(work.run, source.scans, source.whole().bytes)

    def _replaced(self, meta: Meta) -> Callable[[Partition], bool]:
        """Whether an INSERT takes away the rows of a partition."""
        if self.command.predicate:
            self.estate.delta(self.name, "REPLACE WHERE")
            try:
                return named_partitions(meta, parse_query(self.command.predicate)).__contains__
            except Unknown:
                raise errors.not_understood("this predicate of REPLACE WHERE") from None
        fixed = spec_values(self.command.partition)
        values = {pair for pair in partition_of(meta, fixed) if pair[0] in fixed}
        return lambda partition: "OVERWRITE" in self.flags and values <= set(partition)

    def change_rows(self) -> Work:
        """A DELETE with a condition takes one row, and a MERGE leaves at least one."""
        verb, mark = self.command.verb, digest(self.command.sql)
        if verb != "TRUNCATE":
            self.query.check_syntax()

        def change(old: Content) -> Content:
            if verb == "UPDATE" or (verb == "MERGE" and old.rows):
                return old.changed(mark)
            if verb == "MERGE":
                return Content(1, ROW_BYTES, mark)
            some = "SOME ROWS" in self.flags and old.rows > 1
            return old.becoming(rows=old.rows - 1).changed(mark) if some else Content()

        return self._rows(verb, change)


WRITES: dict[str, Callable[[Write], Work]] = {
    "CREATE TABLE": Write.create_table,
    "CREATE LIKE": Write.create_like,
    "DEEP CLONE": Write.clone,
    "SHALLOW CLONE": Write.clone,
    "CREATE VIEW": Write.define_view,
    "ALTER VIEW": Write.define_view,
    "INSERT": Write.insert,
    **dict.fromkeys(("UPDATE", "DELETE", "MERGE", "TRUNCATE"), Write.change_rows),
}
