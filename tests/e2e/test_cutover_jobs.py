"""What a cutover asks of the jobs that it is given, and of those that it is not."""

from harness import wait_until
from harness.cutover import ETL, GO, add_writer, seed_orders


def test_each_refuses_a_job_that_names_none_of_the_requests_tables(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.items")
    writer, stranger = add_writer(warehouse, "sales.orders"), add_writer(warehouse, "other.table")
    hoist.start().ctl("enqueue", "sales", "--wait")
    text = hoist.ctl("cutover", "sales", "--each", "--writer-job", stranger, *GO, code=1).text
    assert "JOB_NOT_REPOINTED" in text and not warehouse.writes("DENY")

    hoist.ctl("cutover", "sales.orders", "--writer-job", writer, *GO)
    hoist.ctl("cutover", "sales", "--each", "--writer-job", writer, *GO)


def test_a_writer_must_be_able_to_read_too(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql(f"REVOKE SELECT ON TABLE sales.orders FROM `{ETL}`")
    writer = add_writer(warehouse, "sales.orders")
    warehouse.add_lineage("hive_metastore.sales.orders", writer)
    hoist.start().ctl("enqueue", "sales", "--wait")
    text = hoist.ctl("cutover", "sales", "--writer-job", writer, *GO, code=1).text
    assert "JOB_CANNOT_REACH" in text and "would not have SELECT" in text


def test_an_empty_page_is_not_the_end_of_the_runs(warehouse, hoist):
    seed_orders(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    first = warehouse.fault("error_before", "runs.list", status=200, body={"next_page_token": "p2"})
    second = warehouse.fault("hang", "runs.list", "page_token=p2")
    waiting = hoist.background("cutover", "sales", "--writer-job", writer, *GO)
    wait_until(lambda: second.hits or waiting.poll() is not None)
    assert first.hits and not warehouse.writes("DENY")
    hoist.ctl("rollback", "sales", "--yes")
    second.release()
    waiting.communicate()


def test_a_reorg_is_no_write(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    hoist.start().ctl("enqueue", "sales", "--wait")
    columns = ["version", "operation", "job"]
    warehouse.answer("DESCRIBE HISTORY", columns, [["0", "REORG", '{"jobId": "7"}']])
    assert "WRITER_NOT_GIVEN" not in hoist.ctl("cutover", "sales", "--dry-run").text
