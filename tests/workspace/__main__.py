"""Runs the portable tests and the probes, inside scratch schemas that it makes and removes."""

import os
import subprocess
import sys

from databricks.sdk import WorkspaceClient

from harness.hoist import ROOT
from harness.remote import LeftBehind, RemoteWarehouse, first_line

from .assumptions import ASSUMPTIONS

MARK = "pytest.mark.portable"
UNPROBED = """
Not probed, since they need a second principal or a jar: whose grants the reader of a Hive view over
Unity Catalog needs, whether a rename is atomic, and which error a custom SerDe gives."""


def probe(client: WorkspaceClient) -> bool:
    """False if a schema could not be dropped."""
    tidy = True
    print("\nWhat Hoist assumes of this workspace:")
    for each in ASSUMPTIONS:
        warehouse = RemoteWarehouse(client)
        try:
            verdict, note = ("yes", "") if each.probe(warehouse) else ("NO", each.otherwise)
        except Exception as failure:
            verdict, note = "?", first_line(failure)
        finally:
            try:
                warehouse.close()
            except LeftBehind as left:
                tidy = False
                print(left, file=sys.stderr)
        print(f"  {verdict:4}{each.sentence}" + (f"\n        {note}" if note else ""), flush=True)
    print(UNPROBED)
    return tidy


def main() -> int:
    client = WorkspaceClient()
    if not client.config.warehouse_id:
        print("Set DATABRICKS_WAREHOUSE_ID to the SQL warehouse to use.", file=sys.stderr)
        return 2
    print(f"Testing {client.config.host}, in schemas named hoist_test_*", flush=True)
    # Naming them spares collecting all the others.
    files = [str(p) for p in sorted(ROOT.glob("tests/**/test_*.py")) if MARK in p.read_text()]
    command = [sys.executable, "-m", "pytest", "-q", "-m", "portable and not spark", *files]
    env = os.environ | {"HOIST_TEST_WORKSPACE": "1"}
    status = subprocess.run([*command, "-p", "no:cacheprovider"], cwd=ROOT, env=env).returncode
    return status if probe(client) else 1


if __name__ == "__main__":
    sys.exit(main())
