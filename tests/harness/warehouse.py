"""The tests' side of the local warehouse: tables, the ledger, faults, principals and jobs.

Only `post` passes through Databricks' APIs. The rest meets no fault, and is not in the ledger.
"""

from __future__ import annotations

import functools
import json
import urllib.error
import urllib.request
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .waiting import wait_until

Json = dict[str, Any]
Row = list[str | None]

TOKEN = "local-test-token"
CLIENT_SOURCES = ("warehouse", "cluster", "api")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class SqlFailed(Exception):
    def __init__(self, error_class: str, sqlstate: str, message: str) -> None:
        super().__init__(message)
        self.error_class = error_class
        self.sqlstate = sqlstate


@dataclass(frozen=True)
class Statement:
    """A line of the ledger."""

    number: int
    id: str
    text: str
    tags: dict[str, str | None]
    principal: str
    source: str  # warehouse, cluster, api (a request about grants), job or test
    job_id: int | None
    kind: str  # SELECT, CREATE, INSERT, ...
    state: str
    held: bool
    writes: bool  # it is of a kind that changes something
    wrote: bool  # and it did, whatever its state says
    scanned: list[str]
    start: float
    end: float | None
    charged: float  # the seconds that the cost model gave it, after `time_scale`
    error: str | None


@dataclass(frozen=True)
class Trigger:
    """A fault or a rule that is in force. As a context manager, it is released at the end."""

    warehouse: Warehouse
    group: str
    number: int

    @property
    def hits(self) -> int:
        return int(self.warehouse.control("hits", group=self.group, number=self.number))

    def wait(self, hits: int = 1) -> None:
        """Until that many calls or statements have matched."""
        wait_until(lambda: self.hits >= hits, f"{hits} to match {self.group} {self.number}")

    def release(self) -> None:
        """Lets go of what it holds, and matches nothing more."""
        self.warehouse.control("release", group=self.group, number=self.number)

    def __enter__(self) -> Trigger:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Hold(Trigger):
    def wait(self, hits: int = 1) -> None:
        """Until that many statements have matched, and have got as far as a hold."""
        super().wait(hits)
        wait_until(lambda: self.warehouse.stats()["held"] >= hits, "statements to be held")


