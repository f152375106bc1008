"""Drives the real hoistd and hoistctl."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .waiting import wait_until
from .warehouse import Json, Warehouse

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("HOIST_BUILD", "build/asan")
SANITIZER_REPORT = re.compile(r"ERROR: \w+Sanitizer|runtime error: |-(CRITICAL|ERROR) \*\*")
REAL_WORKSPACE = bool(os.environ.get("HOIST_TEST_WORKSPACE"))
# The developer's own credentials never reach a test, nor their proxies one of the local warehouse.
PROXIES = "" if REAL_WORKSPACE else r"|\w+_proxy$"
FOREIGN = re.compile("DATABRICKS_|ARM_|HOIST_|NOTIFY_SOCKET|JOURNAL_STREAM" + PROXIES, re.I)
TIMEOUT = 500


@dataclass(frozen=True)
class Reply:
    code: int
    out: str
    err: str

    @property
    def text(self) -> str:
        return self.out + self.err

    @property
    def json(self) -> Any:
        return json.loads(self.out)


class Hoist:
    """One installation in `directory`. Nothing runs until `start`."""

    def __init__(self, warehouse: Warehouse, directory: Path, build: Path = BUILD) -> None:
        self.warehouse = warehouse
        self.directory = directory
        self.build = build
        self.config = directory / "hoist.conf"
        self.mapping = directory / "mapping.csv"
        self.token_file = directory / "token"
        self.state_dir = directory / "state"
        self.store = self.state_dir / "hoist.db"
        self.log_file = directory / "hoistd.log"
        # Apart from the rest, because a socket's path is limited to 107 bytes.
        self.socket = Path(tempfile.mkdtemp(prefix="hoist-")) / "hoistd.sock"
        self.process: subprocess.Popen[bytes] | None = None
        self.env = {name: value for name, value in os.environ.items() if not FOREIGN.match(name)}
        self.env |= {"HOME": str(directory), "HOIST_SOCKET": str(self.socket)}
        self.env |= {"G_SLICE": "always-malloc", "UBSAN_OPTIONS": "print_stacktrace=1"}
        self.settings: dict[str, Json] = {
            "warehouse": {
                "host": warehouse.url,
                "warehouse_id": warehouse.warehouse_id,
                "token_file": self.token_file,
            },
            "daemon": {"state_dir": self.state_dir, "socket": self.socket, "mapping": self.mapping},
            "migrate": {"retry_delay": "20ms", "settle_time": "1s"},
        }
        self.state_dir.mkdir(parents=True, exist_ok=True)
        self.token_file.touch(0o600)
        self.token_file.write_text(warehouse.token + "\n")
        self.set_mapping()
        self.configure()

    # Files

    def configure(self, **sections: Mapping[str, Any]) -> Hoist:
        """configure(migrate={"concurrency": 2}) rewrites the settings; None removes a key."""
        for section, values in sections.items():
            self.settings.setdefault(section, {}).update(values)
        lines = []
        for section, values in self.settings.items():
            lines.append(f"[{section}]")
            lines += [f"{key} = {value}" for key, value in values.items() if value is not None]
        self.config.write_text("\n".join(lines) + "\n")
        return self

    def set_mapping(self, *lines: str) -> None:
        """Lines such as "sales,<Skip>". <Root> is the test's catalog unless a line gives it."""
        if not any(line.startswith("<Root>") for line in lines):
            lines = (f"<Root>,{self.warehouse.catalog}", *lines)
        rows = [line if line.count(",") > 1 else line + "," for line in lines]
        self.mapping.write_text("\n".join(["Element,Target,Notes", *rows]) + "\n")

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    # The daemon

    def spawn(self, env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
        assert not self.running, "hoistd is already running"
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                [self.build / "hoistd", "--config", self.config],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.directory,
                env=self.env | dict(env or {}),
            )
        return self.process

    def start(self, env: Mapping[str, str] | None = None, **sections: Mapping[str, Any]) -> Hoist:
        """Takes settings as `configure` does, and returns once the daemon answers."""
        if sections:
            self.configure(**sections)
        process = self.spawn(env)
        wait_until(lambda: self.answers() or not self.running, "hoistd to start")
        if not self.running:
            self.process = None
            raise AssertionError(f"hoistd exited with {process.returncode}:\n{self.log[-3000:]}")
        return self

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def answers(self) -> bool:
        try:
            return bool(self.send(b'{"command": "status", "args": {}}\n'))
        except (ConnectionError, FileNotFoundError):
            return False

    def wait_exit(self) -> int:
        assert self.process, "hoistd was not started"
        code = self.process.wait(TIMEOUT)
        self.process = None
        return code

    def signal(self, number: int) -> None:
        assert self.process, "hoistd was not started"
        self.process.send_signal(number)

    def stop(self) -> None:
        self.signal(signal.SIGTERM)
        code = self.wait_exit()
        assert code == 0, f"hoistd exited with {code}:\n{self.log[-6000:]}"

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.wait_exit()

    def restart(self, **sections: Mapping[str, Any]) -> Hoist:
        self.stop()
        return self.start(None, **sections)

    def close(self) -> None:
        """Fails if the daemon died unnoticed, will not stop cleanly, or upset a sanitizer."""
        try:
            if self.process:
                self.stop()
            check_sanitizers(self.log)
        finally:
            self.token_file.unlink(missing_ok=True)  # It can be a real workspace's.
            if self.running:
                self.kill()
            shutil.rmtree(self.socket.parent, ignore_errors=True)

    # Copies of the store

    def backup(self, folder: Path) -> Path:
        """Fills a new folder by `hoistctl backup`, for `restore`."""
        folder.mkdir()
        self.ctl("backup", folder / self.store.name)
        return folder

    def snapshot(self, folder: Path) -> Path:
        """Copies state_dir at one instant, as a machine's snapshot does, for `restore`."""
        assert self.process, "hoistd was not started"
        self.signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        try:
            shutil.copytree(self.state_dir, folder)
        finally:
            self.signal(signal.SIGCONT)
        return folder

    def restore(self, folder: Path, env: Mapping[str, str] | None = None) -> Hoist:
        """Starts the daemon anew, with nothing in state_dir but what the folder holds."""
        if self.process:
            self.kill()
        shutil.rmtree(self.state_dir)
        shutil.copytree(folder, self.state_dir)
        return self.start(env)

    # Commands

    def run(self, program: str, *args: object, code: int | None = 0, **options: Any) -> Reply:
        """Checks the exit code, unless `code` is None. Takes `input`, `env` and `cwd`."""
        command = [str(self.build / program), *map(str, args)]
        options["env"] = self.env | options.get("env", {})
        options = {"input": "", "cwd": self.directory, "timeout": TIMEOUT, **options}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        reply = Reply(done.returncode, done.stdout, done.stderr)
        check_sanitizers(reply.err)
        assert code in (None, reply.code), (
            f"{program} {' '.join(command[1:])} exited with {reply.code}, not {code}:\n{reply.text}"
        )
        return reply

    def ctl(self, *args: object, code: int | None = 0, **options: Any) -> Reply:
        return self.run("hoistctl", *args, code=code, **options)

    def json(self, *args: object, code: int | None = 0, **options: Any) -> Any:
        return self.ctl("--json", *args, code=code, **options).json

    def hoistd(self, *args: object, code: int | None = 0, **options: Any) -> Reply:
        """A run that ends by itself, such as hoistd("--check")."""
        return self.run("hoistd", "--config", self.config, *args, code=code, **options)

    def background(self, *args: object, **options: Any) -> subprocess.Popen[str]:
        """Starts hoistctl, with both of its outputs on one pipe."""
        usual = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        command = [str(self.build / "hoistctl"), *map(str, args)]
        options = {**usual, "cwd": self.directory, "env": self.env, **options}
        return subprocess.Popen(command, text=True, **options)

    # The socket

    def connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(TIMEOUT)
        try:
            connection.connect(str(self.socket))
        except OSError:
            connection.close()
            raise
        return connection

    def send(self, data: bytes) -> bytes:
        """Sends any bytes, and returns the first line of the answer."""
        with self.connect() as connection, connection.makefile("rb") as lines:
            with contextlib.suppress(BrokenPipeError):
                connection.sendall(data)
            return lines.readline()

    def request(self, command: str, /, **args: Any) -> Json:
        """The whole reply, with its `ok`."""
        line = self.send(json.dumps({"command": command, "args": args}).encode() + b"\n")
        if not line.endswith(b"\n"):
            raise ConnectionError(f"hoistd did not answer {command}")
        return dict(json.loads(line))

    # The status tables

    def query(self, sql: str, *parameters: object) -> list[Json]:
        address = f"{self.store.as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True, timeout=60)) as store:
            store.row_factory = sqlite3.Row
            return [dict(row) for row in store.execute(sql, parameters)]

    def tables(self) -> dict[str, Json]:
        """The rows of `tables` by db.table, with `warnings` parsed."""
        return {
            f"{row['database']}.{row['name']}": row | {"warnings": json.loads(row["warnings"])}
            for row in self.query("SELECT * FROM tables ORDER BY database, name")
        }

    def table(self, name: str) -> Json:
        return self.tables()[name]

    def states(self) -> dict[str, str]:
        return {name: row["state"] for name, row in self.tables().items()}

    def database(self, name: str) -> Json:
        """Its row of `databases`, with `upgrade_messages` parsed."""
        (row,) = self.query("SELECT * FROM databases WHERE database = ?", name)
        return row | {"upgrade_messages": json.loads(row["upgrade_messages"])}

    def events(self, name: str) -> list[Json]:
        return self.query(
            "SELECT * FROM events WHERE database || '.' || name = ? ORDER BY id", name
        )

    def wait_for(self, name: str, **expected: object) -> Json:
        """wait_for("sales.orders", state="done") returns the row once it has those values."""

        def row_if_there() -> Json | None:
            assert self.running, f"hoistd is not running:\n{self.log[-3000:]}"
            row = self.tables().get(name)
            return row if row and all(row[key] == expected[key] for key in expected) else None

        return wait_until(row_if_there, f"{name} to have {expected}", timeout=240)

    def wait_for_trouble(self, code: str) -> str:
        """Until that holds the queue up. Returns the reason that `status` gives."""

        def status_if_so() -> Json | None:
            status: Json = self.json("status")
            return status if status["trouble_code"] == code else None

        return str(wait_until(status_if_so, f"the trouble {code}")["paused_reason"])

    def stored_bytes(self) -> bytes:
        """The store with its log, in which to look for what must not be kept."""
        return b"".join(path.read_bytes() for path in self.state_dir.glob("hoist.db*"))


def check_sanitizers(output: str) -> None:
    if found := SANITIZER_REPORT.search(output):
        raise AssertionError(f"a sanitizer or GLib complained:\n{output[found.start() :][:8000]}")
