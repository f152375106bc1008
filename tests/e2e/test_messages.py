"""What people read: counts that agree, and no character that a terminal would obey."""

import re

import pytest

from harness.cutover import GO, write_hook
from harness.mishaps import DENIED, pretend_view_text
from hints.case import Desk

ODD = "a\x1b[2J\x9b\u202eb"


def counts(line):
    return {what: int(number) for number, what in re.findall(r"(\d+) ([a-z_ ]+)", line)}


def test_enqueue_counts_as_status_does(warehouse, hoist):
    warehouse.seed("sales.bad", "sales.tmp", {"name": "sales.big", "bytes": 10**12})
    warehouse.seed("sales.events", columns="id INT, ts TIMESTAMP")
    warehouse.seed("sales.odd", location="dbfs:/databricks-datasets/odd")
    warehouse.seed("sales.early", properties={"upgraded_to": "main.default.early"})
    warehouse.switch(timezone="Asia/Tokyo")
    warehouse.sql("CREATE VIEW sales.days AS SELECT to_date(ts) AS day FROM sales.events")
    warehouse.switch(timezone="UTC")
    warehouse.sql(
        "CREATE VIEW sales.above AS SELECT * FROM sales.odd",
        "CREATE VIEW sales.unsure AS SELECT * FROM sales.events",
        "CREATE TABLE main.default.early TBLPROPERTIES"
        " ('upgraded_from' = 'hive_metastore.sales.early') AS SELECT * FROM sales.early",
    )
    dynamic = "SELECT * FROM IDENTIFIER('sales.' || 'events')"
    pretend_view_text(warehouse, "sales.unsure", dynamic)
    warehouse.fail("AS SELECT .*`bad`", DENIED)
    hoist.start(migrate={"max_table_size": "1GB", "skip": "sales.tmp"})

    said = hoist.ctl("enqueue", "sales", "--wait", code=1).out
    status = hoist.ctl("status").out
    same = {"adopted": 1, "skipped": 1, "manual": 2, "waiting": 1, "failed": 1}
    enqueued = counts(re.search(r"(?m)^\d+ migrated.*", said)[0])
    assert enqueued == same | {"migrated": 1, "done with an error": 1, "too large": 1}
    assert counts(re.search("Objects: ([^;]*)", status)[1]) == same | {"done": 2, "too_large": 1}
    assert re.search(r"main\.sales +Mixed +Partial ", status)


def test_verify_counts_as_failed_only_what_status_does(warehouse, hoist):
    warehouse.seed("sales.same", "sales.moved", "sales.spoilt")
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.seed("sales.new")
    hoist.ctl("assess", "sales")
    warehouse.sql("INSERT INTO sales.moved VALUES (0, 'new')", "DELETE FROM main.sales.spoilt")
    said = hoist.ctl("verify", "sales", "--wait", code=1).out.splitlines()[-1]
    assert said == "1 verified, 1 out of date, 1 refused, 1 failed."
    assert list(hoist.states().values()).count("failed") == 1
    assert hoist.ctl("verify", "sales.moved", "--wait", code=1).out.endswith("\n1 out of date.\n")


def test_a_view_is_not_counted_as_a_table(warehouse, hoist):
    warehouse.seed("sales.early", "sales.a", "sales.b")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.a")
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales.early", *GO)
    desk = Desk(hoist, "sales")
    for *command, question, course in [
        ("cutover", "sales", "--hold", "Stop the writers of", "held"),
        ("commit", "sales", "Commit the cutover of", "committed"),
        ("rollback", "sales.a", "Roll back the cutover of", "undone"),
    ]:
        said = desk.at_terminal([*command, "--wait"], code=0).text
        assert f"{question} 2 tables and 1 view" in said
        assert f"(2 tables and 1 view) is {course}" in said


@pytest.mark.parametrize("selection", ["sales", "sales.b", "sales --each"])
def test_the_table_that_undoes_a_cutover_is_named_once(warehouse, hoist, selection):
    warehouse.seed("sales.a", "sales.b")
    warehouse.sql("CREATE TABLE main.default.b AS SELECT * FROM sales.b")
    hoist.start().ctl("enqueue", "sales.a", "--wait")
    hoist.ctl("adopt", "sales.b", "main.default.b")
    hoist.ctl("verify", "sales.b", "--wait")
    late_write = "INSERT INTO hive_metastore.sales.b VALUES (0, 'new')"
    warehouse.meanwhile("DENY MODIFY.*`b`", late_write, at="start")
    said = hoist.ctl("cutover", *selection.split(), *GO, code=1).out
    (line,) = re.findall(".*SOURCE_WRITTEN.*", said)
    assert line.startswith("sales.b: SOURCE_WRITTEN: the source changed")


