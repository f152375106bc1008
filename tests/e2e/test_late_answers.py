"""An answer is as old as its statement. What it allowed is checked again if it comes late."""

import contextlib
import signal

import pytest

from harness.access import reads
from harness.cutover import GO, SOURCE, TARGET, seed_orders
from harness.estate import add_row
from harness.preload import Clocks

SOURCE_HISTORY = "DESCRIBE HISTORY `hive_metastore`"
TARGET_HISTORY = "DESCRIBE HISTORY `main`"
LATE = 75  # seconds


# Each of these lets the statement end, and keeps its answer from Hoist until the block is left.


@contextlib.contextmanager
def slow_reply(warehouse, hoist, pattern, skip):
    with warehouse.fault("hang_after", pattern=pattern, skip=skip) as fault:
        yield fault.wait


@contextlib.contextmanager
def refused_polls(warehouse, hoist, pattern, skip):
    """The submit's reply is lost too, or there would be nothing to poll for."""
    warehouse.fault("drop_after", pattern=pattern, skip=skip)
    with warehouse.fault("error_before", "poll", pattern, times=None) as fault:
        yield fault.wait


@contextlib.contextmanager
def outage(warehouse, hoist, pattern, skip):
    hold = warehouse.hold(pattern, at="end", skip=skip, times=1)

    def begin():
        hold.wait()
        warehouse.set_reachable(False)
        hold.release()

    yield begin
    warehouse.set_reachable(True)


