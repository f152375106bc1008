"""Statements that change metadata alone."""

import json
from collections.abc import Callable

from .. import errors
from ..backend import HIVE_ROOT, SqlWorkspace
from ..command import HIVE, Command
from ..errors import Name
from ..properties import check_properties
from ..registry import STORAGE_ROOT
from .checks import check_columns
from .files import partition_of, spec_values, written
from .model import Commit, Content, Estate, Folder, Meta, Schema, Table, digest, spec_of


def location_of(text: str) -> str:
    return ("dbfs:" + text if text.startswith("/") else text).rstrip("/")


class Change:
    """One statement's change to its target."""

    def __init__(self, workspace: SqlWorkspace, estate: Estate, command: Command) -> None:
        self.workspace, self.estate, self.command = workspace, estate, command
        self.name, self.flags, self.definition = command.name, command.flags, command.definition

    def commit(
        self, folder: Folder, operation: str, meta: Meta, content: Content, **parameters: str
    ) -> None:
        now, user = self.workspace.clock.now(), self.command.principal
        folder.commit(Commit(now, user, operation, parameters, meta, content, self.command.job))


class Alter(Change):
    def create_schema(self) -> None:
        if self.name in self.estate.schemas:
            if "IF NOT EXISTS" in self.flags:
                return
            raise errors.already_exists(self.name)
        default = f"{HIVE_ROOT}/{self.name[1]}.db" if self.name[0] == HIVE else STORAGE_ROOT
        meta = Meta(comment=self.definition.comment, properties=self.definition.properties)
        self.estate.schemas[self.name] = Schema(
            location_of(self.definition.location or default), meta
        )

    def drop_schema(self) -> None:
        if self.name not in self.estate.schemas and "IF EXISTS" in self.flags:
            return
        tables = self.estate.schema(self.name).tables
        if tables and "CASCADE" not in self.flags:
            text = f"Cannot drop a schema {errors.quoted(self.name)} because it contains objects."
            raise errors.error("SCHEMA_NOT_EMPTY", "2BP01", text)
        for table in self.estate.schemas.pop(self.name).tables.values():
            self._delete_files(table)

    def _delete_files(self, table: Table) -> None:
        if table.type == "MANAGED" and table.location:
            self.estate.take_files(table.location)

    def _of_its_kind(self) -> Table:
        table = self.estate.table(self.name)
        if (table.type == "VIEW") == ("VIEW" in self.flags):
            return table
        text = f"{errors.dotted(self.name)} is a {table.type}, which this command does not take."
        if self.command.verb == "DROP":
            raise errors.error("WRONG_COMMAND_FOR_OBJECT_TYPE", "42809", text)
        if table.type == "VIEW":
            raise errors.error("EXPECT_TABLE_NOT_VIEW.USE_ALTER_VIEW", "42809", text)
        raise errors.error("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "42809", text)

    def drop(self) -> None:
        if self.estate.find(self.name) or "IF EXISTS" not in self.flags:
            self._delete_files(self._of_its_kind())
            del self.estate.schema(self.name).tables[self.name[2]]

    def rename(self) -> None:
        table, new = self.estate.table(self.name), self.command.other_name
        if self.estate.find(new):
            raise errors.already_exists(new)
        self.estate.schema(new).tables[new[2]] = table
        del self.estate.schema(self.name).tables[self.name[2]]
        if table.type == "MANAGED" and table.location and new[0] == HIVE:
            moved = self.estate.take_files(table.location)
            table.location = default_location(self.estate, new)
            self.estate.folders |= {table.location + path: each for path, each in moved.items()}

    def _edit(self, operation: str, change: Callable[[Meta], Meta], **parameters: str) -> None:
        if len(self.name) == 2:
            schema = self.estate.schema(self.name)
            schema.meta = change(schema.meta)
            return
        commented = self.command.verb == "COMMENT"
        table = self.estate.table(self.name) if commented else self._of_its_kind()
        meta = change(self.estate.meta(self.name, table))
        check_columns(meta, table.format == "delta")
        if table.format == "delta":
            folder = self.estate.folder(self.name, table)
            self.commit(folder, operation, meta, folder.content, **parameters)
        else:
            table.meta = meta

    def set_properties(self) -> None:
        table = self.estate.find(self.name)
        check_properties(self.definition.properties, bool(table and table.format == "delta"))
        self._add_properties("SET TBLPROPERTIES")

    def add_constraint(self) -> None:
        self.estate.delta(self.name, "ADD CONSTRAINT")
        self._add_properties("ADD CONSTRAINT")

    def _add_properties(self, operation: str) -> None:
        new = dict(self.definition.properties)
        comment = {"comment": new.pop("comment")} if "comment" in new else {}

        def change(meta: Meta) -> Meta:
            text = comment.get("comment", meta.comment)
            return meta._replace(properties=meta.properties | new, comment=text)

        self._edit(operation, change, properties=json.dumps(self.definition.properties))

    def drop_constraint(self) -> None:
        self.estate.delta(self.name, "DROP CONSTRAINT")
        self._remove_properties("DROP CONSTRAINT")

    def unset_properties(self) -> None:
        self._remove_properties("UNSET TBLPROPERTIES")

    def _remove_properties(self, operation: str) -> None:
        keys = self.command.words

        def change(meta: Meta) -> Meta:
            return meta._replace(
                properties={k: v for k, v in meta.properties.items() if k not in keys}
            )

        self._edit(operation, change, properties=json.dumps(keys))

    def comment(self) -> None:
        text = self.definition.comment
        properties = json.dumps({"comment": text})
        self._edit("SET TBLPROPERTIES", lambda m: m._replace(comment=text), properties=properties)

    def comment_column(self) -> None:
        (new,) = self.definition.columns

        def change(meta: Meta) -> Meta:
            columns = {column.name.lower(): column for column in meta.columns}
            if new.name.lower() not in columns:
                raise errors.unknown_column(new.name)
            columns[new.name.lower()] = columns[new.name.lower()]._replace(comment=new.comment)
            return meta._replace(columns=tuple(columns.values()))

        self._edit("CHANGE COLUMN", change, column=json.dumps({"name": new.name}))

    def add_columns(self) -> None:
        self._edit(
            "ADD COLUMNS", lambda m: m._replace(columns=(*m.columns, *self.definition.columns))
        )

    def add_partition(self) -> None:
        table, location = self.estate.stored(self.name, "ADD PARTITION"), self.definition.location
        spec, place = self.command.words[0], location and location_of(location)
        owners = {at: other for other, at in self.estate.partitions(self.name, table).items()}
        if place in owners:  # It gets the files that are there now, though not later ones.
            folder = self.estate.folder(self.name, table)
            shared = [f for f in folder.content.files if spec_of(f.partition) == owners[place]]
            partition = partition_of(table.meta, spec_values(spec))
            more = [f._replace(partition=partition, token=digest(f.token, spec)) for f in shared]
            if more and owners[place] != spec:
                folder.write(Content.of([*folder.content.files, *more]))
        table.partitions = (table.partitions or {}) | {spec: place}

    def drop_partition(self) -> None:
        table = self.estate.stored(self.name, "DROP PARTITION")
        spec, folder = self.command.words[0], self.estate.folder(self.name, table)
        kept = [file for file in folder.content.files if spec_of(file.partition) != spec]
        if len(kept) < len(folder.content.files):
            folder.write(Content.of(kept))
        elif spec not in (table.partitions or {}):
            raise errors.not_understood("which rows a partition holds")
        (table.partitions or {}).pop(spec, None)

    def rename_partition(self) -> None:
        """As in Hive, only a managed table's files move."""
        table = self.estate.stored(self.name, "RENAME PARTITION")
        (old, new), folder = self.command.words, self.estate.folder(self.name, table)
        partition = partition_of(table.meta, spec_values(new))
        files = [
            file._replace(partition=partition, token=digest(file.token, new))
            if spec_of(file.partition) == old
            else file
            for file in folder.content.files
        ]
        if tuple(files) == folder.content.files:
            raise errors.not_understood("which rows a partition holds")
        folder.write(Content.of(files))
        place = (table.partitions or {}).pop(old, None) or f"{table.location}/{old}"
        if table.type == "EXTERNAL":
            table.partitions = (table.partitions or {}) | {new: place}

    def set_location(self) -> None:
        table = self.estate.stored(self.name, "SET LOCATION")
        table.location = location_of(self.definition.location or "")

    def analyze(self) -> None:
        table = self.estate.stored(self.name, "ANALYZE TABLE")
        table.statistics = self.estate.folder(self.name, table).content.bytes

    def maintain(self) -> None:
        verb = self.command.verb
        folder = self.estate.delta(self.name, verb)
        meta, content = folder.commits[-1].meta, folder.content
        if verb == "OPTIMIZE" and content.files:
            parts = [(dict(file.partition), Content(*file[3:])) for file in content.files]
            now = self.estate.next_moment(self.workspace.clock.now())
            content = Content.of(written(meta, parts, now))
        for operation in ["OPTIMIZE"] if verb == "OPTIMIZE" else ["VACUUM START", "VACUUM END"]:
            self.commit(folder, operation, meta, content)
        if verb == "OPTIMIZE":
            folder.write(folder.content)

    def look(self) -> None:
        self.estate.table(self.name)


def default_location(estate: Estate, name: Name) -> str:
    return f"{estate.schema(name).location}/{name[2]}"


ALTERS: dict[str, Callable[[Alter], None]] = {
    "CREATE SCHEMA": Alter.create_schema,
    "DROP SCHEMA": Alter.drop_schema,
    "DROP": Alter.drop,
    "RENAME": Alter.rename,
    "SET PROPERTIES": Alter.set_properties,
    "UNSET PROPERTIES": Alter.unset_properties,
    "ADD CONSTRAINT": Alter.add_constraint,
    "DROP CONSTRAINT": Alter.drop_constraint,
    "COMMENT": Alter.comment,
    "COMMENT COLUMN": Alter.comment_column,
    "ADD COLUMNS": Alter.add_columns,
    "ADD PARTITION": Alter.add_partition,
    "DROP PARTITION": Alter.drop_partition,
    "RENAME PARTITION": Alter.rename_partition,
    "SET LOCATION": Alter.set_location,
    "ANALYZE": Alter.analyze,
    "OPTIMIZE": Alter.maintain,
    "VACUUM": Alter.maintain,
    "REPAIR": Alter.look,
    "REFRESH": Alter.look,
}
