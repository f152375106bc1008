"""`refs`: who uses a table, where that was seen, and what cannot be known."""

from harness.cutover import SOURCE, add_reader, add_writer, seed_orders
from harness.jobs import run_to_its_end


def findings(hoist, table="sales.orders"):
    (row,) = hoist.json("refs", table)["objects"]
    uses = {(u["kind"], u["id"], u["access"], u["origin"]) for u in row["detail"]["uses"]}
    return uses, {gap["origin"] for gap in row["detail"]["unknown"]}


def test_each_use_comes_with_its_origin(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    warehouse.seed("sales.orders2")
    warehouse.database("shop")
    warehouse.sql("CREATE VIEW shop.recent AS SELECT * FROM sales.orders")
    writer, reader = add_writer(warehouse, "sales.orders"), add_reader(warehouse, SOURCE)
    add_writer(warehouse, "sales.orders2")
    run_to_its_end(warehouse, writer)
    warehouse.add_lineage(SOURCE, 42, entity="notebook", writes=False)
    warehouse.set_principal("bob@example.com", admin=True)
    warehouse.sql(
        "DELETE FROM sales.orders WHERE id = 1", principal="bob@example.com", history=True
    )
    hoist.start().ctl("assess", "--all", "--wait")

    uses, unknown = findings(hoist)

    assert uses >= {
        ("view", "shop.recent", "reads", "view text"),
        ("job", str(writer), "names", "job parameters"),
        ("job", str(reader), "names", "job parameters"),
        ("job", str(writer), "writes", "lineage"),
        ("notebook", "42", "reads", "lineage"),
        ("job", str(writer), "writes", "Delta history"),
        ("user", "bob@example.com", "writes", "query history"),
    }
    assert {use[1] for use in uses if use[0] == "job"} == {str(writer), str(reader)}
    assert not unknown
    out = hoist.ctl("refs", "sales.orders").out
    assert "shop.recent" in out and str(writer) in out and "may be incomplete" in out
    assert not warehouse.writes()


def test_what_nothing_can_tell_is_unknown(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("other.unassessed")
    warehouse.switch(history_text=False)
    warehouse.fault("error_before", "jobs.list", status=400, times=None)
    hoist.start().ctl("assess", "sales", "--wait")
    uses, unknown = findings(hoist)
    assert not uses
    assert unknown == {"view text", "job parameters", "lineage", "Delta history", "query history"}
    assert "no use was found" in hoist.ctl("refs", "sales", "--wait").out


def test_a_table_that_is_being_copied_is_answered_in_part(warehouse, hoist):
    seed_orders(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    hoist.start()
    with warehouse.hold("CREATE TABLE") as copy:
        hoist.ctl("enqueue", "sales")
        copy.wait()
        uses, unknown = findings(hoist)
    assert uses == {("job", str(writer), "names", "job parameters")}
    assert "Delta history and lineage" in unknown
    hoist.wait_for("sales.orders", state="done")
