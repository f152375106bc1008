"""docs/monitoring.md: its columns and its queries."""

import re

from harness import wait_until
from harness.hoist import ROOT

MANUAL = (ROOT / "docs/monitoring.md").read_text()


def section(heading):
    return re.search(rf"^#+ {heading}\n(.*?)^#", MANUAL, re.M | re.S)[1]


def ask(hoist, heading, later="0 hours"):
    """Runs the manual's query, as if that much time had passed."""
    sql = re.search(r"```sql\n(.*?)```", section(heading), re.S)[1]
    return hoist.query(sql.replace("'now'", f"'now', '+{later}'"))


def test_every_column_is_documented(hoist):
    hoist.start()
    for view in "databases", "tables", "events", "service":
        columns = [row["name"] for row in hoist.query(f"PRAGMA table_info({view})")]
        assert re.findall(r"^\| `(\w+)` \|", section(view), re.M) == columns


def test_is_it_alive(hoist):
    hoist.start()
    assert ask(hoist, "Is it alive") == []
    hoist.kill()
    assert len(ask(hoist, "Is it alive", later="3 minutes")) == 1


def test_is_it_stuck(warehouse, hoist):
    warehouse.seed("sales.orders")
    with warehouse.hold("CREATE TABLE") as copy:
        hoist.start().ctl("enqueue", "sales")
        copy.wait()
        assert ask(hoist, "Is it stuck") == []
        assert [row["waiting"] for row in ask(hoist, "Is it stuck", later="2 hours")] == [1]
    wait_until(lambda: not hoist.table("sales.orders")["activity"], "the copy to end")
    assert ask(hoist, "Is it stuck", later="2 hours") == []


def test_what_failed(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.taken")
    warehouse.sql("CREATE SCHEMA main.sales", "CREATE TABLE main.sales.taken (theirs INT)")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    (row,) = ask(hoist, "What failed")
    assert (row["database"], row["name"], row["code"]) == ("sales", "taken", "TARGET_EXISTS")
    assert row["message"] and row["hint"]
