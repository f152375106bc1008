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
VIEW, OLD_VIEW = "main.sales.recent", "hive_metastore.sales.recent"
FOLDER = "s3://lake/orders"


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


def test_a_target_that_is_made_anew_between_the_checks_looks_is_not_committed(warehouse, hoist):
    seed_database(warehouse, format="delta")
    migrate(hoist)
    with warehouse.hold("DESCRIBE HISTORY `main`", times=1) as looking:
        waiting = hoist.background("cutover", "sales.orders", *GO)
        looking.wait()
        warehouse.sql(*remade(TARGET, f"SELECT * FROM {SOURCE} LIMIT 1"))
    assert "NOT_OWN" in waiting.communicate()[0]
    assert hoist.table("sales.orders")["cutover"] is None


def test_a_glance_that_took_too_long_is_followed_by_the_sources_history(warehouse, hoist):
    seed_database(warehouse, format="delta")
    migrate(hoist)
    closing = warehouse.hold(CLOSING)
    waiting = hoist.background("cutover", "sales.orders", *GO)
    closing.wait()
    with warehouse.hold("DESCRIBE HISTORY `hive_metastore`", at="end", times=1) as glance:
        closing.release()
        glance.wait()
        warehouse.advance(120)
        write = f"INSERT INTO {SOURCE} VALUES (99, 'late')"
        warehouse.meanwhile("DESCRIBE TABLE EXTENDED `hive_metastore`", write)
    assert "SOURCE_WRITTEN" in waiting.communicate()[0]
    assert hoist.table("sales.orders")["cutover"] is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([f"INSERT INTO {SOURCE} VALUES (99, 'late')"], None),
        ([f"ALTER TABLE {SOURCE} UNSET TBLPROPERTIES ('hoist.cutover')"], "STORE_BEHIND"),
        (remade(SOURCE, "SELECT 1 AS id"), "SOURCE_WRITTEN"),
        (
            [f"DROP TABLE {SOURCE}", f"CREATE TABLE {SOURCE} USING delta LOCATION '{FOLDER}'"],
            "SOURCE_WRITTEN",
        ),
    ],
    ids=["written", "unmarked", "replaced", "registered_anew"],
)
def test_a_source_that_shares_its_log_must_be_the_one_that_was_locked(
    warehouse, hoist, changes, cause
):
    seed_database(warehouse, format="delta", location=FOLDER, properties={"team": "a, b=c"})
    migrate(hoist)
    warehouse.advance(5)
    text = cut_over_with(warehouse, hoist, changes, code=1 if cause else 0)
    assert (cause or "is committed") in text
    closed = warehouse.writes(f"{CLOSING}.*`orders`")[0].number
    assert bool(warehouse.ledger("DESCRIBE DETAIL `hive_metastore`", after=closed)) == bool(cause)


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


def cut_over_and_stay_open(warehouse, hoist):
    """Returns the statement that the warning asks for."""
    seed_database(warehouse)
    migrate(hoist)
    with warehouse.answer(CLOSING, [], []):
        assert "is still open in Hive" in hoist.ctl("cutover", "sales.orders", *GO).text
    assert reads(warehouse, ANN, SOURCE) and not writes(warehouse, ETL, SOURCE)
    hoist.ctl("verify", "sales.orders", "--wait")
    (warning,) = hoist.table("sales.orders")["warnings"]
    assert warning["code"] == "FENCE_MISMATCH"
    assert "hoistctl verify sales.orders --wait" in warning["hint"]
    return warning["message"].partition("lacks: ")[2]


@pytest.mark.parametrize("is_written", [False, True], ids=["quiet", "written"])
def test_a_source_that_stays_open_has_a_warning_until_it_is_closed(warehouse, hoist, is_written):
    warehouse.sql(cut_over_and_stay_open(warehouse, hoist))
    if is_written:
        warehouse.sql(f"INSERT INTO {SOURCE} VALUES (99, 'late')")
    hoist.ctl("verify", "sales.orders", "--wait", code=int(is_written))
    assert not reads(warehouse, ANN, SOURCE) and not hoist.table("sales.orders")["warnings"]


