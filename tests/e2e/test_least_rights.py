"""From the first copy to the purge, with no more rights than the README asks for."""

import pytest

from harness.access import grants_on, reads, writes
from harness.cutover import ANN, ETL, GO, OWNER, hive_side, seed_orders
from harness.estate import warnings_of

HOIST, STEWARD = "hoist@example.com", "steward@example.com"
TEAM = "data-team"
TABLES = ("orders", "events", "logs")


@pytest.fixture(params=["granted", "owned"])
def catalog(request, warehouse, hoist):
    """Hoist signs in as a workspace admin that has made nothing."""
    warehouse.set_principal(HOIST, admin=True, groups=[TEAM])
    hoist.token_file.write_text(warehouse.add_token(HOIST))
    if request.param == "granted":
        warehouse.sql(
            f"ALTER CATALOG main OWNER TO `{STEWARD}`",
            f"GRANT ALL PRIVILEGES, MANAGE ON CATALOG main TO `{HOIST}`",
        )
    else:
        warehouse.sql(
            f"ALTER CATALOG main OWNER TO `{HOIST}`",
            f"ALTER SCHEMA main.default OWNER TO `{HOIST}`",
        )


def seed_sales(warehouse, owner=OWNER):
    """A table to copy, one to clone, one to sync, and a view."""
    seed_orders(warehouse, owner=owner)
    warehouse.seed("sales.events", format="delta", owner=owner)
    warehouse.seed("sales.logs", location="s3://lake/logs", owner=owner)
    warehouse.sql(
        f"GRANT USAGE ON DATABASE sales TO `{owner}`",
        "CREATE VIEW sales.recent AS SELECT * FROM sales.orders",
        f"ALTER VIEW sales.recent OWNER TO `{owner}`",
    )


def readable(warehouse, schema):
    return [name for name in (*TABLES, "recent") if reads(warehouse, ANN, f"{schema}.{name}")]


def test_a_database_is_migrated_cut_over_rolled_back_and_purged(warehouse, hoist, catalog):
    seed_sales(warehouse, owner=TEAM)
    hoist.hoistd("--check")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    assert readable(warehouse, "main.sales") == [*TABLES, "recent"]
    assert not writes(warehouse, ETL, "main.sales.orders")
    before, granted = hive_side(warehouse), grants_on(warehouse, "main.sales.orders")

    hoist.ctl("cutover", "sales", *GO)
    assert {table["owner"] for table in warehouse.tables("main.sales.").values()} == {TEAM}
    assert writes(warehouse, ETL, "main.sales.orders")

    hoist.ctl("rollback", "sales", *GO)
    assert hive_side(warehouse) == before
    assert grants_on(warehouse, "main.sales.orders") == granted

    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("purge", "sales", *GO)
    assert not warehouse.tables("hive_metastore.sales.")
    assert readable(warehouse, "main.sales") == [*TABLES, "recent"]
    assert not [each.text for each in warehouse.ledger() if "42501" in (each.error or "")]


def test_a_view_that_only_a_metastore_admin_could_hand_over_stays_readable(
    warehouse, hoist, catalog
):
    seed_sales(warehouse)
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("rollback", "sales", *GO)
    hoist.ctl("cutover", "sales", *GO)
    assert {warehouse.table(f"main.sales.{name}")["owner"] for name in TABLES} == {OWNER}
    assert warehouse.table("main.sales.recent")["owner"] == HOIST
    assert "NO_OWNER" in warnings_of(hoist, "sales.recent")

    hoist.ctl("purge", "sales", "--accept", "NO_OWNER", *GO)
    assert not warehouse.tables("hive_metastore.sales.")
    assert readable(warehouse, "main.sales") == [*TABLES, "recent"]


def test_a_view_keeps_its_readers_though_its_owner_may_not_read_its_table(
    warehouse, hoist, catalog
):
    """Hive asked only the reader for SELECT on another owner's table."""
    seed_orders(warehouse)
    warehouse.sql(
        f"GRANT USAGE ON DATABASE sales TO `{TEAM}`",
        f"GRANT SELECT ON TABLE sales.orders TO `{ANN}`",
        "CREATE VIEW sales.recent AS SELECT * FROM sales.orders",
        f"ALTER VIEW sales.recent OWNER TO `{TEAM}`",
    )
    hoist.start().ctl("enqueue", "sales", "--wait")
    assert reads(warehouse, ANN, "sales.recent") and reads(warehouse, ANN, "main.sales.recent")
    hoist.ctl("cutover", "sales", *GO)
    assert reads(warehouse, ANN, "main.sales.recent")
