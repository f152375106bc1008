"""What a cutover with no hold and no hook spares its freeze, and that it misses nothing for it."""

import pytest

from harness import wait_until
from harness.access import grants_on, reads, writes
from harness.cutover import (
    ANN,
    BOB,
    ETL,
    GO,
    OWNER,
    SOURCE,
    TARGET,
    add_writer,
    causes,
    migrate,
    pause_status,
    seed_orders,
    write_hook,
)
from harness.mishaps import DENIED

CLOSING = "DENY `SELECT`"  # the last statement before the last proof
SOURCE_COMMIT = "`hive_metastore`.*'committed"
VIEW = "main.sales.recent"


def seed_database(warehouse, **table):
    """All rights are on the database, and Hoist owns what is in it."""
    warehouse.seed("sales.orders", **table)
    warehouse.sql(
        f"CREATE VIEW sales.recent AS SELECT id FROM {SOURCE}",
        f"GRANT USAGE, SELECT ON DATABASE sales TO `{ANN}`",
        f"GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO `{ETL}`",
    )


def phase_of(warehouse, name):
    return warehouse.table(name)["properties"].get("hoist.cutover", "").partition(" ")[0]


def cut_over_with(warehouse, hoist, changes, code):
    """The changes land once the source of sales.orders is closed."""
    with warehouse.hold(f"{CLOSING}.*`orders`", at="end") as closing:
        waiting = hoist.background("cutover", "sales", *GO)
        closing.wait()
        warehouse.sql(*changes)
    text = waiting.communicate()[0]
    assert waiting.returncode == code, text
    return text


# ---- The last proof ----


def test_a_quiet_clone_is_proved_by_its_two_logs(warehouse, hoist):
    seed_database(warehouse, format="delta")
    migrate(hoist)
    hoist.ctl("cutover", "sales.orders", *GO)
    closed, sealed = (warehouse.writes(each)[0].number for each in (CLOSING, "'committed"))
    looks = [each.text for each in warehouse.ledger(after=closed) if each.number < sealed]
    assert [text.partition("*/ ")[2].partition(".")[0] for text in looks] == [
        "DESCRIBE HISTORY `main`",
        "DESCRIBE HISTORY `hive_metastore`",
        "DESCRIBE DETAIL `main`",
    ]


def remade(name, query):
    return [f"DROP TABLE {name}", f"CREATE TABLE {name} USING delta AS {query}"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([f"INSERT INTO {SOURCE} VALUES (99, 'late')"], "SOURCE_WRITTEN"),
        ([f"ALTER TABLE {SOURCE} ADD COLUMNS (extra INT)"], "SOURCE_WRITTEN"),
        (remade(SOURCE, f"SELECT * FROM {TARGET}"), "SOURCE_WRITTEN"),
        ([f"INSERT INTO {TARGET} VALUES (99, 'early')"], "TARGET_WRITTEN"),
        (remade(TARGET, f"SELECT * FROM {SOURCE}"), "NOT_OWN"),
        ([f"DROP TABLE {TARGET}"], "TARGET_GONE"),
        ([f"ALTER VIEW {VIEW} AS SELECT 1 AS id"], "TARGET_WRITTEN"),
        ([f"CREATE OR REPLACE VIEW {VIEW} AS SELECT id FROM {TARGET}"], "NOT_OWN"),
        ([f"DROP VIEW {VIEW}"], "TARGET_GONE"),
    ],
    ids=lambda each: each if isinstance(each, str) else "_".join(each[0].split()[:3]),
)
def test_a_change_just_before_the_last_proof_undoes_the_cutover(warehouse, hoist, changes, cause):
    seed_database(warehouse, format="delta")
    migrate(hoist)
    assert cause in cut_over_with(warehouse, hoist, changes, code=1)
    assert hoist.table("sales.orders")["cutover"] is None
    assert not warehouse.writes("'committed")


def test_a_source_that_loses_its_marker_just_before_the_last_proof_is_not_committed(
    warehouse, hoist
):
    seed_database(warehouse, format="delta")
    migrate(hoist)
    unmark = f"ALTER TABLE {SOURCE} UNSET TBLPROPERTIES ('hoist.cutover')"
    assert "STORE_BEHIND" in cut_over_with(warehouse, hoist, [unmark], code=1)
    assert not warehouse.writes("'committed")


