"""SQL functions, and the views that call them."""

import pytest

from harness.access import grants_on, may
from harness.cutover import GO, OWNER
from harness.mishaps import DENIED

FUNCTIONS = ("--workstream", "functions")
TAX = "FUNCTION sales.tax(n BIGINT) RETURNS BIGINT RETURN n * {}"
TOP = "CREATE FUNCTION sales.top() RETURNS BIGINT RETURN (SELECT max(id) FROM {})"


def states(hoist):
    return {row["name"]: row["state"] for row in hoist.query("SELECT * FROM functions")}


def described(warehouse, name):
    rows = [row[0] for row in warehouse.sql(f"DESCRIBE FUNCTION EXTENDED {name}")]
    return [row for row in rows if not row.startswith(("Function", "Create Time", "Body"))]


def body(warehouse, name):
    return warehouse.sql(f"DESCRIBE FUNCTION EXTENDED {name}")[-1][0].removeprefix("Body:").strip()


def problem(reply):
    (detail,) = [row["detail"] for row in reply["objects"] if row["outcome"] == "failed"]
    return detail["code"], detail["message"]


@pytest.fixture
def sales(warehouse):
    warehouse.seed("sales.orders")
    warehouse.sql(
        f"CREATE {TAX.format(2)}",
        "CREATE VIEW sales.taxed AS SELECT id, tax(id) AS tax FROM orders",
        schema="sales",
    )


@pytest.mark.spark
def test_moved_functions_and_their_views_give_the_same_results(warehouse, hoist):
    db, new = warehouse.db, f"{warehouse.catalog}.{warehouse.db}"
    warehouse.sql(
        f"CREATE TABLE {db}.rate USING parquet AS SELECT id, id / 8 AS r FROM range(6)",
        f"""CREATE FUNCTION {db}.rate(
                n BIGINT COMMENT 'it\\'s an id', unit STRING DEFAULT 'a' || 'b' COMMENT 'shown')
            RETURNS STRING COMMENT 'One rate'
            RETURN concat((SELECT max(r) FROM {db}.rate WHERE id = n), unit)""",
        f"""CREATE FUNCTION {db}.above(low INT DEFAULT 1)
            RETURNS TABLE (id BIGINT COMMENT 'key', shown STRING)
            RETURN SELECT id, {db}.rate(id) FROM {db}.rate WHERE id > low""",
        f"CREATE VIEW {db}.high AS SELECT id, shown, {db}.rate(id, '%') AS pct FROM {db}.above(2)",
    )
    hoist.start().ctl("enqueue", db, "--wait")
    assert states(hoist) == {"rate": "done", "above": "done"}
    queries = ["SELECT * FROM {}.high", "SELECT * FROM {}.above()", "SELECT {}.rate(3)"]
    before = [sorted(warehouse.sql(query.format(db))) for query in queries]
    assert before[0][0] == ["3", "0.375ab", "0.375%"]
    for name in "rate", "above":
        assert described(warehouse, f"{new}.{name}") == described(warehouse, f"{db}.{name}")
    warehouse.sql(f"DROP DATABASE {db} CASCADE")
    assert [sorted(warehouse.sql(query.format(new))) for query in queries] == before


