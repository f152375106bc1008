"""The conformance suite drives the local warehouse with Databricks' own SDK, and without Hoist."""

import os

import pytest
import requests
from databricks.sdk import WorkspaceClient

from harness.hoist import FOREIGN


@pytest.fixture(autouse=True)
def no_real_credentials(monkeypatch, tmp_path):
    for name in list(os.environ):
        if FOREIGN.match(name) and not name.startswith("HOIST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DATABRICKS_CONFIG_FILE", str(tmp_path / "none"))


@pytest.fixture
def sdk(warehouse):
    return WorkspaceClient(host=warehouse.url, token=warehouse.token)


@pytest.fixture
def execute(sdk, warehouse):
    """Submits a statement, and returns the SDK's reply."""

    def submit(statement, **fields):
        fields = {"wait_timeout": "50s"} | fields
        return sdk.statement_execution.execute_statement(
            statement, warehouse.warehouse_id, **fields
        )

    return submit


@pytest.fixture
def http(warehouse):
    """A client that, unlike the SDK, never retries. With `json` it posts."""

    def call(path, json=None, **options):
        options = {"headers": {"Authorization": f"Bearer {warehouse.token}"}} | options
        method = "GET" if json is None else "POST"
        return requests.request(method, warehouse.url + path, json=json, **options)

    return call
