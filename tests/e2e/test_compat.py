"""Stores, files and programs made for earlier releases go on working. See tests/compat."""

import contextlib
import json
import os
import sqlite3

import pytest

from chaos import Trial, walk
from compat import estate, installation, recording, resume
from compat.names import public_names
from harness.access import grants_on, writes
from harness.preload import Clocks

FORMAT_8 = recording.FOLDER / "0.1.0-format8"  # It has its names and one store, and no stops.
FORMAT_11 = recording.FOLDER / "0.1.0-format11"
RELEASES = [release for release in recording.releases() if release != FORMAT_8]
EVERY_STOP = bool(os.environ.get("HOIST_TEST_EVERY_STOP"))
STOPS = [
    stop
    for release in RELEASES
    for stop in (recording.stops_of if EVERY_STOP else recording.sample_of)(release)
]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_every_public_name_is_still_there(hoist):
    names = public_names(hoist)
    for release in recording.releases():
        assert set((release / "names.txt").read_text().splitlines()) - names == set(), release.name


@each_release
def test_the_settings_and_the_mapping_mean_the_same(hoist, release):
    files = {path.name: (release / path.name).read_text() for path in (hoist.config, hoist.mapping)}
    recording.write_files(hoist, files)
    assert installation.meaning(hoist.start()) == json.loads((release / "meaning.json").read_text())


@each_release
def test_every_step_has_a_stop_or_a_reason_for_none(release):
    reasons = recording.reasons_for_no_stop(release)
    assert recording.steps_without_stop(release) == reasons.keys()
    assert all(reasons.values())


def test_every_position_of_a_stored_task_is_still_there():
    """One that a migration renames is to be excepted here. 0.1.0 stored none."""
    files = list(recording.FOLDER.glob("*/positions.txt"))
    stored = {line for path in files for line in path.read_text().splitlines()}
    assert stored
    assert stored - recording.positions_in(walk.flows()) == set()


@pytest.fixture(scope="module")
def clocks_folder(tmp_path_factory):
    """Shared, so that the library is built once."""
    return tmp_path_factory.mktemp("clocks")


@pytest.mark.parametrize("stop", STOPS, ids=lambda stop: stop.name)
def test_work_that_a_release_began_is_finished(warehouse, tmp_path, clocks_folder, stop):
    with contextlib.closing(Trial(warehouse, tmp_path / "hoist")) as trial:
        resume.restore(trial, stop, Clocks(clocks_folder))
        resume.finish(trial, stop, go_on=EVERY_STOP)


def stop_at(place):
    (stop,) = (each for each in recording.stops_of(FORMAT_11) if place in each.places)
    return stop


@pytest.mark.parametrize("place", ["cutover/hold/parked", "watch/watch/parked"])
def test_a_cutover_that_a_release_left_at_rest_is_rolled_back(
    warehouse, tmp_path, clocks_folder, place
):
    with contextlib.closing(Trial(warehouse, tmp_path / "hoist")) as trial:
        resume.restore(trial, stop_at(place), Clocks(clocks_folder))
        resume.finish(trial, stop_at(place), go_on=True)


def test_lifting_the_lock_of_a_release_keeps_what_an_admin_changed(
    warehouse, tmp_path, clocks_folder
):
    with contextlib.closing(Trial(warehouse, tmp_path / "hoist")) as trial:
        resume.restore(trial, stop_at("cutover/hold/parked"), Clocks(clocks_folder))
        warehouse.sql(
            "REVOKE MODIFY ON TABLE sales.orders FROM audit",
            "DENY `SELECT` ON TABLE sales.orders TO staff",
        )
        trial.ctl("rollback", "sales", "--yes", "--wait")
    left = grants_on(warehouse, "hive_metastore.sales.orders")
    assert left == {("audit", "SELECT"), ("staff", "DENIED_SELECT")}


def restore_format_8(warehouse, hoist, change=""):
    estate.seed(warehouse)
    changes = json.loads((FORMAT_8 / "warehouse.json").read_text())
    warehouse.sql(*changes["statements"])
    for name, delta_id in changes["ids"].items():
        warehouse.alter(name, id=delta_id)
    with contextlib.closing(sqlite3.connect(hoist.store)) as store:
        store.executescript((FORMAT_8 / "store.sql").read_text() + change)


def test_a_store_of_format_8_opens_whole_and_its_work_is_finished(warehouse, hoist):
    restore_format_8(warehouse, hoist)
    assert len(set(hoist.states().values())) == 10

    hoist.start(migrate=estate.SETTINGS).ctl("resume")
    for name in ("run_1", "run_2", "queued"):
        hoist.wait_for(f"sales.{name}", state="done", activity=None)
    hoist.ctl("commit", "sales.held", "--yes", "--wait")
    assert writes(warehouse, "staff", "main.sales.held")
    hoist.ctl("rollback", "sales.cut", "--yes", "--wait")
    assert writes(warehouse, "staff", "sales.cut")

    warehouse.sql("DROP TABLE main.sales.taken", "INSERT INTO sales.done VALUES (1, 'late')")
    hoist.ctl("refresh", "sales.done", "--wait")
    hoist.ctl("enqueue", "sales", "--any-size", "--wait", code=1)
    left = {name: state for name, state in hoist.states().items() if state != "done"}
    assert left == {f"sales.{state}": state for state in ("adopted", "manual", "skipped")}
    assert warehouse.table("main.sales.done")["rows"] == 11


def test_a_mismatch_in_a_store_of_format_8_still_needs_a_comparison(warehouse, hoist):
    mismatch = "state = 'failed', error_code = 'VERIFY_MISMATCH' WHERE name = 'done'"
    restore_format_8(warehouse, hoist, f"UPDATE objects SET {mismatch};")
    warehouse.alter("main.sales.done", rows=9)
    hoist.start(migrate=estate.SETTINGS).ctl("resume")
    hoist.ctl("retry", "sales.done", "--wait")
    assert warehouse.table("main.sales.done")["rows"] == 10