@pytest.mark.parametrize("since", ["nothing", "closed", "closed and verified", "dropped"])
def test_a_rollback_ends_that_warning_and_lifts_the_denial_it_asked_for(warehouse, hoist, since):
    denial = cut_over_and_stay_open(warehouse, hoist)
    if since != "nothing":
        warehouse.sql(f"DROP TABLE {SOURCE}" if since == "dropped" else denial)
    if since == "closed and verified":
        hoist.ctl("verify", "sales.orders", "--wait")
    hoist.ctl("rollback", "sales.orders", "--keep-target", *GO)
    assert since == "dropped" or (reads(warehouse, ANN, SOURCE) and writes(warehouse, ETL, SOURCE))
    assert reads(warehouse, ANN, TARGET) and not hoist.table("sales.orders")["warnings"]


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
    names = (SOURCE, VIEW, OLD_VIEW)
    assert {phase_of(warehouse, name) for name in names} == {"committed"}


@pytest.mark.parametrize("case", ["a shared log", "a view's new owner", "a hook"])
def test_writers_wait_for_what_could_fail_them(warehouse, hoist, tmp_path, case):
    shared = {"format": "delta", "location": FOLDER}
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


def test_a_job_that_cannot_be_resumed_leaves_nothing_unmarked(warehouse, hoist):
    seed_database(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    warehouse.fault("error_before", "jobs.update", "UNPAUSED", status=400, times=None)
    reply = hoist.ctl("cutover", "sales", "--writer-job", writer, *GO, code=1)
    assert "CUTOVER_STALLED" in reply.text
    assert {phase_of(warehouse, name) for name in (SOURCE, VIEW, OLD_VIEW)} == {"committed"}

    hoist.ctl("pause")
    hoist.ctl("verify", "sales")
    warehouse.clear_faults()
    hoist.ctl("commit", "sales", *GO)  # It does not wait for the verification.


def test_a_marker_that_fails_does_not_prolong_a_freeze_that_a_job_held_up(warehouse, hoist):
    seed_database(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    warehouse.fault("error_before", "jobs.update", "UNPAUSED", status=400)
    warehouse.fail(SOURCE_COMMIT, DENIED)
    hoist.ctl("cutover", "sales", "--writer-job", writer, *GO, code=1)
    assert pause_status(warehouse, writer) == "UNPAUSED"
    assert not hoist.request("status")["result"]["open_cutovers"][0]["frozen"]


def test_other_work_cannot_come_between_the_thaw_and_the_markers(warehouse, hoist):
    seed_database(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    warehouse.seed("sales.items")
    migrate(hoist)
    with warehouse.hold("`main`.*`items`.*'committed") as sealing:
        waiting = hoist.background("cutover", "sales", "--writer-job", writer, *GO)
        sealing.wait()
        wait_until(lambda: writes(warehouse, ETL, TARGET), "the other table's hand-over")
        for name in ("sales.orders", "sales.recent"):
            assert "BUSY" in hoist.ctl("verify", name, "--wait", code=1).text
    waiting.communicate()
    hoist.ctl("verify", "sales", "--wait")


def test_a_revoke_on_a_view_that_awaits_its_hand_over_outlasts_a_rollback(warehouse, hoist):
    seed_database(warehouse)
    warehouse.sql(
        f"GRANT USAGE ON DATABASE sales TO `{BOB}`", f"GRANT SELECT ON TABLE {OLD_VIEW} TO `{BOB}`"
    )
    migrate(hoist)
    with warehouse.hold("`main`.*`orders`.*'committed") as sealing:
        hoist.ctl("cutover", "sales", "--yes")
        sealing.wait()
        warehouse.sql(f"REVOKE SELECT ON TABLE {VIEW} FROM `{BOB}`")
        hoist.ctl("rollback", "sales", "--yes")
    hoist.wait_for("sales.recent", cutover=None)
    assert not warehouse.writes("ALTER VIEW `main`.*'committed")
    assert reads(warehouse, ANN, OLD_VIEW) and not reads(warehouse, BOB, OLD_VIEW)


def test_a_view_over_anothers_table_is_handed_over_before_the_thaw(warehouse, hoist):
    warehouse.seed("raw.items", owner=OWNER)
    warehouse.seed("sales.orders")
    warehouse.sql(
        "CREATE VIEW sales.recent AS SELECT id FROM hive_metastore.raw.items",
        f"GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO `{ETL}`",
    )
    writer = add_writer(warehouse, "sales.orders")
    hoist.start().ctl("enqueue", "raw", "sales", "--wait")
    warehouse.sql(f"GRANT USAGE, SELECT ON DATABASE raw TO `{ETL}`")
    with warehouse.hold("GRANT SELECT ON TABLE `main`.*`recent`") as granting:
        waiting = hoist.background("cutover", "sales", "--writer-job", writer, *GO)
        granting.wait()
        assert pause_status(warehouse, writer) == "PAUSED"
    waiting.communicate()
    assert reads(warehouse, ETL, VIEW)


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
