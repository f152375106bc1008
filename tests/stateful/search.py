"""Has Hypothesis play runs until enough commands have been given, and shortens those that fail."""

from __future__ import annotations

import contextlib
import tempfile
import textwrap
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import hypothesis
from hypothesis import strategies
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from harness.scratch import in_memory

from .dice import Dice
from .gaps import Gaps
from .moves import Moves
from .oracle import Violation
from .script import Step, spell
from .stage import Stage

STEPS = 40  # of a run


@dataclass
class Finding:
    violation: Violation
    steps: list[Step]
    commands: int  # that the search had given by then
    runs: int = 1  # that broke a promise in this way

    def __str__(self) -> str:
        heading = textwrap.indent(f"Command {self.commands:,} broke {self.violation}", "# ")
        return f"{heading}\n{spell(self.steps)}\n"


class Enough(BaseException):
    """Stops Hypothesis, which would replay any other exception. Raised only at the end of a run."""


@contextlib.contextmanager
def workshop() -> Iterator[Path]:
    """In memory where that can be had: most of a command's time would go to syncing the store."""
    with tempfile.TemporaryDirectory(prefix="hoist-stateful-", dir=in_memory()) as folder:
        yield Path(folder)


def replay(folder: Path, steps: list[Step], verbose: bool = False) -> Iterator[Violation]:
    with contextlib.closing(Stage(folder, Gaps(), verbose)) as stage:
        for step in steps:
            for violation in stage.play(step):
                yield violation
                if not violation.promise:
                    return


def shorten(folder: Path, finding: Finding) -> Finding:
    """Leaves out steps, interruptions and options, while the same promise breaks in the same way.
    Hypothesis would shrink the dice, whose meaning changes with every step before them."""

    def take_if_it_fails(steps: list[Step]) -> bool:
        for violation in replay(folder, steps):
            if violation.kind == finding.violation.kind:
                finding.violation, finding.steps = violation, steps
                return True
        return False

    def cut(size: int) -> None:
        for start in reversed(range(0, len(finding.steps) - 1, size)):
            rest = finding.steps[min(start + size, len(finding.steps) - 1) :]
            take_if_it_fails(finding.steps[:start] + rest)

    for size in (8, 4, 2, 1):
        cut(size)
    for place in range(len(finding.steps)):
        while any(
            take_if_it_fails([*finding.steps[:place], step, *finding.steps[place + 1 :]])
            for step in finding.steps[place].simpler()
        ):
            pass
    cut(1)
    return finding


@dataclass
class Search:
    folder: Path
    seed: int
    wanted: int  # commands
    keeps_going: bool = False
    say: Callable[[object], None] = lambda _: None  # gets each finding, and the progress
    findings: dict[str, Finding] = field(default_factory=dict)
    commands: int = 0
    runs: int = 0
    gaps: Gaps = field(default_factory=Gaps)
    reached: Counter[str] = field(default_factory=Counter)  # commands that did what they were for

    def run(self) -> None:
        search = self

        class Run(RuleBasedStateMachine):
            def __init__(self) -> None:
                super().__init__()
                self.closing = contextlib.ExitStack()
                self.steps: list[Step] = []
                self.is_over = False

            def dice(self, roll: int) -> Dice:
                """Most of Hypothesis' runs are small changes to the last. Without the run's number
                they would spend their commands on the same sequence."""
                return Dice(f"{search.seed} {search.runs} {len(self.steps)} {roll}")

            @initialize(roll=strategies.integers())
            def begin(self, roll: int) -> None:
                search.runs += 1
                self.stage = Stage(search.folder, search.gaps)
                self.closing.callback(self.stage.close)
                self.moves = Moves(self.stage, self.dice(roll))
                for step in self.moves.opening():
                    self.play(step)

            @rule(roll=strategies.integers())
            def move(self, roll: int) -> None:
                step = None if self.is_over else self.moves.next(self.dice(roll))
                self.is_over = not step
                if step:
                    self.play(step)

            def play(self, step: Step) -> None:
                self.steps.append(step)
                try:
                    violations = self.stage.play(step)
                except Exception:
                    violations = [Violation(0, "the test itself broke", traceback.format_exc())]
                search.note(self.steps, violations)
                self.is_over = search.is_over or any(not each.promise for each in violations)

            def teardown(self) -> None:
                self.closing.close()
                if self.steps:
                    search.reached += self.stage.reached
                if search.is_over:
                    raise Enough

        settings = hypothesis.settings(
            max_examples=10**9,
            stateful_step_count=STEPS,
            phases=[hypothesis.Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        with contextlib.suppress(Enough):
            run_state_machine_as_test(hypothesis.seed(self.seed)(Run), settings=settings)

    def stop(self) -> None:
        self.wanted = 0

    @property
    def is_over(self) -> bool:
        return self.commands >= self.wanted or bool(self.findings and not self.keeps_going)

    def note(self, steps: list[Step], violations: list[Violation]) -> None:
        self.commands += steps[-1].is_command
        if steps[-1].is_command and self.commands % 500 == 0:
            self.say(f"# {self.commands:,} so far")
        for violation in violations:
            if known := self.findings.get(violation.kind):
                known.runs += 1
            else:
                self.findings[violation.kind] = Finding(violation, list(steps), self.commands)
                self.say(self.findings[violation.kind])