def test_a_view_brings_only_the_functions_that_it_needs(warehouse, hoist, sales, tmp_path):
    warehouse.sql(TOP.format("sales.orders"), "CREATE FUNCTION sales.jar AS 'com.example.Jar'")
    hoist.start().ctl("assess", "sales", "--wait")
    assert states(hoist) == {"tax": "assessed", "top": "assessed", "jar": "manual"}
    plan = hoist.ctl("plan", "sales", "--sql").out
    assert "main.sales.tax(id)" in plan and "0 with problems" in plan

    hoist.ctl("enqueue", "sales", "--wait")
    assert states(hoist) == {"tax": "done", "top": "assessed", "jar": "manual"}
    assert "main.sales.tax(id)" in warehouse.table("main.sales.taxed")["view_text"]
    database = hoist.database("sales")
    assert (database["upgrade_status"], database["objects"]) == (3, 2)
    assert not database["upgrade_messages"] and set(hoist.tables()) == {
        "sales.orders",
        "sales.taxed",
    }
    assert "sales.jar()" in hoist.ctl("status", "sales").out
    assert hoist.json("show", "sales.tax()")["target"] == "main.sales.tax()"
    hoist.ctl("verify", "sales", "--wait")

    (tmp_path / "q.sql").write_text("SELECT sales.tax(1), sales.top()")
    assert "sales.top [HIVE_FUNCTION]" in hoist.ctl("rewrite", "--write", tmp_path / "q.sql").err
    assert (tmp_path / "q.sql").read_text() == "SELECT main.sales.tax(1), sales.top()"

    assert problem(hoist.json("enqueue", "sales", *FUNCTIONS, "--wait", code=1))[0] == "MANUAL"
    assert body(warehouse, "main.sales.top") == "(SELECT max(id) FROM main.sales.orders)"


def test_functions_that_cannot_be_read_fail_only_those_who_ask(warehouse, hoist, sales):
    warehouse.sql("DROP VIEW sales.taxed")
    hoist.start()
    for pattern in "DESCRIBE FUNCTION", "SHOW USER FUNCTIONS":
        warehouse.fail(pattern, DENIED, times=None)
        hoist.ctl("assess", "sales", "--wait")
        hoist.ctl("enqueue", "sales", "--wait")
        assert not hoist.database("sales")["upgrade_messages"]
        hoist.ctl("assess", "sales", *FUNCTIONS, "--wait", code=1)


def test_a_function_waits_for_its_table_and_may_share_its_name(warehouse, hoist):
    warehouse.seed("sales.top")
    warehouse.sql(TOP.format("sales.top"))
    hoist.start().ctl("enqueue", "sales.top", *FUNCTIONS, "--wait", code=1)
    assert states(hoist) == {"top": "waiting"} and not warehouse.tables("main.")
    hoist.ctl("enqueue", "sales.top", "--wait")
    hoist.ctl("enqueue", "sales.top()", "--wait")
    assert states(hoist) == {"top": "done"} and hoist.states() == {"sales.top": "done"}


def test_a_view_waits_for_a_function_in_a_jar_to_be_adopted(warehouse, hoist):
    warehouse.sql(
        f"CREATE FUNCTION {warehouse.db}.tax AS 'com.example.Tax'",
        "CREATE VIEW sales.v AS SELECT sales.tax('a') AS tax",
        "CREATE FUNCTION main.default.vat(s STRING) RETURNS STRING RETURN s",
    )
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert "sales.tax() (manual)" in hoist.table("sales.v")["error"]
    hoist.ctl("adopt", "sales.tax", "main.default.missing", code=1)
    hoist.ctl("adopt", "sales.tax", "main.default.vat")
    hoist.ctl("enqueue", "sales", "--wait")
    assert "main.default.vat('a')" in warehouse.table("main.sales.v")["view_text"]
    assert problem(hoist.json("revert", "sales", *GO, code=1))[0] == "NOT_OWN"
    assert not warehouse.writes("DROP FUNCTION")


def test_what_stays_manual_gets_a_draft(warehouse, hoist):
    warehouse.seed("sales.orders")
    unknown = "CREATE VIEW sales.v AS SELECT nowhere(id) AS n\nFROM orders"
    warehouse.sql(TOP.format("orders"), unknown, schema="sales")
    hoist.start()
    for options, text in ((), "-- FROM main.sales.orders"), (FUNCTIONS, "main.sales.orders)"):
        rows = hoist.json("plan", "sales", "--sql", *options)["objects"]
        ((draft,),) = [row["sql"] for row in rows if row["action"] == "manual"]
        assert text in draft and all(line.startswith("-- ") for line in draft.splitlines())
    assert not warehouse.writes()


