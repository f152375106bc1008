"""Hoist on workspaces that differ from the usual one, as the local warehouse's switches say."""

import pytest

from harness import stays, wait_until
from harness.access import reads
from harness.cutover import GO, SOURCE, TARGET, add_writer, hive_side, seed_orders
from harness.estate import COPY, outcome_of, rows_of, warnings_of


def test_grants_need_no_right_to_look_up_principals(warehouse, hoist):
    warehouse.switch(scim=False)
    seed_orders(warehouse)
    hoist.hoistd("--check")
    hoist.start().ctl("enqueue", "sales", "--wait")
    assert reads(warehouse, "ann@example.com", TARGET) and not warnings_of(hoist, "sales.orders")


def test_a_stopped_warehouse_that_is_slow_to_start_costs_no_attempt(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.switch(start_seconds=3600)
    warehouse.set_warehouse("STOPPED")
    hoist.start(migrate={"max_attempts": 1}).ctl("enqueue", "sales")
    wait_until(warehouse.ledger, "the first statement")
    stays(lambda: {each.state for each in warehouse.ledger()} == {"PENDING"}, "it waited")
    warehouse.set_warehouse("RUNNING")
    hoist.wait_for("sales.orders", state="done")


def test_a_missing_data_source_needs_a_cluster_as_a_serde_does(warehouse, hoist):
    warehouse.seed("sales.feed", format="hive", cluster_only=True)
    warehouse.switch(serde_error="DATA_SOURCE_NOT_FOUND")
    assert "cluster_id" in hoist.start().ctl("enqueue", "sales", "--wait", code=1).out
    assert outcome_of(hoist, "sales.feed") == ("failed", "SERDE_MISSING")
    hoist.restart(warehouse={"cluster_id": warehouse.cluster_id}).ctl("retry", "--wait")
    assert [each.source for each in warehouse.writes(COPY)] == ["cluster"]


@pytest.mark.parametrize("catalog", ["hive_metastore", "other"])
def test_the_default_catalog_does_not_matter(warehouse, hoist, catalog):
    """Commands on a cluster start in it, since they can name no other."""
    warehouse.seed("sales.orders", {"name": "sales.feed", "format": "hive", "cluster_only": True})
    warehouse.sql(
        "CREATE VIEW sales.v AS SELECT id FROM sales.orders",
        "CREATE CATALOG other",
        "CREATE SCHEMA other.sales",
        *(f"CREATE TABLE other.sales.{name} (decoy INT)" for name in ("orders", "feed")),
    )
    warehouse.switch(default_catalog=catalog)
    decoys = warehouse.tables("other.")
    hoist.start(warehouse={"cluster_id": warehouse.cluster_id}).ctl("enqueue", "sales", "--wait")
    for name in ("orders", "feed", "v"):
        assert warehouse.value(f"SELECT count(*) FROM main.sales.{name}") == "10"
    assert warehouse.tables("other.") == decoys


def test_a_view_is_made_where_none_may_read_hive(warehouse, hoist):
    warehouse.switch(uc_view_reads_hive=False)
    warehouse.seed("sales.orders", "archive.orders")
    warehouse.sql("CREATE VIEW sales.v AS SELECT o.id FROM sales.orders o, archive.orders a")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.v") == ("waiting", "VIEW_WAITING")
    hoist.ctl("enqueue", "archive", "--wait")
    hoist.wait_for("sales.v", state="done")
    assert [each.state for each in warehouse.writes("CREATE VIEW")] == ["SUCCEEDED"]


@pytest.mark.parametrize("substitutes", [True, False])
def test_a_variable_in_a_comment_or_property_stays_as_it_is(warehouse, hoist, substitutes):
    warehouse.seed("sales.orders", comment="costs ${x}", properties={"inbox": "/${env}/in"})
    warehouse.switch(substitute_variables=substitutes)
    hoist.start().ctl("enqueue", "sales", "--wait")
    target = warehouse.table(TARGET)
    assert (target["comment"], target["properties"]["inbox"]) == ("costs ${x}", "/${env}/in")
    assert not warnings_of(hoist, "sales.orders")


@pytest.mark.parametrize("metadata", ["auto", "like"])
def test_properties_that_databricks_adds_are_no_difference(warehouse, hoist, metadata):
    warehouse.seed("sales.orders", {"name": "sales.log", "format": "delta"}, properties={"a": "1"})
    warehouse.switch(adds_properties=True)
    hoist.start(migrate={"metadata": metadata}).ctl("enqueue", "sales", "--wait")
    assert {"a", "delta.enableDeletionVectors"} <= set(warehouse.table(TARGET)["properties"])
    mark = warehouse.mark()
    hoist.ctl("refresh", "sales", "--wait")
    hoist.ctl("verify", "sales", "--wait")
    assert not warehouse.writes(after=mark)
    assert not warnings_of(hoist, "sales.orders") and not warnings_of(hoist, "sales.log")


def test_a_full_schema_fails_only_the_table_that_does_not_fit(warehouse, hoist):
    warehouse.seed("sales.a", "sales.b", "sales.c")
    warehouse.switch(tables_per_schema=2)
    shown = hoist.start().ctl("enqueue", "sales", "--wait", code=1).out
    assert "QUOTA_EXCEEDED" in shown and "have the quota raised" in shown
    assert sorted(hoist.states().values()) == ["done", "done", "failed"]
    assert len(warehouse.tables("main.")) == 2
    warehouse.switch(tables_per_schema=3)
    hoist.ctl("retry", "--wait")


@pytest.mark.parametrize("switch", ["hive_rename_refused", "managed_rename_refused"])
def test_a_refused_rename_undoes_the_cutover(warehouse, hoist, switch):
    seed_orders(warehouse, format="delta")
    writer = ("--writer-job", add_writer(warehouse, "sales.orders"))
    warehouse.switch(**{switch: True})
    hoist.start(cutover={"rename_prefix": "old_"}).ctl("enqueue", "sales", "--wait")
    before = hive_side(warehouse)
    shown = hoist.ctl("cutover", "sales", *writer, *GO, code=1).text
    assert "is undone" in shown
    assert "rename is not supported" in shown or "RENAME TO is not allowed" in shown
    assert hive_side(warehouse) == before and hoist.table("sales.orders")["cutover"] is None
    hoist.restart(cutover={"rename_prefix": None}).ctl("cutover", "sales", *writer, *GO)


def test_an_undone_cutover_advises_no_retry_that_would_do_nothing(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    warehouse.switch(managed_rename_refused=True)
    hoist.start(cutover={"rename_prefix": "old_"}).ctl("enqueue", "sales", "--wait")
    shown = hoist.ctl("cutover", "sales", *GO, code=1).text
    assert "the same `cutover` command again" in shown and "hoistctl retry" not in shown
    warehouse.switch(managed_rename_refused=False)
    hoist.ctl("cutover", "sales", *GO)


def running_writer(warehouse, hoist, **job):
    """A migrated table, and a job whose run has written a row to its source and goes on."""
    seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")
    writer = add_writer(warehouse, "sales.orders", seconds=600, **job)
    if not job:
        warehouse.run_job(writer)
    wait_until(lambda: warehouse.table(SOURCE)["rows"] == 11, "the job's row")
    return writer


def test_a_continuous_job_that_a_pause_cancels_goes_on_with_the_target(warehouse, hoist):
    warehouse.switch(pause_cancels_continuous=True)
    writer = running_writer(warehouse, hoist, settings={"continuous": {}})
    hoist.ctl("cutover", "sales", "--writer-job", writer, "--stop-runs", *GO)
    wait_until(lambda: warehouse.table(TARGET)["rows"] == 12, "the next run's row")
    assert warehouse.table(SOURCE)["rows"] == 11
    assert warehouse.runs(writer)[0]["state"]["result_state"] == "CANCELED"


def test_no_table_is_locked_while_a_cancelled_run_is_still_ending(warehouse, hoist):
    warehouse.switch(run_cancel_seconds=1.5)
    writer = running_writer(warehouse, hoist)
    hoist.ctl("cutover", "sales", "--writer-job", writer, "--stop-runs", *GO)
    (run,) = warehouse.runs(writer)
    assert run["state"]["result_state"] == "CANCELED"
    assert run["end_time"] <= warehouse.writes("DENY")[0].start * 1000
    assert warehouse.table(TARGET)["rows"] == 11


@pytest.mark.spark
def test_a_copy_is_proven_without_ansi_mode(warehouse, hoist):
    db, target = warehouse.db, f"{warehouse.catalog}.{warehouse.db}.t"
    warehouse.sql(f"CREATE TABLE {db}.t USING parquet AS SELECT id, 'x' AS s FROM range(100)")
    warehouse.switch(ansi_mode=False)
    try:
        hoist.start().ctl("enqueue", db, "--wait")
        assert rows_of(warehouse, target) == rows_of(warehouse, f"{db}.t")
        warehouse.sql(f"UPDATE {target} SET s = 'y' WHERE id = 7")
        hoist.ctl("verify", db, "--wait", code=1)
    finally:
        warehouse.switch(ansi_mode=True)  # Spark's switches are shared.


@pytest.mark.parametrize("links", ["refused", "fails"])
def test_partitions_are_counted_where_external_links_are_off(warehouse, hoist, links):
    warehouse.switch(external_links=links, chunk_rows=2)
    warehouse.seed("sales.a", "sales.b", columns="id INT, day INT", partitioned_by=["day"])
    warehouse.answer("SHOW PARTITIONS", ["partition"], [[f"day={n}"] for n in range(50)])
    hoist.start(migrate={"max_attempts": 1}).ctl("enqueue", "sales", "--wait")
    for name in ("sales.a", "sales.b"):
        assert "of its 50 partitions" in str(hoist.table(name)["warnings"])
    assert not hoist.json("status")["trouble_code"]
