"""A waiver covers what stood when it was given, and ends with a revert."""

import pytest

from harness import wait_until
from harness.access import reads
from harness.cutover import ANN, GO, SOURCE, TARGET, seed_orders
from harness.estate import add_row
from harness.mishaps import DENIED

DENY_INTERNS = f"DENY SELECT ON TABLE {SOURCE} TO interns"
DENY_TEMPS = f"DENY SELECT ON TABLE {SOURCE} TO temps"


def seed(warehouse):
    """Ann is a temp, so only a denial to the temps keeps her from reading."""
    seed_orders(warehouse)
    warehouse.set_principal(ANN, groups=["temps"])


def assert_denial_holds(warehouse, hoist, *words):
    reply = hoist.ctl(*words, code=None)
    assert TARGET not in warehouse.tables() or not reads(warehouse, ANN, TARGET), reply.text
    assert reply.code == 1 and "DENY_NOT_PORTABLE" in reply.text


@pytest.mark.parametrize(
    "denials",
    [([DENY_INTERNS], [DENY_TEMPS]), ([], [DENY_TEMPS]), ([DENY_TEMPS], [])],
    ids=["another denial", "the first denial", "the same denial"],
)
def test_ignore_deny_ends_with_a_revert(warehouse, hoist, denials):
    seed(warehouse)
    warehouse.sql(*denials[0])
    hoist.start().ctl("enqueue", "sales", "--ignore-deny", "--wait")
    hoist.ctl("revert", "sales", *GO)
    warehouse.sql(*denials[1])
    assert_denial_holds(warehouse, hoist, "cutover", "sales", *GO)


@pytest.mark.parametrize("words", [["retry", "--wait"], ["cutover", *GO]], ids=lambda w: w[0])
def test_ignore_deny_does_not_cover_a_denial_added_after_a_failed_copy(warehouse, hoist, words):
    seed(warehouse)
    warehouse.sql(DENY_INTERNS)
    with warehouse.fail("CREATE TABLE", DENIED):
        hoist.start().ctl("enqueue", "sales", "--ignore-deny", "--wait", code=1)
    warehouse.sql(DENY_TEMPS)
    assert_denial_holds(warehouse, hoist, words[0], "sales", *words[1:])


def test_ignore_deny_does_not_cover_a_denial_added_during_the_copy(warehouse, hoist):
    seed(warehouse)
    warehouse.sql(DENY_INTERNS)
    warehouse.meanwhile("CREATE TABLE", DENY_TEMPS)
    assert_denial_holds(warehouse, hoist.start(), "enqueue", "sales", "--ignore-deny", "--wait")


def test_ignore_deny_goes_on_covering_what_it_covered(warehouse, hoist):
    seed(warehouse)
    warehouse.sql(DENY_INTERNS)
    hoist.start().ctl("enqueue", "sales", "--ignore-deny", "--wait")
    hoist.ctl("refresh", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    assert reads(warehouse, ANN, TARGET)


def test_any_size_ends_with_a_revert(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=10**7)
    hoist.start(migrate={"max_table_size": "1MB"}).ctl("enqueue", "sales", "--any-size", "--wait")
    hoist.ctl("revert", "sales", *GO)
    reply = hoist.ctl("cutover", "sales", *GO, code=None)
    assert TARGET not in warehouse.tables()
    assert reply.code == 1 and "TOO_LARGE" in reply.text


def write_to_a_copy(warehouse, hoist):
    warehouse.seed("sales.orders", format="delta")
    hoist.start().ctl("enqueue", "sales", "--wait")
    add_row(warehouse, TARGET, 1)


def test_discard_target_writes_does_not_cover_a_row_written_after_it_looked(warehouse, hoist):
    write_to_a_copy(warehouse, hoist)
    with warehouse.hold("DESCRIBE HISTORY `hive_metastore`", at="end", times=1) as look:
        mark = warehouse.mark()
        waiting = hoist.background("refresh", "sales", "--discard-target-writes", "--wait")
        look.wait()
        assert warehouse.ledger("DESCRIBE HISTORY `main`", after=mark), "it has not looked yet"
        hoist.kill()
    warehouse.advance(600)
    add_row(warehouse, TARGET, 2)
    hoist.start()
    out = waiting.communicate()[0]
    assert warehouse.table(TARGET)["rows"] == 12
    assert waiting.returncode == 1 and "TARGET_WRITTEN" in out


def test_discard_target_writes_does_not_cover_a_row_that_beat_its_replace(warehouse, hoist):
    write_to_a_copy(warehouse, hoist)
    warehouse.meanwhile("CREATE OR REPLACE", f"INSERT INTO {TARGET} VALUES (2, 'x')", at="start")
    warehouse.fail("CREATE OR REPLACE", "[DELTA_CONCURRENT_APPEND] No. SQLSTATE: 2D521", times=1)
    reply = hoist.ctl("refresh", "sales", "--discard-target-writes", "--wait", code=None)
    assert warehouse.table(TARGET)["rows"] == 12
    assert reply.code == 1 and "TARGET_WRITTEN" in reply.text


def test_discard_target_writes_is_not_kept_by_a_refresh_that_failed(warehouse, hoist):
    write_to_a_copy(warehouse, hoist)
    with warehouse.fail("CREATE OR REPLACE", DENIED):
        hoist.ctl("refresh", "sales", "--discard-target-writes", "--wait", code=1)
    add_row(warehouse, TARGET, 2)
    for words in (["retry", "--wait"], ["refresh", "--wait"], ["cutover", *GO]):
        hoist.ctl(words[0], "sales", *words[1:], code=None)
        assert warehouse.table(TARGET)["rows"] == 12, words


def test_a_purge_does_not_accept_a_row_written_after_it_looked(warehouse, hoist):
    warehouse.seed("sales.orders", format="delta")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    add_row(warehouse, SOURCE, 1)
    warehouse.meanwhile("DROP TABLE", f"INSERT INTO {SOURCE} VALUES (2, 'x')", at="start")
    warehouse.fail("DROP TABLE", "[INTERNAL_ERROR] No. SQLSTATE: XX000", times=1)
    reply = hoist.ctl("purge", "sales", "--accept", "SOURCE_WRITTEN", *GO, code=None)
    assert SOURCE in warehouse.tables()
    assert reply.code == 1 and "SOURCE_WRITTEN" in reply.text


@pytest.mark.parametrize("then", ["revert", "cutover"])
def test_a_discard_that_is_cancelled_waives_nothing_later(warehouse, hoist, then):
    seed_orders(warehouse, format="delta")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql("INSERT INTO main.sales.orders VALUES (-7, 'only here')")
    hoist.ctl("pause")
    hoist.ctl("refresh", "sales", "--discard-target-writes")
    wait_until(lambda: hoist.query("SELECT 1 FROM events WHERE outcome = 'accepted'"), "the waiver")
    hoist.ctl("cancel", "sales", "--wait")
    hoist.ctl("resume")
    assert hoist.table("sales.orders")["error_code"] == "TARGET_WRITTEN"
    assert "TARGET_WRITTEN" in hoist.ctl(then, "sales", *GO, code=1).text
    assert warehouse.table("main.sales.orders")["rows"] == 11
