"""Kills the daemon wherever no stop has been recorded yet, and keeps its store and warehouse.

A place is flow/step/moment, where the moment is one of these:

    waiting  the task has come to the step, and has no slot yet
    parked   it waits there for other tasks, for a command or for its time
    unsent   the intent is committed, and nothing was sent
    running  the statement is running
    ended    it has ended, a write with its effect, and the outcome is not recorded

A probe also has `waiting_done` and `ended_done`, where the write in doubt had taken effect. A task
that has not begun is at the step `-`. A step that flows share gets its stops in each of them if it
writes, and otherwise in the first that reaches it.
"""

from __future__ import annotations

import contextlib
import itertools
import re
import shutil
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from chaos import Trial, walk
from chaos.promises import COPY_OR_APPEND
from chaos.scenario import Script
from chaos.stage import undisturbed
from harness import Reply, Warehouse
from harness.warehouse import Json

from .recording import WRITE_EFFECTS, effects_of_steps, made_general, step_of
from .script import ScriptedTrial

TASKS = "SELECT id, flow, step, status, doubt, attempt, attempt_kind FROM tasks ORDER BY id"
PARKED = "SELECT flow || '/' || step || '/parked' AS place FROM tasks WHERE status = 'parked'"

# A task goes from one step to the next within a turn, unless it gets no slot: in a pause, behind
# other work, or when the daemon is told to stop. No crash point lies there. So these triggers keep
# a task from its slot where one is wanted, and are taken out again before the store is kept.
# A frozen cutover that is woken goes on one step at a time only while it cannot send, as just after
# a start. So it is also detained at the step before one that is wanted.
DETAIN = """
    WHEN new.status = 'ready' AND EXISTS (
        SELECT 1 FROM wanted_steps
        WHERE flow = new.flow AND step = coalesce(new.step, '') AND doubt = (new.doubt IS NOT NULL)
            AND (NOT if_woken OR {woken}))
    BEGIN
        UPDATE tasks SET status = 'sleeping', wake_at = {until} WHERE id = new.id;
    END;
"""
WOKEN = "old.status = 'parked' AND new.holds_slot"
ADD_TRIGGERS = f"""
    CREATE TABLE wanted_steps (flow, step, doubt, if_woken);
    CREATE TRIGGER detain_new AFTER INSERT ON tasks {DETAIN.replace("{woken}", "0")}
    CREATE TRIGGER detain_moved AFTER UPDATE ON tasks {DETAIN.replace("{woken}", WOKEN)}
"""
REMOVE_TRIGGERS = """
    DROP TRIGGER IF EXISTS detain_new;
    DROP TRIGGER IF EXISTS detain_moved;
    DROP TABLE IF EXISTS wanted_steps;
    UPDATE tasks SET status = 'ready', wake_at = NULL WHERE wake_at = {until};
"""
DETAINED = "SELECT flow, coalesce(step, ''), doubt IS NOT NULL FROM tasks WHERE wake_at = ?"
MOST_DETENTIONS = 2  # A step that each restart repeats would otherwise never be passed.
START = "-"
DETAIN_SECONDS = 50  # short enough for Trial to count the task as busy


class WantedStep(NamedTuple):
    flow: str
    step: str
    doubt: bool = False
    if_woken: bool = False


class Steps:
    """What `hoistd --steps` says, by flow/step."""

    def __init__(self, flows: list[Json]) -> None:
        self.effects = effects_of_steps(flows)
        self.starts = {f"{flow['name']}/{START}/waiting" for flow in flows}
        self.before = {
            f"{flow['name']}/{step['name']}": earlier["name"]
            for flow in flows
            for earlier, step in itertools.pairwise(flow["steps"])
        }
        self.probes = {
            f"{flow['name']}/{step['name']}": f"{flow['name']}/{step['probe']}"
            for flow in flows
            for step in flow["steps"]
            if step["probe"]
        }

    def places(self) -> set[str]:
        """All that are worth a stop. Many cannot be had, such as a skipped step's `ended`."""
        moments = {
            "none": ["waiting", "parked"],
            "read": ["waiting", "ended"],
            "scan": ["waiting", "ended"],
        } | dict.fromkeys(WRITE_EFFECTS, ["waiting", "unsent", "running", "ended"])
        places = {
            f"{s}/{moment}" for s, effect in self.effects.items() for moment in moments[effect]
        }
        done = {f"{p}/{m}_done" for p in self.probes.values() for m in moments["read"]}
        return places | done | self.starts

    def served_by(self, place: str, among: set[str]) -> set[str]:
        """The places that need no stop once `place` has one."""
        if place in self.starts or self.effects[step_of(place)] in WRITE_EFFECTS:
            return {place}
        return {other for other in among if other.endswith(place[place.index("/") :])}

    def detentions(self, step: str) -> Iterator[WantedStep]:
        """Where a task is to be detained, for a stop at `step`."""
        flow, name = step.split("/")
        for write in (write for write, probe in self.probes.items() if probe == step):
            yield WantedStep(flow, write.split("/")[1], doubt=True)
        yield WantedStep(flow, "" if name == START else name)
        if step in self.before:
            yield WantedStep(flow, self.before[step], if_woken=True)


