"""SQL Warehouses."""

from __future__ import annotations

from ..engine import Json
from ..workspace import WAREHOUSE_ID
from .call import Call, route
from .statements import require_warehouse

PATH = "/api/2.0/sql/warehouses"


def describe(call: Call) -> Json:
    return {
        "id": WAREHOUSE_ID,
        "name": "Local warehouse",
        "state": call.workspace.warehouse.state,
        "cluster_size": "2X-Small",
        "num_clusters": 1,
        "min_num_clusters": 1,
        "max_num_clusters": 1,
        "warehouse_type": "PRO",
        "enable_serverless_compute": False,
        "auto_stop_mins": 120,
    } | call.workspace.warehouse_fields


@route("warehouses.list", "GET", PATH)
async def list_warehouses(call: Call) -> Json:
    return {"warehouses": [describe(call)]}


@route("warehouses.get", "GET", PATH + "/{warehouse}")
async def get(call: Call) -> Json:
    require_warehouse(call, call.request.match_info["warehouse"])
    return describe(call)


@route("warehouses.start", "POST", PATH + "/{warehouse}/start")
async def start(call: Call) -> Json:
    require_warehouse(call, call.request.match_info["warehouse"])
    call.workspace.warehouse.start()
    return {}
