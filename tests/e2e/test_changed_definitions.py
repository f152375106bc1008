"""A view or a function changes in Hive, while others read it and are granted by what it read."""

import pytest

from harness.access import may
from harness.cutover import GO, OWNER
from harness.mishaps import DENIED
from harness.waiting import wait_until

DEFINITIONS = {
    "view": ("VIEW sales.low", "AS SELECT max(id) AS n FROM {}", "n FROM sales.low"),
    "function": (
        "FUNCTION sales.low",
        "() RETURNS BIGINT RETURN (SELECT max(id) FROM {})",
        "sales.low() AS n",
    ),
}
either_kind = pytest.mark.parametrize("kind", DEFINITIONS)


def define(warehouse, kind, table, owner=OWNER):
    name, text, _ = DEFINITIONS[kind]
    warehouse.sql(f"CREATE OR REPLACE {name} {text.format(table)}", schema="sales")
    warehouse.sql(f"ALTER {name} OWNER TO `{owner}`")


def build(warehouse, kind, table):
    """Ann is granted `top`, which reads `mid`, which reads `low`. Only `pay` has another owner."""
    warehouse.seed("sales.orders", owner=OWNER)
    warehouse.seed("sales.pay", owner="hr@example.com")
    define(warehouse, kind, table)
    warehouse.sql(
        f"CREATE VIEW sales.mid AS SELECT {DEFINITIONS[kind][2]}",
        "CREATE VIEW sales.top AS SELECT n FROM sales.mid",
        *(f"ALTER VIEW sales.{view} OWNER TO `{OWNER}`" for view in ("mid", "top")),
        *(f"GRANT USAGE ON DATABASE sales TO `{who}`" for who in ("ann", OWNER)),
        "GRANT SELECT ON VIEW sales.top TO ann",
    )


def ann_reads(warehouse, catalog="main", what="* FROM {}.sales.top"):
    return may(warehouse, "ann", f"DESCRIBE QUERY SELECT {what.format(catalog)}")


