"""`max_freeze` counts the time that passes, whatever the machine's wall clock is set to."""

import pytest

from harness.access import writes
from harness.cutover import ETL, GO, SOURCE, TARGET, seed_orders
from harness.preload import Clocks

HOUR = 3600


@pytest.fixture
def clocks(warehouse, hoist, tmp_path):
    clocks = Clocks(tmp_path)
    seed_orders(warehouse)
    hoist.start(clocks.env).ctl("enqueue", "sales", "--wait")
    return clocks


@pytest.mark.parametrize("restart", [False, True], ids=["running", "restarted"])
def test_a_jump_forward_does_not_undo_a_cutover(warehouse, hoist, clocks, restart):
    with warehouse.hold("DENY MODIFY", at="end") as lock:
        waiting = hoist.background("cutover", "sales", *GO)
        lock.wait()
        clocks.jump(HOUR)
        if restart:
            hoist.kill()
            hoist.start(clocks.env)
    out = waiting.communicate()[0]
    assert waiting.returncode == 0 and writes(warehouse, ETL, TARGET), out


def test_a_jump_forward_does_not_refuse_a_rollback(warehouse, hoist, clocks):
    hoist.ctl("cutover", "sales", *GO)
    with warehouse.hold("DESCRIBE HISTORY `main`", times=1) as look:
        waiting = hoist.background("rollback", "sales", *GO)
        look.wait()
        clocks.jump(HOUR)
    out = waiting.communicate()[0]
    assert waiting.returncode == 0 and writes(warehouse, ETL, SOURCE), out


@pytest.mark.parametrize("restart", [False, True], ids=["running", "restarted"])
def test_a_jump_back_does_not_switch_max_freeze_off(warehouse, hoist, clocks, restart):
    with warehouse.hold("DENY MODIFY", at="end") as lock:
        waiting = hoist.background("cutover", "sales", "--max-freeze", "5m", *GO)
        lock.wait()
        clocks.jump(-HOUR)
        if restart:
            hoist.kill()
        warehouse.advance(600)
        clocks.advance(600)
        if restart:
            hoist.start(clocks.env)
    out = waiting.communicate()[0]
    assert waiting.returncode == 1 and "FREEZE_EXCEEDED" in out
    assert writes(warehouse, ETL, SOURCE) and not writes(warehouse, ETL, TARGET)
