"""Jobs 2.2."""

from __future__ import annotations

import copy

from ..engine import Json
from ..jobs import TRIGGERS, Job, Run
from .call import Call, invalid, page_token, route

PATH = "/api/2.2/jobs/"
PAGED = ("tasks", "job_clusters", "environments", "parameters")
MERGE_KEYS = {"tasks": "task_key", "job_clusters": "job_cluster_key"}


def find_job(call: Call) -> Job:
    job = call.workspace.jobs.jobs.get(call.number("job_id"))
    if not job:
        raise invalid(f"Job {call.fields['job_id']} does not exist.")
    return job


def find_run(call: Call) -> Run:
    run = call.workspace.jobs.runs.get(call.number("run_id"))
    if not run:
        raise invalid(f"Run {call.fields['run_id']} does not exist.")
    return run


def describe_job(job: Job, start: int, size: int) -> tuple[Json, bool]:
    """The job with one page of its lists, and whether there is more of them."""
    settings = {key: value for key, value in job.settings.items() if key not in PAGED}
    for key in PAGED:
        if page := job.settings.get(key, [])[start : start + size]:
            settings[key] = page
    more = any(len(job.settings.get(key, [])) > start + size for key in PAGED)
    return {"job_id": job.id, "creator_user_name": job.creator, "settings": settings}, more


@route("jobs.list", "GET", PATH + "list")
async def list_jobs(call: Call) -> Json:
    name = call.fields.get("name", "").lower()
    jobs = [
        job
        for job in reversed(call.workspace.jobs.jobs.values())
        if not name or job.settings.get("name", "").lower() == name
    ]
    page, body = call.page(jobs, call.number("limit", 20, most=100) or 20)
    expand = call.fields.get("expand_tasks") == "true"
    for job in page:
        described, more = describe_job(job, 0, call.workspace.switches.page_size if expand else 0)
        body.setdefault("jobs", []).append(described | {"has_more": expand and more})
    return body


@route("jobs.get", "GET", PATH + "get")
async def get_job(call: Call) -> Json:
    job, start, size = find_job(call), call.position() or 0, call.workspace.switches.page_size
    body, more = describe_job(job, start, size)
    if more:
        body["next_page_token"] = page_token(start + size)
    return body | {"run_as_user_name": job.run_as}


@route("jobs.create", "POST", PATH + "create")
async def create(call: Call) -> Json:
    check_triggers(call.fields)
    jobs = call.workspace.jobs
    return {"job_id": jobs.add(Job(next(jobs.ids), call.fields, call.principal)).id}


@route("jobs.delete", "POST", PATH + "delete")
async def delete(call: Call) -> Json:
    call.workspace.jobs.delete(find_job(call))
    return {}


def check_triggers(settings: Json) -> None:
    if "triggers" in settings and any(name in settings for name in TRIGGERS):
        raise invalid("triggers cannot be set together with schedule, trigger or continuous.")
    for name in ("quartz_cron_expression", "timezone_id"):
        if "schedule" in settings and name not in settings["schedule"]:
            raise invalid(f"Missing required field: new_settings.schedule.{name}")
    if "trigger" in settings and not settings["trigger"].keys() - {"pause_status"}:
        raise invalid("A trigger needs a configuration.")


def merged(settings: Json, new: Json, removed: list[str], keys: dict[str, str]) -> Json:
    settings = copy.deepcopy(settings)
    for path in removed:
        name, _, entry = path.partition("/")
        if entry and name in keys:
            settings[name] = [each for each in settings.get(name, []) if each[keys[name]] != entry]
        else:
            settings.pop(name, None)
    for name, value in new.items():
        if name in keys:
            if any(keys[name] not in each for each in value):
                raise invalid(f"Missing required field: new_settings.{name}.{keys[name]}")
            entries = {each[keys[name]]: each for each in [*settings.get(name, []), *value]}
            value = list(entries.values())
        settings[name] = value
    return settings


@route("jobs.update", "POST", PATH + "update")
async def update(call: Call) -> Json:
    job, new, switches = (
        find_job(call),
        call.fields.get("new_settings", {}),
        call.workspace.switches,
    )
    if job.settings.get("deployment", {}).get("kind") == "SYSTEM_MANAGED":
        raise invalid(f"Job {job.id} is managed by Databricks and is read-only.")
    check_triggers(new)
    keys = MERGE_KEYS | ({"parameters": "name"} if switches.merge_job_parameters else {})
    was_continuous = "continuous" in job.unpaused()
    job.settings = merged(job.settings, new, call.fields.get("fields_to_remove", []), keys)
    if switches.pause_cancels_continuous and was_continuous and "continuous" not in job.unpaused():
        call.workspace.jobs.cancel_all(job)
    return {}


@route("jobs.run_now", "POST", PATH + "run-now")
async def run_now(call: Call) -> Json:
    run = call.workspace.jobs.start(find_job(call), "ONE_TIME", call.fields.get("job_parameters"))
    return {"run_id": run.id, "number_in_job": run.id}


def describe_run(run: Run) -> Json:
    state = {"life_cycle_state": run.state, "state_message": run.message}
    if run.ended_at and run.result:
        state["result_state"] = run.result
    return {
        "run_id": run.id,
        "job_id": run.job.id,
        "run_name": run.job.settings.get("name", "Untitled"),
        "trigger": run.trigger,
        "state": state,
        "status": {"state": run.state},
        "start_time": int(run.started_at * 1000),
        "end_time": int((run.ended_at or 0) * 1000),
    }


@route("runs.list", "GET", PATH + "runs/list")
async def list_runs(call: Call) -> Json:
    job = find_job(call) if "job_id" in call.fields else None
    runs = [
        run
        for run in reversed(call.workspace.jobs.runs.values())
        if (job is None or run.job is job)
        and not (run.ended_at and call.fields.get("active_only") == "true")
    ]
    page, body = call.page(runs, call.number("limit", 20, most=25) or 25)
    return body | ({"runs": [describe_run(run) for run in page]} if page else {})


@route("runs.get", "GET", PATH + "runs/get")
async def get_run(call: Call) -> Json:
    return describe_run(find_run(call))


@route("runs.cancel", "POST", PATH + "runs/cancel")
async def cancel_run(call: Call) -> Json:
    call.workspace.jobs.cancel(find_run(call))
    return {}


@route("runs.cancel_all", "POST", PATH + "runs/cancel-all")
async def cancel_all(call: Call) -> Json:
    call.workspace.jobs.cancel_all(find_job(call))
    return {}
