"""Every step of every flow survives kills, lost replies and a failing disk. See tests/chaos."""

import pytest

from chaos import disk, soak, walk
from chaos.scenario import load_scripts
from chaos.stage import Stage

# One worker runs them all, so that each scenario's undisturbed end is worked out once.
pytestmark = pytest.mark.xdist_group("chaos")

SCRIPTS = load_scripts()


@pytest.fixture(scope="module")
def stage(memory_server, tmp_path_factory):
    return Stage(memory_server, tmp_path_factory.mktemp("trials"))


def test_no_flow_has_a_step_twice():
    for flow in walk.flows():
        probes = {step["probe"] for step in flow["steps"]}
        names = [step["name"] for step in flow["steps"] if step["name"] not in probes]
        assert len(names) == len(set(names)), flow["name"]


@pytest.mark.timeout(1500)
def test_a_kill_at_any_step_changes_nothing(stage):
    points = walk.short_walk_points()
    for script in SCRIPTS:
        walk.walk(stage, script, points)
    assert not points, f"no scenario in tests/scenarios reaches {walk.steps_of(points)}"


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_a_lost_or_false_reply_to_any_write_changes_nothing(stage, script):
    stage.run(script, walk.lose_replies)
    stage.run(script, walk.misreport_writes)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_short_soak(stage, seed):
    storm = soak.Storm(seed, fault_rate=0.1, kill_seconds=2)
    stage.run(load_scripts(["plain_copies"])[0], storm)
    assert storm.faults


def test_a_failed_write_or_sync_of_the_store_loses_nothing(memory_server, tmp_path):
    assert disk.walk(memory_server, tmp_path, most=12) >= 12
