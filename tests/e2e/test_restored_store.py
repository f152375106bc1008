"""The warehouse outranks a store that was restored, whether `backup` made the copy or not."""

import pytest

from harness import Hoist, stays, wait_until
from harness.access import reads, writes
from harness.cutover import ETL, GO, SOURCE, TARGET, add_writer, seed_orders
from harness.mishaps import DENIED
from harness.preload import Clocks


@pytest.fixture(params=[Hoist.backup, Hoist.snapshot], ids=["backup", "snapshot"])
def save(request, hoist, tmp_path):
    return lambda: request.param(hoist, tmp_path / "saved")


def migrate(warehouse, hoist, **table):
    """Returns the words of a cutover."""
    seed_orders(warehouse, **table)
    writer = add_writer(warehouse, "sales.orders")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    return ["cutover", "sales", "--writer-job", writer, *GO]


def everything(warehouse):
    return warehouse.tables(), warehouse.grants(), warehouse.jobs()


def assert_refused(warehouse, hoist, *words):
    before = everything(warehouse)
    reply = hoist.ctl(*words, code=None)
    assert everything(warehouse) == before, reply.text
    assert reply.code == 1 and "STORE_BEHIND" in reply.text


def assert_reconciles(warehouse, hoist, cutover):
    before, mark = everything(warehouse), warehouse.mark()
    hoist.ctl("reconcile", "sales", *GO)
    assert hoist.table("sales.orders")["cutover"] == cutover
    assert "STORE_BEHIND" not in hoist.ctl("errors", code=None).text
    assert everything(warehouse) == before and not warehouse.writes(after=mark)


@pytest.mark.parametrize(
    ("moment", "purged"),
    [("DENY MODIFY", False), ("is deprecated", False), ("is deprecated", True)],
)
def test_a_freeze_that_later_committed_is_not_undone(
    warehouse, hoist, tmp_path, save, moment, purged
):
    cutover = migrate(warehouse, hoist)
    with warehouse.hold(moment, at="end") as freeze:
        waiting = hoist.background(*cutover)
        freeze.wait()
        saved = save()
    waiting.communicate()
    assert waiting.returncode == 0
    if purged:
        hoist.ctl("purge", "sales", *GO)

    before, clocks = everything(warehouse), Clocks(tmp_path)
    clocks.jump(7200)
    warehouse.advance(7200)
    hoist.restore(saved, clocks.env)
    wait_until(
        lambda: "STORE_BEHIND" in hoist.ctl("errors").text or everything(warehouse) != before,
        "it to see that it is behind",
    )
    stays(lambda: everything(warehouse) == before, "nothing was undone")
    assert_reconciles(warehouse, hoist, "purged" if purged else "committed")


def test_a_hold_that_later_committed_is_not_rolled_back_as_a_hold(warehouse, hoist, save):
    hoist.ctl(*migrate(warehouse, hoist), "--hold")
    saved = save()
    hoist.ctl("commit", "sales", *GO)
    warehouse.sql(f"INSERT INTO {TARGET} VALUES (0, 'new')", principal=ETL)
    hoist.restore(saved)
    assert_refused(warehouse, hoist, "rollback", "sales", *GO)
    assert_reconciles(warehouse, hoist, "committed")
    assert "NO_UNDO_LOG" in hoist.ctl("rollback", "sales", *GO, code=1).text
    assert writes(warehouse, ETL, TARGET)


def test_a_hold_that_was_rolled_back_is_not_committed(warehouse, hoist, save):
    hoist.ctl(*migrate(warehouse, hoist), "--hold")
    saved = save()
    hoist.ctl("rollback", "sales", *GO)
    hoist.restore(saved)
    assert_refused(warehouse, hoist, "commit", "sales", *GO)
    assert_reconciles(warehouse, hoist, None)


@pytest.mark.parametrize(
    "table",
    [{}, {"format": "delta"}, {"location": "s3://lake/orders"}],
    ids=["parquet", "delta", "synced"],
)
def test_a_source_that_is_in_use_again_is_not_purged(warehouse, hoist, save, table):
    cutover = migrate(warehouse, hoist, **table)
    hoist.ctl(*cutover)
    saved = save()
    hoist.ctl("rollback", "sales", *GO)
    hoist.restore(saved)
    assert_refused(warehouse, hoist, "purge", "sales", "--accept", "SOURCE_WRITTEN", *GO)
    assert_refused(warehouse, hoist, "purge", "sales", "--dry-run")
    assert_reconciles(warehouse, hoist, None)
    hoist.ctl(*cutover)
    assert writes(warehouse, ETL, TARGET) and not writes(warehouse, ETL, SOURCE)


@pytest.mark.parametrize("table", [{}, {"location": "s3://lake/orders"}], ids=["copy", "synced"])
def test_a_source_that_half_a_rollback_has_opened_is_not_purged(warehouse, hoist, save, table):
    hoist.ctl(*migrate(warehouse, hoist, **table))
    saved = save()
    with warehouse.fail("`hive_metastore`.*UNSET", DENIED):
        hoist.ctl("rollback", "sales", "--yes")
        wait_until(lambda: writes(warehouse, ETL, SOURCE), "the source to be open")
        hoist.restore(saved)
    assert "lock has been lifted" in hoist.ctl("purge", "sales", *GO, code=1).text
    assert warehouse.table(SOURCE)


