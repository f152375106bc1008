"""A statement that keeps going wrong ends its table, or steps aside, and holds nothing else up."""

import pytest

from harness import stays, wait_until
from harness.cutover import seed_orders, write_hook
from harness.estate import CTAS, LARGE, outcome_of
from harness.mishaps import spoil_checksums

THREE = {"max_attempts": 3, "settle_time": "100ms"}
INTERNAL = "[INTERNAL_ERROR] Something gave way. SQLSTATE: XX000"


@pytest.mark.parametrize("name", ["malformed_records", "permission_denied", "path_not_found"])
def test_a_tables_name_does_not_decide_its_error(warehouse, hoist, name):
    warehouse.seed(f"sales.{name}", location="s3://lake/raw")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql(f"DROP TABLE main.sales.{name}")
    hoist.ctl("verify", "sales", "--wait", code=1)
    assert outcome_of(hoist, f"sales.{name}") == ("failed", "TARGET_GONE")


def test_a_table_that_is_always_turned_away_lets_the_others_pass(warehouse, hoist):
    warehouse.seed("sales.stubborn", bytes=LARGE)
    warehouse.seed("sales.a", "sales.b")
    with warehouse.fail(r"CREATE TABLE .*FROM \S*stubborn", "Please try again later."):
        hoist.start(migrate={"concurrency": 1, "max_attempts": 1}).ctl("enqueue", "sales")
        hoist.wait_for("sales.a", state="done")
        hoist.wait_for("sales.b", state="done")
        assert "try again later" in hoist.ctl("show", "sales.stubborn").out
    hoist.wait_for("sales.stubborn", state="done")


def test_a_drop_that_is_always_turned_away_lets_the_others_pass(warehouse, hoist):
    warehouse.seed("sales.stubborn", "sales.other")
    hoist.start(migrate={"concurrency": 1}).ctl("enqueue", "sales.stubborn", "--wait")
    with warehouse.fail("DROP TABLE .*stubborn", "Please try again later.") as drops:
        hoist.ctl("revert", "sales.stubborn", "--yes")
        drops.wait()
        hoist.ctl("enqueue", "sales.other", "--wait")
    hoist.wait_for("sales.stubborn", state="assessed")


def test_a_withdrawal_gives_up_though_its_checks_keep_lapsing(warehouse, hoist):
    warehouse.seed("sales.raw", location="s3://lake/raw")
    spoil_checksums(warehouse, target_rows=9)
    holds = [warehouse.hold("DROP TABLE", skip=n, times=1) for n in range(3)]
    drops = warehouse.fail("DROP TABLE", INTERNAL)
    waiting = hoist.start(migrate=THREE).background("enqueue", "sales", "--wait")
    for hold in holds:
        with hold:
            hold.wait()
            warehouse.advance(120)
    assert "gave way" in waiting.communicate()[0] and drops.hits == 3


