"""Steering, stopping and starting a daemon that has work under way."""

import contextlib
import sqlite3
import time

import pytest

from chaos.promises import SCRATCH
from harness import stays, wait_until
from harness.estate import CTAS, LARGE


def window(hours_from_now):
    ends = (time.gmtime(time.time() + 3600 * hours) for hours in hours_from_now)
    return "-".join(time.strftime("%H:%M", end) for end in ends)


def wait_all_done(hoist):
    wait_until(lambda: set(hoist.states().values()) == {"done"}, "every table to be done")


@pytest.mark.parametrize("size", [1000, LARGE], ids=["in_the_request", "polled"])
def test_cancel_stops_a_copy_and_leaves_nothing(warehouse, hoist, size):
    warehouse.seed("sales.orders", "sales.queued", bytes=size)
    with warehouse.hold(CTAS) as hold:
        hoist.start(migrate={"concurrency": 1}).ctl("enqueue", "sales")
        hold.wait()
        hoist.ctl("cancel", "sales", "--wait")
        assert [each.state for each in warehouse.writes(CTAS)] == ["CANCELED"]
    assert not {"queued", "running", "done"} & set(hoist.states().values())
    assert not warehouse.tables("main.")
    hoist.ctl("enqueue", "sales", "--wait")


def test_a_cancelled_copy_that_committed_is_dropped(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=LARGE)
    hold = warehouse.hold(CTAS, at="end")
    hoist.start().ctl("enqueue", "sales")
    hold.wait()
    assert SCRATCH.search(*warehouse.tables("main."))
    hoist.ctl("cancel", "sales", "--wait")
    wait_until(lambda: not warehouse.tables("main."), "the staging table to be dropped")


