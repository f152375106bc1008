"""Hints about views and functions."""

from harness.mishaps import pretend_view_text

from .case import case

OVER_T = "CREATE VIEW {db}.v AS SELECT * FROM {db}.t"
DAYS = "SELECT id, to_date(ts) AS day FROM "


def in_tokyo(desk, sql):
    desk.warehouse.switch(timezone="Asia/Tokyo")
    try:
        desk.sql(sql)
    finally:
        desk.warehouse.switch(timezone="UTC")


@case("VIEW_WAITING", "TARGET_IN_USE", "VIEW_ROWS_DIFFER", "TARGET_WRITTEN")
def a_view_and_its_table(desk):
    desk.seed()
    desk.sql(OVER_T)
    desk.meet_in("VIEW_WAITING", "enqueue", select=desk.view).says("Enqueue or adopt what")
    desk.queue("enqueue", desk.table)
    desk.hoist.wait_for(desk.view, state="done", activity=None)

    desk.sql("INSERT INTO {source} VALUES (0, 'new')")
    hint = desk.meet_in("VIEW_ROWS_DIFFER", "verify", "--rows", select=desk.view)
    desk.queue("refresh", desk.table)
    hint.says("Bring the tables that it reads up to date").run("verify")

    desk.sql(
        "ALTER VIEW main.{db}.v AS SELECT * FROM {target} WHERE id > 1",
        "ALTER VIEW {db}.v AS SELECT * FROM {source} WHERE id > 2",
    )
    desk.meet_in("TARGET_WRITTEN", "refresh", select=desk.view).run("refresh")
    assert not desk.errors()

    hint = desk.meet_in("TARGET_IN_USE", "revert", select=desk.table)
    hint.run("revert")
    hint.again()
    desk.expect(state="assessed")


@case("VIEW_UNSURE", "VIEW_CYCLE")
def views_that_cannot_be_followed(desk):
    desk.seed()
    desk.sql(*(OVER_T.replace(".v", f".{name}") for name in "vab"))
    pretend_view_text(
        desk.warehouse, f"{desk.db}.v", f"SELECT * FROM IDENTIFIER('{desk.db}.' || 't')"
    )
    pretend_view_text(desk.warehouse, f"{desk.db}.a", f"SELECT * FROM {desk.db}.b")
    with pretend_view_text(desk.warehouse, f"{desk.db}.b", f"SELECT * FROM {desk.db}.a"):
        mended = desk.meet_in("b: VIEW_CYCLE", "enqueue")
    mended.says("mend this view").run("retry")
    desk.hint_in(desk.shown, "a: VIEW_CYCLE").says("the other views of the cycle").run("retry")

    hint = desk.hint_in(desk.shown, "VIEW_UNSURE")
    assert "A draft" in hint.run("plan").out
    hint.says(f"Create main.{desk.view}", "CREATE VIEW main.{db}.v AS SELECT * FROM {target}")
    hint.run("adopt")
    desk.expect(desk.view, state="adopted")


@case("VIEW_MEANING_DIFFERS")
def a_view_of_another_time_zone(desk):
    desk.seed(columns="id INT, ts TIMESTAMP")
    in_tokyo(desk, f"CREATE VIEW {{db}}.v AS {DAYS} {{db}}.t")
    hint = desk.meet_in("VIEW_MEANING_DIFFERS", "enqueue")
    hint.run("revert")
    in_tokyo(desk, f"CREATE VIEW main.{{db}}.v AS {DAYS} {{target}}")
    hint.says("SET TIME ZONE").run("adopt")
    desk.queue("verify", desk.view)


@case("SOURCE_CHANGED")
def a_function_that_changed_under_its_view(desk):
    tax = "FUNCTION {db}.tax(n BIGINT) RETURNS BIGINT RETURN n * "
    desk.seed()
    desk.sql(f"CREATE {tax} 2", "CREATE VIEW {db}.v AS SELECT {db}.tax(id) AS tax FROM {db}.t")
    desk.queue("enqueue")
    desk.sql(f"CREATE OR REPLACE {tax} 3")
    hint = desk.meet_in("SOURCE_CHANGED", "cutover", "--dry-run", select=desk.view)
    hint.run("refresh")
    hint.again()


@case("STATEMENT_FAILED")
def a_function_of_another_signature(desk):
    desk.seed()
    desk.sql("CREATE FUNCTION {db}.tax(n INT) RETURNS INT RETURN n")
    desk.hoist.ctl("enqueue", f"{desk.db}.tax()", "--wait")
    desk.sql("CREATE OR REPLACE FUNCTION {db}.tax(n INT, m INT) RETURNS INT RETURN m")
    hint = desk.meet_in("STATEMENT_FAILED", "refresh", select=f"{desk.db}.tax()")
    hint.run("revert")
    hint.run("enqueue")
    assert "m INT" in str(desk.sql("DESCRIBE FUNCTION main.{db}.tax"))