def test_a_spent_lineage_quota_leaves_only_lineage_unknown(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start(migrate=THREE).ctl("assess", "sales")
    spent = warehouse.fault("throttle", call="lineage", retry_after=3600, times=None)
    shown = hoist.ctl("refs", "sales.orders").text
    assert "429" in shown and spent.hits == 3
    assert not hoist.request("status")["result"]["paused_reason"]


def test_a_submit_that_always_draws_a_500_gives_up(warehouse, hoist):
    warehouse.seed("sales.orders")
    fault = warehouse.fault("error_before", pattern=CTAS, status=500, times=None)
    hoist.start(migrate=THREE).ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.orders") == ("failed", "RETRIES_EXHAUSTED") and fault.hits == 3


def test_a_read_that_always_loses_its_rows_gives_up(warehouse, hoist):
    warehouse.seed("sales.orders")
    closed = warehouse.rule("close", "SELECT 'source'", times=None)
    hoist.start(migrate=THREE).ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.orders") == ("failed", "RETRIES_EXHAUSTED") and closed.hits == 3
    checks = [event for event in hoist.events("sales.orders") if event["step"] == "verify"]
    assert [event["outcome"] for event in checks] == ["lost"] * 3


@pytest.mark.parametrize(("at", "state"), [("end", "done"), ("start", "failed")])
def test_the_last_try_of_a_write_is_looked_for_too(warehouse, hoist, at, state):
    warehouse.seed("sales.orders")
    warehouse.fail("RENAME TO", INTERNAL, at=at)
    hoist.start(migrate={"max_attempts": 1}).ctl("enqueue", "sales", "--wait", code=None)
    row = hoist.table("sales.orders")
    assert row["state"] == state and ("gave way" in (row["error"] or "")) == (state == "failed")


def test_a_view_that_is_said_to_exist_but_does_not_fails(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    refusal = warehouse.fail("CREATE VIEW", "[COLUMN_ALREADY_EXISTS] Twice. SQLSTATE: 42711")
    assert "Twice" in hoist.start().ctl("enqueue", "sales", "--wait", code=1).out
    assert refusal.hits == 1


def test_a_drop_that_always_fails_gives_up(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start(migrate=THREE).ctl("enqueue", "sales", "--wait")
    drops = warehouse.fail("DROP TABLE", INTERNAL)
    shown = hoist.ctl("revert", "sales", "--yes", "--wait", code=1).out
    assert "gave way" in shown and "the same `revert` command again" in shown
    assert drops.hits == 3 and hoist.states() == {"sales.orders": "done"}


def test_revert_does_not_wait_for_a_view_that_waits_for_it(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    with warehouse.hold(r"DESCRIBE .*`v`") as hold:
        hoist.ctl("refresh", "sales.v")
        hold.wait()
        shown = hoist.ctl("revert", "sales", "--yes", "--wait", code=1).out
    assert "TARGET_IN_USE" in shown and "BUSY" in shown
    hoist.wait_for("sales.v", activity=None, state="done")


def test_a_count_that_outlives_a_restart_costs_no_attempt(warehouse, hoist):
    warehouse.seed("sales.visits", columns="id INT, day STRING", partitioned_by=["day"])
    hoist.start(migrate={"max_attempts": 1})
    with warehouse.hold("SHOW PARTITIONS") as hold:
        hoist.ctl("enqueue", "sales")
        hold.wait()
        hoist.kill()
        hoist.start()
    assert hoist.wait_for("sales.visits", activity=None)["state"] == "done"


def test_statements_in_flight_are_not_settled_in_another_workspace(warehouse, hoist, memory_server):
    warehouse.seed("sales.orders", bytes=LARGE)
    other = memory_server.open()
    other.switch(workspace_id="987654321")
    hoist.start(migrate={"settle_time": "100ms"})
    with warehouse.hold(CTAS) as hold:
        hoist.ctl("enqueue", "sales")
        hold.wait()
        wait_until(lambda: warehouse.requests("poll"), "the copy to be polled")
        hoist.restart(warehouse={"host": other.url})
        hoist.wait_for_trouble("WRONG_WORKSPACE")
        wait_until(lambda: len(other.requests("history")) > 1, "a search of the wrong history")
        stays(lambda: hoist.request("status")["result"]["running"], "the copy was in flight")
        hoist.restart(warehouse={"host": warehouse.url})
    other.close()
    hoist.wait_for("sales.orders", state="done")
    assert len(warehouse.writes(CTAS)) == 1


def test_a_hook_that_prints_the_token_does_not_leak_it(warehouse, hoist, tmp_path):
    table = seed_orders(warehouse)
    hook = write_hook(tmp_path, 'echo "it is $DATABRICKS_TOKEN"; exit 1')
    hoist.configure(warehouse={"token_file": None}, cutover={"hook": hook})
    hoist.start({"DATABRICKS_TOKEN": warehouse.token}).ctl("enqueue", table, "--wait")
    shown = hoist.ctl("cutover", table, "--yes", "--wait", code=1).text
    assert "it is ***" in shown
    assert warehouse.token not in shown + hoist.log + str(hoist.query("SELECT * FROM events"))
