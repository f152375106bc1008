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


def _assess(source: str, _: str) -> list[str]:
    return [
        f"DESCRIBE TABLE EXTENDED {source}",
        f"SHOW TBLPROPERTIES {source}",
        f"SHOW GRANTS ON TABLE {source}",
        f"ANALYZE TABLE {source} COMPUTE STATISTICS NOSCAN",
    ]


def _migrate(source: str, target: str) -> list[str]:
    return [
        f"SHOW TBLPROPERTIES {source} ('upgraded_to')",
        f"CREATE TABLE IF NOT EXISTS {target} AS SELECT * FROM {source}",
        f"ALTER TABLE {source} SET TBLPROPERTIES ('upgraded_to' = '{target}')",
        f"COMMENT ON TABLE {source} IS 'Moved to {target}'",
        f"ALTER TABLE {target} SET TBLPROPERTIES ('upgraded_from' = '{source}')",
        f"ALTER TABLE {target} OWNER TO admin",
    ]


def _compare(source: str, target: str) -> list[str]:
    hashes = "(SELECT xxhash64(id, customer, amount, day) AS h FROM {})"
    return [
        *(f"DESCRIBE TABLE {table}" for table in (source, target)),
        *(f"SELECT count(*) FROM {table}" for table in (source, target)),
        "SELECT sum(if(s.h IS NULL, 1, 0)), sum(if(t.h IS NULL, 1, 0)) "
        f"FROM {hashes.format(source)} s FULL JOIN {hashes.format(target)} t ON s.h = t.h",
    ]


_Phase = Callable[[str, str], list[str]]
_PHASES: dict[str, _Phase] = {"assess": _assess, "migrate": _migrate, "compare": _compare}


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


def _work(warehouse: Warehouse, phase: _Phase, waiting: queue.SimpleQueue[str]) -> None:
    with closing(_Client(warehouse)) as client:
        while name := waiting.get():
            for sql in phase(f"hive_metastore.{name}", f"{warehouse.catalog}.{name}"):
                client.run(sql)


def run(warehouse: Warehouse, tables: list[Json]) -> dict[str, float]:
    """Each phase's seconds. Listing the tables and making the schemas cost it nothing."""
    names = sorted(table["name"] for table in tables)
    for database in {name.split(".")[0] for name in names}:
        warehouse.sql(f"CREATE SCHEMA IF NOT EXISTS {warehouse.catalog}.{database}")
    seconds = {}
    for title, phase in _PHASES.items():
        waiting = queue.SimpleQueue[str]()
        for name in [*names, *[""] * SLOTS]:
            waiting.put(name)
        began = time.monotonic()
        with ThreadPoolExecutor(SLOTS) as pool:
            for worker in [pool.submit(_work, warehouse, phase, waiting) for _ in range(SLOTS)]:
                worker.result()
        seconds[title] = time.monotonic() - began
    return seconds
