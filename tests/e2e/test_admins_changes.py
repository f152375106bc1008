"""What an admin changes during or after a cutover stays changed, whichever way it ends."""

import pytest

from harness.access import grants_on, reads, writes
from harness.cutover import (
    ANN,
    BOB,
    ETL,
    GO,
    OWNER,
    SOURCE,
    TARGET,
    add_reader,
    seed_orders,
    write_hook,
)

MOMENTS = pytest.mark.parametrize("options", [["--hold"], []], ids=["held", "committed"])


def migrate(warehouse, hoist, **table):
    seed_orders(warehouse, **table)
    warehouse.sql(f"GRANT USAGE ON DATABASE sales TO `{BOB}`")
    hoist.start().ctl("enqueue", "sales", "--wait")


def cut_over(warehouse, hoist, *options):
    migrate(warehouse, hoist)
    hoist.ctl("cutover", "sales", *options, *GO)


@pytest.mark.parametrize("ending", ["commit", "rollback"])
def test_a_right_revoked_during_the_hold_stays_revoked(warehouse, hoist, ending):
    cut_over(warehouse, hoist, "--hold")
    warehouse.sql(f"REVOKE MODIFY ON TABLE {SOURCE} FROM `{ETL}`")
    hoist.ctl(ending, "sales", *GO)
    assert not writes(warehouse, ETL, TARGET) and not writes(warehouse, ETL, SOURCE)
    hoist.ctl("rollback", "sales", *GO)
    assert not writes(warehouse, ETL, SOURCE) and reads(warehouse, ETL, SOURCE)


@pytest.mark.parametrize(
    ("revoke", "reader"),
    [(f"TABLE {SOURCE} FROM `{ETL}`", ETL), (f"DATABASE sales FROM `{ANN}`", ANN)],
    ids=["on the table", "on its database"],
)
def test_a_commit_withdraws_a_read_that_was_revoked_during_the_hold(
    warehouse, hoist, revoke, reader
):
    cut_over(warehouse, hoist, "--hold")
    warehouse.sql(f"REVOKE SELECT ON {revoke}")
    hoist.ctl("commit", "sales", *GO)
    assert not reads(warehouse, reader, TARGET)


@pytest.mark.parametrize("on", [f"TABLE {SOURCE}", "DATABASE sales"])
def test_a_denial_added_during_the_hold_refuses_the_commit(warehouse, hoist, on):
    cut_over(warehouse, hoist, "--hold")
    warehouse.sql(f"DENY SELECT ON {on} TO `{ANN}`")
    assert "DENY_NOT_PORTABLE" in hoist.ctl("commit", "sales", *GO, code=1).text
    assert not reads(warehouse, ANN, TARGET) and not reads(warehouse, ANN, SOURCE)
    assert writes(warehouse, ETL, SOURCE) and not writes(warehouse, ETL, TARGET)


@MOMENTS
@pytest.mark.parametrize("denied", [ANN, BOB], ids=["a reader", "no reader"])
def test_a_rollback_keeps_a_denial(warehouse, hoist, options, denied):
    cut_over(warehouse, hoist, *options)
    warehouse.sql(f"DENY SELECT ON TABLE {SOURCE} TO `{denied}`")
    hoist.ctl("rollback", "sales", *GO)
    assert (denied, "DENIED_SELECT") in grants_on(warehouse, SOURCE)
    assert not reads(warehouse, denied, SOURCE) and writes(warehouse, ETL, SOURCE)


def test_a_rollback_does_not_grant_over_a_denial(warehouse, hoist):
    cut_over(warehouse, hoist)
    warehouse.sql(f"DENY MODIFY ON TABLE {SOURCE} TO `{ETL}`")
    hoist.ctl("rollback", "sales", *GO)
    assert not writes(warehouse, ETL, SOURCE) and reads(warehouse, ETL, SOURCE)


@MOMENTS
def test_a_rollback_keeps_a_grant(warehouse, hoist, options):
    cut_over(warehouse, hoist, *options)
    warehouse.sql(f"GRANT SELECT ON TABLE {SOURCE} TO `{BOB}`")
    hoist.ctl("rollback", "sales", *GO)
    assert reads(warehouse, BOB, SOURCE)


def test_a_commit_carries_a_grant_made_during_the_hold(warehouse, hoist):
    cut_over(warehouse, hoist, "--hold")
    warehouse.sql(f"GRANT SELECT ON TABLE {SOURCE} TO `{BOB}`")
    hoist.ctl("commit", "sales", *GO)
    assert reads(warehouse, BOB, TARGET) and not reads(warehouse, BOB, SOURCE)
    hoist.ctl("rollback", "sales", *GO)
    assert reads(warehouse, BOB, SOURCE)


