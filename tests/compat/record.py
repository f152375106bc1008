"""Records the build's public names, its files, and a store stopped at every step of every flow."""

from __future__ import annotations

import argparse
import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from chaos import walk
from chaos.scenario import load_scripts
from chaos.stage import evidence_folder
from harness import Hoist, RunningWarehouse, Warehouse
from harness.warehouse import Json

from .installation import record_installation
from .names import public_names
from .recording import (
    FOLDER,
    positions_in,
    reasons_for_no_stop,
    releases,
    save_scenario,
    steps_without_stop,
)
from .stops import Steps, record_scenario, workplace

WITHOUT_STOP = "# The steps that have no stop, each with its reason.\n"


@contextlib.contextmanager
def new_hoist(server: Warehouse, directory: Path) -> Iterator[Hoist]:
    with workplace(server, directory) as place, contextlib.closing(Hoist(*place)) as hoist:
        yield hoist


def name_of_release(hoist: Hoist) -> str:
    version = hoist.start().ctl("--version").out.split()[-1]
    return f"{version}-format{hoist.query('PRAGMA user_version')[0]['user_version']}"


def record_names_and_files(server: Warehouse, directory: Path, folder: Path) -> None:
    runs = []
    for _ in range(3):  # A name that depends on timing must not be asked of later builds.
        with new_hoist(server, directory) as hoist:
            runs.append(public_names(hoist))
    (folder / "names.txt").write_text("\n".join(sorted(set.intersection(*runs))) + "\n")
    with new_hoist(server, directory) as hoist:
        installation = record_installation(hoist)
    for name, text in installation["files"].items():
        (folder / name).write_text(text)
    (folder / "meaning.json").write_text(json.dumps(installation["meaning"], indent=1) + "\n")


def record_steps(folder: Path, flows: list[Json]) -> None:
    def in_brief(flow: Json) -> str:
        steps = [{"name": step["name"], "effect": step["effect"]} for step in flow["steps"]]
        return json.dumps({"name": flow["name"], "steps": steps})

    (folder / "steps.json").write_text("[\n" + ",\n".join(map(in_brief, flows)) + "\n]\n")
    (folder / "positions.txt").write_text("\n".join(sorted(positions_in(flows))) + "\n")


def record_stops(
    server: Warehouse, directory: Path, folder: Path, steps: Steps, names: list[str]
) -> None:
    wanted = steps.places()
    for script in load_scripts(names):
        scripted, observed, states = record_scenario(server, directory, script, steps, wanted)
        print(f"{script.name}: {len(states)} stops", flush=True)
        if states:
            save_scenario(folder / f"scenarios/{script.name}.json", scripted, observed, states)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="all, unless some are named")
    parser.add_argument("--into", type=Path, default=FOLDER, help="another folder, for a trial")
    arguments = parser.parse_args()
    reasons = reasons_for_no_stop(releases()[-1])
    with (
        evidence_folder("compat") as directory,
        RunningWarehouse("memory", directory / "warehouse") as server,
    ):
        with new_hoist(server, directory) as hoist:
            folder = arguments.into / name_of_release(hoist)
        if folder.exists():
            raise SystemExit(f"{folder} is recorded already: raise VERSION in the Makefile.")
        draft = directory / folder.name
        draft.mkdir()
        record_names_and_files(server, directory, draft)
        flows = walk.flows()
        record_steps(draft, flows)
        record_stops(server, directory, draft, Steps(flows), arguments.scenarios)
        missed = sorted(steps_without_stop(draft))
        lines = [f"{step}: {reasons.get(step, '')}\n" for step in missed]
        (draft / "no_stop.txt").write_text("".join([WITHOUT_STOP, *lines]))
        shutil.move(draft, folder)
    if missed:
        print(
            f"No store stands at {len(missed)} steps. Reach each from a scenario and record again,"
            f" or give its reason in {folder}/no_stop.txt. Check the reasons that are there"
            " already: they are the last release's."
        )


if __name__ == "__main__":
    main()