def test_a_property_that_is_set_just_before_the_last_proof_is_reported(warehouse, hoist):
    seed_database(warehouse, format="delta")
    migrate(hoist)
    late = f"ALTER TABLE {SOURCE} SET TBLPROPERTIES ('team' = 'sales')"
    cut_over_with(warehouse, hoist, [late], code=0)
    assert "METADATA_LOST" in {each["code"] for each in hoist.table("sales.orders")["warnings"]}


def test_an_external_source_that_is_made_anew_over_its_log_undoes_the_cutover(warehouse, hoist):
    folder = "dbfs:/user/hive/lake/orders"
    warehouse.seed("sales.orders", format="delta", location=folder)
    warehouse.sql(f"GRANT USAGE, SELECT ON DATABASE sales TO `{ANN}`")
    migrate(hoist)
    assert hoist.table("sales.orders")["strategy"] == "clone"
    warehouse.advance(5)
    anew = [f"DROP TABLE {SOURCE}", f"CREATE TABLE {SOURCE} USING delta LOCATION '{folder}'"]
    assert "SOURCE_WRITTEN" in cut_over_with(warehouse, hoist, anew, code=1)


# ---- Reading the fence back ----


def test_a_denial_of_reads_that_does_not_show_is_named_with_its_mend(warehouse, hoist):
    seed_database(warehouse)
    migrate(hoist)
    with warehouse.answer(CLOSING, [], []):
        text = " ".join(hoist.ctl("cutover", "sales.orders", *GO).text.split())
    assert reads(warehouse, ANN, SOURCE) and not writes(warehouse, ETL, SOURCE)
    mend = text.partition("sales.orders is still open in Hive. To close it, run: ")[2]
    warehouse.sql(mend[: mend.index("`users`") + len("`users`")])
    assert not reads(warehouse, ANN, SOURCE)


def test_a_closed_source_gets_no_note(warehouse, hoist):
    seed_database(warehouse)
    migrate(hoist)
    assert "still open" not in hoist.ctl("cutover", "sales", *GO).text
    assert not reads(warehouse, ANN, SOURCE)


@pytest.mark.parametrize("case", ["a view", "a revoked grant", "a hook"])
def test_any_other_fence_is_read_back_before_the_commit(warehouse, hoist, tmp_path, case):
    seed_database(warehouse)
    if case == "a revoked grant":
        warehouse.sql(f"GRANT SELECT ON TABLE {SOURCE} TO `{BOB}`")
    migrate(hoist, **({"hook": write_hook(tmp_path)} if case == "a hook" else {}))
    warehouse.answer(CLOSING + (".*`recent`" if case == "a view" else ".*`orders`"), [], [])
    assert causes(hoist.json("cutover", "sales", *GO, code=1)) == {"FENCE_MISMATCH"}


# ---- The target's grants ----


@pytest.mark.parametrize(
    "fault",
    [
        None,
        {"status": 403},
        {"status": 500},
        {"status": 200, "body": {}},
        {
            "status": 200,
            "body": {
                "privilege_assignments": [{"principal": ANN, "privileges": ["SELECT"]}],
                "next_page_token": "more",
            },
        },
    ],
    ids=["whole", "refused", "failing", "empty", "paged"],
)
def test_an_admins_grant_outlasts_a_rollback_whatever_the_api_shows(warehouse, hoist, fault):
    seed_database(warehouse)
    warehouse.sql(f"GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO `{BOB}`")
    migrate(hoist)
    warehouse.sql(f"GRANT MODIFY ON TABLE {TARGET} TO `{BOB}`")
    before = grants_on(warehouse, TARGET)
    if fault:
        warehouse.fault("error_before", "permissions.get", times=None, **fault)
    assert "was revoked" not in hoist.ctl("cutover", "sales", *GO).text
    assert grants_on(warehouse, TARGET) == before | {(ETL, "MODIFY")}
    hoist.ctl("rollback", "sales", *GO)
    assert grants_on(warehouse, TARGET) == before


# ---- After the thaw ----


