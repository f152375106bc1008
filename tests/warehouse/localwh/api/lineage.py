"""Table lineage: which jobs, notebooks, pipelines and queries wrote or read a table."""

from __future__ import annotations

from datetime import UTC, datetime

from ..engine import Json
from .call import Call, invalid, route


@route("lineage", "GET", "/api/2.0/lineage-tracking/table-lineage")
async def table_lineage(call: Call) -> Json:
    table = call.text("table_name").lower()
    if table.count(".") != 2:
        raise invalid(f"Invalid table name: {table}")
    hidden = table.startswith("hive_metastore.") and not call.workspace.switches.hive_lineage
    if hidden or call.fields.get("include_entity_lineage") not in ("true", True):
        return {}
    body: Json = {}
    for use, seen_at in call.workspace.jobs.lineage.items():
        if use.table == table:
            entity = {
                "workspace_id": int(call.workspace.switches.workspace_id),
                f"{use.entity}_id": use.entity_id,
                "lineage_timestamp": f"{datetime.fromtimestamp(seen_at, UTC):%Y-%m-%d %H:%M:%S}.0",
            }
            side = "upstreams" if use.writes else "downstreams"
            body.setdefault(side, []).append({f"{use.entity}Infos": [entity]})
    return body
