"""A mismatch that Hoist has found stands until a comparison matches, or a command accepts it."""

import pytest

from harness.cutover import GO, SOURCE
from harness.mishaps import DENIED
from harness.preload import Clocks

TARGET = "main.default.orders"
COPY = f"CREATE OR REPLACE TABLE {TARGET} AS SELECT * FROM {SOURCE}"
LOSE_A_ROW = f"DELETE FROM {TARGET} WHERE id = 1"
DAMAGE = {
    "VERIFY_MISMATCH": LOSE_A_ROW,
    "SCHEMA_MISMATCH": f"ALTER TABLE {TARGET} ADD COLUMNS (extra INT)",
}


def errors(hoist):
    return {(row["name"], row["code"]) for row in hoist.json("errors")["errors"]}


def adopt(warehouse, hoist, env=None, **table):
    warehouse.seed("sales.orders", **table)
    warehouse.sql(COPY)
    hoist.start(env, cutover={"retention": "0"}).ctl("adopt", "sales.orders", TARGET)
    hoist.ctl("verify", "sales", "--wait")


def find_mismatch(warehouse, hoist, code="VERIFY_MISMATCH"):
    warehouse.sql(DAMAGE[code])
    assert code in hoist.ctl("verify", "sales", "--wait", code=1).text


def find_view_mismatch(warehouse, hoist, adopted):
    """The view's table is sound, so only the view's own finding can refuse anything."""
    warehouse.switch(uc_admins_pass=True)
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales.orders", "--wait")
    warehouse.sql("CREATE TABLE main.sales.other AS SELECT 1 AS id, 'x' AS s")
    if adopted:
        warehouse.sql("CREATE VIEW main.sales.v AS SELECT * FROM main.sales.orders")
        hoist.ctl("adopt", "sales.v", "main.sales.v")
    else:
        hoist.ctl("enqueue", "sales.v", "--wait")
    hoist.ctl("verify", "sales.v", "--rows", "--wait")
    warehouse.sql("ALTER VIEW main.sales.v AS SELECT * FROM main.sales.other")
    assert "VIEW_ROWS_DIFFER" in hoist.ctl("verify", "sales.v", "--rows", "--wait", code=1).text


def assert_cutover_is_refused(warehouse, hoist, name, code):
    mark = warehouse.mark()
    for how in (GO, ["--dry-run"]):
        assert code in hoist.ctl("cutover", "sales", *how, code=1).text
    assert not warehouse.writes(after=mark)
    assert (name, code) in errors(hoist)


@pytest.mark.parametrize("code", DAMAGE)
def test_a_mismatch_of_an_adopted_table_refuses_its_cutover(warehouse, hoist, code):
    adopt(warehouse, hoist)
    find_mismatch(warehouse, hoist, code)
    assert_cutover_is_refused(warehouse, hoist, "orders", code)


@pytest.mark.parametrize("adopted", [False, True], ids=["own", "adopted"])
def test_a_view_whose_rows_differ_refuses_its_cutover(warehouse, hoist, adopted):
    find_view_mismatch(warehouse, hoist, adopted)
    assert_cutover_is_refused(warehouse, hoist, "v", "VIEW_ROWS_DIFFER")


@pytest.mark.parametrize("code", DAMAGE)
def test_each_command_must_accept_a_mismatch_for_itself(warehouse, hoist, code):
    adopt(warehouse, hoist)
    find_mismatch(warehouse, hoist, code)
    (other,) = DAMAGE.keys() - {code}
    hoist.ctl("cutover", "sales", "--accept", other, *GO, code=1)
    hoist.ctl("cutover", "sales", "--accept", code, *GO)
    hoist.ctl("verify", "sales", "--wait", code=None)  # It finds the source unwritten.
    assert ("orders", code) in errors(hoist)

    for how in (GO, ["--dry-run"]):
        assert code in hoist.ctl("purge", "sales", *how, code=1).text
    assert warehouse.table(SOURCE)["rows"] == 10
    hoist.ctl("purge", "sales", "--accept", code, *GO)
    assert SOURCE not in warehouse.tables()


def test_a_view_whose_rows_differ_is_purged_only_if_that_is_accepted(warehouse, hoist):
    find_view_mismatch(warehouse, hoist, adopted=True)
    hoist.ctl("cutover", "sales", "--accept", "VIEW_ROWS_DIFFER", *GO)
    assert "VIEW_ROWS_DIFFER" in hoist.ctl("purge", "sales.v", *GO, code=1).text
    assert "hive_metastore.sales.v" in warehouse.tables()
    hoist.ctl("purge", "sales.v", "--accept", "VIEW_ROWS_DIFFER", *GO)
    assert "hive_metastore.sales.v" not in warehouse.tables()


