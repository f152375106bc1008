"""What tests can ask of a workspace: POST /control/WORKSPACE/METHOD, with its arguments as JSON.

tests/harness/warehouse.py is the client, and explains each call.
"""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Sequence
from typing import Any

from . import saving
from .api.jobs import describe_run
from .engine import ADMIN, Json, Session, SqlError
from .executor import Execution, call_engine
from .identity import EVERY_SCOPE, Client, Token
from .jobs import Job, Use, full_name
from .rules import CLIENT_SOURCES, Fault, Rule, Triggers
from .workspace import Workspace


class Control:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._engine = workspace.engine
        self._executor = workspace.executor
        self._triggers: dict[str, Triggers[Any]] = {
            "fault": workspace.faults,
            "rule": workspace.executor.rules,
        }
        self.changed_engine = False

    # Tables

    async def sql(self, sql: str, session: Json, history: bool = False) -> Json:
        who = Session(**session, superuser="principal" not in session)
        try:
            if not history:
                result = await call_engine(self._engine, lambda: self._engine.execute(sql, who))
            else:
                execution = self._executor.submit(Execution(sql, sql, who, "test"))
                await self._executor.wait(execution)
                if execution.result is None:
                    raise execution.error or SqlError("QUERY_CANCELED", "HY008", "Canceled")
                result = execution.result
        except SqlError as error:
            return {"error": [error.error_class, error.sqlstate, error.message]}
        return {"columns": [column.name for column in result.columns], "rows": result.rows}

    async def python(self, code: str) -> str | None:
        session = Session(cluster=True, catalog="hive_metastore")
        command = self._engine.prepare_command("python", code, session)
        try:
            return (await call_engine(self._engine, command.finish)).text
        except SqlError as error:
            raise ValueError(error.message) from None

    async def seed(self, tables: list[Json]) -> None:
        await call_engine(self._engine, lambda: self._engine.seed(tables))

    async def tables(self, prefix: str = "") -> list[Json]:
        return await call_engine(self._engine, lambda: self._engine.tables(prefix))

    async def grants(self, prefix: str = "") -> list[Json]:
        return await call_engine(self._engine, lambda: self._engine.grants(prefix))

    async def alter(self, table: str, changes: Json) -> None:
        await call_engine(self._engine, lambda: self._engine.alter(table, changes))

    # The workspace

    async def switches(self, values: Json) -> Json:
        switches = self._workspace.switches
        own = dataclasses.asdict(switches)
        if others := {name: value for name, value in values.items() if name not in own}:
            self.changed_engine = True
            self._engine.set_switches(others)
        for name in values.keys() & own.keys():
            setattr(switches, name, values[name])
        return dataclasses.asdict(switches) | self._engine.switches()

    async def clock(self, advance: float = 0) -> float:
        if advance:
            self.changed_engine = True
            self._engine.clock.advance(advance)
            self._executor.cancel_unpolled()
        return self._engine.clock.now()

    async def save(self) -> str:
        """As JSON text, since the server's own JSON holds no integer of over 64 bits."""
        return json.dumps(saving.save(self._workspace))

    async def load(self, state: str) -> None:
        saving.load(self._workspace, json.loads(state))

    async def set_warehouse(self, state: str, fields: Json) -> None:
        self._workspace.warehouse.set_state(state)
        self._workspace.warehouse_fields |= fields

    async def set_cluster(self, state: str, fields: Json) -> None:
        self._workspace.cluster.set_state(state)
        self._workspace.cluster_fields |= fields
        if state != "RUNNING":
            self._workspace.contexts.clear()
            for execution in self._executor.unfinished:
                if execution.source == "cluster":
                    self._executor.cancel(execution)

    # Principals

    async def set_principal(self, name: str, about: Json) -> None:
        self.changed_engine = True
        self._engine.set_principal(name, **about)
        self._workspace.identity.principals[name] = about

    async def add_token(
        self, token: str, principal: str = ADMIN, scopes: Sequence[str] = ()
    ) -> None:
        self._workspace.identity.tokens[token] = Token(principal, scopes=scopes or EVERY_SCOPE)

    async def revoke_token(self, token: str) -> None:
        del self._workspace.identity.tokens[token]

    async def add_client(
        self, client_id: str, secret: str, principal: str = ADMIN, scopes: Sequence[str] = ()
    ) -> None:
        self._workspace.identity.clients[client_id] = Client(
            secret, principal, scopes or EVERY_SCOPE
        )

    async def expire_tokens(self) -> None:
        self._workspace.identity.expire_issued()

    async def issued_tokens(self) -> list[str]:
        return self._workspace.identity.issued

    # What happened

    async def ledger(
        self, pattern: str = "", after: int = 0, source: Sequence[str] = CLIENT_SOURCES
    ) -> list[Json]:
        regex = re.compile(pattern, re.I | re.S)
        return [
            each.describe()
            for each in self._executor.ledger.values()
            if each.number > after and each.source in source and regex.search(each.text)
        ]

    async def requests(self, call: str = ".*") -> list[Json]:
        return [
            {"at": each.at, "call": each.call, "method": each.method, "path": each.path}
            | {"status": each.status, "fault": each.fault}
            | {"headers": {name.lower(): value for name, value in each.headers.items()}}
            for each in self._workspace.requests
            if re.fullmatch(call, each.call)
        ]

    async def stats(self) -> Json:
        executor, workspace = self._executor, self._workspace
        return {
            "statements": executor.counts["statements"],
            "writes": executor.counts["writes"],
            "last": next((each.number for each in reversed(executor.ledger.values())), 0),
            "in_flight": executor.in_flight,
            "held": sum(each.held for each in executor.unfinished),
            "peak": executor.peak,
            "late_twins": len(workspace.late_twins),
            "calls": workspace.calls,
            "contexts": len(workspace.contexts),
            "hits": sum(each.hits for group in self._triggers.values() for each in group.every),
        }

    async def bytes_read(self) -> int:
        return await call_engine(self._engine, self._engine.bytes_read)

    # What should go wrong

    async def add_trigger(self, group: str, fields: Json) -> int:
        return self._triggers[group].add(Fault(**fields) if group == "fault" else Rule(**fields))

    async def hits(self, group: str, number: int) -> int:
        return int(self._triggers[group].every[number].hits)

    async def release(self, group: str, number: int | None = None) -> None:
        self._triggers[group].release(number)

    # Jobs

    async def add_job(self, settings: Json, program: Json) -> int:
        jobs = self._workspace.jobs
        return jobs.add(Job(next(jobs.ids), settings, **program)).id

    async def job(self, job_id: int, program: Json) -> Json:
        job = self._workspace.jobs.jobs[job_id]
        for name, value in program.items():
            getattr(job, name)  # Refuses a misspelt name.
            setattr(job, name, value)
        return job.settings

    async def add_code(self, name: str, fields: Json) -> None:
        self._workspace.code[name] = fields

    async def jobs(self) -> list[Json]:
        return [job.settings for job in self._workspace.jobs.jobs.values()]

    async def run_job(self, job_id: int) -> int:
        jobs = self._workspace.jobs
        return jobs.start(jobs.jobs[job_id], "ONE_TIME").id

    async def runs(self, job_id: int) -> list[Json]:
        runs = self._workspace.jobs.runs.values()
        return [describe_run(run) for run in runs if run.job.id == job_id]

    async def add_lineage(
        self, table: str, writes: bool, entity: str, entity_id: int | str, age: float
    ) -> None:
        use = Use(full_name(table), writes, entity, entity_id)
        self._workspace.jobs.lineage[use] = self._engine.clock.now() - age
