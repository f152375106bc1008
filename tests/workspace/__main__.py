"""Runs the portable tests and the probes, inside scratch schemas that it makes and removes."""

import contextlib
import os
import subprocess
import sys

from databricks.sdk import WorkspaceClient

from harness import SqlFailed
from harness.hoist import ROOT
from harness.remote import RemoteWarehouse

from .assumptions import ASSUMPTIONS

UNPROBED = """
Not probed, since they need a second principal or a jar: whose grants the reader of a Hive view over
Unity Catalog needs, whether a rename is atomic, and which error a custom SerDe gives."""


def probe(client: WorkspaceClient) -> None:
    print("\nWhat Hoist assumes of this workspace:")
    for each in ASSUMPTIONS:
        with contextlib.closing(RemoteWarehouse(client)) as warehouse:
            try:
                verdict, note = ("yes", "") if each.probe(warehouse) else ("NO", each.otherwise)
            except SqlFailed as failure:
                verdict, note = "?", str(failure).strip().splitlines()[0]
        print(f"  {verdict:4}{each.sentence}" + (f"\n        {note}" if note else ""), flush=True)
    print(UNPROBED)


def main() -> int:
    client = WorkspaceClient()
    if not client.config.warehouse_id:
        print("Set DATABRICKS_WAREHOUSE_ID to the SQL warehouse to use.", file=sys.stderr)
        return 2
    print(f"Testing {client.config.host}, in schemas named hoist_test_*", flush=True)
    command = [sys.executable, "-m", "pytest", "-q", "-m", "portable and not spark"]
    env = os.environ | {"HOIST_TEST_WORKSPACE": "1"}
    status = subprocess.run([*command, "-p", "no:cacheprovider"], cwd=ROOT, env=env).returncode
    probe(client)
    return status


if __name__ == "__main__":
    sys.exit(main())