def test_a_failure_of_a_whole_cutover_is_not_laid_on_its_first_table(warehouse, hoist):
    warehouse.seed("sales.clicks", "sales.orders")
    hoist.start(cutover={"hook": write_hook(hoist.directory, "exit 3")}).ctl("assess", "sales")
    assert "sales.clicks and 1 more: HOOK_FAILED" in hoist.ctl("cutover", "sales", *GO, code=1).out


def test_no_output_has_a_names_control_characters(warehouse, hoist):
    warehouse.switch(hive_any_names=True)
    warehouse.seed(f"sales.{ODD}")
    warehouse.sql(f"CREATE TABLE sales.t USING parquet AS SELECT 1 AS `{ODD}`")
    hoist.set_mapping(f"sales.t,main.sales.t,{ODD}")
    hoist.start().ctl("enqueue", "sales.t", "--wait")
    warehouse.sql("INSERT INTO sales.t VALUES (2)")
    for command in [
        "plan sales --sql --grants",
        "plan sales --csv",
        "diff sales.t --sql",
        "mapping export --ucx",
        "mapping export",
        "mapping show",
        "enqueue sales --wait",
        "errors",
        "report",
        "report --html",
        "events --steps",
        "--json plan sales --sql",
    ]:
        text = hoist.ctl(*command.split(), code=None).text
        assert "[2j" in text.lower() and not re.search("[\x1b\x9b\u202e]", text), command
    hoist.ctl("mapping", "export", "exact.csv")
    assert ODD in (hoist.directory / "exact.csv").read_text()


def test_a_group_that_would_lose_its_access_is_named_before_the_cutover(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.set_principal("ws-ops", workspace_local=True)
    warehouse.sql("GRANT USAGE, SELECT ON DATABASE sales TO `ws-ops`")
    caveat = "local to the workspace shows as granted"
    assert caveat in hoist.start().ctl("plan", "sales", "--grants").out
    assert caveat not in hoist.ctl("plan", "sales").out
    hoist.ctl("enqueue", "sales", "--wait")
    assert caveat not in hoist.ctl("plan", "sales", "--grants").out

    rehearsed = hoist.ctl("cutover", "sales", "--dry-run").out
    assert re.search(r"Warning: PRINCIPAL_UNMAPPED: .*ws-ops.*\n +Next: Under ", rehearsed)
    assert "1 with warnings" in hoist.ctl("cutover", "sales", "--hold", *GO).out
    assert "1 with warnings" in hoist.ctl("commit", "sales", *GO).out


def test_a_purge_keeps_a_tables_refusals_together_and_counts_no_failure(warehouse, hoist):
    warehouse.seed("sales.a", "sales.b")
    warehouse.sql("GRANT READ_METADATA ON DATABASE sales TO audit")
    warehouse.sql("CREATE VIEW default.both AS SELECT * FROM sales.a JOIN sales.b USING (id, s)")
    hoist.start().ctl("enqueue", "sales", "--wait")
    assert hoist.ctl("purge", "sales", *GO, code=1).out.endswith("\n2 refused.\n")
    hoist.ctl("cutover", "sales", *GO)
    assert hoist.ctl("purge", "sales", *GO, code=1).out.endswith("\n2 refused.\n")
    warehouse.advance(days=31)
    for how in (["--dry-run"], GO):
        said = hoist.ctl("purge", "sales", *how, code=1).out
        assert re.findall(r"(?m)^sales\.(\w): ", said) == ["a", "a", "b", "b"]
        assert said.endswith("\n2 refused.\n")


def test_show_names_a_failed_step_once_and_groups_digits(warehouse, hoist):
    warehouse.seed("sales.orders", rows=20000)
    hoist.start().ctl("enqueue", "sales", "--wait")
    warehouse.sql("INSERT INTO sales.orders VALUES (0, 'new')")
    hoist.ctl("verify", "sales", "--wait", code=1)
    shown = hoist.ctl("show", "sales.orders").out
    assert re.search(r"(?m)^Error: SOURCE_CHANGED at \w+: the ", shown)
    assert re.search(r"Source rows +20,000\n +Target rows +20,000\n", shown)
