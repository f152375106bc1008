"""A workspace that is reached only through Databricks' own APIs, as the usual variables name it."""

from __future__ import annotations

import functools
import os
import re
import time
import uuid
from collections.abc import Mapping
from typing import Any

from databricks.sdk import WorkspaceClient
from databricks.sdk.service.sql import StatementState

from .warehouse import Json, SqlFailed, Warehouse


class LeftBehind(Exception):
    pass


def first_line(failure: Exception) -> str:
    return str(failure).strip().partition("\n")[0] or type(failure).__name__


class RemoteWarehouse(Warehouse):
    """Everything that it makes is in schemas named hoist_test_*, which `close` drops."""

    def __init__(self, client: WorkspaceClient) -> None:
        self.client = client
        self.warehouse_id = str(client.config.warehouse_id)
        token = client.config.authenticate()["Authorization"].removeprefix("Bearer ")
        super().__init__(client.config.host, token, uuid.uuid4().hex[:8])
        self._schemas: list[str] = []

    def control(self, method: str, /, **arguments: Any) -> Any:
        raise NotImplementedError(f"only the local warehouse has `{method}`")

    def name(self, stem: str) -> str:
        return f"hoist_test_{stem}_{self._workspace}"

    def _scratch(self, catalog: str, stem: str) -> str:
        name = f"{catalog}.{self.name(stem)}"
        if name not in self._schemas:
            self.sql(f"CREATE SCHEMA {name}")
            self._schemas.append(name)
        return name

    def database(self, stem: str) -> str:
        return self._scratch("hive_metastore", stem).partition(".")[2]

    def schema(self, stem: str) -> str:
        return self._scratch(self.catalog, stem)

    @functools.cached_property
    def catalog(self) -> str:
        return os.environ.get("HOIST_TEST_CATALOG", "main")

    def seed(self, *tables: str | Mapping[str, Any], **each: Any) -> None:
        rows = ", ".join(f"({n}, 's{n}')" for n in range(each.get("rows", 10)))
        for table in tables:
            name = f"hive_metastore.{table}"
            self.sql(
                f"CREATE TABLE {name} (id INT, s STRING) USING {each.get('format', 'parquet')}"
            )
            if rows:
                self.sql(f"INSERT INTO {name} VALUES {rows}")

    def _run(self, sql: str, history: bool = False, **session: Any) -> Json:
        api = self.client.statement_execution
        session = {"catalog": "hive_metastore"} | session
        reply = api.execute_statement(sql, self.warehouse_id, wait_timeout="50s", **session)
        while reply.status and reply.status.state in (
            StatementState.PENDING,
            StatementState.RUNNING,
        ):
            time.sleep(1)
            reply = api.get_statement(str(reply.statement_id))
        found = reply.as_dict()
        if found["status"]["state"] != "SUCCEEDED":
            message = found["status"].get("error", {}).get("message", found["status"]["state"])
            named = re.search(r"\[([A-Z_.]+)\]", message)
            raise SqlFailed(
                named[1] if named else "", found["status"].get("sql_state", ""), message
            )
        columns = found.get("manifest", {}).get("schema", {}).get("columns", [])
        rows = found.get("result", {}).get("data_array", [])
        return {"columns": [column["name"] for column in columns], "rows": rows}

    def close(self) -> None:
        left = []
        while self._schemas:
            name = self._schemas.pop()
            try:
                self.sql(f"DROP SCHEMA IF EXISTS {name} CASCADE")
            except Exception as failure:
                left.append(f"{name} is left behind: {first_line(failure)}")
        if left:
            raise LeftBehind("\n".join(left))
