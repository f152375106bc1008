import pytest
from databricks.sdk import WorkspaceClient
from databricks.sdk.errors import DatabricksError
from databricks.sdk.service import compute

from harness import wait_until

SQL = compute.Language.SQL


def new_context(sdk):
    return sdk.command_execution.create(cluster_id="local-cluster", language=SQL).result().id


def run(sdk, context, command):
    commands = sdk.command_execution
    sent = commands.execute(
        cluster_id="local-cluster", context_id=context, language=SQL, command=command
    )

    def results():
        return commands.command_status("local-cluster", context, sent.response.id).results

    return wait_until(results)


@pytest.mark.both_engines
def test_a_context_keeps_its_current_database(warehouse, sdk):
    warehouse.seed(f"{warehouse.db}.t", rows=3)
    context = new_context(sdk)
    run(sdk, context, f"USE hive_metastore.{warehouse.db}")
    results = run(sdk, context, "SELECT count(*) FROM t")
    assert (results.result_type, results.data) == (compute.ResultType.TABLE, [[3]])


def test_a_finished_command_may_have_failed(sdk):
    results = run(sdk, new_context(sdk), "DESCRIBE TABLE hive_metastore.default.nowhere")
    assert results.result_type == compute.ResultType.ERROR
    assert "TABLE_OR_VIEW_NOT_FOUND" in results.summary


def test_a_restart_loses_the_contexts(warehouse, sdk):
    context = new_context(sdk)
    warehouse.set_cluster("TERMINATED")
    sdk.clusters.start("local-cluster")
    with pytest.raises(DatabricksError, match="unexpected state"):
        sdk.clusters.start("local-cluster")
    wait_until(lambda: sdk.clusters.get("local-cluster").state == compute.State.RUNNING)
    with pytest.raises(DatabricksError, match="ContextNotFound"):
        run(sdk, context, "SELECT 1")


def test_the_access_mode_decides_whether_legacy_grants_are_checked(warehouse):
    warehouse.seed("sales.t", rows=3)
    ann = WorkspaceClient(host=warehouse.url, token=warehouse.add_token("ann"))
    count = "SELECT count(*) FROM hive_metastore.sales.t"
    assert ann.clusters.get("local-cluster").data_security_mode.value == "SINGLE_USER"
    assert run(ann, new_context(ann), count).data == [[3]]
    warehouse.set_cluster(data_security_mode="USER_ISOLATION")
    assert "INSUFFICIENT_PERMISSIONS" in run(ann, new_context(ann), count).summary
