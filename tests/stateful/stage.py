"""Plays steps on the rig, and tells the oracle what happens.

The warehouse runs in this thread and Hoist has one slot. So an act lands exactly between two
statements or calls, and a script plays the same way each time.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from aiohttp import web

from harness.hoist import BUILD, check_sanitizers
from localwh.engine import Json, make_engine
from localwh.executor import Execution

from .cues import Cues
from .estate import DATABASE, HIVE, OBJECTS, Estate, target_of
from .gaps import Gaps
from .oracle import Act, Command, Oracle, Violation
from .rig import Rig, Watchers
from .script import Step
from .statements import statement_of
from .world import ACTS

T = TypeVar("T")

SILENCE = 0.15  # Seconds without a request, after which work that nobody waits for has ended.
PATIENCE = 60  # Seconds without a request, after which a command has hung.
MOST_STATEMENTS = 3000  # of one command
AT_WORK = ("queued", "running")
ASKS = ("cutover", "commit", "rollback", "revert", "purge", "reconcile")
QUEUES = (*ASKS, "enqueue", "retry", "refresh", "verify", "cancel", "jobs", "waves")

# After OUTCOME_UNKNOWN, an admin gives these only once the statement can no longer run.
VOUCH = ("refresh", "retry")
OWN_ACTS = ("save", "restore", "also")  # The others are the world's, or the rig's.


@dataclass(frozen=True)
class SavedStore:
    folder: Path
    waiving: list[Command]


class Stage:
    """One run, in a folder of its own inside `workshop`."""

    def __init__(self, workshop: Path, gaps: Gaps, verbose: bool = False) -> None:
        self.gaps, self.verbose = gaps, verbose
        self.estate = Estate(make_engine("memory", workshop))
        self.oracle = Oracle(self.estate.look())
        watchers = Watchers(
            statement=partial(self._guarded, self._observe),
            call=partial(self._guarded, self._observe_call),
            hook=partial(self._guarded, self._observe_hook),
            late_job_change=self.oracle.job_changed,
        )
        self.rig = Rig(workshop, self.estate.engine, watchers)
        self.hoist, self.loop, self.workspace = self.rig.hoist, self.rig.loop, self.rig.workspace

        self.idle_commands = 0  # since Hoist last wrote
        self.is_following = False  # `refresh --every` has been given
        self.saved: SavedStore | None = None
        self.refusals: dict[str, str] = {}  # the latest code of each source
        self.reached: Counter[str] = Counter()  # commands that did what they were for
        self._client: subprocess.Popen[str] | None = None
        self._verb = ""
        self._cues = Cues()
        self._requests: list[Json] = []  # that were made during another
        self._has_other_work = False
        self._lapse_is_due = False
        self._fault: Exception | None = None

    def close(self) -> None:
        self.rig.close()

    def play(self, step: Step) -> list[Violation]:
        """Returns what this step has newly broken."""
        self._say(step.text)
        known = len(self.oracle.violations)
        if step.is_command:
            self.loop.run_until_complete(self._command(step))
        else:
            self._act(step.text, is_interruption=False)
            if self._has_other_work and self.loop.run_until_complete(self._settle()):
                self.oracle.fell_idle()
        if self._fault:
            raise self._fault
        assert self.estate.look() == self.oracle.history.state, "the oracle has missed a write"
        return self.oracle.violations[known:]

    def tables(self) -> dict[str, Json]:
        """What Hoist says of each source."""
        rows = self.hoist.request("tables", all=True)["result"]["tables"]
        functions = self.hoist.request("functions", all=True)["result"]["functions"]
        rows += [{"cutover": None} | each for each in functions]
        return {f"{DATABASE}.{row['name']}": row for row in rows}

    def _say(self, text: str) -> None:
        if self.verbose:
            print(text)

    # Commands

    async def _command(self, step: Step) -> None:
        command = Command(step.text.split()[1:])
        verb = self._verb = command.words[0]
        if command.verb in VOUCH:
            self.rig.held_writes.discard()
        self.gaps.forget_looks()
        self.idle_commands += 1
        flags = ["--yes"] * (verb in ASKS) + ["--wait"] * (verb in QUEUES)
        self._cues.begin(step.interruptions)
        self.oracle.said_waiting(
            {s for s, row in self.tables().items() if row["state"] == "waiting"}
        )
        self.oracle.began(command)
        if command.has("--every"):
            self._expect_timed_refreshes()
            self.is_following = True
        client = self._client = self.hoist.background("--json", *command.words, *flags)
        command.output = await self._output_of(client)
        self._client = None
        self._cues.end()
        check_sanitizers(command.output)
        if not self.hoist.running:
            self._give_up("the daemon died", self.hoist.log[-2000:])
            return

        self._read_report(command)
        if command.verb and any(row.get("outcome") == "ok" for row in command.rows.values()):
            self.reached[verb] += 1
        self._has_other_work |= client.returncode not in (0, 1, 2) or "STALLED" in command.output
        # A view that was waiting goes on by itself once its table is there.
        self._has_other_work |= any(row["state"] in AT_WORK for row in self.tables().values())
        self._has_other_work |= verb in ("cutover", "commit") and "PROOF_PENDING" in command.output
        is_idle = not self._has_other_work or await self._settle()
        errors = self.hoist.request("errors", all=True)["result"]["errors"]
        self.oracle.ended(command, {f"{DATABASE}.{each['name']}" for each in errors}, is_idle)

    async def _output_of(self, client: subprocess.Popen[str]) -> str:
        has_exited, handle = asyncio.Event(), os.pidfd_open(client.pid)
        self.loop.add_reader(handle, has_exited.set)
        while not has_exited.is_set():
            calls = self.workspace.calls.total()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(has_exited.wait(), PATIENCE)
            if not has_exited.is_set() and calls == self.workspace.calls.total():
                self._give_up("a command never ended", f"{PATIENCE} s without a statement")
        self.loop.remove_reader(handle)
        os.close(handle)
        return client.communicate()[0]

    def _give_up(self, kind: str, detail: str) -> None:
        self.oracle.violations.append(Violation(0, kind, detail))
        if self._client:
            self._client.kill()

    def _read_report(self, command: Command) -> None:
        reports = [line for line in command.output.splitlines() if line.startswith('{"request_id"')]
        for row in json.loads(reports[-1]).get("objects", []) if reports else ():
            source, detail = f"{DATABASE}.{row['name']}", row.get("detail") or {}
            command.rows[source] = row
            self.refusals[source] = detail.get("code", "")
            outcome = (
                row.get("outcome"),
                row.get("cutover"),
                *map(detail.get, ("code", "message")),
            )
            self._say(f"  => {source}: {' '.join(filter(None, outcome))}")
        if not command.rows:
            self._say(f"  => {command.output.strip()[:200]}")

    async def _settle(self) -> bool:
        """Lets Hoist do the work that nobody waits for. False if some of it may be left."""
        calls, since = -1, 0.0
        for _ in range(300):
            if calls != self.workspace.calls.total() or self._is_working():
                calls, since = self.workspace.calls.total(), time.monotonic()
            elif time.monotonic() - since > SILENCE:
                break
            await asyncio.sleep(0.01)
        else:
            return False
        self._has_other_work = any(
            row["cutover"] == "running"
            or row["state"] in AT_WORK
            or row["error_code"] == "CUTOVER_STALLED"
            for row in self.tables().values()
        )
        return not self._has_other_work

    def _is_working(self) -> bool:
        replies = {
            each["request_id"]: self.hoist.request("request", **each) for each in self._requests
        }
        self._requests = [
            {"request_id": number}
            for number, reply in replies.items()
            if reply["ok"] and not reply["result"]["finished"]
        ]
        status = self.hoist.request("status")["result"]
        return bool(self._requests or status["running"] or status["paused"])

    # Hoist's statements and calls

    def _guarded(self, observe: Callable[[T], None], event: T) -> None:
        """The warehouse would turn a fault of the test's own into the statement's."""
        try:
            observe(event)
        except Exception as fault:
            self._fault = self._fault or fault
            if self._client:
                self._client.kill()

    def _observe_call(self, request: web.Request) -> None:
        self._say(f"        {request.method} {request.path}")
        self._cues.count({"call"})
        self._interrupt()

    def _observe_hook(self, phase: str) -> None:
        self._say(f"        hook {phase}")
        self._cues.count({"hook", f"hook_{phase}"})
        self.oracle.hook_began()
        self._interrupt()
        self.oracle.hook_ended(phase)

    def _observe(self, execution: Execution) -> None:
        text = execution.sql.split("*/", 1)[-1].strip().replace("`", "").replace(HIVE, "")
        self._say(f"        {execution.state[0]} {' '.join(text.split())[:140]}")
        statement = statement_of(execution, self.oracle.history.state, self.estate)
        self.oracle.ran(statement, is_late=self.rig.held_writes.is_delivering)
        words = {word.strip("(,)") for word in text.split()} - {"write", "call", "hook"}
        counted = {"any", *words, *(f"{word}()" for word in words)}
        counted |= {"write"} if execution.writes else set()
        counted |= {"difference"} if statement.shows_a_difference else set()
        self._cues.count(counted)
        if not execution.writes:
            self.gaps.looked(self._cues.counts, counted)
        elif self._client:
            self.idle_commands = 0
            self.gaps.wrote(self._verb, statement.verb, statement.name)
        if self._cues.counts["any"] == MOST_STATEMENTS:
            self._give_up("a command never ended", f"{MOST_STATEMENTS} statements")
        if execution.source != "api":  # Hoist has sent all the grants of one call together.
            self._interrupt()

    def _interrupt(self) -> None:
        if self._lapse_is_due and not self.rig.delayed_calls.holds:
            self._lapse_is_due = False
            self.oracle.checks_lapsed()
        for each in self._cues.take_due():
            self._say(str(each))
            self._act(each.act, is_interruption=True)

    # Acts

    def _act(self, text: str, is_interruption: bool) -> None:
        verb, *words = text.split()
        if verb in ACTS:
            before = self.oracle.history.state
            ACTS[verb](self.estate, *words)
            name = target_of(words[0]) if verb == "copy" else words[0]
            act = Act(verb, name, words[1:], before, self.estate.look())
            self.oracle.acted(act)
            if act.makes_anew and name not in OBJECTS:
                self.rig.held_writes.discard()  # Hoist may forget a write together with its target.
            return
        if verb in ("stall", "hour", "restore"):  # Hoist promises nothing after settle_time.
            self.rig.delayed_calls.discard()
        on_daemon: Callable[..., None] = getattr(self if verb in OWN_ACTS else self.rig, verb)
        on_daemon(*words)
        if verb in ("wait", "stall", "hour", "kill", "restore"):
            is_between = is_interruption or not self.oracle.history.running or verb == "restore"
            if is_between and not self.rig.delayed_calls.holds:
                self.oracle.checks_lapsed()
            else:  # A statement or a call may be on its way.
                self._lapse_is_due = True
        if verb in ("hour", "kill", "restore"):
            self._expect_timed_refreshes()

    def _expect_timed_refreshes(self) -> None:
        """Hoist looks at the clock now, and may find that some are due."""
        if self.is_following:
            self._has_other_work = True
            self.oracle.began(Command(["refresh", DATABASE]))

    def save(self, how: str) -> None:
        folder = self.hoist.directory / "saved"
        shutil.rmtree(folder, ignore_errors=True)
        {"backup": self.hoist.backup, "snapshot": self.hoist.snapshot}[how](folder)
        self.saved = SavedStore(folder, list(self.oracle.history.waiving))

    def restore(self) -> None:
        if not self.saved:
            self.rig.kill()
            return
        if self._client:
            self._client.kill()
        self.rig.held_writes.discard()  # The older store could not know of it.
        self.hoist.restore(self.saved.folder, self.rig.clocks.env)
        self.hoist.request("resume")
        self.oracle.restored(self.saved.waiving)
        self._requests, self._has_other_work = [], True

    def also(self, verb: str, selector: str = "") -> None:
        """A second admin gives a command, and does not wait for it."""
        self._has_other_work = True
        if verb == "pause":
            self.hoist.request("pause")
            self.loop.call_later(0.02, self.hoist.request, "resume")
            return
        if verb in VOUCH:
            self.rig.held_writes.discard()
        self.oracle.began(Command([verb, selector]))
        self._requests.append(self.hoist.request(verb, select=[selector])["result"])


def build_has(command: str) -> bool:
    return not subprocess.run([BUILD / "hoistctl", "help", command], capture_output=True).returncode
