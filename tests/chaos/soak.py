"""Runs the scenarios under seeded random faults, kills and admin commands, all at once."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import random
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from harness import RunningWarehouse, Warehouse

from .promises import concurrency_of
from .scenario import Script, load_scripts
from .stage import Stage, evidence_folder
from .trial import Trial

ANY_CALL = r"submit|poll|chunk|cancel|history|permissions|jobs\..*|runs\..*|commands\.status"
CALMS_AFTER = 60  # seconds of a trial
HTML_502 = "<html><head><title>502 Bad Gateway</title></head></html>"
FAULTS: list[dict[str, Any]] = [
    {"kind": "drop_before"},
    {"kind": "drop_after"},
    {"kind": "throttle", "retry_after": 0},
    {"kind": "error_before", "status": 503, "retry_after": 0},
    {"kind": "error_before", "status": 502, "body": HTML_502},
    {"kind": "error_after", "status": 500},
    {"kind": "error_after", "status": 503},
    {"kind": "html"},
    {"kind": "cut"},
    {"kind": "half_json"},
    {"kind": "hang", "seconds": 0.1},
    {"kind": "hang_after", "seconds": 0.1},
    {"kind": "expire_token"},
    {"kind": "late_twin", "call": "submit", "seconds": 0.1},
    {"kind": "forget", "call": "poll"},
]
OVERLOADED = "The query could not be scheduled. Please try again later. SQLSTATE: XX000"
RULES: list[dict[str, Any]] = [
    {"kind": "cancel", "at": "start"},
    {"kind": "cancel", "at": "end"},
    {"kind": "close", "at": "end"},
    {"kind": "fail", "message": OVERLOADED},
]


@dataclass
class Tally:
    trials: int = 0
    kills: int = 0
    faults: int = 0
    commands: int = 0
    failures: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{count} {name}" for name, count in vars(self).items())


class Storm:
    """The disturbance of one trial."""

    def __init__(self, seed: int, fault_rate: float, kill_seconds: float) -> None:
        self.random = random.Random(seed)
        self.fault_rate = fault_rate
        self.kill_seconds = kill_seconds
        self.faults = 0
        self.commands = 0
        self._over = threading.Event()

    @contextlib.contextmanager
    def __call__(self, trial: Trial) -> Iterator[None]:
        self._add_faults(trial.warehouse)
        with ThreadPoolExecutor(2) as threads:
            seeds = self.random.getrandbits(32), self.random.getrandbits(32)
            killer = threads.submit(self._repeat, seeds[0], lambda _: trial.kill())
            admin = threads.submit(self._repeat, seeds[1], lambda dice: self._steer(trial, dice))
            try:
                yield
            finally:
                self._over.set()
            killer.result()
            admin.result()
        self.faults = trial.warehouse.stats()["hits"]

    def _add_faults(self, warehouse: Warehouse) -> None:
        share = self.fault_rate / (len(FAULTS) + len(RULES))
        warehouse.switch(statement_seconds=self.random.choice([0, 0.02, 0.1]))
        for add, kinds in ((warehouse.fault, FAULTS), (warehouse.rule, RULES)):
            for kind in kinds:
                fields = {"call": ANY_CALL, **kind} if kinds is FAULTS else kind
                add(**fields, times=None, probability=share, seed=self.random.getrandbits(32))

    def _repeat(self, seed: int, act: Callable[[random.Random], object]) -> None:
        """Ever more seldom, since a restart voids the many checks that a purge makes in a row."""
        dice, began = random.Random(seed), time.monotonic()
        seconds = self.kill_seconds
        while not self._over.wait(dice.expovariate(1 / seconds)):
            act(dice)
            seconds = self.kill_seconds * max(1, (time.monotonic() - began) / CALMS_AFTER) ** 2

    def _steer(self, trial: Trial, dice: random.Random) -> None:
        if not trial.hoist.process:
            return
        self.commands += 1
        match dice.choice(["pause", "concurrency", "backup", "reload", "status", "cancel"]):
            case "pause":
                trial.steer("pause")
                time.sleep(dice.random() / 4)
                while not trial.steer("resume") and not trial.is_over:
                    time.sleep(0.05)
            case "concurrency":
                trial.steer("set", "concurrency", dice.randint(1, concurrency_of(trial)))
            case "backup":
                trial.steer("backup", f"backup-{self.commands}.db")
            case "cancel" if trial.cancels < 2:
                trial.cancel()
            case "reload" | "status" as command:
                trial.steer(command)


def run_trial(stage: Stage, scripts: list[Script], seed: int, tally: Tally, **how: float) -> None:
    storm = Storm(seed, **how)
    trial = stage.run(scripts[seed % len(scripts)], storm)
    tally.trials += 1
    tally.kills += trial.kills
    tally.faults += storm.faults
    tally.commands += storm.commands


def soak(engine: str, kills: int, faults: int, options: argparse.Namespace) -> Tally:
    scripts = [s for s in load_scripts(options.scenarios) if s.about.spark or engine == "memory"]
    if not scripts:
        print(f"{engine}: none of these scenarios runs on it", flush=True)
        return Tally()
    tally, seeds = Tally(), itertools.count(options.seed)
    how = {"fault_rate": options.fault_rate, "kill_seconds": options.kill_seconds}

    def work(stage: Stage) -> None:
        while (tally.kills < kills or tally.faults < faults) and tally.failures < 5:
            seed = next(seeds)
            try:
                run_trial(stage, scripts, seed, tally, **how)
            except Exception:
                tally.failures += 1
                print(f"FAILED on {engine} with seed {seed}\n{traceback.format_exc(limit=-3)}")
            print(f"{engine}: {tally}", flush=True)

    running = options.spark_url and engine == "spark"
    with (
        evidence_folder("soak") as directory,
        contextlib.nullcontext(Warehouse(options.spark_url))
        if running
        else RunningWarehouse(engine, directory / "warehouse") as server,
    ):
        jobs = options.jobs if engine == "memory" else 1
        with ThreadPoolExecutor(jobs) as threads:
            list(threads.map(work, [Stage(server, directory)] * jobs))
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="all, unless some are named")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="of trial one")
    parser.add_argument("--kills", type=int, default=1000, help="on the memory engine")
    parser.add_argument("--faults", type=int, default=10_000, help="on the memory engine")
    parser.add_argument("--spark-kills", type=int, default=25)
    parser.add_argument("--spark-url", help="of a running Spark warehouse")
    parser.add_argument("--jobs", type=int, default=12, help="trials at once; most are waiting")
    parser.add_argument("--fault-rate", type=float, default=0.25, help="share of calls spoilt")
    parser.add_argument("--kill-seconds", type=float, default=4, help="mean time between kills")
    options = parser.parse_args()
    print(f"first seed {options.seed}", flush=True)
    tallies = {}
    if options.kills or options.faults:
        tallies["memory"] = soak("memory", options.kills, options.faults, options)
    if options.spark_kills:
        tallies["spark"] = soak("spark", options.spark_kills, 0, options)
    print("", *(f"{engine}: {tally}" for engine, tally in tallies.items()), sep="\n")
    sys.exit(any(tally.failures for tally in tallies.values()))


if __name__ == "__main__":
    main()