def test_a_denial_that_was_lifted_during_the_hold_is_not_put_back(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql(f"DENY SELECT ON TABLE {SOURCE} TO `{ANN}`")
    hoist.start().ctl("enqueue", "sales", "--ignore-deny", "--wait")
    hoist.ctl("cutover", "sales", "--hold", *GO)
    warehouse.sql(f"REVOKE SELECT ON TABLE {SOURCE} FROM `{ANN}`")
    hoist.ctl("rollback", "sales", *GO)
    assert reads(warehouse, ANN, SOURCE)


def test_a_cut_over_source_is_closed_to_later_readers_of_its_database(warehouse, hoist):
    cut_over(warehouse, hoist)
    closed = {("users", "DENIED_MODIFY"), ("users", "DENIED_SELECT")}
    assert closed <= grants_on(warehouse, SOURCE)
    warehouse.sql(f"GRANT SELECT ON DATABASE sales TO `{BOB}`")
    assert not reads(warehouse, BOB, SOURCE)
    hoist.ctl("rollback", "sales", *GO)
    assert reads(warehouse, BOB, SOURCE) and not closed & grants_on(warehouse, SOURCE)


@MOMENTS
def test_a_rollback_keeps_a_comment(warehouse, hoist, options):
    cut_over(warehouse, hoist, *options)
    warehouse.sql(f"COMMENT ON TABLE {SOURCE} IS 'Ask finance'")
    hoist.ctl("rollback", "sales", *GO)
    assert warehouse.table(SOURCE)["comment"] == "Ask finance"


def test_a_rollback_restores_a_comment_made_during_the_hold(warehouse, hoist):
    cut_over(warehouse, hoist, "--hold")
    warehouse.sql(f"COMMENT ON TABLE {SOURCE} IS 'Ask finance'")
    hoist.ctl("commit", "sales", *GO)
    assert "deprecated" in warehouse.table(SOURCE)["comment"]
    hoist.ctl("rollback", "sales", *GO)
    assert warehouse.table(SOURCE)["comment"] == "Ask finance"


@pytest.mark.parametrize(("options", "ending"), [([], "rollback"), (["--hold"], "commit")])
def test_a_target_keeps_the_owner_that_an_admin_gave_it(warehouse, hoist, options, ending):
    warehouse.switch(uc_admins_pass=True)
    cut_over(warehouse, hoist, *options)
    warehouse.sql(f"ALTER TABLE {TARGET} OWNER TO `{BOB}`")
    hoist.ctl(ending, "sales", *GO)
    assert warehouse.table(TARGET)["owner"] == BOB


def test_a_commit_hands_the_target_to_whoever_owns_the_source_by_then(warehouse, hoist):
    cut_over(warehouse, hoist, "--hold")
    warehouse.sql(f"ALTER TABLE {SOURCE} OWNER TO `{BOB}`")
    hoist.ctl("commit", "sales", *GO)
    assert warehouse.table(TARGET)["owner"] == BOB and not writes(warehouse, OWNER, TARGET)


@pytest.mark.parametrize("keeps_grants", [True, False])
def test_a_grant_revoked_on_the_target_is_not_made_again(warehouse, hoist, keeps_grants):
    warehouse.switch(replace_keeps_grants=keeps_grants)
    migrate(warehouse, hoist)
    warehouse.sql(f"REVOKE SELECT ON TABLE {TARGET} FROM `{ANN}`")
    warehouse.sql(f"INSERT INTO {SOURCE} VALUES (0, 'new')")
    for words in (["refresh", "--wait"], ["refresh", "--wait"], ["cutover", *GO]):
        hoist.ctl(words[0], "sales", *words[1:])
        assert not reads(warehouse, ANN, TARGET) and reads(warehouse, ETL, TARGET), words


def test_a_grant_revoked_on_a_view_is_not_made_again_when_it_is_replaced(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders", principal="admin")
    warehouse.sql(f"ALTER VIEW sales.v OWNER TO `{OWNER}`", f"GRANT SELECT ON sales.v TO `{ETL}`")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql(f"REVOKE SELECT ON TABLE main.sales.v FROM `{ANN}`")
    warehouse.sql("ALTER VIEW sales.v AS SELECT id, 'new' AS s FROM sales.orders")
    hoist.ctl("refresh", "sales", "--wait")
    assert "new" in warehouse.table("main.sales.v")["view_text"]
    assert not reads(warehouse, ANN, "main.sales.v") and reads(warehouse, ETL, "main.sales.v")


def test_a_refused_rollback_gives_back_only_what_it_took(warehouse, hoist):
    cut_over(warehouse, hoist)
    warehouse.sql(f"INSERT INTO {TARGET} VALUES (0, 'new')", principal=ETL)
    warehouse.sql(f"REVOKE MODIFY ON TABLE {TARGET} FROM `{ETL}`")
    hoist.ctl("rollback", "sales", *GO, code=1)
    assert not writes(warehouse, ETL, TARGET)
    hoist.ctl("rollback", "sales", "--keep-target", *GO)
    hoist.ctl("refresh", "sales", "--discard-target-writes", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    assert not writes(warehouse, ETL, TARGET)


def test_a_right_revoked_on_the_live_target_does_not_come_back_on_the_source(warehouse, hoist):
    cut_over(warehouse, hoist)
    warehouse.sql(f"REVOKE SELECT, MODIFY ON TABLE {TARGET} FROM `{ETL}`")
    assert "is not given back" in hoist.ctl("rollback", "sales", *GO).out
    assert not reads(warehouse, ETL, SOURCE) and not writes(warehouse, ETL, SOURCE)
    assert reads(warehouse, ANN, SOURCE)


def migrate_view(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders", principal="admin")
    warehouse.sql(f"ALTER VIEW sales.v OWNER TO `{OWNER}`")
    hoist.start().ctl("enqueue", "sales", "--wait")


@pytest.mark.parametrize("command", [("refresh", "--wait"), ("cutover", *GO), ("revert", *GO)])
def test_a_filter_put_on_a_migrated_view_goes_only_by_a_waiver(warehouse, hoist, command):
    migrate_view(warehouse, hoist)
    warehouse.sql(f"ALTER VIEW main.sales.v AS SELECT * FROM {TARGET} WHERE id = 1")
    warehouse.sql("ALTER VIEW sales.v SET TBLPROPERTIES ('team' = 'bi')")
    assert "TARGET_WRITTEN" in hoist.ctl(*command, "sales.v", code=1).text
    assert "WHERE" in warehouse.table("main.sales.v")["view_text"]
    hoist.ctl("refresh", "sales.v", "--discard-target-writes", "--wait")
    assert "WHERE" not in warehouse.table("main.sales.v")["view_text"]
    assert not hoist.table("sales.v")["error_code"]


def test_a_view_that_is_left_on_the_other_side_is_named(warehouse, hoist):
    migrate_view(warehouse, hoist)
    assert (
        "sales.v still reads sales.orders in Hive" in hoist.ctl("cutover", "sales.orders", *GO).out
    )
    hoist.ctl("cutover", "sales.v", *GO)
    assert "sales.orders in Unity Catalog" in hoist.ctl("rollback", "sales.orders", *GO).out


def test_a_revoke_on_a_target_before_its_cutover_takes_nothing_from_the_source(warehouse, hoist):
    migrate(warehouse, hoist)
    warehouse.sql(f"REVOKE SELECT ON TABLE {TARGET} FROM `{ETL}`")
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("rollback", "sales", *GO)
    assert reads(warehouse, ETL, SOURCE) and not reads(warehouse, ETL, TARGET)


def test_a_right_revoked_just_ahead_of_the_fence_stays_revoked(warehouse, hoist):
    migrate(warehouse, hoist)
    with warehouse.hold("REVOKE MODIFY", at="end", times=1) as fence:
        cutover = hoist.background("cutover", "sales", *GO)
        fence.wait()
        warehouse.sql(f"REVOKE SELECT ON TABLE {SOURCE} FROM `{ETL}`")
        warehouse.advance(75)
    cutover.communicate()
    assert cutover.returncode == 0 and not reads(warehouse, ETL, TARGET)
    hoist.ctl("rollback", "sales", *GO)
    assert {grant for grant in grants_on(warehouse, SOURCE) if grant[0] == ETL} == {(ETL, "MODIFY")}


def test_an_early_revoke_is_known_at_a_commit_that_grants_nothing(warehouse, hoist):
    warehouse.seed("sales.orders", format="delta")
    warehouse.sql(
        f"GRANT USAGE ON DATABASE sales TO `{ANN}`", f"GRANT SELECT ON TABLE {SOURCE} TO `{ANN}`"
    )
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql(f"REVOKE SELECT ON TABLE {TARGET} FROM `{ANN}`")
    warehouse.sql(f"INSERT INTO {SOURCE} VALUES (99, 'late')")
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("rollback", "sales", *GO)
    assert reads(warehouse, ANN, SOURCE) and not reads(warehouse, ANN, TARGET)


@pytest.mark.parametrize(
    "right", ["USE CATALOG ON CATALOG main", "USE SCHEMA ON SCHEMA main.sales"]
)
def test_a_grant_that_an_admin_made_and_then_revoked_is_not_made_again(warehouse, hoist, right):
    warehouse.sql(f"CREATE SCHEMA {warehouse.catalog}.sales", f"GRANT {right} TO `{ANN}`")
    migrate(warehouse, hoist)
    assert reads(warehouse, ANN, TARGET)
    warehouse.sql(f"REVOKE {right} FROM `{ANN}`")
    answer = hoist.ctl("refresh", "sales", "--wait")
    assert not reads(warehouse, ANN, TARGET)
    assert "is not granted again" in answer.text
    hoist.ctl("cutover", "sales", *GO)
    assert not reads(warehouse, ANN, TARGET)


@pytest.mark.parametrize("revoked", [True, False], ids=["revoked", "lost by a replace"])
def test_an_admins_grant_on_a_view_is_made_again_only_if_hoist_lost_it(warehouse, hoist, revoked):
    source, target = "hive_metastore.sales.v", "main.sales.v"
    warehouse.database("sales")
    warehouse.sql(f"CREATE VIEW {source} AS SELECT 1 AS n")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql(*(f"GRANT SELECT ON VIEW {view} TO `{BOB}`" for view in (source, target)))
    hoist.ctl("refresh", "sales", "--wait")
    if revoked:
        warehouse.sql(f"REVOKE SELECT ON VIEW {target} FROM `{BOB}`")
    warehouse.sql(f"ALTER VIEW {source} AS SELECT 2 AS n")
    hoist.ctl("refresh", "sales", "--wait")
    assert grants_on(warehouse, target) == (set() if revoked else {(BOB, "SELECT")})


@pytest.mark.parametrize("pause", ["hook", "slow copy"])
def test_a_view_made_anew_during_the_freeze_keeps_its_grants(warehouse, hoist, tmp_path, pause):
    view = "hive_metastore.sales.recent"
    seed_orders(warehouse, format="delta")
    warehouse.sql(f"CREATE VIEW {view} AS SELECT * FROM {SOURCE}")
    hook = write_hook(tmp_path)
    hoist.start(cutover={"hook": hook} if pause == "hook" else {}).ctl("enqueue", "sales", "--wait")
    job = add_reader(warehouse, "sales.recent")
    with warehouse.fault("hang_after", "jobs.update") as repointing:
        cutover = hoist.background("cutover", "sales", "--reader-job", str(job), *GO)
        repointing.wait()
        warehouse.advance(5 if pause == "hook" else 75)
        warehouse.sql(
            f"DROP VIEW {view}",
            f"CREATE VIEW {view} AS SELECT id FROM {SOURCE}",
            f"GRANT SELECT ON VIEW {view} TO `{BOB}`",
        )
    cutover.communicate()
    assert cutover.returncode == 1
    assert grants_on(warehouse, view) == {(BOB, "SELECT")}


def test_a_late_answer_does_not_pass_for_a_fresh_look_at_a_view(warehouse, hoist):
    view = "hive_metastore.sales.v"
    warehouse.database("sales")
    warehouse.sql(f"CREATE VIEW {view} AS SELECT 1 AS n")
    hoist.start().ctl("enqueue", "sales", "--wait")
    with warehouse.hold("'hoist.cutover' = 'locked", times=1) as lock:
        cutover = hoist.background("cutover", "sales", *GO)
        lock.wait()
        look = warehouse.fault("hang_after", pattern="DESCRIBE TABLE EXTENDED `hive_metastore`")
    with look:
        look.wait()
        warehouse.advance(75)
        warehouse.sql(
            f"DROP VIEW {view}",
            f"CREATE VIEW {view} AS SELECT 2 AS n",
            f"GRANT SELECT ON VIEW {view} TO `{BOB}`",
        )
    cutover.communicate()
    assert cutover.returncode == 1
    assert grants_on(warehouse, view) == {(BOB, "SELECT")}
    assert not grants_on(warehouse, "main.sales.v")


def test_a_comment_made_before_a_hook_ends_is_not_lost(warehouse, hoist, tmp_path):
    seed_orders(warehouse, location="s3://lake/orders")
    hoist.start(cutover={"hook": write_hook(tmp_path)}).ctl("enqueue", "sales", "--wait")
    job = add_reader(warehouse, "sales.orders")
    with warehouse.fault("hang_after", "jobs.update") as repointing:
        cutover = hoist.background("cutover", "sales", "--reader-job", str(job), *GO)
        repointing.wait()
        warehouse.sql(f"COMMENT ON TABLE {SOURCE} IS 'new'")
    cutover.communicate()
    hoist.ctl("rollback", "sales", *GO)
    assert warehouse.table(SOURCE)["comment"] == "new"
