"""`make test-workspace`, pointed at the local warehouse."""

import subprocess
import sys

from harness.hoist import ROOT


def test_with_no_workspace_it_does_nothing(hoist):
    done = subprocess.run(["make", "test-workspace"], cwd=ROOT, env=hoist.env, capture_output=True)
    assert done.returncode == 0 and b"nothing to do" in done.stdout


def test_it_reports_the_assumptions_and_leaves_nothing_behind(warehouse, hoist):
    warehouse.switch(metadata_column=False)
    before = [warehouse.sql(f"SHOW SCHEMAS IN {each}") for each in ("main", "hive_metastore")]
    env = hoist.env | {
        "PYTHONPATH": "tests",
        "HOIST_BUILD": str(hoist.build),
        "DATABRICKS_HOST": warehouse.url,
        "DATABRICKS_TOKEN": warehouse.token,
        "DATABRICKS_WAREHOUSE_ID": warehouse.warehouse_id,
    }
    env = {name: value for name, value in env.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "workspace"]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "NO  _metadata lists" in done.stdout and "yes A rename keeps" in done.stdout
    assert "\n  ?" not in done.stdout
    assert [
        warehouse.sql(f"SHOW SCHEMAS IN {each}") for each in ("main", "hive_metastore")
    ] == before
    assert all("hoist_test_" in each.text for each in warehouse.writes())