@either_kind
@pytest.mark.parametrize("table, owner", [("sales.pay", OWNER), ("sales.pay", "hr@example.com")])
def test_a_new_text_waits_until_the_views_above_are_narrowed(warehouse, hoist, kind, table, owner):
    build(warehouse, kind, "sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    assert ann_reads(warehouse)
    define(warehouse, kind, table, owner)
    assert not ann_reads(warehouse, "hive_metastore")

    refusal = hoist.ctl("refresh", "sales.low", "--wait", code=1).out
    assert "TARGET_IN_USE" in refusal and "view sales.top" in refusal and "ann" in refusal
    assert not warehouse.writes("OR REPLACE (VIEW|FUNCTION)")
    hoist.ctl("refresh", "sales.top", "--wait")
    hoist.ctl("refresh", "sales.low", "--wait")
    assert warehouse.writes("OR REPLACE (VIEW|FUNCTION)") and not ann_reads(warehouse)


@either_kind
@pytest.mark.parametrize("table", ["sales.orders", "sales.pay"], ids=["same", "wider"])
def test_a_dropped_target_is_made_again_only_if_it_shows_no_more(warehouse, hoist, kind, table):
    build(warehouse, kind, "sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    define(warehouse, kind, table)
    warehouse.sql(f"DROP {kind} main.sales.low")
    assert "TARGET_GONE" in hoist.ctl("verify", "sales.low", "--wait", code=1).out

    if table == "sales.pay":
        refusal = hoist.ctl("retry", "sales.low", "--wait", code=1).out
        assert "TARGET_IN_USE" in refusal and "hoistctl revert 'sales.top'" in refusal
        hoist.ctl("revert", "sales.top", *GO)
    for name in ("sales.low", "sales.top"):
        hoist.ctl("enqueue", name, "--wait")
    assert ann_reads(warehouse) == (table == "sales.orders")


def test_a_function_beneath_a_cut_over_view_follows_only_harmless_changes(warehouse, hoist):
    build(warehouse, "function", "sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    define(warehouse, "function", "sales.orders WHERE id > 1")
    hoist.ctl("refresh", "sales.low", "--wait")
    define(warehouse, "function", "sales.pay")
    assert "is cut over" in hoist.ctl("refresh", "sales.low", "--wait", code=1).out
    assert len(warehouse.writes("OR REPLACE FUNCTION")) == 1


@either_kind
def test_grants_above_go_by_the_old_text_until_it_is_replaced(warehouse, hoist, kind):
    build(warehouse, kind, "sales.pay")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.seed("sales.fresh", owner=OWNER)
    define(warehouse, kind, "sales.fresh")
    assert "VIEW_WAITING" in hoist.ctl("refresh", "sales", "--wait", code=1).out
    assert not ann_reads(warehouse)
    assert "TARGET_IN_USE" in hoist.ctl("revert", "sales.pay", *GO, code=1).out

    hoist.ctl("enqueue", "sales.fresh", "--wait")
    hoist.ctl("refresh", "sales.low", "--wait")
    hoist.ctl("refresh", "sales.top", "--wait")
    assert ann_reads(warehouse)
    hoist.ctl("revert", "sales.pay", *GO)


def test_a_function_loses_its_callers_before_its_body_changes_and_gains_them_after(
    warehouse, hoist
):
    build(warehouse, "function", "sales.orders")
    warehouse.sql("DROP VIEW sales.top", "GRANT SELECT ON FUNCTION sales.low TO ann")
    hoist.start().ctl("enqueue", "sales", "--wait")
    for table, is_allowed in ("sales.pay", False), ("sales.orders", True):
        define(warehouse, "function", table)
        hold = warehouse.hold("OR REPLACE FUNCTION")
        hoist.ctl("refresh", "sales.low")
        hold.wait()
        assert not ann_reads(warehouse, what="{}.sales.low()")
        hold.release()
        wait_until(
            lambda: not hoist.query("SELECT 1 FROM functions WHERE activity > ''"), "its end"
        )
        assert ann_reads(warehouse, what="{}.sales.low()") == is_allowed


def test_nobody_is_granted_a_view_over_what_hoist_cannot_follow(warehouse, hoist):
    build(warehouse, "function", "pay")
    assert not ann_reads(warehouse, "hive_metastore")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    by_hand = "CREATE OR REPLACE FUNCTION main.sales.low" + DEFINITIONS["function"][1]

    warehouse.sql(by_hand.format("hive_metastore.sales.pay"))
    assert "still reads" in hoist.ctl("adopt", "sales.low", "main.sales.low", code=1).text
    warehouse.sql(by_hand.format("main.sales.pay"))
    hoist.ctl("adopt", "sales.low", "main.sales.low")
    hoist.ctl("enqueue", "sales", "--wait")
    assert not ann_reads(warehouse)
    assert "GRANT_NOT_CARRIED" in str(hoist.table("sales.top")["warnings"])

    warehouse.sql(by_hand.format("hive_metastore.sales.pay"))
    assert "still reads" in hoist.ctl("verify", "sales.low", "--wait", code=1).out


@pytest.mark.parametrize("fails", ["OR REPLACE VIEW", r"EXTENDED `main`.`sales`.`v`"])
def test_verify_does_not_take_an_unfinished_refresh_for_the_new_text(warehouse, hoist, fails):
    view = "CREATE OR REPLACE VIEW sales.v AS SELECT id FROM sales.orders WHERE id > {}"
    warehouse.seed("sales.orders")
    warehouse.sql(view.format(1))
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    warehouse.sql(view.format(2))
    warehouse.fail(fails, DENIED, times=1, skip=int("EXTENDED" in fails))
    hoist.ctl("refresh", "sales.v", "--wait", code=1)
    warehouse.sql(view.format(3))
    assert "SOURCE_CHANGED" in hoist.ctl("verify", "sales.v", "--wait", code=1).out
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("purge", "sales", *GO)
    assert "id > 3" in warehouse.table("main.sales.v")["view_text"]


@pytest.fixture
def filtered(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT id FROM sales.orders WHERE id > 2")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")


def test_a_view_is_not_cut_over_to_another_query(warehouse, hoist, filtered):
    warehouse.sql("ALTER VIEW main.sales.v AS SELECT id FROM main.sales.orders")
    assert "TARGET_WRITTEN" in hoist.ctl("cutover", "sales", *GO, code=1).out
    hoist.ctl("refresh", "sales.v", "--discard-target-writes", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    assert "id > 2" in warehouse.table("main.sales.v")["view_text"]


def test_purge_sees_a_reader_in_the_target_or_under_a_purged_name(warehouse, hoist, filtered):
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql("ALTER VIEW main.sales.v AS SELECT id FROM hive_metastore.sales.v")
    assert "read by main.sales.v" in hoist.ctl("purge", "sales.v", *GO, code=1).out
    warehouse.sql("ALTER VIEW main.sales.v AS SELECT id FROM main.sales.orders")
    hoist.ctl("purge", "sales.v", *GO)

    warehouse.sql("CREATE VIEW sales.v AS SELECT id FROM sales.orders")
    assert "read by hive_metastore.sales.v" in hoist.ctl("purge", "sales", *GO, code=1).out


@pytest.mark.parametrize("fails", ["SYNC TABLE", "'target'"])
def test_verify_does_not_take_an_unfinished_sync_for_the_new_columns(warehouse, hoist, fails):
    warehouse.seed("sales.t", format="parquet", location="s3://lake/t")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    assert hoist.table("sales.t")["strategy"] == "sync"
    warehouse.sql("ALTER TABLE sales.t ADD COLUMNS (second INT)")
    warehouse.fail(fails, DENIED, times=1)
    hoist.ctl("refresh", "sales", "--wait", code=1)
    warehouse.sql("ALTER TABLE sales.t ADD COLUMNS (third INT)")
    hoist.ctl("verify", "sales", "--wait", code=1)
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("purge", "sales", *GO)
    assert "third" in str(warehouse.sql("DESCRIBE TABLE main.sales.t"))
