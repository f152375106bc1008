"""DEEP CLONE, which open-source Delta lacks: copy the files, and commit them to a log."""

import json
import os
import shutil
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from ...engine import Json, Result
from .. import errors
from ..backend import CLONE_HEADER, table_of
from ..command import Command
from ..switches import SqlSwitches
from .storage import Storage


@dataclass
class Snapshot:
    version: int = -1
    metadata: Json = field(default_factory=dict)
    protocol: Json = field(default_factory=dict)
    files: dict[str, Json] = field(default_factory=dict)
    carried: dict[str, Json] = field(default_factory=dict)  # streams' and features' state


def _commit_file(folder: Path, version: int) -> Path:
    return folder / "_delta_log" / f"{version:020}.json"


def read_log(folder: Path, version: int | None = None) -> Snapshot:
    """From the commits alone, which Delta keeps for 30 days."""
    snapshot = Snapshot()
    while snapshot.version != version and _commit_file(folder, snapshot.version + 1).exists():
        snapshot.version += 1
        for line in _commit_file(folder, snapshot.version).read_bytes().splitlines():
            _apply(snapshot, json.loads(line))
    if version is not None and snapshot.version not in (version, -1):
        raise errors.unknown_version(version, snapshot.version)
    return snapshot


def _apply(snapshot: Snapshot, action: Json) -> None:
    ((kind, body),) = action.items()
    if kind == "add":
        snapshot.files[body["path"]] = body
    elif kind == "remove":
        # A file whose deletion vector changes is added and removed in one commit, in any order.
        if snapshot.files.get(body["path"], {}).get("deletionVector") == body.get("deletionVector"):
            snapshot.files.pop(body["path"], None)
    elif kind == "metaData":
        snapshot.metadata = body
    elif kind == "protocol":
        snapshot.protocol = body
    elif kind in ("txn", "domainMetadata"):
        snapshot.carried[kind + (body.get("appId") or body["domain"])] = action


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copyfile(source, target)
    except FileNotFoundError:
        raise errors.missing_file(source.name) from None


class Clone:
    def __init__(self, command: Command, storage: Storage, source: str, target: str) -> None:
        self.command, self.storage = command, storage
        self.source, self.target = storage.local(source), storage.local(target)
        self.new = read_log(self.source, command.other.version if command.other else None)
        if self.new.version < 0:
            raise errors.no_delta_log(command.other_name)
        self.old = read_log(self.target)

    def run(self, switches: SqlSwitches) -> Result:
        kept = self.old.files if switches.reclone_is_incremental else {}
        files = {self._own_path(path): add for path, add in self.new.files.items()}
        added = {p: add for p, add in files.items() if not _same_file(add, kept.get(p))}
        removed = [a for p, a in self.old.files.items() if not _same_file(a, files.get(p))]
        for path, add in added.items():
            origin = unquote(add["path"])
            source = self.storage.local(origin) if ":/" in origin else self.source / origin
            _copy_file(source, self.target / unquote(path))
        for vector in self.source.rglob("deletion_vector_*.bin"):
            _copy_file(vector, self.target / vector.relative_to(self.source))
        self._commit(
            {"protocol": self.new.protocol},
            {"metaData": self._metadata(switches)},
            *self.new.carried.values(),
            *({"remove": _removal(add)} for add in removed),
            *({"add": {**add, "path": path, "dataChange": True}} for path, add in added.items()),
        )
        figures = [_size(*files.values()), len(files), len(removed), len(added)]
        figures += [_size(*removed), _size(*added.values())]
        return table_of(CLONE_HEADER, [[str(figure) for figure in figures]])

    @staticmethod
    def _own_path(path: str) -> str:
        """A shallow clone names its files in full."""
        return quote(unquote(path).rpartition("/")[2]) if ":/" in path else path

    def _metadata(self, switches: SqlSwitches) -> Json:
        old = self.old.metadata if switches.reclone_keeps_metadata else {}
        properties = {**old.get("configuration", {}), **self.new.metadata["configuration"]}
        metadata = {
            **self.new.metadata,
            "id": self.old.metadata.get("id") or str(uuid.uuid4()),
            "description": old.get("description"),
            "configuration": properties | self.command.definition.properties,
        }
        return {key: value for key, value in metadata.items() if value is not None}

    def _commit(self, *actions: Json) -> None:
        now = int(time.time() * 1000)
        parameters = {"source": errors.dotted(self.command.other_name), "isShallow": "false"}
        info = {
            "timestamp": now,
            "userName": self.command.principal,
            "operation": "CLONE",
            "operationParameters": {**parameters, "sourceVersion": str(self.new.version)},
            "isolationLevel": "Serializable",
            "isBlindAppend": False,
        }
        if self.new.metadata["configuration"].get("delta.enableInCommitTimestamps") == "true":
            info["inCommitTimestamp"] = now
        path = _commit_file(self.target, self.old.version + 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{uuid.uuid4()}.tmp")
        partial.write_text("".join(json.dumps(a) + "\n" for a in ({"commitInfo": info}, *actions)))
        try:
            os.link(partial, path)
        except FileExistsError:
            text = "A concurrent transaction has written new data since this one read the table."
            raise errors.error("DELTA_CONCURRENT_WRITE", "2D521", text) from None
        finally:
            partial.unlink()


def _same_file(one: Json, other: Json | None) -> bool:
    return other is not None and one.get("deletionVector") == other.get("deletionVector")


def _removal(add: Json) -> Json:
    known: Json = {key: add[key] for key in ("path", "deletionVector") if key in add}
    return {**known, "deletionTimestamp": int(time.time() * 1000), "dataChange": True}


def _size(*files: Json) -> int:
    return sum(add["size"] for add in files)
