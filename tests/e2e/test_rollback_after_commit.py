"""A rollback stops the targets' writers before it looks, can always start, and can foretell."""

import json

import pytest

from chaos.disk import preload
from harness import wait_until
from harness.access import may, writes
from harness.cutover import ETL, GO, OWNER, SOURCE, TARGET, add_writer, seed_orders

INSERT = f"INSERT INTO {TARGET} VALUES (0, 'new')"
CROWD = 20


def cut_over(warehouse, hoist, *options, others=0, env=None):
    seed_orders(warehouse)
    warehouse.seed(*(f"sales.t{n}" for n in range(others)), owner=OWNER)
    hoist.start(env).ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *options, *GO)


def roll_back_while_writing(warehouse, hoist, write, look=2):
    """`write` runs when the first of six targets has been checked, and the sixth has not. The first
    look is a forecast, and the second is made behind the fence."""
    cut_over(warehouse, hoist, others=5)
    mark = warehouse.mark()
    with warehouse.hold("DESCRIBE HISTORY `main`.*`t4`", skip=look - 1) as sixth:
        waiting = hoist.background("rollback", "sales", *GO)
        sixth.wait()
        first = "DESCRIBE HISTORY `main`.*`orders`"
        wait_until(lambda: sum(bool(each.end) for each in warehouse.ledger(first, mark)) == look)
        write()
    return waiting.communicate()[0], waiting.returncode


def assert_still_cut_over(warehouse):
    assert writes(warehouse, ETL, TARGET) and not writes(warehouse, ETL, SOURCE)
    assert warehouse.table(TARGET)["owner"] == OWNER


@pytest.mark.parametrize("writer", [ETL, OWNER])
def test_a_writer_that_can_be_stopped_strands_no_rows(warehouse, hoist, writer):
    out, code = roll_back_while_writing(warehouse, hoist, lambda: may(warehouse, writer, INSERT))
    assert warehouse.table(TARGET)["rows"] == 10, out
    assert code == 0 and writes(warehouse, ETL, SOURCE) and not writes(warehouse, writer, TARGET)


def test_a_row_that_lands_during_the_forecast_refuses_it(warehouse, hoist):
    out, code = roll_back_while_writing(
        warehouse, hoist, lambda: warehouse.sql(INSERT, principal=ETL), look=1
    )
    assert code == 1 and "TARGET_WRITTEN" in out
    assert_still_cut_over(warehouse)


def test_a_writer_that_cannot_be_stopped_is_reported(warehouse, hoist):
    out, code = roll_back_while_writing(warehouse, hoist, lambda: warehouse.sql(INSERT))
    assert code == 1 and "TARGET_WRITTEN" in out
    assert warehouse.table(TARGET)["rows"] == 11


@pytest.mark.parametrize(
    ("fence", "writer"), [(r"REVOKE .*MODIFY.*`main`", ETL), (r"`main`.* OWNER TO", OWNER)]
)
def test_a_row_that_beats_the_fence_refuses_it_and_the_fence_is_lifted(
    warehouse, hoist, fence, writer
):
    cut_over(warehouse, hoist)
    before = warehouse.grants()
    warehouse.meanwhile(fence, INSERT, at="start", principal=writer)
    assert "TARGET_WRITTEN" in hoist.ctl("rollback", "sales", *GO, code=1).text
    assert warehouse.table(TARGET)["rows"] == 11 and warehouse.grants() == before
    assert_still_cut_over(warehouse)


