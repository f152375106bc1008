"""The faults do what the tests of Hoist take them to do."""

import pytest
import requests

from harness import wait_until

STATEMENTS = "/api/2.0/sql/statements"
CREATE = {"warehouse_id": "local", "statement": "CREATE SCHEMA hive_metastore.made"}


def made(warehouse):
    return ["made"] in warehouse.sql("SHOW SCHEMAS")


@pytest.mark.parametrize(
    ("kind", "taken"),
    [
        ("drop_before", False),
        ("error_before", False),
        ("throttle", False),
        ("expire_token", False),
        ("hang", False),
        ("drop_after", True),
        ("error_after", True),
        ("html", True),
        ("cut", True),
        ("half_json", True),
    ],
)
def test_a_fault_spoils_one_reply(warehouse, http, kind, taken):
    fault = warehouse.fault(kind, writes=True, seconds=0.05)
    assert http(STATEMENTS, CREATE | {"statement": "SELECT 1"}).ok
    with pytest.raises(requests.RequestException):
        reply = http(STATEMENTS, CREATE)
        reply.raise_for_status()
        reply.json()
    assert made(warehouse) == taken
    assert http(STATEMENTS, CREATE).json()["statement_id"]
    assert fault.hits == 1


def test_the_sdk_waits_out_a_throttle(warehouse, execute):
    warehouse.fault("throttle", retry_after=1)
    assert execute("SELECT 1").result.data_array == [["1"]]
    assert [request["status"] for request in warehouse.requests("submit")] == [429, 200]


def test_a_late_twin_lands_when_it_is_released(warehouse, http):
    with warehouse.fault("late_twin"):
        with pytest.raises(requests.ConnectionError):
            http(STATEMENTS, CREATE)
        assert not warehouse.ledger()
    wait_until(lambda: made(warehouse))


def test_a_forgotten_statement_runs_on(warehouse, http):
    warehouse.fault("forget", "poll", "CREATE")
    with warehouse.hold():
        statement_id = http(STATEMENTS, CREATE | {"wait_timeout": "0s"}).json()["statement_id"]
        assert [http(f"{STATEMENTS}/{statement_id}").status_code for _ in range(2)] == [404, 404]
    wait_until(lambda: made(warehouse))


def test_a_statement_can_commit_and_say_cancelled(warehouse, http):
    warehouse.rule("cancel", at="end")
    assert http(STATEMENTS, CREATE).json()["status"]["state"] == "CANCELED"
    assert made(warehouse) and warehouse.ledger()[0].wrote


def test_an_unreachable_workspace_comes_back_on_its_port(warehouse, http):
    warehouse.set_reachable(False)
    with pytest.raises(requests.ConnectionError):
        http(STATEMENTS, CREATE)
    warehouse.set_reachable(True)
    assert http(STATEMENTS, CREATE).ok


def test_random_faults_follow_their_seed(warehouse, http):
    def statuses(seed):
        with warehouse.fault("throttle", "warehouses.*", times=None, probability=0.5, seed=seed):
            return [http("/api/2.0/sql/warehouses").status_code for _ in range(16)]

    assert statuses(1) == statuses(1) != statuses(2)
