"""Unity Catalog's permissions API.

Each reading or change runs as the statement that it stands for, so the ledger lists it and rules
act on it. Databricks does not say that a request is atomic, so here a refusal leaves the earlier
changes.
"""

from __future__ import annotations

import asyncio

from ..engine import Json, Result, Session
from ..executor import Execution, call_engine
from ..sql.errors import quoted
from .call import Call, invalid, refusal, route

PATH = "/api/2.1/unity-catalog/permissions/{type}/{name}"
SECONDS = 0.1
NAME_PARTS = {"catalog": 1, "schema": 2, "table": 3, "function": 3}


def statements(call: Call, securable: str) -> list[str]:
    changes: list[Json] = call.fields.get("changes", [])
    if len({change["principal"] for change in changes}) < len(changes):
        raise invalid("Duplicate principals are not allowed.")
    return [
        f"{verb} {', '.join(change[key]).replace('_', ' ')} ON {securable} "
        f"{word} {quoted((change['principal'],))}"
        for change in changes
        for key, verb, word in (("add", "GRANT", "TO"), ("remove", "REVOKE", "FROM"))
        if change.get(key)
    ]


async def run(call: Call, sql: str) -> Result:
    executor = call.workspace.executor
    execution = executor.submit(Execution(sql, sql, Session(call.principal), "api"))
    await executor.wait(execution)
    if execution.state == "SUCCEEDED":
        return execution.result or Result()
    if not execution.error:
        raise refusal(500, "INTERNAL_ERROR", "The request was interrupted.")
    if execution.error.sqlstate == "42501":
        raise refusal(403, "PERMISSION_DENIED", execution.error.message)
    raise invalid(execution.error.message)


async def open_request(call: Call) -> tuple[str, str]:
    """The kind of securable that it is about, and the securable as SQL names it."""
    kind, name = call.request.match_info["type"].lower(), call.request.match_info["name"].lower()
    parts = tuple(name.split("."))
    if NAME_PARTS.get(kind) != len(parts) or parts[0] == "hive_metastore":
        raise invalid(f"Invalid {kind} name: {name}")
    if seconds := SECONDS * call.workspace.engine.switches()["time_scale"]:
        await asyncio.sleep(seconds)
    return kind.upper(), f"{kind.upper()} {quoted(parts)}"


def direct_grants(kind: str, shown: Result) -> Json:
    held: dict[str | None, list[str]] = {}
    for principal, action, on, _ in shown.rows:
        if on == kind:
            held.setdefault(principal, []).append(str(action).replace(" ", "_"))
    assignments = [{"principal": who, "privileges": rights} for who, rights in held.items()]
    return {"privilege_assignments": assignments} if assignments else {}


@route("permissions.get", "GET", PATH)
async def get(call: Call) -> Json:
    kind, securable = await open_request(call)
    return direct_grants(kind, await run(call, f"SHOW GRANTS ON {securable}"))


@route("permissions", "PATCH", PATH)
async def update(call: Call) -> Json:
    kind, securable = await open_request(call)
    for sql in statements(call, securable):
        await run(call, sql)
    engine = call.workspace.engine
    shown = await call_engine(
        engine, lambda: engine.execute(f"SHOW GRANTS ON {securable}", Session(superuser=True))
    )
    return direct_grants(kind, shown)
