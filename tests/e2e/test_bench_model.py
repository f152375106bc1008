"""The benchmark's yardsticks are what the documentation says they are."""

import pytest

from bench import baseline, estate


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_bound_is_817_seconds(seed):
    assert round(estate.bound(estate.model(500, seed))) == 817


def test_the_baseline_sends_fifteen_statements_a_table_in_three_phases(warehouse):
    tables = estate.model(12, seed=1)
    warehouse.seed(*tables)
    baseline.run(warehouse, tables)
    ledger = warehouse.ledger()
    assert len(ledger) == 12 * (4 + 6 + 5)
    copies = [each.number for each in ledger if each.kind == "CREATE"]
    assert max(each.number for each in ledger if each.kind == "ANALYZE") < min(copies)
    assert max(copies) < min(each.number for each in ledger if each.kind == "SELECT")
    assert len(warehouse.tables("main.")) == 12
