"""Delta tables whose deleted rows are still in their files, as Databricks makes them by default."""

import pytest

from harness.estate import folder, ids_of, outcome_of, rows_of

pytestmark = pytest.mark.spark


def files_of(warehouse, table, pattern):
    location = folder(warehouse, warehouse.table(table)["location"])
    return {path.relative_to(location) for path in location.rglob(pattern)}


def test_a_clone_its_refresh_and_the_checksum_follow_deletion_vectors(warehouse, hoist):
    name = f"{warehouse.db}.orders"
    source, target = f"hive_metastore.{name}", f"{warehouse.catalog}.{name}"
    warehouse.sql(
        f"CREATE TABLE {source} USING delta PARTITIONED BY (day)"
        " TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')"
        " AS SELECT id, 'new' AS state, id % 2 AS day FROM range(0, 8, 1, 1)",
        f"DELETE FROM {source} WHERE id = 2",
    )
    data = files_of(warehouse, source, "part-*.parquet")
    assert len(data) == 2 and len(files_of(warehouse, source, "deletion_vector_*.bin")) == 1

    hoist.start().ctl("enqueue", name, "--wait")
    assert ids_of(warehouse, target) == [0, 1, 3, 4, 5, 6, 7]
    assert hoist.table(name)["target_rows"] == 7

    # One file's vector grows, and the other gets its first. No data file comes or goes.
    warehouse.sql(f"DELETE FROM {source} WHERE id IN (4, 5)")
    assert files_of(warehouse, source, "part-*.parquet") == data
    hoist.ctl("refresh", name, "--wait")
    assert ids_of(warehouse, target) == [0, 1, 3, 6, 7]

    # As many rows as before, so only the checksum can tell.
    warehouse.sql(f"UPDATE {source} SET state = 'paid' WHERE id = 6")
    hoist.ctl("refresh", name, "--wait")
    assert rows_of(warehouse, target) == rows_of(warehouse, source)
    assert warehouse.value(f"SELECT state FROM {target} WHERE id = 6") == "paid"

    warehouse.sql(f"UPDATE {target} SET state = 'lost' WHERE id = 7")
    hoist.ctl("verify", name, "--wait", code=1)
    assert outcome_of(hoist, name) == ("failed", "VERIFY_MISMATCH")
    assert hoist.table(name)["error"].endswith("differ in: state")


def test_a_copy_that_gets_deletion_vectors_unasked_is_still_checked(warehouse, hoist):
    name = f"{warehouse.db}.clicks"
    target = f"{warehouse.catalog}.{name}"
    warehouse.sql(f"CREATE TABLE {name} USING parquet AS SELECT id FROM range(0, 4, 1, 1)")
    warehouse.switch(adds_properties=True)
    try:
        hoist.start().ctl("enqueue", name, "--wait")
        warehouse.sql(f"INSERT INTO {name} VALUES (4)")
        hoist.ctl("refresh", name, "--wait")
    finally:
        warehouse.switch(adds_properties=False)
    assert ids_of(warehouse, target) == [0, 1, 2, 3, 4]

    warehouse.sql(f"DELETE FROM {target} WHERE id = 1")
    assert files_of(warehouse, target, "deletion_vector_*.bin")
    hoist.ctl("verify", name, "--wait", code=1)
    assert "the target has 4" in hoist.table(name)["error"]
