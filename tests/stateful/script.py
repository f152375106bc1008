"""Steps as text, which is what a failure prints and what `--replay` reads.

    create sales.a delta
    hoistctl revert sales.a
        after 3 main.sales.a: insert main.sales.a boss
        after 3 main.sales.a: wait

An indented act happens during its command: when the third statement that names main.sales.a has
ended, and before Hoist has the answer. `any` counts every statement, and `write` each that writes.
`call` counts the other calls of the REST API, such as those that grant or that change a job.
`hook` counts the runs of the hook, and `hook_copy` those for that phase: the act happens while it
runs. `difference` counts the answers that show a partition to differ.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Interruption:
    nth: int
    counted: str
    act: str

    def __str__(self) -> str:
        return f"    after {self.nth} {self.counted}: {self.act}"


@dataclass(frozen=True)
class Step:
    text: str
    interruptions: tuple[Interruption, ...] = ()

    def __str__(self) -> str:
        return "\n".join([self.text, *map(str, self.interruptions)])

    @property
    def is_command(self) -> bool:
        return self.text.startswith("hoistctl ")

    def simpler(self) -> Iterator[Step]:
        """The step less one interruption, or less one option."""
        for each in self.interruptions:
            yield replace(self, interruptions=tuple(i for i in self.interruptions if i is not each))
        head, *options = self.text.split(" --")
        for option in options:
            yield replace(self, text=" --".join([head, *(o for o in options if o != option)]))


def spell(steps: Iterable[Step]) -> str:
    return "\n".join(map(str, steps))


def parse(script: str) -> list[Step]:
    steps: list[Step] = []
    for line in map(str.strip, script.splitlines()):
        if line.startswith("after "):
            moment, _, act = line.partition(": ")
            _, nth, counted = moment.split()
            more = (*steps[-1].interruptions, Interruption(int(nth), counted, act))
            steps[-1] = replace(steps[-1], interruptions=more)
        elif line and not line.startswith("#"):
            steps.append(Step(line))
    return steps
