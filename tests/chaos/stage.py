"""Runs a scenario to its end on a fresh workspace, and judges it."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from harness import Warehouse, wait_until

from .promises import End, check_promises, check_same_end, end_of
from .scenario import Script
from .trial import Trial

Disturbance = Callable[[Trial], AbstractContextManager[object]]


def undisturbed(trial: Trial) -> AbstractContextManager[object]:
    return contextlib.nullcontext()


@contextlib.contextmanager
def evidence_folder(name: str) -> Iterator[Path]:
    """For a long run's warehouse and trials. It stays only if something failed in it."""
    directory = Path(tempfile.mkdtemp(prefix=f"hoist-{name}-"))
    yield directory
    # A trial that passes removes its own folder, and the soak goes on past one that fails.
    if not any(directory.glob("*/hoist.conf")):
        shutil.rmtree(directory)


class Stage:
    def __init__(self, server: Warehouse, directory: Path) -> None:
        self.server = server
        self.directory = directory
        self._ends: dict[str, End] = {}

    def run(self, script: Script, disturb: Disturbance) -> Trial:
        compare = script.about.same_end and self.server.engine == "memory"
        if compare and script.name not in self._ends:
            with self._played(script, undisturbed) as trial:
                self._ends[script.name] = end_of(trial)
        with self._played(script, disturb) as trial:
            if compare:
                check_same_end(trial, self._ends[script.name])
        return trial

    @contextlib.contextmanager
    def _played(self, script: Script, disturb: Disturbance) -> Iterator[Trial]:
        warehouse = self.server.open()
        directory = Path(tempfile.mkdtemp(prefix=f"{script.name}-", dir=self.directory))
        trial = Trial(warehouse, directory)
        try:
            with disturb(trial):
                script.run(trial)
            let_stragglers_end(trial)
            check_promises(trial)
            yield trial
        except BaseException as error:
            keep_evidence(trial)
            error.add_note(f"in {script.name}; the log, store and ledger are in {directory}")
            raise
        finally:
            with contextlib.closing(warehouse):
                trial.close()
        shutil.rmtree(directory)


def let_stragglers_end(trial: Trial) -> None:
    trial.wait_quiet()
    wait_until(lambda: not trial.warehouse.stats()["late_twins"], "late statements to arrive")
    trial.warehouse.wait_idle()


def keep_evidence(trial: Trial) -> None:
    ledger = trial.warehouse.ledger()
    lines = [
        f"{each.start % 1000:.3f} {(each.end or 0) % 1000:.3f} {each.id[-4:]} {each.state}"
        f"{' wrote' * each.wrote} {each.text} {each.error or ''}"
        for each in ledger
    ]
    (trial.hoist.directory / "ledger.txt").write_text("\n".join(lines) + "\n")
    lines = [
        f"{each['at'] % 1000:.3f} {each['status']} {each['fault'] or '-'} {each['path']}"
        for each in trial.warehouse.requests()
    ]
    (trial.hoist.directory / "requests.txt").write_text("\n".join(lines) + "\n")
