import pytest

from demo.estate import installed
from demo.tour import tour
from harness.hoist import BUILD


@pytest.mark.spark
def test_the_tour_ends_with_everything_migrated(warehouse, tmp_path, capfd):
    with installed(warehouse, tmp_path, BUILD) as hoist:
        tour(hoist)
        names = ("sales", "production_yield", "finance", "playground")
        assert [hoist.database(name)["upgrade_status"] for name in names] == [3, 3, 3, 0]
        assert hoist.table("sales.orders")["cutover"] == "committed"
    assert '"code": "TARGET_EXISTS"' in capfd.readouterr().out
    assert warehouse.value("SELECT count(*) FROM sales_dev.sales.orders") == "20001"
    assert warehouse.value("SELECT count(*) FROM production.yield.yoy") == "10"
