"""Another object that has taken a source's or a target's name is not Hoist's to touch."""

import pytest

from harness import wait_until
from harness.access import grants_on
from harness.cutover import ETL, GO, SOURCE, TARGET, seed_orders

VIEW = "hive_metastore.sales.v"
THEIR_ROW = "AS SELECT 1 AS id, 'theirs' AS s"
WAIVERS = ["--accept", "SOURCE_WRITTEN", "--accept", "NOT_VERIFIED", "--accept", "NOT_OWN"]


def seed(warehouse, hoist, **table):
    warehouse.switch(uc_admins_pass=True)
    warehouse.seed("sales.orders", **table)
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales.orders", "--wait")


def assert_purge_leaves(warehouse, hoist, name):
    before, selector = warehouse.table(name), name.partition(".")[2]
    for how in ([*WAIVERS, *GO], ["--dry-run"]):
        reply = hoist.ctl("purge", selector, *how, code=None)
        assert warehouse.tables().get(name) == before, reply.text
        assert reply.code == 1 and "SOURCE_REPLACED" in reply.text
    hoist.ctl("purge", selector, "--accept", "SOURCE_REPLACED", *GO, code=2)


@pytest.mark.parametrize("adopted", [True, False], ids=["adopted", "own"])
def test_purge_leaves_a_table_that_took_a_views_place(warehouse, hoist, adopted):
    seed(warehouse, hoist)
    if adopted:
        warehouse.sql(f"CREATE VIEW main.sales.v AS SELECT * FROM {TARGET}")
        hoist.ctl("adopt", "sales.v", "main.sales.v")
        hoist.ctl("verify", "sales.v", "--wait")
    else:
        hoist.ctl("enqueue", "sales.v", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql(f"DROP VIEW {VIEW}", f"CREATE TABLE {VIEW} USING parquet {THEIR_ROW}")
    assert_purge_leaves(warehouse, hoist, VIEW)


@pytest.mark.parametrize(
    "table",
    [{}, {"format": "delta"}, {"location": "s3://lake/orders"}],
    ids=["parquet", "delta", "synced"],
)
def test_purge_leaves_a_view_that_took_a_tables_place(warehouse, hoist, table):
    seed(warehouse, hoist, **table)
    hoist.ctl("cutover", "sales.orders", *GO)
    warehouse.sql(f"DROP VIEW {VIEW}", f"DROP TABLE {SOURCE}")
    warehouse.sql(f"CREATE VIEW {SOURCE} AS SELECT * FROM {TARGET}")
    hoist.ctl("assess", "sales")
    assert_purge_leaves(warehouse, hoist, SOURCE)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        (VIEW, [f"DROP VIEW {VIEW}", f"CREATE VIEW {VIEW} {THEIR_ROW}"]),
        (SOURCE, [f"DROP TABLE {SOURCE}", f"CREATE TABLE {SOURCE} USING parquet {THEIR_ROW}"]),
    ],
    ids=["view", "managed table for a synced one"],
)
def test_purge_leaves_a_new_object_of_the_same_kind(warehouse, hoist, name, changes):
    seed(warehouse, hoist, location="s3://lake/orders")
    hoist.ctl("enqueue", "sales.v", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql(*changes)
    reply = hoist.ctl("purge", "sales", *GO, code=None)
    assert name in warehouse.tables() and reply.code == 1


def test_a_view_that_waited_for_its_table_looks_at_its_target_again(warehouse, hoist):
    seed(warehouse, hoist)
    warehouse.seed("sales.items")
    hoist.ctl("enqueue", "sales.v", "--wait")
    warehouse.sql("ALTER VIEW sales.v AS SELECT * FROM sales.items")
    with warehouse.hold("CREATE TABLE") as copy:
        hoist.ctl("enqueue", "sales.items")
        copy.wait()
        mark = warehouse.mark()
        waiting = hoist.background("refresh", "sales.v", "--wait")
        wait_until(lambda: warehouse.ledger(r"`sales`\.`v`", after=mark), "the refresh to begin")
        wait_until(lambda: len(hoist.json("status")["running"]) == 1, "the view to wait")
        warehouse.advance(75)
        warehouse.sql(f"CREATE OR REPLACE VIEW main.sales.v {THEIR_ROW}")
    out = waiting.communicate()[0]
    assert "theirs" in warehouse.table("main.sales.v")["view_text"]
    assert waiting.returncode == 1 and "NOT_OWN" in out


def test_a_commit_does_not_hand_over_a_table_that_took_the_targets_place(warehouse, hoist):
    warehouse.switch(uc_admins_pass=True)
    seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", "--hold", *GO)
    warehouse.sql(f"DROP TABLE {TARGET}", f"CREATE TABLE {TARGET} {THEIR_ROW}")
    reply = hoist.ctl("commit", "sales", *GO, code=None)
    assert not grants_on(warehouse, TARGET) and warehouse.table(TARGET)["owner"] == "admin"
    assert reply.code == 1


@pytest.mark.parametrize("options", [["--hold"], []], ids=["held", "committed"])
def test_a_rollback_opens_no_table_that_took_the_sources_place(warehouse, hoist, options):
    seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *options, *GO)
    warehouse.sql(f"DROP TABLE {SOURCE}")
    warehouse.sql(f"CREATE TABLE {SOURCE} USING parquet COMMENT 'Theirs' {THEIR_ROW}")
    hoist.ctl("rollback", "sales", "--keep-target", *GO, code=None)
    assert not grants_on(warehouse, SOURCE) and warehouse.table(SOURCE)["comment"] == "Theirs"