def test_a_refused_rollback_gives_everything_back_across_a_kill(warehouse, hoist):
    cut_over(warehouse, hoist, others=1)
    before = warehouse.grants()
    with warehouse.hold(r"REVOKE .*MODIFY.*`main`") as fence:
        waiting = hoist.background("rollback", "sales", *GO)
        fence.wait()
        warehouse.sql(INSERT, principal=ETL)
        hoist.kill()
    hoist.start()
    assert "TARGET_WRITTEN" in waiting.communicate()[0] and waiting.returncode == 1
    assert warehouse.grants() == before


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ([INSERT], "TARGET_WRITTEN"),
        ([f"CREATE OR REPLACE TABLE {TARGET} AS SELECT 1 AS id, 'x' AS s"], "TARGET_WRITTEN"),
        ([f"DROP TABLE {SOURCE}"], "SOURCE_MISSING"),
    ],
)
def test_a_dry_run_refuses_what_the_rollback_would(warehouse, hoist, change, code):
    writer = add_writer(warehouse, "sales.orders")
    cut_over(warehouse, hoist, "--writer-job", writer, others=1)
    hoist.ctl("rollback", "sales", "--dry-run")
    warehouse.sql(*change)
    mark, updates = warehouse.mark(), len(warehouse.requests("jobs.update"))
    assert code in hoist.ctl("rollback", "sales", "--dry-run", code=1).text
    hoist.ctl("rollback", "sales", "--dry-run", "--keep-target")
    assert not warehouse.writes(after=mark) and len(warehouse.requests("jobs.update")) == updates
    assert hoist.table("sales.orders")["cutover"] == "committed"
    assert code in hoist.ctl("rollback", "sales", *GO, code=1).text


@pytest.mark.parametrize("options", [["--hold"], []], ids=["held", "committed"])
def test_it_runs_on_a_full_disk(warehouse, hoist, tmp_path, options):
    full = tmp_path / "full"
    disk = {"FAIL_DISK_FULL": str(full), "FAIL_DISK_RESERVE": str(hoist.state_dir / "reserve")}
    cut_over(warehouse, hoist, *options, env=preload(tmp_path) | disk)
    full.touch()
    hoist.ctl("verify", "sales", code=None)
    hoist.wait_for_trouble("STORE")
    wait_until(lambda: hoist.request("rollback", select=["sales"])["ok"], "it to be recorded")
    wait_until(lambda: writes(warehouse, ETL, SOURCE), "the source to be open", timeout=30)
    assert not writes(warehouse, ETL, TARGET)
    assert hoist.json("status")["trouble_code"] == "STORE"


def test_it_does_not_wait_for_other_requests_to_be_admitted(warehouse, hoist):
    warehouse.seed(*(f"archive.t{n}" for n in range(600)))
    hoist.set_mapping("archive,<Skip>")
    cut_over(warehouse, hoist, "--hold")
    hoist.ctl("assess", "archive")

    def accepted(reply, **how):
        return hoist.request("request", **reply["result"], **how)["result"]["accepted"]

    with hoist.connect() as connection, connection.makefile("rb") as replies:
        connection.sendall(b'{"command": "verify", "args": {"all": true}}\n' * CROWD)
        crowd = [json.loads(replies.readline()) for _ in range(CROWD)]
    rollback = hoist.request("rollback", select=["sales"])
    wait_until(lambda: accepted(rollback, until="accepted", wait_ms=1000))
    assert not accepted(crowd[-1])


def test_an_old_name_that_is_taken_refuses_it_before_anyone_is_stopped(warehouse, hoist):
    hoist.configure(cutover={"rename_prefix": "old_"})
    cut_over(warehouse, hoist)
    warehouse.sql(f"CREATE TABLE {SOURCE} (id INT) USING delta")
    mark = warehouse.mark()
    for how in (["--dry-run"], GO):
        assert "SOURCE_REPLACED" in hoist.ctl("rollback", "sales", *how, code=1).text
    assert not warehouse.writes(after=mark)
    warehouse.sql(f"DROP TABLE {SOURCE}")
    hoist.ctl("rollback", "sales", *GO)


@pytest.mark.parametrize("kind", ["synced", "view"])
def test_a_table_in_the_place_of_a_target_with_no_rows_refuses_it(warehouse, hoist, kind):
    seed_orders(warehouse, location="s3://lake/orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    name, what = (TARGET, "TABLE") if kind == "synced" else ("main.sales.v", "VIEW")
    warehouse.sql(f"DROP {what} {name}", f"CREATE TABLE {name} AS SELECT 1 AS id")
    assert "TARGET_WRITTEN" in hoist.ctl("rollback", "sales", *GO, code=1).text
    hoist.ctl("rollback", "sales", "--keep-target", *GO)
    assert warehouse.table(name)["rows"] == 1
