"""Jobs whose runs really execute SQL, with their parameters, as their run-as principal."""

from __future__ import annotations

import asyncio
import copy
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import Template

from .engine import ADMIN, UNSAVED, Json, Session
from .executor import Execution, Executor

TICK_SECONDS = 0.02
TRIGGERS = ("schedule", "trigger", "continuous")
WRITTEN_TABLE = re.compile(
    r"(?:INSERT\s+(?:INTO|OVERWRITE)(?:\s+TABLE)?|MERGE\s+INTO|UPDATE|DELETE\s+FROM)\s+([\w.`]+)",
    re.I,
)


class Placeholders(Template):
    idpattern = r"\w+"  # so that a positional parameter is $1


@dataclass
class Job:
    """`sql` stands for the job's code. $name in it is a parameter, and $n counts its rounds."""

    id: int
    settings: Json
    creator: str = ADMIN
    sql: Sequence[str] = ()
    every: float | None = None  # seconds between the runs of its schedule or trigger
    rounds: int | None = 1  # how often a run goes through `sql`; None is until it is cancelled
    seconds: float = 0.02  # between rounds, and before a run ends
    rounds_begun: int = 0
    timer: asyncio.Task[None] | None = field(default=None, metadata=UNSAVED)

    @property
    def run_as(self) -> str:
        return str(next(iter(self.settings.get("run_as", {}).values()), self.creator))

    def unpaused(self) -> list[str]:
        triggers = [(name, self.settings[name]) for name in TRIGGERS if name in self.settings]
        for each in self.settings.get("triggers", []):
            triggers.append(("continuous" if "continuous" in each else "trigger", each))
        return [name for name, each in triggers if each.get("pause_status") != "PAUSED"]

    def parameters(self) -> dict[str, str]:
        values: dict[str, str] = {}
        for task in self.settings.get("tasks", []):
            for body in (body for key, body in task.items() if key.endswith("_task")):
                for key in ("base_parameters", "named_parameters", "parameters"):
                    given = body.get(key, {})
                    if isinstance(given, list):
                        given = {str(place): value for place, value in enumerate(given, 1)}
                    values |= given
        return values | {p["name"]: p["default"] for p in self.settings.get("parameters", [])}


@dataclass
class Run:
    id: int
    job: Job
    trigger: str
    principal: str
    parameters: dict[str, str]
    started_at: float
    ended_at: float | None = None
    state: str = "RUNNING"
    result: str | None = None
    message: str = ""
    task: asyncio.Task[None] | None = field(default=None, metadata=UNSAVED)
    cancelled: asyncio.Event = field(default_factory=asyncio.Event, metadata=UNSAVED)


@dataclass(frozen=True)
class Use:
    """One entity's read or write of a table, for lineage."""

    table: str
    writes: bool
    entity: str  # job, notebook, pipeline or query
    entity_id: int | str


def full_name(table: str) -> str:
    name = table.replace("`", "").lower()
    return name if name.count(".") == 2 else f"hive_metastore.{name}"


class Jobs:
    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.clock = executor.engine.clock
        self.jobs: dict[int, Job] = {}
        self.runs: dict[int, Run] = {}
        self.lineage: dict[Use, float] = {}  # and when it was last seen
        # Odd and past 2^53, so that a client that reads ids as doubles gets them wrong.
        self.ids = itertools.count(9_007_199_254_740_993, 2)

    def add(self, job: Job) -> Job:
        job.settings = copy.deepcopy(job.settings)
        self.jobs[job.id] = job
        job.timer = asyncio.create_task(self._keep_schedule(job))
        return job

    def take_over(self, jobs: Sequence[Job], runs: Sequence[Run]) -> None:
        """Of a saved workspace. A run that had not ended begins its rounds again."""
        for job in jobs:
            self.add(job)
        for run in runs:
            run.job = self.jobs.get(run.job.id, run.job)
            self.runs[run.id] = run
            if not run.ended_at:
                run.task = asyncio.create_task(self._run(run))
            if run.state == "TERMINATING":
                self.cancel(run)
        if used := [*self.jobs, *self.runs]:
            self.ids = itertools.count(max(used) + 2, 2)

    def delete(self, job: Job) -> None:
        del self.jobs[job.id]
        if job.timer:
            job.timer.cancel()
        self.cancel_all(job)

    def active_runs(self, job: Job) -> list[Run]:
        return [run for run in self.runs.values() if run.job is job and not run.ended_at]

    def start(self, job: Job, trigger: str, overrides: Json | None = None) -> Run:
        parameters = job.parameters() | (overrides or {})
        run = Run(next(self.ids), job, trigger, job.run_as, parameters, self.clock.now())
        self.runs[run.id] = run
        run.task = asyncio.create_task(self._run(run))
        return run

    def cancel(self, run: Run) -> None:
        if not run.ended_at:
            run.state = "TERMINATING"
            delay = self.executor.switches.run_cancel_seconds
            asyncio.get_running_loop().call_later(delay, run.cancelled.set)

    def cancel_all(self, job: Job) -> None:
        for run in self.active_runs(job):
            self.cancel(run)

    def close(self) -> None:
        for task in [job.timer for job in self.jobs.values()] + [
            run.task for run in self.runs.values()
        ]:
            if task:
                task.cancel()

    async def _keep_schedule(self, job: Job) -> None:
        while True:
            await asyncio.sleep(job.every or TICK_SECONDS)
            unpaused = job.unpaused()
            if not unpaused or not (job.every or "continuous" in unpaused):
                continue
            if len(self.active_runs(job)) < job.settings.get("max_concurrent_runs", 1):
                self.start(job, "CONTINUOUS" if "continuous" in unpaused else "PERIODIC")

    async def _run(self, run: Run) -> None:
        rounds = itertools.count() if run.job.rounds is None else range(run.job.rounds)
        for _ in rounds:
            run.result = await self._round(run)
            if run.result != "SUCCESS":
                break
        run.state = "TERMINATED"
        run.ended_at = self.clock.now()

    async def _round(self, run: Run) -> str:
        job = run.job
        job.rounds_begun += 1
        values = {"n": str(job.rounds_begun), "run_id": str(run.id)} | run.parameters
        named = {"jobId": str(job.id), "jobName": job.settings.get("name"), "jobRunId": str(run.id)}
        for template in job.sql:
            sql = Placeholders(template).safe_substitute(values)
            session = Session(run.principal, "hive_metastore", job=named)
            execution = self.executor.submit(Execution(sql, sql, session, "job", job_id=job.id))
            await self.executor.wait(execution)
            if execution.state != "SUCCEEDED":
                run.message = execution.error.message if execution.error else ""
                return "FAILED"
            self._note_lineage(job, execution)
        try:
            await asyncio.wait_for(run.cancelled.wait(), job.seconds)
        except TimeoutError:
            return "SUCCESS"
        return "CANCELED"

    def _note_lineage(self, job: Job, execution: Execution) -> None:
        for table in execution.scanned:
            self.lineage[Use(full_name(table), False, "job", job.id)] = self.clock.now()
        if written := WRITTEN_TABLE.match(execution.sql):
            self.lineage[Use(full_name(written[1]), True, "job", job.id)] = self.clock.now()
