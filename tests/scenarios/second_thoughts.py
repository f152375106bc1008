"""Waivers, dry runs, a refused rollback, and markers that the store does not expect."""

from chaos import Scenario
from harness.access import writes
from harness.cutover import ETL, GO, OWNER, TARGET, seed_orders

ANY_FREEZE = ("--accept", "FREEZE_TOO_LONG")


@Scenario()
def a_refresh_with_waivers(trial):
    warehouse = trial.warehouse
    seed_orders(warehouse)
    warehouse.sql(
        "CREATE VIEW sales.v AS SELECT * FROM sales.orders",
        f"ALTER VIEW sales.v OWNER TO `{OWNER}`",
    )
    trial.ctl("enqueue", "sales", "--wait")
    warehouse.sql("COMMENT ON TABLE sales.orders IS 'newer'")
    trial.ctl("refresh", "sales.orders", "--wait")
    warehouse.sql(
        f"INSERT INTO {TARGET} VALUES (0, 'stray')", "DENY SELECT ON TABLE sales.orders TO interns"
    )
    trial.ctl("refresh", "sales.orders", "--discard-target-writes", "--ignore-deny", "--wait")
    trial.expect(target_rows={"sales.orders": 10}, error_code={"sales.orders": None})


@Scenario()
def a_rollback_that_is_refused(trial):
    warehouse = trial.warehouse
    seed_orders(warehouse, format="json")
    trial.configure(cutover={"retention": "0"})
    trial.ctl("assess", "sales", "--wait")
    trial.ctl("cutover", "sales", "--hold", *ANY_FREEZE, *GO)
    trial.ctl("commit", "sales", "--dry-run")
    trial.ctl("commit", "sales", *GO)
    insert = f"INSERT INTO {TARGET} VALUES (0, 'new')"
    warehouse.meanwhile(r"REVOKE .*MODIFY.*`main`", insert, at="start", principal=ETL)
    trial.ctl("rollback", "sales", *GO, code=1)
    assert writes(warehouse, ETL, TARGET)
    accepted = ("--accept", "SOURCE_WRITTEN", "--accept", "UNPARSED_TEXT")
    trial.ctl("purge", "sales", *accepted, *GO)
    trial.expect(cutover={"sales.orders": "purged"})


@Scenario()
def a_cutover_undone_by_hand(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.orders", "sales.items")
    warehouse.sql("CREATE TABLE main.default.orders AS SELECT * FROM sales.orders")
    trial.configure(cutover={"rename_prefix": "old_"})
    trial.ctl("adopt", "sales.orders", "main.default.orders")
    trial.ctl("verify", "sales.orders", "--wait")
    trial.ctl("cutover", "sales.orders", *ANY_FREEZE, *GO)
    trial.ctl("rollback", "sales.orders", "--dry-run")
    warehouse.sql("ALTER TABLE sales.old_orders RENAME TO sales.orders")
    warehouse.sql("ALTER TABLE sales.orders UNSET TBLPROPERTIES ('hoist.cutover')")
    trial.ctl("reconcile", "sales.orders", *GO)
    trial.expect(cutover={"sales.orders": None})

    trial.ctl("enqueue", "sales.items", "--wait")
    warehouse.sql("COMMENT ON TABLE sales.items IS 'Deprecated: use main.sales.items.'")
    trial.ctl("verify", "sales.items", "--wait")