def test_cancel_takes_effect_only_after_settling(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start(migrate={"settle_time": "1h"})
    with warehouse.fault("late_twin", pattern=CTAS) as twin:
        hoist.ctl("enqueue", "sales")
        twin.wait()
        hoist.ctl("cancel", "sales")
        stays(lambda: hoist.table("sales.orders")["state"] == "running")
    assert hoist.wait_for("sales.orders", activity=None)["state"] != "done"
    wait_until(lambda: not warehouse.tables("main."), "the twin's table to be dropped")


def test_concurrency_is_raised_and_lowered_while_it_works(warehouse, hoist):
    warehouse.seed(*(f"sales.t{n}" for n in range(8)))
    with warehouse.hold(CTAS) as hold:
        hoist.start(migrate={"concurrency": 2}).ctl("enqueue", "sales")
        hold.wait(2)
        hoist.ctl("set", "concurrency", 5)
        hold.wait(5)
        assert warehouse.stats()["peak"] == 5
        hoist.ctl("set", "concurrency", 1)
        mark = warehouse.mark()
        warehouse.switch(statement_seconds=0.005)
    wait_all_done(hoist)
    later = warehouse.ledger(after=mark)
    assert all(one.end <= next_one.start for one, next_one in zip(later, later[1:], strict=False))


def test_a_backup_taken_mid_copy_finishes_the_work(warehouse, hoist, new_hoist):
    warehouse.seed("sales.orders", bytes=LARGE)
    spare = new_hoist()
    with warehouse.hold(CTAS) as hold:
        hoist.start().ctl("enqueue", "sales")
        hold.wait()
        hoist.ctl("backup", spare.store)
        hoist.kill()
    spare.start().wait_for("sales.orders", state="done")
    assert len(warehouse.writes(CTAS)) == 1


def test_no_table_starts_outside_the_window(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start(migrate={"window": window([2, 4])}).ctl("enqueue", "sales")
    hoist.wait_for("sales.orders", state="queued")
    stays(lambda: not warehouse.writes(CTAS), "no copy began")
    assert "window" in hoist.ctl("status").out
    hoist.configure(migrate={"window": window([-2, 2])}).ctl("reload")
    hoist.wait_for("sales.orders", state="done")


def test_a_table_under_way_is_finished_after_the_window_closes(warehouse, hoist):
    warehouse.seed({"name": "sales.orders", "bytes": LARGE}, "sales.visits")
    hoist.start(migrate={"concurrency": 1}).ctl("assess", "sales", "--wait")
    with warehouse.hold(CTAS) as hold:
        hoist.ctl("enqueue", "sales")
        hold.wait()
        hoist.configure(migrate={"window": window([2, 4])}).ctl("reload")
    hoist.wait_for("sales.orders", state="done")
    stays(lambda: hoist.states()["sales.visits"] == "queued")


def test_a_pause_outlives_a_kill(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=LARGE)
    with warehouse.hold(CTAS) as hold:
        hoist.start().ctl("enqueue", "sales")
        hold.wait()
        hoist.ctl("pause")
        hoist.kill()
    mark = warehouse.mark()
    hoist.start()
    stays(lambda: not warehouse.writes(after=mark), "nothing was written")
    hoist.ctl("resume")
    hoist.wait_for("sales.orders", state="done")


@pytest.mark.parametrize("size", [1000, LARGE], ids=["in_the_request", "polled"])
def test_sigterm_leaves_statements_running_for_the_next_start(warehouse, hoist, size):
    warehouse.seed("sales.a", "sales.b", "sales.c", bytes=size)
    with warehouse.hold(CTAS) as hold:
        hoist.start(migrate={"concurrency": 2}).ctl("enqueue", "sales")
        hold.wait(2)
        hoist.restart()
        stays(lambda: [each.state for each in warehouse.writes(CTAS)] == ["RUNNING"] * 2)
    wait_all_done(hoist)
    assert len(warehouse.writes(CTAS)) == 3 and not warehouse.requests("cancel")
    assert warehouse.stats()["peak"] == 2


def files_of(hoist):
    # SQLite keeps a log and an index beside any store that it so much as reads.
    paths = [path for path in hoist.state_dir.iterdir() if path.stat().st_size]
    return {path.name: path.read_bytes() for path in paths if not path.name.endswith("-shm")}


def test_a_second_daemon_on_one_store_is_refused(warehouse, hoist, new_hoist):
    warehouse.seed("sales.orders")
    hoist.start()
    second = new_hoist().configure(daemon={"state_dir": hoist.state_dir})
    refusal = second.hoistd(code=1).err
    assert "another" in refusal.lower() and str(hoist.state_dir) in refusal
    assert "another" in hoist.hoistd(code=1).err.lower()
    hoist.ctl("enqueue", "sales", "--wait")


def make_newer(store):
    with contextlib.closing(sqlite3.connect(store)) as connection:
        connection.execute("PRAGMA user_version = 9999")


def overwrite_a_table(store):
    with contextlib.closing(sqlite3.connect(store)) as connection:
        query = "SELECT rootpage FROM sqlite_schema WHERE name = 'objects'"
        (page,) = connection.execute(query).fetchone()
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    with store.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)


@pytest.mark.parametrize(
    ("spoil", "word"),
    [
        (make_newer, "newer"),
        (overwrite_a_table, "damaged"),
        (lambda store: store.write_bytes(store.read_bytes()[:9000]), "damaged"),
        (lambda store: store.write_text("not a database\n" * 500), "damaged"),
    ],
    ids=["newer", "overwritten", "cut_short", "text"],
)
def test_a_store_that_cannot_be_trusted_is_refused_untouched(warehouse, hoist, spoil, word):
    warehouse.seed("sales.orders")
    hoist.start().ctl("assess", "sales", "--wait")
    hoist.stop()
    spoil(hoist.store)
    before, mark = files_of(hoist), warehouse.mark()
    refusal = hoist.hoistd(code=1, timeout=60).err
    assert word in refusal and "hoist.db" in refusal
    assert files_of(hoist) == before and warehouse.mark() == mark
