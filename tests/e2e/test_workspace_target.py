"""`make test-workspace`, pointed at the local warehouse."""

import subprocess
import sys

from harness.hoist import ROOT
from harness.mishaps import DENIED

ONLY_PROBES = "from workspace.__main__ import *; sys.exit(not probe(WorkspaceClient()))"


def python(warehouse, hoist, *words, code=0, **more):
    env = hoist.env | {
        "PYTHONPATH": "tests",
        "HOIST_BUILD": str(hoist.build),
        "DATABRICKS_HOST": warehouse.url,
        "DATABRICKS_TOKEN": warehouse.token,
        "DATABRICKS_WAREHOUSE_ID": warehouse.warehouse_id,
    }
    env = {name: value for name, value in env.items() if not name.startswith("PYTEST_")} | more
    command = [sys.executable, *words]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def schemas(warehouse):
    catalogs = ("main", "hive_metastore")
    return {f"{each}.{n}" for each in catalogs for (n,) in warehouse.sql(f"SHOW SCHEMAS IN {each}")}


def test_with_no_workspace_it_does_nothing(hoist):
    done = subprocess.run(["make", "test-workspace"], cwd=ROOT, env=hoist.env, capture_output=True)
    assert done.returncode == 0 and b"nothing to do" in done.stdout


def test_it_reports_the_assumptions_and_leaves_nothing_behind(warehouse, hoist, tmp_path):
    warehouse.switch(metadata_column=False)
    warehouse.sql("GRANT USAGE, CREATE ON CATALOG hive_metastore TO staff")
    before = schemas(warehouse), warehouse.grants()
    kept = tmp_path / "kept"
    keep_all = f"--basetemp={kept} -o tmp_path_retention_policy=all"
    out = python(warehouse, hoist, "-m", "workspace", PYTEST_ADDOPTS=keep_all).stdout
    assert "NO  _metadata lists" in out and "yes A rename keeps" in out
    assert "yes The history takes a page token" in out and "\n  ?" not in out
    assert (schemas(warehouse), warehouse.grants()) == before
    assert all("hoist_test_" in each.text for each in warehouse.writes())
    files = [path for path in kept.rglob("*") if path.is_file()]
    assert files and not [path for path in files if warehouse.token.encode() in path.read_bytes()]


def test_a_probe_that_is_refused_gives_no_verdict_and_the_rest_go_on(warehouse, hoist):
    warehouse.switch(history=False)
    warehouse.fail("CREATE VIEW|_metadata", DENIED)
    warehouse.fail("DROP SCHEMA", DENIED, times=1)
    before = schemas(warehouse)
    done = python(warehouse, hoist, "-c", ONLY_PROBES, code=1)
    for start in ("A Hive view", "_metadata lists", "Query tags", "The history takes"):
        assert f"?   {start}" in done.stdout
    assert "may not list the query history" in done.stdout and "yes A backslash" in done.stdout
    (left,) = schemas(warehouse) - before
    assert f"{left} is left behind: {DENIED}" in done.stderr


def test_a_workspace_that_differs_gets_a_no(warehouse, hoist):
    warehouse.switch(hive_view_reads_uc=False, owners_pass_deny=False, history_tags=False)
    warehouse.switch(history_token_with_filters="refused", external_links="fails")
    warehouse.switch(describe_json=False, result_cache=True)
    out = python(warehouse, hoist, "-c", ONLY_PROBES).stdout
    for start in ("A Hive view", "Owners and admins", "Query tags", "The history takes"):
        assert f"NO  {start}" in out
    assert "yes A page token alone" in out and "NO  A result can come" in out
    assert "NO  A Hive view shows" in out and "NO  A DENY leaves" in out
    assert "yes A query that asks for the time" in out and "yes The information schema" in out
