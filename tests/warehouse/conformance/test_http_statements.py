import time

import pytest
import requests
from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import BadRequest, NotFound, PermissionDenied
from databricks.sdk.service import sql
from databricks.sdk.service.sql import StatementState as State

from harness import wait_until

FIVE_ROWS = [[str(n)] for n in range(5)]


def state_of(sdk, statement_id):
    return sdk.statement_execution.get_statement(statement_id).status.state


def history(sdk, **filters):
    return sdk.query_history.list(filter_by=sql.QueryFilter(**filters)).res or []


@pytest.mark.both_engines
@pytest.mark.portable
def test_a_query_answers_with_typed_columns_and_text_cells(warehouse, execute):
    warehouse.seed(f"{warehouse.db}.t", rows=7)
    reply = execute("SELECT count(*) AS n FROM t", catalog="hive_metastore", schema=warehouse.db)
    assert reply.status.state == State.SUCCEEDED
    (column,) = reply.manifest.schema.columns
    assert (column.name, column.type_name) == ("n", sql.ColumnInfoTypeName.LONG)
    assert reply.result.data_array == [["7"]]


@pytest.mark.both_engines
@pytest.mark.portable
def test_a_failure_comes_with_http_200_and_its_sqlstate(warehouse, execute):
    status = execute(f"DESCRIBE TABLE hive_metastore.{warehouse.db}.nowhere").status
    assert (status.state, status.sql_state) == (State.FAILED, "42P01")
    assert status.error.message.startswith("[TABLE_OR_VIEW_NOT_FOUND]")


@pytest.mark.both_engines
def test_a_cancelled_write_has_no_effect(warehouse, sdk, execute):
    hold = warehouse.hold("CREATE")
    table = f"hive_metastore.{warehouse.db}.t"
    reply = execute(f"CREATE TABLE {table} (id INT) USING parquet", wait_timeout="0s")
    assert reply.status.state == State.PENDING
    hold.wait()
    assert state_of(sdk, reply.statement_id) == State.RUNNING
    sdk.statement_execution.cancel_execution(reply.statement_id)
    wait_until(lambda: state_of(sdk, reply.statement_id) == State.CANCELED)
    assert not warehouse.tables(table)
    assert [(each.writes, each.wrote) for each in warehouse.ledger()] == [(True, False)]


@pytest.mark.portable
def test_parameters_are_values_and_not_sql(execute):
    value = "it's :x \\"
    parameter = sql.StatementParameterListItem(name="x", value=value)
    assert execute("SELECT :x, ':x'", parameters=[parameter]).result.data_array == [[value, ":x"]]


def test_a_long_result_comes_in_chunks(warehouse, sdk, execute):
    warehouse.answer("numbers", ["n"], FIVE_ROWS)
    warehouse.switch(chunk_rows=2)
    reply = execute("SELECT 'numbers'")
    assert (reply.manifest.total_chunk_count, reply.manifest.total_row_count) == (3, 5)
    chunk, rows = reply.result, list(reply.result.data_array)
    while chunk.next_chunk_index:
        fetch = sdk.statement_execution.get_statement_result_chunk_n
        chunk = fetch(reply.statement_id, chunk.next_chunk_index)
        rows += chunk.data_array
    assert rows == FIVE_ROWS


def test_limits_cut_a_result_or_fail_it(warehouse, execute):
    warehouse.answer("numbers", ["n"], FIVE_ROWS)
    cut = execute("SELECT 'numbers'", row_limit=2)
    assert cut.manifest.truncated and cut.result.data_array == FIVE_ROWS[:2]
    warehouse.switch(inline_limit=10)
    assert "Inline byte limit" in execute("SELECT 'numbers'").status.error.message

    linked = execute("SELECT 'numbers'", disposition=sql.Disposition.EXTERNAL_LINKS)
    assert linked.manifest.total_row_count == 5
    link = linked.result.external_links[0].external_link
    assert requests.get(link).json() == FIVE_ROWS
    assert requests.get(link, headers={"Authorization": "Bearer x"}).status_code == 400