def test_writers_do_not_wait_for_a_view_or_for_the_sources_marker(warehouse, hoist):
    seed_database(warehouse, format="delta")
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    with warehouse.hold(f"{SOURCE_COMMIT}|ALTER VIEW `main`"):
        waiting = hoist.background("cutover", "sales", "--writer-job", writer, *GO)
        wait_until(lambda: len(warehouse.writes("'committed")) == 3, "both to be under way")
        assert pause_status(warehouse, writer) == "UNPAUSED" and writes(warehouse, ETL, TARGET)
        assert (phase_of(warehouse, TARGET), phase_of(warehouse, SOURCE)) == ("committed", "locked")
    waiting.communicate()
    assert waiting.returncode == 0
    names = (SOURCE, VIEW, "hive_metastore.sales.recent")
    assert {phase_of(warehouse, name) for name in names} == {"committed"}


@pytest.mark.parametrize("case", ["a shared log", "a view's new owner", "a hook"])
def test_writers_wait_for_what_could_fail_them(warehouse, hoist, tmp_path, case):
    shared = {"format": "delta", "location": "s3://lake/orders"}
    seed_database(warehouse, **(shared if case == "a shared log" else {}))
    if case == "a view's new owner":
        warehouse.sql(
            f"ALTER TABLE sales.orders OWNER TO `{OWNER}`",
            f"ALTER VIEW sales.recent OWNER TO `{OWNER}`",
        )
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist, **({"hook": write_hook(tmp_path)} if case == "a hook" else {}))
    last = "`recent` OWNER TO" if case == "a view's new owner" else "`orders`.*'committed"
    with warehouse.hold(f"`hive_metastore`.*{last}" if case == "a hook" else last) as held:
        waiting = hoist.background("cutover", "sales", "--writer-job", writer, *GO)
        held.wait()
        assert pause_status(warehouse, writer) == "PAUSED"
    waiting.communicate()
    assert waiting.returncode == 0


def test_a_stalled_hand_over_leaves_no_other_source_unmarked(warehouse, hoist):
    seed_database(warehouse)
    warehouse.seed("sales.items")
    migrate(hoist)
    with warehouse.fail("`main`.*`items`.*'committed", DENIED):
        assert "CUTOVER_STALLED" in hoist.ctl("cutover", "sales", *GO, code=1).text
        assert {phase_of(warehouse, name) for name in (SOURCE, VIEW)} == {"committed"}
    hoist.ctl("commit", "sales", *GO)
    assert phase_of(warehouse, "hive_metastore.sales.items") == "committed"


def test_a_marker_that_fails_after_the_thaw_is_reported_and_tried_again(warehouse, hoist):
    seed_orders(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    with warehouse.fail(SOURCE_COMMIT, DENIED):
        reply = hoist.ctl("cutover", "sales", "--writer-job", writer, *GO, code=1)
        assert "CUTOVER_STALLED" in reply.text and pause_status(warehouse, writer) == "UNPAUSED"
    hoist.ctl("commit", "sales", *GO)
    assert phase_of(warehouse, SOURCE) == "committed"
    assert hoist.table("sales.orders")["error_code"] is None


@pytest.mark.parametrize("moment", ["is deprecated", "DESCRIBE DETAIL `main`"])
def test_a_store_is_restored_before_the_source_says_committed(warehouse, hoist, tmp_path, moment):
    """The first store does not know of the commit, and the second not of the hand-over."""
    seed_orders(warehouse)
    migrate(hoist)
    locking = warehouse.hold("DENY MODIFY")
    warehouse.fail(SOURCE_COMMIT, DENIED)
    waiting = hoist.background("cutover", "sales", *GO)
    locking.wait()
    with warehouse.hold(moment) as held:
        locking.release()
        held.wait()
        saved = hoist.snapshot(tmp_path / "saved")
    waiting.communicate()
    warehouse.sql(f"INSERT INTO {TARGET} VALUES (0, 'new')", principal=ETL)
    before, mark = (warehouse.table(TARGET), warehouse.grants()), warehouse.mark()
    hoist.kill()
    warehouse.clear_faults()

    hoist.restore(saved)
    if moment == "is deprecated":
        hoist.wait_for("sales.orders", error_code="STORE_BEHIND")
    else:
        wait_until(lambda: phase_of(warehouse, SOURCE) == "committed", "the cutover to end")
    assert (warehouse.table(TARGET), warehouse.grants()) == before
    assert not warehouse.writes("`main`.*TBLPROPERTIES", after=mark)
