"""The places in a job's settings that name tables, and the clusters that it runs on."""

import json

import pytest

from harness.cutover import GO, SCHEDULE, SOURCE, TARGET, add_writer, seed_orders

NOTEBOOK = {"notebook_task": {"notebook_path": "/n"}}
FIT = {"data_security_mode": "SINGLE_USER", "spark_version": "13.3.x-scala2.12"}


def for_each(inputs="[]", **inner):
    task = {"task_key": "one", **NOTEBOOK, **inner}
    return {"tasks": [{"task_key": "all", "for_each_task": {"inputs": inputs, "task": task}}]}


def watching(*tables, status="UNPAUSED"):
    return {"table_update": {"table_names": list(tables)}, "pause_status": status}


def overriding(table, status="UNPAUSED"):
    overrides = {"job_parameters": {"table": table}}
    return {"schedule": SCHEDULE, "overrides": overrides, "pause_status": status}


def update(warehouse, job, **settings):
    warehouse.post("/api/2.2/jobs/update", json.dumps({"job_id": job, "new_settings": settings}))


def every_place(table):
    rows = f'[ {{"from": "{table}", "n": 1.50}},\n {{{{input}}}}, "SELECT \\"é\\" FROM {table}" ]'
    return [
        for_each(f'["{table}", "sales.other", "orders"]'),
        for_each(rows),
        {"parameters": [{"name": "tables", "default": f'["{table}"]'}]},
        {"trigger": watching("main.hr.people", table)},
        {"triggers": [watching(table, status="PAUSED"), overriding(table)]},
    ]


@pytest.fixture
def migrated(warehouse, hoist):
    seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")


@pytest.mark.parametrize("role", ["--writer-job", "--reader-job"])
def test_each_place_is_found_repointed_and_restored(warehouse, hoist, migrated, role):
    jobs = [warehouse.add_job("job", settings=each) for each in every_place(SOURCE)]
    before = warehouse.jobs()
    (row,) = hoist.json("refs", "sales.orders")["objects"]
    assert {use["id"] for use in row["detail"]["uses"]} >= set(map(str, jobs))

    hoist.ctl("cutover", "sales", *(word for job in jobs for word in (role, job)), *GO)
    for job, expected in zip(jobs, every_place(TARGET), strict=True):
        assert {key: warehouse.job(job)[key] for key in expected} == expected
    hoist.ctl("rollback", "sales", *GO)
    assert warehouse.jobs() == before


def test_a_rollback_follows_triggers_that_were_edited_since(warehouse, hoist, migrated):
    moved = warehouse.add_job("a", settings={"triggers": [watching(SOURCE), overriding(SOURCE)]})
    added = warehouse.add_job("b", settings={"triggers": [overriding("sales.orders")]})
    hoist.ctl("cutover", "sales", "--writer-job", moved, "--writer-job", added, *GO)
    update(warehouse, moved, triggers=[overriding(TARGET, "PAUSED"), watching("a.b.c", TARGET)])
    update(warehouse, added, triggers=[overriding(TARGET), overriding(TARGET)])
    hoist.ctl("rollback", "sales", *GO)
    triggers = [warehouse.job(job)["triggers"] for job in (moved, added)]
    assert triggers[0] == [overriding(SOURCE, "PAUSED"), watching("a.b.c", SOURCE)]
    assert triggers[1] == [overriding("sales.orders"), overriding(TARGET)]


def test_triggers_reordered_in_the_freeze_resume_as_they_were(warehouse, hoist, migrated):
    triggers = [watching(SOURCE, status="PAUSED"), overriding(SOURCE)]
    job = warehouse.add_job("a", settings={"triggers": triggers})
    with warehouse.hold("DENY") as lock:
        cutover = hoist.background("cutover", "sales", "--writer-job", job, *GO)
        lock.wait()
        update(warehouse, job, triggers=warehouse.job(job)["triggers"][::-1])
    assert cutover.communicate() and cutover.returncode == 0
    assert warehouse.job(job)["triggers"] == [overriding(TARGET), watching(TARGET, status="PAUSED")]


def test_a_cluster_that_could_not_use_the_target_is_refused(warehouse, hoist, migrated):
    def refused(settings):
        job = add_writer(warehouse, SOURCE, settings=settings)
        options = "--writer-job", job, "--accept", "JOB_NOT_GIVEN", "--dry-run"
        reply = hoist.ctl("cutover", "sales", *options, code=None)
        assert bool(reply.code) == ("JOB_CANNOT_REACH" in reply.text), reply.text
        return bool(reply.code)

    def shared(cluster):
        return {"job_clusters": [{"job_cluster_key": "c", "new_cluster": cluster}]}

    for version in ("13.3.x-photon-scala2.12", "14.0.x-scala2.12", "18.x-scala2.13", "auto:latest"):
        assert not refused(shared(FIT | {"spark_version": version})), version
    for version in ("9.1.x-scala2.12", "12.2.x-cpu-ml-scala2.12", "13.2.x-scala2.12"):
        assert refused(shared(FIT | {"spark_version": version})), version
    assert refused(shared({"spark_version": "15.4.x-scala2.12"}))

    assert not refused(for_each(new_cluster=FIT))
    assert refused(for_each(new_cluster=FIT | {"data_security_mode": "LEGACY_TABLE_ACL"}))
    assert not refused(for_each(existing_cluster_id=warehouse.cluster_id))
    warehouse.set_cluster(data_security_mode=None)
    assert refused(for_each(existing_cluster_id=warehouse.cluster_id))