@pytest.mark.parametrize("schema_grants", ["tables", "keep"])
def test_select_becomes_execute_and_no_more(warehouse, hoist, sales, schema_grants):
    warehouse.sql(
        TOP.format("sales.orders"),
        "GRANT USAGE ON DATABASE sales TO users",
        "GRANT SELECT, MODIFY, CREATE ON DATABASE sales TO all_sales",
        "GRANT SELECT ON FUNCTION sales.tax TO ann",
        "GRANT SELECT ON FUNCTION sales.top TO ann",
        f"ALTER FUNCTION sales.top OWNER TO `{OWNER}`",
        f"ALTER FUNCTION sales.tax OWNER TO `{OWNER}`",
    )
    hoist.start(migrate={"schema_grants": schema_grants}).ctl("enqueue", "sales", "--wait")
    on_schema = grants_on(warehouse, "main.sales")
    hoist.ctl("enqueue", "sales", *FUNCTIONS, "--wait")
    assert grants_on(warehouse, "main.sales") == on_schema and not warehouse.writes("REVOKE")
    callers = {(name, "EXECUTE") for name in ("ann", "all_sales", OWNER)}
    assert grants_on(warehouse, "main.sales.tax()") == callers
    for who in "ann", "all_sales", "bob", OWNER:
        for call in "sales.top()", "sales.tax(1)":
            query = "DESCRIBE QUERY SELECT {}"
            assert may(warehouse, who, query.format(f"main.{call}")) == may(
                warehouse, who, query.format(call)
            ), (who, call)

    warehouse.sql("REVOKE SELECT ON FUNCTION sales.tax FROM ann")
    hoist.ctl("refresh", "sales", "--wait")
    assert grants_on(warehouse, "main.sales.tax()") == callers - {("ann", "EXECUTE")}


def test_a_denial_holds_the_grants_back(warehouse, hoist, sales):
    warehouse.sql(
        "GRANT USAGE, SELECT ON DATABASE sales TO analysts",
        "DENY SELECT ON FUNCTION sales.tax TO ann",
    )
    reply = hoist.start().json("enqueue", "sales", *FUNCTIONS, "--wait", code=1)
    assert problem(reply)[0] == "DENY_NOT_PORTABLE" and not grants_on(warehouse, "main.sales.tax()")


def test_refresh_follows_the_source_and_spares_an_admins_function(warehouse, hoist, sales):
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("refresh", "sales", "--wait")
    assert not warehouse.writes("REPLACE FUNCTION")
    warehouse.sql(f"CREATE OR REPLACE {TAX.format(3)}")
    assert problem(hoist.json("verify", "sales", "--wait", code=1))[0] == "SOURCE_CHANGED"
    assert "sales.tax(), which has changed" in hoist.ctl("cutover", "sales", *GO, code=1).out
    hoist.ctl("refresh", "sales", "--dry-run", "--wait")
    assert not warehouse.writes("REPLACE FUNCTION")
    hoist.ctl("refresh", "sales", "--wait")
    assert body(warehouse, "main.sales.tax") == "n * 3"
    assert problem(hoist.json("revert", "sales.tax", *GO, code=1))[0] == "TARGET_IN_USE"

    warehouse.sql(f"CREATE OR REPLACE {TAX.format(4)}")
    warehouse.sql(f"CREATE OR REPLACE {TAX.format(9)}", catalog="main")
    assert problem(hoist.json("refresh", "sales.tax", "--wait", code=1))[0] == "NOT_OWN"
    assert problem(hoist.json("revert", "sales", *GO, code=1))[0] == "NOT_OWN"
    assert body(warehouse, "main.sales.tax") == "n * 9"