def test_a_view_that_took_a_copys_place_does_not_stall_a_rollback(warehouse, hoist):
    warehouse.switch(uc_admins_pass=True)
    seed_orders(warehouse)
    before = grants_on(warehouse, SOURCE)
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql(f"DROP TABLE {TARGET}", f"CREATE VIEW {TARGET} {THEIR_ROW}")
    assert "TARGET_WRITTEN" in hoist.ctl("rollback", "sales", *GO, code=1).text
    hoist.ctl("rollback", "sales", "--keep-target", *GO)
    assert grants_on(warehouse, SOURCE) == before and not grants_on(warehouse, TARGET)
    assert "NOT_OWN" in hoist.ctl("refresh", "sales", "--wait", code=1).text


def test_a_table_that_took_a_views_place_reads_nothing(warehouse, hoist):
    seed(warehouse, hoist)
    hoist.ctl("assess", "sales")
    warehouse.sql(f"DROP VIEW {VIEW}", f"CREATE TABLE {VIEW} USING parquet {THEIR_ROW}")
    hoist.ctl("enqueue", "sales.v", "--wait")
    hoist.ctl("revert", "sales.orders", *GO)
    assert TARGET not in warehouse.tables()


def test_verify_does_not_take_a_table_for_the_view_that_it_replaced(warehouse, hoist):
    seed(warehouse, hoist)
    warehouse.sql(f"CREATE VIEW main.sales.v {THEIR_ROW}")
    hoist.ctl("adopt", "sales.v", "main.sales.v")
    warehouse.sql(f"DROP VIEW {VIEW}")
    warehouse.sql(f"CREATE TABLE {VIEW} USING parquet AS SELECT 2 AS id, 'other' AS s")
    assert "SOURCE_CHANGED" in hoist.ctl("verify", "sales.v", "--wait", code=1).text
    assert not hoist.table("sales.v")["verified_at"]
    hoist.ctl("adopt", "sales.v", "main.sales.v")
    assert "VERIFY_MISMATCH" in hoist.ctl("verify", "sales.v", "--wait", code=1).text


