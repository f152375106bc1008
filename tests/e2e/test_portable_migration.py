"""A small migration that uses nothing but SQL, so that it can run on a real workspace too."""

import pytest


@pytest.mark.portable
def test_tables_and_a_view_are_migrated_refreshed_and_reverted(warehouse, hoist):
    db, target = warehouse.db, warehouse.schema("target")
    warehouse.seed(f"{db}.flat", rows=3)
    warehouse.seed(f"{db}.log", rows=3, format="delta")
    warehouse.sql(f"CREATE VIEW {db}.v AS SELECT id FROM {db}.flat")
    hoist.set_mapping(f"{db},{target}")
    hoist.start(migrate={"retry_delay": None, "settle_time": None}).ctl("enqueue", db, "--wait")

    warehouse.sql(*(f"INSERT INTO {db}.{name} VALUES (9, 'late')" for name in ("flat", "log")))
    hoist.ctl("refresh", db, "--wait")
    hoist.ctl("verify", db, "--rows", "--wait")
    for name in ("flat", "log", "v"):
        assert warehouse.value(f"SELECT count(*) FROM {target}.{name}") == "4"

    hoist.ctl("revert", db, "--yes", "--wait")
    assert warehouse.sql(f"SHOW TABLES IN {target}") == []
