"""A cutover does not shut the users of a source out of its adopted target."""

import pytest

from harness.access import grants_on, reads, writes
from harness.cutover import ANN, ETL, GO, OWNER, add_writer, seed_orders
from harness.estate import warnings_of
from harness.mishaps import DENIED

TARGET = "main.moved.orders"
CARRY = ("--carry-grants", *GO)
WAY_IN = "GRANT USE CATALOG, USE SCHEMA ON CATALOG main TO `{}`"


def adopt(warehouse, hoist, *then, **settings):
    warehouse.sql(
        "CREATE SCHEMA main.moved", f"CREATE TABLE {TARGET} AS SELECT * FROM sales.orders", *then
    )
    hoist.start(**settings).ctl("adopt", "sales.orders", TARGET)


def seed_for(warehouse, *grants):
    warehouse.seed("sales.orders")
    warehouse.sql(*grants)


def refusal(hoist, *options, table="sales.orders"):
    (row,) = hoist.json("cutover", table, *options, *GO, code=1)["objects"]
    assert row["detail"]["code"] == "LOCKED_OUT"
    return row["detail"]["message"] + "\n" + row["detail"]["hint"]


def test_the_readers_of_an_adopted_view_keep_one_of_its_names(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql(
        "CREATE VIEW sales.recent AS SELECT id FROM sales.orders",
        f"GRANT USAGE ON DATABASE sales TO `{ANN}`",
        f"GRANT SELECT ON VIEW sales.recent TO `{ANN}`",
    )
    hoist.start().ctl("enqueue", "sales.orders", "--wait")
    warehouse.sql("CREATE VIEW main.default.recent AS SELECT id FROM main.sales.orders")
    hoist.ctl("adopt", "sales.recent", "main.default.recent")
    mark = warehouse.mark()
    text = refusal(hoist, table="sales.recent")
    assert f"{ANN} (SELECT, USE SCHEMA)" in text and "Add --carry-grants" in text
    out = hoist.ctl("cutover", "sales", "--carry-grants", "--dry-run").out
    assert f"{ANN} would have SELECT on main.default.recent" in out
    assert not warehouse.writes(after=mark) and reads(warehouse, ANN, "sales.recent")

    hoist.ctl("cutover", "sales", *CARRY)
    assert reads(warehouse, ANN, "main.default.recent")
    assert not reads(warehouse, ANN, "main.sales.orders")
    hoist.ctl("rollback", "sales", *GO)
    assert reads(warehouse, ANN, "sales.recent")
    assert not reads(warehouse, ANN, "main.default.recent")


def test_writes_come_at_the_commit_and_a_rollback_takes_back_only_hoists_grants(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql(f"GRANT CREATE ON DATABASE sales TO `{ETL}`")
    adopt(
        warehouse,
        hoist,
        f"GRANT SELECT ON TABLE {TARGET} TO `{ETL}`",
        migrate={"write_grants": "copy"},
    )
    job = str(add_writer(warehouse, "sales.orders"))
    before, owner = grants_on(warehouse, TARGET), warehouse.table(TARGET)["owner"]
    assert all(name in refusal(hoist) for name in (ANN, ETL, OWNER))

    hoist.ctl("cutover", "sales", "--writer-job", job, "--hold", *CARRY)
    assert reads(warehouse, ANN, TARGET) and not writes(warehouse, ETL, TARGET)
    hoist.ctl("commit", "sales", *GO)
    assert [writes(warehouse, name, TARGET) for name in (ETL, OWNER, ANN)] == [True, True, False]
    assert warehouse.table(TARGET)["owner"] == owner
    assert {action for _, action in grants_on(warehouse, "main.moved")} == {"USE SCHEMA"}
    assert set(warnings_of(hoist, "sales.orders")) == {"NOT_VERIFIED"}

    hoist.ctl("rollback", "sales", *GO)
    assert grants_on(warehouse, TARGET) == before
    refusal(hoist)  # the word was for that cutover alone


def test_a_refused_rollback_leaves_the_writers_their_grants(warehouse, hoist):
    seed_orders(warehouse)
    adopt(warehouse, hoist)
    hoist.ctl("cutover", "sales", *CARRY)
    warehouse.meanwhile("REVOKE MODIFY", f"INSERT INTO {TARGET} VALUES (99, '')", at="start")
    assert "TARGET_WRITTEN" in hoist.ctl("rollback", "sales", *GO, code=1).text
    assert writes(warehouse, ETL, TARGET)


def test_what_is_revoked_during_a_hold_is_not_left_on_the_target(warehouse, hoist):
    seed_orders(warehouse)
    adopt(warehouse, hoist)
    hoist.ctl("cutover", "sales", "--hold", *CARRY)
    warehouse.sql(f"REVOKE SELECT ON DATABASE sales FROM `{ANN}`")
    hoist.ctl("commit", "sales", *GO)
    assert not reads(warehouse, ANN, TARGET) and reads(warehouse, ETL, TARGET)


def test_a_cutover_that_fails_takes_its_grants_back(warehouse, hoist):
    seed_orders(warehouse)
    adopt(warehouse, hoist)
    with warehouse.fail("COMMENT ON", DENIED):
        hoist.ctl("cutover", "sales", *CARRY, code=1)
    assert warehouse.writes("GRANT SELECT ON TABLE `main`") and not grants_on(warehouse, TARGET)
    hoist.ctl("cutover", "sales", *CARRY)
    assert writes(warehouse, ETL, TARGET)


def test_carrying_leaves_the_grants_that_other_tables_put_on_the_schema(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.items")
    warehouse.sql(f"GRANT USAGE, SELECT, CREATE ON DATABASE sales TO `{ANN}`")
    hoist.start().ctl("enqueue", "sales.items", "--wait")
    before = grants_on(warehouse, "main.sales")
    assert (ANN, "CREATE TABLE") in before
    warehouse.sql("CREATE TABLE main.sales.orders AS SELECT * FROM sales.orders")
    hoist.ctl("adopt", "sales.orders", "main.sales.orders")
    for command in (("cutover", "--carry-grants"), ("rollback",)):
        hoist.ctl(*command, "sales.orders", *GO)
        assert grants_on(warehouse, "main.sales") == before


def test_the_refusal_can_be_accepted_and_then_nothing_is_granted(warehouse, hoist):
    seed_orders(warehouse)
    adopt(warehouse, hoist)
    out = hoist.ctl("cutover", "sales", "--accept", "LOCKED_OUT", *GO).out
    assert "accepted for sales.orders: LOCKED_OUT" in out
    assert not warehouse.writes("ON \\w+ `main`")


SERVED = {
    "by name": [WAY_IN.format(ANN), f"GRANT SELECT ON TABLE {TARGET} TO `{ANN}`"],
    "inherited": [f"GRANT ALL PRIVILEGES ON CATALOG main TO `{ANN}`"],
    "the account": [
        WAY_IN.format("account users"),
        "GRANT SELECT ON SCHEMA main.moved TO `account users`",
    ],
    "a group's group": [WAY_IN.format("staff"), f"GRANT SELECT ON TABLE {TARGET} TO staff"],
    "as owner": [
        "GRANT USE CATALOG, USE SCHEMA, MANAGE, SELECT ON CATALOG main TO admin",
        f"ALTER TABLE {TARGET} OWNER TO `{ANN}`",
        f"ALTER SCHEMA main.moved OWNER TO `{ANN}`",
        f"ALTER CATALOG main OWNER TO `{ANN}`",
    ],
}


@pytest.mark.parametrize("way", SERVED)
def test_a_target_whose_grants_serve_is_neither_refused_nor_granted_on(warehouse, hoist, way):
    warehouse.set_principal(ANN, groups=["analysts"])
    warehouse.set_principal("analysts", groups=["staff"])
    seed_for(warehouse, f"GRANT USAGE, SELECT ON DATABASE sales TO `{ANN}`")
    adopt(warehouse, hoist, *SERVED[way])
    hoist.ctl("cutover", "sales", "--dry-run")
    hoist.ctl("cutover", "sales", *CARRY)
    assert reads(warehouse, ANN, TARGET) and not warehouse.writes("ON \\w+ `main`")


def test_nobody_counts_who_cannot_use_the_source(warehouse, hoist):
    seed_for(
        warehouse,
        "GRANT USAGE ON DATABASE sales TO `idle@example.com`",
        "GRANT SELECT ON TABLE sales.orders TO `outside@example.com`",
        f"GRANT USAGE, SELECT ON DATABASE sales TO `{ANN}`",
        f"DENY SELECT ON TABLE sales.orders TO `{ANN}`",
        "GRANT USAGE, SELECT ON DATABASE sales TO `left@example.com`",
    )
    adopt(warehouse, hoist, principals={"left@example.com": "<Skip>"})
    hoist.ctl("cutover", "sales", *GO)
    assert hoist.table("sales.orders")["cutover"] == "committed"
    assert not grants_on(warehouse, TARGET)


def test_a_reader_whose_usage_is_a_groups_is_not_overlooked(warehouse, hoist):
    warehouse.set_principal(ANN, groups=["analysts"])
    seed_for(
        warehouse,
        "GRANT USAGE ON DATABASE sales TO analysts",
        f"GRANT SELECT ON TABLE sales.orders TO `{ANN}`",
    )
    adopt(warehouse, hoist, f"GRANT SELECT ON TABLE {TARGET} TO `{ANN}`")
    assert "analysts (USE SCHEMA, USE CATALOG)" in refusal(hoist)
    hoist.ctl("cutover", "sales", *CARRY)
    assert reads(warehouse, ANN, TARGET)


def test_a_workspaces_group_is_carried_only_once_it_is_mapped(warehouse, hoist):
    seed_for(warehouse, "GRANT USAGE, SELECT ON DATABASE sales TO users")
    adopt(warehouse, hoist)
    assert "[principals]" in refusal(hoist) and "users (SELECT" in refusal(hoist, "--carry-grants")
    hoist.restart(principals={"users": "account users"})
    hoist.ctl("cutover", "sales", *CARRY)
    assert reads(warehouse, ANN, TARGET)


def test_no_grant_is_carried_past_a_denial(warehouse, hoist):
    warehouse.set_principal(ANN, groups=["analysts"])
    seed_for(
        warehouse,
        "GRANT USAGE, SELECT ON DATABASE sales TO analysts",
        f"DENY SELECT ON TABLE sales.orders TO `{ANN}`",
    )
    adopt(warehouse, hoist)
    assert "has a DENY" in refusal(hoist, "--carry-grants")
    hoist.ctl("cutover", "sales", "--accept", "LOCKED_OUT", *CARRY)
    assert not reads(warehouse, ANN, TARGET)


def test_grants_that_cannot_be_read_are_not_taken_to_serve(warehouse, hoist):
    seed_orders(warehouse)
    adopt(warehouse, hoist)
    with warehouse.fail("SHOW GRANTS ON \\w+ `main`", DENIED):
        text = refusal(hoist, "--carry-grants")
    assert "cannot be read" in text and "Give Hoist MANAGE" in text


@pytest.mark.parametrize("at_once", [True, False])
def test_a_target_that_the_cutover_itself_adopts_is_checked_too(warehouse, hoist, at_once):
    seed_orders(warehouse)
    hoist.start().ctl("assess", "sales")
    warehouse.sql(
        "CREATE SCHEMA main.sales",
        "CREATE TABLE main.sales.orders TBLPROPERTIES"
        " ('upgraded_from' = 'hive_metastore.sales.orders') AS SELECT * FROM sales.orders",
    )
    if not at_once:
        refusal(hoist)
        assert not warehouse.writes("DENY")
    hoist.ctl("cutover", "sales", *CARRY)
    assert hoist.table("sales.orders")["state"] == "adopted"
    assert writes(warehouse, ETL, "main.sales.orders")