@pytest.mark.parametrize(
    "fields",
    [
        {"wait_timeout": "3s"},
        {"wait_timeout": "51s"},
        {"format": sql.Format.CSV},
        {"query_tags": [sql.QueryTag("has-dash", "1")]},
    ],
)
def test_bad_fields_are_refused(warehouse, execute, fields):
    with pytest.raises(BadRequest):
        execute("SELECT 1", **fields)
    assert not warehouse.ledger()


def test_results_last_an_hour_and_ids_twelve(warehouse, sdk, execute):
    statement_id = execute("SELECT 1").statement_id
    warehouse.advance(3601)
    assert state_of(sdk, statement_id) == State.CLOSED
    warehouse.advance(12 * 3600)
    with pytest.raises(NotFound):
        state_of(sdk, statement_id)


def test_a_statement_that_nobody_polls_is_cancelled(warehouse, sdk, execute):
    warehouse.hold()
    statement_id = execute("SELECT 1", wait_timeout="0s").statement_id
    warehouse.advance(16 * 60)
    wait_until(lambda: state_of(sdk, statement_id) == State.CANCELED)


def test_only_the_submitter_sees_a_statement(warehouse, execute):
    statement_id = execute("SELECT 1").statement_id
    other = WorkspaceClient(host=warehouse.url, token=warehouse.add_token("analyst@example.com"))
    with pytest.raises(PermissionDenied):
        state_of(other, statement_id)
    assert history(other) == []


def test_statements_past_the_slots_wait_their_turn(warehouse, sdk, execute):
    warehouse.switch(slots=1)
    with warehouse.hold(times=1) as hold:
        ids = [execute("SELECT 1", wait_timeout="0s").statement_id for _ in range(3)]
        hold.wait()
        assert [state_of(sdk, each) for each in ids] == [State.RUNNING] + [State.PENDING] * 2
        sdk.statement_execution.cancel_execution(ids[1])
    wait_until(lambda: state_of(sdk, ids[2]) == State.SUCCEEDED)
    assert state_of(sdk, ids[1]) == State.CANCELED
    assert warehouse.stats()["peak"] == 3


def test_a_query_starts_a_stopped_warehouse(warehouse, sdk, execute):
    warehouse.set_warehouse("STOPPED")
    assert sdk.warehouses.get("local").state == sql.State.STOPPED
    assert execute("SELECT 1").status.state == State.SUCCEEDED
    assert [each.state for each in sdk.warehouses.list()] == [sql.State.RUNNING]


def test_a_stopped_warehouse_can_be_started(warehouse, sdk):
    warehouse.set_warehouse("STOPPED")
    sdk.warehouses.start("local")
    wait_until(lambda: sdk.warehouses.get("local").state == sql.State.RUNNING)


def test_the_history_is_newest_first_in_pages(sdk, execute):
    ids = [execute("SELECT 1", query_tags=[sql.QueryTag("k", "v")]).statement_id for _ in range(3)]
    first = sdk.query_history.list(max_results=2)
    second = sdk.query_history.list(max_results=2, page_token=first.next_page_token)
    assert [row.query_id for row in first.res + second.res] == ids[::-1]
    assert first.has_next_page and not second.has_next_page
    (row,) = history(sdk, statement_ids=[ids[0]], warehouse_ids=["local"])
    assert (row.status, row.query_tags) == (sql.QueryStatus.FINISHED, [sql.QueryTag("k", "v")])
    assert not history(sdk, statuses=[sql.QueryStatus.RUNNING])
    assert not history(sdk, query_start_time_range=sql.TimeRange(start_time_ms=2**42))


def test_the_history_can_lag_lose_tags_and_redact(warehouse, sdk, execute):
    warehouse.switch(history_lag=3600, history_tags=False, history_text=False)
    execute("SELECT 1", query_tags=[sql.QueryTag("k", "v")])
    assert not history(sdk)
    warehouse.advance(3600)
    (row,) = history(sdk)
    assert row.query_text == "<REDACTED>" and not row.query_tags


def test_the_date_header_follows_the_clock(warehouse, http):
    warehouse.advance(days=800)
    year = int(http("/api/2.0/sql/warehouses").headers["Date"].split()[3])
    assert year >= time.gmtime().tm_year + 2