def prepare(warehouse, hoist, command, env=None, **table):
    """Returns the command's words, and the table that it would drop or replace."""
    warehouse.seed("sales.orders", **{"format": "delta"} | table)
    hoist.start(env, cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    if command == "purge":
        hoist.ctl("cutover", "sales", *GO)
        return [command, "sales", *GO], SOURCE
    if command == "refresh":
        warehouse.sql(f"INSERT INTO {SOURCE} VALUES (1, 'one'), (2, 'two')")
        return [command, "sales", "--wait"], TARGET
    return [command, "sales", *GO], TARGET


def last_check(warehouse, hoist, command, pattern):
    """How many statements match before the last one, going by a dry run."""
    if command == "refresh":
        return 0
    mark = warehouse.mark()
    hoist.ctl(command, "sales", "--dry-run")
    return len(warehouse.ledger(pattern, after=mark)) - 1


def assert_row_is_kept(warehouse, waiting, table):
    out = waiting.communicate()[0]
    assert table in warehouse.tables() and warehouse.table(table)["rows"] == 11, out
    assert waiting.returncode == 1
    assert ("SOURCE_WRITTEN" if table == SOURCE else "TARGET_WRITTEN") in out


@pytest.mark.parametrize("delay", [slow_reply, refused_polls, outage])
@pytest.mark.parametrize("command", ["purge", "revert"])
def test_a_row_written_while_the_last_answer_is_late_is_kept(warehouse, hoist, command, delay):
    words, table = prepare(warehouse, hoist, command)
    pattern = SOURCE_HISTORY if table == SOURCE else TARGET_HISTORY
    with delay(warehouse, hoist, pattern, last_check(warehouse, hoist, command, pattern)) as wait:
        waiting = hoist.background(*words)
        wait()
        warehouse.advance(LATE)
        add_row(warehouse, table)
    assert_row_is_kept(warehouse, waiting, table)


@pytest.mark.parametrize("command", ["purge", "revert"])
def test_an_answer_that_waited_for_a_stopped_daemon_is_late(warehouse, hoist, tmp_path, command):
    """The answer bears a fresh date, so only the daemon's own clock can tell."""
    clocks = Clocks(tmp_path)
    words, table = prepare(warehouse, hoist, command, clocks.env)
    pattern = SOURCE_HISTORY if table == SOURCE else TARGET_HISTORY
    skip = last_check(warehouse, hoist, command, pattern)
    with warehouse.hold(pattern, at="end", skip=skip, times=1) as hold:
        waiting = hoist.background(*words)
        hold.wait()
        hoist.signal(signal.SIGSTOP)
    warehouse.wait_idle()
    clocks.advance(LATE)
    warehouse.advance(LATE)
    add_row(warehouse, table)
    hoist.signal(signal.SIGCONT)
    assert_row_is_kept(warehouse, waiting, table)


@pytest.mark.parametrize("command", ["purge", "revert", "refresh"])
def test_a_restart_voids_the_checks_however_quick_it_is(warehouse, hoist, command):
    words, table = prepare(warehouse, hoist, command)
    pattern = SOURCE_HISTORY if table == SOURCE else TARGET_HISTORY
    skip = last_check(warehouse, hoist, command, pattern)
    with warehouse.hold(pattern, at="end", skip=skip, times=1) as hold:
        waiting = hoist.background(*words)
        hold.wait()
        hoist.kill()
    add_row(warehouse, table)
    hoist.start()
    assert_row_is_kept(warehouse, waiting, table)


def test_a_check_that_waits_in_the_queue_ages_those_before_it(warehouse, hoist):
    """Whichever history is read second waits, and the row lands before it runs."""
    words, table = prepare(warehouse, hoist, "refresh")
    with warehouse.hold("DESCRIBE HISTORY", skip=1, times=1) as hold:
        waiting = hoist.background(*words)
        hold.wait()
        warehouse.advance(LATE)
        add_row(warehouse, table)
    assert_row_is_kept(warehouse, waiting, table)


@pytest.mark.parametrize("command", ["purge", "revert"])
def test_the_other_side_is_checked_again_too(warehouse, hoist, command):
    words, table = prepare(warehouse, hoist, command)
    pattern = SOURCE_HISTORY if table == SOURCE else TARGET_HISTORY
    skip = last_check(warehouse, hoist, command, pattern)
    with slow_reply(warehouse, hoist, pattern, skip) as wait:
        waiting = hoist.background(*words)
        wait()
        warehouse.advance(LATE)
        warehouse.sql(f"DROP TABLE {TARGET if table == SOURCE else SOURCE}")
    out = waiting.communicate()[0]
    assert table in warehouse.tables() and waiting.returncode == 1
    assert ("TARGET_GONE" if table == SOURCE else "SOURCE_MISSING") in out


def test_a_late_answer_that_still_holds_only_delays_the_drop(warehouse, hoist):
    words, table = prepare(warehouse, hoist, "revert")
    with slow_reply(warehouse, hoist, TARGET_HISTORY, 0) as wait:
        waiting = hoist.background(*words)
        wait()
        warehouse.advance(LATE)
    waiting.communicate()
    assert waiting.returncode == 0 and table not in warehouse.tables()


def test_max_check_age_says_what_is_late(warehouse, hoist):
    hoist.configure(migrate={"max_check_age": "20s"})
    words, table = prepare(warehouse, hoist, "revert")
    skip = last_check(warehouse, hoist, "revert", TARGET_HISTORY)
    with slow_reply(warehouse, hoist, TARGET_HISTORY, skip) as wait:
        waiting = hoist.background(*words)
        wait()
        warehouse.advance(25)
        add_row(warehouse, table)
    assert_row_is_kept(warehouse, waiting, table)


def test_a_grant_does_not_rest_on_a_late_answer(warehouse, hoist):
    seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql("GRANT USAGE ON DATABASE sales TO bob", f"GRANT SELECT ON TABLE {SOURCE} TO bob")
    with slow_reply(warehouse, hoist, "SHOW GRANTS ON TABLE `hive_metastore`", 0) as wait:
        waiting = hoist.background("refresh", "sales", "--wait")
        wait()
        warehouse.advance(LATE)
        warehouse.sql(f"REVOKE SELECT ON TABLE {SOURCE} FROM bob")
    waiting.communicate()
    assert not reads(warehouse, "bob", TARGET)


def test_a_view_is_not_replaced_on_a_late_answer(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql("CREATE OR REPLACE VIEW sales.v AS SELECT id FROM sales.orders")
    with slow_reply(warehouse, hoist, r"`main`\.`sales`\.`v`", 0) as wait:
        waiting = hoist.background("refresh", "sales.v", "--wait")
        wait()
        warehouse.advance(LATE)
        warehouse.sql("CREATE OR REPLACE VIEW main.sales.v AS SELECT 'theirs' AS s")
    out = waiting.communicate()[0]
    assert "theirs" in warehouse.table("main.sales.v")["view_text"]
    assert waiting.returncode == 1 and "NOT_OWN" in out