def test_a_rollback_opens_no_table_that_took_the_sources_place_at_the_commit(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    hoist.start().ctl("enqueue", "sales", "--wait")
    with warehouse.hold("GRANT MODIFY") as handover:
        cutover = hoist.background("cutover", "sales", *GO)
        handover.wait()
        warehouse.sql(f"DROP TABLE {SOURCE}", f"CREATE TABLE {SOURCE} USING delta {THEIR_ROW}")
    cutover.communicate()
    hoist.ctl("rollback", "sales", "--keep-target", *GO)
    assert not grants_on(warehouse, SOURCE)


@pytest.mark.parametrize(
    ("name", "kind", "moment"),
    [
        (SOURCE, "TABLE", "REVOKE"),
        (VIEW, "VIEW", "DENY.*`v`"),
    ],
    ids=["table", "view"],
)
def test_an_undo_opens_nothing_that_took_the_sources_place_as_it_was_shut(
    warehouse, hoist, name, kind, moment
):
    seed_orders(warehouse)
    warehouse.sql(f"CREATE VIEW {VIEW} AS SELECT * FROM {SOURCE}")
    warehouse.sql(f"GRANT SELECT ON TABLE {VIEW} TO `{ETL}`")
    hoist.start().ctl("enqueue", "sales", "--wait")
    with warehouse.hold(moment) as fence:
        cutover = hoist.background("cutover", "sales", *GO)
        fence.wait()
        warehouse.advance(1)
        warehouse.sql(f"DROP {kind} {name}", f"CREATE {kind} {name} {THEIR_ROW}")
    out = cutover.communicate()[0]
    assert not grants_on(warehouse, name)
    assert cutover.returncode == 1 and "does not get the old grants" in out


def test_a_commit_leaves_the_grants_of_a_view_that_was_made_anew_in_the_hold(warehouse, hoist):
    seed(warehouse, hoist)
    hoist.ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", "--hold", *GO)
    warehouse.advance(1)
    warehouse.sql(f"CREATE OR REPLACE VIEW {VIEW} {THEIR_ROW}")
    warehouse.sql(f"GRANT SELECT ON TABLE {VIEW} TO `{ETL}`")
    theirs = grants_on(warehouse, VIEW)
    assert "SOURCE_WRITTEN" in hoist.ctl("commit", "sales", *GO, code=1).text
    assert grants_on(warehouse, VIEW) == theirs


def test_a_view_that_was_only_edited_gets_its_grants_back(warehouse, hoist):
    seed(warehouse, hoist)
    warehouse.sql(f"GRANT SELECT ON TABLE {VIEW} TO `{ETL}`")
    before = grants_on(warehouse, VIEW)
    hoist.ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    warehouse.advance(1)
    warehouse.sql(f"ALTER VIEW {VIEW} {THEIR_ROW}")
    hoist.ctl("rollback", "sales", *GO)
    assert grants_on(warehouse, VIEW) == before


def test_a_rollback_says_that_a_view_without_its_marker_gets_no_grants(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql(f"CREATE VIEW {VIEW} AS SELECT * FROM {SOURCE}")
    warehouse.sql(f"GRANT SELECT ON TABLE {VIEW} TO `{ETL}`")
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql(f"ALTER VIEW {VIEW} UNSET TBLPROPERTIES ('hoist.cutover')")
    assert "sales.v has lost its marker" in hoist.ctl("rollback", "sales", *GO).text
    assert not grants_on(warehouse, VIEW)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [(SOURCE, "TABLE", "VIEW"), (VIEW, "VIEW", "TABLE")],
    ids=["table", "view"],
)
def test_another_kind_in_the_sources_place_does_not_stall_a_commit(
    warehouse, hoist, name, old, new
):
    seed(warehouse, hoist)
    hoist.ctl("enqueue", "sales", "--wait")
    with warehouse.hold(f"ALTER {old} `hive_metastore`.*'committed") as marking:
        cutover = hoist.background("cutover", "sales", *GO)
        marking.wait()
        warehouse.sql(f"DROP {old} {name}", f"CREATE {new} {name} {THEIR_ROW}")
    assert "is now another object" in cutover.communicate()[0] and cutover.returncode == 0
    assert_purge_leaves(warehouse, hoist, name)


@pytest.mark.parametrize(
    ("options", "command"), [(["--hold"], "commit"), ([], "purge")], ids=["held", "committed"]
)
def test_an_adopted_view_does_not_stand_for_a_later_edit(warehouse, hoist, options, command):
    seed(warehouse, hoist)
    warehouse.sql(f"CREATE VIEW main.sales.v AS SELECT * FROM {TARGET}")
    hoist.ctl("adopt", "sales.v", "main.sales.v")
    hoist.ctl("verify", "sales.v", "--wait")
    hoist.ctl("cutover", "sales", *options, *GO)
    warehouse.sql(f"ALTER VIEW {VIEW} AS SELECT * FROM {SOURCE} WHERE id > 1")
    assert "its definition changed" in hoist.ctl(command, "sales.v", *GO, code=1).text
    assert VIEW in warehouse.tables()
