"""An adopted table is a copy or not by where its target's files are, whatever its strategy."""

import pytest

from harness.cutover import GO, SOURCE
from harness.estate import add_row
from harness.mishaps import DENIED

TARGET = "main.default.orders"
COPY = f"CREATE TABLE {TARGET} {{}} AS SELECT * FROM {SOURCE}"


def cut_over(warehouse, hoist, target):
    warehouse.sql(target)
    hoist.start(cutover={"retention": "0"}).ctl("adopt", "sales.orders", TARGET)
    return hoist.ctl("cutover", "sales", *GO).out


@pytest.mark.parametrize("kind", ["", "USING parquet LOCATION 's3://new/orders'"])
def test_a_copy_of_an_external_table_strands_no_rows(warehouse, hoist, kind):
    warehouse.seed("sales.orders", location="s3://lake/orders")
    cut_over(warehouse, hoist, COPY.format(kind))
    assert hoist.table("sales.orders")["strategy"] == "sync"
    hoist.ctl("rollback", "sales", *GO)
    hoist.ctl("cutover", "sales", *GO)
    add_row(warehouse, TARGET)
    assert "TARGET_WRITTEN" in hoist.ctl("rollback", "sales", *GO, code=1).text


PIPELINE = {"properties": {"pipelines.pipelineId": "p"}}


@pytest.mark.parametrize(
    "spec", [{"location": "s3://lake/orders"}, PIPELINE], ids=["sync", "manual"]
)
def test_a_write_that_passes_the_copy_by_is_raised(warehouse, hoist, spec):
    warehouse.seed("sales.orders", **spec)
    cut_over(warehouse, hoist, COPY.format(""))
    add_row(warehouse, SOURCE)
    hoist.restart(cutover={"watch_interval": "1s"})
    hoist.wait_for("sales.orders", error_code="SOURCE_WRITTEN")
    hoist.restart(cutover={"watch_interval": "1d"})
    text = hoist.ctl("purge", "sales", "--accept", "NOT_VERIFIED", *GO, code=1).text
    assert "SOURCE_WRITTEN" in text


@pytest.mark.parametrize("managed", [True, False])
def test_a_target_over_the_same_files_is_no_copy(warehouse, hoist, managed):
    warehouse.sql("CREATE DATABASE sales LOCATION 's3://lake'")
    warehouse.seed(
        "sales.orders", format="delta", **{} if managed else {"location": "s3://lake/orders"}
    )
    cut_over(warehouse, hoist, f"CREATE TABLE {TARGET} USING delta LOCATION 's3://lake/orders'")
    assert not warehouse.writes("COMMENT ON")
    add_row(warehouse, TARGET)
    hoist.ctl("verify", "sales", "--wait")
    hoist.ctl("rollback", "sales", *GO)


def test_a_history_that_could_not_be_read_holds_the_rollback(warehouse, hoist):
    warehouse.seed("sales.orders")
    with warehouse.fail("DESCRIBE HISTORY `main`", DENIED):
        assert "will need --keep-target" in cut_over(warehouse, hoist, COPY.format(""))
    assert "TARGET_WRITTEN" in hoist.ctl("rollback", "sales", *GO, code=1).text
    hoist.ctl("rollback", "sales", "--keep-target", *GO)


def test_a_copy_that_was_never_verified_is_named_and_can_be_proved_later(warehouse, hoist):
    warehouse.seed("sales.orders")
    said = cut_over(warehouse, hoist, COPY.format(""))
    assert "sales.orders: adopted, and never compared with the source" in said
    assert "NOT_VERIFIED" in hoist.ctl("purge", "sales", *GO, code=1).text
    hoist.ctl("verify", "sales", "--wait")
    hoist.ctl("purge", "sales", *GO)


def test_a_row_that_the_copy_lacks_is_found_after_the_cutover(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql(COPY.format(""))
    cut_over(warehouse, hoist, f"INSERT INTO {SOURCE} VALUES (0, 'late')")
    assert "VERIFY_MISMATCH" in hoist.ctl("verify", "sales", "--wait", code=1).text
    hoist.ctl("purge", "sales", "--accept", "NOT_VERIFIED", *GO, code=1)
    add_row(warehouse, TARGET)
    hoist.ctl("verify", "sales", "--wait")
    hoist.ctl("purge", "sales", *GO)


def test_a_copy_in_use_stays_unverified_without_a_failure(warehouse, hoist):
    warehouse.seed("sales.orders")
    cut_over(warehouse, hoist, COPY.format(""))
    add_row(warehouse, TARGET)
    said = hoist.ctl("verify", "sales", "--wait").out
    assert "Note: sales.orders is not proved" in said and said.endswith("\n1 not proved.\n")
    assert hoist.json("verify", "sales", "--wait")["objects"][0]["detail"]["unproved"]
    assert hoist.table("sales.orders")["error_code"] is None
    assert "NOT_VERIFIED" in hoist.ctl("purge", "sales", *GO, code=1).text


@pytest.mark.parametrize("kind", ["parquet", "delta"])
def test_a_dry_run_says_that_a_copy_has_fallen_behind(warehouse, hoist, kind):
    warehouse.seed("sales.orders", format=kind)
    warehouse.sql(COPY.format(""))
    hoist.start().ctl("adopt", "sales.orders", TARGET)
    hoist.ctl("verify", "sales", "--wait")
    assert "has changed since" not in hoist.ctl("cutover", "sales", "--dry-run").out
    add_row(warehouse, SOURCE)
    assert "has changed since" in hoist.ctl("cutover", "sales", "--dry-run").out


def test_a_copy_that_the_cutover_itself_adopts_is_named_too(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.sql(
        "CREATE SCHEMA main.sales",
        f"CREATE TABLE main.sales.orders TBLPROPERTIES ('upgraded_from' = '{SOURCE}')"
        f" AS SELECT * FROM {SOURCE}",
    )
    hoist.start().ctl("assess", "sales")
    said = hoist.ctl("cutover", "sales", "--accept", "LOCKED_OUT", *GO).text
    assert said.count("sales.orders: adopted, and never compared with the source") == 1
