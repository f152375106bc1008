"""Commands on `cluster_id`, with a conversion as the example."""

import pytest

from harness import stays, wait_until
from harness.estate import outcome_of

CONVERT = ("enqueue", "sales", "--convert")
ON_CLUSTER = {"source": ["cluster"]}


@pytest.fixture(autouse=True)
def convertible(warehouse, hoist):
    warehouse.sql("CREATE DATABASE sales LOCATION 's3://lake/sales'")
    warehouse.seed("sales.orders")
    hoist.configure(warehouse={"cluster_id": warehouse.cluster_id})


def commands(warehouse):
    return [each.state for each in warehouse.ledger(**ON_CLUSTER)]


def source_type(warehouse):
    return warehouse.table("hive_metastore.sales.orders")["type"]


def test_a_terminated_cluster_is_started(warehouse, hoist):
    warehouse.set_cluster("TERMINATED")
    hoist.start().ctl(*CONVERT, "--wait")
    assert len(warehouse.requests("clusters.start")) == 1
    assert source_type(warehouse) == "EXTERNAL"
    wait_until(lambda: warehouse.stats()["contexts"] == 0, "the context to be destroyed")


def test_a_slow_start_is_waited_for_and_holds_up_no_other_table(warehouse, hoist):
    warehouse.seed("plain.visits")
    warehouse.switch(start_seconds=3600)
    warehouse.set_cluster("TERMINATED")
    hoist.start(migrate={"max_attempts": 1}).ctl(*CONVERT)
    wait_until(lambda: warehouse.requests("clusters.start"), "the start")
    hoist.ctl("enqueue", "plain", "--wait")
    stays(lambda: outcome_of(hoist, "sales.orders") == ("running", None), "it waited")
    warehouse.set_cluster("RUNNING")
    hoist.wait_for("sales.orders", state="done")
    assert len(warehouse.requests("clusters.start")) == 1


def test_a_result_that_is_cut_short_is_not_taken_for_the_whole(warehouse, hoist):
    warehouse.seed("sales.feed", format="hive", cluster_only=True)
    warehouse.switch(serde_describe_fails=True, command_rows=1)
    assert "cut short" in hoist.start().ctl("enqueue", "sales.feed", "--wait", code=1).out
    assert not warehouse.writes()
    warehouse.switch(command_rows=1000)
    hoist.ctl("retry", "--wait")


def test_a_cluster_that_cannot_start_says_why(warehouse, hoist):
    warehouse.set_cluster("ERROR", state_message="No instances are left")
    assert "No instances are left" in hoist.start().ctl(*CONVERT, "--wait", code=1).out
    assert source_type(warehouse) == "MANAGED" and not warehouse.tables("main.")


def test_a_cluster_that_does_not_exist_is_named(hoist):
    hoist.start(warehouse={"cluster_id": "typo"})
    assert "Cluster typo does not exist" in hoist.ctl(*CONVERT, "--wait", code=1).out


def test_a_command_is_followed_across_a_kill(warehouse, hoist):
    with warehouse.hold("", **ON_CLUSTER) as hold:
        hoist.start().ctl(*CONVERT)
        hold.wait()
        wait_until(lambda: warehouse.requests("commands.status"), "a poll")
        hoist.kill()
        hoist.start()
    hoist.wait_for("sales.orders", state="done")
    assert commands(warehouse) == ["SUCCEEDED"]


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("drop_before", "commands.execute"),
        ("drop_after", "commands.execute"),
        ("error_before", "contexts.create"),
        ("cut", "commands.status"),
        ("forget", "commands.status"),
    ],
)
def test_a_spoilt_call_is_made_good(warehouse, hoist, kind, call):
    """A conversion is safe to repeat, so one whose end was not seen is sent again."""
    warehouse.fault(kind, call)
    hoist.start().ctl(*CONVERT, "--wait")
    ran_unseen = kind in ("drop_after", "forget")
    assert commands(warehouse) == ["SUCCEEDED"] * (1 + ran_unseen)
    assert source_type(warehouse) == "EXTERNAL"
    assert warehouse.table("main.sales.orders")["location"] == "s3://lake/sales/orders"


def test_a_failed_command_syncs_nothing(warehouse, hoist):
    warehouse.fail("", "[PERMISSION_DENIED] Not today. SQLSTATE: 42501", **ON_CLUSTER)
    assert "Not today" in hoist.start().ctl(*CONVERT, "--wait", code=1).out
    assert outcome_of(hoist, "sales.orders") == ("failed", "PERMISSION_DENIED")
    assert not warehouse.tables("main.")


def test_cancel_stops_the_command(warehouse, hoist):
    with warehouse.hold("", **ON_CLUSTER) as hold:
        hoist.start().ctl(*CONVERT)
        hold.wait()
        hoist.ctl("cancel", "sales", "--wait")
    assert commands(warehouse) == ["CANCELED"] and source_type(warehouse) == "MANAGED"