@contextlib.contextmanager
def slow_copies(trial: Trial) -> Iterator[None]:
    trial.warehouse.rule("hold", COPY_OR_APPEND, seconds=1, times=None)
    yield


@contextlib.contextmanager
def stop_writes(trial: Trial) -> Iterator[None]:
    """The first try of every write is cancelled before it takes effect."""
    trial.warehouse.rule("cancel", writes=True, distinct=True, times=None)
    yield


@dataclass(frozen=True)
class Pass:
    """One way of running a scenario, and the moments that it is for."""

    moments: dict[str, str | None]  # each with its crash point; None is for the triggers
    disturb: Callable[[Trial], AbstractContextManager[object]] = undisturbed
    probe_suffix: str = ""


PASSES = [
    # A write that was never sent is then in doubt, which leads to its probe.
    Pass({"unsent": "before_submit", "waiting": None}),
    Pass({"ended": "before_outcome"}),
    Pass({"ended": "before_outcome"}, stop_writes),
    Pass({"waiting_done": None, "ended_done": "before_outcome"}, walk.misreport_writes, "_done"),
    Pass({"running": "after_submit"}, slow_copies),
]


@dataclass
class Harvest:
    """The stops of one scenario."""

    steps: Steps
    wanted: set[str]  # shared by all scenarios
    moves: list[Json]
    stops: list[Json] = field(default_factory=list)
    states: list[Json] = field(default_factory=list)


class StoppedTrial(Trial):
    def __init__(self, warehouse: Warehouse, directory: Path, harvest: Harvest, how: Pass) -> None:
        super().__init__(warehouse, directory)
        self._harvest, self._how = harvest, how
        self._commands = (n for n, move in enumerate(harvest.moves) if "hoistctl" in move)
        self._move = -1
        self._detained_until = 0
        self._detentions = Counter[tuple[object, ...]]()
        self._log_read = 0
        self._aims = {place for place in harvest.wanted if self._is_aimed_at(place)}
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._kill_when_detained, daemon=True)

    def ctl(self, *args: object, code: int | None = 0) -> Reply:
        if self._move < 0:
            self.hoist.start().stop()  # which makes the store, for the triggers
        self._move = next(self._commands)
        reply = super().ctl(*args, code=code)
        if {row["place"] for row in self.query(PARKED)} & self._harvest.wanted:
            self.kill()  # at rest, as in a hold
            self.wait_quiet()
        return reply

    def close(self) -> None:
        self._ended.set()
        super().close()

    def before_start(self) -> None:
        with contextlib.closing(sqlite3.connect(self.hoist.store, timeout=60)) as store:
            store.row_factory = sqlite3.Row
            self._detentions.update(map(tuple, store.execute(DETAINED, [self._detained_until])))
            store.executescript(REMOVE_TRIGGERS.format(until=self._detained_until))
            if self.kills:
                self._keep_if_new(store)
            else:
                self._watcher.start()
            self._detained_until = int((time.monotonic() + DETAIN_SECONDS) * 1000)
            store.executescript(ADD_TRIGGERS.format(until=self._detained_until))
            store.executemany("INSERT INTO wanted_steps VALUES (?, ?, ?, ?)", self._to_detain())
            store.commit()
        points = ((step_of(aim), self._crash_point(aim)) for aim in self._aims)
        self.crash_points = {f"{step}/{point}" for step, point in points if point}

    def _is_aimed_at(self, place: str) -> bool:
        return place.rpartition("/")[2] in self._how.moments

    def _crash_point(self, place: str) -> str | None:
        return self._how.moments[place.rpartition("/")[2]]

    def _to_detain(self) -> Iterable[WantedStep]:
        for aim in self._aims:
            if not self._crash_point(aim):
                wanted = self._harvest.steps.detentions(step_of(aim))
                yield from (each for each in wanted if self._detentions[each[:3]] < MOST_DETENTIONS)

    def _kill_when_detained(self) -> None:
        while not self._ended.wait(0.02):
            with self._steady:
                process = self.hoist.process
                if self.query(DETAINED, self._detained_until):
                    assert process
                    process.kill()
                    process.wait()

    def _keep_if_new(self, store: sqlite3.Connection) -> None:
        log = self.hoist.log
        crashed_at = set(re.findall(r"crash point (\S+)", log[self._log_read :]))
        self._log_read = len(log)
        warehouse = self.warehouse.save()
        tasks = store.execute(TASKS).fetchall()
        places = {self._place_of(task, warehouse, crashed_at) for task in tasks}
        # Each aim gets one kill in a run, though the kill may find something else there.
        self._aims -= places | {
            aim for aim in self._aims if f"{step_of(aim)}/{self._crash_point(aim)}" in crashed_at
        }
        # A command whose answer was lost is given again, and may then end otherwise.
        (request,) = store.execute("SELECT max(id) FROM requests").fetchone()
        new = places & self._harvest.wanted
        if not new or request != self._harvest.moves[self._move]["request"]:
            return
        for place in new:
            self._harvest.wanted -= self._harvest.steps.served_by(place, self._harvest.wanted)
        self._aims &= self._harvest.wanted
        self._harvest.stops.append({"move": self._move, "places": " ".join(sorted(new))})
        self._harvest.states.append(
            {
                "store": made_general(dump(store), self.hoist),
                "files": {
                    str(path.relative_to(self.hoist.directory)): path.read_text()
                    for path in sorted(self.hoist.state_dir.glob("*/*"))
                },
                "warehouse": warehouse,
            }
        )

    def _place_of(self, task: sqlite3.Row, warehouse: Json, crashed_at: set[str]) -> str:
        steps = self._harvest.steps
        step, suffix = f"{task['flow']}/{task['step'] or START}", ""
        if task["doubt"] and step in steps.probes:
            step, suffix = steps.probes[step], self._how.probe_suffix
        if task["status"] != "active":
            return f"{step}/{'waiting' if task['status'] == 'ready' else 'parked'}{suffix}"
        if task["attempt_kind"] == "sql":
            moment = moment_of(task["attempt"], warehouse, steps.effects[step] in WRITE_EFFECTS)
        else:  # Only the crash point tells how far a call or a program has come.
            points = {"unsent": "before_submit", "ended": "before_outcome"}
            moment = next((m for m, p in points.items() if f"{step}/{p}" in crashed_at), "unknown")
        return f"{step}/{moment}{suffix}"