class Warehouse:
    warehouse_id = "local"
    cluster_id = "local-cluster"

    def __init__(self, url: str, token: str = TOKEN, workspace: str = "main") -> None:
        self.url = url  # where Hoist is pointed
        self.token = token
        self._control_url = url
        self._workspace = workspace

    def control(self, method: str, /, **arguments: Any) -> Any:
        request = urllib.request.Request(
            f"{self._control_url}/control/{self._workspace}/{method}",
            json.dumps(arguments).encode(),
            {"Authorization": f"Bearer {self.token}"},
        )
        try:
            with DIRECT.open(request, timeout=600) as response:
                return json.load(response)["result"]
        except urllib.error.HTTPError as error:
            raise ValueError(f"{method}: {error.read().decode()}") from None

    def post(self, path: str, body: str) -> None:
        """Calls one of Databricks' APIs, as an admin would with curl."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        DIRECT.open(urllib.request.Request(self.url + path, body.encode(), headers)).close()

    def open(self) -> Warehouse:
        """A new workspace on a port of its own. On `memory` it is empty; Spark's tables are shared,
        and so are its clock, principals and SQL switches."""
        opened = self.control("open")
        workspace = Warehouse(self._control_url, self.token, opened["workspace"])
        workspace.url = opened["url"]
        return workspace

    def close(self) -> None:
        self.control("close")

    # Names

    @functools.cached_property
    def engine(self) -> str:
        return str(self.control("about")["engine"])

    @functools.cached_property
    def directory(self) -> Path:
        """On Spark, dbfs:/x is `directory`/dbfs/x and s3://lake/x is `directory`/s3/lake/x."""
        return Path(self.control("about")["directory"])

    def name(self, stem: str) -> str:
        """A name that no other test on this engine uses: on `memory`, the stem itself."""
        return f"{stem}_{self._workspace}" if self.engine == "spark" else stem

    def database(self, stem: str) -> str:
        self.sql(f"CREATE DATABASE IF NOT EXISTS hive_metastore.{self.name(stem)}")
        return self.name(stem)

    def schema(self, stem: str) -> str:
        """A new schema in this test's catalog, as catalog.schema."""
        self.sql(f"CREATE SCHEMA {self.catalog}.{stem}")
        return f"{self.catalog}.{stem}"

    @functools.cached_property
    def db(self) -> str:
        """This test's Hive database, made on first use: `sales` on `memory`."""
        return self.database("sales")

    @functools.cached_property
    def catalog(self) -> str:
        """This test's catalog, made on first use: `main` on `memory`."""
        self.sql(f"CREATE CATALOG IF NOT EXISTS {self.name('main')}")
        return self.name("main")

    # Tables

    def sql(self, *statements: str, **how: Any) -> list[Row]:
        """Runs each in turn, with hive_metastore as the current catalog, and returns the last one's
        rows, as text. Raises SqlFailed.

        `how` is any of principal, catalog, schema, cluster, enforce_grants, and history=True to
        show it in the query history. With no principal it is "admin", and passes every check of
        Unity Catalog's; a principal that is named has only its own rights.
        """
        rows: list[Row] = []
        for statement in statements:
            rows = self._run(statement, **how)["rows"]
        return rows

    def records(self, statement: str, **how: Any) -> list[dict[str, str | None]]:
        result = self._run(statement, **how)
        return [dict(zip(result["columns"], row, strict=True)) for row in result["rows"]]

    def value(self, statement: str, **how: Any) -> str | None:
        return self.sql(statement, **how)[0][0]

    def _run(self, sql: str, history: bool = False, **session: Any) -> Json:
        session = {"catalog": "hive_metastore"} | session
        result: Json = self.control("sql", sql=sql, session=session, history=history)
        if "error" in result:
            raise SqlFailed(*result["error"])
        return result

    def python(self, code: str) -> str:
        """Runs a command on the cluster, and returns what it prints."""
        return str(self.control("python", code=code))

    def seed(self, *tables: str | Mapping[str, Any], **each: Any) -> None:
        """seed("sales.a", {"name": "sales.b", "format": "delta"}, rows=5); see Engine.seed."""
        specs = [each | ({"name": t} if isinstance(t, str) else dict(t)) for t in tables]
        self.control("seed", tables=specs)

    def tables(self, prefix: str = "") -> dict[str, Json]:
        """By three-part name; see Engine.tables."""
        return {table["name"]: table for table in self.control("tables", prefix=prefix)}

    def table(self, name: str) -> Json:
        return self.tables(name)[name]

    def grants(self, prefix: str = "") -> list[Json]:
        return list(self.control("grants", prefix=prefix))

    def alter(self, table: str, **changes: Any) -> None:
        """Changes that SQL cannot make; see Engine.alter."""
        self.control("alter", table=table, changes=changes)

    # The workspace

    def switch(self, **values: Any) -> Json:
        """Sets switches, the HTTP layer's or the engine's, and returns all of them."""
        return dict(self.control("switches", values=values))

    def now(self) -> float:
        return float(self.control("clock"))

    def advance(self, seconds: float = 0, days: float = 0) -> None:
        """Statements that this leaves unpolled for 15 minutes are cancelled."""
        self.control("clock", advance=seconds + days * 86400)

    def save(self) -> Json:
        """All of a workspace on `memory` but its rules, faults and tokens, as plain data."""
        return dict(json.loads(self.control("save")))

    def load(self, state: Json) -> None:
        """Into a new workspace. Its clock goes on from the moment of `save`."""
        self.control("load", state=json.dumps(state))

    def set_warehouse(self, state: str = "RUNNING", **fields: Any) -> None:
        """A statement starts a STOPPED one. STARTING lasts until the next call of this."""
        self.control("set_warehouse", state=state, fields=fields)

    def set_cluster(self, state: str = "RUNNING", **fields: Any) -> None:
        """Any state but RUNNING loses the contexts."""
        self.control("set_cluster", state=state, fields=fields)

    def set_reachable(self, reachable: bool) -> None:
        """False closes the port and its connections. Statements go on."""
        self.control("set_reachable", reachable=reachable)

    def listen_tls(self) -> tuple[str, Path]:
        """A second URL for this workspace, and the private CA that signed its certificate."""
        return self.control("listen", tls=True), self.directory / "ca.pem"

    # Principals

    def set_principal(self, name: str, **about: Any) -> None:
        """groups, admin, exists, workspace_local. SCIM takes a@b for a user, a UUID for a service
        principal, and any other name for a group."""
        self.control("set_principal", name=name, about=about)

    def add_token(
        self, principal: str = "admin", token: str | None = None, scopes: Sequence[str] = ()
    ) -> str:
        """With no `scopes` it may call every API."""
        token = token or f"token-of-{principal}"
        self.control("add_token", token=token, principal=principal, scopes=scopes)
        return token

    def revoke_token(self, token: str) -> None:
        self.control("revoke_token", token=token)

    def add_client(
        self, client_id: str, secret: str, principal: str = "admin", scopes: Sequence[str] = ()
    ) -> None:
        """For OAuth at /oidc/v1/token, and for Entra at /TENANT/oauth2/token."""
        self.control(
            "add_client", client_id=client_id, secret=secret, principal=principal, scopes=scopes
        )

    def expire_tokens(self) -> None:
        self.control("expire_tokens")

    def issued_tokens(self) -> list[str]:
        return list(self.control("issued_tokens"))

    # What happened

    def ledger(
        self, pattern: str = "", after: int = 0, source: Sequence[str] = CLIENT_SOURCES
    ) -> list[Statement]:
        """Clients' statements that match, oldest first. `after` takes a `mark()`."""
        lines = self.control("ledger", pattern=pattern, after=after, source=source)
        return [Statement(**line) for line in lines]

    def writes(self, pattern: str = "", after: int = 0) -> list[Statement]:
        """Those that tried to write; `wrote` says which did."""
        return [each for each in self.ledger(pattern, after) if each.writes]

    def mark(self) -> int:
        return int(self.stats()["last"])

    def requests(self, call: str = ".*") -> list[Json]:
        """The latest HTTP requests: {at, call, method, path, headers, status, fault}."""
        return list(self.control("requests", call=call))

    def stats(self) -> Json:
        """statements, writes, in_flight, peak, held, late_twins, contexts, calls (counts by name)
        and hits (of faults and rules)."""
        return dict(self.control("stats"))

    def bytes_read(self) -> int:
        """From tables' files so far, by every statement on this engine, the tests' own included."""
        return int(self.control("bytes_read"))

    def wait_idle(self) -> None:
        wait_until(lambda: not self.stats()["in_flight"], "the warehouse to be idle")

    # What should go wrong. Each takes pattern, writes, skip, times (None: always), probability
    # and seed; localwh/rules.py lists the kinds and their fields.

    def fault(self, kind: str, call: str = "submit", pattern: str = "", **fields: Any) -> Trigger:
        """Spoils an HTTP call, once unless told otherwise. `call` is a regular expression for the
        names in localwh/api/: submit, poll, chunk, cancel, history, token, jobs.update, ..."""
        fields |= {"kind": kind, "call": call, "pattern": pattern}
        return Trigger(self, "fault", self.control("add_trigger", group="fault", fields=fields))

    def rule(self, kind: str, pattern: str = "", **fields: Any) -> Trigger:
        """Acts on a statement, once unless told otherwise, `at` its start, commit or end."""
        fields |= {"kind": kind, "pattern": pattern}
        return Trigger(self, "rule", self.control("add_trigger", group="rule", fields=fields))

    def hold(self, pattern: str = "", times: int | None = None, **fields: Any) -> Hold:
        """Keeps every match RUNNING until released: before it reads, or with at="end" after it has
        taken effect."""
        return Hold(self, "rule", self.rule("hold", pattern, times=times, **fields).number)

    def fail(self, pattern: str, message: str, times: int | None = None, **fields: Any) -> Trigger:
        """Fails every match. Its sqlstate is the one in the message, unless one is given."""
        sqlstate = message.partition("SQLSTATE: ")[2][:5]
        fields = {"message": message, "times": times, "sqlstate": sqlstate} | fields
        return self.rule("fail", pattern, **fields)

    def answer(
        self, pattern: str, columns: Sequence[str], rows: Sequence[Row], **fields: Any
    ) -> Trigger:
        """Answers every match with these rows, and does not run it."""
        return self.rule("rows", pattern, columns=columns, rows=rows, **{"times": None} | fields)

    def meanwhile(self, pattern: str, sql: str, at: str = "end", **fields: Any) -> Trigger:
        """Runs `sql` (with three-part names) as `principal`, just as the first match ends."""
        return self.rule("sql", pattern, sql=sql, at=at, **fields)

    def clear_faults(self) -> None:
        """Releases every fault and rule."""
        self.control("release", group="fault")
        self.control("release", group="rule")

    # Jobs

    def add_job(
        self,
        name: str,
        *sql: str,
        parameters: Mapping[str, str] | None = None,
        run_as: str = "admin",
        settings: Json | None = None,
        **program: Any,
    ) -> int:
        """A job whose runs execute `sql`, in which $table is the parameter `table` and $n counts.

        With every=SECONDS it has a schedule; with settings={"continuous": {}} it always runs;
        rounds=None keeps a run going until it is cancelled. See Job in localwh/jobs.py.
        """
        task = {"task_key": "main", "notebook_task": {"notebook_path": f"/Jobs/{name}"}}
        usual: Json = {"name": name, "run_as": {"user_name": run_as}, "tasks": [task]}
        if parameters:
            usual["parameters"] = [{"name": k, "default": v} for k, v in parameters.items()]
        if program.get("every") and not {"trigger", "triggers"} & set(settings or {}):
            cron = {"quartz_cron_expression": "0 * * * * ?", "timezone_id": "UTC"}
            usual["schedule"] = cron | {"pause_status": "UNPAUSED"}
        program["sql"] = sql
        return int(self.control("add_job", settings=usual | (settings or {}), program=program))

    def add_code(self, name: str, text: str, **fields: str) -> None:
        """A file by its path, which with a `language` is a notebook; or a saved query by its id."""
        self.control("add_code", name=name, fields=fields | {"text": text})

    def job(self, job_id: int, **program: Any) -> Json:
        """Its settings. sql=[...] deploys new code."""
        return dict(self.control("job", job_id=job_id, program=program))

    def jobs(self) -> list[Json]:
        """Every job's settings, oldest first."""
        return list(self.control("jobs"))

    def run_job(self, job_id: int) -> int:
        return int(self.control("run_job", job_id=job_id))

    def runs(self, job_id: int) -> list[Json]:
        """Oldest first, as the Jobs API describes them. Their SQL is in ledger(source=["job"])."""
        return list(self.control("runs", job_id=job_id))

    def add_lineage(
        self,
        table: str,
        entity_id: int | str,
        entity: str = "job",
        writes: bool = True,
        age: float = 0,
    ) -> None:
        """Records a use, `age` seconds ago. What jobs' runs read and write is recorded anyway.
        From then on lineage covers Hive tables."""
        self.switch(hive_lineage=True)
        use = {"table": table, "writes": writes, "entity": entity, "entity_id": entity_id}
        self.control("add_lineage", age=age, **use)
