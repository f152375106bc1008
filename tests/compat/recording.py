"""A release's folder, and the recorded scenarios in it.

scenarios/NAME.json is for reading: the installation's files, the moves that the scenario makes, and
the places that each of its stops holds. NAME.jsonl.xz beside it has a line for what was observed
after each command, and then one for each stop, with its store and its warehouse.
"""

from __future__ import annotations

import functools
import json
import lzma
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Hoist
from harness.warehouse import Json

FOLDER = Path(__file__).parent
WRITE_EFFECTS = ("repeatable", "write")
OTHERS_IN_SAMPLE = 20


def releases() -> list[Path]:
    """Oldest first."""
    folders = [path.parent for path in FOLDER.glob("*/names.txt")]
    return sorted(folders, key=lambda path: int(path.name.rpartition("format")[2]))


def effects_of_steps(flows: Iterable[Json]) -> dict[str, str]:
    """By flow/step, from `hoistd --steps`."""
    return {f"{flow['name']}/{s['name']}": s["effect"] for flow in flows for s in flow["steps"]}


def positions_in(flows: Iterable[Json]) -> set[str]:
    """Each table:line at which a stored task can stand, from `hoistd --steps`."""
    return {line for flow in flows for line in flow["lines"]}


def steps_of(release: Path) -> dict[str, str]:
    return effects_of_steps(json.loads((release / "steps.json").read_text()))


def step_of(place: str) -> str:
    """A place is flow/step/moment; stops.py lists the moments."""
    return place.rpartition("/")[0]


def steps_without_stop(release: Path) -> set[str]:
    """Each flow/step that has none. Where flows share a step's code, as a release with positions
    does, one that writes nothing needs a stop in only one of them, and goes by its name alone."""
    steps = steps_of(release)
    shares_steps = (release / "positions.txt").exists()

    def key_of(step: str) -> str:
        is_shared = shares_steps and steps[step] not in WRITE_EFFECTS
        return step.partition("/")[2] if is_shared else step

    stopped_at = {step_of(place) for stop in stops_of(release) for place in stop.places}
    return set(map(key_of, steps)) - set(map(key_of, stopped_at & steps.keys()))


def reasons_for_no_stop(release: Path) -> dict[str, str]:
    path = release / "no_stop.txt"
    lines = path.read_text().splitlines() if path.exists() else []
    pairs = (line.partition(": ") for line in lines if line and not line.startswith("#"))
    return {step: reason for step, _, reason in pairs}


def stand_ins(hoist: Hoist) -> dict[str, str]:
    """What a recording says in place of each thing that is particular to one installation."""
    return {
        str(hoist.directory): "/srv/hoist",
        str(hoist.socket): "/run/hoist/hoistd.sock",
        hoist.warehouse.url: "https://workspace.example.com",
    }


def made_general(text: str, hoist: Hoist) -> str:
    for own, stand_in in stand_ins(hoist).items():
        text = text.replace(own, stand_in)
    return text


def made_particular(text: str, hoist: Hoist) -> str:
    for own, stand_in in stand_ins(hoist).items():
        text = text.replace(stand_in, own)
    return text


def write_files(hoist: Hoist, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = hoist.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(made_particular(text, hoist))
        path.chmod(0o700 if text.startswith("#!") else 0o600)


@dataclass(frozen=True)
class Stop:
    """The moment at which a daemon was killed."""

    scenario: Path  # its NAME.json
    number: int
    move: int  # the command that was under way
    places: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.scenario.parents[1].name}:{self.scenario.stem}:{self.places[0]}"

    @property
    def script(self) -> Json:
        return dict(json.loads(self.scenario.read_text()))

    @property
    def observed(self) -> Json:
        """After each command of an undisturbed run, by the number of its move."""
        return dict(json.loads(lines_of(self.scenario)[0]))

    @property
    def state(self) -> Json:
        """`store` as SQL, the other `files` of state_dir, and the saved `warehouse`."""
        return dict(json.loads(lines_of(self.scenario)[1 + self.number]))


@functools.lru_cache(maxsize=2)
def lines_of(scenario: Path) -> list[bytes]:
    return lzma.decompress(scenario.with_suffix(".jsonl.xz").read_bytes()).splitlines()


def stops_of(release: Path) -> list[Stop]:
    return [
        Stop(path, number, stop["move"], tuple(stop["places"].split()))
        for path in sorted(release.glob("scenarios/*.json"))
        for number, stop in enumerate(json.loads(path.read_text())["stops"])
    ]


def sample_of(release: Path) -> list[Stop]:
    """One stop with a statement under way at each step that writes, and some of the rest."""
    stops = stops_of(release)
    random.Random(release.name).shuffle(stops)
    writes = {step for step, effect in steps_of(release).items() if effect in WRITE_EFFECTS}
    sample = []
    for moments in (("ended", "running"), ("unsent", "waiting")):
        for stop in stops:
            if met := writes & {step_of(place) for place in stop.places if place.endswith(moments)}:
                writes -= met
                sample.append(stop)
    others = [stop for stop in stops if stop not in sample][:OTHERS_IN_SAMPLE]
    return sorted({*sample, *others}, key=lambda stop: (stop.scenario, stop.number))


def save_scenario(path: Path, script: Json, observed: Json, states: Sequence[Json]) -> None:
    """A line for each move and stop keeps the file short enough to read."""
    parts = [f'"files": {json.dumps(script["files"], indent=1)}'] + [
        f'"{key}": [\n ' + ",\n ".join(map(json.dumps, script[key])) + "\n]"
        for key in ("moves", "stops")
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(parts) + "\n}\n")
    lines = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in (observed, *states))
    path.with_suffix(".jsonl.xz").write_bytes(lzma.compress(lines.encode()))