def moment_of(attempt: str, warehouse: Json, writes: bool) -> str:
    sent = [each for each in warehouse["statements"] if attempt in each["text"]]
    if not sent:
        return "unsent"
    if not sent[0].get("ended_at"):
        return "running"
    return "failed" if writes and not sent[0].get("took_effect") else "ended"


def dump(store: sqlite3.Connection) -> str:
    store.row_factory = None
    marks = [
        f"PRAGMA {name} = {store.execute(f'PRAGMA {name}').fetchone()[0]};"
        for name in ("application_id", "user_version")
    ]
    # Within one boot a freeze goes by the monotonic clock, by which the recording would age.
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return "\n".join([*marks, *store.iterdump(), ""]).replace(boot, "an-earlier-boot")


@contextlib.contextmanager
def workplace(server: Warehouse, directory: Path) -> Iterator[tuple[Warehouse, Path]]:
    """A run that fails keeps its folder."""
    folder = Path(tempfile.mkdtemp(dir=directory))
    with contextlib.closing(server.open()) as warehouse:
        yield warehouse, folder
    shutil.rmtree(folder)


def record_scenario(
    server: Warehouse, directory: Path, script: Script, steps: Steps, wanted: set[str]
) -> tuple[Json, Json, list[Json]]:
    """Strikes the places of its stops off `wanted`. Returns what `save_scenario` takes."""
    with workplace(server, directory) as place:
        with contextlib.closing(ScriptedTrial(*place)) as plain:
            script.run(plain)
        moves = list(plain.moves)
    harvest = Harvest(steps, wanted, moves)
    for how in PASSES:
        # One kill can change the way to the next, so a pass is repeated while it finds more.
        found = -1
        while found < len(harvest.stops):
            found = len(harvest.stops)
            with (
                workplace(server, directory) as place,
                contextlib.closing(StoppedTrial(*place, harvest, how)) as trial,
                how.disturb(trial),
            ):
                script.run(trial)
    scripted = {"files": plain.files, "moves": moves, "stops": harvest.stops}
    return scripted, plain.observed, harvest.states
