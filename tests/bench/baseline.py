"""The schedule that Hoist is compared with: name order, and a barrier after each phase."""

import http.client
import json
import queue
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

from harness import Warehouse
from harness.warehouse import Json

from .estate import SLOTS

_PATH = "/api/2.0/sql/statements"


def _size(table: Json, source: str) -> str:
    if table.get("format") == "delta":  # which open-source Spark cannot ANALYZE
        return f"DESCRIBE DETAIL {source}"
    return f"ANALYZE TABLE {source} COMPUTE STATISTICS NOSCAN"


def _assess(table: Json, source: str, _: str) -> list[str]:
    sizing = [] if "query" in table else [_size(table, source)]
    return [
        f"DESCRIBE TABLE EXTENDED {source}",
        f"SHOW TBLPROPERTIES {source}",
        f"SHOW GRANTS ON TABLE {source}",
        *sizing,
    ]


def _make(table: Json, source: str, target: str) -> list[str]:
    kind = "VIEW" if "query" in table else "TABLE"
    mark = f"ALTER {kind} {source} SET TBLPROPERTIES ('upgraded_to' = '{target}')"
    comment = f"COMMENT ON TABLE {source} IS 'Moved to {target}'"
    if "query" in table:
        query = table["query"].format(catalog=target.split(".")[0])
        return [f"CREATE VIEW IF NOT EXISTS {target} AS {query}", mark]
    if "location" in table:
        return [f"SYNC TABLE {target} FROM {source}", comment]
    how = "DEEP CLONE" if table.get("format") == "delta" else "AS SELECT * FROM"
    return [f"CREATE TABLE IF NOT EXISTS {target} {how} {source}", mark, comment]


def _migrate(table: Json, source: str, target: str) -> list[str]:
    kind = "VIEW" if "query" in table else "TABLE"
    return [
        f"SHOW TBLPROPERTIES {source} ('upgraded_to')",
        *_make(table, source, target),
        f"ALTER {kind} {target} SET TBLPROPERTIES ('upgraded_from' = '{source}')",
        *(
            f"GRANT {'SELECT' if kind == 'VIEW' else rights} ON TABLE {target} TO `{principal}`"
            for principal, rights in table.get("rights", {}).items()
        ),
        f"ALTER {kind} {target} OWNER TO admin",
    ]


def _compare(_: Json, source: str, target: str) -> list[str]:
    hashes = "(SELECT xxhash64(id, customer, amount, day) AS h FROM {})"
    return [
        *(f"DESCRIBE TABLE {table}" for table in (source, target)),
        *(f"SELECT count(*) FROM {table}" for table in (source, target)),
        "SELECT sum(if(s.h IS NULL, 1, 0)), sum(if(t.h IS NULL, 1, 0)) "
        f"FROM {hashes.format(source)} s FULL JOIN {hashes.format(target)} t ON s.h = t.h",
    ]


_Phase = Callable[[Json, str, str], list[str]]


class _Client:
    """One worker's connection to the Statement Execution API."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.connection = http.client.HTTPConnection(urlsplit(warehouse.url).netloc)

    def _call(self, method: str, path: str, body: Json | None = None) -> Json:
        headers = {"Authorization": f"Bearer {self.warehouse.token}"}
        self.connection.request(method, path, json.dumps(body).encode() if body else None, headers)
        return dict(json.load(self.connection.getresponse()))

    def run(self, sql: str) -> None:
        request = {"warehouse_id": self.warehouse.warehouse_id, "wait_timeout": "50s"}
        reply = self._call("POST", _PATH, request | {"statement": sql})
        while reply["status"]["state"] in ("PENDING", "RUNNING"):
            time.sleep(0.05)
            reply = self._call("GET", f"{_PATH}/{reply['statement_id']}")
        if reply["status"]["state"] != "SUCCEEDED":
            raise RuntimeError(f"the baseline failed on {sql}: {reply['status']}")

    def close(self) -> None:
        self.connection.close()


def _work(warehouse: Warehouse, phase: _Phase, waiting: queue.SimpleQueue[Json]) -> None:
    with closing(_Client(warehouse)) as client:
        while table := waiting.get():
            name = table["name"]
            for sql in phase(table, f"hive_metastore.{name}", f"{warehouse.catalog}.{name}"):
                client.run(sql)


def _time(warehouse: Warehouse, phase: _Phase, tables: list[Json]) -> float:
    waiting = queue.SimpleQueue[Json]()
    for table in [*sorted(tables, key=lambda table: str(table["name"])), *[Json()] * SLOTS]:
        waiting.put(table)
    began = time.monotonic()
    with ThreadPoolExecutor(SLOTS) as pool:
        for worker in [pool.submit(_work, warehouse, phase, waiting) for _ in range(SLOTS)]:
            worker.result()
    return time.monotonic() - began


def run(warehouse: Warehouse, objects: list[Json], compares: bool = True) -> dict[str, float]:
    """Each phase's seconds. Listing the tables, and making the schemas and their grants, cost it
    nothing."""
    for database in {each["name"].split(".")[0] for each in objects}:
        warehouse.sql(f"CREATE SCHEMA IF NOT EXISTS {warehouse.catalog}.{database}")
    tables = [each for each in objects if "query" not in each]
    views = [each for each in objects if "query" in each]
    return {
        "assess": _time(warehouse, _assess, objects),
        "migrate": _time(warehouse, _migrate, tables) + _time(warehouse, _migrate, views),
        "compare": _time(warehouse, _compare, tables) if compares else 0,
    }
