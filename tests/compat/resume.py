"""Starts this build on a release's stop, and checks each command from there on."""

from __future__ import annotations

import contextlib
import sqlite3
import time

from chaos import Trial
from chaos.promises import SCRATCH, check_nothing_left_behind, check_promises
from chaos.stage import let_stragglers_end
from harness import wait_until
from harness.preload import Clocks
from harness.warehouse import Json
from scenarios.mirror import CAUGHT_UP

from .effects import HIVE, STATUS_SCHEMA, check_same_effects, observe, result_of
from .recording import Stop, made_particular, write_files

RULES = ("add_trigger", "release")  # the moves whose effect a saved warehouse does not hold

# In one recording, 0.1.0 locks users out of an adopted target. That now takes an admin's word.
WAIVER = "LOCKED_OUT"
ADD_WAIVER = f"UPDATE cutovers SET options = json_insert(options, '$.accept[#]', '{WAIVER}');"


def needs_waiver(stop: Stop) -> bool:
    return stop.name.startswith("0.1.0")


def restore(trial: Trial, stop: Stop, clocks: Clocks) -> None:
    """Both clocks go back to the moment of the stop, so that a recording does not age."""
    state, script, hoist = stop.state, stop.script, trial.hoist
    write_files(hoist, script["files"] | state["files"])
    with contextlib.closing(sqlite3.connect(hoist.store)) as store:
        store.execute("PRAGMA synchronous = OFF")
        store.executescript(made_particular(state["store"], hoist))
        if needs_waiver(stop) and "cutover_check/" in stop.name:
            store.executescript(ADD_WAIVER)
    clocks.jump(round(state["warehouse"]["now"] - time.time()))
    hoist.env |= clocks.env
    trial.warehouse.load(state["warehouse"])
    for move in script["moves"][: stop.move]:
        if move.get("warehouse") in RULES:
            trial.warehouse.control(move["warehouse"], **move["arguments"])


def staging_tables(released: Json) -> int:
    return sum(bool(SCRATCH.search(name)) for name in released["tables"])


def check_command(trial: Trial, move: Json, request: int, released: Json) -> None:
    command = move["hoistctl"]
    try:
        result = result_of(trial.hoist, request)
        assert result == move["result"], f"it came to {result}, not {move['result']}"
        let_stragglers_end(trial)
        if mirrored := {name for name in released["tables"] if name.startswith(STATUS_SCHEMA)}:
            wait_until(lambda: trial.query(CAUGHT_UP), "the mirror to catch up")
            assert mirrored <= set(trial.warehouse.tables())
        check_nothing_left_behind(trial, staging_tables(released))
        after_undo = command[0] == "rollback" or (command[0] == "cutover" and move["code"] != 0)
        check_same_effects(observe(trial.hoist, released["principals"]), released, after_undo)
    except AssertionError as error:
        error.add_note(f"after `hoistctl {' '.join(command)}`")
        raise


def awaiting_refresh(released: Json) -> set[str]:
    """Halfway through a scenario, the release's own copy may await a refresh."""
    tokens = {name: table["token"] for name, table in released["tables"].items()}
    return {
        name
        for name, row in released["states"].items()
        if tokens.get(f"{HIVE}.{name}") != tokens.get(row["target"])
    }


def finish(trial: Trial, stop: Stop, go_on: bool) -> None:
    """The command that was under way, and with `go_on` the rest of its scenario."""
    moves, observed = stop.script["moves"], stop.observed
    trial.start()
    trial.wait_quiet()
    check_command(trial, moves[stop.move], moves[stop.move]["request"], observed[str(stop.move)])
    for number, move in enumerate(moves if go_on else []):
        if number <= stop.move:
            continue
        if "warehouse" in move:
            trial.warehouse.control(move["warehouse"], **move["arguments"])
        else:
            is_waived = needs_waiver(stop) and move["hoistctl"][0] == "cutover"
            waiver = ("--accept", WAIVER) if is_waived else ()
            trial.ctl(*move["hoistctl"], *waiver, code=move["code"])
            check_command(trial, move, trial.last_request(), observed[str(number)])
    released = observed[max(observed, key=int) if go_on else str(stop.move)]
    check_promises(trial, awaiting_refresh(released), staging_tables(released))
