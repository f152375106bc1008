"""An undo ends, whatever the cutover could not do, and does not end before it is done."""

import json

import pytest

from harness.access import grants_on
from harness.cutover import ETL, GO, OWNER, SOURCE, add_writer, hive_side, seed_orders
from harness.estate import LARGE

DENIED = "[PERMISSION_DENIED] Read-only. SQLSTATE: 42501"


def migrate(hoist):
    hoist.start(migrate={"mark_sources": "cutover", "max_attempts": 2})
    hoist.ctl("enqueue", "sales", "--wait")


@pytest.mark.parametrize("change", ["ALTER TABLE `hive_metastore`", "COMMENT ON TABLE `hive_"])
def test_what_could_not_be_changed_is_not_changed_back(warehouse, hoist, change):
    seed_orders(warehouse, format="delta")
    warehouse.seed("sales.items", format="delta")
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    before = hive_side(warehouse)
    warehouse.fail(change, DENIED)
    text = hoist.ctl("cutover", "sales", "--writer-job", writer, *GO, code=1).text
    assert "PERMISSION_DENIED" in text and "STALLED" not in text
    assert hive_side(warehouse) == before


@pytest.mark.parametrize("undo", ["UNSET TBLPROPERTIES", "COMMENT ON"])
def test_what_was_changed_is_insisted_on(warehouse, hoist, undo):
    seed_orders(warehouse, format="delta")
    migrate(hoist)
    before = hive_side(warehouse)
    hoist.ctl("cutover", "sales", *GO)
    with warehouse.fail(undo, DENIED):
        text = hoist.ctl("rollback", "sales", *GO, code=1).text
        assert "CUTOVER_STALLED" in text and "Read-only" in text
    hoist.wait_for("sales.orders", cutover=None)
    assert hive_side(warehouse) == before


@pytest.mark.parametrize("refused", ["(GRANT|REVOKE) MANAGE", "OWNER TO"])
def test_a_target_that_was_not_handed_over_is_not_taken_back(warehouse, hoist, refused):
    seed_orders(warehouse)
    migrate(hoist)
    before = warehouse.grants("main")
    warehouse.fail(refused, DENIED)
    hoist.ctl("cutover", "sales", *GO)
    assert "NO_OWNER" in str(hoist.table("sales.orders")["warnings"])
    hoist.ctl("rollback", "sales", *GO)
    assert warehouse.grants("main") == before


def test_a_principal_that_has_been_deleted_is_only_noted(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql("GRANT SELECT ON TABLE sales.orders TO `left@example.com`")
    migrate(hoist)
    hoist.ctl("cutover", "sales", *GO)
    warehouse.set_principal("left@example.com", exists=False)
    assert "left@example.com" in hoist.ctl("rollback", "sales", *GO).out
    assert grants_on(warehouse, SOURCE) == {(ETL, "SELECT"), (ETL, "MODIFY")}


def test_the_owner_is_not_fenced(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql(f"GRANT SELECT ON DATABASE sales TO `{OWNER}`")
    warehouse.sql(f"GRANT MODIFY ON TABLE sales.orders TO `{OWNER}`")
    migrate(hoist)
    before = hive_side(warehouse)
    warehouse.fail(f"(REVOKE|DENY) .*`hive_metastore`.*{OWNER}", DENIED)
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("rollback", "sales", *GO)
    assert hive_side(warehouse) == before


def test_a_job_is_not_taken_for_deleted_because_its_cluster_is(warehouse, hoist):
    seed_orders(warehouse)
    writer, deleted = (add_writer(warehouse, "sales.orders") for _ in range(2))
    migrate(hoist)
    before = warehouse.job(writer)
    hoist.ctl("cutover", "sales", "--writer-job", writer, "--writer-job", deleted, "--hold", *GO)
    warehouse.post("/api/2.2/jobs/delete", json.dumps({"job_id": deleted}))
    body = {"error_code": "INVALID_PARAMETER_VALUE", "message": "Cluster 0101-x does not exist"}
    with warehouse.fault("error_before", "jobs.update", "sales", status=400, body=body, times=None):
        assert "CUTOVER_STALLED" in hoist.ctl("rollback", "sales", *GO, code=1).text
        assert warehouse.job(writer)["schedule"]["pause_status"] == "PAUSED"
    hoist.wait_for("sales.orders", cutover=None)
    assert warehouse.job(writer) == before


def test_a_rollback_needs_its_source(warehouse, hoist):
    seed_orders(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    hoist.ctl("cutover", "sales", "--writer-job", writer, *GO)
    warehouse.sql(f"DROP TABLE {SOURCE}")
    committed = warehouse.job(writer)
    assert "SOURCE_MISSING" in hoist.ctl("rollback", "sales", *GO, code=1).text
    assert warehouse.job(writer) == committed
    assert "is not restored" in hoist.ctl("rollback", "sales", "--keep-target", *GO).out


def test_the_script_of_a_lost_store_is_kept(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.items")
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    report = hoist.json("cutover", "sales.orders", "--writer-job", writer, "--hold", *GO)
    script = hoist.directory / report["objects"][0]["detail"]["whole"]["undo_script"]
    older = {file.read_text() for file in script.parent.iterdir()}
    hoist.stop()
    for file in script.parent.parent.glob("hoist.db*"):
        file.unlink()
    hoist.start().ctl("assess", "sales", "--wait")
    hoist.ctl("cutover", "sales.items", *GO)
    assert "`items`" in script.read_text() and not script.with_suffix(".jobs.jsonl").exists()
    assert {file.read_text() for file in script.parent.glob("*.until-*")} == older


@pytest.mark.parametrize("phase", ["prepare", "copy"])
@pytest.mark.parametrize("place", [{}, {"location": "s3://lake/orders"}], ids=["copy", "sync"])
def test_an_undo_does_not_wait_for_a_target_to_be_verified(warehouse, hoist, place, phase):
    table = seed_orders(warehouse, bytes=LARGE, **place)
    hoist.start().ctl("enqueue", "sales", "--wait")
    write = f"INSERT INTO {SOURCE} VALUES (0, 'x')"
    if phase == "prepare":
        warehouse.sql(write)
    else:
        warehouse.meanwhile("DENY", write, at="start")
    with warehouse.hold("SELECT 'target'") as check:
        hoist.ctl("cutover", "sales", "--yes", "--accept", "FREEZE_TOO_LONG")
        check.wait()
        hoist.ctl("rollback", "sales", *GO)
    assert not [grant for grant in warehouse.grants() if "DENIED" in grant["action"]]
    assert hoist.table(table)["state"] == "failed" and hoist.table(table)["error"]
    hoist.ctl("retry", "--wait")
    assert (hoist.table(table)["state"], hoist.table(table)["target_rows"]) == ("done", 11)