def test_a_lifted_lock_refuses_a_purge_even_once_hoist_has_seen_it_gone(warehouse, hoist):
    words = migrate(warehouse, hoist)
    with warehouse.hold("`main`.*'committed", times=1) as handover:
        cutover = hoist.background(*words)
        handover.wait()
        warehouse.sql(f"REVOKE MODIFY ON TABLE {SOURCE} FROM users")
    cutover.communicate()
    assert "lock has been lifted" in hoist.ctl("purge", "sales", *GO, code=1).text
    assert warehouse.table(SOURCE)


@pytest.mark.parametrize("reader", [ETL, "ann@example.com"], ids=["own grant", "database's"])
def test_a_view_that_half_a_rollback_has_opened_is_not_purged(warehouse, hoist, reader):
    view = "hive_metastore.sales.v"
    seed_orders(warehouse)
    warehouse.sql(f"CREATE VIEW {view} AS SELECT 1 AS n")
    if reader == ETL:
        warehouse.sql(
            "REVOKE SELECT ON DATABASE sales FROM `ann@example.com`",
            f"GRANT SELECT ON VIEW {view} TO `{ETL}`",
        )
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales.v", *GO)
    saved = hoist.backup(hoist.directory / "saved")
    with warehouse.fail("`hive_metastore`.*UNSET", DENIED):
        hoist.ctl("rollback", "sales.v", "--yes")
        wait_until(lambda: reads(warehouse, reader, view), "the view to be open")
        hoist.restore(saved)
    assert "lock has been lifted" in hoist.ctl("purge", "sales.v", *GO, code=1).text
    assert view in warehouse.tables()


def test_an_adopted_tables_source_that_is_in_use_again_is_not_purged(warehouse, hoist, save):
    seed_orders(warehouse)
    warehouse.sql(f"CREATE TABLE main.default.orders AS SELECT * FROM {SOURCE}")
    hoist.start(cutover={"retention": "0"}).ctl("adopt", "sales.orders", "main.default.orders")
    hoist.ctl("verify", "sales", "--wait")
    hoist.ctl("cutover", "sales", "--carry-grants", *GO)
    saved = save()
    hoist.ctl("rollback", "sales", *GO)
    hoist.restore(saved)
    assert_refused(warehouse, hoist, "purge", "sales", *GO)


@pytest.mark.parametrize("table", [{}, {"location": "s3://lake/orders"}], ids=["copy", "synced"])
def test_a_target_that_is_in_use_is_not_reverted(warehouse, hoist, save, table):
    cutover = migrate(warehouse, hoist, **table)
    saved = save()
    hoist.ctl(*cutover)
    hoist.restore(saved)
    assert_refused(warehouse, hoist, "revert", "sales", *GO)
    assert_refused(warehouse, hoist, "revert", "sales", "--dry-run")
    assert_reconciles(warehouse, hoist, "committed")
    assert "CUT_OVER" in hoist.ctl("revert", "sales", *GO, code=1).text


@pytest.mark.parametrize(
    "words",
    [["refresh", "--wait"], ["refresh", "--discard-target-writes", "--wait"], ["cutover", *GO]],
    ids=["refresh", "discard", "cutover"],
)
def test_a_target_that_is_in_use_keeps_its_rows_and_grants(warehouse, hoist, save, words):
    """The closed source has no grants left, so following it would take the target's away."""
    warehouse.switch(uc_admins_pass=True)  # or Hoist could not write to what it has handed over
    cutover = migrate(warehouse, hoist)
    saved = save()
    hoist.ctl(*cutover)
    if "--discard-target-writes" in words:
        warehouse.sql(f"INSERT INTO {TARGET} VALUES (0, 'new')", principal=ETL)
    hoist.restore(saved)
    assert_refused(warehouse, hoist, words[0], "sales", *words[1:])


def test_a_view_that_is_in_use_is_not_reverted(warehouse, hoist, save):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    saved = save()
    hoist.ctl("cutover", "sales", *GO)
    hoist.restore(saved)
    assert_refused(warehouse, hoist, "revert", "sales.v", *GO)


def test_one_cutover_is_not_taken_for_a_later_one(warehouse, hoist, save):
    """Its record would give back a grant that was revoked between the two."""
    cutover = migrate(warehouse, hoist)
    hoist.ctl(*cutover)
    saved = save()
    hoist.ctl("rollback", "sales", *GO)
    warehouse.sql(f"REVOKE MODIFY ON TABLE {SOURCE} FROM `{ETL}`")
    hoist.ctl(*cutover, "--accept", "JOB_CANNOT_REACH")
    hoist.restore(saved)
    assert_refused(warehouse, hoist, "rollback", "sales", *GO)


def test_a_store_that_missed_nothing_goes_on(warehouse, hoist, save):
    hoist.ctl(*migrate(warehouse, hoist))
    hoist.restore(save())
    hoist.ctl("rollback", "sales", *GO)
    assert writes(warehouse, ETL, SOURCE) and reads(warehouse, "ann@example.com", SOURCE)


def test_a_cutover_leaves_its_phase_on_both_sides(warehouse, hoist):
    def marks():
        properties = [warehouse.table(name)["properties"] for name in (SOURCE, TARGET)]
        return [{k: v for k, v in each.items() if "hoist.cutover" in k} for each in properties]

    hoist.ctl(*migrate(warehouse, hoist))
    committed = marks()
    assert all(committed)
    hoist.ctl("rollback", "sales", *GO)
    assert all(now != then for now, then in zip(marks(), committed, strict=True))
