"""A small migration that uses nothing but SQL, so that it can run on a real workspace too."""

import pytest


@pytest.mark.portable
def test_tables_and_a_view_are_migrated_refreshed_and_reverted(warehouse, hoist):
    db, target = warehouse.db, warehouse.schema("target")
    warehouse.seed(f"{db}.flat", rows=3)
    warehouse.seed(f"{db}.log", rows=3, format="delta")
    warehouse.sql(f"CREATE VIEW {db}.v AS SELECT id FROM {db}.flat")
    hoist.set_mapping(f"{db},{target}")
    # These tables inherit the grants on hive_metastore. Carried over, some would land on the
    # catalog, where they outlive the test. So each is skipped, and the plan must agree.
    everyone = {row[0] for row in warehouse.sql("SHOW GRANTS ON CATALOG hive_metastore")}
    hoist.configure(principals=dict.fromkeys(everyone, "<Skip>"))
    hoist.start(migrate={"retry_delay": None, "settle_time": None})
    for each in hoist.json("plan", db, "--grants")["objects"]:
        assert not [grant for grant in each["grants"] if grant.get("level") == "catalog"]
    hoist.ctl("enqueue", db, "--wait")

    warehouse.sql(*(f"INSERT INTO {db}.{name} VALUES (9, 'late')" for name in ("flat", "log")))
    hoist.ctl("refresh", db, "--wait")
    hoist.ctl("verify", db, "--rows", "--wait")
    for name in ("flat", "log", "v"):
        assert warehouse.value(f"SELECT count(*) FROM {target}.{name}") == "4"

    hoist.ctl("revert", db, "--yes", "--wait")
    assert warehouse.sql(f"SHOW TABLES IN {target}") == []
