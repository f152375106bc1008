"""Random commands, with the world acting between any two statements. See tests/stateful."""

from pathlib import Path

import pytest

from stateful import rig
from stateful.script import parse
from stateful.search import Search, replay, workshop

FAULTS = sorted((Path(rig.__file__).parent / "faults").glob("*.txt"))
LATE_ROW = """
create sales.a delta
hoistctl enqueue sales.a
hoistctl revert sales.a
    after 2 main.sales.a: insert main.sales.a boss
    after 2 main.sales.a: wait
"""
LATE_REVOKE = """
create sales.a delta
hoistctl enqueue sales.a
grant sales.a SELECT eve
hoistctl refresh sales.a
    after 3 sales.a: revoke sales.a SELECT eve
    after 3 sales.a: wait
"""


@pytest.fixture
def folder():
    with workshop() as folder:
        yield folder


def test_a_short_search_finds_no_broken_promise(folder):
    search = Search(folder, seed=1, wanted=300)
    search.run()
    assert not search.findings, "\n".join(map(str, search.findings.values()))
    assert {"cutover", "rollback", "purge", "revert"} <= set(search.reached)


@pytest.mark.parametrize(
    ("script", "promise"), [(LATE_ROW, 2), (LATE_REVOKE, 4)], ids=["row", "grant"]
)
def test_the_oracle_sees_the_harm_of_an_old_check(folder, monkeypatch, script, promise):
    assert not list(replay(folder, parse(script)))
    monkeypatch.setitem(rig.SETTINGS["migrate"], "max_check_age", "1h")
    assert [violation.promise for violation in replay(folder, parse(script))] == [promise]


@pytest.mark.parametrize("script", FAULTS, ids=lambda path: path.stem)
def test_a_mended_fault_stays_mended(folder, script):
    assert not list(replay(folder, parse(script.read_text())))
