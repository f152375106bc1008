import pytest

from harness.cutover import GO
from harness.estate import ids_of
from harness.large import TARGET, add_to, seed_days


@pytest.mark.spark
def test_it_names_what_differs_and_its_statements_carry_the_rows_over(warehouse, hoist):
    table = f"{warehouse.db}.t"
    warehouse.sql(
        f"CREATE TABLE {table} USING parquet PARTITIONED BY (day) AS SELECT * FROM VALUES"
        " (1, map('a', 1), 'x'), (2, map('b', 2), 'y'), (2, map('b', 2), 'y') AS t(id, side, day)"
    )
    hoist.start(daemon={"diff_rows": 10}).ctl("enqueue", table, "--wait")
    target = hoist.table(table)["target"]
    warehouse.sql(
        f"INSERT INTO {table} VALUES (3, map('secret', 3), NULL), (3, map('secret', 3), NULL),"
        " (4, map('c', 4), 'y')",
        f"INSERT INTO {target} VALUES (4, map('c', 5), 'y')",
    )
    mark = warehouse.mark()
    report = hoist.json("diff", table, "--key", "ID", "--rows", "9", "--sql", code=1)
    found = report["objects"][0]["detail"]
    assert [list(each.values()) for each in found["partitions"]] == [
        ["day=NULL", 2, 0],
        ["day=y", 3, 3],
    ]
    assert [found[key] for key in ("source_alone", "target_alone", "changed", "repeated")] == [
        2,
        0,
        1,
        0,
    ]
    assert found["changed_in"] == {"side": 1}
    assert [row[:3] for row in report["sample"]["rows"]] == [
        ["source", "2", "3"],
        ["source", "1", "4"],
        ["target", "1", "4"],
    ]
    assert not warehouse.writes(after=mark)
    kept = hoist.stored_bytes()
    assert b"secret" not in kept and "secret" not in hoist.log

    warehouse.sql(found["sql"]["to_target"])
    shown = hoist.ctl("diff", table, "--sql", code=1)
    assert "1 row only in the target\nColumns whose values differ: side" in shown.err
    warehouse.sql(*shown.out.split(";\n")[1:3])
    assert warehouse.sql(f"SELECT (SELECT count(*) FROM {table}), count(*) FROM {target}") == [
        ["7", "7"]
    ]


def test_after_a_cutover_only_what_the_source_gained_is_news(warehouse, hoist):
    seed_days(warehouse, 3, bytes=3000)
    hoist.start(daemon={"diff_rows": 5}).ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql(add_to(0, table=TARGET))
    assert "at the cutover (version 0), have the same rows" in hoist.ctl("diff", "sales.days").out

    warehouse.sql(add_to(2))
    assert "hoistctl diff" in hoist.ctl("verify", "sales", "--wait", code=1).out
    warehouse.answer("AS only_in", ["only_in", "id"], [["source", "\x1b[2J"]])
    warehouse.answer("greatest", list("abcd"), [["1", "0", "0", "0"]])
    shown = hoist.ctl("diff", "sales.days", "--rows", "5", code=1).out
    assert "1 partition differs" in shown and "day=2" in shown and "day=0" not in shown
    assert "1 row only in the source" in shown and "[2J" in shown and "\x1b" not in shown
    assert hoist.table("sales.days")["error_code"] == "SOURCE_WRITTEN"


def test_what_it_refuses(warehouse, hoist):
    warehouse.seed("sales.t", "sales.later")
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.t")
    hoist.start().ctl("assess", "sales", "--wait")
    hoist.ctl("enqueue", "sales.t", "sales.v", "--wait")
    for words, code, said in [
        (["sales"], 2, "name one table"),
        (["sales.t", "--rows", "1"], 2, "diff_rows allows 0"),
        (["sales.t", "--rows", "many"], 2, "takes a number"),
        (["sales.t", "--key", "id,"], 2, "names of columns"),
        (["sales.t", "--key", "nope"], 1, "`nope`"),
        (["sales.later"], 1, "NOT_MIGRATED"),
        (["sales.v"], 1, "verify --rows"),
    ]:
        assert said in hoist.ctl("diff", *words, code=code).text
    warehouse.sql("ALTER TABLE sales.t ADD COLUMNS (more INT)")
    assert "only the source has column `more`" in hoist.ctl("diff", "sales.t", code=1).out


@pytest.mark.spark
def test_late_rows_are_carried_over_once(warehouse, hoist):
    table = f"{warehouse.db}.t"
    warehouse.sql(f"CREATE TABLE {table} USING parquet AS SELECT * FROM VALUES 1, 2 AS t(id)")
    hoist.start().ctl("enqueue", table, "--wait")
    hoist.ctl("cutover", table, *GO)
    target = hoist.table(table)["target"]
    warehouse.sql(
        f"INSERT INTO {table} VALUES (2), (3), (3)", f"INSERT OVERWRITE {target} VALUES (2), (9)"
    )

    def after_carrying_twice(*options):
        (report,) = hoist.json("diff", table, "--sql", *options, code=1)["objects"]
        warehouse.sql(*[report["detail"]["sql"]["to_target"]] * 2)
        return ids_of(warehouse, target)

    assert after_carrying_twice("--key", "id") == [2, 3, 3, 9]
    assert after_carrying_twice() == [2, 2, 3, 3, 9]
