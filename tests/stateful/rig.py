"""The real daemon and a memory warehouse, and what can happen to them: a change of settings, a
kill, lost time, a refusal or a late request."""

from __future__ import annotations

import asyncio
import json
import shutil
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import uvloop
from aiohttp import web
from aiohttp.typedefs import Handler

from harness import Hoist, Warehouse
from harness.cutover import SCHEDULE
from harness.preload import Clocks
from harness.warehouse import TOKEN
from localwh.engine import Engine, Json
from localwh.executor import Execution
from localwh.gateway import add_routes
from localwh.jobs import Job
from localwh.rules import Rule
from localwh.workspace import Workspace

from .estate import BASE
from .hook import Hook
from .proxy import Proxy

SETTINGS: dict[str, Json] = {
    "migrate": {
        "concurrency": 1,
        "max_attempts": 2,
        "retry_delay": "5ms",
        "settle_time": "100ms",
        "max_table_size": "450",  # four rows
    },
    "cutover": {"retention": "0"},
}
WRITER_JOB = 1
HOUR = 3600
LATE = 75  # seconds, which is over max_check_age
LONG_SETTLE_TIME = 20  # seconds, once the proxy is to delay a call
TICK = 8  # seconds that then pass, whenever Hoist is at work but silent for TICK_SILENCE
TICK_SILENCE = 0.06


@dataclass(frozen=True)
class Watchers:
    """The first three are called before Hoist has its answer."""

    statement: Callable[[Execution], None]
    call: Callable[[web.Request], None]
    hook: Callable[[str], None]
    late_job_change: Callable[[], None]


class Rig:
    def __init__(self, workshop: Path, engine: Engine, watchers: Watchers) -> None:
        self._watchers = watchers
        self._ticking: asyncio.Task[None] | None = None
        self.loop = uvloop.new_event_loop()
        self.workspace = Workspace(engine, TOKEN)
        self.workspace.executor.observers.append(watchers.statement)
        self.held_writes = Proxy(self.workspace, is_for_statements=True)
        self.delayed_calls = Proxy(self.workspace, is_for_statements=False)
        self.hook = Hook(watchers.hook)
        self.clocks = Clocks(workshop)
        self.hoist = Hoist(self.loop.run_until_complete(self._serve()), workshop / "run")
        self.hoist.start(self.clocks.env, **SETTINGS)

    async def _serve(self) -> Warehouse:
        await self.hook.listen()
        app = web.Application(middlewares=[self._around_call])
        add_routes(app, self.workspace)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(self._runner, listener).start()
        address = Warehouse(f"http://127.0.0.1:{listener.getsockname()[1]}")
        address.catalog = "main"
        return address

    def close(self) -> None:
        try:
            if self.hoist.running:
                self.hoist.kill()
            self.hoist.process = None
            self.hoist.close()
        finally:
            self.hook.close()
            if self._ticking:
                self._ticking.cancel()
            self.loop.run_until_complete(self.workspace.close())
            self.loop.run_until_complete(self._runner.cleanup())
            self.loop.close()
            shutil.rmtree(self.hoist.directory)

    @web.middleware
    async def _around_call(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        twins = set(self.workspace.late_twins)
        try:
            return await handler(request)
        finally:
            for proxy in (self.held_writes, self.delayed_calls):
                proxy.note(request.path, self.workspace.late_twins - twins)
            if "/sql/" not in request.path:  # Those calls only carry or follow a statement.
                self._watchers.call(request)

    # Acts

    def set(self, setting: str, value: str) -> None:
        self.hoist.configure(migrate={setting: value})
        assert self.hoist.request("reload")["ok"]

    def add_hook(self) -> None:
        self.hoist.configure(cutover={"hook": self.hook.write(self.hoist.directory)})
        assert self.hoist.request("reload")["ok"]

    def add_job(self) -> None:
        schedule = SCHEDULE | {"pause_status": "UNPAUSED"}
        settings = {"name": "load", "run_as": {"user_name": "etl"}, "schedule": schedule}
        parameters = [{"name": "table", "default": BASE}]
        job = Job(WRITER_JOB, settings | {"parameters": parameters})
        self.loop.call_soon(self.workspace.jobs.add, job)

    def wait(self) -> None:
        """During a command, this makes the answer late."""
        self.workspace.clock.advance(LATE)

    def stall(self) -> None:
        """The same, but the daemon's own clocks run on too, so that its calls may time out."""
        self.wait()
        self.clocks.advance(LATE)

    def hour(self) -> None:
        """It passes on every clock. The request wakes the daemon."""
        self.workspace.clock.advance(HOUR)
        self.clocks.advance(HOUR)
        self.hoist.request("resume")

    def fail(self, which: str) -> None:
        """The warehouse refuses Hoist's next `write`, or `any` next statement. Or the next `hook`
        fails."""
        if which == "hook":
            self.hook.fails_next = True
            return
        writes = True if which == "write" else None
        refusal = Rule(
            kind="fail", writes=writes, message="[PERMISSION_DENIED] No.", sqlstate="42501"
        )
        self.workspace.executor.rules.add(refusal)

    def lose_history(self) -> None:
        self.workspace.switches.history = False
        self.kill()

    def hold(self) -> None:
        """A proxy keeps Hoist's next write of rows to a target, and drops the connection."""
        self.held_writes.keep_next("rows")

    def delay(self, which: str) -> None:
        """The same for its next `grant` or change to a `job`, but for less than settle_time."""
        self.delayed_calls.keep_next(which)
        if not self._ticking:
            self.set("settle_time", f"{LONG_SETTLE_TIME}s")
            self._ticking = self.loop.create_task(self._pass_time())

    async def _pass_time(self) -> None:
        """Spares the wait for settle_time. A call is passed on if Hoist outwaits one tick."""
        calls, ticks = -1, 0
        while self.hoist.running:
            await asyncio.sleep(TICK_SILENCE)
            if calls != self.workspace.calls.total() or not self._has_task():
                calls, ticks = self.workspace.calls.total(), 0
                continue
            if ticks:
                await self._deliver_calls()
            ticks += 1
            self.workspace.clock.advance(TICK)
            self.clocks.advance(TICK)
            self._has_task()  # The request wakes the daemon.

    def _has_task(self) -> bool:
        return bool(self.hoist.request("status")["result"]["running"])

    def deliver(self) -> None:
        """The proxy passes on what it has kept. Only between commands."""
        self.loop.run_until_complete(self.held_writes.deliver())
        self.loop.run_until_complete(self._deliver_calls())

    async def _deliver_calls(self) -> None:
        jobs = self.workspace.jobs.jobs.values()
        before = [json.dumps(job.settings) for job in jobs]
        await self.delayed_calls.deliver()
        if before != [json.dumps(job.settings) for job in jobs]:
            self._watchers.late_job_change()

    def jump(self, seconds: str) -> None:
        self.clocks.jump(int(seconds))

    def kill(self) -> None:
        self.hoist.kill()
        self.hoist.start(self.clocks.env)
