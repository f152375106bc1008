"""One all-purpose cluster, and Command Execution 1.2 on it."""

from __future__ import annotations

import html
import secrets

import orjson

from ..engine import Column, Json, Result, Session
from ..executor import Execution
from ..workspace import CLUSTER_ID, Context
from .call import ApiError, Call, invalid, refusal, route

MOST_CONTEXTS = 145
TABLE_ACL_MODES = ("USER_ISOLATION", "LEGACY_TABLE_ACL")
STATUS = {"PENDING": "Queued", "RUNNING": "Running", "CANCELED": "Cancelled"}
JSON_TYPES = {"INT": "integer", "LONG": "long", "SHORT": "short", "BOOLEAN": "boolean"}


def require_cluster(call: Call) -> None:
    if call.text("cluster_id") != CLUSTER_ID:
        raise invalid(f"Cluster {call.fields['cluster_id']} does not exist")


@route("clusters.get", "GET", "/api/2.1/clusters/get")
async def get(call: Call) -> Json:
    require_cluster(call)
    return describe(call)


def describe(call: Call) -> Json:
    return {
        "cluster_id": CLUSTER_ID,
        "cluster_name": "Local cluster",
        "state": call.workspace.cluster.state,
        "state_message": "",
        "data_security_mode": "SINGLE_USER",
    } | call.workspace.cluster_fields


@route("clusters.start", "POST", "/api/2.1/clusters/start")
async def start(call: Call) -> Json:
    require_cluster(call)
    cluster = call.workspace.cluster
    if cluster.state != cluster.stopped:
        message = f"Cluster {CLUSTER_ID} is in unexpected state {cluster.state.title()}."
        raise refusal(400, "INVALID_STATE", message)
    cluster.start()
    return {}


def require_running(call: Call) -> None:
    cluster_id, state = call.text("clusterId"), call.workspace.cluster.state
    if cluster_id != CLUSTER_ID:
        raise ApiError(400, {"error": f"Cluster {cluster_id} does not exist"})
    if state != "RUNNING":
        message = f"Cluster {cluster_id} not currently ready for driver client (currently {state})"
        raise ApiError(500, {"error": f"ClusterNotReadyException: {message}"})


def find_context(call: Call) -> Context:
    require_running(call)
    context = call.workspace.contexts.get(call.text("contextId"))
    if not context:
        raise ApiError(500, {"error": f"ContextNotFound: {call.fields['contextId']}"})
    return context


def find_command(call: Call) -> Execution:
    command_id = call.text("commandId")
    execution = call.workspace.executor.ledger.get(command_id)
    if command_id not in find_context(call).commands or not execution or execution.forgotten:
        raise ApiError(500, {"error": f"CommandNotFound: {command_id}"})
    return execution


@route("contexts.create", "POST", "/api/1.2/contexts/create")
async def create_context(call: Call) -> Json:
    require_running(call)
    contexts = call.workspace.contexts
    if len(contexts) >= MOST_CONTEXTS:
        del contexts[next(iter(contexts))]
    context_id = str(secrets.randbits(62))
    enforces = describe(call)["data_security_mode"] in TABLE_ACL_MODES
    contexts[context_id] = Context(Session(call.principal, cluster=True, enforce_grants=enforces))
    return {"id": context_id}


@route("contexts.status", "GET", "/api/1.2/contexts/status")
async def context_status(call: Call) -> Json:
    find_context(call)
    return {"id": call.fields["contextId"], "status": "Running"}


@route("contexts.destroy", "POST", "/api/1.2/contexts/destroy")
async def destroy_context(call: Call) -> Json:
    find_context(call)
    del call.workspace.contexts[call.fields["contextId"]]
    return {"id": call.fields["contextId"]}


@route("commands.execute", "POST", "/api/1.2/commands/execute")
async def execute(call: Call) -> Json:
    context, code, language = find_context(call), call.text("command"), call.text("language")
    if language not in ("sql", "python"):
        raise ApiError(400, {"error": f"The local cluster runs no {language}"})
    execution = Execution(
        code, code, context.session, "cluster", "sql" if language == "sql" else "python"
    )
    context.commands.add(call.workspace.executor.submit(execution).id)
    return {"id": execution.id}


@route("commands.cancel", "POST", "/api/1.2/commands/cancel")
async def cancel(call: Call) -> Json:
    call.workspace.executor.cancel(find_command(call))
    return {"id": call.fields["commandId"]}


@route("commands.status", "GET", "/api/1.2/commands/status")
async def command_status(call: Call) -> Json:
    execution = find_command(call)
    body: Json = {"id": execution.id, "status": STATUS.get(execution.state, "Finished")}
    if error := execution.error:
        summary = html.escape(error.message, quote=False)
        body["results"] = {
            "resultType": "error",
            "summary": f"<span class='ansi-red-fg'>Exception</span>: {summary}",
            "cause": f"\x1b[0;31mException\x1b[0m: {error.message}",
        }
    elif body["status"] == "Finished" and execution.result:
        body["results"] = results_of(execution.result, call.workspace.switches.command_rows)
    return body


def cell(value: str | None, column: Column) -> object:
    """Unlike a warehouse, a cluster sends whole numbers and booleans as JSON's own."""
    return orjson.loads(value) if value and column.type_name in JSON_TYPES else value


def results_of(result: Result, most_rows: int) -> Json:
    if result.text is not None:
        return {"resultType": "text", "data": result.text}
    types = [JSON_TYPES.get(c.type_name, c.type_text.lower()) for c in result.columns]
    return {
        "resultType": "table",
        "data": [list(map(cell, row, result.columns)) for row in result.rows[:most_rows]],
        "schema": [
            {"name": column.name, "type": f'"{kind}"', "metadata": "{}"}
            for column, kind in zip(result.columns, types, strict=True)
        ],
        "truncated": len(result.rows) > most_rows,
        "isJsonSchema": True,
    }
