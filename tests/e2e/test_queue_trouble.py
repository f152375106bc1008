"""Trouble that is no table's slows or pauses the queue, and uses up no attempts."""

import pytest

from chaos.disk import preload
from harness import stays, wait_until
from harness.estate import CTAS, LARGE

ONE_ATTEMPT = {"max_attempts": 1, "concurrency": 4}
OUT_OF_CONNECTIONS = (
    "org.apache.hadoop.hive.ql.metadata.HiveException: MetaException(message:Unable to open a test"
    " connection to the given database. java.sql.SQLNonTransientConnectionException: Too many"
    " connections)"
)
NOT_SCHEDULED = "Query could not be scheduled: HTTP Response code: 503. Please try again later."


def status(hoist):
    return hoist.request("status")["result"]


def reason(hoist):
    return wait_until(lambda: status(hoist)["paused_reason"], "the status to give a reason")


def assert_recovers(hoist, *names):
    for name in names:
        row = hoist.wait_for(name, activity=None)
        assert (row["state"], row["error"]) == ("done", None)
    wait_until(lambda: not status(hoist)["paused_reason"], "the reason to go")


@pytest.fixture
def under_way(warehouse, hoist):
    """Returns a function that lets a held migration go on."""
    warehouse.seed("sales.orders", "sales.visits", bytes=LARGE)
    hold = warehouse.hold(CTAS)
    hoist.start(migrate=ONE_ATTEMPT).ctl("enqueue", "sales")
    hold.wait(2)
    return hold.release


@pytest.mark.parametrize(
    ("fault", "word"),
    [
        ({"kind": "throttle", "retry_after": 0}, "throttl"),
        ({"kind": "error_before", "status": 503, "retry_after": 0}, "503"),
        ({"kind": "expire_token"}, "credential"),
        ({"kind": "redirect"}, "private link"),
    ],
    ids=["429", "503", "403", "redirect"],
)
def test_refusals_pause_the_queue_until_they_end(warehouse, hoist, under_way, fault, word):
    with warehouse.fault(call=".*", times=None, **fault) as refusals:
        under_way()
        refusals.wait(3)
        assert word in reason(hoist).lower()
        assert word in hoist.ctl("status").out.lower()
        assert "failed" not in hoist.states().values()
    assert_recovers(hoist, "sales.orders", "sales.visits")
    assert len(warehouse.writes(CTAS)) == 2


def test_an_unreachable_host_is_waited_for(warehouse, hoist, under_way):
    warehouse.set_reachable(False)
    under_way()
    assert "127.0.0.1" in reason(hoist)
    wait_until(lambda: hoist.query("SELECT paused_reason FROM service")[0]["paused_reason"])
    warehouse.set_reachable(True)
    assert_recovers(hoist, "sales.orders", "sales.visits")
    assert len(warehouse.writes(CTAS)) == 2


def test_a_starting_warehouse_is_not_a_failure(warehouse, hoist, under_way):
    warehouse.set_warehouse("STARTING")
    under_way()
    wait_until(lambda: [s for s in warehouse.ledger() if s.state == "PENDING"])
    assert "start" in reason(hoist).lower()
    warehouse.set_warehouse("RUNNING")
    assert_recovers(hoist, "sales.orders", "sales.visits")


def test_a_stopped_warehouse_is_started(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.set_warehouse("STOPPED")
    hoist.start(migrate=ONE_ATTEMPT).ctl("enqueue", "sales", "--wait")
    assert_recovers(hoist, "sales.orders")


@pytest.mark.parametrize("message", [OUT_OF_CONNECTIONS, NOT_SCHEDULED], ids=["metastore", "full"])
def test_overload_reported_as_a_failed_statement_is_retried(warehouse, hoist, message):
    warehouse.seed("sales.orders")
    throttle = warehouse.fault("throttle", pattern=CTAS, retry_after=0)
    overload = warehouse.fail(CTAS, message, times=2, sqlstate="XX000")
    hoist.start(migrate=ONE_ATTEMPT).ctl("enqueue", "sales", "--wait")
    assert (throttle.hits, overload.hits) == (1, 2)


def test_retry_after_holds_back_every_submit(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.visits")
    warehouse.fault("throttle", pattern=CTAS, retry_after=2)
    hoist.start(migrate={"concurrency": 1}).ctl("enqueue", "sales", "--wait")
    submits = warehouse.requests("submit")
    refused = next(n for n, request in enumerate(submits) if request["status"] == 429)
    assert submits[refused + 1]["at"] - submits[refused]["at"] > 1.9


def test_concurrency_falls_under_throttling_and_climbs_back(warehouse, hoist):
    warehouse.seed(*(f"sales.t{n}" for n in range(12)))
    hoist.start(migrate=ONE_ATTEMPT)
    with warehouse.fault("throttle", pattern=CTAS, retry_after=0, times=None):
        hoist.ctl("enqueue", "sales")
        wait_until(lambda: status(hoist)["slots"] < 4, "fewer slots")
    wait_until(lambda: status(hoist)["slots"] == 4, "all slots again")
    assert_recovers(hoist, *hoist.tables())
    assert warehouse.stats()["peak"] <= 4


def test_a_token_that_expires_mid_copy_is_renewed_and_the_copy_followed(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=LARGE)
    warehouse.add_client("migrator", "a-secret")
    hoist.token_file.write_text("a-secret\n")
    oauth = {"token_file": None, "client_id": "migrator", "client_secret_file": hoist.token_file}
    hoist.start(warehouse=oauth, migrate=ONE_ATTEMPT)
    with warehouse.hold(CTAS) as hold:
        hoist.ctl("enqueue", "sales")
        hold.wait()
        warehouse.expire_tokens()
        wait_until(lambda: len(warehouse.issued_tokens()) == 2, "a new token")
    assert_recovers(hoist, "sales.orders")
    assert len(warehouse.writes(CTAS)) == 1


def test_a_revoked_token_pauses_the_queue_until_it_is_replaced(warehouse, hoist, under_way):
    warehouse.revoke_token(warehouse.token)
    under_way()
    assert "credential" in reason(hoist).lower()
    hoist.token_file.write_text(warehouse.add_token("admin"))
    assert_recovers(hoist, "sales.orders", "sales.visits")
    assert len(warehouse.writes(CTAS)) == 2


def test_a_full_disk_pauses_the_queue_until_there_is_room(warehouse, hoist, tmp_path):
    warehouse.seed("sales.orders", bytes=LARGE)
    full = tmp_path / "full"
    hoist.start(preload(tmp_path) | {"FAIL_DISK_WHILE": str(full)}, migrate=ONE_ATTEMPT)
    with warehouse.hold(CTAS) as hold:
        hoist.ctl("enqueue", "sales")
        hold.wait()
        full.touch()
    mark = warehouse.mark()
    assert "full" in reason(hoist)
    assert "full" in hoist.ctl("assess", "sales", code=1).text
    stays(lambda: warehouse.mark() == mark, "nothing was sent")
    full.unlink()
    assert_recovers(hoist, "sales.orders")
    assert len(warehouse.writes(CTAS)) == 1
