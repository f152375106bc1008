import pytest
from databricks.sdk.errors import ResourceDoesNotExist
from databricks.sdk.service import jobs

from harness import stays, wait_until

INSERT = "INSERT INTO $table VALUES ($n)"


@pytest.fixture
def table(warehouse):
    warehouse.sql(f"CREATE TABLE {warehouse.db}.events (id INT) USING parquet")
    return f"hive_metastore.{warehouse.db}.events"


def active_runs(sdk, job_id):
    return list(sdk.jobs.list_runs(job_id=job_id, active_only=True))


def ended(sdk, run_id):
    wait_until(lambda: sdk.jobs.get_run(run_id).state.result_state)
    return sdk.jobs.get_run(run_id).state


@pytest.mark.both_engines
def test_a_run_writes_to_the_table_in_its_parameters(warehouse, sdk, http, table):
    job_id = warehouse.add_job("load", INSERT, parameters={"table": table})
    state = ended(sdk, sdk.jobs.run_now(job_id).run_id)
    assert state.result_state == jobs.RunResultState.SUCCESS
    assert warehouse.value(f"SELECT count(*) FROM {table}") == "1"
    warehouse.switch(hive_lineage=True)
    query = {"table_name": table, "include_entity_lineage": "true"}
    (upstream,) = http("/api/2.0/lineage-tracking/table-lineage", params=query).json()["upstreams"]
    assert upstream["jobInfos"][0]["job_id"] == job_id


def test_a_run_has_only_the_rights_of_its_principal(warehouse, sdk, table):
    job_id = warehouse.add_job("load", INSERT, parameters={"table": table}, run_as="a@example.com")
    assert sdk.jobs.get(job_id).run_as_user_name == "a@example.com"
    assert ended(sdk, sdk.jobs.run_now(job_id).run_id).result_state == jobs.RunResultState.FAILED


def test_pausing_takes_the_whole_schedule_and_stops_new_runs(warehouse, sdk, http):
    job_id = warehouse.add_job("tick", "SELECT 1", every=0.02)
    wait_until(lambda: len(warehouse.runs(job_id)) > 1)
    alone = {"job_id": job_id, "new_settings": {"schedule": {"pause_status": "PAUSED"}}}
    assert http("/api/2.2/jobs/update", alone).status_code == 400

    schedule = sdk.jobs.get(job_id).settings.schedule
    schedule.pause_status = jobs.PauseStatus.PAUSED
    sdk.jobs.update(job_id, new_settings=jobs.JobSettings(schedule=schedule))
    runs = len(warehouse.runs(job_id))
    stays(lambda: len(warehouse.runs(job_id)) == runs, seconds=0.2)


def test_a_continuous_job_starts_again_after_a_cancel(warehouse, sdk):
    job_id = warehouse.add_job("stream", "SELECT 1", settings={"continuous": {}}, rounds=None)
    (run,) = wait_until(lambda: active_runs(sdk, job_id))
    sdk.jobs.cancel_run(run.run_id)
    assert ended(sdk, run.run_id).result_state == jobs.RunResultState.CANCELED
    assert wait_until(lambda: active_runs(sdk, job_id))[0].run_id != run.run_id


def test_an_update_replaces_the_tasks_it_names_and_keeps_the_rest(warehouse, sdk):
    tasks = [{"task_key": f"t{n}", "description": "old", "max_retries": 1} for n in range(5)]
    job_id = warehouse.add_job("many", settings={"tasks": tasks})
    warehouse.switch(page_size=2)
    new = jobs.JobSettings(tasks=[jobs.Task("t3", description="new")])
    sdk.jobs.update(job_id, new_settings=new, fields_to_remove=["tasks/t0"])
    assert [task.as_dict() for task in sdk.jobs.get(job_id).settings.tasks] == [
        *tasks[1:3],
        {"task_key": "t3", "description": "new"},
        tasks[4],
    ]


def test_jobs_are_listed_in_pages_and_a_missing_one_is_refused(warehouse, sdk):
    ids = {warehouse.add_job(f"job{n}") for n in range(5)}
    assert {job.job_id for job in sdk.jobs.list(limit=2)} == ids
    with pytest.raises(ResourceDoesNotExist, match="does not exist"):
        sdk.jobs.get(1)


def test_a_job_is_created_and_deleted(sdk):
    job_id = sdk.jobs.create(name="made", tasks=[jobs.Task("main")]).job_id
    assert [(job.job_id, job.creator_user_name) for job in sdk.jobs.list()] == [(job_id, "admin")]
    assert [task.task_key for task in sdk.jobs.get(job_id).settings.tasks] == ["main"]
    sdk.jobs.delete(job_id)
    assert not list(sdk.jobs.list())