def test_a_mismatch_outlasts_a_rollback_and_the_waiver_does_not(warehouse, hoist):
    adopt(warehouse, hoist)
    find_mismatch(warehouse, hoist)
    hoist.ctl("cutover", "sales", "--accept", "VERIFY_MISMATCH", *GO)
    hoist.ctl("rollback", "sales", *GO)
    assert_cutover_is_refused(warehouse, hoist, "orders", "VERIFY_MISMATCH")


def test_nothing_but_a_match_clears_a_mismatch(warehouse, hoist):
    adopt(warehouse, hoist)
    find_mismatch(warehouse, hoist)
    for command in ("assess", "plan", "enqueue", "retry", "refresh", "cancel"):
        hoist.ctl(command, "sales", "--wait", code=None)
        assert ("orders", "VERIFY_MISMATCH") in errors(hoist), command
    hoist.restart().ctl("adopt", "sales.orders", TARGET, code=None)
    assert ("orders", "VERIFY_MISMATCH") in errors(hoist)
    hoist.ctl("cutover", "sales", *GO, code=1)

    warehouse.sql(COPY)
    hoist.ctl("verify", "sales", "--wait")
    assert not errors(hoist)
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("purge", "sales", *GO)


def test_a_comparison_that_could_not_be_made_clears_nothing(warehouse, hoist):
    adopt(warehouse, hoist)
    find_mismatch(warehouse, hoist)
    with warehouse.fail("SELECT 'source'", DENIED):
        hoist.ctl("verify", "sales", "--wait", code=1)
    assert_cutover_is_refused(warehouse, hoist, "orders", "VERIFY_MISMATCH")


@pytest.mark.parametrize("command", ["verify", "refresh"])
def test_a_look_at_a_views_columns_says_nothing_of_its_rows(warehouse, hoist, command):
    find_view_mismatch(warehouse, hoist, adopted=False)
    hoist.ctl(command, "sales.v", "--wait", code=None)
    mended = "other" not in warehouse.table("main.sales.v")["view_text"]
    assert mended or ("v", "VIEW_ROWS_DIFFER") in errors(hoist)

    warehouse.sql("ALTER VIEW main.sales.v AS SELECT * FROM main.sales.orders")
    hoist.ctl("verify", "sales.v", "--rows", "--wait")
    assert not errors(hoist)


@pytest.mark.parametrize(
    "change",
    [
        [LOSE_A_ROW],
        [f"DROP TABLE {TARGET}", f"CREATE TABLE {TARGET} AS SELECT 1 AS id, 'x' AS s"],
    ],
    ids=["written", "made anew"],
)
def test_a_cutover_compares_an_adopted_target_that_changed(warehouse, hoist, change):
    adopt(warehouse, hoist)
    warehouse.sql(*change)
    assert "VERIFY_MISMATCH" in hoist.ctl("cutover", "sales", *GO, code=1).text
    assert ("orders", "VERIFY_MISMATCH") in errors(hoist)
    hoist.ctl("purge", "sales", *GO, code=1)
    assert warehouse.table(SOURCE)["rows"] == 10


def test_an_adopted_target_that_changed_and_still_matches_is_cut_over(warehouse, hoist):
    adopt(warehouse, hoist)
    warehouse.sql(COPY)
    mark = warehouse.mark()
    hoist.ctl("cutover", "sales", *GO)
    assert any(TARGET in each.scanned for each in warehouse.ledger(after=mark))


@pytest.mark.parametrize("kind", ["table", "view"])
def test_a_failed_comparison_leaves_the_time_of_the_last_match(warehouse, hoist, tmp_path, kind):
    clocks = Clocks(tmp_path)
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.orders")
    hoist.start(clocks.env).ctl("enqueue", "sales", "--wait")
    name = "sales.v" if kind == "view" else "sales.orders"
    matched_at = hoist.table(name)["verified_at"]
    clocks.jump(3600)
    warehouse.sql("DELETE FROM main.sales.orders WHERE id = 1")
    hoist.ctl("verify", name, "--rows", "--wait", code=1)
    assert hoist.table(name)["verified_at"] in (matched_at, None)


def test_adopting_again_does_not_erase_a_change_of_the_source(warehouse, hoist):
    warehouse.seed("sales.orders", format="delta")
    warehouse.sql("CREATE TABLE main.default.orders AS SELECT * FROM sales.orders")
    adopt = "adopt", "sales.orders", "main.default.orders"
    hoist.start().ctl(*adopt)
    hoist.ctl("verify", "sales", "--wait")
    warehouse.sql("INSERT INTO sales.orders VALUES (0, 'new')")
    hoist.ctl("verify", "sales", "--wait", code=1)
    hoist.ctl(*adopt)
    assert "SOURCE_CHANGED" in hoist.ctl("cutover", "sales", *GO, code=1).text