def test_it_takes_no_name_that_is_taken_and_drops_no_last_copy(warehouse, hoist, sales):
    warehouse.sql("CREATE SCHEMA sales", f"CREATE {TAX.format(2)}", catalog="main")
    reply = hoist.start().json("enqueue", "sales", *FUNCTIONS, "--wait", code=1)
    assert problem(reply)[0] == "TARGET_EXISTS"
    warehouse.sql("DROP FUNCTION main.sales.tax")
    hoist.ctl("retry", "--wait")
    warehouse.sql("DROP FUNCTION sales.tax")
    assert problem(hoist.json("revert", "sales", *GO, code=1))[0] == "SOURCE_MISSING"
    assert body(warehouse, "main.sales.tax") == "n * 2"


def test_other_stored_settings_hold_a_callers_cutover(warehouse, hoist, sales):
    warehouse.switch(timezone="Asia/Tokyo")
    warehouse.sql(f"CREATE OR REPLACE {TAX.format(2)}")
    warehouse.switch(timezone="UTC")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    refusal = hoist.ctl("cutover", "sales", *GO, code=1).out
    assert "function sales.tax()" in refusal and "Asia/Tokyo" in refusal
    hoist.ctl("cutover", "sales", "--accept", "VIEW_MEANING_DIFFERS", *GO)


@pytest.mark.parametrize("table", ["sales.orders", "orders"])
def test_purge_refuses_a_table_that_a_hive_function_reads(warehouse, hoist, table):
    warehouse.seed("sales.orders")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    elsewhere = TOP.format(table).replace("sales.top", f"{warehouse.database('lib')}.top")
    warehouse.sql(elsewhere, schema="sales")
    refusal = problem(hoist.json("purge", "sales", *GO, code=1))
    assert refusal == ("VIEW_READS_SOURCE", "it is read by lib.top()")
    warehouse.sql("DROP FUNCTION lib.top")
    hoist.ctl("purge", "sales", *GO)


def test_a_wave_holds_a_view_and_what_its_function_reads(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql(TOP.format("sales.orders"), "CREATE VIEW sales.v AS SELECT sales.top() AS n")
    hoist.start().ctl("enqueue", "sales", "--wait")
    (wave,) = hoist.json("waves", "sales", "--max-tables", "1")["waves"]
    assert wave["objects"] == ["sales.orders", "sales.v"]
    assert "not in the wave" not in str(wave)


def test_an_admins_function_is_not_taken_for_a_replace_that_failed(warehouse, hoist, sales):
    hoist.start().ctl("enqueue", "sales", *FUNCTIONS, "--wait")
    other_signature = TAX.format(2).replace("n BIGINT", "n INT")
    warehouse.sql(f"CREATE OR REPLACE {other_signature}")
    hoist.ctl("refresh", "sales.tax", "--wait", code=1)
    warehouse.sql("DROP FUNCTION sales.tax", f"CREATE {other_signature}", catalog="main")
    assert problem(hoist.json("revert", "sales.tax", *GO, code=1))[0] == "NOT_OWN"


def test_revert_spares_what_an_adopted_view_calls_once_that_is_cut_over(warehouse, hoist, sales):
    warehouse.sql("CREATE VIEW sales.v AS SELECT sales.tax(1) AS n")
    hoist.start().ctl("enqueue", "sales", *FUNCTIONS, "--wait")
    warehouse.sql("CREATE VIEW main.sales.v AS SELECT main.sales.tax(1) AS n")
    hoist.ctl("adopt", "sales.v", "main.sales.v")
    hoist.ctl("cutover", "sales.v", *GO)
    assert problem(hoist.json("revert", "sales.tax", *GO, code=1))[0] == "TARGET_IN_USE"


def test_a_function_that_a_restored_store_missed_is_adopted_by_hand(
    warehouse, hoist, sales, tmp_path
):
    hoist.start().ctl("assess", "sales", "--wait")
    saved = hoist.backup(tmp_path / "saved")
    hoist.ctl("enqueue", "sales", *FUNCTIONS, "--wait")
    hoist.restore(saved)
    assert "TARGET_EXISTS" in hoist.ctl("enqueue", "sales", *FUNCTIONS, "--wait", code=1).out
    hoist.ctl("adopt", "sales.tax()", "main.sales.tax")
    assert states(hoist)["tax"] == "adopted"
